"""The best threshold for many channels and windows at once, each from one sort.

A channel z(t) says how far a trace is from satisfying a predicate, which holds where z < b. Every template is built
of minima and maxima over time, so each attempt has one critical value, and satisfies the formula exactly when b is
above it. Both kernels compile on import, and are cached.
"""

import math

import numpy as np
from numba import njit

FAR = 1e30  # Stands for infinity, so that the kernels may assume finite numbers.
TIE = 1e-5  # Values closer than this share of their range are the same value in single precision.


@njit("void(f4[:, :, ::1], i8[:, ::1], f4[:, :, ::1])", cache=True, fastmath=True)
def critical_values(z: np.ndarray, windows: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` (channels, windows, attempts) from `z` (channels, times, attempts).

    A window is (always, dwell, first, last), in samples: F[first, last] G[0, dwell] if `always` is 0, and
    G[first, last] F[0, dwell] if it is 1. Sorted windows share their minima and maxima.
    """
    channels, times, count = z.shape
    inner = np.empty((times, count), np.float32)
    for c in range(channels):
        always = dwell = first = reached = -1
        sign = np.float32(1)
        for w in range(len(windows)):
            if windows[w, 0] != always or windows[w, 1] != dwell:
                always, dwell, first = windows[w, 0], windows[w, 1], -1
                # G F is F G of the negated channel, negated.
                sign = np.float32(1 - 2 * always)
                for t in range(times):
                    for i in range(count):
                        inner[t, i] = sign * z[c, t, i]
                covered = 0
                while covered < dwell:
                    shift = min(covered + 1, dwell - covered)
                    for t in range(times - shift):
                        here, later = inner[t], inner[t + shift]
                        for i in range(count):
                            here[i] = max(here[i], later[i])
                    covered += shift
            lowest = out[c, w]
            if windows[w, 2] == first and windows[w, 3] >= reached:
                before = out[c, w - 1]
                for i in range(count):
                    lowest[i] = sign * before[i]
            else:
                first = reached = windows[w, 2]
                for i in range(count):
                    lowest[i] = inner[first, i]
            for t in range(reached + 1, windows[w, 3] + 1):
                here = inner[t]
                for i in range(count):
                    lowest[i] = min(lowest[i], here[i])
            reached = windows[w, 3]
            for i in range(count):
                lowest[i] *= sign


@njit("void(f4[:, :, ::1], i8, f8[:, ::1], f8[::1], f8[:, :, ::1])", cache=True)
def best_cuts(values: np.ndarray, wanted: int, bounds: np.ndarray, xlogx: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` (channels, windows, 4) with the best cut's score, gain, and the two ends of its gap.

    The first `wanted` critical values belong to the attempts that should satisfy the formula, and each part is sorted.
    The gain is in nats of label entropy. The score adds the logarithm of the gap's share of the channel's `bounds`:
    a wide gap is a likelier place for the true threshold.
    """
    channels, windows, count = values.shape
    others = count - wanted
    whole = xlogx[count] - xlogx[wanted] - xlogx[others]
    for c in range(channels):
        floor, ceiling = bounds[c, 0], bounds[c, 1]
        for w in range(windows):
            row = values[c, w]
            best, best_gain, best_low, best_high = -FAR, 0.0, floor, ceiling
            wrong = 0
            for right in range(1, wanted + 1):
                low = max(row[right - 1], floor)
                while wrong < others and row[wanted + wrong] <= low:
                    wrong += 1
                if right * others <= wrong * wanted:
                    continue
                missed, refused = wanted - right, others - wrong
                gain = whole - xlogx[right + wrong] + xlogx[right] + xlogx[wrong]
                gain -= xlogx[missed + refused] - xlogx[missed] - xlogx[refused]
                if gain > best:
                    high = min(ceiling, row[right]) if missed else ceiling
                    high = min(high, row[wanted + wrong]) if refused else high
                    share = (high - low) / (ceiling - floor)
                    if share > TIE and gain + math.log(share) > best:
                        best, best_gain, best_low, best_high = gain + math.log(share), gain, low, high
            out[c, w, 0], out[c, w, 1], out[c, w, 2], out[c, w, 3] = best, best_gain, best_low, best_high
