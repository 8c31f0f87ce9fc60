"""Held-out accuracy on eight people's choices: ten splits of 35 and 15 answers for each. Takes a few minutes."""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.measure import SHARED, Row
from tandem.attempts import Attempt, read_attempts
from tandem.preferences import Pair, Settings, learn
from tandem.tables import read_table

DATA = SHARED / "data" / "preferences"
FORMULAS = {
    "stop_sign": "G(F G (p >= 0 and p <= 3) and v >= 0)",
    "pedestrian": "G(not (ped > 0 and p <= 0) or ((p <= 0) U not (ped > 0))) and G(v <= 20)",
}
TRAINING = 35


def load(scenario: str, asked: int = 1) -> tuple[list[Attempt], list[list[Pair]]]:
    """The trajectories, and each person's answers in one round."""
    table = read_table(DATA / f"{scenario}_preferences.csv")
    person, wanted = table.numbers("participant"), table.numbers("round") == asked
    pairs = np.column_stack([table.texts("preferred"), table.texts("other")])
    answers = [[Pair(*row) for row in pairs[wanted & (person == each)]] for each in np.unique(person)]
    return read_attempts(DATA / f"{scenario}_trajectories.csv"), answers


def as_the_authors(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Their code holds each trace's last values to a common length, and gives `ped` a robustness of a million."""
    t = max((each.t for each in attempts), key=len)

    def held(name: str, values: np.ndarray) -> np.ndarray:
        return np.pad(values, (0, len(t) - len(values)), "edge") * (1e6 if name == "ped" else 1)

    return [Attempt(each.id, t, {name: held(name, own) for name, own in each.signals.items()}) for each in attempts]


def split(
    formula: str, attempts: Sequence[Attempt], answers: Sequence[Pair], seed: int, settings: Settings
) -> tuple[float, float]:
    """The training and test accuracy on one random split."""
    shuffled = [answers[k] for k in np.random.default_rng(seed).permutation(len(answers))]
    fit, by_id = learn(formula, attempts, shuffled[:TRAINING], settings), {each.id: each for each in attempts}
    score = fit.weights.score
    return fit.accuracy, np.mean([score(by_id[p.preferred]) > score(by_id[p.other]) for p in shuffled[TRAINING:]])


def run(quick: bool) -> Iterator[Row]:
    if not DATA.is_dir():
        yield Row("people's choices", "Python", None, note="needs the public data in ../shared")
        return
    for scenario, formula in FORMULAS.items():
        attempts, people = load(scenario)
        seeds = range(2 if quick else 10)
        split(formula, attempts, people[0], 0, Settings())
        began = time.process_time()
        ours = np.array([[split(formula, attempts, own, seed, Settings()) for seed in seeds] for own in people])
        seconds = (time.process_time() - began) / len(people)
        drawn, padded = (
            np.array([[split(formula, shown, own, k, Settings(samples=1000, seed=k)) for k in seeds] for own in people])
            for shown in (attempts, as_the_authors(attempts))
        )
        for column, name in enumerate(("training", "test")):
            each = ", ".join(f"{100 * value:.0f}" for value in ours[..., column].mean(axis=1))
            value, peer, theirs = (100 * found[..., column].mean() for found in (ours, drawn, padded))
            note = f"by person {each}; random sampling on the authors' padded traces {theirs:.1f}"
            yield Row(f"{scenario}: {name} accuracy", "Python", value, "%", None, "random sampling", peer, note)
        yield Row(f"{scenario}: one person, {len(seeds)} splits", "Python", seconds, note="processor time")
