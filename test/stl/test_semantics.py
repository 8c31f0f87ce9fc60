import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from stl_oracle import FUTURE, as_floats, cut, definition, random_formula, random_signals, random_times

from tandem import stl
from tandem.stl import evaluation, kernels, windows

PERIODS = pytest.mark.parametrize("period", [1, 0.1, 0.03])
UNIX = 1_790_000_000


@pytest.fixture(params=["numpy", "compiled"])
def engine(request, monkeypatch):
    monkeypatch.setattr(windows, "_use_machine_code", lambda *_: request.param == "compiled")


@PERIODS
def test_robustness_is_the_definition(period, engine):
    rng = np.random.default_rng(int(period * 100))
    for case in range(120):
        formula, n = random_formula(rng, 3, period, weighted=case % 3 == 0), int(rng.integers(1, 16))
        signals, times = random_signals(rng, n), random_times(rng, n, period, even=case % 2)
        expected = definition(formula, signals, times)
        for origin in (0, UNIX, -7):
            assert_array_equal(formula.robustness(signals, t=as_floats(times, origin)), expected, str(formula))
        if case % 2:
            assert_array_equal(formula.robustness(signals, dt=period), expected, str(formula))


@PERIODS
def test_robustness_agrees_with_rtamt(period):
    rtamt = pytest.importorskip("rtamt")
    rng = np.random.default_rng(1)
    operators = (stl.Always, stl.Eventually, stl.Until, stl.Historically, stl.Once, stl.Since)
    for _ in range(60):
        formula = random_formula(rng, 3, period, operators, plain=True)
        signals = {name: rng.normal(size=60) for name in "xy"}
        peer = rtamt.StlDiscreteTimeOfflineSpecification()
        for name in signals:
            peer.declare_var(name, "float")
        peer.set_sampling_period(round(period * 1000), "ms", 0.1)
        peer.spec = str(formula)
        peer.parse()
        theirs = peer.evaluate({"time": list(np.arange(60) * period)} | {k: list(v) for k, v in signals.items()})
        assert_allclose(formula.robustness(signals, dt=period), [value for _, value in theirs], err_msg=str(formula))


@PERIODS
def test_bounds_and_verdicts_are_the_papers_views(period):
    """The oracle appends unknown samples until every window is complete."""
    rng, checked = np.random.default_rng(2), 0
    while checked < 100:
        formula, n = random_formula(rng, 2, period, FUTURE, endless=False, plain=True), int(rng.integers(1, 12))
        signals, times = random_signals(rng, n), random_times(rng, n + 21, period, even=True)
        assert_array_equal(
            formula.bounds(signals, dt=period), definition(formula, signals, times, seen=n), str(formula)
        )
        lower, upper = definition(formula, signals, times, seen=n, boolean=True)
        expected = "satisfied" if lower[0] > 0 else "violated" if upper[0] < 0 else "undecided"
        assert formula.verdict(signals, dt=period) == formula.verdict(signals, t=as_floats(times[:n], UNIX)) == expected
        checked += 1


@PERIODS
def test_a_strong_verdict_survives_every_continuation(period):
    rng, decided = np.random.default_rng(3), 0
    for case in range(100):
        formula, n = random_formula(rng, 3, period, weighted=case % 2), int(rng.integers(1, 9))
        prefix, times = random_signals(rng, n), random_times(rng, n, period)
        verdict, (lower, upper) = (
            formula.verdict(prefix, t=as_floats(times)),
            formula.bounds(prefix, t=as_floats(times)),
        )
        decided += verdict != "undecided"
        for more in (0, 1, 3, 10):
            whole = {name: np.r_[prefix[name], later] for name, later in random_signals(rng, more).items()}
            longer = times + [times[-1] + each for each in random_times(rng, more + 1, period)[1:]]
            values = definition(formula, whole, longer)[:n]
            assert (lower <= values).all() and (values <= upper).all(), formula
            if verdict != "undecided":
                assert (definition(formula, whole, longer, boolean=True)[0] > 0) == (verdict == "satisfied"), formula
                assert formula.verdict(whole, t=as_floats(longer)) == verdict
    assert 30 < decided < 95


def test_weights_never_change_the_sign_or_the_verdict():
    rng, changed = np.random.default_rng(4), 0
    for _ in range(200):
        formula, signals = random_formula(rng, 3, weighted=True), random_signals(rng, (5, 12))
        weighted, plain = formula.robustness(signals), stl.unweighted(formula).robustness(signals)
        assert_array_equal(np.sign(weighted), np.sign(plain))
        assert_array_equal(formula.verdict(signals), stl.unweighted(formula).verdict(signals))
        changed += not np.array_equal(weighted, plain)
    assert changed > 100


