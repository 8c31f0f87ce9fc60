"""The region search: the paper's criterion, `assess`, `explain`, and `classify` on public data.

TLINet and BCDT are not packages, so their figures are quoted in the notes and not measured here.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np

from benchmarks.measure import SHARED, Row, command, peak_mb, seconds
from tandem.advice import assess, write_advice
from tandem.advice.assessment import with_evidence
from tandem.advice.builder import grow
from tandem.advice.classifier import classify, cross_validate, error_rate
from tandem.advice.paper import PaperCriterion
from tandem.attempts import Attempt, Task, read_attempts, write_attempts
from tandem.tables import read_table
from tandem_sim import load_game, simulate

DATA = SHARED / "data" / "inference"
T = TypeVar("T")


def run(quick: bool) -> Iterator[Row]:
    """Advice on `fetch` at three sizes, then the three public data sets."""
    game, sizes = load_game("fetch"), (90, 300) if quick else (90, 1000, 10_000)
    played = [attempt for result in simulate(game, min(sizes[-1], 2000), 0) for attempt in result.attempts]
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes:
            yield from _advice(_varied(played, size), game.task, Path(folder))
        if not DATA.is_dir():
            yield Row("classify public data", "Python", None, note="needs the public data in ../shared")
            return
        yield from _naval(Path(folder))
    yield from _fuel_control()
    if not quick:
        yield from _robot_failures()


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def _varied(played: list[Attempt], size: int) -> list[Attempt]:
    """So many attempts. Beyond those played, copies with 2 cm of noise stand in, as playing is slower than learning."""
    random, attempts = np.random.default_rng(0), played[:size]
    for index in range(len(attempts), size):
        old = played[index % len(played)]
        signals = {name: values + random.normal(0, 0.02) for name, values in old.signals.items()}
        attempts.append(Attempt(str(index), old.t, signals, old.label))
    return attempts


def _advice(attempts: list[Attempt], task: Task, folder: Path) -> Iterator[Row]:
    size = f"{len(attempts):,} attempts"
    tree, elapsed = _timed(lambda: grow(PaperCriterion(attempts, task)))
    advice = with_evidence(task, {"": tree}, attempts)
    peak = peak_mb(lambda: grow(PaperCriterion(attempts, task)))
    note = f"{len(advice.advices)} advices"
    yield Row(f"the paper's criterion, {size}", "Python", elapsed, peak_mb=peak, note=note)
    if not advice.advices:
        return
    yield Row(f"assess, {size}", "Python", seconds(lambda: assess(advice, attempts), 1))
    if len(attempts) <= 1000:
        write_advice(file := folder / "advice.yaml", advice)
        write_attempts(data := folder / "attempts.csv", attempts)
        for job in (("assess", file, data), ("explain", file, data, "--html", folder / "report.html")):
            elapsed, peak = command(*job)
            yield Row(f"{job[0]}, {size}", "command", elapsed, peak_mb=peak)


def _classified(name: str, training: list[Attempt], test: list[Attempt], note: str = "") -> Iterator[Row]:
    formula, elapsed = _timed(lambda: classify(training))
    yield Row(f"classify {name}, {len(training):,} traces", "Python", elapsed, note=note)
    yield Row(f"classify {name}, test error", "Python", 100 * error_rate(formula, test), "%", note=str(formula))


def _naval(folder: Path) -> Iterator[Row]:
    attempts, split = read_attempts(DATA / "naval.csv.gz"), read_table(DATA / "naval_tlinet_split.csv")
    held = set(split.numbers("attempt")[split.texts("split") == "test"])
    training, test = ([each for each in attempts if (int(each.id) in held) == side] for side in (False, True))
    yield from _classified("naval", training[:160], test)
    yield from _classified("naval", training, test, "TLINet's split; elsewhere TLINet took 35 s and BCDT 75 s")
    write_attempts(folder / "train.csv", training)
    write_attempts(folder / "test.csv", test)
    elapsed, peak = command("classify", folder / "train.csv", "--test", folder / "test.csv")
    yield Row(f"classify naval, {len(training):,} traces", "command", elapsed, peak_mb=peak)


def _fuel_control() -> Iterator[Row]:
    attempts = read_attempts(DATA / "fuel_control.csv.gz")
    shuffled = [attempts[index] for index in np.random.default_rng(0).permutation(len(attempts))]
    yield from _classified("fuel control", shuffled[:960], shuffled[960:], "published error: 5.4%")


def _robot_failures() -> Iterator[Row]:
    table = read_table(DATA / "robot_execution_failures.csv")
    tasks, ids, t, labels = table.texts("task"), *(table.numbers(name) for name in ("attempt", "t", "label"))
    columns = {name: table.numbers(name) for name in ("Fx", "Fy", "Fz", "Tx", "Ty", "Tz")}
    for task in np.unique(tasks):
        attempts = []
        for number in np.unique(ids[tasks == task]):
            rows = (tasks == task) & (ids == number)
            signals = {name: values[rows] for name, values in columns.items()}
            attempts.append(Attempt(str(number), t[rows], signals, int(labels[rows][0])))
        share = np.mean([each.succeeded for each in attempts])
        note = f"{len(attempts)} traces; always guessing the commoner label errs on {min(share, 1 - share):.0%}"
        yield Row(f"classify robot {task}, 5-fold error", "Python", 100 * cross_validate(attempts, 5), "%", note=note)
