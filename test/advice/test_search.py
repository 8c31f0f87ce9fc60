import numpy as np
import pytest
from scipy.spatial import HalfspaceIntersection
from scipy.stats import entropy

from tandem import stl
from tandem.advice.primitive import Primitive, corners
from tandem.advice.search import cost
from tandem.advice.search.candidate import Candidate, Window, plain_number
from tandem.advice.search.search import Search
from tandem.advice.search.sweep import best_cuts, critical_values
from tandem.advice.search.views import signal_views
from tandem.advice.traces import Traces
from tandem.attempts import Attempt


def walks(count, seed, names="xy", formula=None, lengths=(41, 42)):
    """Smooth random paths at 4 Hz, labelled by a formula."""
    random, attempts = np.random.default_rng(seed), []
    for index in range(count):
        t = np.arange(random.integers(*lengths)) / 4
        signals = {name: np.interp(t, np.linspace(0, 10, 6), random.uniform(-3, 3, 6)) for name in names}
        wanted = random.random() < 0.5 if formula is None else formula.robustness(signals, t=t)[0] > 0
        attempts.append(Attempt(index, t, signals, 1 if wanted else -1))
    return Traces(attempts)


def search_of(traces, names="xy"):
    return Search(traces, signal_views(traces, [list(names)]), (0, len(traces.t) - 1), 1)


def test_critical_values_follow_the_definition():
    z = np.random.default_rng(0).normal(size=(2, 20, 7)).astype(np.float32)
    windows = [(a, d, i, j) for a in (0, 1) for d in (0, 1, 2, 6) for i in (0, 3) for j in (3, 4, 13)]
    critical_values(z, np.array(windows), out := np.empty((2, len(windows), 7), np.float32))
    for index, (always, dwell, first, last) in enumerate(windows):
        outer, inner = (np.max, np.min) if always else (np.min, np.max)
        expected = outer([inner(z[:, t : t + dwell + 1], axis=1) for t in range(first, last + 1)], axis=0)
        assert np.array_equal(out[:, index], expected)


@pytest.mark.parametrize("seed", range(5))
def test_one_sort_finds_the_best_of_all_thresholds(seed):
    random = np.random.default_rng(seed)
    wanted, others = np.sort(random.integers(0, 14, 20)), np.sort(random.integers(6, 20, 30))
    scores = {}
    for low in np.unique(wanted):
        high = min(each for each in (*wanted, *others, 21) if each > low)
        sides = [[(wanted <= low).sum(), (others <= low).sum()], [(wanted > low).sum(), (others > low).sum()]]
        gain = 50 * entropy([20, 30]) - sum(sum(side) * entropy(side) for side in sides)
        scores[low, high] = gain + np.log((high - low) / 22)
    counts, values = np.arange(51.0), np.r_[wanted, others].astype(np.float32)[None, None]
    best_cuts(values, 20, np.array([[-1.0, 21.0]]), counts * np.log(counts.clip(1)), out := np.empty((1, 1, 4)))
    assert out[0, 0, 0] == pytest.approx(max(scores.values()))
    assert tuple(out[0, 0, 2:]) == max(scores, key=scores.get)


@pytest.mark.parametrize("inside", [True, False])
@pytest.mark.parametrize("window", [Window(0, 0, 8, 30), Window(1, 0, 8, 12), Window(0, 4, 4, 28), Window(1, 9, 4, 20)])
def test_attempts_that_end_early_are_judged_as_in_equation_two(window, inside):
    traces = walks(80, 1, lengths=(5, 42))
    search = search_of(traces)
    candidate = Candidate(search.views[0], np.array([[0.6, 0.8], [-1, 0]]), np.array([1.0, 1.5]), inside, window)
    sample, formula = search.sample(np.arange(80), traces.succeeded), search.formula(candidate)
    for row, robustness in zip(sample.rows, candidate.robustness(sample), strict=True):
        attempt = traces.attempts[row]
        verdict = formula.verdict(attempt.signals, t=attempt.t)
        assert (robustness > 0) == (verdict == "satisfied" if attempt.succeeded else verdict != "violated")
    assert Primitive.of(formula).formula == formula


BOX = "(x > -1 and x < 1.5 and y > 0 and y < 2.5)"


