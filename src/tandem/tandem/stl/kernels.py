"""The loops that make evaluation linear in the trace. They are plain Python until `compiled` is asked for them.

Arrays are (rows, n). `sign` is 1 for a minimum and -1 for a maximum. Unsigned indices spare numba the test for
negative ones.
"""

from collections.abc import Callable

import numpy as np

loaded: dict[Callable[..., None], Callable[..., None]] = {}


def compiled(kernel: Callable[..., None]) -> Callable[..., None]:
    """The kernel as machine code. Importing numba takes longer than a small trace does, so it waits until here."""
    if kernel not in loaded:
        import numba

        try:
            loaded[kernel] = numba.njit(cache=True, nogil=True)(kernel)
        except RuntimeError:  # Neither the install nor the home folder can hold the cache.
            loaded[kernel] = numba.njit(nogil=True)(kernel)
    return loaded[kernel]


def slide_even(values: np.ndarray, first: int, width: int, sign: float, out: np.ndarray) -> None:
    """out[i] = the extreme of values[i + first : i + first + width], by van Herk's blocks of `width` samples.

    Each window is the tail of one block and the head of the next.
    """
    n, span, heads = values.shape[1] - first, np.uintp(width), np.empty(width)
    for row in range(len(values)):
        source, target = values[row, first:], out[row]
        for i in range(n, n + first):
            target[i] = sign * np.inf
        for start in range(0, n, width):
            low, size = np.uintp(start), np.uintp(min(width, n - start))
            following, last = np.uintp(max(0, min(width, n - start - width))), low + size - np.uintp(1)
            tail = head = np.inf
            # The two running minima are independent, so the processor overlaps them.
            for k in range(following):
                behind, ahead = sign * source[last - k], sign * source[low + span + k]
                heads[k] = head
                tail = target[last - k] = behind if behind < tail else tail
                head = ahead if ahead < head else head
            for k in range(following, size):
                behind = sign * source[last - k]
                heads[k] = head
                tail = target[last - k] = behind if behind < tail else tail
            for k in range(size):
                tail, head = target[low + k], heads[k]
                target[low + k] = sign * (tail if tail < head else head)


def slide_uneven(values: np.ndarray, starts: np.ndarray, stops: np.ndarray, sign: float, out: np.ndarray) -> None:
    """out[i] = the extreme of values[starts[i] : stops[i]], for edges that never go back, by a two-stack queue."""
    tails = np.empty(values.shape[1])
    for row in range(len(values)):
        source, edges = values[row], row % len(starts)
        middle = reached = 0
        head = np.inf
        for i in range(len(source)):
            start, stop = starts[edges, i], stops[edges, i]
            if start >= middle:
                least = np.inf
                for k in range(stop - 1, start - 1, -1):
                    value = sign * source[np.uintp(k)]
                    least = tails[np.uintp(k)] = value if value < least else least
                middle, reached, head = stop, stop, np.inf
            while reached < stop:
                value = sign * source[np.uintp(reached)]
                head = value if value < head else head
                reached += 1
            tail = tails[np.uintp(start)] if start < stop else np.inf
            out[row, i] = sign * (tail if tail < head else head)


def count_before(times: np.ndarray, limits: np.ndarray, out: np.ndarray) -> None:
    """out[i] = how many times are below limits[i], for rows that both increase."""
    for row in range(len(times)):
        count = 0
        for i in range(times.shape[1]):
            while count < times.shape[1] and times[row, np.uintp(count)] < limits[row, i]:
                count += 1
            out[row, i] = count


def until_endless(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """out[i] = max(right[i], min(left[i], out[i + 1])): Until with no interval."""
    for row in range(len(left)):
        holds, goal, target = left[row], right[row], out[row]
        later = -np.inf
        for i in range(len(holds) - 1, -1, -1):
            floor, ceiling = goal[i], holds[i]
            later = ceiling if ceiling < later else later
            later = target[i] = floor if floor > later else later
