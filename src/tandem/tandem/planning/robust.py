"""The most robust inputs for a fixed set of choices: one LP on HiGHS."""

import highspy
import numpy as np

from tandem.planning.backends import quiet_highs
from tandem.planning.program import REQUIRED, Program, halfspaces
from tandem.planning.tree import LEAF


def most_robust(program: Program, soft: np.ndarray, marks: np.ndarray, ceiling: float) -> np.ndarray | None:
    """The inputs that maximise the least `soft` leaf among those required, up to `ceiling`, and satisfy the rest; or
    None if HiGHS finds none."""
    leaves = np.flatnonzero((marks == REQUIRED) & (program.tree.kind == LEAF))
    matrix, bound = halfspaces(program, leaves)
    lengths = np.where(program.leverage[leaves] > 0, program.leverage[leaves], 1.0)
    matrix = np.column_stack([matrix, soft[leaves] / lengths])
    # Presolving, scaling and exact edge weights cost more than they save on so small an LP; rows have unit length.
    highs = quiet_highs(
        presolve="off",
        simplex_scale_strategy=0,
        simplex_dual_edge_weight_strategy=1,
        primal_feasibility_tolerance=1e-10,
    )
    highs.addVars(matrix.shape[1], np.append(program.lower, -np.inf), np.append(program.upper, ceiling))
    highs.changeColCost(len(program.lower), -1.0)
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix)))
    highs.addRows(len(matrix), np.full(len(matrix), -np.inf), bound, len(rows), starts, columns, matrix[rows, columns])
    highs.run()
    solved = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return np.array(highs.getSolution().col_value[:-1]) if solved else None
