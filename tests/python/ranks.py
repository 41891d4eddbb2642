"""ranks.py MODULE...: runs these modules' tests on every rank of one job. The first failure ends the job."""

import importlib
import sys
import unittest

import plenum

with plenum.Runtime() as runtime:
    unittest.TestCase.runtime, unittest.TestCase.world = runtime, runtime.world
    for name in sys.argv[1:]:
        for suite in unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(name)):
            for test in suite:
                test.debug()
                runtime.world.barrier()
                if runtime.world.leads:
                    print("passed", test.id(), flush=True)
