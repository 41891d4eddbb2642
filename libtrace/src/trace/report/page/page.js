// The text of the page, and the controls.

function showHeader() {
  document.title = `Plenum report: ${data.run}`;
  document.getElementById('run').textContent = data.run;
  const facts = [
    ['duration', seconds(data.duration_seconds)], ['compute ranks', count(data.ranks)], ['domains', count(data.domains)],
    ['reads', count(data.totals.reads)], ['writes', count(data.totals.writes)], ['events', count(data.events)],
    ['trace', data.complete ? 'complete' : 'incomplete'],
  ];
  document.getElementById('facts').append(
    ...facts.map(([name, value]) => element('div', element('dt', name), element('dd', value))));
  document.getElementById('notes').append(...data.notes.map((note) => element('li', ...withCode(note))));
  document.querySelector('#aggregated ul').append(...data.aggregated.map((note) => element('li', note)));
}

function withCode(text) {
  return text.split('`').map((piece, index) => (index % 2 === 1 ? element('code', piece) : piece));
}

function showFindings(selectObject) {
  const items = data.findings.map((finding) => {
    const cost = element('span', `${finding.estimated ? 'an estimated ' : ''}${seconds(finding.cost_seconds)} lost`);
    cost.className = 'cost';
    const link = element('a', 'Show the chart');
    link.href = `#${finding.section}`;
    if (finding.charted !== null) link.addEventListener('click', () => selectObject(finding.charted));
    return element('li',
      element('h3', finding.kind.replace('_', ' '), element('code', finding.object), cost, link),
      element('p', ...withCode(finding.summary)),
      element('ul', ...finding.evidence.map((line) => element('li', ...withCode(line)))),
      element('p', element('b', 'Advice: '), ...withCode(finding.advice)));
  });
  const list = document.querySelector('#findings ol');
  list.append(...items);
  if (items.length === 0) list.before(element('p', 'Nothing found.'));
}

function showTable() {
  const mostRows = 100;
  const keys = ['reads', 'writes', 'local', 'intra_group', 'inter_group'];
  const row = (tag, cells) => element('tr', ...cells.map((cell) => element(tag, cell)));
  const search = document.getElementById('objects-search');
  const fill = () => {
    const found = data.listed.filter(([path]) => path.toLowerCase().includes(search.value.trim().toLowerCase()));
    const rows = found.slice(0, mostRows).map(([path, ...counts]) => row('td', [path, ...counts.map(count)]));
    if (found.length > mostRows) rows.push(row('td', [`and ${count(found.length - mostRows)} more: type to find them`]));
    document.querySelector('#objects tbody').replaceChildren(...rows);
  };
  document.querySelector('#objects thead').append(row('th', ['object', ...keys.map((key) => key.replace('_', '-'))]));
  document.querySelector('#objects tfoot').append(row('td', ['all', ...keys.map((key) => count(data.totals[key]))]));
  search.addEventListener('input', fill);
  fill();
}

function showCharts() {
  const names = measures.map((measure) => measure.name);
  const redrawObject = () => drawObject(object.selectedIndex, measures[objectMeasure.selectedIndex]);
  const redrawRank = () => drawRank(rank.selectedIndex, measures[rankMeasure.selectedIndex]);
  const redrawHeat = () => drawHeat(measures[heatMeasure.selectedIndex]);
  const object = choice('object-choice', paths, redrawObject);
  const objectMeasure = choice('object-measure', names, redrawObject);
  const rank = choice('rank-choice', data.bands, redrawRank);
  const rankMeasure = choice('rank-measure', names, redrawRank);
  const heatMeasure = choice('heat-measure', names, redrawHeat);
  const selectObject = (index) => {
    object.selectedIndex = index;
    const waited = data.heat.some((cell) => cell[0] === index && cell[5] > 0);
    objectMeasure.selectedIndex = waited ? names.indexOf('time waited') : 0;
    redrawObject();
  };

  showFindings(selectObject);
  selectObject(data.findings.find((finding) => finding.charted !== null)?.charted ?? 0);
  for (const drawOne of [drawAccesses, drawReach, redrawRank, redrawHeat, drawTasks, drawUsage, drawBusy, drawMemory]) {
    drawOne();
  }
}

showHeader();
showTable();
showCharts();
