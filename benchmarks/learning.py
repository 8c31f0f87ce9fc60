"""`learn` and `refine` with their defaults, on attempts at `fetch`."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import Row, command, seconds
from tandem.advice import learn, refine
from tandem.attempts import write_attempts
from tandem_sim import load_game, simulate


def run(quick: bool) -> Iterator[Row]:
    """A command's time includes start-up and reading its file."""
    game, sizes = load_game("fetch"), (90,) if quick else (90, 1000, 10_000)
    played = [result.attempts[0] for result in simulate(game, sizes[-1], seed=77, jobs=None)]
    for size in sizes:
        attempts, job = played[:size], f"{size:,} attempts"
        yield Row(f"learn, {job}", "Python", seconds(partial(learn, attempts, game.task), 1))
        advice = learn(attempts[: size // 2], game.task)
        yield Row(f"refine, {job}", "Python", seconds(partial(refine, advice, attempts), 1))
        with tempfile.TemporaryDirectory() as scratch:
            write_attempts(data := Path(scratch, "attempts.csv"), attempts)
            elapsed, peak = command("learn", data, "--task", "fetch", "--out", Path(scratch, "advice.yaml"))
        yield Row(f"learn, {job}", "command", elapsed, peak_mb=peak)
