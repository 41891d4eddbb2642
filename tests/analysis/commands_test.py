"""The views, diagnose and the exports, as a user runs them."""

import collections
import csv
import decimal
import io
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from tool import AWKWARD_NAMES, BIN, ToolTest

VIEWS = ["accesses", "history", "usage", "tasks", "diagnose"]


class Views(ToolTest):
    def test_awkward_names_stay_text(self):
        self.synthesise("--objects", "5", "--names", *AWKWARD_NAMES)
        for name in AWKWARD_NAMES:
            with self.subTest(name=name):
                self.assertEqual({row["object"] for row in self.json("history", "--object", name)["events"]}, {name})
        rows = csv.DictReader(io.StringIO(self.tool("history", "--csv").stdout, newline=""))
        self.assertLessEqual({AWKWARD_NAMES[0], "'=SUM(1,2)", 'a,"b"\nc', "сетка/网格"}, {row["object"] for row in rows})
        text = self.tool("history", "--limit", "500").stdout
        self.assertEqual(text.count("\n"), 501)
        self.assertNotIn("\x1b", text)
        self.assertEqual(self.json("diagnose")["findings"][0]["object"], AWKWARD_NAMES[0])

    def test_filters_are_read_as_people_type_them(self):
        self.synthesise()
        clean = self.json("accesses", "--from", "0.001", "--to", "0.003", "--rank", "0-2", "--object", "table*")
        typed = self.json("accesses", "--from", " 1 MS", "--to", "3000us", "--rank", "0, 1", "--rank", "2",
                          "--object", "table1, table2")
        self.assertEqual(clean, typed)
        self.assertGreater(sum(row["reads_local"] for row in clean["intervals"]), 0)

    def test_bad_usage_names_the_fix(self):
        self.synthesise()
        for options, hint in [
            (["--object", "gird"], "the nearest: 'grid'"), (["--rank", "9"], "compute ranks are: 0-3"),
            (["--from", "1,5"], "such as 1.5"), (["--to", "nan"], "not a time"), (["--from", "2", "--to", "1"], "swap"),
            (["--interval", "1ns"], "lengthen it"), (["--interval", "0"], "1ns or longer"),
            (["--csv", "--json"], "both"),
        ]:
            with self.subTest(options=options):
                self.assertIn(hint, self.tool("accesses", *options, status=2).stderr)
        self.assertIn("another path", self.tool("report", "-o", self.folder / "missing" / "r.html", status=2).stderr)

    def test_a_window_after_the_end_says_so(self):
        self.synthesise()
        self.assertIn("before --from", self.tool("history", "--from", "250").stderr)
        self.assertNotIn("before --from", self.tool("history", "--from", "250us").stderr)

    def test_summary_only_trace_gives_totals_and_names_the_option(self):
        self.synthesise("--summary")
        for view in VIEWS:
            self.assertIn("trace_mode=events", self.tool(view).stderr)
        self.assertEqual(sum(count for key, count in self.json("accesses")["intervals"][0].items() if "reads" in key),
                         self.summary_total("reads"))
        self.assertEqual([worker["busy_seconds"] for worker in self.json("tasks")["workers"]], [0.0015] * 4)
        self.assertAlmostEqual(self.json("usage")["ranks"][0]["lock_wait_seconds"], 25 * 2e-6)

    def test_empty_trace_is_healthy(self):
        self.synthesise("--events", "0")
        for view in VIEWS:
            self.assertTrue(self.json(view)["complete"])
        self.assertRegex(self.tool("diagnose").stdout, r"(?s)^Where the time went.*\n\nnothing found\n$")

    def test_partial_trace_gives_the_rest_and_says_so(self):
        self.synthesise()
        shutil.rmtree(next(self.trace.glob("*/manager-0")))
        for view in VIEWS:
            answer = self.json(view)
            self.assertFalse(answer["complete"])
            self.assertIn("incomplete", answer["notes"][0])
        self.assertEqual({row["rank"] for row in self.json("history")["events"]}, {2, 3})

    def test_closed_pipe_ends_quietly(self):
        self.synthesise()
        for command in map(str.split, VIEWS + ["report -o -", "export --format perfetto -o -"]):
            reader, writer = os.pipe()
            os.close(reader)
            done = subprocess.run([BIN / "plenum-trace", *command, self.trace], stdout=writer, stderr=subprocess.PIPE)
            os.close(writer)
            self.assertEqual((done.returncode, done.stderr), (0, b""), command)


