"""steps_test.py COMMAND...: Python writes series, COMMAND loads parts of them and saves those, and Python compares."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import netCDF4
import numpy as np

COMMAND = sys.argv[1:]


def part_of(values, corner, shape):
    leading = len(corner) - len(shape)
    return values[(*corner[:leading], *(slice(at, at + n) for at, n in zip(corner[leading:], shape)))]


class Steps(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="plenum-steps-")
        self.addCleanup(folder.cleanup)
        self.source, self.parts = Path(folder.name) / "series.h5", Path(folder.name) / "parts.h5"

    def load(self, requests):
        """Takes (name, corner, shape) for each part, and returns the message for each that was refused."""
        words = [word for name, *lists in requests for word in (name, *(",".join(map(str, each)) for each in lists))]
        run = subprocess.run([*COMMAND, self.source, self.parts, *words], capture_output=True, text=True, timeout=60)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return dict(line.split("\t") for line in run.stdout.splitlines() if "\t" in line)

    def expect_parts(self, requests, datasets):
        self.assertEqual(self.load(requests), {})
        with h5py.File(self.parts) as file:
            for number, (name, corner, shape) in enumerate(requests):
                np.testing.assert_array_equal(file[f"part{number}"][()], part_of(datasets[name], corner, shape),
                                              str(requests[number]))

    def test_any_part_of_any_storage(self):
        random = np.random.default_rng(5)
        datasets, requests = {}, []
        with h5py.File(self.source, "w") as file:
            for number in range(30):
                name, whole = f"d{number}", random.integers(1, 7, size=1 + number % 6)
                options = {} if number % 5 == 0 else {"chunks": tuple(random.integers(1, whole + 1))}
                options |= {"compression": "gzip"} if number % 5 > 2 else {}
                datasets[name] = random.integers(0, 1000, size=whole).astype((">i2", "f4", "f8", "u8")[number % 4])
                file.create_dataset(name, data=datasets[name], **options)
                corner = random.integers(0, whole)
                kept = random.integers(0, min(len(whole), 4) + 1)
                requests.append((name, corner, random.integers(1, whole - corner + 1)[len(whole) - kept:]))
            # Plenum reads large chunks with checksums by itself.
            for name, chunks in ("by step", (1, 100, 120)), ("three steps", (3, 40, 120)), ("tiles", (2, 70, 70)):
                datasets[name] = random.random((5, 200, 120))
                file.create_dataset(name, data=datasets[name], chunks=chunks, fletcher32=True)
                requests += [(name, (4, 0, 0), (200, 120)), (name, (1, 33, 0), (150, 120)), (name, (2, 71, 5), (60,)),
                             (name, (1, 50, 60), (3, 99, 17)), (name, (3, 200, 0), (0, 120))]
        self.expect_parts(requests, datasets)

    def test_netcdf_records_load_by_step(self):
        with netCDF4.Dataset(self.source, "w") as file:
            for name, size in ("time", None), ("y", 9), ("x", 8):
                file.createDimension(name, size)
            file.createVariable("time", "i4", "time")[:] = [0, 6, 12, 18]
            values = np.ma.masked_greater(np.arange(4 * 9 * 8).reshape(4, 9, 8) / 4, 70)
            file.createVariable("plain", "f4", ("time", "y", "x"), zlib=True, fill_value=-1)[:] = values
            packed = file.createVariable("packed", "i2", ("time", "y", "x"), fill_value=-1)
            packed.scale_factor = 0.25
            packed[:] = values
        with netCDF4.Dataset(self.source) as file:
            datasets = {name: file[name][:].astype("f8").filled(np.nan) for name in ("time", "plain", "packed")}
        requests = [(name, (step, 0, 0), (9, 8)) for name in ("plain", "packed") for step in range(4)]
        self.expect_parts([*requests, ("time", (2,), ())], datasets)
        self.assertIn("[4, 0, 0] it would reach outside", self.load([("plain", (4, 0, 0), (9, 8))])["part0"])

    def test_a_step_needs_no_other_step(self):
        layout = h5py.VirtualLayout((3, 4), "f8")
        with h5py.File(self.source, "w") as file:
            file["there"] = [1.0, 2, 3, 4]
            layout[0] = layout[2] = h5py.VirtualSource("missing.h5", "step", (4,))
            layout[1] = h5py.VirtualSource(".", "there", (4,))
            file.create_virtual_dataset("virtual", layout)
            damaged = file.create_dataset("damaged", data=np.ones((2, 50)), chunks=(1, 50), fletcher32=True)
            offset = damaged.id.get_chunk_info(0).byte_offset
        with open(self.source, "r+b") as file:
            file.seek(offset)
            file.write(b"\x01")
        refused = self.load([(name, (step, 0), (4,)) for step in (1, 0) for name in ("virtual", "damaged")])
        self.assertEqual(sorted(refused), ["part2", "part3"])
        self.assertIn("missing.h5", refused["part2"])
        self.assertIn("is damaged", refused["part3"])

    def test_attributes(self):
        with h5py.File(self.source, "w") as file:
            file["series"] = np.ones((2, 3))
        with h5py.File(self.parts, "w") as file:
            file.create_dataset("part0", data=[0.0]).attrs.update({"units": [1, 2], "kept": "as it was"})
        self.assertEqual(self.load([("series", (1, 0), (3,)), ("series", (1, 0), ())]), {})
        saved = {"units": "µm", "empty": "", "level": -3, "höhe": 2.5}
        with h5py.File(self.parts) as file:
            self.assertEqual(dict(file["part0"].attrs), saved | {"kept": "as it was"})
            self.assertEqual(dict(file["part1"].attrs), saved)
            self.assertEqual([file["part1"].attrs[name].dtype for name in ("level", "höhe")], ["i2", "f4"])
        with netCDF4.Dataset(self.parts) as file:
            self.assertEqual((file["part0"].units, file["part0"].level), ("µm", -3))


unittest.main(argv=sys.argv[:1])
