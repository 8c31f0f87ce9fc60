"""Branch on the most violated disjunction.

Each subproblem is convex, in the inputs only, and holds just the rows that some earlier point violated. Its optimum
either satisfies the whole tree, or violates an OR, whose alternatives become the next subproblems.
"""

import heapq
import itertools
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from tandem.planning.program import EXCLUDED, REQUIRED, Program, distances, unmarked, violations
from tandem.planning.simplex import Tableau
from tandem.planning.tree import LEAF, OR

Rows = frozenset[int]
"""Numbered as in `violations`."""

GAP = 1e-7
"""A plan must be better by this share to count as better."""

# Bytes of waiting branches beyond which the search goes depth-first, which adds no more.
_MEMORY = 100e6
_TIGHT = 0.03
_NO_ROWS: Rows = frozenset()


class Unsolved(ArithmeticError):
    """A subproblem's solver failed, so nothing is known about its branch."""


class Relaxed(NamedTuple):
    """The optimum of a subproblem, with the basis from which its children are solved, if its solver keeps one."""

    inputs: np.ndarray
    cost: float
    basis: Tableau | None = None


class Relaxation(Protocol):
    """A solver for the subproblems."""

    def solve(self, program: Program, parent: Relaxed, rows: Rows, cutoff: float) -> Relaxed | None:
        """The optimum over `rows`, which include the parent's, or None if no point costs less than `cutoff`."""

    def floors(
        self, program: Program, point: Relaxed, nodes: np.ndarray, distances: np.ndarray, cutoff: float
    ) -> np.ndarray:
        """A lower bound on the cost if each of these nodes, at these `distances` from the point, were required."""

    def rise(self, distance: float) -> float:
        """The least that the cost grows when the optimum has to move this far."""


@dataclass
class Budget:
    """The work that is left: subproblems, which makes a run repeatable, and a `time.perf_counter` deadline."""

    nodes: float = math.inf
    deadline: float = math.inf

    def spend(self) -> bool:
        """Take one subproblem, if there is one left."""
        self.nodes -= 1
        return self.nodes >= 0 and time.perf_counter() < self.deadline


class _Branch(NamedTuple):
    """A solved subproblem, with the alternatives of its most violated OR, and a lower bound on the cost of each."""

    point: Relaxed
    rows: Rows
    marks: bytes
    alternatives: list[int]
    bounds: list[float]

    @property
    def size(self) -> int:
        """About how many bytes it keeps in memory."""
        return len(self.marks) + (self.point.basis.table.nbytes if self.point.basis else 0) + 2000


Arrange = Callable[[np.ndarray], np.ndarray]
Narrow = Callable[[np.ndarray], bool]


