"""Arrays against NumPy. PLENUM_TEST_SEEDS multiplies the seeds."""

import gc
import os
import unittest

import numpy as np
import plenum

SEEDS = 40 * int(os.environ.get("PLENUM_TEST_SEEDS", "1"))
TYPES = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64", "complex64",
         "complex128", "bool"]


def random_item(random, extents, is_basic):
    """An item of a key for the first of these extents, and how many of them it takes. Some are out of range."""
    extent = extents[0]
    draw = random.integers(0, 7 if is_basic else 12)
    if draw < 2:
        return (int, np.int32)[draw](random.integers(-extent - 1, extent + 1)), 1
    if draw < 6:
        ends = [None if random.random() < 0.5 else int(random.integers(-extent - 2, extent + 3)) for _ in range(2)]
        return slice(*ends, [None, None, 1, -1, 2, -2, 3, 7][random.integers(8)]), 1
    if draw == 6:
        return None, 0
    if draw < 10:
        indices = random.integers(-extent, extent + (random.random() < 0.1), [(2,), (1,), (3, 1), (0,), ()][
            random.integers(5)])
        return (np.asarray(indices).tolist() if draw == 7 else np.asarray(indices)), 1
    taken = min(int(random.integers(0, 3)), len(extents))
    return random.random(extents[:taken]) < 0.7, taken


def random_key(random, shape, is_basic=False):
    items, rest = [], shape
    while rest and random.random() < 0.85:
        if random.random() < 0.15 and not any(item is ... for item in items):
            item, taken = ..., random.integers(len(rest))
        else:
            item, taken = random_item(random, rest, is_basic)
        items.append(item)
        rest = rest[taken:]
    return items[0] if len(items) == 1 and random.random() < 0.5 else tuple(items)


