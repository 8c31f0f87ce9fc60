"""A problem lowered once: the tree, the dynamics in condensed form, and what is within reach."""

import math
import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from tandem.errors import TandemError
from tandem.planning.lowering import lower
from tandem.planning.problem import Problem
from tandem.planning.program import FREE, Program, combine, commit, condense, distances, unmarked
from tandem.planning.propagation import Boxes, alternatives, probe, propagate
from tandem.planning.tree import LEAF, OR, Tree, conjoin, inequalities

MOST_ENTRIES = 40_000_000
"""The largest condensed model, in numbers."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """`program` has the formula's nodes first, `formula_size` of them, and then the bounds on the states.

    Its variables at each sample are the states, then the inputs.
    """

    problem: Problem
    program: Program
    formula_size: int

    @staticmethod
    def of(problem: Problem) -> "Prepared":
        """Lower and condense."""
        model, n, horizon = problem.model, len(problem.model.states), problem.horizon
        if (horizon + 1) * len(problem.names) * horizon * len(model.inputs) > MOST_ENTRIES:
            most = math.isqrt(MOST_ENTRIES // (len(problem.names) * len(model.inputs))) - 1
            raise TandemError(
                f"horizon: {horizon} steps are too many for this model; use at most {most}, or a larger dt"
            )
        formula = _formula_tree(problem)
        free, gain = _condensed(np.hstack([model.A, model.B]), problem.initial, horizon)
        if not np.abs(gain).max() < 1e12:
            raise TandemError(f"model.A: is so unstable that {horizon} steps cannot be computed; shorten the horizon")
        limits = (np.tile(side[n:], horizon) for side in (problem.lower, problem.upper))
        program = condense(conjoin([formula, _state_bounds(problem)]), free, gain, *limits)
        return Prepared(problem, program, formula.size)

    @cached_property
    def soft(self) -> np.ndarray:
        """1 for each of the formula's leaves, whose value must reach the robustness, and 0 for every other node."""
        tree = self.program.tree
        return ((tree.kind == LEAF) & (np.arange(tree.size) < self.formula_size)).astype(float)

    def demanding(self, robustness: float) -> Program:
        """The program whose solutions have at least this robustness."""
        tree = self.program.tree
        return self.program._replace(tree=tree._replace(constant=tree.constant - robustness * self.soft))

    def values(self, inputs: np.ndarray) -> np.ndarray:
        """Each node's robustness under these inputs."""
        return distances(self.program._replace(leverage=np.ones(self.program.tree.size)), inputs)

    def robustness(self, inputs: np.ndarray) -> float:
        """The formula's, or minus infinity if the inputs break a bound on the states."""
        values = self.values(inputs)
        return float(values[self.formula_size - 1]) if values[-2] >= 0 else -math.inf

    def choices(self, inputs: np.ndarray) -> np.ndarray:
        """Marks that require, in each OR that matters, the alternative which these inputs satisfy best."""
        marks = unmarked(self.program.tree)
        commit(self.program.tree, self.values(inputs), marks, False)
        return marks

    @cached_property
    def dynamics(self) -> np.ndarray:
        """The model, as `propagate` takes it."""
        model = self.problem.model
        return np.hstack([model.A, model.B, -np.eye(len(model.states))])

    @cached_property
    def reach(self) -> Boxes:
        """What the bounds on the inputs allow at each sample, within the bounds on the states."""
        program, problem = self.program, self.problem
        # A bound that is not there acts as one so wide that what depends on it is recognised below.
        low, high = np.maximum(program.lower, -1e200), np.minimum(program.upper, 1e200)
        rising, falling = np.maximum(program.gain, 0.0), np.minimum(program.gain, 0.0)
        least, most = program.free + rising @ low + falling @ high, program.free + rising @ high + falling @ low
        least[least < -1e100], most[most > 1e100] = -np.inf, np.inf
        boxes = Boxes(np.maximum(least - 1e-9, problem.lower), np.minimum(most + 1e-9, problem.upper))
        # A bound on one state also limits those that it drives.
        nothing = inequalities(np.empty(0, np.int64), np.empty((0, len(problem.names))), np.empty(0))
        propagate(nothing, self.dynamics, unmarked(nothing), boxes, True)
        return boxes

    def narrowed(self, program: Program) -> tuple[np.ndarray, Boxes] | None:
        """The marks and boxes of every solution of a `demanding` program, or None if it has none."""
        marks, boxes = unmarked(program.tree), self.reach.copy()
        feasible = (boxes.low <= boxes.high).all() and propagate(program.tree, self.dynamics, marks, boxes, True)
        return (marks, boxes) if feasible else None

    def probed(self, program: Program, deadline: float) -> tuple[np.ndarray, Boxes] | None:
        """As `narrowed`, after also trying each alternative by itself, while there is time."""
        if (found := self.narrowed(program)) is None:
            return None
        marks, boxes = found
        for node in alternatives(program.tree, marks).tolist():
            if time.perf_counter() > deadline:
                break
            if marks[node] == FREE and not probe(program.tree, self.dynamics, marks, boxes, node):
                return None
        return found

    def ceiling(self, boxes: Boxes) -> float:
        """An upper bound on the robustness within these boxes."""
        tree = self.program.tree
        _, most = boxes.span(tree)
        combine(tree, most)
        return float(most[self.formula_size - 1])

    def require_bounds(self) -> None:
        """Refuse a problem in which an alternative, or the robustness that is to be maximised, has no bound."""
        boxes, tree = self.reach, self.program.tree
        if np.isfinite(boxes.low).all() and np.isfinite(boxes.high).all():
            return
        least, most = boxes.span(tree)
        optional = np.zeros(tree.size, bool)
        for node in np.flatnonzero(tree.kind != LEAF)[::-1].tolist():
            if optional[node] or (tree.kind[node] == OR and len(tree.below(node)) > 1):
                optional[tree.below(node)] = True
        endless = self.problem.objective == "robustness" and self.ceiling(boxes) == math.inf
        for leaf in np.flatnonzero((optional & (least == -np.inf)) | (endless & (most == np.inf)))[:1]:
            k = tree.step[leaf]
            column = np.flatnonzero((tree.coefficients[leaf] != 0) & np.isinf(boxes.high[k] - boxes.low[k]))[0]
            name = self.problem.names[column]
            raise TandemError(
                f"bounds: '{name}' needs bounds, since the formula reads it and nothing limits it; "
                f"add `{name}: [low, high]`, or bound the inputs that drive it"
            )


