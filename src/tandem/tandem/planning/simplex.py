"""The least sum of |u| over some of a program's rows, by a dense dual simplex method.

A subproblem is its parent's with a few more rows, and takes a few pivots: far less work than one call to a general LP
solver. No answer rests on the tableau's rounding, since each is proved from the original rows by weak duality.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from tandem.planning.program import Program, halfspaces

_FEASIBLE, _PIVOT, _PRICE, _PROVED = 1e-11, 1e-10, 1e-11, 1e-8


class Tableau(NamedTuple):
    """A dual feasible basis. With n inputs, variables below 2n are the positive and then the negative parts of `u`,
    and variable `2n + tree.size + row` is the slack of a row.

    `variables` and their `values` list the 2n nonbasic ones and then the basic ones. `table[i, j]` is how basic
    variable `i` moves with nonbasic variable `j`; its last row is how the cost does.
    """

    table: np.ndarray
    variables: np.ndarray
    values: np.ndarray


def limits_of(program: Program) -> np.ndarray:
    """The low and high limits (2, 2n + 1) of the parts of `u`, and then of any slack."""
    sides = program.lower, -program.upper, [0.0], program.upper, -program.lower, [np.inf]
    return np.maximum(np.concatenate(sides), 0.0).reshape(2, -1)


def slack_basis(limits: np.ndarray) -> Tableau:
    """The optimum over no rows."""
    width = limits.shape[1] - 1
    return Tableau(np.ones((1, width)), np.arange(width), limits[0, :width].copy())


@njit(cache=True)
def minimise(
    program: Program, limits: np.ndarray, start: Tableau, rows: np.ndarray, cutoff: float
) -> tuple[float, np.ndarray, Tableau]:
    """The least cost over the rows of `start` and `rows`, with its inputs and its tableau.

    The cost is infinite if no point costs less than `cutoff`, and NaN if rounding left the answer unproved.
    """
    tableau = _extended(program, start, rows)
    stuck, cost = _pivots(tableau, limits, cutoff)
    table, variables, values = tableau
    width = table.shape[1]
    inputs = np.zeros(width // 2)
    for place in range(len(variables)):
        if variables[place] < width:
            inputs[variables[place] % len(inputs)] += values[place] * (1 if variables[place] < len(inputs) else -1)
    if stuck >= 0:
        sign = -1.0 if values[width + stuck] < limits[0, min(variables[width + stuck], width)] else 1.0
        cost = np.inf if _dual_bound(program, tableau, stuck, sign, 0.0) > 0 else np.nan
    elif not _dual_bound(program, tableau, len(table) - 1, 1.0, 1.0) >= min(cost, cutoff) - _PROVED * max(1.0, cost):
        cost = np.nan
    return np.inf if cost >= cutoff else cost, inputs, tableau


@njit(cache=True)
def _extended(program: Program, start: Tableau, rows: np.ndarray) -> Tableau:
    """A copy with the rows that it lacks, whose slacks are basic."""
    held, width = len(start.table) - 1, start.table.shape[1]
    offset, n = width + len(program.tree.kind), width // 2
    new, count = np.empty(len(rows), np.int64), 0
    for row in rows:
        absent = True
        for variable in start.variables:
            absent &= variable != offset + row
        if absent:
            new[count] = row
            count += 1
    matrix, bound = halfspaces(program, new[:count])
    table = np.zeros((held + count + 1, width))
    variables, values = np.empty(width + held + count, np.int64), np.empty(width + held + count)
    for place in range(width + held):
        variables[place], values[place] = start.variables[place], start.values[place]
    for i in range(held + 1):
        _add(table[i if i < held else held + count], start.table[i], 1.0)
    for i in range(count):
        slack, target = bound[i], table[held + i]
        for place in range(width + held):
            part = variables[place]
            if part < width:
                slope = -matrix[i, part] if part < n else matrix[i, part - n]
                slack += slope * values[place]
                if place < width:
                    target[place] += slope
                elif slope != 0.0:
                    _add(target, table[place - width], slope)
        variables[width + held + i], values[width + held + i] = offset + new[i], slack
    return Tableau(table, variables, values)


@njit(cache=True)
def _add(target: np.ndarray, source: np.ndarray, factor: float) -> None:
    for j in range(len(target)):
        target[j] += factor * source[j]


@njit(cache=True, error_model="numpy")
def _pivots(tableau: Tableau, limits: np.ndarray, cutoff: float) -> tuple[int, float]:
    """Pivot until all basic variables are within their limits, or the cost reaches `cutoff`.

    Returns the basic variable that nothing can bring there, or -1; and the cost, which is NaN if the pivots cycle.
    """
    table, variables, values = tableau
    height, width = len(table) - 1, table.shape[1]
    prices = table[height]
    for _ in range(20 * len(variables)):
        leaving, target, worst, cost = -1, 0.0, _FEASIBLE, 0.0
        for place in range(len(variables)):
            cost += values[place] if variables[place] < width else 0.0
        for i in range(height):
            kind = min(variables[width + i], width)
            nearest = min(max(values[width + i], limits[0, kind]), limits[1, kind])
            if abs(nearest - values[width + i]) > worst:
                leaving, target, worst = i, nearest, abs(nearest - values[width + i])
        if leaving < 0 or cost >= cutoff:
            return -1, cost
        row = table[leaving]
        # The long step: a variable that reaches its other limit before the row is mended stays nonbasic there.
        while True:
            missing = target - values[width + leaving]
            entering = _cheapest(tableau, limits, leaving, 1.0 if missing > 0 else -1.0)
            if entering < 0:
                return leaving, cost
            kind, wanted = min(variables[entering], width), values[entering] + missing / row[entering]
            reached = min(max(wanted, limits[0, kind]), limits[1, kind])
            flips = abs((wanted - reached) * row[entering]) > _FEASIBLE
            reached = reached if flips else wanted
            for i in range(height):
                values[width + i] += table[i, entering] * (reached - values[entering])
            values[entering] = reached
            if not flips:
                break
        pivot = row[entering]
        for j in range(width):
            row[j] /= -pivot
        row[entering] = 1.0 / pivot
        for i in range(height + 1):
            factor = table[i, entering]
            if i != leaving and factor != 0.0:
                table[i, entering] = 0.0
                _add(table[i], row, factor)
        variables[entering], variables[width + leaving] = variables[width + leaving], variables[entering]
        values[entering], values[width + leaving] = target, values[entering]
    return -1, np.nan


@njit(cache=True, error_model="numpy")
def _cheapest(tableau: Tableau, limits: np.ndarray, basic: int, direction: float) -> int:
    """The nonbasic variable that moves a basic one in this direction at the least cost, or -1.

    Each price is taken as slightly higher than it is, so that a near tie goes to the larger pivot.
    """
    table, variables, values = tableau
    width = table.shape[1]
    best, least = -1, np.inf
    for j in range(width):
        slope = direction * table[basic, j]
        price = max(table[-1, j] if slope > 0 else -table[-1, j], 0.0) + _PRICE
        if abs(slope) > _PIVOT and price < least * abs(slope):
            if values[j] != limits[1 if slope > 0 else 0, min(variables[j], width)]:
                best, least = j, price / abs(slope)
    return best


@njit(cache=True)
def _dual_bound(program: Program, tableau: Tableau, line: int, sign: float, weight: float) -> float:
    """The least of `weight * sum |u| + y @ (A @ u - b)` within the inputs' bounds, for the multipliers `y` in a line
    of the table. With a weight of 1 no solution costs less; with 0, a positive value shows that there is none."""
    table, variables, _ = tableau
    width = table.shape[1]
    rows, multipliers, count = np.empty(width + 1, np.int64), np.empty(width + 1), 0
    for place in range(width + (line < len(table) - 1)):
        variable, y = (variables[place], sign * table[line, place]) if place < width else (variables[width + line], 1.0)
        if variable >= width and y > 0:
            rows[count], multipliers[count] = variable - width - len(program.tree.kind), y
            count += 1
    matrix, bound = halfspaces(program, rows[:count])
    total, slopes = 0.0, np.zeros(width // 2)
    for i in range(count):
        total -= multipliers[i] * bound[i]
        _add(slopes, matrix[i], multipliers[i])
    for j in range(len(slopes)):
        u = program.lower[j] if slopes[j] > weight else program.upper[j] if slopes[j] < -weight else 0.0
        if abs(u) == np.inf and abs(slopes[j]) < weight + _PROVED:
            u = 0.0
        u = min(max(u, program.lower[j]), program.upper[j])
        total += u * (slopes[j] + (weight if u > 0 else -weight)) if u != 0.0 else 0.0
    return total
