"""cases.py PART [ARGUMENT]: one contender's part of the suite. It prints a line of JSON for each case."""

import importlib
import json
import resource
import statistics
import sys
import time
import timeit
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
        seconds = time_tasks(lambda items: workers.map(empty, items), 2_000_000)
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


def arrays() -> None:
    import numpy as np
    import plenum
    with plenum.Runtime() as runtime:
        names: dict[str, Any] = {"a": runtime.world.array("a", (1024, 1024)), "values": np.ones((128, 1024)),
                                 "plain": np.ones((1024, 1024))}
        for case, who, statement, count in [
            ("put a 1 MiB slice", "Plenum", "a[512:640] = values", 200),
            ("get a 1 MiB slice", "Plenum", "a[512:640]", 200),
            ("put an element", "Plenum", "a[600, 7] = 2.5", 50_000),
            ("put an element", "NumPy, unshared", "plain[600, 7] = 2.5", 50_000),
            ("get an element", "Plenum", "a[600, 7]", 50_000),
            ("get an element", "NumPy, unshared", "plain[600, 7]", 50_000),
            ("open a view of 8 MiB", "Plenum", "with a.read(): pass", 500),
        ]:
            if runtime.world.leads:
                times = timeit.repeat(statement, number=count, repeat=15, globals=names)
                report(case, "one domain", who, statistics.median(times) / count)
            runtime.world.barrier()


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
