// The chart of tasks, and the table of those that were lost. A set of tasks is [how many, their ranges as text].

const poolNames = new Map(data.tasks.pools);
const runName = (pool, run) =>
  `run ${run}${poolNames.size > 1 && poolNames.has(pool) ? ` of ${poolNames.get(pool)}` : ''}`;
const tasksText = (tasks, ranges) => `${counted(tasks, 'task')}: ${ranges}`;

function redoneLines({redone, more_ranks: moreRanks, left}) {
  return [
    ...redone.map(([rank, ...tasks]) => `rank ${rank} redid ${tasksText(...tasks)}`),
    ...(moreRanks > 0 ? [`and ${counted(moreRanks, 'more rank')}`] : []),
    ...(left[0] > 0 ? [`the trace shows no one redoing ${tasksText(...left)}`] : []),
  ];
}

// A bar is [lane, from, to, outcome, tasks]. Unless it is merged, rank, pool, run and the tasks' ranges follow, and
// then those that failed and, by the rank that had lost them, those that it redid.
function barTip(outcome, [lane, from, to, , tasks, rank, pool, run, ranges, failed = [0], redone = []], lanes) {
  const when = to > from ? `${period(from, to)} (${seconds(to - from)})` : `at ${instant(to)} ${timeName}`;
  if (data.tasks.merged) return tip(`worker ${lanes[lane]}: ${outcome}`, counted(tasks, 'task'), when);
  return tip(`rank ${rank}: ${outcome}`, `${runName(pool, run)}, ${tasksText(tasks, ranges)}`,
             ...(failed[0] > 0 ? [`failed in ${tasksText(...failed)}`] : []),
             ...redone.map(([loser, ...own]) => `redid for rank ${loser} ${tasksText(...own)}`), when);
}

// A mark is [lane, time, 'lost' or 'joined', rank].
function markTip([, time, what, rank]) {
  const losses = data.tasks.losses.filter((loss) => what === 'lost' && loss.rank === rank);
  const held = losses.flatMap((loss) =>
    [`in ${runName(loss.pool, loss.run)} it lost ${tasksText(...loss.tasks)}`, ...redoneLines(loss)]);
  return tip(`rank ${rank}: ${what} at ${instant(time)} ${timeName}`, ...held);
}

function drawTasks() {
  const {merged, bars, marks} = data.tasks;
  const hasUntraced = [...bars, ...marks].some(([lane]) => lane === data.bands.length);
  const lanes = hasUntraced ? [...data.bands, 'others'] : data.bands;
  const edge = (api, shape) => (shape.width > 3 ? {stroke: '#fff', lineWidth: 1} : {});
  const outcomes = [
    [merged ? 'ran' : 'committed', colour.blue], [merged ? 'duplicate' : 'committed duplicate', colour.sky],
    ['not committed', colour.orange], ['failed', colour.ink], ['redone', colour.green],
  ];
  // Merged bars overlap, so the rarer outcomes become strips on the usual one.
  const strip = (outcome) => (merged && outcome > 0 ? {top: 0.17 * outcome + 0.07, size: 0.17, style: undefined} : {});
  const items = [];  // by series
  const series = outcomes.map(([name, color], outcome) => {
    items.push(bars.filter((bar) => bar[3] === outcome));
    return boxes(items[outcome].map((bar) => bar.slice(0, 3)),
                 {name, color, style: edge, least: outcome > 2 ? 3 : 1, ...strip(outcome)});
  });
  for (const [what, symbol, color] of [['lost', 'diamond', colour.red], ['joined', 'triangle', colour.pink]]) {
    const own = marks.filter((mark) => mark[2] === what);
    items.push(own);
    series.push({
      type: 'scatter', name: `worker ${what}`, symbol, key: symbol, color, symbolSize: 15, z: 5,
      itemStyle: {borderColor: colour.ink, opacity: 1}, data: own.map(([lane, time]) => [time, lane]),
      placeOf: ([time, lane]) => [lane, time],
    });
  }
  const runs = [...data.tasks.runs].sort((a, b) => a[2] - b[2]);
  series.push(rules(runs.map((run) => run[2]), {name: 'a run begins', labelOf: (index) => runName(...runs[index])}));
  const formatter = ({seriesType, seriesName, seriesIndex, dataIndex}) => {
    const item = items[seriesIndex][dataIndex];
    return seriesType === 'scatter' ? markTip(item) : barTip(seriesName, item, lanes);
  };
  draw('tasks-chart', laneHeight(lanes.length), bars.length + marks.length > 0 && {
    series, tooltip: {formatter}, xAxis: timeAxis(), yAxis: laneAxis(isNarrow() ? '' : 'worker', lanes),
    scales: [timeAxisScale],
  }, whyEmpty('The program ran no pool.'));
}

function showLosses() {
  const losses = [...data.tasks.losses].sort((a, b) => a.seconds - b.seconds);
  fillTable(byId('losses'), ['lost worker', 'when', 'what it held', 'what became of it'], losses.map((loss) => [
    `rank ${loss.rank}`, `${instant(loss.seconds)} ${timeName}`,
    `${runName(loss.pool, loss.run)}, ${tasksText(...loss.tasks)}`,
    element('div', ...redoneLines(loss).map((line) => element('div', line))),
  ]));
  byId('losses').hidden = losses.length === 0;
}
