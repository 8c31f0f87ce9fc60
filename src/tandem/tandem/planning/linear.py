"""The search's linear subproblems, on HiGHS."""

import highspy
import numpy as np

from tandem.planning.program import REQUIRED, Program, halfspaces
from tandem.planning.search import Relaxed, Rows, Unsolved
from tandem.planning.tree import LEAF

_Status = highspy.HighsModelStatus


def quiet_highs(**options: float | str) -> highspy.Highs:
    """A solver that prints nothing."""
    highs = highspy.Highs()
    for name, value in {"output_flag": False, **options}.items():
        highs.setOptionValue(name, value)
    return highs


def _simplex(lower: np.ndarray, upper: np.ndarray, cost: np.ndarray) -> highspy.Highs:
    # Presolving, scaling and exact edge weights cost more than a warm start's few pivots; rows have unit length.
    highs = quiet_highs(
        presolve="off",
        simplex_scale_strategy=0,
        simplex_dual_edge_weight_strategy=1,
        primal_feasibility_tolerance=1e-10,
    )
    highs.addVars(len(cost), lower, upper)
    highs.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost)
    return highs


def _add_rows(highs: highspy.Highs, matrix: np.ndarray, upper: np.ndarray) -> None:
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix)))
    highs.addRows(len(matrix), np.full(len(matrix), -np.inf), upper, len(rows), starts, columns, matrix[rows, columns])


def _optimum(highs: highspy.Highs) -> np.ndarray | None:
    for _ in range(2):
        highs.run()
        status = highs.getModelStatus()
        if status == _Status.kOptimal:
            return np.array(highs.getSolution().col_value)
        if status in (_Status.kInfeasible, _Status.kObjectiveBound):
            return None
        highs.clearSolver()
    raise Unsolved(f"HiGHS stopped with the status {status.name}")


class Linear:
    """Minimise the sum of |u| over some of a program's rows. Rows stay in the model, and are switched on and off."""

    def __init__(self, program: Program) -> None:
        lower, upper = program.lower, program.upper
        self._highs = _simplex(
            np.maximum(np.concatenate([lower, -upper]), 0.0),
            np.maximum(np.concatenate([upper, -lower]), 0.0),
            np.ones(2 * len(lower)),
        )
        self._held: dict[int, tuple[int, float]] = {}
        self._on: Rows = frozenset()

    def rise(self, distance: float) -> float:
        """Nothing is sure: the optimum can slide along a face at no cost."""
        return 0.0

    def solve(self, program: Program, rows: Rows, cutoff: float) -> Relaxed | None:
        """The optimum, or None if no point costs less than `cutoff`."""
        highs, wanted = self._highs, rows
        if len(self._held) > 2 * len(wanted) + 60:
            self._forget(wanted)
        for row in self._on - wanted:
            highs.changeRowBounds(self._held[row][0], -np.inf, np.inf)
        new = []
        for row in wanted - self._on:
            if row in self._held:
                highs.changeRowBounds(self._held[row][0], -np.inf, self._held[row][1])
            else:
                new.append(row)
        if new:
            matrix, bound = halfspaces(program, np.array(new))
            _add_rows(highs, np.hstack([matrix, -matrix]), bound)
            self._held.update(zip(new, enumerate(bound.tolist(), len(self._held)), strict=True))
        self._on = wanted
        highs.setOptionValue("objective_bound", cutoff)
        if (parts := _optimum(highs)) is None or (cost := float(parts.sum())) >= cutoff:
            return None
        return Relaxed(parts[: len(parts) // 2] - parts[len(parts) // 2 :], cost)

    def _forget(self, wanted: Rows) -> None:
        """Delete the rows that were not in the last subproblem and are not in this one, since each slows a pivot."""
        kept = wanted | self._on
        unused = [index for row, (index, _) in self._held.items() if row not in kept]
        self._highs.deleteRows(len(unused), np.array(unused, np.int32))
        left = [(row, bound) for row, (_, bound) in self._held.items() if row in kept]
        self._held = {row: (index, bound) for index, (row, bound) in enumerate(left)}


def most_robust(program: Program, soft: np.ndarray, marks: np.ndarray, ceiling: float) -> np.ndarray | None:
    """The inputs that maximise the least `soft` leaf among those required, up to `ceiling`, and satisfy the rest."""
    leaves = np.flatnonzero((marks == REQUIRED) & (program.tree.kind == LEAF))
    matrix, bound = halfspaces(program, leaves)
    cost = np.append(np.zeros(len(program.lower)), -1.0)
    highs = _simplex(np.append(program.lower, -np.inf), np.append(program.upper, ceiling), cost)
    lengths = np.where(program.leverage[leaves] > 0, program.leverage[leaves], 1.0)
    _add_rows(highs, np.column_stack([matrix, soft[leaves] / lengths]), bound)
    found = _optimum(highs)
    return None if found is None else found[:-1]
