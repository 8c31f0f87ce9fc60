"""The most robust inputs for a fixed set of choices: one LP on HiGHS."""

import highspy
import numpy as np

from tandem.planning.program import REQUIRED, Program, halfspaces
from tandem.planning.search import Unsolved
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
