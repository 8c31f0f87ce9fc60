"""The least sum of |u| over some of a program's rows, by a dense dual simplex method.

A subproblem is its parent's with a few more rows, and takes a few pivots: far less work than one call to a general LP
solver. No answer rests on the tableau's rounding, since each is proved from the original rows by weak duality.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from tandem.planning.program import Program, halfspaces

_FEASIBLE, _PIVOT, _PRICE, _PROVED = 1e-11, 1e-9, 1e-11, 1e-8


class Tableau(NamedTuple):
    """A dual feasible basis. With n inputs, variables below 2n are the positive and then the negative parts of `u`,
    and variable `2n + tree.size + row` is the slack of a row. A row that is not tight is left out.

    `variables` and their `values` list the 2n nonbasic ones and then the basic ones. `table[i, j]` is how basic
    variable `i` moves with nonbasic variable `j`, and `prices[j]` is how the cost does.
    """

    table: np.ndarray
    prices: np.ndarray
    variables: np.ndarray
    values: np.ndarray


def limits_of(program: Program) -> np.ndarray:
    """The low and high limits (2, 2n + 1) of the parts of `u`, and then of any slack."""
    sides = program.lower, -program.upper, [0.0], program.upper, -program.lower, [np.inf]
    return np.maximum(np.concatenate(sides), 0.0).reshape(2, -1)


def slack_basis(limits: np.ndarray) -> Tableau:
    """The optimum over no rows."""
    width = limits.shape[1] - 1
    return Tableau(np.empty((0, width)), np.ones(width), np.arange(width), limits[0, :width].copy())


@njit(cache=True)
def minimise(
    program: Program, limits: np.ndarray, start: Tableau, rows: np.ndarray, cutoff: float
) -> tuple[float, np.ndarray, Tableau]:
    """The least cost over `rows` and those that are tight in `start`, with its inputs and its tableau.

    The cost is infinite if no point costs less than `cutoff`, and NaN if rounding left the answer unproved.
    """
    height, width = start.table.shape
    offset, inputs = width + len(program.tree.kind), np.empty(width // 2)
    listed, count = np.empty(len(rows) + height, np.int64), 0
    for place in range(width + len(rows)):
        if place >= width or start.variables[place] >= width:
            listed[count] = start.variables[place] - offset if place < width else rows[place - width]
            count += 1
    matrix, bound = halfspaces(program, listed)
    work = _with_room(start, min(count, len(inputs)) + 1)
    table, prices, variables, values = work
    cost = np.nan
    for _ in range(20 * (width + count)):
        reached, worst = _most_violated(work, height, limits, matrix, bound, inputs)
        if worst < 0 or reached >= cutoff:
            if _dual_bound(program, variables, prices, 1.0) >= min(reached, cutoff) - _PROVED * max(1.0, reached):
                cost = np.inf if reached >= cutoff else reached
            break
        if height == len(table):
            break
        if worst >= height:
            _append(work, height, matrix[worst - height], bound[worst - height], offset + listed[worst - height])
            worst, height = height, height + 1
        direction = _mend(work, height, limits, worst)
        if direction != 0.0:
            ray = np.zeros(width + height)
            _add(ray[:width], table[worst], -direction)
            ray[width + worst] = 1.0
            cost = np.inf if _dual_bound(program, variables, ray, 0.0) > 0 else np.nan
            break
        if variables[width + worst] >= width:
            height -= 1
            variables[width + worst], values[width + worst] = variables[width + height], values[width + height]
            for j in range(width):
                table[worst, j] = table[height, j]
    return cost, inputs, _with_room(Tableau(table[:height], prices, variables, values), height)


@njit(cache=True)
def _with_room(start: Tableau, room: int) -> Tableau:
    """A copy that can hold this many basic variables."""
    height, width = start.table.shape
    table, prices = np.empty((room, width)), np.empty(width)
    variables, values = np.empty(width + room, np.int64), np.empty(width + room)
    for place in range(width + height):
        variables[place], values[place] = start.variables[place], start.values[place]
    for j in range(width):
        prices[j] = start.prices[j]
    for i in range(height):
        for j in range(width):
            table[i, j] = start.table[i, j]
    return Tableau(table, prices, variables, values)


@njit(cache=True)
def _add(target: np.ndarray, source: np.ndarray, factor: float) -> None:
    for j in range(len(target)):
        target[j] += factor * source[j]


@njit(cache=True, fastmath={"reassoc", "contract"})
def _most_violated(
    tableau: Tableau, height: int, limits: np.ndarray, matrix: np.ndarray, bound: np.ndarray, inputs: np.ndarray
) -> tuple[float, int]:
    """Fill in `inputs`. Returns their cost, and the basic variable or `height` plus the row that is worst, or -1."""
    _, _, variables, values = tableau
    n, cost = len(inputs), 0.0
    for j in range(n):
        inputs[j] = 0.0
    for place in range(2 * n + height):
        part = variables[place]
        if part < 2 * n and values[place] != 0.0:
            inputs[part % n] += values[place] if part < n else -values[place]
            cost += values[place]
    worst, most = -1, _FEASIBLE + 1e-15 * cost
    for i in range(height + len(matrix)):
        if i < height:
            part, value = variables[2 * n + i], values[2 * n + i]
            excess = max(limits[0, part] - value, value - limits[1, part])
        else:
            excess = -bound[i - height]
            for j in range(n):
                excess += matrix[i - height, j] * inputs[j]
        if excess > most:
            worst, most = i, excess
    return cost, worst


@njit(cache=True)
def _append(tableau: Tableau, height: int, normal: np.ndarray, bound: float, slack: int) -> None:
    """Make the slack of `normal @ u <= bound` the next basic variable."""
    table, _, variables, values = tableau
    n, line = len(normal), table[height]
    variables[2 * n + height], values[2 * n + height] = slack, bound
    for place in range(2 * n + height):
        part = variables[place]
        slope = -normal[part] if part < n else normal[part - n] if part < 2 * n else 0.0
        values[2 * n + height] += slope * values[place]
        if place < 2 * n:
            line[place] = slope
        elif slope != 0.0:
            _add(line, table[place - 2 * n], slope)


@njit(cache=True, error_model="numpy")
def _mend(tableau: Tableau, height: int, limits: np.ndarray, basic: int) -> float:
    """Pivot a basic variable to its nearer limit. Returns 0, or the direction in which nothing could move it."""
    table, prices, variables, values = tableau
    width, line = len(prices), table[basic]
    kind = min(variables[width + basic], width)
    direction = 1.0 if values[width + basic] < limits[0, kind] else -1.0
    target, flips, entering, pivot = limits[0 if direction > 0 else 1, kind], True, -1, 1.0
    rounding = _FEASIBLE * (1.0 + 10 * abs(target - values[width + basic]))
    # The long step: a variable that reaches its other limit first stays nonbasic there, and the next one is tried.
    while flips:
        entering, least = -1, np.inf
        for j in range(width):
            # Each price is taken as slightly higher than it is, so that a near tie goes to the larger pivot.
            slope = direction * line[j]
            price = max(prices[j] if slope > 0 else -prices[j], 0.0) + _PRICE
            better = abs(slope) > _PIVOT and price < least * abs(slope)
            if better and values[j] != limits[1 if slope > 0 else 0, min(variables[j], width)]:
                entering, least = j, price / abs(slope)
        if entering < 0:
            return direction
        kind, pivot = min(variables[entering], width), line[entering]
        wanted = values[entering] + (target - values[width + basic]) / pivot
        reached = min(max(wanted, limits[0, kind]), limits[1, kind])
        flips = abs((wanted - reached) * pivot) > rounding
        reached = reached if flips else wanted
        for i in range(height):
            values[width + i] += table[i, entering] * (reached - values[entering])
        values[entering] = reached
    for j in range(width):
        line[j] /= -pivot
    line[entering] = 1.0 / pivot
    for i in range(height):
        other = prices if i == basic else table[i]
        factor = other[entering]
        if factor != 0.0:
            other[entering] = 0.0
            _add(other, line, factor)
    variables[entering], variables[width + basic] = variables[width + basic], variables[entering]
    values[entering], values[width + basic] = target, values[entering]
    return 0.0


@njit(cache=True)
def _dual_bound(program: Program, variables: np.ndarray, multipliers: np.ndarray, weight: float) -> float:
    """The least of `weight * sum |u| + y @ (A @ u - b)` within the inputs' bounds, where `y` is the `multipliers` of
    the slacks among `variables`. With a weight of 1 no solution costs less; with 0, a positive value shows that there
    is none."""
    width = 2 * len(program.lower)
    rows, y, count = np.empty(len(multipliers), np.int64), np.empty(len(multipliers)), 0
    for place in range(len(multipliers)):
        if variables[place] >= width and multipliers[place] > 0:
            rows[count], y[count] = variables[place] - width - len(program.tree.kind), multipliers[place]
            count += 1
    matrix, bound = halfspaces(program, rows[:count])
    total, slopes = 0.0, np.zeros(width // 2)
    for i in range(count):
        total -= y[i] * bound[i]
        _add(slopes, matrix[i], y[i])
    for j in range(len(slopes)):
        u = program.lower[j] if slopes[j] > weight else program.upper[j] if slopes[j] < -weight else 0.0
        if abs(u) == np.inf and abs(slopes[j]) < weight + _PROVED:
            u = 0.0
        u = min(max(u, program.lower[j]), program.upper[j])
        total += u * (slopes[j] + (weight if u > 0 else -weight))
    return total
