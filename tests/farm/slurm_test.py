"""The sweep under srun. It runs inside scripts/slurm."""

import subprocess
import unittest

from sweep import SweepTest


class UnderSlurm(SweepTest):
    launcher = ["srun", "--mpi=pmix", "--nodes=3", "--ntasks-per-node=2", "--job-name=sweep"]

    def test_a_cancelled_sweep_resumes(self):
        farm = self.start_sweep()
        self.wait_for_line("keeper-100")
        self.wait_for_line("keeper-300")
        subprocess.run(["scancel", "--name=sweep"], check=True)
        self.finish(farm, None)
        self.finish(self.start_sweep(), 1)
        self.check_sweep()

    def test_ranks_that_have_not_joined_run_nothing(self):
        self.launcher = ["srun", "--mpi=none", "--nodes=2"]
        farm = self.start(self.commands(">ran"))
        self.finish(farm, None)
        self.assertNotEqual(farm.returncode, 0)
        self.assertFalse((self.folder / "ran").exists())


if __name__ == "__main__":
    unittest.main()
