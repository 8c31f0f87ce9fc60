"""Learning from each kind of feedback, and what it says about answers that it cannot honour."""

from itertools import combinations

import numpy as np
import pytest

from tandem.attempts import Attempt
from tandem.errors import TandemError
from tandem.preferences import (
    Importance,
    Interviewer,
    Pair,
    Settings,
    Weights,
    learn,
    learn_from_demonstrations,
    ranked,
)
from tandem.preferences.layout import Layout
from tandem.preferences.search import Search


def traces(count, samples=10, seed=0, low=None):
    rng = np.random.default_rng(seed)
    draw = (lambda: rng.normal(1.5, 0.9, samples)) if low is None else lambda: rng.uniform(low, 3, samples)
    return [Attempt(k, np.arange(samples), {"x": draw(), "y": draw()}) for k in range(count)]


def answers(scores, count, seed=0):
    pairs = np.random.default_rng(seed).permutation(list(combinations(range(len(scores)), 2)))
    return [Pair(*((a, b) if scores[a] > scores[b] else (b, a))) for a, b in pairs if scores[a] != scores[b]][:count]


def rows(**values):
    return [Attempt(name, np.arange(len(x)), {"x": x}) for name, x in values.items()]


@pytest.mark.parametrize(
    ("formula", "count", "samples", "pairs"),
    [
        ("G[0,5] x > 0 and F[2,8] y > 0", 12, 10, 8),
        ("(x > 0) U[1,6] (y > 2) and G[0,9] y < 5", 30, 12, 80),
        ("G(x > 0 -> F[0,3] y > 1)", 20, 10, 190),
        ("G(x > 0 or y > 0) and F[0,6] G[0,2] y > 0", 60, 30, 200),
    ],
)
def test_preferences_from_hidden_weights_are_all_honoured_and_proved_so(formula, count, samples, pairs):
    attempts = traces(count, samples, seed=count)
    layout = Layout.of(formula, attempts)
    hidden = Weights(layout, np.random.default_rng(1).uniform(0.01, 1.5, layout.size))
    given = answers(hidden.scores(attempts), pairs)
    fit = learn(formula, attempts, given)
    scores = fit.weights.scores(attempts)
    assert all(scores[int(pair.preferred)] > scores[int(pair.other)] for pair in given)
    assert (fit.accuracy, fit.optimal, fit.unhonoured) == (1, True, ())


def test_noisy_answers_reveal_the_part_and_the_moment_that_matter():
    attempts, formula = traces(160, 20, low=1), "G x > 0 and G y > 0"
    taste = np.array([each.signal("y")[13] for each in attempts])
    given = answers(taste[:80] + np.random.default_rng(0).normal(0, 0.15, 80), 120)
    fit = learn(formula, attempts, given, Settings(effort=0.4))

    def agreement(weights):
        scores = weights.scores(attempts)
        return np.mean([scores[a] > scores[b] for a, b in np.argwhere(taste[80:, None] > taste[80:]) + 80])

    assert agreement(fit.weights) > 0.85
    importance = Importance.of(fit.weights, attempts)
    junction, _, on_y = fit.weights.layout.groups
    assert str(importance.parts(junction)[0][0]) == "G (y > 0)"
    assert importance.within(on_y).argmax() == 13
    assert np.array_equal(fit.weights.values, learn(formula, attempts, given, Settings(effort=0.4)).weights.values)


def test_random_sampling_keeps_the_best_of_its_draws():
    attempts = traces(10, low=1)
    given = ranked(each.id for each in attempts)
    one, many = (learn("G x > 0", attempts, given, Settings(samples=count)) for count in (1, 200))
    assert one.accuracy < many.accuracy


def test_answers_that_already_hold_leave_the_weights_at_one():
    fit = learn("G x > 0", rows(a=[3, 4], b=[1, 5]), [Pair("a", "b")])
    assert fit.weights.values.tolist() == [1, 1]


