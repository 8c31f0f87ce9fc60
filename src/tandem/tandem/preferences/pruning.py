"""Structural pruning (Algorithm 1) and the log-transform (equations 4 and 5)."""

from dataclasses import replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tandem.preferences.tree import Floats, Forest, Indices, offsets


@njit(cache=True)
def _follow(start: Indices, child: Indices, useful: NDArray[np.bool_], reached: NDArray[np.bool_]) -> None:
    for node in range(len(reached) - 1, -1, -1):
        for edge in range(start[node], start[node + 1]):
            useful[edge] &= reached[node]
            reached[child[edge]] |= useful[edge]


def prune(forest: Forest) -> Forest:
    """Drop each child whose robustness differs in sign from its parent's: no weights can make it the deciding one.

    An infinite child of a finite parent goes too, and so does everything under a root that is zero or infinite.
    """
    parent = forest.parent
    sign = np.where(np.isfinite(forest.value), np.sign(forest.value), 0)
    useful = sign[parent] * sign[forest.child] > 0
    reached = np.zeros(len(sign), bool)
    reached[forest.roots] = True
    _follow(forest.start, forest.child, useful, reached)
    number = (np.cumsum(reached) - 1).astype(np.int32)
    return Forest(
        sense=forest.sense[reached],
        value=forest.value[reached],
        start=offsets(number[parent[useful]], int(reached.sum())),
        child=number[forest.child[useful]],
        slot=forest.slot[useful],
        roots=number[forest.roots],
    )


def log_transform(pruned: Forest) -> Forest:
    """The forest of log |robustness|, in which weights add.

    Every node of a pruned tree has its root's sign. Where that is negative, minima and maxima change places.
    """
    with np.errstate(divide="ignore"):
        return replace(pruned, sense=pruned.sense * np.sign(pruned.value), value=np.log(np.abs(pruned.value)))


def deciding_slots(transformed: Forest, v: Floats) -> tuple[Floats, Floats]:
    """The roots' values under log-weights `v`, and how many of them each slot decides: the gradient of their sum."""
    value, padded = transformed.evaluate(v, logarithmic=True), np.append(v, 0.0)
    counts = np.zeros(len(padded))
    _descend(transformed.start, transformed.child, transformed.slot, transformed.roots, value, padded, counts)
    return value[transformed.roots], counts[:-1]


@njit(cache=True)
def _descend(
    start: Indices, child: Indices, slot: Indices, roots: Indices, value: Floats, v: Floats, counts: Floats
) -> None:
    for node in roots:
        while start[node] < start[node + 1]:
            edge = start[node]
            while edge + 1 < start[node + 1] and v[slot[edge]] + value[child[edge]] != value[node]:
                edge += 1
            counts[slot[edge]] += 1
            node = child[edge]
