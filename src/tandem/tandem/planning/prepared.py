"""A problem as both solvers take it: the tree, the dynamics in condensed form, and what is within reach."""

import math
import time
from dataclasses import dataclass

import numpy as np

from tandem.errors import TandemError
from tandem.planning.problem import Problem
from tandem.planning.program import FREE, Program, combine, commit, distances, unmarked
from tandem.planning.propagation import PADDING, Boxes, alternatives, probe, propagate
from tandem.planning.structure import Structure
from tandem.planning.tree import LEAF, OR, inequalities


@dataclass(frozen=True, eq=False)
class Prepared:
    """`program` has the formula's nodes first, `formula_size` of them, and then the bounds on the states.

    Its variables at each sample are the states, then the inputs. `soft` and `dynamics` are as in `Structure`.
    `reach` is what the bounds on the inputs allow at each sample, within the bounds on the states.
    """

    problem: Problem
    program: Program
    formula_size: int
    soft: np.ndarray
    dynamics: np.ndarray
    reach: Boxes

    @staticmethod
    def of(problem: Problem) -> "Prepared":
        """Put the start, the past and the known signals into the problem's structure."""
        structure, width = Structure.of(problem), len(problem.names)
        program, formula = structure.program, structure.formula
        fixed = np.zeros((problem.samples, width + len(structure.known)))
        fixed[: len(problem.history), :width] = problem.history
        for column, name in enumerate(structure.known, width):
            fixed[:, column] = problem.known[name]
        constant = np.concatenate([formula.leaves(fixed), program.tree.constant[formula.size :]])
        free = structure.powers @ problem.initial
        reach = Boxes(
            np.maximum(free + structure.spread.low - PADDING, problem.lower),
            np.minimum(free + structure.spread.high + PADDING, problem.upper),
        )
        program = program._replace(tree=program.tree._replace(constant=constant), free=free)
        prepared = Prepared(problem, program, formula.size, structure.soft, structure.dynamics, reach)
        if not np.isfinite(reach.high - reach.low).all():
            # A bound on one state also limits those that it drives.
            nothing = inequalities(np.empty(0, np.int64), np.empty((0, width)), np.empty(0))
            propagate(nothing, structure.dynamics, unmarked(nothing), reach, True)
        return prepared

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
