"""Runs the benchmark suites in rounds, and reports each case's medians, spreads and ratios."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

SUBJECT = "Plenum"
Samples = dict[tuple[str, str], dict[str, list[float]]]


@dataclass
class Result:
    """One contender in one case. `speedup` is its time over Plenum's: the median of the rounds' ratios."""

    layout: str
    case: str
    who: str
    median_ns: float
    spread: float
    speedup: float | None
    samples_ns: list[float]


def parse_arguments() -> argparse.Namespace:
    suites = sorted(path.parent.name for path in Path(__file__).parent.glob("*/suite"))
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(suites)} (default: all)")
    parser.add_argument("--rounds", type=int, default=5, help="samples of each case (default: 5)")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the cases whose names hold this text")
    parser.add_argument("--layout", default="", metavar="TEXT", help="only the layouts whose names hold this text")
    parser.add_argument("--hostfile", type=Path, help="also run on the first two nodes of this Open MPI host file")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("--build", type=Path, default=Path("build/bench"), help=argparse.SUPPRESS)
    parser.add_argument("--check-usage", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.suites) - set(suites)):
        parser.error(f"there is no suite {unknown[0]}; choose from {', '.join(suites)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.hostfile and not arguments.hostfile.is_file():
        parser.error(f"there is no host file {arguments.hostfile}")
    arguments.suites = arguments.suites or suites
    return arguments


def collect(arguments: argparse.Namespace) -> Samples:
    environment = os.environ | {"BENCH_ONLY": arguments.only, "BENCH_LAYOUT": arguments.layout,
                                "BENCH_HOSTFILE": str(arguments.hostfile or "")}
    samples: Samples = {}
    for suite in arguments.suites:
        for number in range(1, arguments.rounds + 1):
            print(f"{suite}: round {number} of {arguments.rounds}", file=sys.stderr)
            command = [Path(__file__).parent / suite / "suite", arguments.build.resolve() / "bin"]
            run = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)
            if run.returncode != 0:
                sys.exit(f"bench: the suite {suite} failed with status {run.returncode}")
            for sample in (json.loads(line) for line in run.stdout.splitlines() if line.startswith("{")):
                if arguments.only in sample["case"] and arguments.layout in sample["layout"]:
                    contenders = samples.setdefault((sample["layout"], sample["case"]), {})
                    contenders.setdefault(sample["who"], []).append(sample["ns"])
    return samples


def summarise(samples: Samples) -> list[Result]:
    results = []
    for (layout, case), contenders in samples.items():
        for who, times in sorted(contenders.items(), key=lambda item: item[0] != SUBJECT):
            median = statistics.median(times)
            spread = (max(times) - min(times)) / 2 / median if median > 0 else 0.0
            ratios = [theirs / ours for theirs, ours in zip(times, contenders.get(SUBJECT, [])) if ours > 0]
            speedup = statistics.median(ratios) if ratios and who != SUBJECT else None
            results.append(Result(layout, case, who, median, spread, speedup, times))
    return results


def three_digits(value: float) -> str:
    return f"{value:.3g}" if value < 999.5 else f"{value:.0f}"


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= size:
            return f"{three_digits(nanoseconds / size)} {unit}"
    return f"{three_digits(nanoseconds)} ns"


def table(results: list[Result]) -> str:
    rows = [["Layout", "Case", "Contender", "Median", "Spread", "Plenum's speed-up"]]
    previous = None
    for result in results:
        heading = [result.layout, result.case]
        rows.append((heading if heading != previous else ["", ""]) + [
            result.who, duration(result.median_ns), f"±{result.spread:.0%}",
            "" if result.speedup is None else f"{three_digits(result.speedup)}x"])
        previous = heading
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)


def plot(results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    bars = [(f"{r.layout}: {r.case}, against {r.who}", r.speedup) for r in reversed(results) if r.speedup]
    figure = Figure(figsize=(11, 1.2 + 0.22 * len(bars)), layout="constrained")
    axes = figure.subplots()
    drawn = axes.barh([label for label, _ in bars], [speedup - 1 for _, speedup in bars], left=1,
                      color=["#0072b2" if speedup >= 1 else "#d55e00" for _, speedup in bars])
    axes.bar_label(drawn, [f"{three_digits(speedup)}x" for _, speedup in bars], padding=2, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="The peer's time over Plenum's (right of the line, Plenum is faster)")
    axes.margins(x=0.1, y=0.01)
    axes.tick_params(axis="y", labelsize=8)
    figure.savefig(path)


def main() -> None:
    arguments = parse_arguments()
    if arguments.check_usage:
        return
    results = summarise(collect(arguments))
    if not results:
        sys.exit("bench: no timed case matches --only and --layout")
    peers = os.environ.get("BENCH_PEERS", "")
    document = json.dumps({"cores": os.cpu_count(), "peers": peers, "results": list(map(asdict, results))}, indent=2)
    print(document if arguments.json else f"{table(results)}\n\n{peers}")
    (arguments.build / "results.json").write_text(document + "\n")
    plot(results, arguments.build / "results.png")
    print(f"Wrote results.json and results.png in {arguments.build}", file=sys.stderr)


if __name__ == "__main__":
    main()
