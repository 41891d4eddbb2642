// The tables. On a narrow page each row becomes a card, in which a cell carries its column's name.

function tableRow(names, cells) {
  return element('tr', ...cells.map((content, column) => {
    const cell = element('td', content);
    if (column > 0) cell.dataset.name = names[column];
    return cell;
  }));
}

function fillTable(table, names, rows, total) {
  table.replaceChildren(
    element('thead', element('tr', ...names.map((name) => element('th', name)))),
    element('tbody', ...rows.map((cells) => tableRow(names, cells))),
    ...(total ? [element('tfoot', tableRow(names, total))] : []));
}

function showObjects() {
  const mostRows = 100;
  const keys = ['reads', 'writes', 'local', 'intra_group', 'inter_group'];
  const search = byId('objects-search');
  const fill = () => {
    const found = data.listed.filter(([path]) => path.toLowerCase().includes(search.value.trim().toLowerCase()));
    const rows = found.slice(0, mostRows).map(([path, ...counts]) => [path, ...counts.map(count)]);
    if (found.length > mostRows) rows.push([`and ${count(found.length - mostRows)} more: type to find them`]);
    fillTable(document.querySelector('#objects table'), ['object', ...keys.map((key) => key.replace('_', '-'))], rows,
              ['all', ...keys.map((key) => count(data.totals[key]))]);
  };
  search.addEventListener('input', fill);
  fill();
}

function showRegions() {
  const table = document.querySelector('#regions table');
  const counters = (values) => element('div', ...values.flatMap((value, index) =>
    (value === null ? [] : [element('div', `${data.counters[index]}: ${count(value)}`)])));
  const hasCounters = data.counters.length > 0;
  const names = ['region', 'passes', 'ranks', 'mean per rank', 'longest'];
  fillTable(table, hasCounters ? [...names, 'counters, all ranks'] : names,
            data.regions.map((region) => [
              region.name, count(region.passes), count(region.ranks), seconds(region.seconds / region.ranks),
              `${seconds(region.longest_seconds)} on rank ${region.longest_rank}`,
              ...(hasCounters ? [counters(region.counters)] : []),
            ]));
  table.hidden = data.regions.length === 0;
  if (table.hidden) table.before(styled('empty', 'p', 'The trace has no regions.'));
  if (data.missing_counters.length > 0)
    table.after(element('p', `Not available where the job ran: ${listOf(data.missing_counters)}.`));
}
