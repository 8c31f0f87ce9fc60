"""Which parts of the formula, and which moments, decide a person's scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tandem import stl
from tandem.attempts import Attempt
from tandem.preferences.layout import Group
from tandem.preferences.pruning import deciding_slots, log_transform, prune
from tandem.preferences.tree import grow
from tandem.preferences.weights import Weights


@dataclass(frozen=True, eq=False)
class Importance:
    """For each slot of the weights, the share of attempts whose score is decided through it.

    A weight's size alone says little. It depends on the units of what it multiplies, and under a minimum it is the
    small weight, not the large one, that decides the score of a trace which satisfies the formula.
    """

    weights: Weights
    shares: np.ndarray

    @classmethod
    def of(cls, weights: Weights, attempts: Sequence[Attempt]) -> "Importance":
        """Follow each attempt's score from the root of its tree down to the one sample that gives it."""
        trees = (log_transform(prune(grow(weights.layout, attempt))) for attempt in attempts)
        return cls(weights, np.mean([deciding_slots(tree, np.log(weights.values))[1] for tree in trees], axis=0))

    def within(self, group: Group) -> np.ndarray:
        """The shares of one group's slots."""
        return self.shares[group.first : group.slots.stop]

    def parts(self, group: Group) -> list[tuple[stl.Formula, float, float]]:
        """The operands of an `and` or `or`, each with its share and its weight, the most important first."""
        rows = zip(group.operator.children, self.within(group).tolist(), self.weights.of(group).tolist(), strict=True)
        return sorted(rows, key=lambda row: -row[1])

    def moments(self, group: Group) -> tuple[float, float]:
        """The shortest span of a temporal operator's `times` that holds four fifths of its share."""
        before = np.append(0.0, np.cumsum(self.within(group)))
        stops = np.searchsorted(before, before[:-1] + 0.8 * before[-1] - 1e-9)
        first = int(np.argmin(np.where(stops <= group.size, stops - np.arange(group.size), np.inf)))
        return float(group.times[first]), float(group.times[stops[first] - 1])
