"""Solve a prepared problem by the branching search."""

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from tandem.planning.linear import Linear
from tandem.planning.prepared import Prepared
from tandem.planning.program import EXCLUDED, FREE, Program
from tandem.planning.propagation import Boxes, propagate
from tandem.planning.quadratic import Quadratic
from tandem.planning.robust import most_robust
from tandem.planning.search import Budget, Relaxation, Search

RESOLUTION = 1e-6
"""The greatest robustness is proved to within this."""

_INSIDE = 1e-9
_BEFORE_PROPAGATING, _BEFORE_PROBING = 25, 150


class Outcome(NamedTuple):
    """The best inputs found, flat, and whether it is proved that there are no better ones (or none at all)."""

    inputs: np.ndarray | None
    proved: bool


def _relaxation(prepared: Prepared, program: Program) -> Relaxation:
    """The solver of subproblems that suits the objective."""
    return Linear(program) if prepared.problem.objective == "effort_l1" else Quadratic(program)


def search(prepared: Prepared, budget: Budget, guess: np.ndarray | None = None) -> Outcome:
    """Optimise. The choices that the inputs `guess` make are tried first."""
    if prepared.problem.objective == "robustness":
        return _most_robust(prepared, budget, guess)
    return _least_effort(prepared, budget, guess)


def satisfy(prepared: Prepared, robustness: float, budget: Budget) -> Outcome:
    """Any inputs with at least this robustness."""
    program = prepared.demanding(robustness)
    run = Search(program, Quadratic(program), budget, _Narrowing(prepared, program, budget))
    found = next(run.solutions(), None)
    return Outcome(found.inputs, True) if found else Outcome(None, run.complete)


class _Narrowing:
    """Reasons by intervals, the more the longer the search turns out to be: once, then in every subproblem after the
    first `patience`, and then also by probing the whole problem."""

    def __init__(self, prepared: Prepared, program: Program, budget: Budget) -> None:
        self._prepared, self._program, self._budget = prepared, program, budget
        self.patience, self._calls = _BEFORE_PROPAGATING, 0
        self._root: tuple[np.ndarray, Boxes] | None = prepared.narrowed(program)

    def __call__(self, marks: np.ndarray) -> bool:
        self._calls += 1
        if self._calls == _BEFORE_PROBING:
            self._root = self._prepared.probed(self._program, self._budget.deadline)
        if self._root is None:
            return False
        known, boxes = self._root
        if (marks * known).min() == EXCLUDED:
            return False
        np.copyto(marks, known, where=marks == FREE)
        return self._calls < self.patience or propagate(
            self._program.tree, self._prepared.dynamics, marks, boxes.copy(), False
        )


def _least_effort(prepared: Prepared, budget: Budget, guess: np.ndarray | None) -> Outcome:
    program = prepared.demanding(prepared.problem.margin)
    narrowing, best = _Narrowing(prepared, program, budget), None
    run = Search(program, _relaxation(prepared, program), budget, narrowing)
    guessed = None if guess is None else run.within(prepared.choices(guess), guess)
    for best in chain([guessed] if guessed else [], run.solutions()):
        run.improve_on(best.cost)
        # A cost to beat rules out most branches, and sooner than intervals do.
        narrowing.patience = _BEFORE_PROBING
    return Outcome(inside(prepared, best.inputs) if best else None, run.complete)


def _most_robust(prepared: Prepared, budget: Budget, guess: np.ndarray | None) -> Outcome:
    """Find any plan, make it as robust as its choices allow, and demand more than that, until there is none."""
    best, demand = None, prepared.problem.margin
    ceiling = prepared.ceiling(prepared.reach)
    found = Outcome(guess, True) if guess is not None else satisfy(prepared, demand, budget)
    while found.inputs is not None:
        inputs, robustness = polished(prepared, found.inputs, ceiling)
        if robustness >= demand - RESOLUTION / 10:
            best, demand = inputs, robustness + RESOLUTION
        if demand == math.inf:
            return Outcome(best, True)
        found = satisfy(prepared, demand, budget)
    return Outcome(best, found.proved)


def eased(prepared: Prepared, inputs: np.ndarray, robustness: float) -> np.ndarray:
    """The inputs of least effort that make the same choices and have this robustness."""
    program = prepared.demanding(robustness)
    found = Search(program, _relaxation(prepared, program), Budget()).within(prepared.choices(inputs), inputs)
    return found.inputs if found else inputs


def inside(prepared: Prepared, inputs: np.ndarray) -> np.ndarray:
    """Aim just above the margin, so that rounding leaves a plan on the right side of it. An equality has no room for
    that, and is met as nearly as rounding allows."""
    return eased(prepared, inputs, prepared.problem.margin + _INSIDE)


def polished(prepared: Prepared, inputs: np.ndarray, ceiling: float) -> tuple[np.ndarray, float]:
    """Alternate between the choices that inputs make and the most robust inputs for those, while that gains."""
    robustness = prepared.robustness(inputs)
    while robustness < math.inf:
        better = most_robust(prepared.program, prepared.soft, prepared.choices(inputs), ceiling)
        if better is None or (gained := prepared.robustness(better)) <= robustness:
            break
        inputs, robustness, small = better, gained, gained - robustness < RESOLUTION
        if small:
            break
    return inputs, robustness
