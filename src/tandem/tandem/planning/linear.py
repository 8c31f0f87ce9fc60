"""The search's subproblem for L1 effort."""

import math

import numpy as np
from numba import njit

from tandem.planning.program import Program
from tandem.planning.search import Relaxed, Rows, Unsolved
from tandem.planning.simplex import Tableau, limits_of, minimise, slack_basis
from tandem.planning.tree import AND, LEAF


class Linear:
    """Minimise the sum of |u| over some of a program's rows, starting from the parent's tableau."""

    def __init__(self, program: Program) -> None:
        self._limits = limits_of(program)
        self._fresh = slack_basis(self._limits)

    def rise(self, distance: float) -> float:
        """Nothing is sure: the optimum can slide along a face at no cost."""
        return 0.0

    def floors(self, program: Program, point: Relaxed, nodes: np.ndarray, _: np.ndarray, cutoff: float) -> np.ndarray:
        """The least cost under each node's own inequalities, and the rows that are tight at `point`."""
        return _floors(program, self._limits, point.basis or self._fresh, point.cost, nodes, cutoff)

    def solve(self, program: Program, parent: Relaxed, rows: Rows, cutoff: float) -> Relaxed | None:
        """The optimum, or None if no point costs less than `cutoff`."""
        listed = np.fromiter(rows, np.int64, len(rows))
        for start in (parent.basis or self._fresh, self._fresh):
            cost, inputs, tableau = minimise(program, self._limits, start, listed, cutoff)
            if not math.isnan(cost):
                return Relaxed(inputs, cost, tableau) if cost < cutoff else None
        raise Unsolved("rounding left a subproblem's optimum unproved")


@njit(cache=True)
def _floors(
    program: Program, limits: np.ndarray, start: Tableau, cost: float, nodes: np.ndarray, cutoff: float
) -> np.ndarray:
    tree = program.tree
    floors, stack, leaves = np.empty(len(nodes)), np.empty(len(tree.kind), np.int64), np.empty(len(tree.kind), np.int64)
    seen = np.zeros(len(tree.kind), np.int64)
    for index in range(len(nodes)):
        stack[0], depth, count = nodes[index], 1, 0
        while depth:
            depth -= 1
            node = stack[depth]
            if tree.kind[node] == LEAF and program.leverage[node] > 0:
                leaves[count] = node
                count += 1
            elif tree.kind[node] == AND:
                for edge in range(tree.first[node], tree.first[node + 1]):
                    if seen[tree.children[edge]] <= index:
                        seen[tree.children[edge]], stack[depth] = index + 1, tree.children[edge]
                        depth += 1
        least = minimise(program, limits, start, leaves[:count], cutoff)[0]
        floors[index] = cost if np.isnan(least) else least
    return floors
