#!/usr/bin/env python3
"""Times plenum-trace on large traces, and the programs with planted faults before and after their advice."""

import argparse
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

LAUNCH = pathlib.Path(__file__).resolve().parents[2] / "scripts" / "launch"
COMMANDS = [["accesses"], ["history"], ["usage"], ["tasks"], ["diagnose"], ["report", "-o", "-"]]


def timed(command: list[str]) -> tuple[float, float, float]:
    """Seconds, processor seconds and peak MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def time_commands(programs: pathlib.Path, small: str, large: str, rounds: int) -> None:
    print("| Command | Seconds | Processor seconds | Peak MiB | Against a tenth of the events |\n|---|---|---|---|---|")
    for command in COMMANDS:
        tool = [str(programs / "plenum-trace"), *command]
        samples = [(timed([*tool, small])[0], *timed([*tool, large])) for _ in range(rounds)]
        tenth, seconds, processor, memory = (statistics.median(column) for column in zip(*samples))
        print(f"| `{command[0]}` | {seconds:.1f} | {processor:.1f} | {memory:.0f} | {seconds / tenth:.1f}x |")


def time_tools(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory(prefix="plenum-measure-") as scratch:
        traces = []
        for events in (options.events // 10, options.events):
            traces.append(pathlib.Path(options.keep or scratch) / f"{events}-{options.ranks}-{options.objects}")
            if not traces[-1].exists():
                subprocess.run([options.bin / "plenum-synthesise", traces[-1], f"--events={events}",
                                f"--ranks={options.ranks}", f"--objects={options.objects}"], check=True)
        time_commands(options.bin, str(traces[0]), str(traces[1]), options.rounds)


def time_races(options: argparse.Namespace) -> None:
    print("| Program | Accesses | Seconds | Peak MiB |\n|---|---|---|---|")
    for name, *arguments in (("plenum-faults", "page_rank", "--steps=400"),
                             ("plenum-faults", "page_rank", "--steps=4000"),
                             ("plenum-gups", "--log-size=21"), ("plenum-jacobi", "--size=1024", "--iterations=200")):
        with tempfile.TemporaryDirectory(prefix="plenum-measure-") as scratch:
            subprocess.run([LAUNCH, "-n", "2", "--options", f"trace={scratch},trace_mode=exact", options.bin / name,
                            *arguments], check=True, stdout=subprocess.DEVNULL)
            tool = [str(options.bin / "plenum-trace"), "races", scratch, "--json"]
            accesses = json.loads(subprocess.run(tool, check=True, stdout=subprocess.PIPE).stdout)["accesses"]
            samples = [timed(tool) for _ in range(options.rounds)]
        seconds, _, memory = (statistics.median(column) for column in zip(*samples))
        print(f"| `{' '.join([name, *arguments])}` | {accesses:,} | {seconds:.2f} | {memory:.0f} |", flush=True)


def time_advice(options: argparse.Namespace) -> None:
    def seconds(ranks: int, *arguments: str) -> float:
        job = subprocess.run([LAUNCH, "-n", str(ranks), "--transport", "tcp", "--options", "servers=2,embed=true",
                              options.bin / "plenum-faults", *arguments], check=True, stdout=subprocess.PIPE)
        return float(json.loads(job.stdout)["seconds"])

    print("| Fault | Ranks | As planted (ms) | After the advice (ms) | Gain |\n|---|---|---|---|---|")
    for fault, ranks in (("false_sharing", 2), ("ping_pong", 2), ("bad_grouping", 4), ("stencil", 2), ("page_rank", 2),
                         ("uneven", 2), ("late_sender", 2), ("wandering_tasks", 2), ("tickets", 2)):
        samples = [(seconds(ranks, fault), seconds(ranks, fault, "--healthy")) for _ in range(options.rounds)]
        before, after = (1000 * statistics.median(column) for column in zip(*samples))
        print(f"| `{fault}` | {ranks} | {before:.1f} | {after:.1f} | {before / after:.1f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["tools", "races", "advice"])
    parser.add_argument("bin", type=pathlib.Path, help="the programs of a build with tests, such as build/release/bin")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of this many")
    parser.add_argument("--events", type=int, default=100_000_000)
    parser.add_argument("--ranks", type=int, default=16)
    parser.add_argument("--objects", type=int, default=20)
    parser.add_argument("--keep", metavar="DIR", help="keep the traces there, and use them again")
    options = parser.parse_args()
    {"tools": time_tools, "races": time_races, "advice": time_advice}[options.what](options)


if __name__ == "__main__":
    main()
