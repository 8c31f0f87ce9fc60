"""The one tree builder, which grows (Algorithm 1) and refines (Algorithm 5) by any criterion."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tandem.advice.tree import Advice, Leaf, Node, Tree
from tandem.errors import TandemError
from tandem.stl import TRUE, Formula

MAX_ADVICES = 6
Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Branch:
    """A place in the tree that is still to be decided.

    `rows` index the criterion's attempts. `path` holds the formulas on the way here, and `period` is the paper's L.
    `previous` is the subtree that stood here before, when refining. `state` is the criterion's own.
    """

    rows: Rows
    path: Advice
    period: int = 0
    previous: Tree | None = None
    state: Any = None


@dataclass(frozen=True, eq=False)
class Split:
    """A node to be, and the attempts for each child.

    When the limit on advices binds, splits are made in order of `gain`, and one that does not fit becomes
    `otherwise`. The left child's period is `period + 1` and the right child's `period` (by default the branch's).
    `previous` and `states` go to the left and the right child; by default `previous` is the old node's children.
    """

    motion: Formula
    selection: Formula
    left: Rows
    right: Rows
    exclusive: bool = True
    gain: float = 0.0
    otherwise: Leaf = Leaf(False)  # noqa: RUF009 (a leaf is immutable)
    period: int | None = None
    previous: tuple[Tree | None, Tree | None] | None = None
    states: tuple[Any, Any] = (None, None)


class Criterion(Protocol):
    """Holds one leg's attempts, and says what belongs at each branch."""

    @property
    def size(self) -> int:
        """The number of attempts."""
        ...

    def decide(self, branch: Branch) -> Leaf | Split:
        """End the branch, or split it. When refining, `branch.previous` is what stood here."""
        ...


def grow(criterion: Criterion, previous: Tree | None = None, max_advices: int = MAX_ADVICES) -> Tree:
    """Build a tree of at most `max_advices` advices, best split first; given a `previous` tree, refine that."""
    if max_advices < 1:
        raise TandemError(f"the number of advices is limited to {max_advices}; the limit must be 1 or more")
    root = Branch(np.arange(criterion.size), Advice(TRUE, TRUE), previous=previous)
    decided = {"": criterion.decide(root)}
    waiting = [(root, decided[""])]
    count = int(_ending(decided[""]).success)
    while splits := [(branch, split) for branch, split in waiting if isinstance(split, Split)]:
        # An old node goes first, so that a refinement never gives up old advice to make room for new.
        branch, split = max(splits, key=lambda each: (isinstance(each[0].previous, Node), each[1].gain))
        waiting.remove((branch, split))
        children = [(child, _decide(criterion, child)) for child in _children(branch, split)]
        added = sum(_ending(decision).success for _, decision in children) - split.otherwise.success
        if count + added > max_advices:
            decided[branch.path.path] = split.otherwise
            continue
        count += added
        waiting += children
        decided |= {child.path.path: decision for child, decision in children}
    return _assemble(decided, "")


def _decide(criterion: Criterion, branch: Branch) -> Leaf | Split:
    return criterion.decide(branch) if branch.path.possible else Leaf(False)


def _ending(decision: Leaf | Split) -> Leaf:
    return decision.otherwise if isinstance(decision, Split) else decision


def _children(branch: Branch, split: Split) -> tuple[Branch, Branch]:
    old = branch.previous
    previous = split.previous or ((old.left, old.right) if isinstance(old, Node) else (None, None))
    period = branch.period if split.period is None else split.period
    left = branch.path.left_of(split.motion, split.selection)
    right = branch.path.right_of(split.motion, split.selection, split.exclusive)
    return (
        Branch(split.left, left, period + 1, previous[0], split.states[0]),
        Branch(split.right, right, period, previous[1], split.states[1]),
    )


def _assemble(decided: dict[str, Leaf | Split], path: str) -> Tree:
    here = decided[path]
    if isinstance(here, Leaf):
        return here
    left, right = _assemble(decided, path + "L"), _assemble(decided, path + "R")
    if left == right == Leaf(False):
        return left
    return Node(here.motion, here.selection, left, right, here.exclusive)
