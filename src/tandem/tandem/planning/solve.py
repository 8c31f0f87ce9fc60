"""`plan`: from a problem to a checked trajectory."""

import math
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from tandem import stl
from tandem.errors import TandemError
from tandem.planning import backends, branching, milp
from tandem.planning.branching import Outcome
from tandem.planning.lowering import conjuncts
from tandem.planning.models import Model
from tandem.planning.prepared import Prepared
from tandem.planning.problem import Objective, Plan, Problem, Status
from tandem.planning.search import Budget

SEARCH_FIRST = 100_000
"""The subproblems that `auto` gives the search before it turns to the MILP."""
SLACK = 1e-6
"""By how much rounding may leave a replayed plan short of its margin, or beyond a bound."""

_BLAME_NODES = 300


def plan(
    problem: Problem, time_limit: float | None = None, solver: str = "auto", guess: np.ndarray | None = None
) -> Plan:
    """The best plan that is found within `time_limit` seconds, replayed through the model and checked by the evaluator.

    Args:
        solver: `search`, `milp` (HiGHS), `auto`, or the name of one of Pyomo's solvers.
        guess: Inputs (horizon, inputs) whose choices the search tries first, such as the last plan's. It changes how
            soon the optimum is found, never its value.
    """
    if time_limit is not None and not time_limit > 0:
        raise TandemError(f"time limit: must be a positive number of seconds, not {time_limit}")
    if guess is not None and np.shape(guess) != (shape := (problem.horizon, len(problem.model.inputs))):
        raise TandemError(f"guess: has the shape {np.shape(guess)}, but must be {shape}: a row of inputs for each step")
    if solver not in ("auto", "search", "milp"):
        backends.pyomo_solver(solver)
    warm(problem.objective)
    return _timed(problem, time_limit or math.inf, solver, guess)


def export(problem: Problem, path: str | Path) -> None:
    """Write the problem's mixed-integer program as an LP or MPS file."""
    backends.write(milp.build_anyway(_prepare(problem)), path)


@cache
def warm(objective: Objective) -> None:
    """Compile or load an objective's kernels. Like an import, it happens once and is not part of any plan's time."""
    model = Model(("x",), ("u",), np.ones((1, 1)), np.ones((1, 1)))
    problem = Problem(model, stl.parse("F[0,2] (x >= 1 and x <= 2)"), {"x": 0}, 2, {"u": (-1, 1)})
    for margin in (0.0, 9.0):  # The second cannot be met, and saying why takes other kernels.
        _timed(replace(problem, objective=objective, margin=margin), math.inf, "search", None)


def _prepare(problem: Problem) -> Prepared:
    prepared = Prepared.of(problem)
    prepared.require_bounds()
    return prepared


def _timed(problem: Problem, time_limit: float, solver: str, guess: np.ndarray | None) -> Plan:
    began = time.perf_counter()
    deadline, prepared = began + time_limit, _prepare(problem)
    if guess is not None:
        guess = np.clip(np.ravel(guess), prepared.program.lower, prepared.program.upper)
    outcome, solver = _solve(prepared, solver, deadline, guess)
    if outcome.inputs is None:
        states, inputs = np.empty((0, len(problem.model.states))), np.empty((0, len(problem.model.inputs)))
        why = "the time ran out" if time.perf_counter() >= deadline else "the solver stopped on numerical trouble"
        reason = _blame(problem, deadline) if outcome.proved else f"{why} before any plan was found"
        status: Status = "infeasible" if outcome.proved else "timeout"
        return Plan(status, states, inputs, None, None, time.perf_counter() - began, solver, reason)
    best = outcome.inputs
    if problem.objective == "robustness" and (reached := prepared.robustness(best)) < math.inf:
        # Many plans are as robust as the best, and a simplex method ends on one that jerks between the limits.
        best = branching.eased(prepared, best, reached)
    states, inputs, robustness = _replay(prepared, best)
    cost, seconds = problem.cost(inputs, robustness), time.perf_counter() - began
    return Plan("optimal" if outcome.proved else "feasible", states, inputs, robustness, cost, seconds, solver)


def _solve(prepared: Prepared, solver: str, deadline: float, guess: np.ndarray | None) -> tuple[Outcome, str]:
    if solver not in ("auto", "search"):
        backend = backends.with_highs if solver == "milp" else partial(backends.with_pyomo, solver)
        return milp.solve(prepared, backend, deadline), solver
    first = branching.search(prepared, Budget(SEARCH_FIRST if solver == "auto" else math.inf, deadline), guess)
    if first.proved or solver == "search" or time.perf_counter() >= deadline:
        return first, "search"
    second = milp.solve(prepared, backends.with_highs, deadline)
    if first.inputs is not None and _cost(prepared, first.inputs) <= _cost(prepared, second.inputs):
        return Outcome(first.inputs, second.proved and second.inputs is not None), "search"
    return second, "milp"


def _cost(prepared: Prepared, inputs: np.ndarray | None) -> float:
    return math.inf if inputs is None else prepared.problem.cost(inputs, prepared.robustness(inputs))


def _replay(prepared: Prepared, flat: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The states, inputs and robustness, from the model and the STL evaluator alone."""
    problem, n = prepared.problem, len(prepared.problem.model.states)
    inputs = np.clip(flat, prepared.program.lower, prepared.program.upper).reshape(problem.horizon, -1) + 0.0
    states = problem.model.rollout(problem.initial, inputs)
    robustness = float(problem.formula.robustness(problem.trace(states, inputs), problem.model.dt)[0])
    miss = max(problem.margin - robustness, (problem.lower[:n] - states).max(), (states - problem.upper[:n]).max())
    if miss > SLACK * max(1.0, np.abs(states).max()):
        raise TandemError(
            f"the plan misses its formula or bounds by {miss:.2g} when it is replayed, since the problem is badly "
            "scaled; use units in which states and inputs are near 1, or a shorter horizon"
        )
    return states, inputs, robustness


def _blame(problem: Problem, deadline: float) -> str:
    """Name the first conjunct that is proved to fail, alone or after those before it, with little more work."""
    parts, budget = conjuncts(problem.formula), Budget(_BLAME_NODES, deadline)

    def fails(formula: stl.Formula) -> bool:
        if budget.nodes <= 0 or time.perf_counter() >= deadline:
            return False
        found = branching.satisfy(Prepared.of(replace(problem, formula=formula)), problem.margin, budget)
        return found.proved and found.inputs is None

    if fails(stl.TRUE):
        return "no inputs keep the states within their bounds"
    for count, part in enumerate(parts, 1):
        if len(parts) == 1 or fails(part):
            return f"cannot be met: {stl.text(part, brief=True)}"
        if count > 1 and budget.nodes > 0 and (count == len(parts) or fails(stl.all_of(parts[:count]))):
            return f"cannot be met together with the parts before it: {stl.text(part, brief=True)}"
    return "the parts of the formula cannot all be met together"
