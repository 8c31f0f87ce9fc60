"""A tree whose variables are affine in the inputs, and the compiled passes over it that the search repeats."""

from typing import NamedTuple

import numpy as np
from numba import njit

from tandem.planning.tree import AND, LEAF, OR, Tree

TOLERANCE = 1e-8
"""How far below zero a leaf may be and still hold."""

FREE, REQUIRED, EXCLUDED = 0, 1, -1
"""What a branch of the search has decided about a node."""


class Program(NamedTuple):
    """Find inputs `lower <= u <= upper` that satisfy `tree` at `z[k] = free[k] + gain[k] @ u`.

    Shapes: `free` (samples, variables), `gain` (samples, variables, inputs). `leverage` holds, for each leaf, the
    norm of its gradient in `u`; use `condense` to compute it.
    """

    tree: Tree
    free: np.ndarray
    gain: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    leverage: np.ndarray


def condense(tree: Tree, free: np.ndarray, gain: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> Program:
    """Put a program together."""
    return Program(tree, free, gain, lower, upper, _leverage(tree, gain @ gain.transpose(0, 2, 1)))


@njit(cache=True)
def _leverage(tree: Tree, gram: np.ndarray) -> np.ndarray:
    norms = np.zeros(len(tree.kind))
    for node in range(len(norms)):
        total = 0.0
        for i in range(gram.shape[1]):
            if tree.coefficients[node, i] != 0.0:
                for j in range(gram.shape[1]):
                    total += tree.coefficients[node, i] * gram[tree.step[node], i, j] * tree.coefficients[node, j]
        norms[node] = np.sqrt(total) if total > 0.0 else 0.0
    return norms


@njit(cache=True)
def combine(tree: Tree, values: np.ndarray) -> None:
    """Fill in the inner nodes of `values` from its leaves."""
    kind, first, children = tree.kind, tree.first, tree.children
    for node in range(len(kind)):
        if kind[node] != LEAF:
            sign = 1.0 if kind[node] == OR else -1.0
            best = -np.inf
            for edge in range(first[node], first[node + 1]):
                best = max(best, sign * values[children[edge]])
            values[node] = sign * best if tree.constant[node] > -np.inf else -np.inf


@njit(cache=True, fastmath={"reassoc", "contract"})
def distances(program: Program, u: np.ndarray) -> np.ndarray:
    """For each node, how far `u` is inside it (at least zero), or minus a lower bound on how far `u` must move."""
    tree, gain, free, leverage = program.tree, program.gain, program.free, program.leverage
    z = np.empty(free.shape)
    for k in range(gain.shape[0]):
        for i in range(gain.shape[1]):
            total = free[k, i]
            for j in range(len(u)):
                total += gain[k, i, j] * u[j]
            z[k, i] = total
    kind, step, coefficients, constant = tree.kind, tree.step, tree.coefficients, tree.constant
    values = np.empty(len(kind))
    for node in range(len(kind)):
        if kind[node] == LEAF:
            slack = constant[node]
            for i in range(free.shape[1]):
                slack += coefficients[node, i] * z[step[node], i]
            if leverage[node] == 0.0:
                values[node] = np.inf if slack >= -TOLERANCE else -np.inf
            else:
                values[node] = 0.0 if abs(slack) <= TOLERANCE else slack / leverage[node]
    combine(tree, values)
    return values


@njit(cache=True)
def violations(tree: Tree, values: np.ndarray, marks: np.ndarray) -> tuple[np.ndarray, int, float]:
    """What is wrong with the point that has these `distances`, under `marks`, which gain all that they imply.

    Returns the rows to enforce (a leaf's index, or its complement `~index` for an excluded leaf that holds), the
    most violated required OR (or -1), and a lower bound on how far the point must move.
    """
    kind, first, children = tree.kind, tree.first, tree.children
    rows = np.empty(len(kind), np.int64)
    count, branch, worst, far = 0, -1, 0.0, 0.0
    for node in range(len(kind) - 1, -1, -1):
        if marks[node] == REQUIRED:
            value = values[node]
            if kind[node] == AND:
                for edge in range(first[node], first[node + 1]):
                    if marks[children[edge]] == EXCLUDED:
                        far = np.inf
                    marks[children[edge]] = REQUIRED
            elif value < 0.0 and kind[node] == LEAF:
                rows[count] = node
                count += 1
            elif value < 0.0:
                value = -np.inf
                for edge in range(first[node], first[node + 1]):
                    if marks[children[edge]] != EXCLUDED:
                        value = max(value, values[children[edge]])
                if value <= worst:  # Ties go to the inner OR, which may be what an outer one waits for.
                    branch, worst = node, value
            far = max(far, -value)
        elif marks[node] == EXCLUDED and kind[node] == LEAF and 0.0 < values[node] < np.inf:
            rows[count] = ~node
            count += 1
    return rows[:count], branch, far


@njit(cache=True)
def commit(tree: Tree, values: np.ndarray, marks: np.ndarray, earliest: bool) -> None:
    """Require one child of every required OR: the best by `values` or, if `earliest`, the first that holds."""
    for node in range(len(tree.kind) - 1, -1, -1):
        if marks[node] == REQUIRED:
            best = -1
            for edge in range(tree.first[node], tree.first[node + 1]):
                child = tree.children[edge]
                if tree.kind[node] == AND:
                    marks[child] = REQUIRED
                elif best < 0 or (
                    values[child] > values[best]
                    and not (earliest and values[best] >= 0.0 and tree.step[best] < tree.step[child])
                ):
                    best = child
            if best >= 0:
                marks[best] = REQUIRED


@njit(cache=True)
def halfspaces(program: Program, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`A` and `b` such that `A @ u <= b` enforces `rows`, which are numbered as in `violations`.

    Each row of `A` has unit length, or is zero.
    """
    tree, gain = program.tree, program.gain
    matrix, bound = np.zeros((len(rows), gain.shape[2])), np.empty(len(rows))
    for row in range(len(rows)):
        leaf, sign = (rows[row], 1.0) if rows[row] >= 0 else (~rows[row], -1.0)
        k = tree.step[leaf]
        if program.leverage[leaf] > 0.0:
            sign /= program.leverage[leaf]
        bound[row] = sign * tree.constant[leaf]
        for i in range(gain.shape[1]):
            factor = sign * tree.coefficients[leaf, i]
            if factor != 0.0:
                bound[row] += factor * program.free[k, i]
                for j in range(gain.shape[2]):
                    matrix[row, j] -= factor * gain[k, i, j]
    return matrix, bound


def unmarked(tree: Tree) -> np.ndarray:
    """The marks before any decision: only the root is required."""
    marks = np.zeros(tree.size, np.int8)
    marks[-1] = REQUIRED
    return marks
