"""Choosing the pair to ask about next: the one whose answer is expected to teach the most."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from scipy.special import entr, expit

from tandem import stl
from tandem.attempts import Attempt, frames
from tandem.errors import TandemError
from tandem.preferences.committee import Committee
from tandem.preferences.feedback import Pair, locate
from tandem.preferences.likelihood import chance
from tandem.preferences.problem import Problem

MOST_ATTEMPTS = 300
"""Of more attempts than this, questions come from an evenly spread selection."""
_MEMBERS, _PHASES = 200, 3
_PERSON = (20.0, 0.01)


@dataclass
class Interviewer:
    """Keeps many tastes that fit the answers so far, and asks about the pair on which they disagree most.

    With a formula, a taste is a weighting of it, and only pairs that weights can order either way are asked. Without,
    it is a linear score over each attempt's duration, label, signals, speed and distances to objects.
    """

    attempts: Sequence[Attempt]
    formula: stl.Formula | str | None = None
    seed: int = 0
    _problem: Problem | None = field(init=False)
    _candidates: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        if len(self.attempts) < 2:
            place = self.attempts[0].source if self.attempts else ""
            raise TandemError(f"{place or 'data'}: at least two attempts are needed to make a pair")
        chosen = range(0, len(self.attempts), (len(self.attempts) - 1) // MOST_ATTEMPTS + 1)
        pairs = np.array(list(combinations(chosen, 2)))
        legs = np.array([each.leg for each in self.attempts])
        pairs = pairs[legs[pairs[:, 0]] == legs[pairs[:, 1]]]
        self._problem = None if self.formula is None else Problem.of(self.formula, self.attempts)
        if self._problem:
            pairs = pairs[self._problem.open(pairs) & self._problem.open(pairs[:, ::-1])]
        self._features = np.zeros(0) if self._problem else _features(self.attempts)
        self._candidates = pairs

    def ask(self, answers: Sequence[Pair], skipped: Iterable[tuple[int, int]] = ()) -> tuple[int, int] | None:
        """The indices of the next two attempts to show, in random order; None if no pair is left to ask about."""
        given = locate(answers, self.attempts)
        count = len(self.attempts)
        done = np.sort(np.vstack([given, np.array(list(skipped), int).reshape(-1, 2)]), axis=1)
        pairs = self._candidates[~np.isin(self._candidates @ (count, 1), done @ (count, 1))]
        if not len(pairs):
            return None
        rng = np.random.default_rng([self.seed, len(done)])
        gain = self._weighted_gain(self._problem, given, pairs, rng) if self._problem else self._gain(given, pairs, rng)
        # Among pairs that teach about as much, prefer attempts that have been seen least.
        seen = np.bincount(done.ravel(), minlength=count)[pairs].sum(axis=1)
        first, second = rng.permutation(pairs[np.argmax(gain - 0.01 * seen + 1e-6 * rng.random(len(pairs)))])
        return int(first), int(second)

    def _weighted_gain(
        self, problem: Problem, given: np.ndarray, pairs: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        committee = Committee.of(problem.search, problem.comparisons(given), 1.0, 0.4, rng)
        ranks = np.array([np.searchsorted(np.sort(each), each) for each in committee.scores])
        places = (ranks / len(self.attempts)).astype(np.float32)
        return _information(chance(places[:, pairs[:, 0]] - places[:, pairs[:, 1]], *_PERSON))

    def _gain(self, given: np.ndarray, pairs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """By Bayesian logistic regression, in Laplace's approximation."""
        differences = self._features[given[:, 0]] - self._features[given[:, 1]]
        taste = np.zeros(self._features.shape[1])
        for _ in range(30):
            right = expit(differences @ taste)
            curvature = np.eye(len(taste)) + (differences.T * right * (1 - right)) @ differences
            taste += 0.5 * np.linalg.solve(curvature, differences.T @ (1 - right) - taste)
        tastes = taste + np.linalg.solve(np.linalg.cholesky(curvature).T, rng.standard_normal((len(taste), _MEMBERS))).T
        scores = (tastes @ self._features.T).astype(np.float32)
        return _information(expit(scores[:, pairs[:, 0]] - scores[:, pairs[:, 1]]))


def _information(chances: np.ndarray) -> np.ndarray:
    """The mutual information between each answer and the taste, from its chance (tastes, pairs) under each taste."""

    def entropy(p: np.ndarray) -> np.ndarray:
        return entr(p) + entr(1 - p)

    return entropy(chances.mean(axis=0)) - entropy(chances).mean(axis=0)


def traits(attempt: Attempt) -> dict[str, np.ndarray]:
    """What a person sees of an attempt over time: signals that are not poses, then speed and distances to objects."""
    poses = {frames.canonical(name): values for name, values in attempt.signals.items() if frames.pose_signal(name)}
    if not {"robot.x", "robot.y"} <= poses.keys() or len(attempt.t) < 2:
        return dict(attempt.signals)
    found = {name: values for name, values in attempt.signals.items() if not frames.pose_signal(name)}
    paths = paths_of(attempt)
    robot = paths.pop("robot")
    found["speed"] = np.hypot(*np.gradient(robot, attempt.t, axis=1))
    return found | {f"distance to {body}": np.hypot(*(path - robot)) for body, path in paths.items()}


def paths_of(attempt: Attempt) -> dict[str, np.ndarray]:
    """The positions (2, samples) in the plane of each body that has an x and a y."""
    poses = {frames.canonical(name): values for name, values in attempt.signals.items()}
    bodies = [name.removesuffix(".x") for name in poses if name.endswith(".x") and "@" not in name]
    return {body: np.array([poses[f"{body}.x"], poses[f"{body}.y"]]) for body in bodies if f"{body}.y" in poses}


def _features(attempts: Sequence[Attempt]) -> np.ndarray:
    """Standardised summaries (attempts, features), scaled so that an unknown taste is fairly sure of most pairs."""
    series = [traits(each) for each in attempts]
    names = [name for name in series[0] if all(name in each for each in series)]
    rows = []
    for attempt, own in zip(attempts, series, strict=True):
        rows.append([attempt.duration, attempt.label or 0])
        for name in names:
            phases = np.interp(np.linspace(0, attempt.duration, _PHASES + 2)[1:], attempt.t, own[name])
            rows[-1] += [own[name].min(), own[name].max(), own[name].mean(), *phases]
    table = np.array(rows)
    return (table - table.mean(axis=0)) / (table.std(axis=0) + 1e-9) * 3 / np.sqrt(table.shape[1])
