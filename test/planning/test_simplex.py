"""The dual simplex method against SciPy's LP solver, on rows that are degenerate, parallel or contradictory."""

import math

import numpy as np
import pytest
from scipy.optimize import linprog

from tandem.planning.linear import Linear
from tandem.planning.program import condense
from tandem.planning.search import Relaxed
from tandem.planning.simplex import limits_of, minimise, slack_basis
from tandem.planning.tree import inequalities

LIMITS = [(-1, 1), (-math.inf, math.inf), (0, 2), (0.25, 1), (-math.inf, -0.5), (0.5, 0.5)]


def random_program(rng):
    """`matrix @ u + constant >= 0`. Small whole numbers make ties; running sums make nearly parallel rows."""
    n, m = rng.integers(1, 25), rng.integers(1, 30)
    matrix = [
        rng.normal(size=(m, n)),
        rng.integers(-1, 2, (m, n)),
        np.maximum(rng.integers(1, n + 1, (m, 1)) - np.arange(n), 0) * rng.choice([-1, 1], (m, 1)),
    ][rng.integers(3)].astype(float)
    matrix[~matrix.any(axis=1), 0] = 1.0
    lower, upper = np.array(LIMITS)[rng.integers(0, rng.integers(1, len(LIMITS) + 1), n)].T.copy()
    constant = -matrix @ np.clip(rng.integers(-2, 3, n), lower, upper) + rng.integers(-rng.integers(2), 3, m)
    tree = inequalities(np.arange(m), np.ones((m, 1)), constant)
    return condense(tree, np.zeros((m, 1)), matrix[:, None].copy(), lower, upper), matrix, constant


def least(program, matrix, constant):
    low, high = limits_of(program)[:, :-1]
    found = linprog(np.ones(len(low)), np.hstack([-matrix, matrix]), constant, bounds=np.column_stack([low, high]))
    assert found.status in (0, 2)
    return found.fun if found.status == 0 else math.inf


def test_rows_added_in_turn_give_the_optimum_or_prove_that_there_is_none():
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(400):
        program, matrix, constant = random_program(rng)
        solver, point = Linear(program), Relaxed(np.zeros(0), 0.0)
        for count in sorted({len(matrix), *rng.integers(1, len(matrix) + 1, 2)}):
            expected, rows = least(program, matrix[:count], constant[:count]), frozenset(range(count))
            outcomes.add(expected < math.inf)
            assert solver.solve(program, point, rows, min(expected - 1e-3, 1e6)) is None
            point = solver.solve(program, point, rows, math.inf)
            if point is None:
                assert expected == math.inf
                break
            assert point.cost == pytest.approx(expected, abs=1e-7)
            assert np.abs(point.inputs).sum() == pytest.approx(point.cost)
            assert (matrix[:count] @ point.inputs + constant[:count] >= -1e-8).all()
            assert np.clip(point.inputs, program.lower, program.upper) == pytest.approx(point.inputs, abs=1e-9)
    assert outcomes == {True, False}


@pytest.mark.parametrize("cutoff", [math.inf, 2.0])
def test_a_corrupt_tableau_proves_nothing_and_is_solved_afresh(cutoff):
    tree = inequalities(np.zeros(1, np.int64), np.array([[2.0, 1.0]]), np.array([-3.0]))
    program = condense(tree, np.zeros((1, 2)), np.eye(2)[None], np.full(2, -9.0), np.full(2, 9.0))
    limits = limits_of(program)
    corrupt = slack_basis(limits)
    corrupt.prices[0] = 100.0
    assert math.isnan(minimise(program, limits, corrupt, np.array([0]), cutoff)[0])
    found = Linear(program).solve(program, Relaxed(np.zeros(2), 0.0, corrupt), frozenset([0]), cutoff)
    assert found.inputs == pytest.approx([1.5, 0])