class Search:
    """One search over a program. Between solutions the caller may ask it to `improve_on` them.

    `narrow` adds to a subproblem's marks whatever follows from them, and returns False if they cannot hold.
    `arrange`, given an OR's alternatives, nearest first, picks those to try and their order; that proves nothing, but
    finds one kind of plan soon. After each dive the search returns to the lowest bound, unless it is `depth_first`.
    """

    def __init__(
        self,
        program: Program,
        relaxation: Relaxation,
        budget: Budget,
        narrow: Narrow | None = None,
        arrange: Arrange | None = None,
        depth_first: bool = False,
    ) -> None:
        self.program, self.cutoff = program, math.inf
        self.complete = False
        """Whether every branch has been ruled out, which proves the last solution best, or that there is none."""
        self._relaxation, self._budget, self._narrow, self._arrange = relaxation, budget, narrow, arrange
        self._depth_first, self._failed = depth_first, False
        self._shared: set[int] = set()
        self._always = unmarked(program.tree)
        violations(program.tree, np.zeros(program.tree.size), self._always)
        self._origin = np.clip(0.0, program.lower, program.upper)

    def improve_on(self, cost: float) -> None:
        """From now on, look only for plans that cost less."""
        self.cutoff = min(self.cutoff, cost - GAP * max(1.0, cost))

    def within(self, marks: np.ndarray, near: np.ndarray) -> Relaxed | None:
        """The optimum under marks that leave no OR open, such as the choices of the inputs `near`, whose tight rows
        are enforced from the start."""
        if not self._budget.spend():
            return None
        values = distances(self.program, near)
        tight = np.flatnonzero((values < _TIGHT) & (marks == REQUIRED) & (self.program.tree.kind == LEAF))
        if len(tight) and values[tight].min() == -math.inf:
            return None
        found = self._explore(None, self._enforce(_NO_ROWS, tight), marks)
        return found if isinstance(found, Relaxed) else None

    def solutions(self) -> Iterator[Relaxed]:
        """Points that satisfy the tree, each cheaper than `cutoff` was when it was found."""
        waiting: list[tuple[float, int, _Branch | None, int]] = []
        order = itertools.count(0, -1)
        parent: _Branch | None = None
        index = 0
        while self._budget.spend():
            result = self._child(parent, index)
            if isinstance(result, Relaxed):
                yield result
                result = None
            if parent and index + 1 < len(parent.alternatives):
                deep = self._depth_first or len(waiting) * parent.size > _MEMORY
                rank = -1.0 if deep else parent.bounds[index + 1]
                heapq.heappush(waiting, (rank, next(order), parent, index + 1))
            parent, index = result, 0
            while parent is None or parent.bounds[index] >= self.cutoff:
                if not waiting:
                    self.complete = not self._failed
                    return
                _, _, parent, index = heapq.heappop(waiting)

    def _child(self, parent: _Branch | None, index: int) -> Relaxed | _Branch | None:
        if parent is None:
            return self._explore(None, _NO_ROWS, self._always.copy())
        marks = np.frombuffer(parent.marks, np.int8).copy()
        # Plans that satisfy an earlier alternative belong to that alternative's branch.
        if index and not self._arrange:
            marks[parent.alternatives[:index]] = EXCLUDED
        marks[parent.alternatives[index]] = REQUIRED
        return self._explore(parent.point, parent.rows, marks)

    def _explore(self, point: Relaxed | None, rows: Rows, marks: np.ndarray) -> Relaxed | _Branch | None:
        if self._narrow and not self._narrow(marks):
            return None
        try:
            return self._tighten(point or Relaxed(self._origin, 0.0), rows, marks)
        except Unsolved:
            self._failed = True
            return None

    def _tighten(self, point: Relaxed, rows: Rows, marks: np.ndarray) -> Relaxed | _Branch | None:
        """Add the rows that the point violates until it violates none."""
        program = self.program
        for _ in range(program.tree.size + 2):
            values = distances(program, point.inputs)
            if values[-1] >= 0:
                return point
            violated, branch, far = violations(program.tree, values, marks)
            if far == math.inf or point.cost + self._relaxation.rise(far) >= self.cutoff:
                return None
            if not len(violated):
                return self._branch(point, rows, marks, branch, values)
            rows = self._enforce(rows, violated)
            solved = self._relaxation.solve(program, point, rows | self._shared, self.cutoff)
            if solved is None:
                return None
            if solved.cost == point.cost and np.array_equal(solved.inputs, point.inputs):
                break
            point = solved
        raise Unsolved("the subproblem's optimum violates its own rows")

    def _enforce(self, rows: Rows, violated: np.ndarray) -> Rows:
        """Add rows to a branch's own, or, if they hold in every branch, to those that all share."""
        own: set[int] = set()
        for row in violated.tolist():
            (self._shared if row >= 0 and self._always[row] == REQUIRED else own).add(row)
        return rows | own

    def _branch(self, point: Relaxed, rows: Rows, marks: np.ndarray, node: int, values: np.ndarray) -> _Branch | None:
        alternatives = self._alternatives(node, marks, values)
        if not len(alternatives):
            return None
        away = -values[alternatives]
        floors = self._relaxation.floors(self.program, point, alternatives, away, self.cutoff).tolist()
        bounds = dict(zip(alternatives.tolist(), floors, strict=True))
        alternatives = alternatives[np.lexsort((away, floors))]
        order = (self._arrange(alternatives) if self._arrange else alternatives).tolist()
        return _Branch(point, rows, marks.tobytes(), order, [bounds[each] for each in order]) if order else None

    def _alternatives(self, node: int, marks: np.ndarray, values: np.ndarray) -> np.ndarray:
        """An OR's open children, with those that are ORs themselves replaced by their own."""
        tree = self.program.tree
        children = tree.below(node)
        children = children[(marks[children] != EXCLUDED) & (values[children] > -np.inf)]
        if OR not in tree.kind[children].tolist():
            return children
        nested = tree.kind[children] == OR
        inner = (self._alternatives(child, marks, values) for child in children[nested])
        return np.unique(np.concatenate([children[~nested], *inner]))
