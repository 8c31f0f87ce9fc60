"""Answers as the optimisers see them: which root must lie above which, and the cycles that no weights can honour."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order, connected_components

from tandem.preferences.tree import Floats, Indices

FOLDS = 3


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Distinct answers: trace `high[k]` should have a greater |robustness| than `low[k]`, said `count[k]` times."""

    high: Indices
    low: Indices
    count: Floats

    @classmethod
    def of(cls, high: np.ndarray, low: np.ndarray) -> "Comparisons":
        """Count repeated answers once."""
        rows, count = np.unique(np.column_stack([high, low]).astype(np.int32), axis=0, return_counts=True)
        return cls(rows[:, 0].copy(), rows[:, 1].copy(), count.astype(float))

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Comparisons":
        return Comparisons(self.high[chosen], self.low[chosen], self.count[chosen])

    @property
    def total(self) -> int:
        """How many answers there are, repeats included."""
        return int(self.count.sum())

    def graph(self, values: Floats) -> csr_matrix:
        """A matrix with `values[k]` at (high[k], low[k]), where that is not zero."""
        size = int(max(self.high.max(initial=0), self.low.max(initial=0))) + 1
        kept = values != 0
        return csr_matrix((values[kept], (self.high[kept], self.low[kept])), shape=(size, size))

    @property
    def cycles(self) -> list[list[int]]:
        """Cycles of answers, each as their indices. Every one has an answer that must be given up."""
        return self._packing[0]

    @property
    def unavoidable(self) -> int:
        """A lower bound on the number of answers that any weights get wrong, from cycles that share no answer."""
        return self._packing[1]

    @cached_property
    def _packing(self) -> tuple[list[list[int]], int]:
        index = {pair: k for k, pair in enumerate(zip(self.high.tolist(), self.low.tolist(), strict=True))}
        left, cycles, lost = self.count.copy(), [], 0

        def take(cycle: list[int]) -> None:
            nonlocal lost
            times = left[cycle].min()
            left[cycle] -= times
            lost += int(times)
            cycles.append(cycle)

        for (high, low), k in index.items():
            if high < low and (low, high) in index:
                take([k, index[low, high]])
        while True:
            graph = self.graph(left)
            _, component = connected_components(graph, connection="strong")
            looped = np.flatnonzero((left > 0) & (component[self.high] == component[self.low]))
            if not len(looped):
                return cycles, lost
            cycle, node = [int(looped[0])], int(self.high[looped[0]])
            _, before = breadth_first_order(graph, self.low[looped[0]])
            while before[node] >= 0:
                cycle.append(index[int(before[node]), node])
                node = int(before[node])
            take(cycle[::-1])

    def folds(self) -> list[NDArray[np.bool_]]:
        """Which answers each fold of a cross-validation holds out.

        A fold holds out traces, since in a ranking the other answers imply a held-out pair. Sets of traces that are
        never compared with the rest, such as one race or one pair, are held out whole if there are enough of them.
        """
        _, unit = connected_components(self.graph(self.count), connection="weak")
        if np.bincount(unit[self.high], self.count).max() > 0.6 * self.total:
            unit = np.arange(len(unit))
        used = np.unique([unit[self.high], unit[self.low]])
        fold = np.searchsorted(used, unit) % FOLDS
        held = [(fold[self.high] == k) | (fold[self.low] == k) for k in range(FOLDS)]
        return [each for each in held if each.any() and not each.all()]
