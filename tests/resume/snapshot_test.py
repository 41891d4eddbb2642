"""snapshot_test.py SOURCE: the manual's reader puts a snapshot together with h5py."""

import re
import sys
from pathlib import Path

import numpy

source = Path(sys.argv[1])
scope = {}
exec(re.search(r"```python\n(.*?)```", (source / "docs/state-format.md").read_text(), re.S).group(1), scope)
grid = scope["read_array"](sorted((source / "tests/resume/data/format-1").glob("*.h5")), "ocean/grid")
expected = numpy.zeros((12, 12), dtype="int64")
for task in range(30):
    expected[task % 12, task // 12] = 2
assert grid.dtype == expected.dtype and (grid == expected).all(), grid