def test_each_answer_given_up_has_its_reason_and_the_rest_are_learned():
    attempts = rows(
        a=[1, 9], b=[2, 8], c=[3, 7], d=[4, 6], e=[5, 5], crash=[-1, 5], edge=[0, 5], weak=[0.5, 4], tiny=[1e-7, 50]
    )
    said = "a b, b a, c d, d e, e c, crash a, edge a, weak e, tiny a, a crash, b e"
    fit = learn("G x > 0", attempts, [Pair(*each.split()) for each in said.split(", ")])
    reasons = {each.reason: each for each in fit.unhonoured}
    assert sorted(reasons) == ["contradictory", "cyclic", "dominated", "fixed", "out of range", "unsafe"]
    assert (fit.objective, fit.optimal) == (5, True)
    assert reasons["unsafe"].answer == Pair("crash", "a")
    assert reasons["cyclic"].words.count(" over ") == 3
    assert fit.weights.score(attempts[5]) < 0 < fit.weights.score(attempts[0])


def test_a_conflict_that_no_cycle_shows_is_proved_only_by_the_solver():
    attempts, given = rows(a=[2, 1], b=[1, 2], c=[1, 2], d=[2, 1]), [Pair("a", "b"), Pair("c", "d")]
    proved, unproved = (learn("G x > 0", attempts, given, Settings(time_limit=limit)) for limit in (None, 0))
    assert (proved.objective, proved.optimal, proved.unhonoured[0].reason) == (1, True, "conflicting")
    assert (unproved.objective, unproved.bound, unproved.optimal) == (1, 2, False)


def test_a_time_limit_returns_the_best_weights_with_a_bound():
    attempts = traces(25, 12, low=1)
    given = ranked(each.id for each in attempts)
    search, cut = (learn("G x > 0 and F y > 0", attempts, given, Settings(0, limit, effort=0.02)) for limit in (0, 0.2))
    assert search.objective <= cut.objective < cut.bound <= len(given)
    assert not cut.optimal


def test_ctrl_c_keeps_the_best_weights_so_far(monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Search, "repair", interrupt)
    attempts = traces(12, low=1)
    fit = learn("G x > 0", attempts, ranked(each.id for each in attempts), Settings(regularisation=0, effort=0.3))
    assert fit.interrupted and not fit.optimal and fit.accuracy > 0.5


def test_attempts_of_any_rate_take_the_weight_of_the_moment():
    attempts = [Attempt(k, np.linspace(0, 4, n), {"x": np.ones(n)}) for k, n in enumerate((5, 5, 41))]
    for formula in ("G x > 0", "G[0,4] x > 0"):
        weights = Weights(Layout.of(formula, attempts), [5, 4, 0.5, 3, 2])
        late = Attempt("late", attempts[2].t, {"x": np.where(np.isclose(attempts[2].t, 3.1), 0.1, 1)})
        assert weights.scores([*attempts, late]) == pytest.approx([0.5, 0.5, 0.5, 0.3])


def test_demonstrations_favour_what_they_do_and_never_teach_a_violation():
    shown = [Attempt(k, [0], {"x": [2 + k / 9], "y": [-1]}) for k in range(7)]
    crash, other_way = Attempt("crash", [0], {"x": [-1], "y": [-2]}), Attempt("y", [0], {"x": [-1], "y": [9]})
    fit = learn_from_demonstrations("x > 0 or y > 0", [*shown, crash])
    assert fit.weights.score(shown[0]) > fit.weights.score(other_way) > 0
    assert (fit.accuracy, fit.optimal) == (7 / 8, True)
    assert [(each.answer, each.reason) for each in fit.unhonoured] == [("crash", "unsafe")]
    with pytest.raises(TandemError, match="no demonstration satisfies"):
        learn_from_demonstrations("x > 0 or y > 0", [crash])


@pytest.mark.parametrize("formula", [None, "G x > 0"])
def test_questions_start_with_a_telling_pair_and_never_repeat(formula):
    attempts = rows(**{f"{k}": [1 + level, 9 - level] for k, level in enumerate([0, 0.05, 3, 3.05, 6, 6.05])})
    interviewer = Interviewer(attempts, formula)
    given, asked = [], []
    while (pair := interviewer.ask(given)) is not None:
        asked.append(frozenset(pair))
        given.append(Pair(max(pair), min(pair)))
    assert len(set(asked)) == len(asked) == 15
    assert asked[0] not in ({0, 1}, {2, 3}, {4, 5})


def test_with_a_formula_no_question_is_decided_already():
    interviewer = Interviewer(rows(a=[1, 9], b=[9, 1], worse=[0.5, 0.5], crash=[-1, 3]), "G x > 0")
    assert sorted(interviewer.ask([])) == [0, 1]
    assert interviewer.ask([Pair("a", "b")]) is None
