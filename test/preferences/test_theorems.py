"""The paper's theorems and Example 1, against STL's definition and exhaustive search."""

from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stl_oracle import as_floats, definition, random_formula, random_signals, random_times

from tandem import stl
from tandem.attempts import Attempt
from tandem.preferences import Pair, Settings, Weights, learn, learn_from_demonstrations
from tandem.preferences.layout import LOG_LIMIT, Layout
from tandem.preferences.milp import most_honoured
from tandem.preferences.problem import Problem
from tandem.preferences.pruning import log_transform, prune
from tandem.preferences.tree import LEAF, grow

SEEDS = st.integers(0, 10**6)


def random_case(seed):
    rng = np.random.default_rng(seed)
    times = random_times(rng, int(rng.integers(1, 9)), 0.1, even=rng.random() < 0.5)
    attempt = Attempt("a", as_floats(times), random_signals(rng, len(times)))
    layout = Layout.of(random_formula(rng, 3, 0.1), [attempt])
    return times, attempt, Weights(layout, np.exp(rng.uniform(-LOG_LIMIT, LOG_LIMIT, layout.size)))


@settings(max_examples=150)
@given(SEEDS)
def test_pruning_and_the_log_transform_keep_weighted_robustness(seed):
    times, attempt, weights = random_case(seed)
    expected = definition(weights.weighted(attempt.t), attempt.signals, times)[0]
    tree = grow(weights.layout, attempt)
    pruned = prune(tree)
    assert weights.score(attempt) == pytest.approx(expected)
    assert tree.evaluate(weights.values)[tree.roots[0]] == pytest.approx(expected)
    sign = np.sign(tree.value[tree.roots[0]])
    assert sign == np.sign(expected)
    assert (np.sign(pruned.value) == sign).all()
    if 0 < abs(expected) < np.inf:
        assert pruned.evaluate(weights.values)[pruned.roots[0]] == pytest.approx(expected)
        logs = log_transform(pruned).evaluate(np.log(weights.values), logarithmic=True)
        assert sign * np.exp(logs[pruned.roots[0]]) == pytest.approx(expected)


def test_example_1():
    attempt = Attempt("sigma", np.arange(6), {"s": [5, 6, 7, -1, 4, 2]})
    tree = grow(Layout.of("F[3,5] (s >= 0 and s <= 5)", [attempt]), attempt)
    pruned = prune(tree)
    assert sorted(tree.value[tree.sense == LEAF]) == [-1, 1, 2, 3, 4, 6]
    # The whole branch at t = 3 goes, its satisfied predicate included.
    assert sorted(pruned.value[pruned.sense == LEAF]) == [1, 2, 3, 4]
    assert (len(tree.sense), len(pruned.sense), pruned.value[pruned.roots[0]]) == (10, 7, 2)


@settings(max_examples=30)
@given(SEEDS)
def test_no_weights_rank_a_violating_trace_above_a_satisfying_one(seed):
    rng = np.random.default_rng(seed)
    formula, times = random_formula(rng, 3), random_times(rng, 6, 1.0, even=True)
    attempts = [Attempt(k, as_floats(times), random_signals(rng, 6)) for k in range(8)]
    holds = np.array([definition(formula, each.signals, times)[0] for each in attempts])
    layout = Layout.of(formula, attempts)
    scores = Weights(layout, np.exp(rng.normal(0, 8, layout.size))).scores(attempts)
    assert scores[holds < 0].max(initial=-np.inf) < scores[holds > 0].min(initial=np.inf)


@settings(max_examples=25)
@given(SEEDS)
def test_the_walk_keeps_its_scores_equal_to_a_fresh_evaluation(seed):
    rng = np.random.default_rng(seed)
    formula = stl.And((random_formula(rng, 3), stl.parse("G x > -9")))
    attempts = [Attempt(k, np.arange(7), {name: rng.normal(1, 1, 7) for name in "xy"}) for k in range(6)]
    problem = Problem.of(formula, attempts)
    answers, search = problem.comparisons(np.array(list(permutations(range(6), 2)))[::2]), problem.search
    if answers.total:
        state = search.repair(np.zeros(search.layout.size), answers, 1, rng)
        assert state.scores == pytest.approx(search.scores(state.v[:-1]))
        assert state.least[0] == answers.total - search.honoured(state.best, answers)


