"""The search's subproblem for quadratic effort, on DAQP."""

import daqp
import numpy as np
from numba import njit

from tandem.planning.program import Program, halfspaces
from tandem.planning.search import Relaxed, Rows, Unsolved

_OPTIMAL, _INFEASIBLE = 1, -1
_AT_UPPER, _AT_LOWER = 1, 3
_OPEN = 1e30


class Quadratic:
    """Minimise the sum of u² over some of a program's rows, starting from the last solve's active set."""

    def __init__(self, program: Program) -> None:
        inputs = len(program.lower)
        self._hessian, self._linear = np.eye(inputs), np.zeros(inputs)
        self._rows, self._multipliers = np.empty(0, np.int64), np.zeros(inputs)

    def rise(self, distance: float) -> float:
        """The least that the cost grows when the optimum has to move this far: the cost is strongly convex."""
        return distance * distance

    def floors(self, _: Program, point: Relaxed, nodes: np.ndarray, distances: np.ndarray, cutoff: float) -> np.ndarray:
        """The cost at each distance from the point, at least."""
        return point.cost + distances * distances

    def solve(self, program: Program, parent: Relaxed, rows: Rows, cutoff: float) -> Relaxed | None:
        """The optimum, or None if no point costs less than `cutoff`."""
        listed = np.array(sorted(rows), np.int64)
        matrix, upper, lower, warm = _subproblem(program, listed, self._rows, self._multipliers)
        for sense in (warm, 0 * warm):
            u, _, flag, info = daqp.solve(self._hessian, self._linear, matrix, upper, lower, sense, primal_tol=1e-11)
            if flag == _INFEASIBLE:
                return None
            if flag == _OPTIMAL:
                self._rows, self._multipliers, cost = listed, info["lam"], float(u.dot(u))
                return Relaxed(u, cost) if cost < cutoff else None
        raise Unsolved(f"DAQP stopped with exit flag {flag}")


@njit(cache=True)
def _subproblem(
    program: Program, rows: np.ndarray, last_rows: np.ndarray, multipliers: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """DAQP's matrix, its upper and lower bounds (those of the inputs first), and which of them were last active."""
    matrix, bound = halfspaces(program, rows)
    n = len(program.lower)
    upper, lower, sense = np.empty(n + len(rows)), np.empty(n + len(rows)), np.zeros(n + len(rows), np.intc)
    for j in range(n):
        upper[j], lower[j] = min(program.upper[j], _OPEN), max(program.lower[j], -_OPEN)
        sense[j] = _AT_LOWER if multipliers[j] < 0 else _AT_UPPER if multipliers[j] > 0 else 0
    for row in range(len(rows)):
        upper[n + row], lower[n + row] = bound[row], -_OPEN
    for last in range(len(last_rows)):
        for row in range(len(rows) if multipliers[n + last] > 0 else 0):
            if rows[row] == last_rows[last]:
                sense[n + row] = _AT_UPPER
    return matrix, upper, lower, sense
