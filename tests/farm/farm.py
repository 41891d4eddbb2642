"""What the tests of plenum-farm share. PLENUM_BIN names the folder of the built programs."""

import collections
import contextlib
import fcntl
import json
import os
import pathlib
import subprocess
import tempfile
import time
import unittest

BIN = pathlib.Path(os.environ["PLENUM_BIN"])
MPIEXEC = os.environ.get("MPIEXEC", "mpiexec")
Entry = collections.namedtuple("Entry", "number host start seconds sent received status signal command")


class FarmTest(unittest.TestCase):
    launcher = []

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="plenum-farm-", dir=os.environ.get("PLENUM_NODES"))
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def commands(self, *lines):
        return self.write("commands", "".join(f"{line}\n" for line in lines))

    def start(self, *options, stdin=subprocess.DEVNULL, **variables):
        farm = subprocess.Popen([*self.launcher, BIN / "plenum-farm", *options], cwd=self.folder,
                                env=os.environ | variables, start_new_session=True,
                                stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(farm.__exit__, None, None, None)
        self.addCleanup(farm.kill)
        return farm

    def finish(self, farm, status=0, text=None):
        out, err = (stream.decode() for stream in farm.communicate(text, timeout=100))
        if status is not None:
            self.assertEqual(farm.returncode, status, err)
        return out, err

    def farm(self, *options, status=0, **variables):
        return self.finish(self.start(*options, **variables), status)

    def tally(self, *options, status=0):
        report = json.loads(self.farm("--json", *options, status=status)[0])
        return [report[key] for key in ("tasks", "succeeded", "failed", "skipped")]

    def refused(self, message, *options):
        out, err = self.farm(*options, status=2)
        self.assertRegex(err, message)
        self.assertEqual(out, "")

    def log(self, name="log"):
        lines = self.read(name).split("\n")[1:-1] if (self.folder / name).exists() else []
        return sorted(Entry(int(number), *rest) for number, *rest in (line.split("\t", 8) for line in lines))

    def wait_until(self, condition):
        limit = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), limit)
            time.sleep(0.01)

    def wait_for_line(self, name):
        self.wait_until(lambda: (self.folder / name).exists() and self.read(name).endswith("\n"))
        return self.read(name).strip()

    def is_locked(self, name):
        """Commands take a lock that their processes inherit, which shows whether any of them lives."""
        with open(self.folder / name) as file, contextlib.suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return False
        return True


def parent_of(process):
    return int(pathlib.Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])
