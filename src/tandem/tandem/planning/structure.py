"""The part of a problem that stays the same from one control step to the next, built once and cached."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import njit

from tandem import stl
from tandem.errors import TandemError
from tandem.planning.lowering import lower
from tandem.planning.models import Model
from tandem.planning.problem import Problem
from tandem.planning.program import Program, condense
from tandem.planning.propagation import Boxes
from tandem.planning.tree import LEAF, Tree, conjoin, inequalities


@dataclass(frozen=True, eq=False)
class Structure:
    """A problem with its start, its past and its known signals left at zero.

    Attributes:
        formula: The tree over the states, the inputs and the signals `known`, at every sample, past ones included.
        program: Over the states and inputs at the planned samples: the formula's nodes, then the states' bounds.
        powers: (samples, variables, states): how the start moves each variable.
        spread: How far the inputs can move each variable.
        soft: 1 for each of the formula's leaves, whose value must reach the robustness, and 0 for every other node.
        dynamics: The model, as `propagate` takes it.
    """

    formula: Tree
    known: tuple[str, ...]
    program: Program
    powers: np.ndarray
    spread: Boxes
    soft: np.ndarray
    dynamics: np.ndarray

    @staticmethod
    def of(problem: Problem) -> "Structure":
        """Lower and condense, or find that done already."""
        known = tuple(name for name in problem.known if name in problem.formula.signals)
        limits = tuple(problem.lower.tolist()), tuple(problem.upper.tolist())
        return build(problem.model, problem.formula, known, len(problem.history), problem.horizon, *limits)


@lru_cache(maxsize=4)
def build(
    model: Model,
    formula: stl.Formula,
    known: tuple[str, ...],
    past: int,
    horizon: int,
    lowest: tuple[float, ...],
    highest: tuple[float, ...],
) -> Structure:
    """See `Structure.of`."""
    n, width, low, high = len(model.states), len(lowest), np.array(lowest), np.array(highest)
    try:
        tree = lower(formula, model.states + model.inputs + known, past + horizon + 1, model.dt)
    except TandemError as error:
        raise type(error)(f"formula: {error}") from error
    planned = tree._replace(
        step=np.maximum(tree.step - past, 0), coefficients=tree.coefficients[:, :width] * (tree.step >= past)[:, None]
    )
    matrices = np.hstack([model.A, model.B])
    powers, gain, least, most = _condensed(matrices, low[n:], high[n:], horizon)
    if not np.abs(gain[-1]).max() < 1e12:
        raise TandemError(f"model.A: is so unstable that {horizon} steps cannot be computed; shorten the horizon")
    whole, limits = conjoin([planned, _state_bounds(n, low, high, horizon)]), (low[n:], high[n:])
    program = condense(whole, np.zeros(gain.shape[:2]), gain, *(np.tile(side, horizon) for side in limits))
    soft = (whole.kind == LEAF).astype(float)
    soft[tree.size :] = 0.0
    return Structure(tree, known, program, powers, Boxes(least, most), soft, np.hstack([matrices, -np.eye(n)]))


def _state_bounds(n: int, low: np.ndarray, high: np.ndarray, horizon: int) -> Tree:
    unit = np.eye(n, len(low))
    normals, offsets = np.concatenate([unit, -unit]), np.concatenate([-low[:n], high[:n]])
    faces = np.flatnonzero(offsets < np.inf)
    step, face = np.divmod(np.arange(horizon * len(faces)), max(len(faces), 1))
    return inequalities(step + 1, normals[faces[face]], offsets[faces[face]])


@njit(cache=True)
def _condensed(
    model: np.ndarray, low: np.ndarray, high: np.ndarray, horizon: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For `model` = [A B]: `powers`, `gain`, and the least and most that inputs from `low` to `high` add to each
    variable. The last input is held at the last sample."""
    n, width = model.shape
    m = width - n
    powers, gain = np.zeros((horizon + 1, width, n)), np.zeros((horizon + 1, width, horizon * m))
    least, most = np.zeros((horizon + 1, width)), np.zeros((horizon + 1, width))
    for k in range(horizon + 1):
        for j in range(m):
            gain[k, n + j, min(k, horizon - 1) * m + j], least[k, n + j], most[k, n + j] = 1.0, low[j], high[j]
        for i in range(n):
            if k == 0:
                powers[0, i, i] = 1.0
                continue
            for j in range(width):
                if model[i, j] != 0.0:
                    for column in range(n):
                        powers[k, i, column] += model[i, j] * powers[k - 1, j, column]
                    for column in range(k * m):
                        gain[k, i, column] += model[i, j] * gain[k - 1, j, column]
            # One more step adds the oldest input's effect to what the others had a step earlier.
            least[k, i], most[k, i] = least[k - 1, i], most[k - 1, i]
            for j in range(m):
                effect = gain[k, i, j]
                if effect != 0.0:
                    least[k, i] += effect * (low[j] if effect > 0 else high[j])
                    most[k, i] += effect * (high[j] if effect > 0 else low[j])
    return powers, gain, least, most
