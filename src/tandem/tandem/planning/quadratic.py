"""The search's subproblem for quadratic effort, on DAQP."""

import daqp
import numpy as np

from tandem.planning.program import Program, halfspaces
from tandem.planning.search import Relaxed, Unsolved

_OPTIMAL, _INFEASIBLE = 1, -1
_AT_UPPER, _AT_LOWER = 1, 3


class Quadratic:
    """Minimise the sum of u² over some of a program's rows, starting from the last solve's active set."""

    def __init__(self, program: Program) -> None:
        inputs = len(program.lower)
        self._hessian, self._linear = np.eye(inputs), np.zeros(inputs)
        self._box = np.zeros(inputs, np.intc)
        self._active = np.zeros(2 * program.tree.size, np.intc)

    def rise(self, distance: float) -> float:
        """The least that the cost grows when the optimum has to move this far: the cost is strongly convex."""
        return distance * distance

    def solve(self, program: Program, rows: np.ndarray, cutoff: float) -> Relaxed | None:
        """The optimum, or None if no point costs less than `cutoff`."""
        matrix, bound = halfspaces(program, rows)
        upper = np.concatenate((program.upper, bound))
        lower = np.concatenate((program.lower, np.full(len(rows), -1e30)))
        warm = np.concatenate((self._box, self._active[rows]))
        for sense in (warm, np.zeros_like(warm)):
            u, _, flag, info = daqp.solve(self._hessian, self._linear, matrix, upper, lower, sense, primal_tol=1e-11)
            if flag == _INFEASIBLE:
                return None
            if flag == _OPTIMAL:
                multipliers = info["lam"]
                active = np.where(multipliers < 0, _AT_LOWER, multipliers > 0).astype(np.intc)
                self._active[:] = 0
                self._box, self._active[rows] = active[: len(u)], active[len(u) :]
                cost = float(u @ u)
                return Relaxed(u, cost) if cost < cutoff else None
        raise Unsolved(f"DAQP stopped with exit flag {flag}")
