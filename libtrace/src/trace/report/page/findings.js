// Where the time went, the findings, and the figures behind a finding's cost.

const activities = {
  computing: ['computing', colour.blue], data: ['waiting for data', colour.orange],
  locks: ['waiting for locks', colour.ink], collectives: ['in collective calls', colour.sky],
  pool: ['waiting for the pool', colour.grey], mpi: ['in MPI', colour.pink],
};

function placeLine({where, object, seconds: spent}) {
  return element('div', `${seconds(spent)}`, ...(object ? [' in ', element('code', object)] : []),
                 ...(where ? [' at ', element('code', where)] : []));
}

function showTime() {
  byId('headlines').append(...data.headlines.map((line) => element('li', ...withCode(line))));
  const parts = data.time.filter(({share}) => share > 0);
  byId('time-bar').append(...parts.map(({activity, share}) => {
    const [name, color] = activities[activity];
    const part = Object.assign(element('span'), {title: `${name}: ${percent(share)}`});
    Object.assign(part.style, {flexGrow: 1000 * share, background: color});
    return part;
  }));
  const rows = data.time.map(({activity, seconds: spent, share, unexplained, places}) => {
    const [name, color] = activities[activity];
    return [
      element('span', swatch(color), name, ...(unexplained ? [' ', styled('cost', 'b', 'unexplained')] : [])),
      percent(share), seconds(spent), places.length > 0 ? element('div', ...places.map(placeLine)) : '',
    ];
  });
  fillTable(document.querySelector('#time table'), ['activity', 'share', 'mean per rank', 'where'], rows);
}

const costText = (finding) => `${finding.estimated ? 'an estimated ' : ''}${seconds(finding.cost_seconds)}`;
const kindText = (finding) => finding.kind.replace('_', ' ').replace('mpi', 'MPI');

// `follow` is given the number of a finding whose link was chosen.
function showFindings(follow) {
  const items = data.findings.map((finding, index) => {
    const link = Object.assign(element('a', 'Show the chart'), {href: `#${finding.section}`});
    link.addEventListener('click', (event) => {
      event.preventDefault();
      follow(index);
    });
    const lines = finding.where.flatMap((line, at) => [at > 0 ? ', ' : 'At ', element('code', line)]);
    return element('li',
      element('h3', kindText(finding), element('code', finding.object),
              styled('cost', 'span', `${costText(finding)} lost`), link),
      ...(lines.length > 0 ? [styled('where', 'p', ...lines)] : []),
      element('p', ...withCode(finding.summary)),
      element('ul', ...finding.evidence.map((line) => element('li', ...withCode(line)))),
      element('p', element('b', 'Advice: '), ...withCode(finding.advice)));
  });
  const list = document.querySelector('#findings ol');
  list.append(...items);
  if (items.length === 0) list.before(element('p', 'Nothing found.'));
}

// How the cost relates to the waits that the trace measured.
function costReason(finding, longest) {
  const {cost_seconds: cost, mean_wait: mean} = finding;
  if (finding.estimated) {
    const {round_trip_seconds: trip, bytes_per_second: rate} = data;
    return 'is mostly estimated, for traffic that this run could not time. It is the time of ' +
      `${counted(Math.round(cost / trip), 'round trip')} of ${seconds(trip)}, or of ${bytes(cost * rate)} at ` +
      `${round(rate / 1e9)} GB/s.`;
  }
  if (finding.type === 'group' || finding.type === 'pool') {
    const share = cost <= 1.005 * mean ? `: ${percent(Math.min(cost / mean, 1))} of that mean` : '';
    return `is the gap to an even spread of the work, which the others spend waiting${share}.`;
  }
  if (cost <= 1.005 * longest)
    return `is the part that the fault explains: ${percent(Math.min(cost / longest, 1))} of the longest wait.`;
  return `is the longest wait and ${seconds(cost - longest)} more, estimated for traffic that could not be timed.`;
}

// A wait is [band, rank, seconds, calls, whether the finding names the rank].
const waitText = ([, , waited, calls]) => (waited > 0 ? seconds(waited) : counted(calls, 'call'));

function drawCost(finding) {
  const figure = byId('cost');
  figure.hidden = !finding || finding.waits.length === 0;
  if (figure.hidden) {
    draw('cost-chart', 0, null, '');
    return;
  }
  document.querySelector(`#${finding.section} h2`).after(figure);
  const {waits, cost_seconds: cost} = finding;
  const worst = waits.reduce((a, b) => (b[2] > a[2] || (b[2] === a[2] && b[3] > a[3]) ? b : a));
  const [, rank, longest, calls] = worst;
  const phrases = {group: 'in the collective calls of', pool: 'for the tasks or results of', call: 'in'};
  const what = phrases[finding.type] ?? 'for';
  const measured = longest > 0
    ? [`Rank ${rank} waited longest ${what} `, element('code', finding.object),
       `: ${seconds(longest)} in ${counted(calls, 'call')}. The mean over its users is ${seconds(finding.mean_wait)}.`]
    : [`No rank was seen to wait ${what} `, element('code', finding.object),
       `. Rank ${rank} made ${counted(calls, 'call')}.`];
  byId('cost-text').replaceChildren(element('b', `The cost of ${kindText(finding)}. `), ...measured,
                                    ` The cost, ${seconds(cost)}, ${costReason(finding, longest)}`);

  const [size, unit] = unitFor(Math.max(cost, longest), timeUnits);
  const kinds = [[true, 'named in the finding', colour.red], [false, 'other ranks', colour.grey]];
  const bars = kinds.map(([named, name, color]) => ({
    type: 'bar', name, color, barMaxWidth: 70, barGap: '-100%', barMinHeight: 2, placeOf: ([band]) => [0, band],
    data: waits.filter((wait) => wait[4] === named).map(([band, , waited]) => [band, waited / size]),
    label: {show: waits.length <= (isNarrow() ? 4 : 12), position: 'insideBottom', color: colour.ink,
            backgroundColor: '#fff', padding: [1, 2], formatter: ({value: [band]}) => waitText(waits[band])},
  }));
  const formatter = ({value: [band]}) => {
    const [, who, waited, made] = waits[band];
    return tip(`rank ${who}${data.ranks_each > 1 ? `, the longest of ${bandName(band)}` : ''}`,
               `${seconds(waited)} waited in ${counted(made, 'call')}`);
  };
  draw('cost-chart', 220, {
    series: [...bars, rules([cost / size], {axis: 1, name: 'cost', labelOf: () => `cost: ${costText(finding)}`})],
    tooltip: {formatter},
    xAxis: {type: 'category', data: data.bands, name: 'rank', nameLocation: 'middle', nameGap: 26},
    yAxis: uprightAxis(`time waited (${unit})`, (value) => `${round(value)}`,
                       {boundaryGap: [0, '10%'], splitNumber: 3}),
  });
}
