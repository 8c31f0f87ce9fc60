"""The future operators on arrays of robustness, shape (rows, n). Past operators are these on a mirrored clock."""

import numpy as np

from tandem.stl import kernels
from tandem.stl.interval import Interval
from tandem.stl.trace import Clock

# Below these sizes NumPy, though it reads samples more than once, finishes before numba has loaded.
_FEW_SAMPLES = 1000
_MANY_SAMPLES = 30_000
_MANY_READS = 200_000_000


def load_kernels() -> None:
    """Load the compiled loops now, as a long trace would. Short traces then use them too, and take half the time."""
    values, clock = np.zeros((1, _MANY_SAMPLES + 1)), Clock(_MANY_SAMPLES + 1)
    for each in (clock, Clock(clock.n, t=clock.times())):
        until(values, values, each, Interval(0, 1))


def edges(clock: Clock, interval: Interval) -> tuple[np.ndarray, np.ndarray]:
    """For each sample, the index at which its window starts and the one before which it stops: (1 or rows, n)."""
    if clock.t is None:
        first, last = interval.steps(clock.dt, clock.n)
        return _shifted(clock.n, first), _shifted(clock.n, last + 1)
    earliest, _, latest = interval.reach
    starts = np.arange(clock.n)[None]
    if len(clock.t) > 1:
        starts = starts.repeat(len(clock.t), axis=0)
    if earliest:
        np.maximum(starts, _count_before(clock.t, _later(clock, earliest, -1)), out=starts)
    return starts, _count_before(clock.t, _later(clock, latest, 1) if latest else np.nextafter(clock.t, np.inf))


def unfinished(clock: Clock, interval: Interval, last: np.ndarray | None) -> np.ndarray:
    """Where the window reaches beyond the last sample, whose index is `last` (rows, 1) or else n - 1."""
    _, complete, _ = interval.reach
    if clock.t is None:
        return np.arange(clock.n)[None] > (clock.n - 1 if last is None else last) - complete / clock.dt
    end = clock.t[:, -1:] if last is None else np.take_along_axis(clock.t, last, 1)
    return _later(clock, complete, -1) > end


def slide(values: np.ndarray, clock: Clock, interval: Interval, universal: bool) -> np.ndarray:
    """The minimum (if `universal`) or maximum of each window. An empty one gives +inf or -inf."""
    if clock.t is not None:
        return _slide_between(values, *edges(clock, interval), universal)
    return _slide_steps(values, *interval.steps(clock.dt, clock.n), universal)


def until(left: np.ndarray, right: np.ndarray, clock: Clock, interval: Interval) -> np.ndarray:
    """The least of: `left` up to the window, the best `right` in it, and the endless Until from its start."""
    result = np.empty(left.shape)
    if _use_machine_code(kernels.until_endless, left):
        kernels.compiled(kernels.until_endless)(_plain(left), _plain(right), result)
    else:
        kernels.until_endless(left.tolist(), right.tolist(), result)
    if interval.start and clock.t is None:
        first, _ = interval.steps(clock.dt, clock.n)
        result = np.minimum(_slide_steps(result, first, first, False), _slide_steps(left, 0, first - 1, True))
    elif interval.start:
        starts, _ = edges(clock, interval)
        now = np.broadcast_to(np.arange(clock.n), starts.shape)
        result = np.minimum(_at(result, starts), _slide_between(left, now, starts, True))
    if interval.bounded or interval.start:
        np.minimum(result, slide(right, clock, interval, False), out=result)
    return result


def weighted_slide(
    values: np.ndarray, clock: Clock, interval: Interval, universal: bool, weights: tuple[float, ...]
) -> np.ndarray:
    """`slide` with a weight for each sample of the window, in time proportional to their number."""
    starts, stops = edges(clock, interval)
    count = min(len(weights) - 1, int((stops - starts).max(initial=0)))
    result = weights[-1] * _slide_between(values, np.minimum(starts + count, clock.n), stops, universal)
    extreme = np.minimum if universal else np.maximum
    for k in range(count):
        extreme(result, weights[k] * _at(values, starts + k), out=result, where=starts + k < stops)
    return result


