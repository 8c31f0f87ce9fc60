"""The local search: a Metropolis walk over log-weights that re-evaluates only the nodes a move can change.

Work is counted in edges and answers visited, never in seconds, so a result does not depend on the machine.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint32
from numpy.typing import NDArray

from tandem.preferences.layout import LOG_LIMIT
from tandem.preferences.tree import Floats, Indices

GAP = 1e-9
"""The least difference of log robustness that the walk counts as a preference, well above rounding error."""

# No kernel here allocates, and counting references to so many arrays would take most of the time.
kernel = njit(cache=True, nogil=True, _nrt=False, error_model="numpy", fastmath={"reassoc", "arcp", "nsz"})


class Wiring(NamedTuple):
    """A log-transformed forest with its edges indexed by parent, by slot and by child, and the slots that may move.

    Each row of `moves` is a range of slots, which gets its `share` of the work.
    """

    sense: Floats
    roots: Indices
    start: Indices
    parent: Indices
    child: Indices
    slot: Indices
    slot_start: Indices
    by_slot: Indices
    child_start: Indices
    by_child: Indices
    moves: Indices
    share: Floats


class Goal(NamedTuple):
    """What the walk minimises: the cost of the answers, plus sum(size * v^2) + sum(roughness[1:] * diff(v)^2).

    Answer k wants root `high[k]` above root `low[k]`, and was given `repeats[k]` times. If it is wrong, each time
    costs 1, and up to 1 more for how wrong it is. A share `aim` of moves is aimed at wrong answers.
    The walk stops once no more than `floor` are wrong.
    """

    high: Indices
    low: Indices
    repeats: Floats
    aim: float
    floor: float
    size: Floats
    roughness: Floats


class State(NamedTuple):
    """Where the walk is, and the `best` place it has been, with the `least` wrong; the rest is its scratch space.

    `v` ends in a zero for unweighted edges. `stale` has a bit for each node, and `undo_*` logs the last move.
    """

    v: Floats
    value: Floats
    best: Floats
    least: Floats
    spent: Floats
    scores: Floats
    gaps: Floats
    deciding: Indices
    stale: NDArray[np.int64]
    undo_v: Floats
    undo_node: Indices
    undo_edge: Indices
    undo_value: Floats


@kernel
def _cost(goal: Goal, scores: Floats, gaps: Floats) -> tuple[float, float]:
    """The cost of the answers, and how many are wrong."""
    spread, wrong, distance = 1e-12, 0.0, 0.0
    for k in range(len(gaps)):
        gaps[k] = scores[uint32(goal.high[k])] - scores[uint32(goal.low[k])]
    for k in range(len(gaps)):
        spread += abs(gaps[k]) / len(gaps)
        wrong += goal.repeats[k] * (gaps[k] < GAP)
    for k in range(len(gaps)):
        distance += goal.repeats[k] * (gaps[k] < GAP) * abs(gaps[k]) / (abs(gaps[k]) + spread)
    return wrong + distance, wrong


@kernel
def _penalty(goal: Goal, v: Floats, first: int, last: int) -> float:
    """The terms of the penalty that involve v[first:last]."""
    total = 0.0
    for k in range(first, last + 1):
        total += goal.size[k] * v[k] ** 2 + goal.roughness[k] * (v[k] - v[k - 1]) ** 2
    return total


@kernel
def _propagate(net: Wiring, state: State, first: int, last: int) -> tuple[int, int]:
    """Update the stale nodes and those that v[first:last] affects, children first. Returns their count and the work."""
    v, value, deciding, stale = state.v, state.value, state.deciding, state.stale
    edges, begin, end = net.by_slot, net.slot_start[first], net.slot_start[last]
    word, changes, work = 0, 0, len(stale) // 8
    while True:
        work += end - begin
        for k in range(begin, end):
            edge = uint32(edges[uint32(k)])
            node = uint32(net.parent[edge])
            offer = v[uint32(net.slot[edge])] + value[uint32(net.child[edge])]
            if deciding[node] == edge or net.sense[node] * (offer - value[node]) > 0:
                stale[node >> 6] |= 1 << (node & 63)
        while stale[uint32(word)] == 0:
            word += 1
            if word == len(stale):
                return changes, work
        node = uint32(64 * word + trailing_zeros(stale[word]))
        stale[word] &= stale[word] - 1
        before, sense, best = value[node], net.sense[node], -np.inf
        state.undo_node[changes], state.undo_edge[changes], state.undo_value[changes] = node, deciding[node], before
        for k in range(net.start[node], net.start[node + 1]):
            offer = sense * (v[uint32(net.slot[uint32(k)])] + value[uint32(net.child[uint32(k)])])
            if offer > best:
                best, deciding[node], value[node] = offer, k, sense * offer
        changes, work = changes + 1, work + 4 + net.start[node + 1] - net.start[node]
        edges, begin = net.by_child, net.child_start[node]
        end = net.child_start[node + 1] if value[node] != before else begin


@kernel
def _below(count: int) -> int:
    return int(np.random.random() * count)


@kernel
def _aim(net: Wiring, goal: Goal, state: State) -> tuple[int, float]:
    """A slot on a path that decides some wrong answer, or could, and a change to it that might put that one right."""
    k = _below(len(goal.high))
    for _ in range(len(goal.high)):
        k = (k + 1) % len(goal.high)
        gap = state.scores[goal.high[k]] - state.scores[goal.low[k]]
        if gap < GAP:
            break
    direction = 1.0 if _below(2) else -1.0
    node = net.roots[goal.high[k] if direction > 0 else goal.low[k]]
    needed, slot, change, seen = abs(gap) + 1e-4, 0, 0.0, 0
    while net.start[node + 1] > net.start[node]:
        edge = state.deciding[node]
        if net.sense[node] == direction and _below(2):
            edge = net.start[node] + _below(net.start[node + 1] - net.start[node])
            needed += abs(state.v[net.slot[edge]] + state.value[net.child[edge]] - state.value[node])
        if net.slot[edge] < len(state.v) - 1:
            seen += 1
            if not _below(seen):
                slot, change = net.slot[edge], direction * needed
        node = net.child[edge]
    return slot, change * (1 + np.exp(-6 * np.random.random()))


@kernel
def _move(net: Wiring, goal: Goal, state: State, row: int) -> tuple[int, int, float]:
    """Add a tent of random place, width and height to the log-weights. Returns its ends, and the penalty's rise."""
    if np.random.random() < goal.aim:
        first, height = _aim(net, goal, state)
        last, centre, width = first + 1, first, 1.0
    else:
        first, last = net.moves[row, 0], net.moves[row, 1]
        centre = first + _below(last - first)
        width = (2.0 * (last - first)) ** np.sqrt(np.random.random()) if _below(10) else 1e9
        first, last = max(first, centre - int(width)), min(last, centre + int(width) + 1)
        height = 8 * (np.random.random() - 0.5) * np.exp(-6 * np.random.random() ** 2)
    before, v = _penalty(goal, state.v, first, last), state.v
    for k in range(first, last):
        state.undo_v[k] = v[k]
        v[k] = min(max(v[k] + height * (1 - abs(k - centre) / width), -LOG_LIMIT), LOG_LIMIT)
    return first, last, _penalty(goal, v, first, last) - before


