"""Real jobs under plenum-run --trace: their races, source lines, MPI calls and counters."""

import os
import pathlib
import re
import shutil
import subprocess
import unittest

from tool import BIN, ToolTest

HERE = pathlib.Path(__file__).resolve().parent
LAUNCH = HERE.parents[1] / "scripts" / "launch"
TWO_DOMAINS = ",servers=2,embed=true"


def marked(file, mark):
    lines = (HERE / file).read_text().splitlines()
    comment = re.compile(rf"(//|/\*|!) {mark}( \*/)?$")
    return {f"{file}:{number}" for number, line in enumerate(lines, 1) if comment.search(line)}


def places(races):
    return {os.path.basename(race[side]["where"]) for race in races for side in ("first", "second")}


class JobTest(ToolTest):
    def job(self, program, *arguments, options="trace_mode=exact", ranks=2, tracked=True):
        launcher = ["-n", str(ranks), "--options", f"{options},trace={self.trace}"]
        if tracked:
            launcher = ["--options", options, BIN / "plenum-run", "-n", str(ranks), "--trace", self.trace]
        done = subprocess.run([LAUNCH, *launcher, BIN / program, *arguments], capture_output=True, text=True,
                              timeout=100, env=os.environ | {"OMP_WAIT_POLICY": "passive", "OPENBLAS_NUM_THREADS": "1"})
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def races(self, *options):
        return self.json("races", *options, status=1)["races"]

    def needs(self, program):
        if not (BIN / program).exists():
            self.skipTest(f"{program} was not built")


class Races(JobTest):
    def test_each_wrong_program_is_found_at_its_lines(self):
        for case in ("flag_in_an_array", "lost_update", "barrier_of_mpi", "stray_store", "views_that_meet",
                     "sweep_in_place", "tasks_of_one_worker", "threads", "another_communicator", "long_scatter"):
            with self.subTest(case):
                self.job("racy", case)
                self.assertEqual(places(self.races()), marked("racy.cpp", case))
        self.assertEqual([(race["indices"], race["count"]) for race in self.races()], [("[4999]", 1)])

    def test_a_race_names_its_elements_ranks_and_calls(self):
        for layout in ("", TWO_DOMAINS):
            self.job("racy", "views_that_meet", "stray_store", options="trace_mode=exact" + layout)
            views, stray = self.races()
            self.assertEqual((views["object"], views["indices"], views["count"]), ("data", "[32]", 1))
            self.assertEqual({(views[side]["rank"], views[side]["kind"]) for side in ("first", "second")},
                             {(0, "write"), (1, "write")})
            self.assertEqual((stray["indices"], stray["second"]["rank"], stray["second"]["kind"]),
                             ("[5]", 1, "store_through_read"))
        self.assertEqual(len(self.races("--rank", "0")), 1)
        self.assertEqual(self.json("races", status=1)["notes"], [])
        self.assertRegex(self.tool("races", status=1).stdout, r"(?s)^1\. race on data\[32\]\n   rank .*\n2 races in ")

    def test_right_programs_have_none(self):
        for layout in ("", TWO_DOMAINS):
            self.job("racy", "right_views", "right_threads", "right_mpi", "right_tasks", "right_openmp",
                     options="trace_mode=exact" + layout)
            self.assertEqual(self.json("races")["races"], [])

    def test_a_missing_barrier_of_openmp(self):
        if "GOMP_parallel" not in (BIN / "racy").read_text("latin-1"):
            self.skipTest("only GCC's OpenMP is tracked")
        self.job("racy", "openmp")
        self.assertEqual(places(self.races()), marked("racy.cpp", "openmp"))

    def test_without_the_trackers_the_notes_say_what_was_not_seen(self):
        self.job("racy", "threads", "right_mpi", tracked=False)
        notes = " ".join(self.json("races", status=1)["notes"])
        self.assertIn("between the threads of one rank were not looked for", notes)
        self.assertIn("none of the program's MPI calls", notes)

    def test_the_apps_and_the_guides_right_programs_have_none(self):
        for command in (["example-memory-model"],
                        ["plenum-jacobi", "--size", "64", "--iterations", "20", "--threads", "2"],
                        ["plenum-heat", "--size", "16", "--threads", "2"], ["plenum-fock", "--shells", "6"],
                        ["plenum-matmul", "--size", "100"], ["plenum-gups", "--log-size", "12"],
                        ["plenum-uts", "--geometric", "3,6,19"], ["plenum-ep", "--class", "S"]):
            with self.subTest(command[0]):
                self.job(*command, ranks=3)
                self.assertEqual(self.json("races")["races"], [])

    def test_another_mode_is_refused(self):
        self.synthesise("--events=1000")
        self.assertIn("trace_mode=exact", self.tool("races", status=2).stderr)


class Lines(JobTest):
    def test_c(self):
        self.job("racy-c")
        races = self.races()
        self.assertEqual((places(races), races[0]["indices"]), (marked("racy.c", "races"), "[1, 2]"))

    def test_fortran_linked_with_the_mpi_library(self):
        self.needs("racy-fortran")
        self.job("racy-fortran", tracked=False)
        races = self.races()
        self.assertEqual(places(races), marked("racy.f90", "races"))
        self.assertEqual([race["indices"] for race in races], ["(3, 2)"])
        self.assertEqual(self.json("summary")["kinds"]["mpi_call"], 2)

    def test_without_debug_information_there_are_names_and_then_addresses(self):
        program = self.folder / "copy"
        subprocess.run(["strip", "--strip-debug", "-o", program, BIN / "racy-c"], check=True)
        self.job(program)
        self.assertEqual(places(self.races()), {"write_corner"})
        shutil.copy(BIN / "racy", program)
        found = self.json("races", status=1)
        self.assertRegex(found["races"][0]["first"]["where"], r"^copy\+0x[0-9a-f]+$")
        self.assertIn("has been built again", " ".join(found["notes"]))


class Recording(JobTest):
    def test_plenums_own_messages_are_not_the_programs(self):
        self.job("racy", "lost_update", "barrier_of_mpi", options="trace_mode=events" + TWO_DOMAINS)
        summary = self.json("summary")
        self.assertEqual(summary["kinds"]["mpi_call"], 2)
        self.assertGreater(summary["objects"][0]["moved_bytes"], 0)

    def test_counters(self):
        job = self.job("racy", "counted", options="trace_counters=Page_Faults+cycles")
        summary = self.json("summary")
        counters = summary["regions"][0]["counters"]
        self.assertEqual(sorted([*counters, *summary["missing_counters"]]), ["cycles", "page-faults"])
        for name in summary["missing_counters"]:
            self.assertIn(f"will lack the counter {name}", job.stderr)
            self.assertIn(f"The counter {name} was not available", self.tool("summary").stdout)
        if "page-faults" not in counters:
            self.skipTest("this system allows no counters")
        # Each rank fills 64 MiB, in pages of 4 KiB to 2 MiB.
        self.assertTrue(2 * 32 <= counters["page-faults"] <= 2 * 17000, counters)


if __name__ == "__main__":
    unittest.main()
