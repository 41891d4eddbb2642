// What all charts share.

// Okabe and Ito's palette, and a ramp that falls steadily in lightness: both hold for the colour-blind.
const colour = {
  blue: '#0072b2', sky: '#56b4e9', orange: '#e69f00', red: '#d55e00', pink: '#cc79a7', green: '#009e73',
  yellow: '#f0e442', grey: '#c3c9d0', ink: '#1b2430',
};
const ramp = ['#f3e79b', '#a9cf9a', '#52a7a8', '#2a6f9e', '#1d2f6f'];

const isNarrow = () => matchMedia('(max-width: 720px)').matches;  // as in the style sheet

// On a wide page all plots line up. On a narrow one, each gives its labels only what they need.
function margin(labels = []) {
  const left = isNarrow() ? Math.min(Math.max(44, 12 + 7.5 * largest(labels.map((label) => label.length))), 104) : 150;
  return {left, right: isNarrow() ? 14 : 40, top: 30, bottom: 78};
}

function tip(title, ...lines) {
  return styled('tip', 'div', element('b', title), ...lines.map((line) => element('div', line)));
}

function valueAxis(name, formatter, more = {}) {
  return {type: 'value', name, nameLocation: 'middle', nameGap: 28, axisLabel: {formatter, hideOverlap: true}, ...more};
}

// Its name goes above it, where it takes no width.
function uprightAxis(name, formatter, more = {}) {
  return valueAxis(name, formatter, {nameLocation: 'end', nameGap: 12, nameTextStyle: {align: 'left'}, ...more});
}

function timeAxis(more = {}) {
  const axis = valueAxis(`time (${timeName})`, instant, {min: 0, max: timeAxisScale.max, containShape: false, ...more});
  axis.axisLabel.showMaxLabel = false;
  return axis;
}

function laneAxis(name, labels) {
  return {
    type: 'category', name, nameLocation: 'start', data: labels, inverse: true, axisTick: {show: false},
    nameTextStyle: {align: 'right', padding: [0, 12, 0, 0]}, nameMoveOverlap: false,
    axisLabel: {width: margin(labels).left - 10, overflow: 'truncate', formatter: (label) => label.replace(/\s/g, ' ')},
  };
}

function laneHeight(lanes, most = 34) {
  const {top, bottom} = margin();
  return top + bottom + Math.max(50, lanes * Math.max(lanes > 32 ? 8 : 15, Math.min(most, 420 / lanes)));
}

function swatch(color, shape = '') {
  const node = styled(`swatch ${shape}`, 'span');
  node.style.setProperty('--colour', color);
  return node;
}

const hiddenSeries = new Map();  // a set of names, by the chart's id

// Legends are check boxes above the chart, where they wrap and the keyboard reaches them.
function legendOf(chart, series, hidden) {
  const named = new Map(series.filter((one) => one.name && one.data.length > 0).map((one) => [one.name, one]));
  return [...named].map(([name, {color, key}]) => {
    const box = Object.assign(element('input'), {type: 'checkbox', checked: !hidden.has(name), autocomplete: 'off'});
    box.addEventListener('change', () => {
      hidden[box.checked ? 'delete' : 'add'](name);
      chart.dispatchAction({type: box.checked ? 'legendSelect' : 'legendUnSelect', name});
    });
    return element('label', box, swatch(color, key), name);
  });
}

// Draws `option` in the element `id`, or says `whyNot` if there is none. Beside the library's own keys it may have
// `scales`, the axes that zoom, and `key`, which takes the legend's place.
function draw(id, height, drawing, whyNot) {
  const node = byId(id);
  const legend = node.previousElementSibling;
  charts.get(id)?.chart.dispose();
  charts.delete(id);
  legend.replaceChildren();
  node.classList.toggle('empty', !drawing);
  node.style.height = drawing ? `${height}px` : '';
  node.textContent = drawing ? '' : whyNot;
  node.tabIndex = drawing ? 0 : -1;
  node.role = drawing ? 'application' : 'note';
  if (!drawing) return;

  const {scales = [], key, ...option} = drawing;
  const hidden = hiddenSeries.get(id) ?? hiddenSeries.set(id, new Set()).get(id);
  const formatter = (point) => {
    const box = option.tooltip.formatter(point);
    if (document.activeElement === node)
      byId('spoken').textContent = [...box.children].map((line) => line.textContent).join('. ');
    return box;
  };
  const grid = {...margin(option.yAxis.data), ...(scales.length === 0 && {bottom: 48}), outerBoundsMode: 'none'};
  const chart = echarts.init(node);
  chart.setOption({
    animation: false, textStyle: {fontFamily: 'system-ui, sans-serif'}, dataZoom: zoomControls(scales), ...option,
    grid: (option.grid ?? [{}]).map((own) => ({...grid, ...own})),
    legend: {show: false, selected: Object.fromEntries([...hidden].map((name) => [name, false]))},
    tooltip: {confine: true, transitionDuration: 0, ...option.tooltip, formatter},
  });
  charts.set(id, {chart, option, scales, hidden});
  followZoom(chart);
  legend.append(...(key ?? legendOf(chart, option.series, hidden)));
}