def weighted_until(
    left: np.ndarray, right: np.ndarray, clock: Clock, interval: Interval, weights: list[np.ndarray]
) -> np.ndarray:
    """`until` by its definition. `weights` are (n,) for each operand: by place in the window, or else in the trace."""
    starts, stops = edges(clock, interval)
    held = _slide_between(left, np.broadcast_to(np.arange(clock.n), starts.shape), starts, True)
    result = np.full(left.shape, -np.inf)
    for k in range(int((stops - starts).max(initial=0))):
        index = starts + k
        on_left, on_right = (each.take(k if interval.bounded else index, mode="clip") for each in weights)
        np.maximum(result, np.minimum(on_left * held, on_right * _at(right, index)), out=result, where=index < stops)
        held = np.minimum(held, _at(left, index))
    return result


def _slide_steps(values: np.ndarray, first: int, last: int, universal: bool) -> np.ndarray:
    (rows, n), width, sign = values.shape, last - first + 1, 1.0 if universal else -1.0
    if width <= 0:
        return np.full(values.shape, sign * np.inf)
    if _use_machine_code(kernels.slide_even, values):
        out = np.empty(values.shape)
        kernels.compiled(kernels.slide_even)(_plain(values), first, width, sign, out)
        return out
    # Each pass doubles the width covered. Rows are laid end to end, with enough padding to keep them apart.
    spans = np.empty(rows * (n + width - 1) + width)
    padded = spans[: rows * (n + width - 1)].reshape(rows, n + width - 1)
    spans.fill(sign * np.inf)
    padded[:, : n - first] = values[:, first:]
    extreme, covered = np.minimum if universal else np.maximum, 1
    while covered < width:
        shift = covered if 2 * covered < width else width - covered
        spans = extreme(spans[:-shift], spans[shift:])
        covered += shift
    return spans[: padded.size].reshape(padded.shape)[:, :n]


def _slide_between(values: np.ndarray, starts: np.ndarray, stops: np.ndarray, universal: bool) -> np.ndarray:
    (rows, n), identity = values.shape, np.inf if universal else -np.inf
    if _use_machine_code(
        kernels.slide_uneven, values, (stops - starts).max() if _FEW_SAMPLES < values.size <= _MANY_SAMPLES else 1
    ):
        out = np.empty(values.shape)
        kernel = kernels.compiled(kernels.slide_uneven)
        kernel(_plain(values), _plain(starts), _plain(stops), 1.0 if universal else -1.0, out)
        return out
    # `reduceat` reads between each index and the next; a spare column lets an index point past a row's end.
    padded, pairs = np.zeros((rows, n + 1)), np.empty((rows, n, 2), np.intp)
    padded[:, :n], pairs[..., 0], pairs[..., 1] = values, starts, stops
    if rows > 1:
        pairs += np.arange(0, padded.size, n + 1)[:, None, None]
    found = (np.minimum if universal else np.maximum).reduceat(padded.ravel(), pairs.ravel())
    return np.where(starts < stops, found[::2].reshape(rows, n), identity)


def _later(clock: Clock, offset: float, leaning: int) -> np.ndarray:
    """Each time plus `offset`, pushed down (-1) or up (1) by the clock's rounding."""
    times, slack = clock.times(), leaning * clock.slack
    later = np.abs(times)
    later *= slack
    later += times
    later += offset * (1 + slack)
    return later


def _shifted(n: int, offset: int) -> np.ndarray:
    return np.minimum(np.arange(offset, n + offset), n)[None]


def _count_before(times: np.ndarray, limits: np.ndarray) -> np.ndarray:
    out = np.empty(times.shape, np.intp)
    if _use_machine_code(kernels.count_before, times):
        kernels.compiled(kernels.count_before)(_plain(times), _plain(limits), out)
    else:
        for row in range(len(times)):
            out[row] = times[row].searchsorted(limits[row])
    return out


def _at(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    if len(index) == 1:
        return values.take(index[0], axis=1, mode="clip")
    return np.take_along_axis(values, np.minimum(index, values.shape[1] - 1), 1)


def _use_machine_code(kernel: object, values: np.ndarray, width: int = 1) -> bool:
    # Short traces never ask for it: a controller's cycle must not stall on a compiler.
    return kernel in kernels.loaded or values.size > _MANY_SAMPLES or values.size * width > _MANY_READS


def _plain(array: np.ndarray) -> np.ndarray:
    """Contiguous and writable, since numba compiles a kernel again for each other kind of array."""
    return array if array.flags.carray else array.copy()
