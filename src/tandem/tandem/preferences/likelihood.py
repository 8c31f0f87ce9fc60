"""How likely a person's answers are, if a weighting is their taste."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from scipy.special import expit

from tandem.preferences.comparisons import Comparisons
from tandem.preferences.tree import Floats, Indices

PEOPLE = ((4, 0.06), (8, 0.04), (16, 0.03), (64, 0.03), (1000, 0.08))
"""Kinds of people, from vague to exact: the log-odds that they put their best attempt above their worst, and the
chance of a slip however plain the choice is."""
TIE = 0.2
"""The chance given to an answer about two attempts that a weighting scores alike. Under 1/2, since a tie is wrong."""


def chance(lead: np.ndarray, sharpness: np.ndarray | float, slip: np.ndarray | float) -> np.ndarray:
    """That a person prefers an attempt which, in their own order, is ahead of the other by this share of all."""
    return slip + (1 - 2 * slip) * expit(sharpness * lead)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """People err mostly between attempts that are close in their own order. How much is inferred with their taste."""

    answers: Comparisons
    traces: int

    def __call__(self, scores: Floats) -> Floats:
        """The log-likelihood, up to a constant, of each row of `scores` (weightings, traces)."""
        given = self.answers
        leads = _leads(scores, np.argsort(scores, axis=1), given.high, given.low, given.count)
        return np.logaddexp.reduce(leads @ self._table, axis=1)

    @cached_property
    def _table(self) -> Floats:
        """The log-chance (leads, kinds of people) of one answer."""
        table = chance(np.linspace(-1, 1, 2 * self.traces + 1)[:, None], *np.transpose(PEOPLE))
        table[self.traces] = TIE
        # The n (n - 1) / 2 pairs of a ranking hold only about n answers' worth of evidence.
        high, low = self.answers.high, self.answers.low
        return np.log(table) * min(1.0, len(np.union1d(high, low)) / max(len(high), 1))


@njit(cache=True, nogil=True)
def _leads(scores: Floats, order: np.ndarray, high: Indices, low: Indices, count: Floats) -> Floats:
    """For each weighting, how many answers have their preferred trace -n, ..., n places ahead of the other."""
    n = scores.shape[1]
    found, place = np.zeros((len(scores), 2 * n + 1)), np.zeros(n, np.int64)
    for row in range(len(scores)):
        first = 0
        for k in range(1, n + 1):
            if k == n or scores[row, order[row, k]] != scores[row, order[row, first]]:
                for tied in range(first, k):
                    place[order[row, tied]] = (first + k - 1) // 2
                first = k
        for k in range(len(high)):
            found[row, n + place[high[k]] - place[low[k]]] += count[k]
    return found
