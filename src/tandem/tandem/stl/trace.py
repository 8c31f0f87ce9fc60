"""Signals and their time axis, checked once and laid out as (traces, samples)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tandem.errors import TandemError, suggest
from tandem.stl.formula import Signals
from tandem.stl.interval import CLOCK_SLACK

_FLOAT = np.dtype(float)


class SignalError(TandemError):
    """Signals or times that a formula cannot be evaluated on."""


@dataclass
class Clock:
    """The times of `n` samples: a period `dt`, or `t` of shape (1 or traces, n) whose rounding is `slack` * |t|."""

    n: int
    dt: float = 1.0
    t: np.ndarray | None = None
    slack: float = CLOCK_SLACK

    def mirrored(self) -> "Clock":
        """The clock of the trace played backwards, on which past operators are future ones."""
        return self if self.t is None else Clock(self.n, t=-self.t[:, ::-1], slack=self.slack)

    def times(self) -> np.ndarray:
        """Shape (1 or traces, n)."""
        return np.arange(self.n)[None] * self.dt if self.t is None else self.t

    def elapsed(self) -> np.ndarray:
        """The times since the first sample, for people to read: without the digits that are only rounding."""
        times = self.times()
        return (times - times[:, :1]).round(sure_digits(np.abs(times).max(), self.slack))


@dataclass(slots=True)
class Trace:
    """`values[name]` is (rows, n), and `shape` is the caller's (..., n).

    If lengths differ, `last` (rows, 1) indexes each row's last sample, and `padding` (rows, n) marks what follows it.
    """

    values: dict[str, np.ndarray]
    clock: Clock
    shape: tuple[int, ...]
    rows: int
    last: np.ndarray | None = None
    padding: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        signals: Signals,
        dt: float | None = None,
        t: ArrayLike | None = None,
        lengths: ArrayLike | None = None,
    ) -> "Trace":
        """Check and gather the signals called `names`. See `Formula` for the arguments."""
        if lengths is None and t is None and (ready := _ready(names, signals)):
            shape = ready[names[0]].shape[1:]
            return cls(ready, _clock(dt, None, shape, None), shape, 1)
        arrays, lengths = _gathered(names or list(signals)[:1], signals, t, lengths)
        times = arrays.pop(None, None)
        shape = _common_shape(arrays, times)
        n, rows = shape[-1], math.prod(shape[:-1])
        last = None if lengths is None else _last_samples(lengths, shape)
        padding = None if last is None else np.arange(n) > last
        values = {}
        for name in names:
            values[name] = array = _rows(arrays[name], shape)
            if padding is not None:
                values[name] = np.where(padding, array[:, :1], array)
        return cls(values, _clock(dt, times, shape, last), shape, rows, last, padding)

    def refuse_nan(self) -> "Trace":
        """This trace, if it has no NaN. Apart from `of`, so that a long one is checked as its tiles are read."""
        for name, array in self.values.items():
            if self.rows and math.isnan(array.item(array.argmin())):
                place = place_of(np.isnan(array), self.shape)
                raise SignalError(f"signal '{name}' is NaN at {place}: every sample must be a number")
        return self

    def some(self, rows: slice) -> "Trace":
        """Some of the traces."""
        values = {name: array[rows] for name, array in self.values.items()}
        t, count = self.clock.t, len(range(self.rows)[rows])
        clock = self.clock if t is None or len(t) == 1 else replace(self.clock, t=t[rows])
        ends = [None if each is None else each[rows] for each in (self.last, self.padding)]
        return Trace(values, clock, (count, clock.n), count, *ends)

    def part(self, start: int, stop: int) -> "Trace":
        """The samples from `start` to before `stop`, of traces of one length."""
        values = {name: array[:, start:stop] for name, array in self.values.items()}
        t = None if self.clock.t is None else self.clock.t[:, start:stop]
        return Trace(values, replace(self.clock, n=stop - start, t=t), (*self.shape[:-1], stop - start), self.rows)

    def shaped(self, result: np.ndarray) -> np.ndarray:
        """A (rows, n) result in the caller's shape, with NaN for padding."""
        return (result if self.padding is None else np.where(self.padding, np.nan, result)).reshape(self.shape)


def sure_digits(reading: float, slack: float = CLOCK_SLACK) -> int:
    """How many decimals of a difference of times mean something, on a clock that reads up to `reading`."""
    return -math.ceil(math.log10(slack * reading + 1e-13))


def place_of(mask: np.ndarray, shape: tuple[int, ...]) -> str:
    """Words for the first marked sample of a (rows, n) mask."""
    *batch, sample = np.unravel_index(np.argmax(mask), shape)
    return f"sample {sample}" + (f" of trace {', '.join(map(str, batch))}" if batch else "")


