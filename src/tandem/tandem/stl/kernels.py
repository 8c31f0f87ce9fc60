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
    """out[i] = the extreme of values[starts[i] : stops[i]], for edges that never go back.

    The windows that start before one of them stops, at `middle`, each have a part behind it and a part ahead.
    """
    n = values.shape[1]
    behind, ahead = np.empty(n + 1), np.empty(n + 1)
    for row in range(len(values)):
        source, target, lows, highs = values[row], out[row], starts[row % len(starts)], stops[row % len(stops)]
        first = 0
        while first < n:
            middle, last = max(lows[first], highs[first]), first + 1
            while last < n and lows[np.uintp(last)] < middle:
                last += 1
            least = behind[middle] = ahead[highs[first]] = np.inf
            for k in range(middle - 1, lows[first] - 1, -1):
                value = sign * source[np.uintp(k)]
                least = behind[np.uintp(k)] = value if value < least else least
            least = np.inf
            for k in range(middle, highs[last - 1]):
                value = sign * source[np.uintp(k)]
                least = ahead[np.uintp(k + 1)] = value if value < least else least
            for i in range(np.uintp(first), np.uintp(last)):
                tail, head = behind[np.uintp(lows[i])], ahead[np.uintp(highs[i])]
                target[i] = sign * (tail if tail < head else head)
            first = last


def count_before(times: np.ndarray, limits: np.ndarray, out: np.ndarray) -> None:
    """out[i] = how many times are below limits[i], for rows that both increase.

    A merge with no branch for the processor to mispredict, of eight stretches at once, whose steps it can overlap.
    """
    n, one = np.uintp(times.shape[1]), np.uintp(1)
    for row in range(len(times)):
        clock, limit, counts = times[row], limits[row], out[row]
        beyond = np.searchsorted(limit, clock[-1], side="right")
        counts[beyond:] = n
        ends = (np.arange(9) * beyond // 8).astype(np.uintp)
        at, count = ends[:8].copy(), np.zeros(8, np.uintp)
        for k in range(8):
            count[k] = np.searchsorted(clock, limit[min(at[k], n - one)])
        busy = True
        while busy:
            busy = False
            for k in range(8):
                i, below = at[k], count[k]
                if i < ends[k + 1]:
                    step = np.uintp(clock[below] < limit[i])
                    counts[i], at[k], count[k], busy = below, i + one - step, below + step, True


def until_endless(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """out[i] = max(right[i], min(left[i], out[i + 1])): Until with no interval."""
    for row in range(len(left)):
        holds, goal, target = left[row], right[row], out[row]
        later = -np.inf
        for i in range(len(holds) - 1, -1, -1):
            floor, ceiling = goal[i], holds[i]
            later = ceiling if ceiling < later else later
            later = target[i] = floor if floor > later else later
