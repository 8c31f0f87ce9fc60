"""Problem 1: a formula, its pruned trees on some attempts, and which answers about them weights can affect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tandem import stl
from tandem.attempts import Attempt
from tandem.errors import TandemError
from tandem.preferences.comparisons import Comparisons
from tandem.preferences.layout import LOG_LIMIT, Layout
from tandem.preferences.pruning import log_transform, prune
from tandem.preferences.search import Search
from tandem.preferences.tree import LEAF, Floats, grow, join
from tandem.preferences.walk import GAP


@dataclass(frozen=True, eq=False)
class Problem:
    """`robustness` is each attempt's without weights, and `leaves` holds that of its predicates, before pruning."""

    attempts: Sequence[Attempt]
    search: Search
    robustness: Floats
    leaves: Sequence[Floats]

    @classmethod
    def of(cls, formula: stl.Formula | str, attempts: Sequence[Attempt]) -> "Problem":
        """Grow, prune and log-transform the tree of each attempt."""
        if not attempts:
            raise TandemError("there are no attempts to learn from")
        layout = Layout.of(formula, attempts)
        if not layout.size:
            raise TandemError(f"`{layout.formula}` has no weights to learn; they belong to and, or, G, F and U")
        pruned, leaves = [], []
        for attempt in attempts:
            tree = grow(layout, attempt)
            pruned.append(prune(tree))
            leaves.append(tree.value[tree.sense == LEAF])
        forest = join(pruned)
        return cls(attempts, Search(layout, log_transform(forest)), forest.value[forest.roots], leaves)

    @property
    def sign(self) -> Floats:
        """The sign that each attempt keeps under any weights, doubled if its robustness is infinite."""
        return np.sign(self.robustness) * (1 + np.isinf(self.robustness))

    def open(self, pairs: np.ndarray) -> NDArray[np.bool_]:
        """Which pairs (preferred, other) some weights might honour, and are not decided by their signs."""
        first, second = self.sign[pairs.T]
        found = (first == second) & (np.abs(first) == 1)
        least, most = (self.search.scores(np.full(self.search.layout.size, end)) for end in (-LOG_LIMIT, LOG_LIMIT))
        high, low = self.oriented(pairs[found])
        found[found] = most[high] - least[low] >= GAP
        found[found] = [not self.dominated(*pair) for pair in pairs[found]]
        return found

    def dominated(self, preferred: int, other: int) -> bool:
        """Whether `other` is at least as robust as `preferred` in every predicate at every moment."""
        ours, theirs = self.leaves[preferred], self.leaves[other]
        if len(ours) != len(theirs) or not (ours <= theirs).all():
            return False
        return np.array_equal(self.attempts[preferred].t, self.attempts[other].t)

    def oriented(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The attempt that should have the greater |robustness|, and the other: of two violations, less is better."""
        high, low = np.where(self.robustness[pairs[:, :1]] > 0, pairs, pairs[:, ::-1]).T
        return high, low

    def comparisons(self, pairs: np.ndarray) -> Comparisons:
        """The `open` pairs, as the optimisers take them."""
        return Comparisons.of(*self.oriented(pairs[self.open(pairs)]))