@settings(max_examples=25)
@given(SEEDS)
def test_many_weightings_at_once_score_as_each_does_alone(seed):
    rng = np.random.default_rng(seed)
    formula = stl.Or((random_formula(rng, 3), stl.parse("G x > 1")))
    attempts = [Attempt(k, np.arange(3 + k), random_signals(rng, 3 + k)) for k in range(6)]
    search = Problem.of(formula, attempts).search
    v = rng.normal(0, 2, (150, search.layout.size))
    assert search.forest.root_values(v) == pytest.approx(np.array([search.scores(each) for each in v]), abs=1e-4)


# Each formula reads three numbers, whose weights multiply out to any three positive factors.
SMALL = {
    "F[0,2] x > 0": (lambda x: x, lambda r: r.max(axis=-1)),
    "G[0,2] x > 0": (lambda x: x, lambda r: r.min(axis=-1)),
    "G[0,1] x > 0 or F[2,2] x > 0": (lambda x: x, lambda r: np.maximum(r[..., :2].min(axis=-1), r[..., 2])),
    "not (G[0,1] x > 0 or F[2,2] x > 0)": (lambda x: -x, lambda r: np.minimum(r[..., :2].max(axis=-1), r[..., 2])),
}


@settings(max_examples=20)
@given(SEEDS, st.sampled_from(list(SMALL)))
def test_the_optimum_equals_exhaustive_search_on_the_plain_definition(seed, formula):
    rng = np.random.default_rng(seed)
    x = 2.0 ** rng.integers(-2, 3, (6, 3)) * rng.choice([1, 1, -1], (6, 3))
    pairs = np.array([rng.choice(6, 2, replace=False) for _ in range(9)])
    # Signals are powers of two, so thirds of a power reach every ordering that any weights can give.
    exponents = np.array([(0, *each) for each in product(np.arange(-27, 28) / 3, repeat=2)])
    leaves, combine = SMALL[formula]
    scores = combine(2.0 ** exponents[:, None] * leaves(x))
    best = (scores[:, pairs[:, 0]] - scores[:, pairs[:, 1]] > 1e-9).sum(axis=1).max()

    attempts = [Attempt(k, np.arange(3), {"x": row}) for k, row in enumerate(x)]
    fit = learn(formula, attempts, [Pair(*pair) for pair in pairs], Settings(regularisation=0, effort=0.05))
    assert (fit.objective, fit.bound, fit.optimal) == (best, best, True)
    # The MILP must get there alone too, from weights of 1.
    problem = Problem.of(formula, attempts)
    if (answers := problem.comparisons(pairs)).total:
        decided = (problem.sign[pairs[:, 0]] > problem.sign[pairs[:, 1]]).sum()
        v, bound = most_honoured(problem.search.forest, answers, np.zeros(fit.weights.layout.size), Settings())
        assert problem.search.honoured(v, answers) == round(bound) == best - decided


@pytest.mark.parametrize(("formula", "combine"), [("G[0,2] x > 0", np.min), ("F[0,2] x > 0", np.max)])
def test_demonstrations_reach_the_optimum_of_a_grid(formula, combine):
    x = np.random.default_rng(3).uniform(0.5, 3, (4, 3)) * [1, 4, 0.5]
    grid = np.array([(a, b, -a - b) for a, b in product(np.linspace(-LOG_LIMIT, LOG_LIMIT, 401), repeat=2)])
    grid = grid[np.abs(grid[:, 2]) <= LOG_LIMIT + 1e-9]
    best = combine(grid[:, None] + np.log(x), axis=-1).sum(axis=1).max()
    fit = learn_from_demonstrations(formula, [Attempt(k, np.arange(3), {"x": row}) for k, row in enumerate(x)])
    assert fit.optimal
    assert best - 1e-6 <= fit.objective <= best + 0.1
    assert np.log(fit.weights.values).sum() == pytest.approx(0, abs=1e-6)