def _ready(names: Sequence[str], signals: Signals) -> dict[str, np.ndarray] | None:
    """The signals as one row each, in the usual case that they are one trace of floats and need no other care."""
    values, shape = {}, None
    for name in names:
        if name not in signals:
            return None
        array = signals[name]
        if type(array) is not np.ndarray or array.dtype != _FLOAT or array.shape != (shape := shape or (array.size,)):
            return None
        values[name] = array[None]
    return values if shape != (0,) else None


def _gathered(
    names: Sequence[str], signals: Signals, t: ArrayLike | None, lengths: ArrayLike | None
) -> tuple[dict[Any, np.ndarray], ArrayLike | None]:
    """Arrays by name, with the times under None. Lists of unequal arrays are padded, and give the lengths."""
    given: dict[Any, Any] = {} if t is None else {None: t}
    for name in names:
        if name not in signals:
            raise SignalError(f"unknown signal '{name}'. {suggest(name, map(str, signals))}")
        given[name] = signals[name]
    for name, value in given.items():
        label = "t" if name is None else f"signal '{name}'"
        try:
            if isinstance(value, list | tuple) and value and np.ndim(value[0]) == 1:
                own = np.array([len(row) for row in value])
                if own.min() < own.max():
                    if lengths is not None and not np.array_equal(lengths, own):
                        raise SignalError(f"{label} has traces of other lengths than the rest")
                    lengths, padded = own, np.zeros((len(own), own.max()))
                    padded[np.arange(own.max()) < own[:, None]] = np.concatenate(value)
                    value = padded
            keep = name is None and getattr(value, "dtype", None) == np.float32
            given[name] = np.asarray(value, np.float32 if keep else float)
        except (TypeError, ValueError) as error:
            raise SignalError(f"{label} is not an array of numbers: {error}") from None
    return given, lengths


def _common_shape(arrays: dict[str, np.ndarray], times: np.ndarray | None) -> tuple[int, ...]:
    shapes = {array.shape for array in arrays.values()} | (set() if times is None else {times.shape})
    try:
        shape = next(iter(shapes)) if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        shape = None
    if shape is None or any(each and each[-1] != shape[-1] for each in shapes):
        listing = [f"{name} {array.shape}" for name, array in (arrays | {"t": times}).items() if array is not None]
        raise SignalError(f"the shapes differ: {', '.join(listing)}. Time is the last axis of each")
    if not shape or not shape[-1]:
        raise SignalError("there are no samples: give each signal as an array with time as its last axis")
    return shape


def _rows(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return (array if array.shape == shape else np.broadcast_to(array, shape)).reshape(-1, shape[-1])


def _last_samples(lengths: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    counts = np.asarray(lengths)
    if counts.shape != shape[:-1] or not np.all((counts >= 1) & (counts <= shape[-1]) & (counts % 1 == 0)):
        raise SignalError(f"lengths must have the shape {shape[:-1]} and hold whole numbers from 1 to {shape[-1]}")
    return counts.astype(np.intp).reshape(-1, 1) - 1


def _clock(dt: float | None, t: np.ndarray | None, shape: tuple[int, ...], last: np.ndarray | None) -> Clock:
    n = shape[-1]
    if t is None:
        if dt is not None and not (isinstance(dt, (float, int, Real)) and 0 < dt < math.inf):
            raise SignalError(f"dt must be a positive number, not {dt!r}. Give the samples' own times as t=")
        return Clock(n, float(dt or 1))
    if dt is not None:
        raise SignalError("give the period dt or the times t, not both")
    slack = CLOCK_SLACK if t.dtype == float else float(np.finfo(t.dtype).eps)
    shared = t.shape == (n,) and (last is None or last.max(initial=0) == n - 1)
    t = (t[None] if shared else _rows(t, shape)).astype(float, copy=False)
    if shared and math.isfinite(t[0, 0]) and math.isfinite(t[0, -1]) and (t[:, 1:] > t[:, :-1]).all():
        return Clock(n, t=t, slack=slack)
    wrong = ~np.isfinite(t)
    wrong[:, 1:] |= t[:, 1:] <= t[:, :-1]
    if last is not None and not shared:
        padding = np.arange(n) > last
        wrong &= ~padding
        t = np.where(padding, np.take_along_axis(t, last, 1), t)
    if wrong.any():
        place = place_of(wrong, (n,) if shared else shape)
        raise SignalError(f"t is {t.flat[wrong.argmax()]:.15g} at {place}: times must be finite and increase")
    return Clock(n, t=t, slack=slack)
