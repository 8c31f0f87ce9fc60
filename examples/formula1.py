"""Learn to rank Formula 1 cars from earlier races: the weighted STL paper's Table I and Figure 3.

    python examples/formula1.py DIR --train monza_2021 monza_2022 monza_2024 --test monza_2025 --plot laps.png

DIR holds RACE_laps.csv and RACE_results.csv for each race; --download makes those that are missing.
"""

import argparse
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from formula1_races import FORMULAS, Race, download, read_race, traces

from tandem import stl
from tandem.attempts import Attempt
from tandem.errors import TandemError
from tandem.preferences import Importance, Settings, Weights, learn, ranked
from tandem.report.picture import check_format, save_picture
from tandem_cli import output


@dataclass(frozen=True)
class Study:
    """One setting of the experiment: which signals, how many laps a trace has, and which cars count."""

    reading: str
    length: int
    finishers_only: bool

    def standings(self, race: Race) -> np.ndarray:
        """The indices of the cars that count, winner first."""
        order = np.argsort(race.result, kind="stable")
        return order[race.classified[order]] if self.finishers_only else order

    def attempts(self, race: Race, seen: int | None = None) -> list[Attempt]:
        """Their traces, winner first."""
        every = traces(race, self.reading, self.length, seen)
        return [every[k] for k in self.standings(race)]

    def rule(self, race: Race, by_pace: bool) -> np.ndarray:
        """Scores without learning: laps completed, then the grid slot or else the mean pace."""
        paces = np.array([each.signal("lap_time")[-1] for each in traces(race, "pace", self.length)])
        return (100.0 * race.driven.sum(axis=1) - (paces if by_pace else race.position[:, 0]))[self.standings(race)]


def accuracy(*races: np.ndarray) -> float:
    """The share of concordant pairs, pooled within each race, from scores in finishing order. A tie is wrong."""
    return float(np.concatenate([(s[:, None] > s)[np.triu_indices(len(s), 1)] for s in races]).mean())


def experiment(study: Study, train: list[Race], test: Race, repeats: int, limit: float | None) -> dict[str, Any]:
    """Every figure of the table, and the prediction after each lap of the test race."""
    began = time.perf_counter()
    formula, fields, held_out = (
        stl.parse(FORMULAS[study.reading]),
        list(map(study.attempts, train)),
        study.attempts(test),
    )
    attempts = [each for field in fields for each in field]
    pairs = [pair for field in fields for pair in ranked(each.id for each in field)]
    best, fit = (learn(formula, attempts, pairs, each) for each in (Settings(0, limit), Settings()))
    sampled = [learn(formula, attempts, pairs, Settings(samples=1000, seed=seed)) for seed in range(repeats)]
    baseline = np.array([(each.accuracy, accuracy(each.weights.scores(held_out))) for each in sampled])
    scores = fit.weights.scores(held_out)
    by_lap = np.array([fit.weights.scores(study.attempts(test, lap)) for lap in range(1, test.laps + 1)])

    def rule(by_pace: bool) -> list[float]:
        return [accuracy(*(study.rule(race, by_pace) for race in races)) for races in (train, [test])]

    return {
        "best_train_accuracy": best.accuracy,
        "train_accuracy": fit.accuracy,
        "test_accuracy": accuracy(scores),
        "scores": dict(zip(test.cars[study.standings(test)].tolist(), scores.tolist(), strict=True)),
        "best_test_accuracy": accuracy(best.weights.scores(held_out)),
        "train_accuracy_bound": best.bound / len(pairs),
        "regularisation": fit.regularisation,
        "random_sampling": baseline.mean(axis=0),
        "random_sampling_deviation": baseline.std(axis=0),
        "grid_rule": rule(False),
        "pace_rule": rule(True),
        "importance": _importance(fit.weights, attempts),
        "accuracy_by_lap": [accuracy(each) for each in by_lap],
        "places_by_lap": 1 + (by_lap[:, None, :] > by_lap[:, :, None]).sum(axis=2),
        "seconds": time.perf_counter() - began,
    }


def _importance(weights: Weights, attempts: list[Attempt]) -> dict[str, float]:
    parts = Importance.of(weights, attempts).parts(weights.layout.groups[0])
    return {stl.text(part, brief=True): share for part, share, _ in parts}


