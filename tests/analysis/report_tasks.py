"""The report's chart of tasks, against the trace's rows. report_test.py runs these."""

import collections
import re

from page import PageTest, seconds_in


def tasks_of(rows):
    return {task for row in rows for task in range(row["offset"], row["offset"] + row["span"])}


class Tasks(PageTest):
    def open_scene(self, ranks, events):
        self.synthesise("--scene", "workers", "--ranks", str(ranks), "--events", str(events))
        self.open_report()
        self.trace_rows = collections.defaultdict(list)
        for row in self.rows("chunk", "chunk_committed", "chunk_failed", "chunk_lost", "worker_lost", "worker_joined"):
            self.trace_rows[row["kind"], row["rank" if row["kind"] == "chunk" else "peer"]].append(row)

    def of(self, kind, worker, run=None):
        return [row for row in self.trace_rows.get((kind, worker), []) if run in (None, row["bytes"])]

    def workers(self, kind):
        return sorted(worker for own_kind, worker in self.trace_rows if own_kind == kind)

    def listed(self, line):
        """The tasks of a line that ends like "3 tasks: 1, 7-8"."""
        count, ranges = re.search(r"([\d,]+) tasks?: (.*)", line).groups()
        tasks = {task for part in ranges.split(", ") for ends in [part.split("-")]
                 for task in range(int(ends[0]), int(ends[-1]) + 1)}
        self.assertEqual(len(tasks), int(count.replace(",", "")), line)
        return tasks

    def by_rank(self, pattern, lines):
        return {int(found[1]): self.listed(line) for line in lines if (found := re.match(pattern, line))}

    def check_bar(self, tip):
        """Returns the rows that the bar stands for."""
        rank, outcome = re.fullmatch(r"rank (\d+): (.*)", tip[0]).groups()
        rank, run, tasks = int(rank), int(re.match(r"run (\d+)", tip[1])[1]), self.listed(tip[1])
        failed = tasks & tasks_of(self.of("chunk_failed", rank, run))
        self.assertEqual([self.listed(line) for line in tip if line.startswith("failed")], [failed] if failed else [])
        if tip[-1].startswith("at "):
            self.assertEqual((outcome, tasks), ("failed", failed))
            return []
        begin, end, unit = re.match(r"(\S+) to (\S+) (\S+)", tip[-1]).groups()
        begin, end = seconds_in(f"{begin} {unit}"), seconds_in(f"{end} {unit}")
        rows = [row for row in self.of("chunk", rank) if begin < (row["begin"] + row["end"]) / 2 < end]
        self.assertEqual((tasks, {run}), (tasks_of(rows), {row["bytes"] for row in rows}), tip)
        redone = {loser: own for loser in self.workers("chunk_lost") if loser != rank
                  if (own := tasks & tasks_of(self.of("chunk_lost", loser, run)))}
        self.assertEqual(self.by_rank(r"redid for rank (\d+)", tip), redone)
        committed = tasks <= tasks_of(self.of("chunk_committed", rank, run))
        copied = rows[0]["peer"] in (1, 3)
        self.assertEqual(outcome, "failed" if failed else "not committed" if not committed else "redone" if redone
                         else "committed duplicate" if copied else "committed")
        return rows

    def check_loss(self, rank, lines):
        held = self.of("chunk_lost", rank)
        run, tasks = held[0]["bytes"], tasks_of(held)
        self.assertEqual(len(tasks), 62)
        self.assertIn(f"run {run}", lines[0])
        self.assertEqual(self.listed(lines[0]), tasks)
        heirs = {heir: own for heir in self.workers("chunk") if heir != rank
                 if (own := tasks & tasks_of(self.of("chunk", heir, run)))}
        self.assertEqual(self.by_rank(r"rank (\d+) redid", lines[1:]), heirs)
        self.assertEqual(len(lines), 1 + len(heirs))

    def check_losses_and_runs(self):
        rows = self.table("#losses")
        self.assertEqual([row[0] for row in rows], ["rank 1", "rank 3"])
        for rank, row in zip([1, 3], rows):
            self.check_loss(rank, [row[2], *row[3].splitlines()])
            lane = rank // self.browser.evaluate("data.ranks_each")
            self.check_loss(rank, self.tooltip_at("tasks-chart", self.of("worker_lost", rank)[0]["end"], lane)[1:])
        chunks = [row for worker in self.workers("chunk") for row in self.of("chunk", worker)]
        lines = self.drawn("tasks-chart", dashed=True)
        self.assertEqual(len(lines), 2)
        for run, line in zip([1, 2], lines):
            self.assertAlmostEqual(line, min(row["begin"] for row in chunks if row["bytes"] == run))
        self.assertLessEqual({"run 1", "run 2"}, set(self.words_on("tasks-chart")))
        self.assertIn("lost", self.text("#headlines"))

    def check_every_tooltip(self):
        shown, changes = 0, []
        for tip in self.all_tooltips("tasks-chart"):
            if mark := re.fullmatch(r"rank (\d+): (lost|joined) at (.*)", tip[0]):
                changes.append((mark[2], int(mark[1])))
                self.assertAlmostEqual(seconds_in(mark[3]), self.of(f"worker_{mark[2]}", int(mark[1]))[0]["end"])
            else:
                shown += len(self.check_bar(tip))
        self.assertEqual(shown, sum(len(self.of("chunk", worker)) for worker in self.workers("chunk")))
        self.assertCountEqual(changes, [(what, rank) for what in ("lost", "joined")
                                        for rank in self.workers(f"worker_{what}")])

    def test_every_tooltip_agrees_with_the_trace(self):
        self.open_scene(6, 0)
        self.check_losses_and_runs()
        self.check_every_tooltip()
        first = self.of("chunk", 4)[0]
        tip = self.tooltip_at("tasks-chart", first["end"], 4)
        self.assertEqual((len(self.check_bar(tip)), tip[1].count(",")), (4, 4))

    def test_over_64_ranks_a_bar_still_names_its_own(self):
        self.open_scene(66, 0)
        self.check_losses_and_runs()
        self.check_every_tooltip()

    def test_bars_stay_apart_however_many_slices_they_have(self):
        self.open_scene(6, 20000)
        self.assertGreater(sum(len(self.of("chunk", worker)) for worker in self.workers("chunk")), 6000)
        last = self.of("chunk", 4)[-1]
        self.browser.evaluate(f"zoomBy('time', 50, 100 * {last['end']} / timeAxisScale.max)")
        self.assertIn(last, self.check_bar(self.tooltip_at("tasks-chart", last["begin"], 4)))

    def test_merged_bars_still_show_losses_and_redone_work(self):
        self.open_scene(6, 60000)
        self.assertIn("merges the chunks", self.text("#aggregated"))
        self.check_losses_and_runs()
        self.browser.evaluate("for (const label of document.querySelectorAll('#tasks .legend label'))"
                              "  if (label.textContent !== 'redone') label.click()")
        self.assertEqual(sum(int(tip[1].split()[0]) for tip in self.all_tooltips("tasks-chart")), 2 * 62)