@kernel
def _read_roots(net: Wiring, state: State) -> bool:
    moved = False
    for k in range(len(net.roots)):
        moved |= state.scores[k] != state.value[uint32(net.roots[k])]
        state.scores[k] = state.value[uint32(net.roots[k])]
    return moved


@kernel
def walk(net: Wiring, goal: Goal, state: State, heat: float, effort: int, seed: int) -> None:
    """Walk on at the temperature `heat` until `effort` is spent, or to the floor."""
    np.random.seed(seed)
    slots = len(state.v) - 1
    _propagate(net, state, slots, slots)
    _read_roots(net, state)
    cost, wrong = _cost(goal, state.scores, state.gaps)
    while True:
        if wrong < state.least[0]:
            state.least[0] = wrong
            for k in range(slots):
                state.best[k] = state.v[k]
        if wrong <= goal.floor or effort <= 0:
            return
        row = 0
        for k in range(len(state.spent)):
            row = k if state.spent[k] < state.spent[row] else row
        first, last, rise = _move(net, goal, state, row)
        allowed = -heat * np.log(1 - np.random.random()) - rise
        changes, work, new_cost, new_wrong = 0, 0, np.inf, wrong
        # A move whose penalty alone outweighs several answers is hopeless, and is not worth evaluating.
        if allowed > -min(cost, 4.0):
            (changes, work), new_cost = _propagate(net, state, first, last), cost
            if _read_roots(net, state):
                new_cost, new_wrong = _cost(goal, state.scores, state.gaps)
                work += len(state.gaps)
        if new_cost - cost <= allowed:
            cost, wrong = new_cost, new_wrong
        else:
            for k in range(changes):
                node = uint32(state.undo_node[k])
                state.deciding[node], state.value[node] = state.undo_edge[k], state.undo_value[k]
            for k in range(first, last):
                state.v[k] = state.undo_v[k]
            _read_roots(net, state)
        work += 100 + last - first + len(net.roots)
        state.spent[row] += work / net.share[row]
        effort -= work
