"""The evader's planner: A* over (cell, window passed) on an 8-connected square grid."""

import heapq
import math

import numpy as np
from numba import njit
from numpy.typing import NDArray


def passes(x0: float, y0: float, x1: float, y1: float, window: tuple[float, float, float]) -> bool:
    """Whether a step goes through the window, which is (centre x, the y to cross, half its width)."""
    centre, line, half_width = window
    if (y0 < line) == (y1 < line):
        return False
    return abs(x0 + (x1 - x0) * (line - y0) / (y1 - y0) - centre) <= half_width


_passes = njit(cache=True)(passes)


@njit(cache=True)
def search(
    axis: NDArray[np.float64],
    closed: NDArray[np.bool_],
    start: tuple[int, int, int],
    window: tuple[float, float, float],
    home: float,
    pursuer: tuple[float, float, float, float],
) -> NDArray[np.float64]:
    """The cheapest path through the window and then to x <= home or y <= home.

    Args:
        axis: The grid's coordinates along x, and along y, (n,).
        closed: The cells that cannot be entered, (n, n).
        start: (column, row, 1 if the window is passed already).
        window: As for `passes`.
        home: The edge of the yellow region.
        pursuer: (x, y, range, weight). A step that ends at d < range costs 1 + weight (1 - d / range) times its length.

    Returns:
        The path's points from the start, (k, 2); only the start if there is no path.
    """
    n = len(axis)
    px, py, reach, weight = pursuer
    window_to_home = max(0.0, min(window[0] - window[2], window[1]) - home - (axis[1] - axis[0]))
    cost = np.full(2 * n * n, np.inf)
    parent = np.full(2 * n * n, -1)
    done = np.zeros(2 * n * n, np.bool_)
    first = last = (start[2] * n + start[0]) * n + start[1]
    cost[first] = 0.0
    frontier = [(0.0, first)]
    while frontier:
        node = heapq.heappop(frontier)[1]
        if done[node]:
            continue
        done[node] = True
        passed, i, j = node // (n * n), node // n % n, node % n
        if passed and min(axis[i], axis[j]) <= home:
            last = node
            break
        for a in range(max(i - 1, 0), min(i + 2, n)):
            for b in range(max(j - 1, 0), min(j + 2, n)):
                x, y = axis[a], axis[b]
                through = 1 if passed or _passes(axis[i], axis[j], x, y, window) else 0
                following = (through * n + a) * n + b
                if closed[a, b] or done[following]:
                    continue
                danger = max(0.0, 1.0 - math.sqrt((x - px) ** 2 + (y - py) ** 2) / reach)
                total = cost[node] + math.sqrt((x - axis[i]) ** 2 + (y - axis[j]) ** 2) * (1.0 + weight * danger)
                if total < cost[following]:
                    cost[following], parent[following] = total, node
                    to_window = math.sqrt(max(0.0, abs(x - window[0]) - window[2]) ** 2 + (y - window[1]) ** 2)
                    left = max(0.0, min(x, y) - home) if through else to_window + window_to_home
                    heapq.heappush(frontier, (total + left, following))
    nodes = [last]
    while parent[nodes[-1]] >= 0:
        nodes.append(parent[nodes[-1]])
    path = np.empty((len(nodes), 2))
    for k, node in enumerate(nodes):
        path[-1 - k, 0], path[-1 - k, 1] = axis[node // n % n], axis[node % n]
    return path
