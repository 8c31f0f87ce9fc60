"""What every benchmark shares: a row of results, and timers."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"

# A child inherits its parent's peak memory, so a small process in between starts the command and measures it.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Row:
    """One measurement. `via` is Python, command or ROS; `peer_value` is in the same unit, from the same run.

    A `value` of None means that the job was skipped, and `note` says why.
    """

    job: str
    via: str
    value: float | None
    unit: str = "s"
    peak_mb: float | None = None
    peer: str = ""
    peer_value: float | None = None
    note: str = ""


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median wall-clock time of `work`, after one call that compiles and fills caches."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2]


def peak_mb(work: Callable[[], object]) -> float:
    """The most memory that `work` has allocated at once, through Python and NumPy."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def command(*arguments: object, environment: dict[str, str] | None = None) -> tuple[float, float]:
    """Run `tandem` once: its wall-clock seconds, start-up included, and its peak resident megabytes."""
    line = [sys.executable, "-c", _MEASURE, "-m", "tandem_cli", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise RuntimeError(f"tandem {' '.join(map(str, arguments))} failed:\n{done.stderr}")
    elapsed, megabytes = done.stdout.split()
    return float(elapsed), float(megabytes)
