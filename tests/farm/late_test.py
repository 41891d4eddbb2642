"""A farm that workers join by invitation."""

import os
import pathlib
import signal
import subprocess
import unittest

from farm import BIN, FarmTest


def children_of(process):
    return [int(child) for child in pathlib.Path(f"/proc/{process}/task/{process}/children").read_text().split()]


class Invited(FarmTest):
    def invite(self, *options):
        farm = self.start("-j1", *options, PLENUM_OPTIONS="invite=invitation listen=127.0.0.1 lease=1s")
        self.wait_until((self.folder / "invitation").exists)
        return farm

    def join(self, *options, workers=1):
        worker = subprocess.Popen([BIN / "plenum-worker", "--join", "invitation", f"--workers={workers}", *options],
                                  cwd=self.folder, env=os.environ | {"WHERE": "far"}, stderr=subprocess.PIPE, text=True)
        self.addCleanup(worker.__exit__, None, None, None)
        self.addCleanup(worker.kill)
        return worker

    def test_a_worker_runs_commands_only_if_its_owner_allows(self):
        lines = [f"echo {n} $WHERE; seq 50000" for n in range(9)]
        farm = self.invite("-k", "--joblog", "log",
                           self.commands("until test -e last; do sleep 0.01; done", *lines, ">last; exit 3"))
        wary = self.join("--allow-shipped-code")
        self.assertTrue(any("without --allow-commands" in line for line in wary.stderr))
        worker = self.join("--allow-commands")
        numbers = "".join(f"{i}\n" for i in range(1, 50001))
        self.assertEqual(self.finish(farm, 1)[0], "".join(f"{n} far\n{numbers}" for n in range(9)))
        self.assertEqual([entry.status for entry in self.log()], ["0"] * 10 + ["3"])
        self.assertEqual([worker.wait(), wary.wait()], [0, 0])

    def test_workers_that_lack_a_program_fail_no_command(self):
        lines = [f"test -z $WHERE || exec ./model; echo {n}" for n in range(20)]
        farm = self.invite("-k", self.commands("until test -e gone; do sleep 0.01; done", *lines))
        worker = self.join("--allow-commands", workers=8)
        self.assertIn("could not start a command", worker.stderr.read())
        self.assertEqual(worker.wait(), 1)
        (self.folder / "gone").touch()
        self.assertEqual(self.finish(farm)[0], "".join(f"{n}\n" for n in range(20)))

    def test_a_program_that_the_ranks_lack_too_costs_no_worker(self):
        farm = self.invite("--joblog", "log",
                           self.commands("./model", "echo >waits; until test -e last; do sleep 0.01; done", "./model",
                                         ">last"))
        self.wait_for_line("waits")
        worker = self.join("--allow-commands")
        self.assertNotIn("abort", self.finish(farm, 1)[1])
        self.assertEqual(sorted(entry.status for entry in self.log()), ["0", "0", "127", "127"])
        self.assertEqual(worker.wait(), 0)

    def test_a_lost_workers_command_is_dead_before_it_runs_again(self):
        held = "exec 9>alive; flock -n 9 || exit 1; test -z $WHERE || { echo lost; echo >started; sleep 1000; }; echo 2"
        farm = self.invite(self.commands("until test -e started; do sleep 0.01; done", held))
        worker = self.join("--allow-commands", "--patience", "0")
        self.wait_for_line("started")
        os.kill(children_of(children_of(worker.pid)[0])[0], signal.SIGSTOP)
        self.assertEqual(self.finish(farm)[0], "2\n")
        self.assertEqual(worker.wait(), 1)


if __name__ == "__main__":
    unittest.main()
