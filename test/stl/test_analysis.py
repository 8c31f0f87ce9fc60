import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from stl_oracle import as_floats, cut, definition, random_formula, random_signals, random_times

from tandem import stl


def test_the_papers_example():
    formula = stl.parse("F[0,20] x < 3 and F[30,100] G[0,10] x > 20")
    assert (stl.necessary_length(formula), stl.start_effect(formula), stl.end_effect(formula)) == (110, 0, 110)
    assert (stl.tau(formula, 1), stl.tau(formula, -1), stl.tau(~formula, 1)) == (40, 20, 20)
    assert stl.start_effect(formula.operands[1]) == 30


def test_tau_and_the_necessary_length_bracket_the_verdict():
    rng, tight = np.random.default_rng(0), 0
    for _ in range(300):
        operators = (stl.Always, stl.Eventually, stl.Until, stl.Release)
        formula = random_formula(rng, 3, operators=operators, endless=False, plain=True)
        found = stl.explain(formula, random_signals(rng, int(stl.necessary_length(formula)) + 1))
        soonest = stl.tau(formula, 1 if found.verdict == "satisfied" else -1)
        assert soonest <= found.decided_at, formula
        tight += soonest == found.decided_at > 0
    assert tight > 30


def test_samples_outside_the_effect_times_do_not_matter():
    rng = np.random.default_rng(1)
    for _ in range(300):
        formula, first, second = random_formula(rng, 3), random_signals(rng, 60), random_signals(rng, 60)
        offsets = np.arange(60) - 30
        inside = (stl.start_effect(formula) <= offsets) & (offsets <= stl.end_effect(formula))
        mixed = {name: np.where(inside, first[name], second[name]) for name in first}
        assert formula.robustness(first)[30] == formula.robustness(mixed)[30], formula


@pytest.mark.parametrize("even", [True, False])
def test_the_constructive_formula_classifies_perfectly(even):
    rng = np.random.default_rng(2)
    prefixes = [
        (as_floats(random_times(rng, n, 0.1, even), rng.choice([0, 1.7e9])), {k: rng.normal(size=n) for k in "xy"})
        for n in rng.integers(1, 20, 40)
    ]
    formula = stl.parse(str(stl.separate(prefixes[:20], prefixes[20:])))
    assert [formula.verdict(signals, t=t) for t, signals in prefixes] == ["satisfied"] * 20 + ["violated"] * 20


def test_a_prefix_of_an_opposite_attempt_is_named():
    long, other, short = ([0, 1, 2], {"x": [1, 2, 3]}), ([0, 1], {"x": [1, 5]}), ([0, 1], {"x": [1, 2]})
    with pytest.raises(stl.InseparableError) as caught:
        stl.separate([long], [other, short])
    assert caught.value.pair == (0, 1)


def test_explanations_are_true():
    rng = np.random.default_rng(3)
    for case in range(200):
        formula = random_formula(rng, 3, weighted=case % 2)
        signals, times = random_signals(rng, 10), random_times(rng, 10, 1)
        t = as_floats(times, 100)
        found = stl.explain(formula, signals, t=t)
        for each in {*found.causes, *(finding for _, finding in found.outline)}:
            assert each.robustness == definition(each.formula, signals, times)[each.sample]
            assert each.time == times[each.sample]
        if formula == stl.unweighted(formula):
            assert {abs(each.robustness) for each in found.causes} == {abs(found.robustness)}, formula
        decided = [n for n in range(10) if formula.verdict(cut(signals, 0, n + 1), t=t[: n + 1]) != "undecided"]
        assert found.decided_at == (times[decided[0]] if decided else None)
        if decided:
            truth = definition(found.evidence.formula, signals, times, boolean=True)[found.evidence.sample]
            assert (truth > 0) == found.evidence_holds, formula


def test_weights_move_the_cause():
    assert stl.explain(stl.parse("G[0,2]{1,1,0.1} x > 0"), {"x": [1, 2, 3]}).causes[-1].sample == 2


def test_linear_predicates():
    assert stl.linear(stl.parse("2 * (x - y / 4) + sqrt(4) <= -x * 3 + z - z")) == ({"x": -5, "y": 0.5}, -2)
    for text in ("x * y > 0", "abs(x) < 1", "1 / x > 0", "x^2 > 0"):
        with pytest.raises(stl.NotLinearError):
            stl.linear(stl.parse(text))
    with pytest.raises(stl.FormulaError, match="no value"):
        stl.linear(stl.parse("x / 0 > 1"))


def test_regions():
    rng = np.random.default_rng(4)
    region, points = stl.Polytope(("x", "y"), rng.normal(size=(5, 2)), rng.normal(size=5)), rng.normal(size=(30, 2))
    expected = [
        min(b - np.dot(a, point) for a, b in zip(region.normals, region.offsets, strict=True)) for point in points
    ]
    assert_allclose(region.formula.robustness({"x": points[:, 0], "y": points[:, 1]}), expected)
    assert_allclose(region.margin(points), expected)
    assert stl.Polytope.of(region.formula) == region
    assert str(stl.Polytope.box({"x": (0, 1), "y": (2, np.inf)}).formula) == "x >= 0 and x <= 1 and y >= 2"
    with pytest.raises(stl.NotLinearError):
        stl.Polytope.of(stl.parse("x > 0 or y > 0"))


def test_substitution_and_joining():
    x, y = stl.Signal("x"), stl.Signal("y")
    moved = stl.substitute(stl.parse("F[0,1] abs(x) > 0 U true"), {"x": y - 1})
    assert_array_equal(moved.children[0].robustness({"y": [1, 4]}), [3, 3])
    assert stl.all_of([x > 0, stl.TRUE, (x > 0) & (y > 0)]) == (x > 0) & (y > 0)
    assert (stl.any_of([x > 0, stl.TRUE]), stl.any_of([])) == (stl.TRUE, stl.FALSE)
