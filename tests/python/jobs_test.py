"""Whole jobs: faults, endings, Ctrl-C, and company in MPI."""

import os
import shutil
import unittest
from unittest import mock

from support import BIN, MPIEXEC, SCENARIO, JobTest, has_mpi4py


class Jobs(JobTest):
    def test_a_pool_outlives_a_killed_and_a_frozen_worker(self):
        self.assertEqual(self.job(4, "faults", survive=True).stdout, "True True 2 1\n")

    def test_a_killed_run_resumes_unless_its_task_has_changed(self):
        self.job(0, "resumed", succeeds=False)
        with mock.patch.dict(os.environ, CHANGED="1"):
            self.assertIn("plenum.UsageError", self.job(0, "resumed", succeeds=False).stderr)
        self.assertEqual(self.job(2, "resumed").stdout, "True 780 True\n" * 2)

    def test_an_exception_keeps_the_snapshots(self):
        self.job(0, "snapshots", succeeds=False)
        self.assertEqual(self.job(0, "snapshots").stdout, "['step', 0]\n")

    def test_a_failed_exit_keeps_the_state_of_an_unclosed_runtime(self):
        for how, is_well in ("caught", True), ("uncaught", False), ("well", True), ("bare", False):
            errors = self.job(0, "exits", how, succeeds=is_well).stderr
            self.assertEqual(list(self.folder.glob("state/*")) == [], is_well, how)
            self.assertEqual("close() it" in errors, how == "bare", errors)
            shutil.rmtree(self.folder / "state", ignore_errors=True)

    def assert_ends_with_one_traceback(self, ranks, others, how, **settings):
        errors = self.job(ranks, "raises", others, how, succeeds=False, **settings).stderr
        self.assertEqual(errors.count("Traceback"), 1, errors)
        self.assertIn("ValueError: the cause", errors)

    def test_an_uncaught_exception_ends_the_job(self):
        self.assert_ends_with_one_traceback(3, "barrier", "with", options="servers=1")
        self.assert_ends_with_one_traceback(2, "compute", "unclosed", options="servers=2,embed=true")
        self.job(2, "raises", "barrier", "exit", succeeds=False)

    def test_an_uncaught_exception_fails_a_job_that_survives(self):
        self.assert_ends_with_one_traceback(3, "barrier", "with", survive=True)

    @unittest.skipUnless(has_mpi4py(), "there is no mpi4py for this MPI")
    def test_an_uncaught_exception_ends_ranks_that_wait_in_mpi4py(self):
        self.assert_ends_with_one_traceback(2, "mpi", "with")

    def test_ctrl_c_ends_a_wait(self):
        for wait, options in [("barrier", ""), ("mutex", "servers=2,embed=true"), ("variable", "")]:
            self.assertIn("can only be closed", self.job(2, "interrupted", wait, options=options).stdout)
            (self.folder / "interrupted").unlink()

    def test_one_process_goes_on_after_interruptions(self):
        self.assertEqual(self.job(0, "notebook").stdout.split(),
                         ["KeyboardInterrupt", "KeyboardInterrupt", "SystemExit", "[1]", "UsageError"])

    def test_ndarrays_outlive_their_runtime(self):
        for options in ("servers=2,embed=true", "trace=traces,trace_mode=exact"):
            said = self.job(2, "outlives", options=options).stdout.split()
            self.assertEqual(sorted(said), ["0.0", "0.0", "closed", "closed"])

    @unittest.skipUnless(has_mpi4py(), "there is no mpi4py for this MPI")
    def test_a_runtime_on_each_part_of_mpi4pys_world(self):
        self.assertEqual(self.job(3, "halves").stdout, "[1, 0, 1]\n")

    def test_a_child_of_fork_leaves_the_job_alone(self):
        self.assertEqual(self.job(2, "forks").stdout, "10\n10\n")

    def test_objects_are_shared_with_cpp(self):
        command = [MPIEXEC, "-n", "1", *SCENARIO, "mixed", ":", "-n", "1", BIN / "python-partner"]
        self.assertEqual(self.run_command(command, "servers=2,embed=true").stdout, "7 [0, 0, 19]\n")


if __name__ == "__main__":
    unittest.main()
