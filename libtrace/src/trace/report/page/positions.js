// Where in an array each rank read and wrote. The data count from 0, in row-major order, and these charts as the
// program does.

const rankColours = [colour.blue, colour.orange, colour.green, colour.pink, colour.sky, colour.red, colour.yellow];

const firstIndex = (array) => (array.reversed ? 1 : 0);

// The data's dimensions, in the order in which the program lists them.
function listedDimensions(array) {
  const dimensions = array.shape.map((extent, dimension) => dimension);
  return array.reversed ? dimensions.reverse() : dimensions;
}

const dimensionName = (array, dimension) =>
  `dimension ${listedDimensions(array).indexOf(dimension) + firstIndex(array)}`;

// Every pair of dimensions, as [down, across].
function planesOf(array) {
  const listed = array?.shape ? listedDimensions(array) : [];
  return listed.flatMap((down, index) => listed.slice(index + 1).map((across) => [down, across]));
}

// "[0:64, 3]", or in Fortran "(4, 1:64)".
function boxText(array, ranges) {
  const parts = listedDimensions(array).map((dimension) => {
    const [begin, end] = ranges[dimension];
    return `${begin + firstIndex(array)}${end === begin + 1 ? '' : `:${end}`}`;
  });
  return array.reversed ? `(${parts.join(', ')})` : `[${parts.join(', ')}]`;
}

function positionScale(array, dimension, key, more) {
  return {key, min: firstIndex(array), max: array.shape[dimension] + firstIndex(array), ...more};
}

function positionAxis(name, {min, max}, more) {
  return valueAxis(name, (value) => (Number.isInteger(value) ? count(value) : ''),
                   {min, max, minInterval: 1, splitLine: {show: false}, axisLine: {onZero: false}, ...more});
}

function edgeRules(array, dimension, axis) {
  const edges = (kind) => (array[kind]?.[dimension] ?? []).map((edge) => edge + firstIndex(array));
  const [blocks, shares] = [edges('blocks'), edges('shares')];
  const labels = (places) => (index) => (axis === 0 ? count(places[index]) : '');
  return [
    rules(shares, {axis, name: 'edges of shares', color: '#7b8591', dashed: false, width: 2,
                   ...(blocks.length === 0 && {labelOf: labels(shares)})}),
    rules(blocks, {axis, name: 'edges of blocks', labelOf: labels(blocks), gap: 14}),
  ];
}

function edgesText(array) {
  const mostListed = 17;
  const along = (edges, dimension) => {
    const places = edges?.map((edge) => count(edge + firstIndex(array))) ?? [];
    const where = !edges ? 'too many to draw' : places.length <= mostListed ? `at ${listOf(places)}`
      : `at ${places.slice(0, 4).join(', ')} and ${places.length - 4} more places, drawn where there is room`;
    return array.shape.length > 1 ? `in ${dimensionName(array, dimension)} ${where}` : where;
  };
  const agree = JSON.stringify(array.blocks) === JSON.stringify(array.shares);
  const kinds = agree ? [['blocks', 'Block and share']] : [['blocks', 'Block'], ['shares', 'Share']];
  const dimensions = listedDimensions(array);
  const sentences = kinds.filter(([kind]) => array[kind]).map(([kind, name]) =>
    `${name} edges are ${dimensions.map((dimension) => along(array[kind][dimension], dimension)).join('; ')}.`);
  return [`It has ${dimensions.map((d) => count(array.shape[d])).join(' × ')} elements.`, ...sentences].join(' ');
}

// A footprint is [object, band, whether it writes, first row, end, accesses in each slice].
function drawFootprint(object) {
  const array = data.objects[object];
  const own = data.footprints.filter((footprint) => footprint[0] === object);
  byId('edges').textContent = array?.shape ? edgesText(array) : '';
  byId('footprint-help').hidden = own.length === 0;
  if (own.length === 0) {
    const reason = array?.shape ? 'It has no accesses.' : 'Only a single array has positions.';
    draw('footprint-chart', 0, null, whyEmpty(reason));
    return;
  }
  const first = firstIndex(array);
  const series = [['writes', 1, colour.red, 0.1], ['reads', 0, colour.blue, 0.5]].map(([name, writes, color, top]) => {
    const rows = own.filter((row) => row[2] === writes)
      .map(([, band, , from, to, times]) => [band, from + first, to + first, times]);
    const most = largest(rows.map((row) => row[3]));
    const style = (api) => ({opacity: 0.3 + 0.7 * api.value(3) / most});
    return boxes(rows, {name, color, top, size: 0.38, least: 3, style});
  });
  const unit = ['element', array.reversed ? 'column' : 'row'][array.shape.length - 1] ?? 'plane';
  const slice = data.slice_rows[object];
  const formatter = ({seriesName, value: [band, from, to, times]}) => {
    const accesses = counted(times, seriesName.slice(0, -1));
    if (to === from + 1) return tip(bandName(band), `${unit} ${count(from)}`, accesses);
    return tip(bandName(band), `${unit}s ${count(from)} to ${count(to - 1)}`,
               slice === 1 ? `${accesses} of each` : `${accesses} in each slice of ${counted(slice, unit)}`);
  };
  const scale = positionScale(array, 0, 'rows');
  draw('footprint-chart', laneHeight(data.bands.length, 40), {
    series: [...series, ...edgeRules(array, 0, 0)], tooltip: {formatter}, scales: [scale],
    xAxis: positionAxis(array.shape.length > 1 ? `${unit} (${dimensionName(array, 0)})` : unit, scale),
    yAxis: laneAxis(isNarrow() ? '' : 'rank', data.bands),
  });
}

