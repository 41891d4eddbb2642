"""Workers on two nodes that see none of the job's files join it on a third. It runs inside scripts/lib/nodes.

One is behind a slow link and is cut off for a while, and one is killed. Each has tasks that no other may run, so the
job ends only if both come back. PLENUM_FAULT_RUNS asks for more runs.
"""

import contextlib
import os
import pathlib
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest

BIN = pathlib.Path(os.environ["PLENUM_BIN"])
SCRIPTS = pathlib.Path(__file__).resolve().parents[3] / "scripts"
LEASE = 1


def last_descendant(process):
    children = pathlib.Path(f"/proc/{process}/task/{process}/children").read_text().split()
    return last_descendant(int(children[0])) if children else process


class Anywhere(unittest.TestCase):
    def start(self, *command, **settings):
        child = self.stack.enter_context(subprocess.Popen(command, text=True, stdin=subprocess.PIPE,
                                                          stdout=subprocess.PIPE, **settings))
        self.stack.callback(child.kill)
        return child

    def on(self, node, command):
        return self.start(SCRIPTS / "lib/nodes", node, f"mount -t tmpfs none '{self.folder}' && exec {command}")

    def join(self, node, invitation):
        worker = self.on(node, f"'{BIN}/plenum-worker' --join /dev/stdin --workers 1 --label {node} "
                               "--allow-shipped-code")
        worker.stdin.write(invitation)
        worker.stdin.close()
        return worker

    def grower(self, *arguments, options):
        variables = {"PLENUM_OPTIONS": options, "PLENUM_REGISTRY": f"{self.folder}/registry", "SAY_READY": "1",
                     "WAVE_PLUGIN": shutil.copy(os.environ["WAVE_PLUGIN"], self.folder)}
        job = self.start(os.environ["MPIEXEC"], "-n", "2", BIN / "sched_grower", *arguments, env=os.environ | variables)
        self.assertEqual(job.stdout.readline(), "ready\n")
        return job

    def one_run(self, chance):
        job = self.grower("apart", options=f"invite={self.folder}/invitation lease={LEASE}s")
        invitation = pathlib.Path(self.folder, "invitation").read_text()
        address = re.search(r"addresses=(\S+)", invitation)[1]
        link = self.on("node1", f"'{sys.executable}' '{SCRIPTS}/lib/slow_link.py' {address} {chance.randint(1, 25)}")
        far = self.join("node1", re.sub("addresses=.*", f"addresses=127.0.0.1:{int(link.stdout.readline())}",
                                        invitation))
        near = self.join("node2", invitation)
        self.assertEqual(job.stdout.readline(), "both are at work\n")
        subprocess.check_call([SCRIPTS / "lib/nodes", "--unplug", "node1"])
        self.assertEqual(subprocess.check_output([SCRIPTS / "lib/nodes", "node2", "ss -Hlt"]), b"")
        if chance.random() < 0.5:
            os.kill(last_descendant(near.pid), chance.choice([signal.SIGKILL, signal.SIGSTOP]))
        else:
            near.kill()
            near = self.join("node2", invitation)
        time.sleep(chance.uniform(0.3, 2) * LEASE)
        subprocess.check_call([SCRIPTS / "lib/nodes", "--plug", "node1"])
        output = job.communicate(timeout=60)[0]
        self.assertEqual([job.returncode, far.wait(20), near.wait(20)], [0, 0, 0])
        return output

    def test_the_result_is_that_of_the_job_alone(self):
        with tempfile.TemporaryDirectory() as self.folder:
            with contextlib.ExitStack() as self.stack:
                alone = self.grower("mixed", "0", "0", "0", "0", options="").stdout.readlines()[-1]
            for seed in range(int(os.environ.get("PLENUM_FAULT_RUNS", "2"))):
                with self.subTest(seed=seed), contextlib.ExitStack() as self.stack:
                    self.assertEqual(self.one_run(random.Random(seed)).splitlines(True)[-1], alone)


if __name__ == "__main__":
    unittest.main()
