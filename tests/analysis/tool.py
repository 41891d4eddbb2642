"""What the tests of plenum-trace share. PLENUM_BIN names the folder of the built programs."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

BIN = pathlib.Path(os.environ["PLENUM_BIN"])
AWKWARD_NAMES = [
    '</script><img src=x onerror="console.error(1)">', "=SUM(1,2)", 'a,"b"\nc', "сетка/网格",
    "<!-- {b|x} `\x1b[31m @DATA@",
]


class ToolTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="plenum-analysis-")
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.trace = self.folder / "trace"

    def synthesise(self, *options):
        subprocess.run([BIN / "plenum-synthesise", self.trace, *options], check=True)

    def tool(self, command, *options, status=0):
        done = subprocess.run([BIN / "plenum-trace", command, self.trace, *options], capture_output=True, timeout=60)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def json(self, command, *options, status=0):
        return json.loads(self.tool(command, "--json", *options, status=status).stdout)

    def summary_total(self, key):
        return sum(entry[key] for entry in self.json("summary")["objects"])
