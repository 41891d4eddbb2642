// A focused chart shows its figures one by one, and zooms, by keys.

// The items of the shown series that are in view, lane by lane. A series' `placeOf` gives an item's lane, and from
// where to where it runs along the first scale.
function stopsOf({option, scales, hidden}) {
  const [low, high] = scales.length > 0 ? rangeInView(scales[0]) : [-Infinity, Infinity];
  const shown = option.series.map((series, seriesIndex) => ({...series, seriesIndex}))
    .filter((series) => series.placeOf && !hidden.has(series.name));
  // Where a tooltip lists every series, one of them is enough.
  return shown.slice(0, option.tooltip.trigger === 'axis' ? 1 : undefined)
    .flatMap(({data: rows, placeOf, seriesIndex}) => rows.map((row, dataIndex) => {
      const [lane, from, to = from] = placeOf(row, dataIndex);
      return {lane, from, to, seriesIndex, dataIndex};
    }))
    .filter(({from, to}) => to >= low && from <= high)
    .sort((a, b) => a.lane - b.lane || a.from - b.from);
}

function nextStop(stops, current, key) {
  const at = stops.findIndex(({seriesIndex, dataIndex}) =>
    seriesIndex === current?.seriesIndex && dataIndex === current.dataIndex);
  if (key === 'End') return stops[stops.length - 1];
  if (key === 'Home' || at < 0) return stops[0];
  if (key === 'ArrowLeft' || key === 'ArrowRight') return stops[at + (key === 'ArrowLeft' ? -1 : 1)] ?? current;
  const beyond = stops.filter(({lane}) => (key === 'ArrowUp' ? lane < current.lane : lane > current.lane));
  const nearer = (a, b) => Math.abs(a.lane - current.lane) - Math.abs(b.lane - current.lane) ||
    Math.abs(a.from - current.from) - Math.abs(b.from - current.from);
  return beyond.sort(nearer)[0] ?? current;
}

function zoomByKey(entry, factor) {
  const {stop, scales} = entry;
  scales.forEach(({key, min, max}, index) => {
    const middle = stop && index === 0 ? 100 * ((stop.from + stop.to) / 2 - min) / (max - min) : undefined;
    zoomBy(key, factor, middle);
  });
}

function tellStop({chart, stop}, ...actions) {
  for (const type of stop ? actions : [])
    chart.dispatchAction({type, seriesIndex: stop.seriesIndex, dataIndex: stop.dataIndex});
}

// Whether the key means anything.
function pressOn(entry, {key, shiftKey}) {
  const pan = {ArrowLeft: [0, -0.25], ArrowRight: [0, 0.25], ArrowUp: [1, -0.25], ArrowDown: [1, 0.25]}[key];
  if (pan && shiftKey) {
    if (entry.scales[pan[0]]) panBy(entry.scales[pan[0]].key, pan[1]);
  } else if (pan || key === 'Home' || key === 'End') {
    tellStop(entry, 'downplay');
    entry.stop = nextStop(stopsOf(entry), entry.stop, key);
    tellStop(entry, 'highlight', 'showTip');
  } else if (['+', '=', '-'].includes(key)) {
    zoomByKey(entry, key === '-' ? 0.5 : 2);
  } else if (key === '0') {
    resetZoom();
  } else if (key === 'Escape') {
    leave(entry);
  } else {
    return false;
  }
  return true;
}

function leave(entry) {
  if (!entry?.stop) return;
  tellStop(entry, 'downplay', 'hideTip');
  entry.stop = undefined;
  entry.chart.dispatchAction({type: 'updateAxisPointer', currTrigger: 'leave'});
}

function enableKeys(node) {
  node.addEventListener('keydown', (event) => {
    const entry = charts.get(node.id);
    if (entry && !event.ctrlKey && !event.altKey && !event.metaKey && pressOn(entry, event)) event.preventDefault();
  });
  node.addEventListener('blur', () => leave(charts.get(node.id)));
}
