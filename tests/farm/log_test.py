"""The job log and resuming, also in turns with GNU parallel."""

import shutil
import subprocess
import unittest

from farm import FarmTest

LINES = ["echo 1 >>ran", "echo 2 >>ran; test -e mended", "echo 3 >>ran"]


class Log(FarmTest):
    def ran(self):
        return "".join(sorted(self.read("ran").split()))

    def test_resume_skips_all_that_is_logged_and_resume_failed_only_successes(self):
        self.assertEqual(self.tally("--joblog", "log", self.commands(*LINES[:2]), status=1), [2, 1, 1, 0])
        self.assertEqual(self.tally("--joblog", "log", "--resume", self.commands(*LINES)), [3, 1, 0, 2])
        self.write("mended", "")
        self.assertEqual(self.tally("--joblog", "log", "--resume-failed", "commands"), [3, 1, 0, 2])
        self.assertEqual(self.tally("--joblog", "log", "--resume-failed", "commands"), [3, 0, 0, 3])
        self.assertEqual(self.ran(), "1223")

    def test_results_alone_suffice_to_resume(self):
        self.farm("--results", "out", self.commands(LINES[0]))
        self.assertEqual(self.tally("--results", "out", "--resume", self.commands(LINES[0], LINES[2])), [2, 1, 0, 1])

    def test_a_changed_input_is_noticed(self):
        self.farm("--joblog", "log", self.commands(LINES[0], LINES[2]))
        before = self.read("log")
        for lines in [LINES[2], LINES[0]], ["true", LINES[0], LINES[2]], [LINES[0]]:
            self.refused("the input has changed", "--joblog", "log", "--resume", self.commands(*lines))
        self.assertEqual((self.read("log"), self.ran()), (before, "13"))

    def test_a_failed_command_may_be_mended(self):
        self.farm("--joblog", "log", self.commands("false"), status=1)
        self.refused("--resume-failed", "--joblog", "log", "--resume", self.commands("true"))
        self.assertEqual(self.tally("--joblog", "log", "--resume-failed", "commands"), [1, 1, 0, 0])
        self.assertEqual(self.tally("--joblog", "log", "--resume", "commands"), [1, 0, 0, 1])

    def test_a_log_that_is_torn_anywhere_resumes(self):
        self.farm("-j1", "--joblog", "log", self.commands("true", "true 22"))
        whole = self.read("log")
        for size in range(whole.index("\n"), len(whole)):
            with self.subTest(size=size):
                self.farm("--joblog", self.write("log", whole[:size]), "--resume", "commands")
                self.assertEqual([entry.command for entry in self.log()], ["true", "true 22"])

    def test_a_file_that_is_no_log_is_left_alone(self):
        self.refused("not the header of a job log", "--joblog", "commands", self.commands("true"))
        self.assertEqual(self.read("commands"), "true\n")

    def test_one_farm_at_a_time(self):
        self.start("--joblog", "log", self.commands("echo >started; exec sleep 1000"))
        self.wait_for_line("started")
        self.refused("in use by another farm", "--joblog", "log", "--resume", "commands")


@unittest.skipUnless(shutil.which("parallel"), "GNU parallel is not installed")
class WithGnuParallel(FarmTest):
    def parallel(self, name, *options):
        return subprocess.run(["parallel", "--plain", "--joblog", "log", *options], cwd=self.folder, timeout=60,
                              input=self.read(name), capture_output=True, text=True).stdout

    def test_each_resumes_from_the_other(self):
        self.parallel(self.commands(*LINES[:2]))
        self.commands(*LINES)
        self.assertEqual(self.tally("--joblog", "log", "--resume-failed", "commands", status=1), [3, 1, 1, 1])
        self.write("mended", "")
        self.parallel(self.commands(*LINES, "echo 4 >>ran"), "--resume-failed")
        self.assertEqual(self.tally("--joblog", "log", "--resume-failed", "commands"), [4, 0, 0, 4])
        self.assertEqual(sorted(self.read("ran").split()), list("122234"))

    def test_a_table_has_the_same_numbers_commands_and_folders(self):
        table = "name,rate\na/b,1\nit's $x,2\n"
        theirs = ["runs.csv", "--colsep", ",", "--header", ":", "--resume", "--results", "theirs"]
        self.write("runs.csv", table)
        self.parallel(*theirs, "echo", "{name}", "{rate}")
        ours = ["--table", self.write("runs.csv", table + "c,3\n"), "--", "echo", "{name}", "{rate}"]
        self.assertEqual(self.farm("--joblog", "log", "--resume", *ours)[0], "c 3\n")
        self.assertEqual(self.parallel(*theirs, "echo", "{name}", "{rate}"), "")
        self.farm("--results", "ours", *ours)
        for path in self.folder.glob("theirs/name/*/rate/[12]/*"):
            self.assertEqual(self.read(f"ours/{path.relative_to(self.folder / 'theirs')}"), path.read_text())
        self.assertEqual(len(list(self.folder.glob("theirs/name/*/rate/[12]/stdout"))), 2)


if __name__ == "__main__":
    unittest.main()
