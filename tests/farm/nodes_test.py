"""The sweep on three nodes. It runs inside scripts/lib/nodes."""

import contextlib
import os
import pathlib
import signal
import unittest

from farm import BIN, MPIEXEC, parent_of
from sweep import SweepTest


class OnNodes(SweepTest):
    launcher = [BIN / "plenum-run", "--mpirun", MPIEXEC, "--survive", "-n", "9", "-host", "node0:3,node1:3,node2:3"]

    def kill_job(self, session):
        """Its daemons and ranks work in the test's folder. The keepers, and what they run, must end by themselves."""
        spared = "farm-keeper", "sh", "sleep", "flock", "hostname"
        for process in pathlib.Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cwd").samefile(self.folder) and (process / "comm").read_text().strip() not in spared:
                    os.kill(int(process.name), signal.SIGKILL)
        session.wait()

    def test_a_sweep_survives_a_killed_worker_and_then_a_killed_job(self):
        farm = self.start_sweep()
        os.kill(parent_of(self.wait_for_line("keeper-100")), signal.SIGKILL)
        self.wait_until(lambda: 100 in [entry.number for entry in self.log()])
        self.wait_for_line("keeper-300")
        self.kill_job(farm)
        self.assertNotIn(300, [entry.number for entry in self.log()])
        self.finish(self.start_sweep(), 1)
        self.check_sweep()


if __name__ == "__main__":
    unittest.main()