class Exports(ToolTest):
    def setUp(self):
        super().setUp()
        self.synthesise("--objects", "4", "--tangled", "--names", *AWKWARD_NAMES)

    def test_perfetto_has_every_event_and_no_spans_cross(self):
        out = self.folder / "trace.json"
        rows = self.json("export", "--format", "perfetto", "-o", out)["rows"]
        events = json.loads(out.read_text(encoding="utf-8"), parse_float=decimal.Decimal)["traceEvents"]
        events = [event for event in events if event["ph"] != "M"]
        self.assertEqual(len(events), rows)
        self.assertEqual(sum(event["args"]["count"] for event in events), self.json("summary")["events"])
        for reach in ("local", "intra_group", "inter_group"):
            self.assertEqual(sum(event["args"]["count"] for event in events if event["args"].get("reach") == reach),
                             self.summary_total(reach))
        self.assertIn(AWKWARD_NAMES[4], {event["name"] for event in events})

        open_ends = collections.defaultdict(list)
        for event in sorted((event for event in events if event["ph"] == "X"), key=lambda event: event["ts"]):
            ends = open_ends[event["tid"]]
            while ends and ends[-1] <= event["ts"]:
                ends.pop()
            ends.append(event["ts"] + event["dur"])
            self.assertEqual(ends[-1], min(ends), event)

    @unittest.skipUnless(os.environ.get("PLENUM_HAS_OTF2") == "1" and shutil.which("otf2-print"), "needs OTF2")
    def test_otf2_validates_and_its_spans_nest(self):
        answer = self.json("export", "--format", "OTF2", "-o", self.folder / "otf2")
        subprocess.run(["otf2-print", "--silent", "-Werror", answer["file"]], check=True, stdout=subprocess.DEVNULL)
        printed = subprocess.run(["otf2-print", "-Werror", "-A", answer["file"]], check=True, capture_output=True)
        self.assertEqual(printed.stderr, b"")
        stacks = collections.defaultdict(list)
        spans = collections.defaultdict(list)
        pattern = r'^(ENTER|LEAVE) +(\d+) +(\d+) +Region: "(.*)" <'
        for what, location, time, region in re.findall(pattern, printed.stdout.decode(), re.MULTILINE):
            if what == "ENTER":
                stacks[location].append((region, int(time)))
            else:
                entered, start = stacks[location].pop()
                self.assertEqual(entered, region)
                spans[region].append(int(time) - start)
        self.assertFalse(any(stacks.values()))
        self.assertEqual(sum(map(len, spans.values())), answer["rows"])
        self.assertEqual(spans["chunk pool"], [60000] * 100)
        self.assertIn("exists", self.tool("export", "--format", "otf2", "-o", self.folder / "otf2", status=2).stderr)

    @unittest.skipUnless(os.environ.get("PLENUM_HAS_OTF2") == "1" and shutil.which("otf2-print"), "needs OTF2")
    def test_otf2_has_a_location_for_each_thread(self):
        self.trace = Path(__file__).parents[1] / "trace" / "format-2"
        answer = self.json("export", "--format", "otf2", "-o", self.folder / "otf2")
        printed = subprocess.run(["otf2-print", "-Werror", "-A", answer["file"]], check=True, capture_output=True,
                                 text=True).stdout
        names = dict(re.findall(r'^LOCATION +(\d+) +Name: "(.*?)"', printed, re.MULTILINE))
        working = re.findall(r'^ENTER +(\d+) +\d+ +Region: "work"', printed, re.MULTILINE)
        self.assertEqual(sorted(names[location] for location in working),
                         [f"rank {rank}{thread}" for rank in (0, 1)
                          for thread in ("", " thread 1", " thread 2", " thread 3")])

    @unittest.skipIf(os.environ.get("PLENUM_HAS_OTF2") == "1", "this build has OTF2")
    def test_a_build_without_otf2_says_so(self):
        self.assertIn("no OTF2", self.tool("export", "--format", "otf2", "-o", self.folder / "otf2", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
