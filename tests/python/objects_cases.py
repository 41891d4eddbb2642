"""Groups, variables, mutexes and files."""

import pathlib
import shutil
import tempfile
import threading
import unittest

import numpy as np
import plenum


class ObjectsTest(unittest.TestCase):
    def test_collectives(self):
        rank, size = self.world.rank, self.world.size
        self.assertEqual(self.world.allreduce(rank + 1), size * (size + 1) // 2)
        self.assertEqual(self.world.allreduce(True), size)
        self.assertEqual(self.world.allreduce(np.array([1, 256], ">i4")).tolist(), [size, 256 * size])
        self.assertEqual(self.world.allreduce(np.full((2, 3), rank / 2).T, "MAX").tolist(), [[(size - 1) / 2] * 2] * 3)
        self.assertEqual(self.world.broadcast({"from": rank}, root=size - 1), {"from": size - 1})
        self.assertRaisesRegex(plenum.UsageError, "'sum'", self.world.allreduce, 1, "total")
        with self.assertRaisesRegex(plenum.UsageError, "mismatched"):
            self.world.allreduce(1 if rank == 0 else 1.0)

    def test_a_subgroups_objects_are_found_by_path(self):
        group = self.world.split("first" if self.world.leads else "rest")
        self.assertEqual(group.size, 1 if self.world.leads else self.world.size - 1)
        mine, note = group.array("a", (2, 2), "int16"), group.variable("note", "hello")
        if self.world.leads:
            mine[1] = 5
        self.world.barrier()
        self.assertEqual(self.runtime.open_array("first/a", "int16", 2)[:, 0].tolist(), [0, 5])
        self.assertEqual(self.runtime.open_variable("first/note", object).load(), note.load())
        self.assertRaises(plenum.UsageError, self.runtime.open_array, "first/a", "float64", 2)
        self.assertEqual(self.world.split_by("node").size, self.world.size)

    def test_atomics_and_mutexes_count_every_thread(self):
        counts, mutex = self.world.array("counts", 4, "int64"), self.world.mutex("lock")
        number, names = self.world.variable("number"), self.world.variable("names", [])

        def count():
            for _ in range(20):
                counts.fetch_add(0, 1)
                counts.accumulate(1, 1)
                with mutex:
                    counts[2] += 1
                stored, old = False, 0
                while not stored:
                    stored, old = counts.compare_exchange(-1, old, old + 1)
                number.fetch_add(1)
                names.update(lambda listed: listed + ["x"])

        threads = [threading.Thread(target=count) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.world.barrier()
        self.assertEqual([*counts, number.load(), len(names.load())], [60 * self.world.size] * 6)

    def test_variables(self):
        state, real = self.world.variable("state", {"a", "b"}), self.world.variable("real", 0.5)
        self.assertEqual((state.dtype, real.dtype), (object, "float64"))
        self.assertRaises(TypeError, self.world.variable("whole", 1).store, 1.5)
        self.assertRaisesRegex(TypeError, "return", state.update, lambda old: old.add("c"))
        self.assertRaises(ZeroDivisionError, real.update, lambda old: 1 / 0)
        self.assertEqual(self.world.allreduce(real.compare_exchange(0.5, 2)[0]), 1)
        if self.world.leads:
            self.assertEqual(state.compare_exchange("other", 1), (False, {"a", "b"}))
            self.assertTrue(state.compare_exchange({"b", "a"}, "done")[0])
        self.assertEqual(state.wait({"a", "b"}), "done")

    def test_a_wait_lets_other_threads_run(self):
        flags = [self.world.variable(f"flag{rank}", 0) for rank in range(self.world.size)]
        flag = flags[self.world.rank]
        timer = threading.Timer(0.05, flag.store, [7])
        timer.start()
        self.assertEqual(flag.wait(0), 7)
        timer.join()

    def test_readers_share_a_mutex(self):
        mutex = self.world.mutex("lock")
        with mutex.shared():
            self.world.barrier()
        self.world.barrier()
        holds = mutex.acquire(blocking=False) if self.world.leads else False
        self.world.barrier()
        if holds:
            self.assertRaisesRegex(plenum.UsageError, "recursive", mutex.acquire)
        else:
            self.assertFalse(mutex.acquire(blocking=False, shared=True))
        self.world.barrier()
        if holds:
            mutex.release()

    def test_files(self):
        folder = pathlib.Path(self.world.broadcast(tempfile.mkdtemp(prefix="plenum-") if self.world.leads else None))
        file = folder / "state.h5"
        grid, note = self.world.array("grid", (5, 3)), self.world.variable("note", ["a", 1])
        grid[grid.local_box] = 2.5
        plenum.save(self.world, file, {"ocean/grid": grid, "note": note})
        self.assertEqual(plenum.saved_shape(self.world, file, "ocean/grid"), (5, 3))
        copy, other = self.world.array("copy", (5, 3), "float32"), self.world.variable("other", None)
        plenum.load(self.world, file, {"ocean/grid": copy, "note": other})
        self.assertEqual((copy[:].sum(), other.load()), (37.5, ["a", 1]))
        with self.assertRaises(plenum.UsageError):
            plenum.load(self.world, file, {"ocean/grid": self.world.array("whole", (5, 3), int)})
        self.assertRaisesRegex(TypeError, "dict", plenum.save, self.world, file, {"grid": np.zeros(3)})
        plenum.save(self.world, file, {"note": note}, replace=True)
        self.assertRaises(plenum.UsageError, plenum.saved_shape, self.world, file, "ocean/grid")
        if self.world.leads:
            shutil.rmtree(folder)

    def test_bad_arrays_are_refused(self):
        for error, arguments in [(ValueError, ((), "f8")), (ValueError, ((1,) * 5, "f8")), (ValueError, (-1, "f8")),
                                 (TypeError, (2.5, "f8")), (TypeError, (2, object)), (TypeError, (2, ">f8")),
                                 (plenum.Error, ((2**40, 2**40), "f8"))]:
            self.assertRaises(error, self.world.array, "bad", *arguments)
