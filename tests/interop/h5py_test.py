"""h5py_test.py COMMAND...: h5py writes datasets, COMMAND copies them through shared arrays, and h5py reads them."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

COMMAND = sys.argv[1:]
TYPES = "i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16 ?".split()  # in the order of plenum_type


class Copies(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="plenum-h5py-")
        self.addCleanup(folder.cleanup)
        self.source, self.copy = Path(folder.name) / "from.h5", Path(folder.name) / "tö, a copy.h5"

    def run_copy(self, types):
        """Returns the message for each dataset that was refused."""
        arguments = [word for name, wanted in types.items() for word in (name, str(TYPES.index(wanted) + 1))]
        run = subprocess.run([*COMMAND, self.source, self.copy, *arguments], capture_output=True, text=True, timeout=60)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return dict(line.split("\t") for line in run.stdout.splitlines() if "\t" in line)

    def test_every_type_storage_and_byte_order(self):
        random = np.random.default_rng(3)
        cases = {}
        for number, code in enumerate(TYPES):
            for order in "<>":
                for storage in ("contiguous", "chunked", "gzip"):
                    shape = tuple(random.integers(1, 9, size=1 + (number + len(cases)) % 4))
                    values = random.integers(0, 2 if code == "?" else 100, size=shape) * (1 - 2j if "c" in code else 1)
                    chunks = tuple(random.integers(1, n + 1) for n in shape)
                    options = {} if storage == "contiguous" else {"chunks": chunks}
                    if storage == "gzip":
                        options |= {"compression": "gzip", "shuffle": True, "fletcher32": True}
                    cases[f"{storage}/{order}/{code}"] = (values.astype(order + code), code, options)
        cases |= {
            "large": (random.random((1500, 900)), "f8", {"chunks": (700, 64), "compression": "gzip"}),
            "one value": (np.array(7, ">i8"), "i2", {}),
            "empty": (np.zeros((3, 0)), "f8", {}),
            "größe": (np.array([0.5, 65504], "f2"), "f4", {}),
            "narrowed": (np.array([np.nan, -np.inf, 2.0**100]), "f4", {}),
            "whole": (np.array([-2.0**63, 3]), "i8", {}),
            "real": (np.array([2**64 - 2**11], "u8"), "c16", {}),
        }
        with h5py.File(self.source, "w") as file:
            for name, (values, _, options) in cases.items():
                file.create_dataset(name, data=values, **options)
        self.assertEqual(self.run_copy({name: case[1] for name, case in cases.items()}), {})
        with h5py.File(self.copy) as file:
            self.assertEqual(file.attrs["plenum_format_version"], 1)
            for name, (values, wanted, _) in cases.items():
                self.assertEqual((file[name].dtype, file[name].shape), (np.dtype(wanted), values.shape), name)
                np.testing.assert_array_equal(file[name][()], values.astype(wanted), name)

    def test_refusals(self):
        cases = {
            "big": (np.array([1, 2**31]), "i4", "the value 2147483648 at [1]"),
            "negative": (np.array([[0, 0], [-1, 0]], "i1"), "u8", "the value -1 at [1, 0]"),
            "inexact": (np.array([2**53 + 1]), "f8", "the value 9007199254740993"),
            "tenth": (np.array(0.1), "f4", "the value 0.1 would change"),
            "huge": (np.array([2.0**63]), "i8", "would change"),
            "nan": (np.array([np.nan]), "i4", "nan"),
            "complex": (np.array([1 + 2j]), "f8", "1+2i"),
            "two": (np.array([2], "i1"), "?", "the value 2"),
            "text": (np.array([b"abc"]), "u1", "(text, shape [1])"),
            "record": (np.zeros(2, "f8,f8"), "c16", "16-byte structure"),
            "five": (np.zeros((1,) * 5), "f8", "5 dimensions"),
            "lzf": (np.zeros(1000), "f8", "the filter 'lzf'"),
            "damaged": (np.arange(1000.0), "f8", "is damaged"),
        }
        with h5py.File(self.source, "w") as file:
            for name, (values, _, _) in cases.items():
                file.create_dataset(name, data=values, compression={"lzf": "lzf", "damaged": "gzip"}.get(name))
            file["damaged"].id.write_direct_chunk((0,), b"not deflated")
        refused = self.run_copy({name: case[1] for name, case in cases.items()})
        for name, (_, _, words) in cases.items():
            self.assertIn(words, refused.get(name, f"{name} was loaded"))

    def test_a_newer_format_is_refused(self):
        with h5py.File(self.source, "w") as file:
            file.attrs["plenum_format_version"] = 2
            file["a"] = [1]
        self.assertIn("format version 2", self.run_copy({"a": "i8"})["a"])


unittest.main(argv=sys.argv[:1])