def random_values(random, shape, dtype):
    """Something that broadcasts to the shape."""
    shape = [1 if random.random() < 0.1 else extent for extent in shape][random.integers(5) // 4:]
    values = random.integers(0, 2 if dtype == "bool" else 100, () if random.random() < 0.2 else shape)
    values = np.asarray(values).astype(dtype if random.random() < 0.7 else "int64")
    if values.ndim == 0:
        return [values, values[()], values.item()][random.integers(3)]
    return [values, values, np.asfortranarray(values), values[::-1]][random.integers(4)]


class IndexingTest(unittest.TestCase):
    def assert_same(self, got, wanted, note=""):
        self.assertIs(type(got), type(wanted), note)
        self.assertEqual((got.dtype, got.shape), (wanted.dtype, wanted.shape), note)
        self.assertTrue(np.array_equal(got, wanted), note)

    def random_array(self, seed):
        random = np.random.default_rng(seed)
        shape = [int(extent) for extent in random.integers(1, 7, random.integers(1, 5))]
        if random.random() < 0.3:
            shape[random.integers(len(shape))] = 300
        dtype = TYPES[seed % len(TYPES)]
        home = ["blocked", "cyclic", "first", "tiled"][random.integers(4)]
        block = [2] * len(shape) if home == "cyclic" else None
        return random, self.world.array("random", shape, dtype, home=home, block=block), np.zeros(shape, dtype)

    def test_random_keys_do_what_they_do_in_numpy(self):
        refused = 0
        for seed in range(SEEDS):
            random, shared, model = self.random_array(seed)
            for step in range(30):
                key = random_key(random, model.shape)
                note = f"seed {seed}, step {step}: {shared}[{key!r}]"
                try:
                    wanted = model[key]
                except IndexError:
                    self.assertRaises(IndexError, shared.__getitem__, key)
                    self.assertRaises(IndexError, shared.__setitem__, key, 1)
                    refused += 1
                    continue
                self.assert_same(shared[key], wanted, note)
                values = random_values(random, wanted.shape, model.dtype)
                adds = model.dtype.kind != "b" and random.random() < 0.3
                self.world.barrier()
                if step % self.world.size == self.world.rank:
                    (shared.accumulate if adds else shared.__setitem__)(key, values)
                places = np.arange(model.size).reshape(model.shape)[key]
                spread = np.broadcast_to(np.asarray(values).astype(model.dtype), places.shape)
                if adds:
                    np.add.at(model.reshape(-1), places, spread)
                else:
                    model.reshape(-1)[np.ravel(places)] = spread.ravel()
                self.world.barrier()
                self.assert_same(shared[...], model, note)
        self.assertTrue(0 < refused < SEEDS * 10, refused)

    def test_random_views_do_too(self):
        for seed in range(SEEDS):
            random, shared, model = self.random_array(seed)
            for step in range(8):
                key = random_key(random, model.shape, is_basic=True)
                try:
                    values = random_values(random, model[key].shape, model.dtype)
                except IndexError:
                    continue
                model[key] = values
                if step % self.world.size == self.world.rank:
                    with shared.update(key) as view:
                        view[...] = values
                self.world.barrier()
                with shared.read(key) as view:
                    self.assert_same(view, np.asarray(model[key]), f"seed {seed}: {key!r}")
                self.assert_same(shared[:], model)
                self.world.barrier()

    def test_long_lists_of_indices_go_in_batches(self):
        shared, model = self.world.array("long", (3, 200_000), "int32"), np.zeros((3, 200_000), "int32")
        key = np.s_[[2, 0], ::-2]
        model[key] = np.arange(200_000).reshape(2, -1)
        if self.world.leads:
            shared[key] = model[key]
        self.world.barrier()
        self.assert_same(shared[:], model)
        self.assert_same(shared[model % 3 != 1], model[model % 3 != 1])

    def test_a_bad_assignment_writes_nothing(self):
        for dtype, key, value, error in [
            ("int32", 4, 1, IndexError), ("int32", -5, 1, IndexError), ("int32", 2**70, 1, IndexError),
            ("int32", [0, 4], 1, IndexError), ("int32", 1.0, 1, IndexError), ("int32", (0, 0), 1, IndexError),
            ("int32", np.s_[::0], 1, ValueError), ("int32", np.s_[:], [1, 2], ValueError),
            ("int32", np.s_[:], np.ones((2, 2), "int32"), ValueError), ("int32", 0, [1, 2], ValueError),
            ("int32", 0, 1.5, TypeError), ("int32", np.s_[:], [1, 2, 3, 4.5], TypeError),
            ("int32", 0, float("nan"), ValueError), ("int32", 0, float("inf"), OverflowError),
            ("int32", 0, 2**31, OverflowError), ("int64", 0, 2**63, OverflowError), ("int64", 0, 2**80, OverflowError),
            ("int64", 0, 2.0**63, OverflowError), ("uint64", 0, -1, OverflowError),
            ("uint8", np.s_[:], np.array([1, 2, 3, 256]), OverflowError), ("bool", 0, 2, TypeError),
            ("float32", 0, 1e300, OverflowError), ("float64", 0, 1j, TypeError), ("float64", 0, "1", TypeError),
            ("float64", 0, None, TypeError),
        ]:
            shared = self.world.array("bad", 4, dtype)
            with self.assertRaises(error, msg=f"{dtype}[{key}] = {value!r}"):
                shared[key] = value
            self.assertFalse(shared[:].any())

    def test_what_loses_nothing_is_stored(self):
        for dtype, value in [("int32", 2.0), ("uint64", 2**64 - 1), ("uint64", [2**64 - 1, 1]), ("float64", 2**80),
                             ("float32", 0.1), ("float32", float("-inf")), ("float64", 3 + 0j), ("bool", 1)]:
            shared = self.world.array("good", (self.world.size, 2), dtype)
            shared[self.world.rank] = value
            self.assert_same(shared[self.world.rank], np.full(2, np.array(np.real(value), dtype) if np.isscalar(value)
                                                              else np.array(value, dtype)))

    def test_structured_elements(self):
        dtype = np.dtype([("id", "int16"), ("at", "float64", 2), ("tag", "S2")])
        shared = self.world.array("atoms", 3, dtype)
        if self.world.leads:
            shared[1] = (7, (0.5, 2), b"H")
            shared[::2] = [(1, (1, 1), b"He"), (2, (2, 2), b"Li")]
            self.assertRaises(OverflowError, shared.__setitem__, 1, (70_000, (0, 0), b""))
            self.assertRaises(TypeError, shared.__setitem__, 1, (0, (0, 0), b"long"))
        self.world.barrier()
        self.assertEqual(shared[:]["id"].tolist(), [1, 7, 2])
        self.assertEqual(shared[1]["at"].tolist(), [0.5, 2])
        self.assertRaisesRegex(IndexError, "a field is not a key", shared.__getitem__, "id")

    def test_a_list_of_large_integers_and_reals_keeps_its_digits(self):
        shared = self.world.array("mixed", (self.world.size, 2), "int64")
        shared[self.world.rank] = [2**60 + 1, 2.0]
        self.assertEqual(shared[self.world.rank].tolist(), [2**60 + 1, 2])

    def test_values_may_come_from_a_view_of_the_same_elements(self):
        shared = self.world.array("shifted", (300, 300), "int32")
        if self.world.leads:
            shared[:] = model = np.arange(90_000, dtype="int32").reshape(300, 300)
            for to, source in [(np.s_[1:], np.s_[:-1]), (np.s_[::-1], np.s_[:]), (np.s_[2::2], np.s_[:-2:2])]:
                with shared.read() as view:
                    shared[to] = view[source]
                model[to] = model[source].copy()
                self.assert_same(shared[:], model)

    def test_a_view_is_the_shared_memory(self):
        shared = self.world.array("seen", (self.world.size, 4))
        with shared.read(shared.local_box) as first, shared.read(shared.local_box) as second:
            self.assertTrue(np.shares_memory(first, second))
            shared[self.world.rank, 1] = 3
            self.assertEqual(first[0, 1], 3)
            self.assertRaises(ValueError, first.__setitem__, 0, 1)
            self.assertRaises(ValueError, first.setflags, write=True)

    def test_ndarrays_outlive_their_views_and_arrays(self):
        shared = self.world.array("outlived", (8, 1 << 18))
        kept = []

        def task(row):
            with shared.update(row) as view:
                view += row
                kept.append(view[1:])
            with shared.read(row) as view:
                kept.append(memoryview(view))

        plenum.Pool(self.world).for_each(task, range(8))
        self.assertEqual(shared[:, -1].tolist(), list(range(8)))
        self.world.barrier()
        shared = None
        gc.collect()
        for each in kept:
            self.assertTrue(0 <= np.max(each) < 8)
