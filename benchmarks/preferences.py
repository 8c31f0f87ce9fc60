"""Learning weights, ranking by them, choosing a question and scoring plans, at three sizes.

Accuracy has areas of its own: preferences_people, preferences_formula1 and preferences_game.
"""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import SHARED, Row, command, peak_mb, seconds
from tandem.attempts import Attempt, write_attempts
from tandem.autonomy.preference import Preference
from tandem.preferences import Interviewer, Pair, Settings, Weights, learn, learn_from_demonstrations
from tandem.preferences.layout import Layout
from tandem.preferences.milp import most_honoured
from tandem.preferences.problem import Problem
from tandem.tables import write_table
from tandem_sim import load_game

FORMULA = "G(x > 0 or y > 0) and F[0,6] G[0,2] y > 0"


def _case(count: int, samples: int, answers: int) -> tuple[list[Attempt], np.ndarray]:
    """Random traces, and pairs of them in the order of hidden weights."""
    rng = np.random.default_rng(count)
    attempts = [
        Attempt(str(k), np.arange(samples), {n: rng.uniform(0.2, 3, samples) for n in "xy"}) for k in range(count)
    ]
    layout = Layout.of(FORMULA, attempts)
    scores = Weights(layout, rng.uniform(0.01, 1.5, layout.size)).scores(attempts)
    pairs = np.array([rng.choice(count, 2, replace=False) for _ in range(answers)])
    return attempts, np.where(scores[pairs[:, :1]] > scores[pairs[:, 1:]], pairs, pairs[:, ::-1])


def _milp_alone(attempts: list[Attempt], indices: np.ndarray) -> tuple[float, str]:
    """The paper's method: the MILP from the best of 10,000 random weightings, here for at most 10 s."""
    began = time.perf_counter()
    start = learn(FORMULA, attempts, [Pair(*each) for each in indices], Settings(samples=10_000)).weights
    problem = Problem.of(FORMULA, attempts)
    answers = problem.comparisons(indices)
    v, _ = most_honoured(problem.search.forest, answers, np.log(start.values), Settings(time_limit=10))
    return time.perf_counter() - began, f"{problem.search.honoured(v, answers) / answers.total:.0%}"


def _sized(count: int, samples: int, answers: int, folder: Path) -> Iterator[Row]:
    attempts, indices = _case(count, samples, answers)
    pairs, size = [Pair(*each) for each in indices], f"{count} traces of {samples} samples"
    began = time.perf_counter()
    fit = learn(FORMULA, attempts, pairs)
    ours, note = time.perf_counter() - began, f"honours {fit.accuracy:.0%}{', proved' * fit.optimal}"
    theirs, reached = _milp_alone(attempts, indices) if count <= 50 else (None, "")
    peer = "sampling, then MILP" if theirs else ""
    note += f"; the peer {reached}, with 10 s for HiGHS" if theirs else ""
    yield Row(f"learn {answers} pairs, {size}", "Python", ours, peer=peer, peer_value=theirs, note=note)
    for job, work in {
        "rank": partial(fit.weights.scores, attempts),
        "next question": partial(Interviewer(attempts).ask, pairs[:20]),
        "next question for a formula": partial(Interviewer(attempts, FORMULA).ask, pairs[:20]),
    }.items():
        yield Row(f"{job}, {size}", "Python", seconds(work, 1), peak_mb=peak_mb(work))
    began = time.perf_counter()
    learn_from_demonstrations(FORMULA, attempts)
    yield Row(f"learn from demonstrations, {size}", "Python", time.perf_counter() - began)

    data, said, out = (folder / name for name in ("data.csv", "pairs.csv", "weights.yaml"))
    write_attempts(data, attempts)
    write_table(said, {"preferred": indices[:, 0], "other": indices[:, 1]})
    for job, line in {"learn": (FORMULA, data, "--pairs", said, "--out", out), "rank": (out, data)}.items():
        elapsed, megabytes = command("prefer", job, *line)
        yield Row(f"prefer {job}, {size}", "command", elapsed, peak_mb=megabytes)


def _scoring_plans() -> Row:
    from benchmarks.preferences_game import FORMULA as TASTE

    task, t = load_game("fetch").task, np.arange(81) / 10
    layout = Layout.of(TASTE, [Attempt("clock", np.arange(241) / 10, {})])
    signals = dict(zip(task.signals, np.random.default_rng(0).normal(0, 2, (len(task.signals), 7, 81)), strict=True))
    work = partial(Preference(Weights(layout, np.ones(layout.size)), task), signals, t)
    return Row("score the controller's 7 candidate plans", "Python", seconds(work, 21))


def run(quick: bool) -> Iterator[Row]:
    attempts, indices = _case(8, 10, 20)
    learn(FORMULA, attempts, [Pair(*each) for each in indices])
    with tempfile.TemporaryDirectory() as folder:
        for size in ((10, 10, 10), (40, 30, 60), (400, 30, 600))[: 1 if quick else 3]:
            yield from _sized(*size, Path(folder))
    yield _scoring_plans()
    if not SHARED.is_dir():
        yield Row("one person's 35 answers", "Python", None, note="needs the public data in ../shared")
        return
    from benchmarks.preferences_people import FORMULAS, TRAINING, load

    for scenario, formula in FORMULAS.items():
        traces, people = load(scenario)
        work = partial(learn, formula, traces, people[1][:TRAINING])
        yield Row(f"one person's 35 answers, {scenario}", "Python", seconds(work, 1), peak_mb=peak_mb(work))
