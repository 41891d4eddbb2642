"""read_trace, against plenum-trace."""

import html
import json
import re
import sys
import unittest

import pandas
import plenum
from support import BIN, MPIEXEC, SCENARIO, JobTest

AWKWARD = '</iframe><img src=x onerror="1">, сетка*'


class Traces(JobTest):
    def synthesise(self, *options):
        self.run_command([BIN / "plenum-synthesise", "traces", *options])
        return plenum.read_trace(self.folder / "traces")

    def tool(self, command, *options):
        return json.loads(self.run_command([BIN / "plenum-trace", command, "traces", "--json", *options]).stdout)

    def test_it_says_what_the_command_does(self):
        trace = self.synthesise("--names", AWKWARD)
        self.assertEqual(trace.summary, self.tool("summary"))
        self.assertEqual(trace.diagnosis, self.tool("diagnose"))
        self.assertTrue(trace.findings)
        events = trace.events()
        counts = events.groupby("kind", observed=True)["count"].sum().to_dict()
        self.assertEqual(counts, trace.summary["kinds"])
        for entry in trace.summary["objects"]:
            rows = trace.events(objects=entry["path"], kinds="accesses")
            self.assertEqual((rows["bytes"] * rows["count"]).sum(), entry["bytes"])
            self.assertEqual(rows["count"][rows["reach"] == "local"].sum(), entry["local"] * (len(rows) > 0))
        page, = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', trace._repr_html_()).groups()
        self.assertEqual(html.unescape(page), trace.report())
        self.assertIn("</html>", trace.report())

    def test_filters_and_batches_give_parts_of_the_whole(self):
        trace = self.synthesise("--events", "200000")
        events = trace.events()
        middle = int(events["time_ns"].median())
        for filters, wanted in [
            ({"ranks": [1, -1]}, events["rank"].isin([1, -1])),
            ({"ranks": "0-1, servers", "kinds": ["GET", "locks"]},
             (events["rank"] < 2) & events["kind"].isin(["get", "lock_wait", "lock_hold"])),
            ({"objects": "table*"}, events["object"].isin(["table1", "table2"])),
            ({"start": middle / 1e9}, events["time_ns"] >= middle),
            ({"start": 1e6}, events["time_ns"] < 0),
        ]:
            order = ["rank", "time_ns", "kind", "offset"]
            pandas.testing.assert_frame_equal(*[frame.sort_values(order, ignore_index=True, kind="stable")
                                                for frame in (trace.events(**filters), events[wanted])])
        batches = list(trace.batches(70_001))
        self.assertEqual([len(batch) for batch in batches[:-1]], [70_001] * 2)
        pandas.testing.assert_frame_equal(pandas.concat(batches), events)
        unfinished = trace.batches(10, columns=["kind", "rank"])
        self.assertEqual(list(next(unfinished)), ["kind", "rank"])
        self.assertEqual(len(trace.events(columns="where")), len(events))

    def test_slips_are_named(self):
        trace = self.synthesise()
        for filters, message in [({"objects": "gird"}, "'grid'"), ({"kinds": "gets"}, "get"), ({"ranks": 9}, "9"),
                                 ({"columns": ["time"]}, "time_ns"), ({"objects": []}, "empty"),
                                 ({"start": 2, "end": 1}, "after")]:
            self.assertRaisesRegex(plenum.UsageError, message, trace.batches, **filters)
        self.assertRaisesRegex(plenum.UsageError, "nowhere", plenum.read_trace, self.folder / "nowhere")
        with self.assertWarnsRegex(UserWarning, "trace_mode"):
            self.assertEqual(len(self.synthesise("--summary").events()), 0)

    def test_running_killed_and_gathered_traces(self):
        self.assertEqual(self.job(0, "traced", "killed", succeeds=False).stdout, "True\n")
        self.run_command([BIN / "plenum-trace", "gather", "my traces", "-o", "gathered"])
        for name in ("my traces", "gathered"):
            trace = plenum.read_trace([str(self.folder / name)])
            self.assertFalse(trace.summary["complete"])
            rows = trace.events(kinds=["writes", "region"], columns=["kind", "object", "bytes"])
            self.assertEqual(rows.values.tolist(), [["fill", "grid", 64], ["region", "fill", 0]])

    def test_compiled_code_has_places(self):
        self.run_command([MPIEXEC, "-n", "1", *SCENARIO, "mixed", ":", "-n", "1", BIN / "python-partner"],
                         "trace=traces,trace_mode=exact")
        trace = plenum.read_trace(self.folder / "traces")
        self.assertRegex(trace.events(objects="grid", kinds="get", ranks=1)["where"][0], r"partner\.cpp:\d+$")
        self.assertEqual(set(trace.events(objects="grid", ranks=0)["where"].dropna()), set())

    def test_it_starts_no_mpi(self):
        self.synthesise()
        code = ("import ctypes, plenum; trace = plenum.read_trace('traces'); trace.events(); trace.findings;"
                "flag = ctypes.c_int(7); ctypes.CDLL(plenum._core.__file__).MPI_Initialized(ctypes.byref(flag));"
                "print(flag.value)")
        self.assertEqual(self.run_command([sys.executable, "-c", code]).stdout, "0\n")


if __name__ == "__main__":
    unittest.main()