def test_a_batch_of_unequal_lengths_is_its_traces_one_by_one(engine):
    rng = np.random.default_rng(5)
    for case in range(120):
        formula, lengths = random_formula(rng, 3, weighted=case % 2), rng.integers(1, 13, 4)
        signals, t = random_signals(rng, (4, 12)), np.array([as_floats(random_times(rng, 12, 1)) for _ in lengths])
        for array in (t, *signals.values()):
            array[np.arange(12) >= lengths[:, None]] = np.nan
        clock = {"t": t} if case % 3 else {}
        together = [
            formula.robustness(signals, lengths=lengths, **clock),
            *formula.bounds(signals, lengths=lengths, **clock),
        ]
        verdicts = formula.verdict(signals, lengths=lengths, **clock)
        for row, n in enumerate(lengths):
            one, own = {k: v[row, :n] for k, v in signals.items()}, {k: v[row, :n] for k, v in clock.items()}
            assert_array_equal(
                [each[row, :n] for each in together], [formula.robustness(one, **own), *formula.bounds(one, **own)]
            )
            assert np.isnan(together[0][row, n:]).all() and verdicts[row] == formula.verdict(one, **own)


def test_normal_form_keeps_the_meaning_and_has_no_negation():
    rng = np.random.default_rng(6)
    for _ in range(150):
        formula, signals = random_formula(rng, 3, weighted=True), random_signals(rng, (4, 10))
        normal = stl.normal_form(formula)
        assert not any(isinstance(each, stl.Not | stl.Implies | stl.Named) for each in normal.walk())
        assert_array_equal(normal.robustness(signals), formula.robustness(signals))
        assert_array_equal(normal.bounds(signals), formula.bounds(signals))
        assert_array_equal(normal.verdict(signals), formula.verdict(signals))


@pytest.mark.parametrize("shape", [(160_000,), (400, 200), (2, 90_000)])
def test_large_inputs_agree_with_their_pieces(shape):
    rng = np.random.default_rng(7)
    signals = {name: rng.normal(size=shape) for name in "xy"}
    for case in range(7):
        formula = random_formula(rng, 3, weighted=case % 2, endless=False)
        clock = {"t": np.cumsum(rng.choice([1, 1.5], shape[-1]))} if case % 3 == 0 else {}
        whole = np.array([formula.robustness(signals, **clock), *formula.bounds(signals, **clock)])
        for start in range(0, shape[-1], 20_000):
            low, stop = max(0, start - 50), start + 20_000
            piece, own = cut(signals, low, stop + 50), cut(clock, low, stop + 50)
            expected = np.array([formula.robustness(piece, **own), *formula.bounds(piece, **own)])
            assert np.array_equal(whole[..., start:stop], expected[..., start - low : stop - low]), formula


@pytest.mark.parametrize(
    ("text", "x", "robustness", "verdict"),
    [
        ("x >= 0", [0], 0, "satisfied"),
        ("x > 0", [0], 0, "violated"),
        ("G x > 0", [1, 2], 1, "undecided"),
        ("G x > 0", [1, -2], -2, "violated"),
        ("F x > 0", [-1, -2], -1, "undecided"),
        ("G[5,6] x > 0", [1, 2], np.inf, "undecided"),
        ("F[5,6] x > 0", [1, 2], -np.inf, "undecided"),
        ("F[0.2,0.8] x > 0", [1, 2], -np.inf, "violated"),
        ("G once x > 0", [1, -1], 1, "satisfied"),
        ("x > 0 U x > 5", [1, -1], -4, "violated"),
        ("G[0,1e300] 1/x > 1", [0, 0.5], 1, "undecided"),
        ("G[0,2]{1,3,0.5} x > 0", [2, 1, 3], 1.5, "satisfied"),
        ("sqrt(x^2 + 9) - max(x, 1, 2) > exp(0) / 2", [4], 0.5, "satisfied"),
    ],
)
def test_worked_examples(text, x, robustness, verdict):
    formula = stl.parse(text)
    assert (formula.robustness({"x": x})[0], formula.verdict({"x": x})) == (robustness, verdict)


