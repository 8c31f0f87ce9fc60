"""The weight-learning MILP over a pruned, log-transformed forest, stated in Pyomo."""

import numpy as np
import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept

from tandem.errors import TandemError
from tandem.planning.backends import pyomo_solver
from tandem.preferences.comparisons import Comparisons
from tandem.preferences.layout import LOG_LIMIT, Layout
from tandem.preferences.settings import Settings
from tandem.preferences.tree import Floats, Forest

MARGIN = 1e-4
"""The least difference of log robustness that the MILP counts as a preference."""
NODES = 200
"""With no time limit, HiGHS stops after this many nodes, which gives the same result on any machine."""
BELOW, ABOVE = 1, -1


class Program:
    """Log-weights within [-limit, limit], and variables that bound the log robustness of nodes from one side.

    The objective only ever pushes a bound towards the true value. So a minimum bounded from below needs no binaries,
    nor does a maximum bounded from above. Each big-M comes from the node's range over all allowed weights.
    """

    def __init__(self, forest: Forest, start: Floats, limit: float = LOG_LIMIT) -> None:
        self.forest, self.start, self.limit = forest, start, limit
        self.least, self.most, self.current = (
            forest.evaluate(v, logarithmic=True).tolist()
            for v in (np.full(len(start), -limit), np.full(len(start), limit), start)
        )
        self.model = model = pyo.ConcreteModel("weights")
        model.v = pyo.Var(range(len(start)), bounds=(-limit, limit), initialize=dict(enumerate(start.tolist())))
        model.bound, model.choice, model.rows = pyo.VarList(), pyo.VarList(domain=pyo.Binary), pyo.ConstraintList()
        self._terms: dict[tuple[int, int], object] = {}

    def term(self, node: int, side: int) -> pyo.Expression:
        """An expression that is at most (`BELOW`) or at least (`ABOVE`) the node's value, and can equal it."""
        if self.least[node] == self.most[node]:
            return self.least[node]
        if (node, side) not in self._terms:
            self._terms[node, side] = self._state(node, side)
        return self._terms[node, side]

    def binary(self, start: bool) -> pyo.Var:
        """A new binary variable, with its value in the warm start."""
        variable = self.model.choice.add()
        variable.set_value(int(start))
        return variable

    def _state(self, node: int, side: int) -> pyo.Expression:
        forest, least, most = self.forest, self.least[node], self.most[node]
        offers = []
        for edge in range(forest.start[node], forest.start[node + 1]):
            child, slot = int(forest.child[edge]), int(forest.slot[edge])
            weight, now, play = (
                (self.model.v[slot], self.start[slot], self.limit) if slot < len(self.start) else (0,) * 3
            )
            low, high = self.least[child] - play, self.most[child] + play
            if high >= least and low <= most:
                slack = most - low if side == BELOW else high - least
                offers.append((weight + self.term(child, side), now + self.current[child], slack))
        if len(offers) == 1:
            return offers[0][0]
        bound = self.model.bound.add()
        bound.bounds = (least, most)
        bound.set_value(self.current[node], skip_validation=True)
        if forest.sense[node] != side:
            for offer, _, _ in offers:
                self.model.rows.add(side * (bound - offer) <= 0)
            return bound
        deciding = np.argmax([side * now for _, now, _ in offers])
        chosen = [self.binary(k == deciding) for k in range(len(offers))]
        self.model.rows.add(sum(chosen) == 1)
        for (offer, _, slack), choice in zip(offers, chosen, strict=True):
            self.model.rows.add(side * (bound - offer) <= slack * (1 - choice))
        return bound

    def maximise(self, objective: pyo.Expression, settings: Settings) -> tuple[Floats, float]:
        """The best log-weights found (the start, if none), and a proved upper bound on the objective."""
        self.model.objective = pyo.Objective(expr=objective, sense=pyo.maximize)
        solver = pyomo_solver("appsi_highs" if settings.solver == "highs" else settings.solver)
        arguments: dict[str, object] = {"load_solutions": False, "timelimit": settings.time_limit}
        if settings.solver == "highs":
            # An integrality error times a big-M must stay well below the margin.
            options = {"mip_feasibility_tolerance": 1e-7, "mip_rel_gap": 0.0}
            arguments["options"] = options if settings.time_limit else options | {"mip_max_nodes": NODES}
        if settings.solver == "highs" or getattr(solver, "warm_start_capable", bool)():
            arguments["warmstart"] = True
        try:
            # Pyomo warns that a limit was reached, which the bound already says.
            with LoggingIntercept(module="pyomo"):
                results = solver.solve(self.model, **arguments)
                if len(results.solution):
                    self.model.solutions.load_from(results)
        except Exception as error:
            # Each solver has exception classes of its own.
            raise TandemError(f"solver: '{settings.solver}' failed: {error}") from error
        found = np.clip([self.model.v[k].value for k in range(len(self.start))], -self.limit, self.limit)
        if results.solver.termination_condition == pyo.TerminationCondition.optimal:
            return found, pyo.value(objective)
        bound = results.problem.upper_bound
        return found, float(bound) if bound is not None and bound >= pyo.value(objective) - 1e-6 else np.inf


def most_honoured(forest: Forest, answers: Comparisons, start: Floats, settings: Settings) -> tuple[Floats, float]:
    """Problem 1 for pairs: log-weights that honour the most answers, and an upper bound on that number."""
    program = Program(forest, start)
    honoured = []
    for high, low in zip(forest.roots[answers.high].tolist(), forest.roots[answers.low].tolist(), strict=True):
        honoured.append(program.binary(program.current[high] - program.current[low] >= MARGIN))
        big_m = MARGIN + max(program.most[low] - program.least[high], 0.0)
        gap = program.term(high, BELOW) - program.term(low, ABOVE)
        program.model.rows.add(gap + big_m * (1 - honoured[-1]) >= MARGIN)
    for cycle in answers.cycles:
        program.model.rows.add(sum(honoured[k] for k in cycle) <= len(cycle) - 1)
    return program.maximise(sum(n * each for n, each in zip(answers.count.tolist(), honoured, strict=True)), settings)


def most_robust(
    forest: Forest, layout: Layout, start: Floats, limit: float, settings: Settings
) -> tuple[Floats, float]:
    """Problem 1 for demonstrations: the largest sum of log robustness when each operator's log-weights sum to zero."""
    program = Program(forest, start, limit)
    for group in layout.groups:
        program.model.rows.add(sum(program.model.v[slot] for slot in group.slots) == 0)
    return program.maximise(sum(program.term(root, BELOW) for root in forest.roots.tolist()), settings)
