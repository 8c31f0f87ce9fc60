"""A formula that classifies any separable prefixes perfectly (advisory paper, Theorems 1 and 2)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from tandem.errors import TandemError
from tandem.stl import formula as f
from tandem.stl.expression import Signal
from tandem.stl.interval import BOUND_SLACK, Interval
from tandem.stl.rewrite import all_of, any_of
from tandem.stl.trace import Trace

Prefix = tuple[ArrayLike, f.Signals]


class InseparableError(TandemError):
    """Two prefixes that agree for as long as both last. `pair` holds their indices: (desired, undesired)."""

    pair: tuple[int, int]


def separate(desired: Sequence[Prefix], undesired: Sequence[Prefix]) -> f.Formula:
    """A formula that each desired prefix strongly satisfies and each undesired one strongly violates.

    A prefix is (t, signals), and only the signals that all have are used. The result is the paper's or of ands,
    without the terms that the others make needless. It fits these prefixes and is not meant to generalise.
    """
    prefixes = [*desired, *undesired]
    if not desired or not undesired:
        return f.Truth(bool(desired))
    names = [name for name in prefixes[0][1] if all(name in signals for _, signals in prefixes)]
    good, bad = _Batch(desired, names), _Batch(undesired, names)
    clauses, uncovered = [], np.ones(len(desired), bool)
    while uncovered.any():
        i, terms, admitted = int(uncovered.argmax()), [], np.ones(len(undesired), bool)
        while admitted.any():
            j = int(admitted.argmax())
            terms.append(_distinguish(good.traces[i], bad.traces[j], (i, j)))
            admitted &= bad.verdicts(terms[-1]) != f.Verdict.VIOLATED
            admitted[j] = False
        clauses.append(all_of(terms))
        uncovered &= good.verdicts(clauses[-1]) != f.Verdict.SATISFIED
        uncovered[i] = False
    return any_of(clauses)


class _Batch:
    """Prefixes one by one, and padded to one length."""

    def __init__(self, prefixes: Sequence[Prefix], names: list[str]) -> None:
        self.traces = [Trace.of(names, signals, t=t).refuse_nan() for t, signals in prefixes]
        self._lengths = np.array([each.clock.n for each in self.traces])
        self._t = self._padded([each.clock.times() for each in self.traces])
        self._signals = {name: self._padded([each.values[name] for each in self.traces]) for name in names}

    def verdicts(self, formula: f.Formula) -> np.ndarray:
        return formula.verdict(self._signals, t=self._t, lengths=self._lengths)

    def _padded(self, rows: list[np.ndarray]) -> np.ndarray:
        return np.array([np.pad(row[0], (0, self._lengths.max() - row.size)) for row in rows])


def _distinguish(good: Trace, bad: Trace, pair: tuple[int, int]) -> f.Formula:
    """Theorem 1: a threshold halfway between the two, where they are farthest apart."""
    ours, theirs = _comparable_samples(good, bad)
    gaps = {name: good.values[name][0, ours] - bad.values[name][0, theirs] for name in good.values}
    name = max(gaps, key=lambda each: np.abs(gaps[each]).max(), default=None)
    if name is None or not gaps[name].any():
        error = InseparableError(
            f"no formula separates desired trace {pair[0]} from undesired trace {pair[1]} (counting from 0): "
            "they agree for as long as both last"
        )
        error.pair = pair
        raise error
    k = np.abs(gaps[name]).argmax()
    mine, other = good.values[name][0, ours[k]], bad.values[name][0, theirs[k]]
    middle = (mine + other) / 2 if (mine + other) / 2 != other else mine
    predicate = Signal(name) >= middle if mine > other else Signal(name) <= middle
    my_time, other_time = _elapsed(good)[ours[k]], _elapsed(bad)[theirs[k]]
    # Either prefix may end here, so the one whose sample is earlier must decide without waiting for the window to end.
    operator = f.Always if my_time >= other_time else f.Eventually
    return operator(predicate, Interval(min(my_time, other_time), max(my_time, other_time)))


def _comparable_samples(good: Trace, bad: Trace) -> tuple[np.ndarray, np.ndarray]:
    """Indices of the pairs of samples, one from each, that a window can hold with no other."""
    ours, theirs = _elapsed(good), _elapsed(bad)
    rounding = max(_slack(good), _slack(bad))
    found = []
    for side in (0, 1):
        nearest = np.clip(np.searchsorted(theirs, ours - rounding) - side, 0, len(theirs) - 1)
        low, high = np.minimum(ours, theirs[nearest]) - rounding, np.maximum(ours, theirs[nearest]) + rounding
        alone = [np.searchsorted(t, high, "right") - np.searchsorted(t, low) == 1 for t in (ours, theirs)]
        usable = np.flatnonzero(alone[0] & alone[1])
        found.append((usable, nearest[usable]))
    return np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found])


def _elapsed(trace: Trace) -> np.ndarray:
    return trace.clock.elapsed()[0]


def _slack(trace: Trace) -> float:
    return float(trace.clock.slack * abs(trace.clock.times()[0, 0]) + BOUND_SLACK * _elapsed(trace)[-1])
