"""A short list of "if the scene is so, move so" rules that maximises the estimated success.

The first rule whose selection holds applies. Starting from one rule, or from the rules being refined, the best change
is made for as long as the posterior is fairly sure that it helps. That is what sets the size of the tree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tandem import stl
from tandem.advice.success.motions import Motion
from tandem.attempts.attempt import Array

CONFIDENCE = 0.95
"""A change must add something in this share of the posterior draws."""
LEAST_SCENES = 8
_DIRECTIONS = 8


@dataclass(frozen=True, eq=False)
class Rule:
    """`holds` marks the scenes that satisfy the selection, whether or not an earlier rule takes them."""

    selection: stl.Formula
    holds: np.ndarray
    motion: Motion


Policy = tuple[Rule, ...]


@dataclass(frozen=True, eq=False)
class Cut:
    """A direction in the plane of one body's start, and each scene's place along it."""

    signals: tuple[str, ...]
    normal: Array
    values: Array

    @classmethod
    def around(cls, signals: tuple[str, ...], starts: Array) -> list["Cut"]:
        """Evenly spread directions, for starts of shape (scenes, 2)."""
        angles = np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS
        normals = np.column_stack([np.cos(angles), np.sin(angles)]).round(3) + 0.0
        return [cls(signals, normal, starts @ normal) for normal in normals]

    def below(self, low: float, high: float) -> tuple[stl.Formula, np.ndarray]:
        """The half-plane that ends at the roundest number between two values, and the scenes in it."""
        middle = (low + high) / 2
        level = next((each for digits in range(1, 9) if low < (each := round(middle, digits)) < high), middle)
        region = stl.Polytope(self.signals, (tuple(self.normal),), (float(level),))
        return stl.Always(region.formula, stl.Interval(0, 0)), self.values <= level


def cells(policy: Policy) -> list[np.ndarray]:
    """The scenes that each rule takes."""
    left, taken = np.ones(len(policy[0].holds), bool), []
    for rule in policy:
        taken.append(left & rule.holds)
        left = left & ~rule.holds
    return taken


def value(policy: Policy) -> Array:
    """Posterior draws of the success rate over all scenes. The last rule must take whatever is left."""
    totals = [rule.motion.chances[cell].sum(axis=0) for rule, cell in zip(policy, cells(policy), strict=True)]
    return np.sum(totals, axis=0) / len(policy[0].holds)


def better(policy: Policy, than: Policy, least: float) -> bool:
    """Whether a change is worth making. The estimate is rough, so it must gain `least` and half an attempt's worth."""
    gain = value(policy) - value(than)
    return bool(gain.mean() >= least + 0.5 / len(policy[0].holds) and (gain > 0).mean() >= CONFIDENCE)


def improve(policy: Policy, motions: Sequence[Motion], cuts: Sequence[Cut], most: int, least: float) -> Policy:
    """Change a rule's motion, or give part of its scenes a rule of their own, while that is worth it."""
    means = np.column_stack([each.chances.mean(axis=1) for each in motions])
    while True:
        changes = [*_swaps(policy, motions, means), *(_splits(policy, motions, means, cuts) * (len(policy) < most))]
        worthwhile = [each for each in changes if better(each, policy, least)]
        if not worthwhile:
            return policy
        # One more rule must also be worth it beside the best change that adds none.
        same = max((each for each in worthwhile if len(each) == len(policy)), key=_mean, default=policy)
        policy = max((same, *(each for each in worthwhile if better(each, same, least))), key=_mean)


def _mean(policy: Policy) -> float:
    return float(value(policy).mean())


def _swaps(policy: Policy, motions: Sequence[Motion], means: Array) -> Iterator[Policy]:
    for index, (rule, cell) in enumerate(zip(policy, cells(policy), strict=True)):
        best = motions[int(means[cell].sum(axis=0).argmax())]
        yield (*policy[:index], replace(rule, motion=best), *policy[index + 1 :])


def _splits(policy: Policy, motions: Sequence[Motion], means: Array, cuts: Sequence[Cut]) -> list[Policy]:
    """For each rule and direction, the best threshold, from one sort. The rest keeps its motion, or gets its best."""
    found = []
    for index, (rule, cell) in enumerate(zip(policy, cells(policy), strict=True)):
        for cut in cuts if cell.sum() >= 2 * LEAST_SCENES else ():
            order = np.flatnonzero(cell)[np.argsort(cut.values[cell])]
            values, below = cut.values[order], means[order].cumsum(axis=0)
            above = below[-1] - below
            scores = below.max(axis=1) + above.max(axis=1)
            places = np.arange(LEAST_SCENES - 1, len(order) - LEAST_SCENES)
            places = places[values[places + 1] - values[places] > 1e-6]
            if len(places):
                at = places[scores[places].argmax()]
                selection, holds = cut.below(float(values[at]), float(values[at + 1]))
                part = Rule(stl.all_of((rule.selection, selection)), rule.holds & holds, motions[below[at].argmax()])
                for rest in (rule, replace(rule, motion=motions[above[at].argmax()])):
                    found.append((*policy[:index], part, rest, *policy[index + 1 :]))
    return found
