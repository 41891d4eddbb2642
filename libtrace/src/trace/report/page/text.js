// The page's data, and how it is put into words. Names from the traced program reach the page only as text nodes or on
// a canvas.

const data = JSON.parse(document.getElementById('report-data').textContent);

const byId = (id) => document.getElementById(id);

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

const styled = (className, tag, ...children) => Object.assign(element(tag, ...children), {className});

function withCode(text) {
  return text.split('`').map((piece, index) => (index % 2 === 1 ? element('code', piece) : piece));
}

const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const round = (value) => Number(value.toPrecision(3));
const count = (value) => value.toLocaleString('en');
const counted = (value, one, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;
const compact = (value) => value.toLocaleString('en', {notation: 'compact', maximumSignificantDigits: 3});
const percent = (share) => (share > 0 && share < 0.001 ? '<0.1%' : `${round(Math.round(1000 * share) / 10)}%`);
const listOf = (words) => new Intl.ListFormat('en-GB').format(words);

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

const bandName = (band) => `${data.bands[band].includes('-') ? 'ranks' : 'rank'} ${data.bands[band]}`;
const whyEmpty = (otherwise) => data.missing_events || otherwise;
