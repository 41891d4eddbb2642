"""What the tests that start jobs share. PLENUM_BIN names the folder of the built programs."""

import functools
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

HERE = pathlib.Path(__file__).resolve().parent
BIN = pathlib.Path(os.environ["PLENUM_BIN"])
MPIEXEC = os.environ.get("MPIEXEC", "mpiexec")
SCENARIO = [sys.executable, "-B", HERE / "scenario.py"]


@functools.lru_cache(maxsize=None)
def can_survive():
    return subprocess.run([BIN / "plenum-run", "--survive", "--print", "-n", "2", "true"],
                          capture_output=True).returncode == 0


@functools.lru_cache(maxsize=None)
def has_mpi4py():
    """Whether there is one, and it has Plenum's MPI."""
    probe = ("import mpi4py, plenum._core; mpi4py.rc.initialize = False; from mpi4py import MPI; import re;"
             "print(len(set(re.findall(r'/\\S*/libmpi(?:ch)?\\.so\\S*', open('/proc/self/maps').read()))))")
    return subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout == "1\n"


class JobTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="plenum-python-")
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def run_command(self, command, options="", succeeds=True):
        done = subprocess.run(command, cwd=self.folder, env={**os.environ, "PLENUM_OPTIONS": options}, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        self.assertEqual(done.returncode == 0, succeeds, f"{done.returncode}\n{done.stdout}{done.stderr}")
        return done

    def job(self, ranks, *arguments, survive=False, **settings):
        if survive and not can_survive():
            self.skipTest("this MPI cannot survive")
        launcher = [BIN / "plenum-run", *["--survive"] * survive, "-n", str(ranks)] if ranks else []
        return self.run_command([*launcher, *SCENARIO, *arguments], **settings)
