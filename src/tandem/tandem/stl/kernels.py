"""The loops that make evaluation linear in the trace. They are plain Python until `compiled` is asked for them.

Arrays are (rows, n). `sign` is 1 for a minimum and -1 for a maximum.
"""

from collections.abc import Callable
from functools import cache

import numpy as np


@cache
def compiled(kernel: Callable[..., None]) -> Callable[..., None]:
    """The kernel as machine code. Importing numba takes longer than a small trace does, so it waits until here."""
    import numba

    try:
        return numba.njit(cache=True, nogil=True)(kernel)
    except RuntimeError:  # Neither the install nor the home folder can hold the cache.
        return numba.njit(nogil=True)(kernel)


def slide_even(values: np.ndarray, first: int, width: int, sign: float, out: np.ndarray) -> None:
    """out[i] = the extreme of values[i + first : i + first + width], by van Herk's blocks of `width` samples.

    Each window is the tail of one block and the head of the next.
    """
    for row in range(len(values)):
        source, target = values[row, first:], out[row]
        target[len(source) :] = sign * np.inf
        for start in range(0, len(source), width):
            block, result = source[start : start + width], target[start : start + width]
            least = np.inf
            for k in range(len(block) - 1, -1, -1):
                value = sign * block[np.uintp(k)]
                least = value if value < least else least
                result[np.uintp(k)] = least
            following = source[start + width : start + 2 * width - 1]
            least = np.inf
            for k in range(len(block)):
                tail = result[k]
                result[k] = sign * (tail if tail < least else least)
                if k < len(following):
                    value = sign * following[k]
                    least = value if value < least else least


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
                    least = min(least, sign * source[k])
                    tails[k] = least
                middle, reached, head = stop, stop, np.inf
            while reached < stop:
                head = min(head, sign * source[reached])
                reached += 1
            out[row, i] = sign * (min(tails[start], head) if start < stop else np.inf)


def count_before(times: np.ndarray, limits: np.ndarray, out: np.ndarray) -> None:
    """out[i] = how many times are below limits[i], for rows that both increase."""
    for row in range(len(times)):
        count = 0
        for i in range(times.shape[1]):
            while count < times.shape[1] and times[row, count] < limits[row, i]:
                count += 1
            out[row, i] = count


def until_endless(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """out[i] = max(right[i], min(left[i], out[i + 1])): Until with no interval."""
    for row in range(len(left)):
        holds, goal, target = left[row], right[row], out[row]
        later = -np.inf
        for i in range(len(holds) - 1, -1, -1):
            later = max(goal[i], min(holds[i], later))
            target[i] = later
