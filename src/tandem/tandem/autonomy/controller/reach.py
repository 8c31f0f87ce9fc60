"""What a robot with limited speed and acceleration cannot reach in time, found without solving anything."""

import numpy as np
from numba import njit

from tandem.planning.program import combine
from tandem.planning.tree import AND, LEAF, Tree

SETTLING = 0.7
"""Seconds over which a margin builds up, since the robot cannot gain it at once."""


@njit(cache=True)
def _gain(closing: float, seconds: float, limits: np.ndarray) -> float:
    """How much farther than by coasting the robot gets in one direction, in which it has the speed `closing`."""
    speed, acceleration, approach = limits[0], limits[1], limits[2]
    speeding = min(max(speed - closing, 0.0) / acceleration, seconds)
    return acceleration * speeding * (seconds - speeding / 2) + approach * seconds


@njit(cache=True)
def within_reach(
    tree: Tree, coasting: np.ndarray, ahead: np.ndarray, velocity: np.ndarray, margin: float, limits: np.ndarray
) -> tuple[np.ndarray, float]:
    """The tree's constants with the margin taken off and with -inf for what is out of reach, and a lower bound on the
    seconds until the tree can be satisfied.

    `coasting` (samples, axes) is where the robot gets with no acceleration, `ahead` the seconds until each sample (0
    for the past, and inf for those that are not to be used), and `limits` its speed, its acceleration, and the speed
    at which the regions may come to meet it.
    """
    size, axes, coefficients, step = len(tree.kind), len(velocity), tree.coefficients, tree.step
    constant, soonest = tree.constant.copy(), np.zeros(size)
    norms, short, pull = np.zeros(size), np.zeros(size), np.zeros(axes)
    for node in range(size):
        k, seconds, beyond = step[node], ahead[step[node]], False
        if tree.kind[node] == LEAF:
            square, closing, slack = 0.0, 0.0, constant[node]
            for i in range(axes):
                square += coefficients[node, i] ** 2
                closing += coefficients[node, i] * velocity[i]
                slack += coefficients[node, i] * coasting[k, i]
            norm = norms[node] = np.sqrt(square) if square > 0.0 else 1.0
            inset = norm * margin * min(seconds / SETTLING, 1.0) ** 2 if square > 0.0 else 0.0
            constant[node] -= inset
            short[node], soonest[node] = max(inset - slack, 0.0) / norm, -seconds
            beyond = seconds == np.inf or short[node] > _gain(closing / norm, seconds, limits) + 1e-7
        elif tree.kind[node] == AND and 0.0 < seconds < np.inf:
            # The sum of the faces that coasting misses, each weighted by its miss, is a face towards the corner.
            missed, square, closing = 0.0, 0.0, 0.0
            pull[:] = 0.0
            for child in tree.children[tree.first[node] : tree.first[node + 1]]:
                if step[child] == k:
                    missed += float(short[child]) ** 2
                    for i in range(axes if short[child] > 0.0 else 0):
                        pull[i] += short[child] * coefficients[child, i] / norms[child]
            for i in range(axes):
                square, closing = square + pull[i] ** 2, closing + pull[i] * velocity[i]
            norm = np.sqrt(square) + 1e-12
            beyond = missed / norm > _gain(closing / norm, seconds, limits) + 1e-7
        if beyond:
            constant[node] = soonest[node] = -np.inf
    combine(Tree(tree.kind, tree.first, tree.children, step, coefficients, constant), soonest)
    return constant, max(-soonest[-1], 0.0)
