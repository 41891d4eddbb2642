"""scenario.py NAME [ARGUMENT]...: one rank of a job that a test watches from outside."""

import gc
import os
import signal
import sys
import threading
import time

import numpy as np
import plenum


def say(*words):
    os.write(1, (" ".join(map(str, words)) + "\n").encode())


def faults():
    with plenum.Runtime(options="lease=1s") as runtime:
        world = runtime.world
        counts, struck = world.array("counts", 10, int), world.variable("struck", 0)

        def task(i):
            counts.accumulate(i % 10, 1)
            if world.rank < 2:
                struck.fetch_add(1)
                os.kill(os.getpid(), [signal.SIGKILL, signal.SIGSTOP][world.rank])
            while (seen := struck.load()) < 2:
                struck.wait(seen)
            return [i * i]

        pool = plenum.Pool(world)
        results = pool.map(task, range(200))
        say(results == [[i * i] for i in range(200)], counts[:].tolist() == [20] * 10, pool.stats.workers_lost,
            world.survivors().size)


def resumed():
    """The first launch dies in its last task, once half of the run is on the disk."""
    with plenum.Runtime(options="checkpoint=state") as runtime:
        world = runtime.world
        sums = world.array("sums", 4, int)
        pool, ran = plenum.Pool(world, "resumable=true, policy=self"), []

        def task(i):
            ran.append(i)
            while i == 39 and not os.path.exists("died"):
                if any(b"result 20" in open(f"state/{name}", "rb").read() for name in os.listdir("state")
                       if name.endswith(".journal")):
                    open("died", "w").close()
                    os.kill(os.getpid(), signal.SIGKILL)
                time.sleep(0.01)
            time.sleep(0.005 * (not os.path.exists("died")))  # so that a worker reports as it goes
            sums.accumulate(i % 4, i)
            return f"result {i}"

        results = pool.map(task if "CHANGED" not in os.environ else str, range(40))
        say(results == [f"result {i}" for i in range(40)], sums[:].sum(), len(ran) < 40)


def snapshots():
    with plenum.Runtime(options="checkpoint=state, checkpoint_every=1ms") as runtime:
        done = runtime.world.variable("done", [])
        checkpoint = plenum.Checkpoint(runtime.world, {"done": done})
        if checkpoint.restored:
            return say(done.load()[:2])
        while len([name for name in os.listdir("state") if name.endswith(".h5")]) < 2:
            done.update(lambda old: old + ["step", len(old)])
            checkpoint.offer()
        raise RuntimeError("broken off")


def raises(others, how):
    """Rank 1 fails while the others wait in Plenum, wait in MPI, or compute."""
    if others == "mpi":
        from mpi4py import MPI
    runtime = plenum.Runtime(MPI.COMM_WORLD if others == "mpi" else None)

    def body():
        if runtime.world.rank == 1:
            raise SystemExit(3) if how == "exit" else ValueError("the cause")
        {"barrier": runtime.world.barrier, "mpi": lambda: MPI.COMM_WORLD.Barrier(), "compute": signal.pause}[others]()

    if how == "unclosed":
        return body()
    with runtime:
        body()


def exits(how):
    """The runtime is never closed."""
    runtime = plenum.Runtime(options="checkpoint=state")
    plenum.Pool(runtime.world, "resumable=true").map(abs, range(2))
    if how == "bare":
        raise SystemExit(3)
    if how == "well":
        sys.exit(0)
    try:
        sys.exit(3)
    except SystemExit:
        if how == "uncaught":
            raise


def interrupted(wait):
    with plenum.Runtime() as runtime:
        world = runtime.world
        flag, mutex = world.variable("flag", 0), world.mutex("lock")
        if world.leads:
            mutex.acquire()
        world.barrier()
        if world.leads:
            while not os.path.exists("interrupted"):
                time.sleep(0.01)
            return mutex.release()
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {"barrier": world.barrier, "mutex": mutex.acquire, "variable": lambda: flag.wait(0)}[wait]()
        except KeyboardInterrupt:
            open("interrupted", "w").close()
            try:
                flag.load()
            except plenum.UsageError as error:
                say(error)


