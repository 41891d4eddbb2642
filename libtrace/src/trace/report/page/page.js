// The header, and the controls. Menus and charts are both set from `view`, which the browser's history keeps.

function showHeader() {
  document.title = `Plenum report: ${data.run}`;
  byId('run').textContent = data.run;
  const facts = [
    ['duration', seconds(data.duration_seconds)], ['compute ranks', count(data.ranks)], ['domains', count(data.domains)],
    ['reads', count(data.totals.reads)], ['writes', count(data.totals.writes)], ['events', count(data.events)],
    ['trace', data.complete ? 'complete' : 'incomplete'],
  ];
  byId('facts').append(...facts.map(([name, value]) => element('div', element('dt', name), element('dd', value))));
  byId('notes').append(...data.notes.map((note) => element('li', ...withCode(note))));
  document.querySelector('#aggregated ul').append(...data.aggregated.map((note) => element('li', note)));
}

const measureNames = measures.map((measure) => measure.name);
const waitedMeasure = measureNames.indexOf('time waited');

// The part of a view that starts afresh with each object.
function viewOfObject(object) {
  const cuts = (data.objects[object]?.shape ?? []).map((extent) => Math.floor((extent - 1) / 2));
  return {object, plane: 0, cuts};
}

function viewOfFinding(finding) {
  const {charted = null, section} = data.findings[finding] ?? {};
  const object = charted ?? data.findings.find((other) => other.charted !== null)?.charted ?? 0;
  const measure = data.heat.some((cell) => cell[0] === object && cell[5] > 0) ? waitedMeasure : 0;
  return {finding, ...viewOfObject(object), objectMeasure: measure, ...(section === 'heat' && {heatMeasure: measure})};
}

// A report that is written again while its job runs may number its objects differently.
const edition = `${data.run} ${data.events}`;
const firstView = {edition, rank: 0, rankMeasure: 0, heatMeasure: 0, mapRank: 0, ...viewOfFinding(0)};
const savedView = () => (history.state?.edition === edition ? history.state : firstView);
let view = {};

const menus = {
  'object-choice': ['object', () => paths],
  'object-measure': ['objectMeasure', () => measureNames],
  'rank-choice': ['rank', () => data.bands],
  'rank-measure': ['rankMeasure', () => measureNames],
  'heat-measure': ['heatMeasure', () => measureNames],
  'map-rank': ['mapRank', () => ['all', ...data.bands]],
  'map-plane': ['plane', (array) => planesOf(array).map((plane) =>
    `dimensions ${plane.map((d) => listedDimensions(array).indexOf(d) + firstIndex(array)).join(' and ')}`)],
};

const planeInView = () => planesOf(data.objects[view.object])[view.plane] ?? [];

// A finding's figures must not stand above another object's history.
function findingInView() {
  const finding = data.findings[view.finding];
  return finding?.section === 'object' && finding.charted !== view.object ? undefined : finding;
}

function fillMenus() {
  const array = data.objects[view.object];
  for (const [id, [, labelsOf]] of Object.entries(menus)) {
    if (id === 'map-plane' || byId(id).length === 0)
      byId(id).replaceChildren(...labelsOf(array).map((label) => element('option', label)));
  }
  byId('map-plane').parentElement.hidden = planesOf(array).length < 2;
}

// A slider for each dimension that the picture does not show.
function showCuts() {
  const array = data.objects[view.object];
  const unseen = planeInView().length > 0 ? listedDimensions(array).filter((d) => !planeInView().includes(d)) : [];
  byId('map-cuts').replaceChildren(...unseen.map((dimension) => {
    const first = firstIndex(array);
    const slider = Object.assign(element('input'), {
      type: 'range', autocomplete: 'off', min: first, max: array.shape[dimension] - 1 + first,
      value: view.cuts[dimension] + first,
    });
    const shown = element('output', count(slider.valueAsNumber));
    slider.addEventListener('input', () => {
      shown.textContent = count(slider.valueAsNumber);
      show({cuts: view.cuts.map((cut, d) => (d === dimension ? slider.valueAsNumber - first : cut))});
    });
    slider.addEventListener('change', () => history.replaceState(view, ''));
    return element('label', `Cut ${dimensionName(array, dimension)} at `, slider, ' ', shown);
  }));
}

function forgetWindows(...keys) {
  for (const key of keys) windows.delete(key);
  showWindow();
}

// What to do, in order, when any of some parts of the view has changed.
const controlUpdates = [
  [['object'], fillMenus],
  [['object'], () => forgetWindows('rows')],
  [['object', 'plane'], () => forgetWindows('across', 'down')],
  [['object', 'plane'], showCuts],
];
const chartUpdates = [
  [['finding', 'object'], () => drawCost(findingInView())],
  [['object'], () => drawFootprint(view.object)],
  [['object', 'plane', 'cuts', 'mapRank'], () => drawMap(view.object, planeInView(), view.cuts, view.mapRank - 1)],
  [['object', 'objectMeasure'], () => drawObject(view.object, measures[view.objectMeasure])],
  [['rank', 'rankMeasure'], () => drawRank(view.rank, measures[view.rankMeasure])],
  [['heatMeasure'], () => drawHeat(measures[view.heatMeasure])],
  ...[drawAccesses, drawReach, drawTasks, drawUsage, drawBusy, drawMemory].map((drawOne) => [['edition'], drawOne]),
];

function show(changes) {
  const changed = Object.keys(changes).filter((key) => `${changes[key]}` !== `${view[key]}`);
  view = {...view, ...changes};
  for (const [keys, update] of [...controlUpdates, ...chartUpdates]) {
    if (keys.some((key) => changed.includes(key))) update();
  }
  for (const [id, [key]] of Object.entries(menus)) byId(id).selectedIndex = view[key];
}

function followFinding(index) {
  const {section} = data.findings[index];
  history.replaceState(view, '');
  show(viewOfFinding(index));
  showCuts();
  history.pushState(view, '', `#${section}`);
  byId(section).scrollIntoView();
  byId('cost-chart').focus({preventScroll: true});
}

function enableControls() {
  for (const [id, [key]] of Object.entries(menus)) {
    byId(id).addEventListener('change', ({target: {selectedIndex}}) => {
      show(key === 'object' ? viewOfObject(selectedIndex) : {[key]: selectedIndex});
      history.replaceState(view, '');
    });
  }
  window.addEventListener('popstate', () => {
    show(savedView());
    showCuts();
  });
  // Margins and labels depend on the width, but only as far as whether it is narrow.
  let wasNarrow = isNarrow();
  window.addEventListener('resize', () => {
    if (wasNarrow === isNarrow()) for (const {chart} of charts.values()) chart.resize();
    else for (const [, update] of chartUpdates) update();
    wasNarrow = isNarrow();
  });
}

showHeader();
showTime();
showFindings(followFinding);
showLosses();
showRegions();
showObjects();
document.querySelectorAll('.chart').forEach(prepareChart);
enableZoomBar();
show(savedView());
enableControls();
