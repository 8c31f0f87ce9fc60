"""Interval reasoning: which nodes are out of reach, which are forced, and what box each variable stays in."""

from typing import NamedTuple

import numpy as np
from numba import njit

from tandem.planning.program import EXCLUDED, FREE, REQUIRED, TOLERANCE
from tandem.planning.tree import AND, LEAF, OR, Tree

# Each derived bound is loosened by this much, so that rounding never rules out a plan.
PADDING = 1e-9
# A bound that moves by less than this starts no further pass.
_PROGRESS = 1e-3
_PASSES = 12


class Boxes(NamedTuple):
    """`low <= z <= high`, each (samples, variables), for all plans that are left."""

    low: np.ndarray
    high: np.ndarray

    def copy(self) -> "Boxes":
        """Boxes that can be narrowed without changing these."""
        return Boxes(self.low.copy(), self.high.copy())

    def span(self, tree: Tree) -> tuple[np.ndarray, np.ndarray]:
        """The least and the greatest value of each leaf."""
        rising, falling = tree.coefficients > 0, tree.coefficients < 0
        low, high = self.low[tree.step], self.high[tree.step]
        least, most = (np.where(rising, a, np.where(falling, b, 0.0)) for a, b in ((low, high), (high, low)))
        return tree.constant + (tree.coefficients * least).sum(1), tree.constant + (tree.coefficients * most).sum(1)


@njit(cache=True, error_model="numpy", forceinline=True)
def _enforce(row: np.ndarray, at: int, sign: float, constant: float, low: np.ndarray, high: np.ndarray, k: int) -> int:
    """Narrow flat boxes by `sign * row[at] @ z[k:] + constant >= 0`. Returns -1 if none is left, 1 on progress."""
    most, open_ended, result = constant + PADDING, -1, 0
    for j in range(row.shape[1]):
        a = sign * row[at, j]
        if a != 0.0:
            term = a * (high[k + j] if a > 0 else low[k + j])
            if term < np.inf:
                most += term
            elif open_ended >= 0:
                return 0
            else:
                open_ended = j
    if open_ended < 0 and most < -TOLERANCE:
        return -1
    for j in range(row.shape[1]):
        a = sign * row[at, j]
        if a != 0.0 and (open_ended < 0 or open_ended == j):
            edge = -most / a if open_ended == j else (high[k + j] if a > 0 else low[k + j]) - max(most, 0.0) / a
            gained = edge - low[k + j] if a > 0 else high[k + j] - edge
            if gained > 0:
                result = max(result, int(gained > _PROGRESS))
                if a > 0:
                    low[k + j] = edge
                else:
                    high[k + j] = edge
    return result


@njit(cache=True)
def _exclude(tree: Tree, marks: np.ndarray, low: np.ndarray, high: np.ndarray) -> bool:
    """Exclude, from the leaves up, whatever cannot hold. False if that is something required."""
    kind, first, children, coefficients = tree.kind, tree.first, tree.children, tree.coefficients
    width = coefficients.shape[1]
    for node in range(len(kind)):
        if marks[node] == EXCLUDED:
            continue
        if kind[node] == LEAF:
            most, k = tree.constant[node], tree.step[node] * width
            for j in range(width):
                a = coefficients[node, j]
                if a != 0.0:
                    most += a * (high[k + j] if a > 0 else low[k + j])
            dead = most < -TOLERANCE
        else:
            dead = kind[node] == OR
            for edge in range(first[node], first[node + 1]):
                if (marks[children[edge]] == EXCLUDED) != dead:
                    dead = not dead
                    break
        if dead:
            if marks[node] == REQUIRED:
                return False
            marks[node] = EXCLUDED
    return True


@njit(cache=True)
def _require(tree: Tree, marks: np.ndarray, low: np.ndarray, high: np.ndarray) -> int:
    """Require, from the root down, whatever has no alternative, and narrow by the leaves. Returns as `_enforce`."""
    kind, first, children, coefficients = tree.kind, tree.first, tree.children, tree.coefficients
    result = 0
    for node in range(len(kind) - 1, -1, -1):
        if marks[node] != REQUIRED:
            continue
        if kind[node] == LEAF:
            k = tree.step[node] * coefficients.shape[1]
            change = _enforce(coefficients, node, 1.0, tree.constant[node], low, high, k)
            if change < 0:
                return -1
            result = max(result, change)
            continue
        alive, last = 0, -1
        for edge in range(first[node], first[node + 1]):
            if marks[children[edge]] != EXCLUDED:
                alive, last = alive + 1, children[edge]
                if kind[node] == AND:
                    marks[last] = REQUIRED
        if alive == 1:
            marks[last] = REQUIRED
    return result


@njit(cache=True)
def propagate(tree: Tree, dynamics: np.ndarray, marks: np.ndarray, boxes: Boxes, fresh: bool) -> bool:
    """Add to `marks` and `boxes` what follows from them. False if they contradict each other.

    `dynamics` has a row for each equation that holds at every step: `row @ (z[k], z[k + 1]) = 0`. Boxes that
    are not `fresh` are known to agree with them already.
    """
    steps, width = boxes.low.shape[0] - 1, boxes.low.shape[1]
    low, high = boxes.low.reshape(-1), boxes.high.reshape(-1)
    for count in range(_PASSES):
        if not _exclude(tree, marks, low, high):
            return False
        progress = _require(tree, marks, low, high)
        if progress < 0 or (progress == 0 and not (fresh and count == 0)):
            return progress == 0
        for sweep in range(2 * steps):
            k = sweep if sweep < steps else 2 * steps - 1 - sweep
            for equation in range(2 * len(dynamics)):
                if _enforce(dynamics, equation // 2, 1.0 - 2 * (equation % 2), 0.0, low, high, k * width) < 0:
                    return False
    return _exclude(tree, marks, low, high)


def probe(tree: Tree, dynamics: np.ndarray, marks: np.ndarray, boxes: Boxes, node: int) -> bool:
    """Try an alternative, and exclude it if it leads to a contradiction. False if then no plan is left."""
    trial = marks.copy()
    trial[node] = REQUIRED
    if propagate(tree, dynamics, trial, boxes.copy(), False):
        return True
    marks[node] = EXCLUDED
    return propagate(tree, dynamics, marks, boxes, False)


def alternatives(tree: Tree, marks: np.ndarray) -> np.ndarray:
    """The undecided children of ORs that say more than one inequality, earliest first."""
    nodes = np.unique(tree.children[np.repeat((tree.kind == OR) & (marks != EXCLUDED), np.diff(tree.first))])
    nodes = nodes[(marks[nodes] == FREE) & (tree.kind[nodes] == AND)]
    return nodes[np.argsort(tree.step[nodes], kind="stable")]
