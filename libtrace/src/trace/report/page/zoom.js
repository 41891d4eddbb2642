// What part of each axis is in view. Axes that share a scale, as all those of time do, move together.

// Every axis of time ends with the last whole interval, so that one window means the same on all.
const timeAxisScale = {key: 'time', min: 0, max: data.accesses.reads.local.length * data.bin_seconds};

const windows = new Map();  // [start, end] in percent, by a scale's key; absent if all is in view
const charts = new Map();   // {chart, scales, ...} by the element's id
const windowOf = (key) => windows.get(key) ?? [0, 100];

function rangeInView({key, min, max}) {
  return windowOf(key).map((part) => min + (max - min) * part / 100);
}

// The library's controls for a chart's scales. A scale is {key, min, max}, and `along` names its axes if they are not
// the first horizontal one.
function zoomControls(scales) {
  return scales.flatMap(({key, along = {xAxisIndex: 0}}, index) => {
    const [start, end] = windowOf(key);
    const shared = {start, end, filterMode: 'none', ...along};
    const inside = {id: key, type: 'inside', zoomOnMouseWheel: 'ctrl', preventDefaultMouseMove: false, ...shared};
    return index > 0 ? [inside] : [inside, {
      id: `${key} slider`, type: 'slider', height: 16, bottom: 10, showDataShadow: false, showDetail: false,
      brushSelect: false, ...shared,
    }];
  });
}

// `source` is a chart that has moved already.
function setWindow(key, start, end, source) {
  if (start <= 0 && end >= 100) windows.delete(key);
  else windows.set(key, [start, end]);
  for (const {chart, scales} of charts.values()) {
    if (chart !== source && scales.some((scale) => scale.key === key))
      chart.dispatchAction({type: 'dataZoom', dataZoomId: key, start, end}, {silent: true});
  }
  showWindow();
}

function followZoom(chart) {
  chart.on('datazoom', (event) => {
    for (const {dataZoomId, start, end} of event.batch ?? [event])
      setWindow(dataZoomId.replace(/ slider$/, ''), start, end, chart);
  });
}

function placeWindow(key, middle, width) {
  const start = Math.min(Math.max(middle - width / 2, 0), 100 - width);
  setWindow(key, start, start + width);
}

// `middle` is in percent, and by default stays where it is.
function zoomBy(key, factor, middle) {
  const [start, end] = windowOf(key);
  placeWindow(key, middle ?? (start + end) / 2, Math.min(Math.max((end - start) / factor, 1e-9), 100));
}

function panBy(key, share) {
  const [start, end] = windowOf(key);
  placeWindow(key, (start + end) / 2 + share * (end - start), end - start);
}

function resetZoom() {
  for (const key of [...windows.keys()]) setWindow(key, 0, 100);
}

function showWindow() {
  const [from, to] = rangeInView(timeAxisScale);
  byId('zoom-window').textContent = windows.has('time') ? period(from, to) : 'all';
  // A button that is really disabled would drop the keyboard's focus.
  byId('zoom-reset').setAttribute('aria-disabled', windows.size === 0);
}

function enableZoomBar() {
  const actions = {
    in: () => zoomBy('time', 2), out: () => zoomBy('time', 0.5), reset: resetZoom,
    earlier: () => panBy('time', -0.5), later: () => panBy('time', 0.5),
  };
  for (const [name, action] of Object.entries(actions)) byId(`zoom-${name}`).addEventListener('click', action);
  showWindow();
}