def _formula_tree(problem: Problem) -> Tree:
    """The formula over the planned samples: what is known, and all that is past, has moved into the constants."""
    known = [name for name in problem.known if name in problem.formula.signals]
    try:
        tree = lower(problem.formula, (*problem.names, *known), problem.samples, problem.model.dt)
    except TandemError as error:
        raise type(error)(f"formula: {error}") from error
    if not known and not len(problem.history):
        return tree
    width, past = len(problem.names), len(problem.history)
    linear, offset = (
        np.zeros((problem.samples, width + len(known), width)),
        np.zeros((problem.samples, width + len(known))),
    )
    linear[past:, :width], offset[:past, :width] = np.eye(width), problem.history
    for column, name in enumerate(known, width):
        offset[:, column] = problem.known[name]
    return tree.substitute(linear, offset)._replace(step=np.maximum(tree.step - past, 0))


def _state_bounds(problem: Problem) -> Tree:
    n, unit = len(problem.model.states), np.eye(len(problem.names))
    normals, offsets = np.vstack([unit[:n], -unit[:n]]), np.concatenate([-problem.lower[:n], problem.upper[:n]])
    normals, offsets = normals[offsets < np.inf], offsets[offsets < np.inf]
    step = np.repeat(np.arange(1, problem.horizon + 1), len(offsets))
    return inequalities(step, np.tile(normals, (problem.horizon, 1)), np.tile(offsets, problem.horizon))


@njit(cache=True)
def _condensed(model: np.ndarray, start: np.ndarray, horizon: int) -> tuple[np.ndarray, np.ndarray]:
    """`free` and `gain` of the states and inputs at each sample, for `model` = [A B]. The last input is held."""
    n, width = model.shape
    m = width - n
    free, gain = np.zeros((horizon + 1, width)), np.zeros((horizon + 1, width, horizon * m))
    for i in range(n):
        free[0, i] = start[i]
    for k in range(horizon + 1):
        for j in range(m):
            gain[k, n + j, min(k, horizon - 1) * m + j] = 1.0
        for i in range(n if k else 0):
            for j in range(width):
                if model[i, j] != 0.0:
                    free[k, i] += model[i, j] * free[k - 1, j]
                    for column in range(k * m):
                        gain[k, i, column] += model[i, j] * gain[k - 1, j, column]
    return free, gain