function prepareChart(node) {
  node.before(styled('legend', 'div'));
  node.setAttribute('aria-describedby', 'keys');
  enableKeys(node);
  // The library swallows every wheel event over a zoomable chart, which would stop the page from scrolling.
  node.addEventListener('wheel', (event) => event.ctrlKey || event.stopPropagation(), {capture: true, passive: true});
}

const picked = {style: {stroke: colour.ink, lineWidth: 2}};

// Whole pixels from one edge to another, and at least `least` of them, so that the mouse can find a thin box.
function pixelsBetween(a, b, least) {
  const [from, size] = [Math.round(Math.min(a, b)), Math.abs(Math.round(b) - Math.round(a))];
  return size >= least ? [from, size] : [from - Math.floor((least - size) / 2), least];
}

// A series of boxes in lanes. A row of its data starts with lane, from, to; `top` and `size` are shares of a lane.
function boxes(rows, {top = 0.08, size = 0.84, least = 1, style = () => ({}), ...more} = {}) {
  const renderItem = (where, api) => {
    const [left, middle] = api.coord([api.value(1), api.value(0)]);
    const [x, width] = pixelsBetween(left, api.coord([api.value(2), api.value(0)])[0], least);
    const lane = api.size([0, 1])[1];
    const shape = {x, y: middle + lane * (top - 0.5), width, height: lane * size};
    // Thin boxes go on top of their neighbours.
    return {type: 'rect', shape, z2: width > least ? 0 : 1, emphasis: picked,
            style: {fill: api.visual('color'), ...style(api, shape)}};
  };
  return {
    type: 'custom', renderItem, data: rows, encode: {x: [1, 2], y: 0}, clip: true, progressive: 0,
    placeOf: (row) => row, ...more,
  };
}

// Lines across the plot at the rising `places` of one axis, unless many would be under `gap` pixels apart. Each has a
// label from `labelOf`, where there is room.
function rules(places, {axis = 0, labelOf = () => '', color = colour.ink, dashed = true, width = 1, gap = 5, ...more}) {
  const renderItem = ({coordSys: plot, context, dataIndex}, api) => {
    const pixel = (place) => api.coord([place, place])[axis];
    const at = pixel(places[dataIndex]);
    const [low, length] = axis === 0 ? [plot.x, plot.width] : [plot.y, plot.height];
    const reach = Math.abs(pixel(places[places.length - 1]) - pixel(places[0]));
    const isCrowded = places.length > 20 && reach < gap * places.length;
    if (isCrowded || at < low - 0.5 || at > low + length + 0.5) return undefined;
    const shape = axis === 0 ? {x1: at, x2: at, y1: plot.y - 4, y2: plot.y + plot.height}
      : {x1: plot.x, x2: plot.x + plot.width, y1: at, y2: at};
    const style = {stroke: color, lineWidth: width, lineDash: dashed ? [4, 3] : null};
    const children = [{type: 'line', shape, style}];
    const text = labelOf(dataIndex);
    const half = 3.3 * text.length;
    const x = axis === 0 ? Math.min(at, api.getWidth() - half) : plot.x + plot.width;
    if (text && (axis === 1 || !(x - half < context.taken))) {
      context.taken = x + half + 6;
      children.push({type: 'text', style: {
        text, x, y: axis === 0 ? plot.y - 5 : at - 3, align: axis === 0 ? 'center' : 'right', verticalAlign: 'bottom',
        fill: colour.ink, font: '11px system-ui, sans-serif', backgroundColor: '#fff', padding: [1, 2],
      }});
    }
    return {type: 'group', children};
  };
  return {
    type: 'custom', renderItem, color, key: dashed ? 'dashes' : 'line', silent: true, z: 4, progressive: 0,
    data: places.map((place) => (axis === 0 ? [place, 0] : [0, place])), ...more,
  };
}

// The parts of a drawing that colour its items by one `dimension` of their rows.
function colourScale(measure, values, dimension) {
  const max = largest(values);
  const bar = styled('ramp', 'span');
  bar.style.background = `linear-gradient(to right, ${ramp.join()})`;
  return {
    visualMap: {type: 'continuous', show: false, dimension, min: 0, max: max || 1, inRange: {color: ramp}},
    key: [element('span', `${measure.name}: 0`, bar, measure.format(max))],
  };
}