@pytest.mark.parametrize(
    ("names", "text"),
    [
        ("xy", "G[2,4] (x > -2 and 0.8 * x + 0.6 * y < 1.2)"),
        ("xy", f"F[3,7] {BOX}"),
        ("xy", f"F[1,7] G[0,1.25] {BOX}"),
        ("xy", f"G[1,6] F[0,4] {BOX}"),
        ("xy", "G[0,10] not (x > -1 and x < 0 and y > 0 and y < 1)"),
        ("xy", f"G[0,8] F[0,1] not {BOX}"),
        ("x", "F[2,8] G[0,1.5] (x > 0 and x < 1.5)"),
        ("xyz", "F[2,6] (x > 0 and y + z > 1)"),
    ],
)
def test_every_template_is_found_in_one_to_three_dimensions(names, text):
    rule = stl.parse(text)
    training, fresh = walks(500, 2, names, rule), walks(400, 3, names, rule)
    search = search_of(training, names)
    formula = search.formula(search.best(np.arange(500), training.succeeded))
    assert 0.15 < fresh.succeeded.mean() < 0.85
    assert np.mean(fresh.verdicts(formula)[0] == fresh.succeeded) >= 0.93, formula


def test_a_threshold_lies_in_the_middle_of_its_gap_even_in_map_coordinates():
    heights = np.r_[np.linspace(0, 1, 10), np.linspace(3, 4, 10)] + 5_400_000
    traces = Traces([Attempt(i, [0, 1], {"x": [x, x]}, 1 if i < 10 else -1) for i, x in enumerate(heights)])
    best = search_of(traces, "x").best(np.arange(20), traces.succeeded)
    assert (best.normals.tolist(), best.offsets.tolist()) == ([[1.0]], [5_400_002])


@pytest.mark.parametrize(("low", "high", "plain"), [(1.2, 2.9, 2.0), (0.12301, 0.12399, 0.1235), (-130, -75, -100)])
def test_thresholds_have_few_digits(low, high, plain):
    assert plain_number(low, high) == plain


def test_the_cost_is_equations_seven_to_ten_worked_by_hand():
    robustness, labels = np.array([2.0, 1, 1, -3, -1, 9]), np.array([1, 1, 0, 0, 0, 1], bool)
    assert cost.impurity(robustness, np.arange(6) == 5, labels, eta=100) == pytest.approx(4 / 8 * 1 / 3 + 100)
    # x <= 2 in a workspace of 8 by 4: the scaled corners lie at x = 0 or 1/4, and y = 0 or 1.
    assert cost.spread(np.array([[1.0, 0]]), np.array([2.0]), np.zeros(2), np.array([8, 4])) == (1 / 8) ** 2 + 1 / 4


@pytest.mark.parametrize(("text", "shrinks"), [("F[3,7] x > 1", True), (f"G[4,6] not {BOX}", False)])
def test_lambda_shrinks_a_region_to_enter_and_grows_one_to_avoid(text, shrinks):
    traces = walks(200, 4, formula=stl.parse(text))
    search = search_of(traces)
    best, sample = search.best(np.arange(200), traces.succeeded), search.sample(np.arange(200), traces.succeeded)
    points = np.random.default_rng(0).uniform(-3, 3, (5000, 2))
    loose, tight = (cost.tighten(sample, best, weight).primitive(traces.t).region for weight in (0, 40))
    assert (tight.margin(points) > 0).mean() != (loose.margin(points) > 0).mean()
    assert ((tight.margin(points) > 0).mean() < (loose.margin(points) > 0).mean()) == shrinks


@pytest.mark.parametrize("size", [2, 3])
def test_corners_agree_with_qhull(size):
    normals = np.random.default_rng(size).normal(size=(4, size))
    faces = np.c_[np.r_[normals, np.eye(size), -np.eye(size)], -np.r_[np.ones(4), np.full(2 * size, 2)]]
    expected = HalfspaceIntersection(faces, np.zeros(size)).intersections
    found = corners(normals, np.ones(4), np.full(size, -2), np.full(size, 2))
    assert np.allclose(np.unique(found.round(6), axis=0), np.unique(expected.round(6), axis=0))
