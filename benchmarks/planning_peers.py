"""The peers of the planning benchmark: Gurobi on a tight big-M model, and PyTeLo with Gurobi."""

import time
from functools import cache
from typing import Any

import numpy as np

from tandem import stl
from tandem.planning import Problem, milp
from tandem.planning.prepared import Prepared


@cache
def missing(module: str) -> str:
    """Why a peer cannot run, or nothing if it can."""
    try:
        __import__(module)
    except Exception as error:  # PyTeLo's parser raises a plain Exception under another ANTLR's runtime.
        return f"{module} cannot be imported: {error}"[:100]
    return ""


@cache
def _environment() -> Any:
    import gurobipy

    return gurobipy.Env(params={"OutputFlag": 0, "Threads": 1})


def gurobi(problem: Problem) -> tuple[float, float | None]:
    """The seconds of `optimize` alone, on one thread like Tandem, on Tandem's own tight encoding; and the optimum."""
    import gurobipy

    program, model = milp.build_anyway(Prepared.of(problem)), gurobipy.Model(env=_environment())
    columns = zip(program.lower, program.upper, program.cost, program.binary, strict=True)
    x = [model.addVar(low, high, cost, "B" if binary else "C") for low, high, cost, binary in columns]
    for terms, low, high in program.rows:
        total = gurobipy.LinExpr(list(terms.values()), [x[column] for column in terms])
        model.addLConstr(total, "=" if low == high else ">", low)
    model.update()
    began = time.perf_counter()
    model.optimize()
    return time.perf_counter() - began, model.ObjVal if model.SolCount else None


def pytelo(problem: Problem) -> tuple[float, float | None] | None:
    """The seconds to build and solve for the greatest robustness, and that; None if the free licence is too small."""
    import gurobipy
    from pytelo.stl import stl2milp, to_ast

    tree, model, names = to_ast(_in_pytelo(stl.normal_form(problem.formula))), problem.model, problem.names
    began = time.perf_counter()
    ranges = dict(zip(names, zip(problem.lower, problem.upper, strict=True), strict=True)) | {"rho": (0, 10)}
    peer = stl2milp(tree, ranges, model=gurobipy.Model(env=_environment()), robust=True)
    z = np.array([[peer.add_state(name, k) for name in names] for k in range(problem.horizon + 1)])
    states = z[:, : len(model.states)]
    for equal in (states[1:] - z[:-1] @ np.hstack([model.A, model.B]).T, states[0] - problem.initial):
        for difference in equal.ravel():
            peer.model.addLConstr(difference, "=", 0)
    peer.translate(satisfaction=True)
    try:
        peer.model.optimize()
    except gurobipy.GurobiError:
        return None
    return time.perf_counter() - began, peer.rho.X if peer.model.SolCount else None


def _in_pytelo(formula: stl.Formula) -> str:
    parts = [_in_pytelo(child) for child in formula.children]
    if isinstance(formula, stl.Junction):
        return f"({(' && ' if formula.universal else ' || ').join(parts)})"
    if isinstance(formula, stl.Window | stl.Span):
        operator = "U" if len(parts) == 2 else "G" if formula.universal else "F"
        return f"({''.join(parts[:-1])} {operator}[{formula.interval.start:g},{formula.interval.end:g}] {parts[-1]})"
    return f"({formula})"
