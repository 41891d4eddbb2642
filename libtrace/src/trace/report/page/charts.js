// One function for each chart.

const reaches = [
  {key: 'local', name: 'local', color: colour.sky},
  {key: 'intra_group', name: 'intra-group', color: colour.orange},
  {key: 'inter_group', name: 'inter-group', color: colour.ink},
];

// A tally is [reads, writes, accesses that were not local, seconds waited].
const measures = [
  {name: 'accesses', of: ([reads, writes]) => reads + writes, format: compact},
  {name: 'reads', of: (tally) => tally[0], format: compact},
  {name: 'writes', of: (tally) => tally[1], format: compact},
  {name: 'accesses not local', of: (tally) => tally[2], format: compact},
  {name: 'time waited', of: (tally) => tally[3], format: seconds},
];

function tallyLines([reads, writes, remote, waited]) {
  return [`${count(reads)} reads, ${count(writes)} writes`, `${count(remote)} not local`, `${seconds(waited)} waited`];
}

const paths = data.objects.map((object) => object.path);
// The lane that adds up all other objects would flatten a colour scale, so it may run off the top.
const isOneObject = (lane) => !data.objects[lane].rest;
const legend = {top: 0, right: margin.right};
const whyEmpty = (otherwise) => data.missing_events || otherwise;
const overTime = (values) => values.map((value, bin) => [(bin + 0.5) * data.bin_seconds, value]);

function binTip(format) {
  const formatter = (points) => {
    const from = points[0].dataIndex * data.bin_seconds;
    const lines = points.map((point) => `${point.seriesId}: ${format(point.value[1])}`);
    return tip(period(from, from + data.bin_seconds), ...lines);
  };
  return {trigger: 'axis', formatter};
}

function drawAccesses() {
  const kinds = ['reads', 'writes'];
  const wholeBins = {max: data.accesses.reads.local.length * data.bin_seconds, containShape: false};
  const series = kinds.flatMap((kind, axis) => reaches.map(({key, name, color}) => ({
    type: 'bar', id: `${name} ${kind}`, name, color, stack: kind, xAxisIndex: axis, yAxisIndex: axis, barWidth: '90%',
    data: overTime(data.accesses[kind][key]),
  })));
  draw('accesses-chart', 420, series.some((one) => one.data.some(([, value]) => value > 0)) && {
    series, legend, tooltip: binTip(count), dataZoom: zoom([0, 1]),
    grid: [{...margin, bottom: 'auto', height: 135}, {...margin, top: 207}],
    xAxis: [timeAxis({...wholeBins, name: ''}), timeAxis({...wholeBins, gridIndex: 1})],
    yAxis: kinds.map((kind, gridIndex) => valueAxis(`${kind} per ${seconds(data.bin_seconds)}`, compact,
                                                    {gridIndex, nameGap: 55, splitNumber: 3, minInterval: 1})),
  }, whyEmpty('The trace has no accesses.'));
}

// Horizontal stacked bars: `parts` name the keys of each of `rows` to stack.
function stackedBars(id, rows, parts, {lanes, axis, format, empty}) {
  const formatter = (points) => tip(points[0].name, ...points.map((one) => `${one.seriesName}: ${format(one.value)}`));
  draw(id, laneHeight(rows.length, 26), rows.length > 0 && {
    legend, xAxis: axis, yAxis: lanes, tooltip: {trigger: 'axis', axisPointer: {type: 'shadow'}, formatter},
    series: parts.map(({key, name, color}) => (
      {type: 'bar', name, color, stack: 'all', barMaxWidth: 20, data: rows.map((row) => row[key])})),
  }, empty);
}

function drawReach() {
  stackedBars('reach-chart', data.objects, reaches, {
    lanes: laneAxis('object', paths), axis: valueAxis('accesses', compact, {minInterval: 1}), format: count, empty: '',
  });
}

