"""late.py BIN CASE: one round of a case with workers that join by invitation, over loopback."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

BIN = Path(sys.argv[1])
SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"


def report(case: str, who: str, nanoseconds: float) -> None:
    print(json.dumps({"case": case, "layout": "late workers", "who": who, "ns": nanoseconds}), flush=True)


@contextlib.contextmanager
def process(*command: object, options: str = "") -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen([str(word) for word in command], env=os.environ | {"PLENUM_OPTIONS": options}, text=True,
                          stdout=subprocess.PIPE) as child:
        try:
            yield child
        finally:
            child.terminate()


def line_of(child: subprocess.Popen[str]) -> str:
    assert child.stdout
    return child.stdout.readline()


def measure(tasks: int, milliseconds: int, pool: str = "", workers: int = 1, delay: int = 0) -> dict[str, int]:
    """The job's figures, and in `joined` when plenum-worker was started. Without workers the job invites no one."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        invitation = folder / "invitation"
        os.environ["PLENUM_REGISTRY"] = str(folder)
        job = stack.enter_context(process(SCRIPTS / "launch", BIN / "bench-late", tasks, milliseconds, pool,
                                          options=f"invite={invitation} listen=127.0.0.1" if workers else ""))
        line_of(job)
        if delay:
            text = invitation.read_text()
            address = re.findall(r"addresses=(.*)", text)[0]
            link = stack.enter_context(process(sys.executable, SCRIPTS / "lib/slow_link.py", address, delay))
            invitation.write_text(text.replace(address, f"127.0.0.1:{line_of(link).strip()}"))
        joined = time.monotonic_ns()
        if workers:
            stack.enter_context(process(BIN / "plenum-worker", "--join", invitation, "--workers", workers,
                                        "--label", "late", "--allow-shipped-code"))
        figures: dict[str, int] = json.loads(line_of(job))
        job.wait()
    return figures | {"joined": joined}


def joining() -> None:
    figures = measure(1, 0)
    report("from --join to the first task", "Plenum", figures["begin"] - figures["joined"])
    start = time.monotonic_ns()
    subprocess.run([BIN / "plenum-worker", "--version"], stdout=subprocess.DEVNULL, check=True)
    report("from --join to the first task", "plenum-worker --version", time.monotonic_ns() - start)


def distance(policy: str) -> None:
    tasks = 60
    for who, delay in (("Plenum", 50), ("a local worker", 0)):
        figures = measure(tasks, 100, f"policy={policy}", delay=delay)
        report(f"100 ms tasks at a 100 ms round trip, {policy}", who, (figures["end"] - figures["begin"]) / tasks)


def crowd() -> None:
    figures = measure(5000, 1000, workers=500)
    print(f"500 workers: {figures['workers']} joined, and cost the job {figures['kib'] / figures['workers']:.0f} KiB "
          f"each and {figures['threads'] - measure(0, 0, workers=0)['threads']} thread in all", file=sys.stderr)


if sys.argv[2] == "joining":
    joining()
elif sys.argv[2] == "crowd":
    crowd()
else:
    distance(sys.argv[2])
