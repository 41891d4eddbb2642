// The charts of accesses, utilisation and memory.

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
const overTime = (values) => values.map((value, bin) => [(bin + 0.5) * data.bin_seconds, value]);
const atItsTime = ([time]) => [0, time];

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
  const series = kinds.flatMap((kind, axis) => reaches.map(({key, name, color}) => ({
    type: 'bar', id: `${name} ${kind}`, name, color, stack: kind, xAxisIndex: axis, yAxisIndex: axis, barWidth: '90%',
    data: overTime(data.accesses[kind][key]), placeOf: atItsTime,
  })));
  draw('accesses-chart', 420, series.some((one) => one.data.some(([, value]) => value > 0)) && {
    series, tooltip: binTip(count), axisPointer: {link: [{xAxisIndex: 'all'}]},
    scales: [{...timeAxisScale, along: {xAxisIndex: [0, 1]}}], grid: [{bottom: 'auto', height: 125}, {top: 217}],
    xAxis: [timeAxis({name: ''}), timeAxis({gridIndex: 1})],
    yAxis: kinds.map((kind, gridIndex) =>
      uprightAxis(`${kind} per ${seconds(data.bin_seconds)}`, compact, {gridIndex, splitNumber: 3, minInterval: 1})),
  }, whyEmpty('The trace has no accesses.'));
}

// Horizontal stacked bars: `parts` name the keys of each of `rows` to stack.
function stackedBars(id, rows, parts, {lanes, axis, format, empty}) {
  const formatter = (points) => tip(points[0].name, ...points.map((one) => `${one.seriesName}: ${format(one.value)}`));
  draw(id, laneHeight(rows.length, 26) - 30, rows.length > 0 && {
    xAxis: axis, yAxis: lanes, tooltip: {trigger: 'axis', axisPointer: {type: 'shadow'}, formatter},
    series: parts.map(({key, name, color}) => ({
      type: 'bar', name, color, stack: 'all', barMaxWidth: 20, data: rows.map((row) => row[key]),
      placeOf: (value, lane) => [lane, 0],
    })),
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
  const rows = cells.map(([lane, bin, ...tally]) =>
    [lane, bin * width, (bin + 1) * width, measure.of(tally), ...tally]);
  const formatter = ({value: [lane, from, to, , ...tally]}) =>
    tip(`${lanes.name} ${lanes.data[lane]}`, period(from, to), ...tallyLines(tally));
  draw(id, laneHeight(lanes.data.length), rows.length > 0 && {
    xAxis: timeAxis(), yAxis: lanes, series: [boxes(rows)], tooltip: {formatter}, scales: [timeAxisScale],
    ...colourScale(measure, rows.filter((row) => setsScale(row[0])).map((row) => row[3]), 3),
  }, whyEmpty('It has no accesses.'));
}

function drawObject(object, measure) {
  const cells = data.cells.filter((cell) => cell[0] === object).map(([, ...rest]) => rest);
  drawHistory('object-chart', laneAxis('rank', data.bands), cells, measure);
}

function drawRank(band, measure) {
  const cells = data.cells.filter((cell) => cell[1] === band).map(([object, , ...rest]) => [object, ...rest]);
  drawHistory('rank-chart', laneAxis('object', paths), cells, measure, isOneObject);
}

function drawHeat(measure) {
  const rows = data.heat.map(([object, band, ...tally]) => [band, object, measure.of(tally), ...tally]);
  const formatter = ({value: [band, object, , ...tally]}) =>
    tip(paths[object], bandName(band), ...tallyLines(tally));
  draw('heat-chart', laneHeight(paths.length), rows.length > 0 && {
    xAxis: {type: 'category', data: data.bands, name: 'rank', nameLocation: 'middle', nameGap: 28},
    yAxis: laneAxis('object', paths), tooltip: {formatter},
    scales: [{key: 'ranks', min: 0, max: data.bands.length - 1}],
    ...colourScale(measure, rows.filter((row) => isOneObject(row[1])).map((row) => row[2]), 2),
    series: [{
      type: 'heatmap', data: rows, progressive: 0, itemStyle: {borderColor: '#fff', borderWidth: 1},
      emphasis: {itemStyle: {borderColor: colour.ink}}, placeOf: ([band, object]) => [object, band],
    }],
  }, whyEmpty('The trace has no accesses.'));
}

function drawUsage() {
  const parts = [
    {key: 'busy', name: 'busy', color: colour.blue},
    {key: 'data', name: 'waiting for data', color: colour.orange},
    {key: 'lock', name: 'waiting for a lock', color: colour.ink},
    {key: 'barrier', name: 'in a collective call', color: colour.sky},
    {key: 'mpi', name: 'in MPI', color: colour.pink},
    {key: 'idle', name: 'idle', color: colour.grey},
  ];
  stackedBars('usage-chart', data.usage, parts, {
    lanes: laneAxis('', data.usage.map((row) => row.label)), format: seconds,
    axis: timeAxis({name: `time spent (${timeName})`}),
    empty: whyEmpty('The trace has no ranks.'),
  });
}

function line(name, values, color, more) {
  return {
    type: 'line', id: name, name, color, showSymbol: false, step: 'middle', data: overTime(values), placeOf: atItsTime,
    ...more,
  };
}

function drawBusy() {
  const {ranks, servers} = data.busy;
  draw('busy-chart', 260, ranks.length > 0 && {
    tooltip: binTip(percent), xAxis: timeAxis(), scales: [timeAxisScale],
    yAxis: uprightAxis('share of time busy', percent, {min: 0, max: 1}),
    series: [
      line('compute ranks', ranks, colour.blue, {key: 'line'}),
      line('servers', servers, colour.red, {key: 'dashes', lineStyle: {type: 'dashed'}}),
    ],
  }, '');
}

function drawMemory() {
  const {homes, copies} = data.memory;
  const peak = largest(homes.map((value, bin) => value + copies[bin]));
  const [size, unit] = unitFor(peak, byteUnits);
  const area = (name, values, color) =>
    line(name, values.map((value) => value / size), color, {stack: 'all', areaStyle: {}, lineStyle: {width: 1}});
  draw('memory-chart', 280, peak > 0 && {
    tooltip: binTip((value) => bytes(value * size)), xAxis: timeAxis(), scales: [timeAxisScale],
    yAxis: uprightAxis(`all domains (${unit})`, count),
    series: [area('homes', homes, colour.blue), area('copies', copies, colour.orange)],
  }, whyEmpty('The trace records no shared memory.'));
}
