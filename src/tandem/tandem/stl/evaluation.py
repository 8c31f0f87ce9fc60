"""Robustness, its bounds and verdicts, for a whole trace or batch."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tandem.stl.formula import Formula, Span, Verdict, Window
from tandem.stl.semantics import CUT, LOWER, UPPER, Semantics
from tandem.stl.trace import Clock, SignalError, Trace

# Up to this many values in all, the results of subformulas are kept in case they occur twice.
_REMEMBERED = 250_000
_TILE = 2**16
_VERDICTS = (Verdict.UNDECIDED, Verdict.SATISFIED, Verdict.VIOLATED)


def robustness(formula: Formula, trace: Trace) -> np.ndarray:
    """See `Formula.robustness`."""
    return trace.shaped(_evaluate(formula, trace, (CUT,))[0])


def bounds(formula: Formula, trace: Trace) -> tuple[np.ndarray, np.ndarray]:
    """See `Formula.bounds`."""
    lower, upper = _evaluate(formula, trace, (LOWER, UPPER))
    return trace.shaped(lower), trace.shaped(upper)


def verdict(formula: Formula, trace: Trace) -> Any:
    """See `Formula.verdict`."""
    lower, upper = _evaluate(formula, trace, (LOWER, UPPER), boolean=True)
    index = (lower[:, 0] > 0) + 2 * (upper[:, 0] < 0)
    return _VERDICTS[index[0]] if len(trace.shape) == 1 else np.array(_VERDICTS)[index].reshape(trace.shape[:-1])


def strict_arithmetic() -> np.errstate:
    """The context that `Semantics` runs in: arithmetic may reach infinity, but NaN is an error."""
    return np.errstate(invalid="raise", divide="ignore", over="ignore", under="ignore")


def _evaluate(formula: Formula, trace: Trace, sides: tuple[int, ...], boolean: bool = False) -> list[np.ndarray]:
    """(rows, n) for each side. Adding zero turns -0.0 into 0.0, and gives the caller an array of its own."""
    with strict_arithmetic():
        if trace.rows * trace.clock.n > _TILE:
            return list(_tile_by_tile(formula, trace, sides, boolean))
        value = _semantics(formula, trace, sides, boolean).value
        return [value(formula, side) + 0.0 for side in sides]


def _tile_by_tile(formula: Formula, trace: Trace, sides: tuple[int, ...], boolean: bool) -> np.ndarray:
    """For large inputs, so that intermediate results stay in the cache."""
    # Once it has freed a block this large, glibc reuses each tile's memory instead of mapping it afresh.
    np.empty(16 * _TILE)
    results = np.empty((len(sides), trace.rows, trace.clock.n))
    try:
        for tile, kept, target in _tiles(formula, trace, results):
            value = _semantics(formula, tile, sides, boolean).value
            for k, side in enumerate(sides):
                np.add(value(formula, side)[:, kept], 0.0, out=target[k])
    except SignalError:
        Semantics(trace.refuse_nan(), boolean, False).value(formula)  # Names the place in the whole input.
        raise
    return results


def _semantics(formula: Formula, trace: Trace, sides: tuple[int, ...], boolean: bool) -> Semantics:
    affordable = trace.rows * trace.clock.n * formula.size <= _REMEMBERED
    return Semantics(trace.refuse_nan(), boolean, affordable and (len(sides) > 1 or formula.repeats))


def _tiles(formula: Formula, trace: Trace, results: np.ndarray) -> Iterator[tuple[Trace, slice, np.ndarray]]:
    """Parts of the input, the samples of each that have all they need inside it, and where their results go."""
    n = trace.clock.n
    step = math.ceil(_TILE / n)
    for row in range(0, trace.rows, step):
        some, start = trace.some(slice(row, row + step)), 0
        while start < n:
            low, stop, high = _stretch(formula, some, start)
            tile = some if high - low == n else some.part(low, high)
            yield tile, slice(start - low, stop - low), results[:, row : row + step, start:stop]
            start = stop


def _stretch(formula: Formula, trace: Trace, start: int) -> tuple[int, int, int]:
    """Where a tile for the samples from `start` begins, stops being exact, and ends. Margins are a small share."""
    n, length = trace.clock.n, _TILE
    while trace.padding is None and start + 1.25 * length <= n:
        low, high = _needed(formula, trace.clock, start, start + length)
        if high - low <= 1.25 * length:
            return low, start + length, high
        length *= 4
    return _needed(formula, trace.clock, start, n)[0] if start else 0, n, n


def _needed(formula: Formula, clock: Clock, start: int, stop: int) -> tuple[int, int]:
    """The range of one trace's samples that the results from `start` to before `stop` can depend on."""
    if isinstance(formula, Window | Span):
        # One sample more shows that a window is complete.
        if clock.t is None:
            steps = formula.interval.steps(clock.dt, clock.n)[1] + 1
            start, stop = (start - steps, stop) if formula.past else (start, stop + steps)
        else:
            times, reach = clock.t[0], formula.interval.reach[2]
            reach += 2 * clock.slack * (reach + max(abs(times[0]), abs(times[-1])))
            if formula.past:
                start = int(times.searchsorted(times[start] - reach))
            else:
                stop = int(times.searchsorted(times[stop - 1] + reach)) + 1
        start, stop = max(start, 0), min(stop, clock.n)
    low, high = start, stop
    for child in formula.children:
        if child.children:
            first, last = _needed(child, clock, start, stop)
            low, high = min(low, first), max(high, last)
    return low, high
