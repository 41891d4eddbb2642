"""The pool, without faults."""

import pickle
import threading
import unittest

import numpy as np
import plenum


def fails_on_odd(number):
    if number % 2:
        raise KeyError(f"odd \0 \udc80 {number}")
    return number


class PoolTest(unittest.TestCase):
    def setUp(self):
        self.pool = plenum.Pool(self.world, {"policy": "self"})

    def test_results_keep_their_types(self):
        items = [None, True, -2**63, 2**63, 0.5, float("inf"), np.float64(1), "é", b"", (1, [2]), {"a": 1j}]
        results = self.pool.map(lambda item: item, iter(items))
        self.assertEqual([(type(each), each) for each in results], [(type(each), each) for each in items])
        self.assertEqual(self.pool.map(abs, []), [])
        self.assertEqual([each.sum() for each in self.pool.map(np.ones, [3, 1 << 20])], [3, 1 << 20])
        self.assertEqual(plenum.Pool(self.world).map(abs, range(-50_000, 0)), list(range(50_000, 0, -1)))

    def test_a_failed_task_has_no_effect_and_gives_its_traceback(self):
        marks = self.world.array("marks", 6, int)

        def task(i):
            marks[i] = 1
            fails_on_odd(i)

        with self.assertRaisesRegex(plenum.TasksFailed, r"(?s)3 tasks.*in fails_on_odd.*KeyError") as caught:
            self.pool.for_each(task, range(6))
        self.assertEqual([failure.task for failure in caught.exception.failures], [1, 3, 5])
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).failures, caught.exception.failures)
        self.assertEqual(marks[:].tolist(), [1, 0] * 3)
        self.assertEqual(self.pool.stats.tasks, 6)

    def test_a_result_that_cannot_be_pickled_fails_alone(self):
        def task(i):
            return threading.Lock() if i == 2 else i

        partial = self.pool.try_map(task, range(4))
        self.assertEqual(partial.values, [0, 1, None, 3])
        self.assertEqual([(task, "cannot pickle" in reason) for task, reason in partial.failures], [(2, True)])
        with self.assertRaisesRegex(plenum.TasksFailed, "^task 2 failed"):
            self.pool.reduce(task, range(4))

    def test_a_result_that_does_not_load_fails_its_task_alone(self):
        class Broken:
            def __reduce__(self):
                return int, ("no number",)

        done = self.world.array("done", 3, int)
        partial = self.pool.try_map(lambda i: done.accumulate(i, 1) or (Broken() if i == 1 else str(i)), range(3))
        self.assertEqual((partial.values, done[:].tolist()), (["0", None, "2"], [1, 0, 1]))
        self.assertEqual([(task, "no number" in reason) for task, reason in partial.failures], [(1, True)])

    def test_reduce_keeps_the_order_and_the_bits(self):
        self.assertEqual(self.pool.reduce(str, range(77), initial=">"), ">" + "".join(map(str, range(77))))
        self.assertEqual(self.pool.reduce(str, [], max, "none"), "none")
        self.assertRaises(TypeError, self.pool.reduce, str, [])
        alone = plenum.Pool(self.world.split(f"rank{self.world.rank}"))
        self.assertEqual(*[pool.reduce(lambda i: 1 / i, range(1, 3000)) for pool in (alone, self.pool)])
        self.assertRaisesRegex(plenum.Error, "ZeroDivisionError", self.pool.reduce, abs, range(8), lambda a, b: 1 / 0)

    def test_stream_and_progress(self):
        got, reports = {}, []
        self.pool.on_progress(lambda done, total: reports.append((done, total)))
        self.pool.stream(str.upper, "abc", got.__setitem__)
        self.assertEqual(got, {0: "A", 1: "B", 2: "C"} if self.world.leads else {})
        self.assertEqual(reports[-1], (3, 3))

    def test_misuse(self):
        self.assertRaisesRegex(TypeError, "sorted", self.pool.map, len, {"a", "b"})
        self.assertRaisesRegex(TypeError, "function", self.pool.map, 3, [1])
        self.assertRaisesRegex(plenum.UsageError, "policy", plenum.Pool, self.world, "polcy=self")
        self.assertRaises(plenum.UsageError, self.pool.map, abs, range(self.world.rank + 1))
        if self.world.size > 1:
            for items in ("ab", [0.5, 0.25], np.eye(2), [{"rate": 1.5}, {"rate": 2.5}]):
                self.assertRaisesRegex(plenum.UsageError, "mismatched.* on the items", self.pool.map, str,
                                       items if self.world.leads else items[::-1])
            alike = [0.3, {"a": 1, "b": -0.0}] if self.world.leads else [0.1 + 0.2, {"b": 0.0, "a": 1}]
            self.assertEqual(self.pool.map(bool, alike), [True, True])
        for call in (self.world.barrier, self.runtime.close, lambda: self.pool.map(abs, [1])):
            self.assertRaisesRegex(plenum.TasksFailed, "UsageError", self.pool.for_each, lambda _: call(), [0])
