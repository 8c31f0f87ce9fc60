"""Hand a mixed-integer program to HiGHS, to another solver through Pyomo, or to a file."""

import math
import re
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple

import highspy
import numpy as np

from tandem.errors import TandemError, suggest
from tandem.files import atomic
from tandem.planning.encoding import Milp

_GAP = 1e-7
# Each solver's name for the relative gap, whose default would call an unproved plan optimal.
_GAP_OPTIONS = {"highs": "mip_rel_gap", "gurobi": "MIPGap", "cbc": "ratioGap", "scip": "limits/gap", "cplex": "mipgap"}


class Solved(NamedTuple):
    """The best point found, and whether it is proved that there is no better one (or none at all)."""

    values: np.ndarray | None
    proved: bool


def quiet_highs(**options: float | str) -> highspy.Highs:
    """A solver that prints nothing."""
    highs = highspy.Highs()
    for name, value in {"output_flag": False, **options}.items():
        highs.setOptionValue(name, value)
    return highs


def with_highs(milp: Milp, seconds: float) -> Solved:
    """Solve a program that has no squares."""
    highs = quiet_highs(
        time_limit=max(seconds, 0.0), mip_rel_gap=_GAP, mip_abs_gap=_GAP, mip_feasibility_tolerance=1e-8
    )
    count, (terms, low, high) = len(milp.names), zip(*milp.rows, strict=True)
    everything = np.arange(count, dtype=np.int32)
    highs.addVars(count, np.array(milp.lower), np.array(milp.upper))
    highs.changeColsCost(count, everything, np.array(milp.cost))
    highs.changeColsIntegrality(count, everything, np.array(milp.binary, np.uint8))
    starts = np.fromiter(accumulate(map(len, terms), initial=0), np.int32)
    columns = np.fromiter(chain.from_iterable(terms), np.int32)
    values = np.fromiter(chain.from_iterable(each.values() for each in terms), float)
    highs.addRows(len(terms), np.array(low), np.array(high), len(values), starts[:-1], columns, values)
    highs.run()
    status, found = highspy.HighsModelStatus, highs.getInfo().primal_solution_status == highspy.kSolutionStatusFeasible
    proved = highs.getModelStatus() in (status.kOptimal, status.kInfeasible, status.kUnboundedOrInfeasible)
    return Solved(np.array(highs.getSolution().col_value) if found else None, proved)


def pyomo_solver(name: str) -> Any:
    """One of Pyomo's solvers, if it is installed."""
    import pyomo.environ as pyo

    if name not in pyo.SolverFactory:
        raise TandemError(
            f"solver: unknown '{name}'. {suggest(name, ('auto', 'search', 'milp', *_GAP_OPTIONS, 'glpk'))}"
        )
    solver = pyo.SolverFactory(name)
    if not solver.available(exception_flag=False):
        raise TandemError(f"solver: '{name}' is not installed; install it, or use auto, search or milp")
    return solver


def with_pyomo(name: str, milp: Milp, seconds: float) -> Solved:
    """Solve a program with any of Pyomo's solvers."""
    import pyomo.environ as pyo

    solver, model, ended = pyomo_solver(name), _pyomo_model(milp), pyo.TerminationCondition
    options = {option: _GAP for family, option in _GAP_OPTIONS.items() if family in name}
    limit = {"timelimit": max(1, math.ceil(seconds))} if seconds < math.inf else {}
    try:
        result = solver.solve(model, load_solutions=False, options=options, **limit)
    except Exception as error:
        # Each solver has exception classes of its own, such as for a licence that is too small.
        raise TandemError(f"solver: '{name}' failed: {error}") from error
    condition = result.solver.termination_condition
    if condition in (ended.infeasible, ended.infeasibleOrUnbounded) or not len(result.solution):
        return Solved(None, condition in (ended.infeasible, ended.infeasibleOrUnbounded))
    model.solutions.load_from(result)
    return Solved(np.array([each.value or 0.0 for each in model.x.values()]), condition == ended.optimal)


def write(milp: Milp, path: str | Path) -> None:
    """Write an LP or MPS file, by its suffix. Variables are named after the states and inputs, with their step."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("lp", "mps"):
        raise TandemError(f"{path}: the name must end in .lp or .mps")
    model = _pyomo_model(milp)
    with atomic(path) as scratch:
        model.write(str(scratch), format=kind, io_options={"symbolic_solver_labels": True})


def _pyomo_model(milp: Milp) -> Any:
    import pyomo.environ as pyo

    plain = [re.sub(r"\W", "_", name, flags=re.ASCII) for name in milp.names]
    names = plain if len(set(plain)) == len(plain) else [f"{name}_c{index}" for index, name in enumerate(plain)]
    model = pyo.ConcreteModel("tandem")
    model.x, model.rows = pyo.Var(names), pyo.ConstraintList()
    x = [model.x[name] for name in names]
    for variable, low, high, binary in zip(x, milp.lower, milp.upper, milp.binary, strict=True):
        variable.domain, variable.bounds = pyo.Binary if binary else pyo.Reals, (low, high)
    for terms, low, high in milp.rows:
        total = pyo.quicksum(value * x[column] for column, value in terms.items()) if terms else 0 * x[0]
        model.rows.add(total == low if low == high else total >= low)
    linear = pyo.quicksum(value * variable for value, variable in zip(milp.cost, x, strict=True) if value)
    model.cost = pyo.Objective(expr=linear + pyo.quicksum(x[column] ** 2 for column in milp.squared))
    return model
