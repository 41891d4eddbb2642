"""cases.py PART [ARGUMENT]: one contender's part of the suite. It prints a line of JSON for each case."""

import ctypes
import importlib
import json
import resource
import statistics
import sys
import time
import timeit
from functools import partial
from typing import Any, Callable


def report(case: str, layout: str, who: str, seconds: float) -> None:
    print(json.dumps({"case": case, "layout": layout, "who": who, "ns": seconds * 1e9}), flush=True)


def empty(item: int) -> None:
    pass


def time_tasks(run: Callable[[range], list[None]], count: int) -> float:
    run(range(count // 10))
    start = time.perf_counter()
    results = run(range(count))
    seconds = time.perf_counter() - start
    assert results == [None] * count
    return seconds / count


def pool() -> None:
    import plenum
    with plenum.Runtime() as runtime:
        workers = plenum.Pool(runtime.world)
        seconds = time_tasks(partial(workers.map, empty), 2_000_000)
        if runtime.world.leads:
            report("empty tasks", "two workers", "Plenum", seconds)


def futures() -> None:
    from mpi4py.futures import MPICommExecutor
    executor: Any
    with MPICommExecutor() as executor:
        if executor is not None:
            report("empty tasks", "two workers", "mpi4py.futures",
                   time_tasks(lambda items: list(executor.map(empty, items)), 3000))
            report("empty tasks", "two workers", "mpi4py.futures, chunksize=10000",
                   time_tasks(lambda items: list(executor.map(empty, items, chunksize=10_000)), 2_000_000))


def dask() -> None:
    connect = importlib.import_module("distributed").Client
    with connect(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        report("empty tasks", "two workers", "Dask",
               time_tasks(lambda items: list(client.gather(client.map(empty, items, pure=False))), 1000))


def time_statement(statement: str, count: int) -> float:
    """Like the peer's, each sample has a new array, so that neither keeps luckier pages."""
    import numpy as np
    import plenum
    with plenum.Runtime() as runtime:
        names = {"a": runtime.world.array("a", (1024, 1024)), "values": np.ones((128, 1024)),
                 "plain": np.ones((1024, 1024))}
        return timeit.timeit(statement, "a[512:640] = values; a[512:640]; a[512:640]", number=count, globals=names)


def arrays(library: str) -> None:
    time_slices = ctypes.CDLL(library).time_slices
    time_slices.argtypes, time_slices.restype = [ctypes.c_bool, ctypes.c_int], ctypes.c_double
    cases: list[tuple[str, int, dict[str, Callable[[int], float]]]] = [
        ("put a 1 MiB slice", 300,
         {"Plenum": partial(time_statement, "a[512:640] = values"), "C++": partial(time_slices, True)}),
        ("get a 1 MiB slice", 300,
         {"Plenum": partial(time_statement, "a[512:640]"), "C++": partial(time_slices, False)}),
        ("put an element", 20_000, {"Plenum": partial(time_statement, "a[600, 7] = 2.5"),
                                    "NumPy, unshared": partial(time_statement, "plain[600, 7] = 2.5")}),
        ("get an element", 20_000, {"Plenum": partial(time_statement, "a[600, 7]"),
                                    "NumPy, unshared": partial(time_statement, "plain[600, 7]")}),
        ("open a view of 8 MiB", 200, {"Plenum": partial(time_statement, "with a.read(): pass")}),
    ]
    for case, count, contenders in cases:
        turns = [[contender(count) for contender in contenders.values()] for _ in range(11)]
        for who, times in zip(contenders, zip(*turns)):
            report(case, "one domain", who, statistics.median(times) / count)


def events(folder: str) -> None:
    import pandas
    import plenum
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = time.perf_counter()
    frame: pandas.DataFrame = plenum.read_trace(folder).events()
    report("10 M events into a DataFrame", "one process", "Plenum", time.perf_counter() - start)
    peak = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024
    size = frame.memory_usage(deep=True).sum()
    print(f"{len(frame):,} rows take {size / 1e6:.0f} MB, and loading them {peak / size:.2f}x that", file=sys.stderr)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
