"""The robustness computation tree. A subformula at one time is one node however often it is used, so it is a DAG."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tandem import stl
from tandem.attempts import Attempt
from tandem.errors import TandemError
from tandem.preferences.layout import Group, Layout
from tandem.stl.trace import Clock
from tandem.stl.windows import edges

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
MIN, LEAF, MAX = -1.0, 0.0, 1.0
MOST_EDGES = 5_000_000
LANES = 128
"""How many weightings `root_values` evaluates at once."""
_MOST_VALUES = 20_000_000


@dataclass(frozen=True, eq=False)
class Forest:
    """The trees of one formula on several traces, children before parents.

    Node n is the minimum or maximum (`sense`) over its edges `start[n]:start[n + 1]`, or a leaf. Edge e carries the
    value of `child[e]` with the weight numbered `slot[e]`; the slot after the layout's last means no weight.
    `value` is every node's robustness when all weights are 1.
    """

    sense: Floats
    value: Floats
    start: Indices
    child: Indices
    slot: Indices
    roots: Indices

    @property
    def parent(self) -> Indices:
        """The node that each edge belongs to."""
        return np.repeat(np.arange(len(self.sense), dtype=np.int32), np.diff(self.start))

    def evaluate(self, weights: Floats, logarithmic: bool = False) -> Floats:
        """Every node's value. Weights multiply (equation 1), or add if the forest is `logarithmic` (equation 4)."""
        padded = np.append(weights, 0.0 if logarithmic else 1.0)
        return _evaluate(self.sense, self.value.copy(), self.start, self.child, self.slot, padded, logarithmic)

    def root_values(self, v: Floats) -> Floats:
        """The roots (weightings, roots) of a logarithmic forest under many log-weights, in single precision."""
        nodes = np.diff(self.roots, prepend=-1).max()
        lanes = int(np.clip(_MOST_VALUES // nodes, 1, LANES))
        found = []
        for block in np.split(v, range(lanes, len(v), lanes)):
            weights = np.zeros((v.shape[1] + 1, len(block)), np.float32)
            weights[:-1] = block.T
            scratch, roots = (np.empty((rows, len(block)), np.float32) for rows in (nodes, len(self.roots)))
            _evaluate_many(
                self.sense, self.value, self.start, self.child, self.slot, self.roots, weights, scratch, roots
            )
            found.append(roots.T)
        return np.vstack(found, dtype=float)


@njit(cache=True, nogil=True)
def _evaluate(
    sense: Floats, value: Floats, start: Indices, child: Indices, slot: Indices, weights: Floats, add: bool
) -> Floats:
    for node in range(len(sense)):
        if sense[node] == 1 or sense[node] == -1:
            best = -np.inf
            for edge in range(start[node], start[node + 1]):
                weight, operand = weights[slot[edge]], value[child[edge]]
                best = max(best, sense[node] * (weight + operand if add else weight * operand))
            value[node] = sense[node] * best
    return value


@njit(cache=True, nogil=True, _nrt=False, fastmath={"nnan"})
def _evaluate_many(
    sense: Floats,
    leaf: Floats,
    start: Indices,
    child: Indices,
    slot: Indices,
    roots: Indices,
    v: NDArray[np.float32],
    value: NDArray[np.float32],
    found: NDArray[np.float32],
) -> None:
    """One tree at a time, so that it stays in the cache, and all the columns of `v` at once, so that it vectorises."""
    # Adding zero stops the compiler from making each store conditional, which is several times slower.
    first, lanes, zero = 0, v.shape[1], np.float32(0)
    for tree, root in enumerate(roots):
        for node in range(first, root + 1):
            here = value[node - first]
            initial = np.float32(leaf[node] if sense[node] == LEAF else -sense[node] * np.inf)
            for k in range(lanes):
                here[k] = initial
            for edge in range(start[node], start[node + 1]):
                operand, weight = value[child[edge] - first], v[slot[edge]]
                if sense[node] > 0:
                    for k in range(lanes):
                        here[k] = max(here[k], weight[k] + operand[k]) + zero
                else:
                    for k in range(lanes):
                        here[k] = min(here[k], weight[k] + operand[k]) + zero
        for k in range(lanes):
            found[tree, k] = value[root - first, k]
        first = root + 1


def offsets(keys: NDArray[np.integer], count: int) -> Indices:
    """Where each of the keys 0 to count - 1 begins, and the last one ends, once `keys` is sorted."""
    return np.append(0, np.cumsum(np.bincount(keys, minlength=count))).astype(np.int32)


def join(forests: Sequence[Forest]) -> Forest:
    """One forest of all the trees, in order."""
    nodes = np.cumsum([0, *(len(each.sense) for each in forests)], dtype=np.int32)
    links = np.cumsum([0, *(len(each.child) for each in forests)], dtype=np.int32)
    return Forest(
        sense=np.concatenate([each.sense for each in forests]),
        value=np.concatenate([each.value for each in forests]),
        start=np.concatenate([*(each.start[:-1] + links[k] for k, each in enumerate(forests)), links[-1:]]),
        child=np.concatenate([each.child + nodes[k] for k, each in enumerate(forests)]),
        slot=np.concatenate([each.slot for each in forests]),
        roots=np.concatenate([each.roots + nodes[k] for k, each in enumerate(forests)]),
    )


def grow(layout: Layout, attempt: Attempt) -> Forest:
    """The tree of the layout's formula at the attempt's first sample."""
    builder = _Builder(layout, attempt)
    root = builder.add(layout.formula, np.zeros(1, int))[:1]
    sense, value, degree, child, slot = (np.concatenate(column) for column in zip(*builder.parts, strict=True))
    start = np.append(0, np.cumsum(degree))
    tree = Forest(sense, value, *(each.astype(np.int32) for each in (start, child, slot, root)))
    return replace(tree, value=tree.evaluate(np.ones(layout.size)))


_NONE = np.zeros(0, int)


class _Builder:
    """Adds the nodes of each subformula for all the samples at which it is needed at once."""

    def __init__(self, layout: Layout, attempt: Attempt) -> None:
        self.attempt, self.unweighted = attempt, layout.size
        self.groups: Iterator[Group] = iter(layout.groups)
        self.parts: list[tuple[np.ndarray, ...]] = []
        self.count = 0

    def add(self, formula: stl.Formula, samples: np.ndarray) -> np.ndarray:
        """The formula's node at each sample of the trace, valid at `samples`."""
        if isinstance(formula, stl.Named):
            return self.add(formula.operand, samples)
        if isinstance(formula, stl.Junction) and formula.operands:
            slots = list(next(self.groups).slots)
            operands = [self.add(operand, samples)[samples] for operand in formula.operands]
            nodes = self._combine(_sense(formula), operands, slots)
        elif isinstance(formula, stl.Window):
            nodes = self._window(formula, samples)
        elif isinstance(formula, stl.Span):
            nodes = self._until(formula, samples)
        else:
            nodes = self._append(LEAF, np.zeros(len(samples), int), value=_robustness(formula, self.attempt)[samples])
        by_sample = np.zeros(len(self.attempt.t), int)
        by_sample[samples] = nodes
        return by_sample

    def _window(self, formula: stl.Window, samples: np.ndarray) -> np.ndarray:
        slots = next(self.groups).sample_slots(self.attempt.t)
        near, far = self._reach(formula, samples)
        if formula.interval.bounded or len(samples) < 2:
            place, seen = self._spread(formula, samples, near, far)
            operand = self.add(formula.operand, _covered(seen))
            weight = slots[place if formula.interval.bounded else seen]
            return self._append(_sense(formula), far - near, operand[seen], weight)
        # An endless window is its first sample and the next window, so a chain from the far end serves them all.
        seen = np.arange(len(slots))[:: 1 if formula.past else -1][: (far - near).max()]
        operand = self.add(formula.operand, _covered(seen))
        chain = np.column_stack([self.count + np.arange(len(seen)), operand[seen]])
        weight = np.column_stack([np.full(len(seen), self.unweighted), slots[seen]])
        links = self._append(_sense(formula), 2 * (np.arange(len(seen) + 1) > 0), chain.ravel(), weight.ravel())
        return links[far - near]

    def _until(self, formula: stl.Span, samples: np.ndarray) -> np.ndarray:
        """max over t' of min(w1[t'] held(t'), w2[t'] right(t')), where held is the running minimum of left."""
        sides = [next(self.groups).sample_slots(self.attempt.t) for _ in range(2)]
        near, far = self._reach(formula, samples)
        distance, seen = self._spread(formula, samples, np.zeros_like(far), far)
        place, later = distance - np.repeat(near, far), np.flatnonzero(distance)
        left = self.add(formula.left, _covered(seen[later - 1]))
        right = self.add(formula.right, _covered(seen[place >= 0]))
        if formula.left.children:
            chain = np.column_stack([self.count + later - 1, left[seen[later - 1]]])
            held = self._append(-_sense(formula), 2 * (distance > 0), chain.ravel())
        else:
            # Without weights below it, the running minimum is just one of the leaves, and most of its uses repeat.
            values = np.append(_sense(formula) * _robustness(formula.left, self.attempt), np.inf)
            order = np.argsort(values, kind="stable")
            rank = np.where(distance > 0, np.argsort(order)[np.roll(seen, 1)], len(order) - 1)
            restart = len(order) * np.cumsum(distance == 0)
            leaves = np.append(left, self._append(-_sense(formula), np.zeros(1, int)))
            held = leaves[order[np.minimum.accumulate(rank - restart) + restart]]
        held, seen, place = held[place >= 0], seen[place >= 0], place[place >= 0]
        index, n = place if formula.interval.bounded else seen, len(self.attempt.t)
        _, first, shared = np.unique((held * n + seen) * n + index, return_index=True, return_inverse=True)
        both = self._combine(
            -_sense(formula), [held[first], right[seen[first]]], [each[index[first]] for each in sides]
        )
        return self._append(_sense(formula), far - near, both[shared])

    def _reach(self, formula: stl.Window | stl.Span, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many samples away each window begins, and ends (exclusive), in the operator's direction."""
        clock = Clock(len(self.attempt.t), t=self.attempt.t[None])
        index = clock.n - 1 - samples if formula.past else samples
        starts, stops = edges(clock.mirrored() if formula.past else clock, formula.interval)
        return starts[0, index] - index, np.maximum(starts, stops)[0, index] - index

    def _spread(
        self, formula: stl.Window | stl.Span, samples: np.ndarray, near: np.ndarray, far: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each sample of each window in turn: its place in the window, and its index in the trace."""
        count = far - near
        if count.sum() > MOST_EDGES:
            raise TandemError(
                f"{self.attempt}: `{formula}` is needed at {len(samples)} samples, which makes a tree too large to "
                "learn on; give the operator a shorter interval, or record fewer samples a second"
            )
        place = np.arange(count.sum()) - np.repeat(np.cumsum(count) - count, count)
        return place, np.repeat(samples, count) + (-1 if formula.past else 1) * (place + np.repeat(near, count))

    def _combine(self, sense: float, operands: list[np.ndarray], slots: list) -> np.ndarray:
        children = np.column_stack(operands)
        slot = np.broadcast_to(np.column_stack(slots), children.shape)
        return self._append(sense, np.full(len(children), len(operands)), children.ravel(), slot.ravel())

    def _append(
        self,
        sense: float,
        degree: np.ndarray,
        child: np.ndarray = _NONE,
        slot: np.ndarray | None = None,
        value: np.ndarray | None = None,
    ) -> np.ndarray:
        slot = np.full(len(child), self.unweighted) if slot is None else slot
        value = np.zeros(len(degree)) if value is None else value
        self.parts.append((np.full(len(degree), sense), value, degree, child, slot))
        self.count += len(degree)
        return np.arange(self.count - len(degree), self.count)


def _covered(samples: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.bincount(samples))


def _sense(formula: stl.Junction | stl.Window | stl.Span) -> float:
    return MIN if formula.universal else MAX


def _robustness(formula: stl.Formula, attempt: Attempt) -> Floats:
    try:
        return formula.robustness(attempt.select(formula.signals), t=attempt.t)
    except stl.SignalError as error:
        raise TandemError(f"{attempt}: {error}") from error