@pytest.mark.parametrize(
    "t", [np.cumsum([0.1] * 9), np.arange(9, dtype=np.float32) * np.float32(0.1), UNIX + np.arange(9) * 0.1]
)
def test_windows_allow_for_rounding(t):
    assert_array_equal(stl.parse("F[0.3,0.3] x > 0").robustness({"x": np.arange(9)}, t=t)[:6], np.arange(3, 9))


def test_lists_of_unequal_traces_and_several_batch_axes():
    formula = stl.parse("F[0,1] x > y")
    ragged = formula.robustness({"x": [[1, 5, 2], [3]], "y": [[0, 0, 0], [1]]}, t=[[0, 1, 3], [9]])
    assert_array_equal(ragged, [[5, 5, 2], [2, np.nan, np.nan]])
    assert formula.robustness({"x": np.ones((2, 3, 4)), "y": np.zeros(4)}).shape == (2, 3, 4)
    assert formula.verdict({"x": np.ones((0, 4)), "y": np.zeros(4)}).shape == (0,)


def test_the_result_is_never_the_callers_array():
    x = np.ones(3)
    assert not np.shares_memory(stl.parse("x > 0").robustness({"x": x}), x)


@pytest.mark.parametrize(
    ("signals", "clock", "message"),
    [
        ({"X1": [1], "y": [1]}, {}, "unknown signal 'x'.*Known: X1, y"),
        ({"x": [[1, 1], [1, np.nan]], "y": [1, 1]}, {}, "'x' is NaN at sample 1 of trace 1"),
        ({"x": ["a"], "y": [1]}, {}, "not an array of numbers"),
        ({"x": [1, 2], "y": [1]}, {}, "shapes differ"),
        ({"x": [], "y": []}, {}, "no samples"),
        ({"x": [1, -1], "y": [1, 1]}, {}, r"'sqrt\(x\)' has no value at sample 1"),
        ({"x": [1, 1], "y": [1, 1]}, {"t": [1, 1]}, "t is 1 at sample 1"),
        ({"x": [1], "y": [1]}, {"dt": 0}, "positive"),
        ({"x": [1], "y": [1]}, {"dt": 1, "t": [0]}, "not both"),
        ({"x": [[1]], "y": [[1]]}, {"lengths": [2]}, "from 1 to 1"),
    ],
)
def test_bad_signals_are_named(signals, clock, message):
    with pytest.raises(stl.SignalError, match=message):
        stl.parse("G sqrt(x) > y").robustness(signals, **clock)


def test_a_nan_far_into_a_long_trace_is_found_and_placed():
    x = np.ones(400_000)
    x[345_678] = np.nan
    with pytest.raises(stl.SignalError, match="NaN at sample 345678"):
        stl.parse("G[0,3] x > 0").robustness({"x": x})
    x[345_678] = -1
    with pytest.raises(stl.SignalError, match="no value at sample 345678"):
        stl.parse("G[0,3] sqrt(x) > 0").robustness({"x": x})


def test_every_tile_size_gives_the_same_result(monkeypatch):
    rng = np.random.default_rng(8)
    for case in range(150):
        formula, signals = random_formula(rng, 3, weighted=True), random_signals(rng, (3, 150 if case % 4 else 20))
        t = np.cumsum(rng.choice([0.5, 1, 3], signals["x"].shape), axis=1)
        clock = [{}, {"t": t}, {"t": t[0]}, {"t": t, "lengths": [3, 20, 11]}, {"lengths": [20, 1, 7]}][case % 5]
        results = []
        for size in (2**16, 32):
            monkeypatch.setattr(evaluation, "_TILE", size)
            results.append([formula.robustness(signals, **clock), *formula.bounds(signals, **clock)])
        assert_array_equal(*results, str(formula))


def test_the_compiled_loops_agree_with_numpy(monkeypatch):
    stl.load_kernels()
    rng, machine_code = np.random.default_rng(9), kernels.loaded
    assert len(machine_code) == 4
    for case in range(400):
        n = int(rng.choice([1, 2, 7, 9, 60]))
        formula, signals = random_formula(rng, 3, weighted=True), random_signals(rng, (3, n))
        t = np.cumsum(rng.choice([0.1, 0.5, 1, 9], (3, n)), axis=1)
        clock = [{}, {"t": t}, {"t": t[0] - 20}, {"t": t, "lengths": rng.integers(1, n + 1, 3)}][case % 4]
        results = []
        for loaded in ({}, machine_code):
            monkeypatch.setattr(kernels, "loaded", loaded)
            results.append([formula.robustness(signals, **clock), *formula.bounds(signals, **clock)])
        assert_array_equal(*results, str(formula))