// `cells` are [lane, time bin, ...tally].
function drawHistory(id, lanes, cells, measure, setsScale = () => true) {
  const width = data.cell_seconds;
  const rows = cells.map(([lane, bin, ...tally]) => [lane, bin * width, (bin + 1) * width, measure.of(tally), ...tally]);
  const formatter = ({value: [lane, from, to, , ...tally]}) =>
    tip(`${lanes.name} ${lanes.data[lane]}`, period(from, to), ...tallyLines(tally));
  draw(id, laneHeight(lanes.data.length), rows.length > 0 && {
    xAxis: timeAxis(), yAxis: lanes, series: [boxes(rows)], tooltip: {formatter},
    visualMap: colourScale(measure, rows.filter((row) => setsScale(row[0])).map((row) => row[3]), 3),
  }, whyEmpty('It has no accesses.'));
}

function drawObject(object, measure) {
  const cells = data.cells.filter((cell) => cell[0] === object).map(([, ...rest]) => rest);
  drawHistory('object-chart', laneAxis('rank', data.bands), cells, measure);
  drawFootprint(object);
}

function drawRank(band, measure) {
  const cells = data.cells.filter((cell) => cell[1] === band).map(([object, , ...rest]) => [object, ...rest]);
  drawHistory('rank-chart', laneAxis('object', paths), cells, measure, isOneObject);
}

// A footprint is [object, band, whether it writes, first slice's start, its end, accesses], in the object's elements.
function drawFootprint(object) {
  const own = data.footprints.filter((footprint) => footprint[0] === object);
  const {length, block, axis} = data.objects[object] ?? {};
  const series = [['writes', 1, colour.red, 0.1], ['reads', 0, colour.blue, 0.5]].map(([name, writes, color, top]) => {
    const rows = own.filter((row) => row[2] === writes).map(([, band, , from, to, times]) => [band, from, to, times]);
    const most = largest(rows.map((row) => row[3]));
    return boxes(rows, {name, color, top, size: 0.38, style: (api) => ({opacity: 0.2 + 0.8 * api.value(3) / most})});
  });
  const edges = length / block <= 64 ? Array.from({length: Math.ceil(length / block) + 1}, (_, i) => i * block) : [];
  series[0].markLine = {
    silent: true, symbol: 'none', label: {show: false}, lineStyle: {color: colour.ink, type: 'dashed'},
    data: edges.map((edge) => ({xAxis: Math.min(edge, length)})),
  };
  const formatter = ({seriesName, value: [band, from, to, times]}) =>
    tip(`rank ${data.bands[band]}`, `${count(times)} ${seriesName} in each slice from ${axis} ${from} to ${to - 1}`);
  draw('footprint-chart', laneHeight(data.bands.length, 40), own.length > 0 && {
    series, legend, tooltip: {formatter}, yAxis: laneAxis('rank', data.bands),
    xAxis: valueAxis(edges.length > 0 ? `${axis} (dashed lines are the edges of blocks)` : axis, count,
                     {min: 0, max: length, minInterval: 1, splitLine: {show: false}}),
  }, whyEmpty('Only a single array has positions.'));
}

function drawHeat(measure) {
  const rows = data.heat.map(([object, band, ...tally]) => [band, object, measure.of(tally), ...tally]);
  const formatter = ({value: [band, object, , ...tally]}) =>
    tip(paths[object], `rank ${data.bands[band]}`, ...tallyLines(tally));
  draw('heat-chart', laneHeight(paths.length), rows.length > 0 && {
    xAxis: {type: 'category', data: data.bands, name: 'rank', nameLocation: 'middle', nameGap: 28},
    yAxis: laneAxis('object', paths), tooltip: {formatter},
    visualMap: colourScale(measure, rows.filter((row) => isOneObject(row[1])).map((row) => row[2]), 2),
    series: [{type: 'heatmap', data: rows, progressive: 0, itemStyle: {borderColor: '#fff', borderWidth: 1}}],
  }, whyEmpty('The trace has no accesses.'));
}

