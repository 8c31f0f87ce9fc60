"""Solve a prepared problem as a mixed-integer linear program."""

import math
import time
from collections.abc import Callable

import numpy as np

from tandem.planning.backends import Solved
from tandem.planning.branching import RESOLUTION, Outcome, eased, inside, polished
from tandem.planning.encoding import Milp, encode
from tandem.planning.prepared import Prepared
from tandem.planning.program import unmarked

Backend = Callable[[Milp, float], Solved]

_BISECTIONS = 22


def build(prepared: Prepared, deadline: float = math.inf) -> Milp | None:
    """The program, or None if interval reasoning alone shows that there is no plan."""
    floor = prepared.problem.margin
    if (found := prepared.probed(prepared.demanding(floor), deadline)) is None:
        return None
    ceiling = floor
    if prepared.problem.objective == "robustness":
        ceiling = _ceiling(prepared, floor, prepared.ceiling(found[1]), deadline)
    return encode(prepared, *found, floor, ceiling)


def build_anyway(prepared: Prepared) -> Milp:
    """`build`, or, where that proves that there is no plan, the plain encoding, for another solver to prove it."""
    floor = prepared.problem.margin
    return build(prepared) or encode(prepared, unmarked(prepared.program.tree), prepared.reach, floor, floor)


def _ceiling(prepared: Prepared, low: float, high: float, deadline: float) -> float:
    """An upper bound on the robustness, by bisecting on what probing can rule out."""
    if high == math.inf:
        return low
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if prepared.probed(prepared.demanding(middle), deadline) else (low, middle)
        if high - low < RESOLUTION / 4 or time.perf_counter() > deadline:
            break
    return max(high, low)


def solve(prepared: Prepared, backend: Backend, deadline: float) -> Outcome:
    """Optimise, and then solve again for the choices found, which removes the errors that big-M rows let through."""
    if (milp := build(prepared, deadline)) is None:
        return Outcome(None, True)
    if milp.squared:
        return _outer_approximation(prepared, milp, backend, deadline)
    values, proved = backend(milp, deadline - time.perf_counter())
    return Outcome(None if values is None else _exact(prepared, values[milp.inputs]), proved)


def _exact(prepared: Prepared, inputs: np.ndarray) -> np.ndarray:
    if prepared.problem.objective == "robustness":
        return polished(prepared, inputs, prepared.ceiling(prepared.reach))[0]
    return inside(prepared, eased(prepared, inputs, prepared.problem.margin))


def _outer_approximation(prepared: Prepared, milp: Milp, backend: Backend, deadline: float) -> Outcome:
    """HiGHS has no integer QP, so each u² is bounded below by tangents, and more are added until the bound is met.

    The tangents at the exact optimum for a set of choices make the bound exact for those choices, so this ends.
    """
    squares = [milp.column(f"square_{milp.names[column]}", 0.0, math.inf, 1.0) for column in milp.squared]
    milp.squared = []

    def add_tangents(points: np.ndarray) -> None:
        for square, column, point in zip(squares, milp.inputs, points.tolist(), strict=True):
            if abs(point) > 1e-7:
                milp.at_least({square: 1.0, column: -2 * point}, -(point**2))

    size = np.nan_to_num(np.maximum(-prepared.program.lower, prepared.program.upper), posinf=1.0)
    for share in (0.03, 0.1, 0.2, 0.4, 0.7):
        add_tangents(share * size)
        add_tangents(-share * size)
    best, cost, seen = None, math.inf, set()
    while True:
        values, proved = backend(milp, deadline - time.perf_counter())
        if values is None:
            return Outcome(best, proved and best is None)
        inputs = _exact(prepared, values[milp.inputs])
        if inputs @ inputs < cost:
            best, cost = inputs, float(inputs @ inputs)
        key = inputs.round(7).tobytes()
        if not proved or key in seen or values[squares].sum() >= cost - RESOLUTION * max(1.0, cost):
            return Outcome(best, proved)
        seen.add(key)
        add_tangents(inputs)
        add_tangents(values[milp.inputs])
