import gc
import sys

import numpy as np
import pytest
from stl_oracle import FUTURE, as_floats, cut, definition, random_formula, random_signals, random_times

from tandem import stl
from tandem.stl.online import automaton


def online(formula, signals, t):
    monitor = stl.Monitor(formula)
    return [monitor.update(time, {k: v[i] for k, v in signals.items()}) for i, time in enumerate(t.tolist())]


def offline(formula, signals, t):
    """The verdict of every prefix."""
    prefixes = {name: np.tile(values, (len(t), 1)) for name, values in signals.items()}
    return formula.verdict(prefixes, t=t, lengths=np.arange(1, len(t) + 1)).tolist()


@pytest.mark.parametrize("period", [1, 0.1, 0.03])
def test_online_equals_offline_after_every_sample(period):
    rng, late = np.random.default_rng(int(period * 100)), 0
    for case in range(500):
        formula = random_formula(rng, 2 + case % 2, period, weighted=True)
        # A wrapper that starts late keeps the monitor busy for longer.
        formula = [formula, stl.Always(formula), stl.Eventually(formula, (8 * period, 20 * period))][case % 3]
        signals, t = random_signals(rng, 25), as_floats(random_times(rng, 25, period, case % 4 == 0), case % 5 * 4e8)
        verdicts = online(formula, signals, t)
        assert verdicts == offline(formula, signals, t), formula
        late += verdicts[3] != verdicts[-1]
    assert late > 100


LONG_RUNNING = [
    "G (x > 0 -> F[0,9] y > 0)",
    "G (x > 0 -> F[10,20] y > 0)",
    "F (x > 0 and G[10,20] y > 0)",
    "G (x > 0 -> F[0,30] G[0,2] y > 0)",
    "G (x > 0 -> F y > 9)",
    "G F x > 0 and F G y > 0",
    "(G x > -9 or G y > -9) U (F x > 9 and F y > 9)",
    "G ((F x > 9) since (y > 0 and G x > -9) or F y > 9)",
    "G (x > 1 -> once[2,12] F[0,2] y > 0)",
    "G (x > 0 -> F[3,inf] (y > 9 U F[1,2] x > 9))",
]


@pytest.mark.parametrize("text", LONG_RUNNING)
def test_long_runs_equal_offline_even_when_the_automaton_is_forgotten(text, monkeypatch):
    monkeypatch.setattr(automaton, "_CAPACITY", 300)
    rng, formula = np.random.default_rng(1), stl.parse(text)
    for _ in range(3):
        signals, t = random_signals(rng, 150), as_floats(random_times(rng, 150, 1))
        assert online(formula, signals, t) == offline(formula, signals, t)


def bytes_held(thing):
    seen, stack, total = set(), [thing], 0
    while stack:
        each = stack.pop()
        if id(each) not in seen and not isinstance(each, type | type(sys)):
            seen.add(id(each))
            total += sys.getsizeof(each)
            stack += list(each.__closure__ or ()) if isinstance(each, type(online)) else gc.get_referents(each)
    return total


@pytest.mark.parametrize("text", [*LONG_RUNNING, "G (y > 0 -> once[3,8] x > 0 and historically x > -9)"])
def test_memory_stops_growing(text):
    monitor, sizes = stl.Monitor(stl.parse(text)), []
    for i in range(3000):
        assert (
            monitor.update(i, {"x": 1.0 if i % 3 else -1.0, "y": 1.0 if i % 7 > 2 and i > 9 else -1.0}) == "undecided"
        )
        if i in (299, 2999):
            sizes.append(bytes_held(monitor))
    assert sizes[1] < sizes[0] + 500


def test_the_verdict_comes_at_the_deciding_sample_and_stays():
    monitor = stl.Monitor(stl.parse("G (x > 0 -> F[0,0.3] y > 0)"))
    verdicts = [monitor.update(0.1 * i, {"x": float(i == 1), "y": float(i > 4)}) for i in range(7)]
    assert verdicts == ["undecided"] * 4 + ["violated"] * 3
    assert monitor.decided_at == 0.4


@pytest.mark.parametrize(
    ("t", "values", "message"),
    [
        (0, {"x": 1}, "increase"),
        (np.nan, {"x": 1}, "finite"),
        (1, {"y": 1}, "unknown signal 'x'.*Known: y"),
        (1, {"x": np.nan}, "'x' is nan"),
        (1, {"x": "1"}, "'x' is '1'"),
        (1, {"x": -1}, "no value"),
    ],
)
def test_a_refused_sample_changes_nothing(t, values, message):
    monitor = stl.Monitor(stl.parse("G[0,1] 1 / sqrt(x) > 0"))
    monitor.update(0, {"x": 1})
    with pytest.raises(stl.SignalError, match=message):
        monitor.update(t, values)
    assert monitor.update(1, {"x": 0}) == "satisfied"


@pytest.mark.parametrize("period", [1, 0.1, 0.03])
def test_the_rest_of_a_trace_satisfies_the_remainder_exactly_if_the_whole_satisfies_the_formula(period):
    rng, open_ended = np.random.default_rng(2), 0
    for case in range(200):
        formula, now = random_formula(rng, 3, period, FUTURE), int(rng.integers(0, 6))
        signals, times = random_signals(rng, 14), random_times(rng, 14, period)
        left = stl.remainder(formula, cut(signals, 0, now + 1), t=as_floats(times, case % 2 * 1.7e9)[: now + 1])
        whole = definition(formula, signals, times, boolean=True)[0]
        assert (definition(left, cut(signals, now), times[now:], boolean=True)[0] > 0) == (whole > 0), formula
        open_ended += not isinstance(left, stl.Truth)
    assert open_ended > 30


def test_a_remainder_reads_naturally():
    formula = stl.parse("F[0,1] x > 0 and G[0.5,2] y > 0")
    assert str(stl.remainder(formula, {"x": [0, 1, 0, 0], "y": [0] * 4}, dt=0.1)) == "G[0.2,1.7] (y > 0)"
    with pytest.raises(stl.FormulaError, match="past operator"):
        stl.remainder(stl.parse("G once[0,3] x > 0"), {"x": [1]})