def notebook():
    """One process opens a runtime again and again, whatever became of the last."""
    for task, items in [(abs, range(10**12)), (time.sleep, [100] * 100), (sys.exit, [1] * 100)]:
        try:
            with plenum.Runtime() as runtime:
                if task in (abs, time.sleep):
                    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
                plenum.Pool(runtime.world).for_each(task, items)
        except (KeyboardInterrupt, SystemExit) as error:
            say(type(error).__name__)
    with plenum.Runtime() as runtime:
        flag, started = runtime.world.variable("flag", 0), threading.Event()

        def wait():
            try:
                started.set()
                flag.wait(0)
            except plenum.UsageError:
                say("UsageError")

        thread = threading.Thread(target=wait)
        thread.start()
        started.wait()
        say(plenum.Pool(runtime.world).map(abs, [-1]))
    thread.join()


def outlives():
    kept = []
    with plenum.Runtime() as runtime:
        world = runtime.world
        arrays = [world.array(home, (512, 512), home=home) for home in ("blocked", "tiled")]
        own = world.split(f"rank{world.rank}").array("a", (512, 512))
        arrays.append(runtime.open_array(f"rank{1 - world.rank}/a", float, 2))
        for array in arrays:
            for opened in (array.read, array.update):
                with opened() as view:
                    kept.append(view[1:])
        world.barrier()
        unclosed = arrays[0].update()
        kept.append(unclosed.__enter__())
    try:
        own[0, 0]
    except plenum.UsageError:
        say("closed")
    del runtime, world, arrays, array, opened, own, view
    gc.collect()
    say(sum(each.sum() for each in kept))
    for each in kept:
        if each.flags.writeable:
            each[...] = 0


def forks():
    with plenum.Runtime() as runtime:
        counts = runtime.world.array("counts", 2, int)
        if os.fork() == 0:
            try:
                counts[1]
            except plenum.UsageError:
                sys.exit()
            os._exit(1)
        assert os.wait()[1] == 0
        plenum.Pool(runtime.world).for_each(lambda i: counts.accumulate(0, i), range(5))
        say(counts[0])


def halves():
    from mpi4py import MPI
    comm = MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank // 2)
    with plenum.Runtime(comm, "servers=1" if comm.size == 2 else "") as runtime:
        size = runtime.world.comm.allreduce(1) if runtime.computes else 0
    sizes = MPI.COMM_WORLD.gather(size)
    if sizes:
        say(sizes)


def mixed():
    with plenum.Runtime() as runtime:
        world = runtime.world
        grid, is_ready, mutex = world.array("grid", (4, 6)), world.variable("ready", False), world.mutex("lock")
        world.split("scripted")
        with mutex:
            grid[:] = np.arange(24).reshape(4, 6)
        is_ready.store(True)
        say(world.allreduce(2), runtime.open_array("compiled/own", "int32", 1)[:].tolist())
        world.barrier()


def traced(ending):
    with plenum.Runtime(options={"trace": "my traces"}) as runtime:
        grid = runtime.world.array("grid", (4, 8))
        with runtime.region("fill"):
            grid[1] = 1.0
        runtime.pause_trace()
        grid[2] = 1.0
        runtime.resume_trace()
        while len((trace := plenum.read_trace(runtime.trace_folder)).events(kinds="region")) == 0:
            time.sleep(0.01)
        say(trace.summary["running"])
        if ending == "killed":
            os.kill(os.getpid(), signal.SIGKILL)


signal.signal(signal.SIGINT, signal.default_int_handler)  # a test that runs in the background inherits SIG_IGN
globals()[sys.argv[1]](*sys.argv[2:])
