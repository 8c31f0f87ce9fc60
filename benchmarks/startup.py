"""What a command costs before it works: start-up, and compiling its kernels on first use."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, command

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def run(quick: bool) -> Iterator[Row]:
    """Each command that compiles is run twice on an empty cache."""
    for arguments in (["--help"], ["learn", "--help"]):
        elapsed, peak = min(command(*arguments) for _ in range(5))
        yield Row(f"`tandem {' '.join(arguments)}`", "command", elapsed, peak_mb=peak)
    with tempfile.TemporaryDirectory() as scratch:
        data, advice = Path(scratch, "attempts.csv"), Path(scratch, "advice.yaml")
        command("simulate", "fetch", "--attempts", 90, "--out", data)
        jobs = {
            "learn, 90 attempts": ("learn", data, "--task", "fetch", "--out", advice),
            "simulate one attempt with advice": ("simulate", "fetch", "--attempts", 1, "--advice", advice),
            "classify, 90 attempts": ("classify", data),
            "plan": ("plan", min((EXAMPLES / "planning").glob("*.yaml"))),
        }
        empty = os.environ | {"NUMBA_CACHE_DIR": str(Path(scratch, "cache"))}
        if not quick:
            yield Row("`tandem warm`, first use", "command", command("warm", environment=empty)[0])
        for number, (job, arguments) in enumerate(list(jobs.items())[: 1 if quick else None]):
            environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(scratch, f"cache-{number}"))}
            for when in ("first use", "afterwards"):
                elapsed, peak = command(*arguments, environment=environment)
                yield Row(f"{job}, {when}", "command", elapsed, peak_mb=peak)
