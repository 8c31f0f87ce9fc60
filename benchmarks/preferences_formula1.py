"""Formula 1 with each year in turn left out of Bahrain and of Monza's training years. Takes several minutes."""

import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.measure import SHARED, Row
from tandem.preferences import Settings, learn, ranked

DATA = SHARED / "data" / "formula1"
YEARS = {"monza": (2021, 2022, 2024), "bahrain": (2022, 2023, 2024, 2025)}


def run(quick: bool) -> Iterator[Row]:
    if not DATA.is_dir():
        yield Row("Formula 1", "Python", None, note="needs the public data in ../shared")
        return
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples"))
    example = import_module("formula1")
    settings = [Settings(), *(Settings(samples=1000, seed=seed) for seed in range(3 if quick else 10))]
    for circuit, years in YEARS.items():
        races = [example.read_race(DATA, f"{circuit}_{year}") for year in years]
        for finishers_only in (True, False):
            study, found = example.Study("pace", races[0].laps, finishers_only), []
            fields = [study.attempts(race) for race in races]
            for race, test in zip(races, fields, strict=True):
                train = [field for field in fields if field is not test]
                pairs = [pair for field in train for pair in ranked(each.id for each in field)]
                attempts = [each for field in train for each in field]
                fits = (learn(example.FORMULAS["pace"], attempts, pairs, each) for each in settings)
                ours, *drawn = (example.accuracy(fit.weights.scores(test)) for fit in fits)
                found.append([ours, np.mean(drawn), *(example.accuracy(study.rule(race, by)) for by in (False, True))])
            ours, drawn, grid, pace = 100 * np.mean(found, axis=0)
            by_year = ", ".join(f"{100 * each[0]:.1f}" for each in found)
            note = f"by year {by_year}; no learning: {grid:.1f} by grid, {pace:.1f} by pace"
            job = f"{circuit}, {'finishers' if finishers_only else 'all cars'}: accuracy on the year left out"
            yield Row(job, "Python", ours, "%", None, "random sampling", drawn, note)
