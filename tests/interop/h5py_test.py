"""h5py_test.py COMMAND...: Python writes datasets, COMMAND copies them through shared arrays, and Python reads them."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import tables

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
            "checksummed": (random.random((301, 500)), "f8", {"chunks": (100, 300), "fletcher32": True}),
            "all ones": (np.full(2**21 + 3, 255, "u1"), "u1", {}),
            "all zeros": (np.zeros(5000), "f8", {}),
            "long": (np.array([0.5, np.inf], np.longdouble), "f4", {}),
            "long whole": (np.array([2**63 - 1], np.longdouble), "i8", {}),
            "long complex": (np.array([1 - 2j], np.clongdouble), "c16", {}),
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
            self.assertEqual(file.attrs["plenum_format_version"], 2)
            for name, (values, wanted, _) in cases.items():
                self.assertEqual((file[name].dtype, file[name].shape), (np.dtype(wanted), values.shape), name)
                np.testing.assert_array_equal(file[name][()], values.astype(wanted), name)
                self.assertEqual(file[name].fletcher32, values.ndim > 0 and values.size > 0, name)

    def test_refusals(self):
        cases = {
            "big": (np.array([1, 2**31]), "i4", "the value 2147483648 at [1]"),
            "negative": (np.array([[0, 0], [-1, 0]], "i1"), "u8", "the value -1 at [1, 0]"),
            "inexact": (np.array([2**53 + 1]), "f8", "the value 9007199254740993"),
            "tenth": (np.array(0.1), "f4", "the value 0.1 would change"),
            "third": (np.ones(1, np.longdouble) / 3, "f8", "the value 0.3333333333333333333"),
            "matlab": (np.array([0, 3], "u8"), "f8", "'matlab' is an empty MATLAB array"),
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
            file["matlab"].attrs["MATLAB_empty"] = np.uint8(1)
            file["damaged"].id.write_direct_chunk((0,), b"not deflated")
        refused = self.run_copy({name: case[1] for name, case in cases.items()})
        for name, (_, _, words) in cases.items():
            self.assertIn(words, refused.get(name, f"{name} was loaded"))

    def test_a_newer_format_is_refused(self):
        with h5py.File(self.source, "w") as file:
            file.attrs["plenum_format_version"] = 3
            file["a"] = [1]
        self.assertIn("format version 3", self.run_copy({"a": "i8"})["a"])

    def test_a_checkpoint_that_h5py_edited_loads(self):
        self.source.write_bytes((Path(__file__).parent / "data/version2.h5").read_bytes())
        with h5py.File(self.source, "r+") as file:
            file["ocean/grid"][1, 0] = 9
            file["wave"][()] = 2j
        self.assertEqual(self.run_copy({"ocean/grid": "f8", "wave": "c8"}), {})
        with h5py.File(self.copy) as file:
            self.assertEqual((file["ocean/grid"][1, 0], file["wave"][()]), (9, 2j))

    def test_data_in_other_files_must_be_there(self):
        folder = self.source.parent
        with h5py.File(folder / "100%.h5", "w") as file:
            file["a"] = np.arange(4.0)
        (folder / "raw").write_bytes(np.arange(4.0).tobytes())
        virtual = {
            "relative": ("100%%.h5", "a", 4), "moved": ("/gone/100%%.h5", "a", 4), "nested": (".", "relative", 4),
            "no file": ("gone.h5", "a", 4), "no dataset": ("100%%.h5", "b", 4), "short": ("100%%.h5", "a", 9),
            "nested gap": (".", "no file", 4), "circle": (".", "circle", 4),
        }
        with h5py.File(self.source, "w") as file:
            for name, (path, dataset, length) in virtual.items():
                layout = h5py.VirtualLayout((4,), "f8")
                layout[:] = h5py.VirtualSource(path, dataset, (length,))[length - 4:length]
                file.create_virtual_dataset(name, layout)
            for name, offset in ("external", 0), ("short external", 8):
                file.create_dataset(name, (4,), "f8", external=[(folder / "raw", offset, 32)])
        refused = self.run_copy(dict.fromkeys([*virtual, "external", "short external"], "f8"))
        for name, words in {
            "no file": "'gone.h5': No such file", "no dataset": "no dataset 'b'", "short": "has not the shape",
            "nested gap": "'gone.h5'", "circle": "its own source", "short external": "fewer than 40 bytes",
        }.items():
            self.assertIn(words, refused.get(name, f"{name} was loaded"))
        with h5py.File(self.copy) as file:
            for name in "relative", "moved", "nested", "external":
                self.assertEqual(list(file[name]), [0, 1, 2, 3], name)

    def test_netcdf_loads_as_its_module_reads_it(self):
        f4, i1, i2 = np.float32, np.int8, np.int16
        variables = {  # the stored type, the wanted one, and attributes
            "scaled": ("i2", "f8", {"scale_factor": 0.01}),
            "packed": ("i2", "f8", {"scale_factor": 0.01, "add_offset": 273.15, "_FillValue": -1}),
            "single": ("i2", "f4", {"scale_factor": f4(0.01), "add_offset": f4(273.15), "_FillValue": -1}),
            "widened": ("i2", "f8", {"scale_factor": f4(0.01)}),
            "wide": ("i4", "f8", {"scale_factor": f4(0.01)}),
            "shifted": ("f4", "f4", {"add_offset": 0.1}),
            "whole": ("i2", "i4", {"scale_factor": i2(3)}),
            "unsigned": ("i1", "f8", {"_Unsigned": "true", "scale_factor": 0.5, "_FillValue": -1}),
            "bytes": ("i1", "u1", {"_Unsigned": "true"}),
            "words": ("i1", "i2", {"_Unsigned": "true"}),
            "gaps": ("f8", "f8", {"_FillValue": -1, "missing_value": [3.0, 100.0]}),
            "ranged": ("i2", "f4", {"valid_range": i2([0, 100])}),
            "bounded": ("i1", "f4", {"valid_min": i1(0)}),
            "stored": ("i2", "i2", {"scale_factor": 0.01, "_FillValue": -1}),
            "counts": ("i2", "i8", {"_FillValue": -1}),
            "fraction": ("i2", "i4", {"scale_factor": 0.01}),
            "y": ("f8", "f8", {}),
        }
        stored = np.array([8627, -1, 3, 100, -100])
        with netCDF4.Dataset(self.source, "w") as file:
            file.createDimension("x", 5)
            file.createDimension("y", 2)
            for name, (code, _, attributes) in variables.items():
                fill = attributes.pop("_FillValue", None)
                variable = file.createVariable(name, code, "x", zlib=True, fill_value=fill)
                variable[:] = stored.astype(code)
                variable.setncatts(attributes)
        refused = self.run_copy({name: case[1] for name, case in variables.items()} | {"x": "f8"})
        self.assertIn("'x' is a netCDF dimension", refused.pop("x"))
        self.assertIn("the value 86.27 at [0]", refused.pop("fraction"))
        self.assertEqual(refused, {})
        with netCDF4.Dataset(self.source) as theirs, h5py.File(self.copy) as ours:
            for name in variables.keys() - {"fraction"}:
                expected = stored if name in ("stored", "counts") else theirs[name][:].astype("f8").filled(np.nan)
                np.testing.assert_array_equal(ours[name], expected, name)

    def test_pytables_files_load_and_stay_readable(self):
        self.copy = self.source
        with tables.open_file(self.source, "w", title="run") as file:
            file.create_array("/", "flags", [True, False, True])
            file.create_earray("/", "series", obj=np.arange(3.0))
            file.create_table("/", "table", np.array([(1, 2.5)], "i4,f8"))
            file.create_vlarray("/", "ragged", obj=[1, 2])
        self.assertEqual(self.run_copy({"flags": "?", "series": "f4"}), {})
        with tables.open_file(self.source) as file:
            self.assertEqual([list(file.root[name]) for name in ("flags", "series")], [[1, 0, 1], [0, 1, 2]])
            self.assertEqual((file.title, file.root.table[0]["f1"], list(file.root.ragged[0])), ("run", 2.5, [1, 2]))

    def test_a_save_keeps_all_else(self):
        with h5py.File(self.source, "w") as file:
            file["alias/grid"] = file["link"] = np.arange(3.0)
        with h5py.File(self.copy, "w", userblock_size=512, track_order=True) as file:
            file["z/grid"] = np.zeros(7, "i2")
            file["z/grid"].attrs.update(units="m", scale_factor=2.0)
            file.create_dataset("packed", data=np.arange(9999), compression="lzf", maxshape=(None,))
            file["text"] = ["one", "two"]
            file["kind"] = np.dtype("i4,f8")
            file.create_dataset("records", (2,), file["kind"])
            file["twin"], file["z/loop"] = file["packed"], file["z"]
            file["alias"], file["link"] = h5py.SoftLink("/z"), h5py.SoftLink("/text")
            file["far"], file["dangling"] = h5py.ExternalLink("gone.h5", "/a"), h5py.SoftLink("/nothing")
            file["pointers"] = np.array([file["text"].ref, file["z/grid"].ref, h5py.Reference()], h5py.ref_dtype)
            file.attrs.update(title="run", region=file["packed"].regionref[5:8], nothing=h5py.Empty("f4"))
            file["packed"].attrs.update({f"note {i}": "text" * i for i in range(20)})
            order = [name for name in file["/"] if name != "link"]
        with open(self.copy, "r+b") as stream:
            stream.write(b"a header")
        self.assertEqual(self.run_copy({"alias/grid": "f8", "link": "f8"}), {})
        self.assertTrue(self.copy.read_bytes().startswith(b"a header"))
        with h5py.File(self.copy) as file:
            self.assertEqual(list(file["/"]), [*order, "link"])
            self.assertEqual((list(file["z/grid"]), dict(file["z/grid"].attrs)), ([0, 1, 2], {"units": "m"}))
            self.assertEqual((list(file["link"]), list(file["text"])), ([0, 1, 2], [b"one", b"two"]))
            packed = file["packed"]
            self.assertEqual((packed[9998], packed.compression, packed.maxshape), (9998, "lzf", (None,)))
            self.assertEqual(dict(packed.attrs), {f"note {i}": "text" * i for i in range(20)})
            self.assertEqual((file["twin"], file["z/loop"]), (packed, file["z"]))
            self.assertEqual(file["records"].dtype, file["kind"].dtype)
            self.assertEqual(file.get("far", getlink=True).filename, "gone.h5")
            self.assertEqual(file.get("dangling", getlink=True).path, "/nothing")
            self.assertEqual([file[r] if r else None for r in file["pointers"]], [file["text"], file["z/grid"], None])
            self.assertEqual((file.attrs["title"], file.attrs["nothing"]), ("run", h5py.Empty("f4")))
            self.assertEqual(list(packed[file.attrs["region"]]), [5, 6, 7])

    def test_a_netcdf_file_stays_one_after_a_save(self):
        self.copy = self.source
        with netCDF4.Dataset(self.source, "w") as file:
            file.history = "made"
            file.createDimension("time", None)
            file.createDimension("x", 2)
            file.createVariable("time", "f8", "time")[:] = [10, 20]
            for name in "unpacked", "packed", "other":
                variable = file.createVariable(name, "i2", ("time", "x"), fill_value=-1)
                variable.setncatts({"units": "K", "scale_factor": 0.5})
                variable[:] = [[1, 2], [3, 4.5]]
            sky = file.createEnumType("u1", "sky", {"clear": 0, "cloudy": 1})
            file.createGroup("more").createVariable("weather", sky, "x", fill_value=0)[:] = [1, 1]
        self.assertEqual(self.run_copy({"time": "f8", "unpacked": "f8", "packed": "i2"}), {})
        with netCDF4.Dataset(self.source, "a") as file:
            for name in "unpacked", "packed", "other":
                variable = file[name]
                self.assertEqual((variable.dimensions, variable.units), (("time", "x"), "K"), name)
                self.assertEqual(variable[:].tolist(), [[1, 2], [3, 4.5]], name)
            self.assertEqual((file.history, file["more/weather"].datatype.name), ("made", "sky"))
            file["time"][2] = 30
            self.assertEqual(file["time"][:].tolist(), [10, 20, 30])


unittest.main(argv=sys.argv[:1])
