"""Attempts of any length and rate on one time grid, for the search; and their exact verdicts, for everything else."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tandem import stl
from tandem.attempts import Attempt, frames
from tandem.errors import TandemError

Array = NDArray[np.float64]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
_ROUNDING = 1e-7


class Traces:
    """`t` is the grid, of at most `samples` times, and `lengths` says how much of it each attempt reaches.

    `narrowest` is the fewest steps of the grid that hold a sample of every attempt.
    """

    def __init__(self, attempts: Sequence[Attempt], samples: int = 400, duration: float = np.inf) -> None:
        self.attempts = attempts
        self.succeeded = np.array([each.succeeded for each in attempts], dtype=bool)
        self._samples, self._duration = samples, duration
        self._columns: dict[str, Array] = {}
        self._verdicts: dict[stl.Formula, Mask] = {}

    @classmethod
    def labelled(cls, attempts: Sequence[Attempt]) -> "Traces":
        """Refuses an attempt with no label, which would count as a failure."""
        for attempt in attempts:
            if attempt.label is None:
                raise TandemError(f"{attempt}: has no label; add a `label` column of 1 or -1 (or success or failure)")
        return cls(attempts)

    def __len__(self) -> int:
        return len(self.attempts)

    @cached_property
    def _clocks(self) -> tuple[list[Array], Rows]:
        """The distinct time vectors, longest first, and for each attempt the one that its own times begin."""
        clocks: list[Array] = []
        by_start: dict[bytes, int] = {}
        which = np.empty(len(self), np.intp)
        for row in np.argsort([-len(each.t) for each in self.attempts], kind="stable"):
            t = self.attempts[row].t
            known = by_start.get(t[:4].tobytes())
            if known is None or not np.array_equal(clocks[known][: len(t)], t):
                known = len(clocks)
                clocks.append(t)
                for size in range(1, 5):
                    by_start.setdefault(t[:size].tobytes(), known)
            which[row] = known
        return clocks, which

    @cached_property
    def _steps(self) -> Array:
        return np.array([float(np.median(np.diff(t))) for t in self._clocks[0] if len(t) > 1] or [1.0])

    @cached_property
    def t(self) -> Array:
        """The attempts' own times if they share even ones, else a grid at their usual rate."""
        clocks, step = self._clocks[0], float(np.median(self._steps))
        end = min(self._duration, max(t[-1] for t in clocks))
        stride = max(1, int(np.ceil(end / step / self._samples - _ROUNDING)))
        if len(clocks) == 1 and np.allclose(np.diff(clocks[0]), step, rtol=0.01):
            return clocks[0][clocks[0] <= end + _ROUNDING][::stride]
        step = float(f"{step * stride:.2g}")
        return (np.arange(int(end / step + _ROUNDING) + 1, dtype=float) * step).round(9)

    @cached_property
    def lengths(self) -> Rows:
        """How many times of the grid each attempt reaches."""
        return np.searchsorted(self.t, [each.duration + _ROUNDING for each in self.attempts])

    @cached_property
    def narrowest(self) -> int:
        """The fewest steps of the grid that a window needs to hold a sample of every attempt."""
        if len(self.t) < 2 or (len(self._clocks[0]) == 1 and np.isin(self.t, self._clocks[0][0]).all()):
            return 0
        return min(int(np.ceil(1.2 * self._steps.max() / self.t[1])), (len(self.t) - 1) // 4)

    def span(self, start: float, end: float) -> tuple[int, int]:
        """The first and last index of the grid within [start, end]; last < first if there is none."""
        return int(np.searchsorted(self.t, start - _ROUNDING)), int(np.searchsorted(self.t, end + _ROUNDING)) - 1

    def points(self, names: Sequence[str], rows: Rows, times: slice = slice(None)) -> Array:
        """(names, times, rows), in any frame. An attempt that has ended holds its last value."""
        columns = {name: self._column(name)[rows, times] for name in _recorded(names, self.attempts[0])}
        return np.stack([frames.resolve(columns, name).T for name in names])

    def _column(self, name: str) -> Array:
        """One recorded signal of every attempt, (attempts, times), at the samples nearest to the grid."""
        if name not in self._columns:
            clocks, which = self._clocks
            nearest = [np.searchsorted((t[1:] + t[:-1]) / 2, self.t) for t in clocks]
            self._columns[name] = np.array(
                [each.signal(name).take(nearest[k], mode="clip") for each, k in zip(self.attempts, which, strict=True)]
            )
        return self._columns[name]

    def verdicts(self, formula: stl.Formula, rows: Rows | None = None) -> tuple[Mask, Mask]:
        """Which attempts strongly satisfy the formula, and which strongly violate it, on their own samples."""
        rows = np.arange(len(self)) if rows is None else rows
        if isinstance(formula, stl.Truth):
            return np.full(len(rows), formula.value), np.full(len(rows), not formula.value)
        if isinstance(formula, stl.Junction):
            # The paths of a tree share their primitives, so each is judged once.
            satisfied, violated = np.stack([self.verdicts(part, rows) for part in formula.operands], axis=1)
            return (satisfied.all(0), violated.any(0)) if formula.universal else (satisfied.any(0), violated.all(0))
        judged, satisfied, violated = self._verdicts.setdefault(formula, np.zeros((3, len(self)), bool))
        new = rows[~judged[rows]]
        for places, signals, t, lengths in self._batches(formula, new):
            verdict = formula.verdict(signals, t=t, lengths=lengths)
            satisfied[new[places]], violated[new[places]] = verdict == "satisfied", verdict == "violated"
        judged[new] = True
        return satisfied[rows], violated[rows]

    def robustness(self, formula: stl.Formula, rows: Rows | None = None) -> Array:
        """Each attempt's robustness at its first sample, with windows cut at its end."""
        rows = np.arange(len(self)) if rows is None else rows
        if isinstance(formula, stl.Truth):
            return np.full(len(rows), np.inf if formula.value else -np.inf)
        values = np.empty(len(rows))
        for places, signals, t, lengths in self._batches(formula, rows):
            values[places] = formula.robustness(signals, t=t, lengths=lengths)[..., 0]
        return values

    def _batches(self, formula: stl.Formula, rows: Rows) -> Iterator[tuple[Rows, dict[str, Array], Array, Rows]]:
        """Attempts padded to one length, and cut where the formula stops looking."""
        clocks, which = self._clocks
        ahead = stl.necessary_length(formula)
        size = max(min(len(t), int(np.searchsorted(t, ahead)) + 2) for t in clocks) if len(rows) else 0
        for places in np.array_split(np.arange(len(rows)), 1 + len(rows) * size // 300_000):
            if len(places):
                batch = [self.attempts[row] for row in rows[places]]
                lengths = np.array([min(len(each.t), size) for each in batch])
                longest = batch[lengths.argmax()].t[:size]
                shared = np.ptp(which[rows[places]]) == 0
                t = longest if shared else _padded([each.t for each in batch], len(longest))
                names = _recorded(formula.signals, batch[0])
                columns = {name: self._own_samples(name, rows[places], len(longest)) for name in names}
                yield places, frames.resolve_all(columns, formula.signals), t, lengths

    def _own_samples(self, name: str, rows: Rows, size: int) -> Array:
        clocks = self._clocks[0]
        if name in self._columns and len(clocks) == 1 and np.array_equal(self.t[:size], clocks[0][:size]):
            return self._columns[name][rows, :size]
        return _padded([self.attempts[row].signal(name) for row in rows], size)


def _padded(arrays: list[Array], size: int) -> Array:
    padded = np.zeros((len(arrays), size))
    for row, values in zip(padded, arrays, strict=True):
        row[: len(values)] = values[:size]
    return padded


def _recorded(names: Iterable[str], attempt: Attempt) -> set[str]:
    """The columns that the named signals are worked out from (equation 18)."""
    needed = set()
    for name in names:
        pose = frames.pose_signal(name)
        if not pose or not pose.frame or name in attempt.signals:
            needed.add(name)
        elif pose.axis != "z" and f"{pose.frame}.yaw" in attempt.signals:
            needed |= {f"{pose.frame}.yaw", *(f"{body}.{axis}" for body in pose[:2] for axis in "xy")}
        else:
            needed |= {f"{body}.{pose.axis}" for body in pose[:2]}
    return needed
