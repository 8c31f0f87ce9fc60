"""One formula for any labelled traces, by the search that learns advice."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from tandem import stl
from tandem.advice.search.sample import information
from tandem.advice.search.search import Effort, Search
from tandem.advice.search.seeds import seeds
from tandem.advice.search.views import View, signal_views
from tandem.advice.separation import separate
from tandem.advice.traces import Traces
from tandem.attempts import Attempt, require_both_labels
from tandem.errors import TandemError

_EFFORT = Effort(knots=13, samples=256, starts=6, scanned=400, fitted=2000)
_BAR, _DEPTH, _REFITS = 2.0, 6, 2
_BRIEF = 8  # A faultless formula of so few numbers ends the search.
_PAIRS, _PAIRED = 15, 16  # Regions span two signals in at most so many pairs, drawn from so many signals.


def classify(attempts: Sequence[Attempt], signals: Sequence[str] | None = None) -> stl.Formula:
    """A formula with positive robustness at the first sample for label 1, over `signals` or else all of them."""
    require_both_labels(attempts)
    names = list(dict.fromkeys(signals or attempts[0].signals))
    if not names:
        raise TandemError(f"{attempts[0]}: has no signal; add a column of numbers besides attempt, t and label")
    traces = Traces(attempts, samples=max(400, 20_000_000 // (len(attempts) * max(len(names), 10))))
    singles, pairs = _views(traces, names)
    # A region over two signals can win the first split and still lead to a longer formula, so both ways are tried.
    formulas = []
    for views in (singles, singles + pairs) if pairs else (singles,):
        search = Search(traces, views, (0, len(traces.t) - 1), traces.narrowest, _EFFORT, prefixes=False)
        formulas.append(separate(search, np.arange(len(traces)), traces.succeeded, _BAR, _DEPTH, _REFITS))
        if _numbers(formulas[-1]) <= _BRIEF and np.array_equal(traces.robustness(formulas[-1]) > 0, traces.succeeded):
            break
    return min(formulas, key=lambda formula: _description_length(formula, traces))


def error_rate(formula: stl.Formula, attempts: Sequence[Attempt]) -> float:
    """The share of attempts whose label is not the sign of their robustness."""
    traces = Traces.labelled(attempts)
    return float(np.mean((traces.robustness(formula) > 0) != traces.succeeded))


def cross_validate(attempts: Sequence[Attempt], folds: int, signals: Sequence[str] | None = None) -> float:
    """The error rate when each fold is classified by a formula from the others. Copies of a trace share a fold."""
    require_both_labels(attempts)
    distinct = [sorted({each.fingerprint for each in attempts if each.succeeded == label}) for label in (False, True)]
    rarer = min(map(len, distinct))
    if not 2 <= folds <= rarer:
        raise TandemError(f"cannot make {folds} folds: it takes 2 or more, and the rarer label has {rarer} traces")
    fold = {fingerprint: index % folds for index, fingerprint in enumerate(distinct[0] + distinct[1])}
    wrong = 0.0
    for held in range(folds):
        test = [each for each in attempts if fold[each.fingerprint] == held]
        formula = classify([each for each in attempts if fold[each.fingerprint] != held], signals)
        wrong += error_rate(formula, test) * len(test)
    return wrong / len(attempts)


def _description_length(formula: stl.Formula, traces: Traces) -> float:
    """In nats: the formula's numbers, and the labels that it leaves unexplained."""
    return _numbers(formula) * np.log(len(traces)) / 3 - information(traces.succeeded, traces.robustness(formula) > 0)


def _numbers(formula: stl.Formula) -> int:
    """How many it takes to state: each face's coefficients and threshold, and each window's two ends."""
    faces = sum(1 + len(part.signals) for part in formula.walk() if isinstance(part, stl.Predicate))
    return faces + 2 * sum(isinstance(part, stl.Window) for part in formula.walk())


def _views(traces: Traces, names: list[str]) -> tuple[list[View], list[View]]:
    """Each signal, and each pair; of many pairs, those with the best seeds."""
    search = Search(traces, (), (0, len(traces.t) - 1), prefixes=False)
    sample = search.sample(np.arange(len(traces)), traces.succeeded).at_most(200)

    def best(views: list[View], count: int) -> list[View]:
        def promise(view: View) -> float:
            return max(each.score for each in seeds(sample, view, traces.narrowest, 5, 1 + len(traces.t) // 64))

        return views if len(views) <= count else sorted(views, key=promise, reverse=True)[:count]

    singles = signal_views(traces, [[name] for name in names])
    pairs = signal_views(traces, combinations([view.signals[0] for view in best(singles, _PAIRED)], 2))
    return singles, best(pairs, _PAIRS)