// A bar is [lane, from, to, outcome, tasks, first task]; a mark is [lane, time, 'lost' or 'joined'].
function drawTasks() {
  const {merged, bars, marks} = data.tasks;
  const lanes = data.bands;
  const edge = (api, shape) => (shape.width > 3 ? {stroke: '#fff', lineWidth: 1} : {});
  const outcomes = [[merged ? 'ran' : 'committed', colour.blue], [merged ? 'duplicate' : 'committed duplicate', colour.sky],
                    ['not committed', colour.orange], ['failed', colour.ink]];
  // Merged bars overlap, so the rarer outcomes become strips on the usual one.
  const strip = (outcome) => (merged && outcome > 0 ? {top: 0.2 * outcome + 0.12, size: 0.2, style: undefined} : {});
  const series = outcomes.map(([name, color], outcome) =>
    boxes(bars.filter((bar) => bar[3] === outcome), {name, color, style: edge, ...strip(outcome)}));
  for (const [what, symbol, color] of [['lost', 'diamond', colour.red], ['joined', 'triangle', colour.pink]]) {
    series.push({
      type: 'scatter', name: `worker ${what}`, symbol, color, symbolSize: 15, z: 5,
      itemStyle: {borderColor: colour.ink, opacity: 1},
      data: marks.filter((mark) => mark[2] === what).map(([lane, time]) => [time, lane]),
    });
  }
  const formatter = ({seriesType, seriesName, value}) => {
    if (seriesType === 'scatter') return tip(seriesName, `rank ${lanes[value[1]]} at ${instant(value[0])} ${timeName}`);
    const [lane, from, to, , tasks, first] = value;
    const content = `${count(tasks)} ${tasks === 1 ? 'task' : 'tasks'}${merged ? '' : ` from task ${first}`}`;
    return tip(`rank ${lanes[lane]}: ${seriesName}`, content, `${period(from, to)} (${seconds(to - from)})`);
  };
  draw('tasks-chart', laneHeight(lanes.length), bars.length + marks.length > 0 && {
    series, legend, tooltip: {formatter}, xAxis: timeAxis(), yAxis: laneAxis('worker', lanes),
  }, whyEmpty('The program ran no pool.'));
}

function drawUsage() {
  const parts = [
    {key: 'busy', name: 'busy', color: colour.blue},
    {key: 'data', name: 'waiting for data', color: colour.orange},
    {key: 'lock', name: 'waiting for a lock', color: colour.ink},
    {key: 'barrier', name: 'in a collective call', color: colour.sky},
    {key: 'idle', name: 'idle', color: colour.grey},
  ];
  stackedBars('usage-chart', data.usage, parts, {
    lanes: laneAxis('', data.usage.map((row) => row.label)), format: seconds,
    axis: timeAxis({name: `time spent (${timeName})`}),
    empty: whyEmpty('The trace has no ranks.'),
  });
}

function line(name, values, color, more) {
  return {type: 'line', id: name, name, color, showSymbol: false, step: 'middle', data: overTime(values), ...more};
}

function drawBusy() {
  const {ranks, servers} = data.busy;
  draw('busy-chart', 260, ranks.length > 0 && {
    legend, tooltip: binTip(percent), xAxis: timeAxis(),
    yAxis: valueAxis('share of time busy', percent, {min: 0, max: 1, nameGap: 55}),
    series: [line('compute ranks', ranks, colour.blue), line('servers', servers, colour.red, {lineStyle: {type: 'dashed'}})],
  }, '');
}

function drawMemory() {
  const {homes, copies} = data.memory;
  const peak = largest(homes.map((value, bin) => value + copies[bin]));
  const [size, unit] = unitFor(peak, byteUnits);
  const area = (name, values, color) =>
    line(name, values.map((value) => value / size), color, {stack: 'all', areaStyle: {}, lineStyle: {width: 1}});
  draw('memory-chart', 280, peak > 0 && {
    legend: {...legend, icon: 'roundRect'}, tooltip: binTip((value) => bytes(value * size)), xAxis: timeAxis(),
    yAxis: valueAxis(`all domains (${unit})`, count, {nameGap: 55}),
    series: [area('homes', homes, colour.blue), area('copies', copies, colour.orange)],
  }, whyEmpty('The trace records no shared memory.'));
}
