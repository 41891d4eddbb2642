"""Opens every sealed file under a folder with stock h5py, and prints the gets of each object."""

import collections
import json
import pathlib
import sys

import h5py
import numpy

reads = collections.Counter()
files = sorted(pathlib.Path(sys.argv[1]).rglob("*.h5"))
for path in files:
    with h5py.File(path) as file:
        assert file.attrs["format_version"] in (1, 2, 3)
        events = {name: column[:] for name, column in file["events"].items()}
        assert {len(column) for column in events.values()} == {file.attrs["rows"]}
        gets = events["kind"] == list(file["names/kind"].asstr()).index("get")
        paths = file["objects/path"].asstr()[:]
        for number in numpy.unique(events["object"][gets]):
            reads[paths[number]] += int(events["count"][gets & (events["object"] == number)].sum())
json.dump({"files": len(files), "gets": reads}, sys.stdout)