def report(found: dict[str, Any]) -> str:
    """Table I, with the baselines beside it."""
    spread = zip(found["random_sampling"], found["random_sampling_deviation"], strict=True)
    rows = [("Random sampling", *(f"{100 * mean:.2f} ± {100 * deviation:.1f}" for mean, deviation in spread))]
    for name, pair in (
        ("No learning: laps, then grid", found["grid_rule"]),
        ("No learning: laps, then mean pace", found["pace_rule"]),
        ("Unregularised", (found["best_train_accuracy"], found["best_test_accuracy"])),
        ("Default", (found["train_accuracy"], found["test_accuracy"])),
    ):
        rows.append((name, *(f"{100 * each:.2f}" for each in pair)))
    order = ", ".join(f"{name} {share:.0%}" for name, share in found["importance"].items())
    laps = ", ".join(f"{k + 1}: {each:.0%}" for k, each in list(enumerate(found["accuracy_by_lap"]))[4::10])
    table = output.table(("Accuracy %", "Train", "Test"), rows)
    return f"{table}\n\nScores decided by each part: {order}\nTest accuracy after lap {laps}"


def draw(path: Path, found: dict[str, Any], teams: list[str], title: str) -> None:
    """Figure 3: the predicted final standings after each lap, beside the true ones, and their accuracy."""
    from matplotlib import colormaps, rc_context
    from matplotlib.figure import Figure

    places, colours = found["places_by_lap"], list(dict.fromkeys(teams))
    laps = np.arange(1, len(places) + 1)
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(10, 7.5), layout="constrained")
        top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
        for k, (car, team) in enumerate(zip(found["scores"], teams, strict=True)):
            colour = colormaps["tab10"](colours.index(team) % 10)
            top.plot(laps, places[:, k], color=colour, linestyle="--" if team in teams[:k] else "-")
            top.plot([laps[-1], laps[-1] + 3], [places[-1, k], k + 1], color=colour, linestyle=":")
            top.text(laps[-1] + 3.3, k + 1, car, color=colour, va="center", fontweight="bold")
        top.set(ylim=(len(teams) + 0.7, 0.3), yticks=range(1, len(teams) + 1), ylabel="predicted final place")
        top.set(xlim=(0, laps[-1] + 7), title=f"{title}: the prediction after each lap, and at the right the result")
        bottom.plot(laps, 100 * np.array(found["accuracy_by_lap"]), color="black")
        bottom.set(xlabel="laps seen", ylabel="accuracy %")
        bottom.grid(alpha=0.3)
        save_picture(figure, path)


def run(options: argparse.Namespace) -> None:
    """Read the races, run the experiment, and show it."""
    if options.plot:
        check_format(options.plot)
    names = [*dict.fromkeys(options.train), options.test]
    for name in names:
        if options.download and not (options.folder / f"{name}_results.csv").exists():
            download(options.folder, name)
    *train, test = races = [read_race(options.folder, name) for name in names]
    study = Study(options.signals, max(race.laps for race in races), options.finishers_only)
    found = experiment(study, train, test, max(options.repeats, 1), options.time_limit)
    if options.plot:
        draw(options.plot, found, test.teams[study.standings(test)].tolist(), test.name)
    output.result(options.json, found, report(found))


def main() -> int:
    """Run from the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--train", metavar="RACE", nargs="+", required=True)
    parser.add_argument("--test", metavar="RACE", required=True)
    parser.add_argument("--finishers-only", action="store_true", help="leave out cars that were not classified")
    parser.add_argument("--signals", choices=FORMULAS, default="pace", help="mean pace, or the paper's single laps")
    parser.add_argument("--repeats", type=int, default=10, help="of random sampling, with 1000 weightings each")
    parser.add_argument("--time-limit", type=float, help="seconds for the MILP after the unregularised search")
    parser.add_argument("--plot", type=Path, help="draw the prediction lap by lap")
    parser.add_argument("--download", action="store_true", help="fetch missing races with FastF1")
    parser.add_argument("--json", action="store_true")
    try:
        run(parser.parse_args())
    except TandemError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
