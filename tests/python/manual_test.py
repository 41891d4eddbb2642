"""Runs each example of docs/python.md by the command in its first line, and compares what it prints."""

import re
import sys
import unittest

from support import BIN, HERE, MPIEXEC, JobTest, can_survive, has_mpi4py

PROGRAMS = {"python3": sys.executable, "mpirun": MPIEXEC, "plenum-run": BIN / "plenum-run"}


class Manual(JobTest):
    def test_examples(self):
        page = (HERE.parent.parent / "docs/python.md").read_text()
        examples = re.findall(r"```python\n# (.*?)\n(.*?)```\n(?:\n```text\n(.*?)```)?", page, re.DOTALL)
        self.assertEqual(len(examples), page.count("```python"))
        self.assertTrue(examples)
        for command, code, output in examples:
            with self.subTest(command):
                if ("mpi4py" in code and not has_mpi4py()) or ("--survive" in command and not can_survive()):
                    self.skipTest("not with this MPI")
                (self.folder / command.split()[-1]).write_text(code)
                words = [PROGRAMS.get(word, word) for word in command.split()]
                self.assertEqual(self.run_command(words).stdout, output)


if __name__ == "__main__":
    unittest.main()