// The boxes that a plane cuts. `cuts` has an index for each dimension, of which the plane's own do not matter.
function boxesInPlane(object, plane, cuts) {
  const all = data.maps[object].map(([band, writes, accesses, whole, ...edges]) => ({
    band, writes, accesses, whole, ranges: cuts.map((cut, dimension) => edges.slice(2 * dimension, 2 * dimension + 2)),
  }));
  return all.filter(({ranges}) => ranges.every(([begin, end], dimension) =>
    plane.includes(dimension) || (begin <= cuts[dimension] && cuts[dimension] < end)));
}

function mapSeries(array, [down, across], touches, writes) {
  const own = touches.filter((touch) => touch.writes === writes);
  const hasLabels = writes || own.length === touches.length;
  const renderItem = ({coordSys: plot, dataIndex}, api) => {
    const {band, whole} = own[dataIndex];
    const [a, b] = [api.coord([api.value(1), api.value(3)]), api.coord([api.value(2), api.value(4)])];
    const [[x, width], [y, height]] = [0, 1].map((axis) => pixelsBetween(a[axis], b[axis], 4));
    const shape = echarts.graphic.clipRectByRect({x, y, width, height}, plot) ?? {x, y, width: 0, height: 0};
    const color = rankColours[band % rankColours.length];
    const label = data.bands[band];
    const labelled = hasLabels && shape.height > 14 && shape.width > 8 * label.length + 4;
    const opacity = writes ? 0.45 : Math.min(width, height) <= 20 ? 0.9 : 0.1;
    return {
      type: 'rect', shape, emphasis: picked, ignore: shape.width === 0, z2: -Math.round(shape.width * shape.height),
      style: {fill: echarts.color.modifyAlpha(color, opacity), stroke: writes ? '#fff' : color,
              lineWidth: writes ? 0.5 : 1.5, lineDash: whole || writes ? null : [2, 2]},
      textConfig: {position: 'insideTopLeft', distance: shape.height > 30 && shape.width > 60 ? 8 : 2},
      textContent: {style: {text: labelled ? label : '', fill: colour.ink, font: '12px system-ui, sans-serif'}, z2: 1},
    };
  };
  const row = ({band, ranges}) =>
    [band, ...[...ranges[across], ...ranges[down]].map((edge) => edge + firstIndex(array))];
  return {
    type: 'custom', name: writes ? 'writes' : 'reads', color: '#8a94a0', key: writes ? '' : 'outline', renderItem,
    data: own.map(row), encode: {x: [1, 2], y: [3, 4]}, progressive: 0, placeOf: (place) => place,
  };
}

// `band` is -1 for all.
function drawMap(object, plane, cuts, band) {
  const array = data.objects[object];
  const isShown = data.maps[object]?.length > 0;
  byId('map').hidden = !isShown;
  if (!isShown) {
    draw('map-chart', 0, null, '');
    return;
  }
  const touches = boxesInPlane(object, plane, cuts).filter((touch) => band < 0 || touch.band === band);
  const describe = ({band: who, writes, whole, ranges}) =>
    `${bandName(who)} ${writes ? 'wrote' : 'read'} ${whole ? '' : 'within '}${boxText(array, ranges)}`;
  const formatter = ({seriesIndex, dataIndex}) => {
    const mostOthers = 6;
    const touch = touches.filter(({writes}) => writes === 1 - seriesIndex)[dataIndex];
    const others = touches.filter((other) => other !== touch &&
      other.ranges.every(([begin, end], d) => begin < touch.ranges[d][1] && touch.ranges[d][0] < end));
    const more = others.length > mostOthers ? [`and ${count(others.length - mostOthers)} more`] : [];
    return tip(describe(touch), counted(touch.accesses, 'access', 'accesses'),
               ...(others.length > 0 ? ['It overlaps:'] : []), ...others.slice(0, mostOthers).map(describe), ...more);
  };
  const [down, across] = plane;
  const scales = [positionScale(array, across, 'across'), positionScale(array, down, 'down', {along: {yAxisIndex: 0}})];
  const {left} = margin([count(array.shape[down])]);
  draw('map-chart', isNarrow() ? 400 : 540, {
    series: [mapSeries(array, plane, touches, 1), mapSeries(array, plane, touches, 0), ...edgeRules(array, across, 0),
             ...edgeRules(array, down, 1)],
    tooltip: {formatter}, scales, grid: [{left, top: 40}], xAxis: positionAxis(dimensionName(array, across), scales[0]),
    yAxis: positionAxis(dimensionName(array, down), scales[1], {
      inverse: true, nameLocation: 'start', nameGap: 24, nameTextStyle: {align: isNarrow() ? 'center' : 'right'},
    }),
  });
}
