// What all charts share. Names from the traced program reach the page only as text nodes or on a canvas.

const data = JSON.parse(document.getElementById('report-data').textContent);

// Okabe and Ito's palette, and a ramp that falls steadily in lightness: both hold for the colour-blind.
const colour = {
  blue: '#0072b2', sky: '#56b4e9', orange: '#e69f00', red: '#d55e00', pink: '#cc79a7', grey: '#c3c9d0', ink: '#1b2430',
};
const ramp = ['#f3e79b', '#a9cf9a', '#52a7a8', '#2a6f9e', '#1d2f6f'];

const margin = {left: 170, right: 50, top: 40, bottom: 78};

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const round = (value) => Number(value.toPrecision(3));
const count = (value) => value.toLocaleString('en');
const compact = (value) => value.toLocaleString('en', {notation: 'compact', maximumSignificantDigits: 3});
const percent = (share) => `${round(100 * share)}%`;

function unitFor(value, units) {
  return units.find(([size]) => Math.abs(value) >= size) ?? units[units.length - 1];
}
const timeUnits = [[1, 's'], [1e-3, 'ms'], [1e-6, 'µs'], [1e-9, 'ns']];
const byteUnits = [[2 ** 40, 'TiB'], [2 ** 30, 'GiB'], [2 ** 20, 'MiB'], [2 ** 10, 'KiB'], [1, 'B']];

function withUnit(value, units) {
  const [size, name] = unitFor(value || 1, units);
  return `${round(value / size)} ${name}`;
}
const seconds = (value) => withUnit(value, timeUnits);
const bytes = (value) => withUnit(value, byteUnits);

const [timeScale, timeName] = unitFor(data.duration_seconds, timeUnits);
const instant = (value) => `${Number((value / timeScale).toPrecision(6))}`;
const period = (from, to) => `${instant(from)} to ${instant(to)} ${timeName}`;

function tip(title, ...lines) {
  const box = element('div', element('b', title), ...lines.map((line) => element('div', line)));
  box.style.cssText = 'max-width: 420px; white-space: normal';
  return box;
}

function valueAxis(name, formatter, more = {}) {
  return {type: 'value', name, nameLocation: 'middle', nameGap: 28, axisLabel: {formatter, hideOverlap: true}, ...more};
}

function timeAxis(more = {}) {
  const axis = valueAxis(`time (${timeName})`, instant, {min: 0, max: data.duration_seconds, ...more});
  axis.axisLabel.showMaxLabel = false;
  return axis;
}

function laneAxis(name, labels) {
  return {
    type: 'category', name, nameLocation: 'start', data: labels, inverse: true, axisTick: {show: false},
    nameTextStyle: {align: 'right', padding: [0, 8, 0, 0]},
    axisLabel: {width: margin.left - 16, overflow: 'truncate', formatter: (label) => label.replace(/\s/g, ' ')},
  };
}

function zoom(xAxisIndex = 0) {
  const shared = {xAxisIndex, filterMode: 'none'};
  return [
    {type: 'inside', zoomOnMouseWheel: 'ctrl', ...shared},
    {type: 'slider', height: 16, bottom: 10, showDataShadow: false, showDetail: false, brushSelect: false, ...shared},
  ];
}

function laneHeight(lanes, most = 34) {
  return margin.top + margin.bottom + Math.max(50, lanes * Math.max(lanes > 32 ? 8 : 15, Math.min(most, 420 / lanes)));
}

// Draws `option` in the element `id`, or says `whyEmpty` if there is no option.
function draw(id, height, option, whyEmpty) {
  const node = document.getElementById(id);
  echarts.getInstanceByDom(node)?.dispose();
  node.classList.toggle('empty', !option);
  node.style.height = option ? `${height}px` : '';
  node.textContent = option ? '' : whyEmpty;
  if (!option) return;
  echarts.init(node).setOption({
    animation: false, grid: margin, textStyle: {fontFamily: 'system-ui, sans-serif'}, dataZoom: zoom(), ...option,
    tooltip: {confine: true, ...option.tooltip},
  });
  // The library swallows every wheel event over a zoomable chart, which would stop the page from scrolling.
  node.addEventListener('wheel', letPageScroll, {capture: true, passive: true});
}

function letPageScroll(event) {
  if (!event.ctrlKey) event.stopPropagation();
}

// A series of boxes in lanes. A row of its data starts with lane, from, to; `top` and `size` are shares of a lane.
function boxes(rows, {top = 0.08, size = 0.84, style = () => ({}), ...more} = {}) {
  const renderItem = (where, api) => {
    const [left, middle] = api.coord([api.value(1), api.value(0)]);
    const right = api.coord([api.value(2), api.value(0)])[0];
    const lane = api.size([0, 1])[1];
    const x = Math.round(left);
    const shape = {x, y: middle + lane * (top - 0.5), width: Math.max(1, Math.round(right) - x), height: lane * size};
    return {type: 'rect', shape, style: {fill: api.visual('color'), ...style(api, shape)}};
  };
  return {type: 'custom', renderItem, data: rows, encode: {x: [1, 2], y: 0}, clip: true, progressive: 0, ...more};
}

function colourScale(measure, values, dimension) {
  const max = largest(values) || 1;
  return {
    type: 'continuous', dimension, min: 0, max, orient: 'horizontal', right: margin.right, top: 0, itemWidth: 12,
    text: [measure.format(max), `${measure.name}: 0`], inRange: {color: ramp}, formatter: measure.format,
  };
}

// Fills a <select>, and calls `redraw` when the choice changes.
function choice(id, labels, redraw) {
  const select = document.getElementById(id);
  select.append(...labels.map((label) => element('option', label)));
  select.addEventListener('change', redraw);
  return select;
}

window.addEventListener('resize', () => {
  for (const node of document.querySelectorAll('.chart')) echarts.getInstanceByDom(node)?.resize();
});
