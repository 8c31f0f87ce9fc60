"""Safety formulas, judged on the past together with predicted futures (Algorithm 4, line 4)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from tandem import stl
from tandem.autonomy.rollout import Array
from tandem.errors import TandemError

Futures = Mapping[str, Array]
"""Each signal in several futures, shaped (futures, samples). The first sample is the present."""

# The past is sampled at most this often, in seconds, so that the work does not grow with the monitor's rate.
SAMPLING = 0.049
# An endless past is thinned whenever it has grown by this many samples.
THINNING = 200


class Rule(ABC):
    """One conjunct of a safety formula, whose times count from `start`."""

    def __init__(self, formula: stl.Formula, start: float) -> None:
        self.formula, self._start, self._recorded = formula, start, -math.inf

    @abstractmethod
    def applies(self, t: float, horizon: float) -> bool:
        """Whether anything in the next `horizon` seconds can matter."""

    def record(self, t: float, futures: Futures) -> None:
        """Add the present to the past. Call it after judging the futures that begin at `t`."""
        if t - self._recorded >= SAMPLING:
            self._recorded = t
            self._record(t - self._start, {name: float(futures[name][0, 0]) for name in self.formula.signals})

    def violated(self, times: Array, futures: Futures) -> NDArray[np.bool_]:
        """Which futures strongly violate the rule."""
        return np.any(np.hstack(self._upper(times - self._start, futures)) < 0, axis=1)

    def permits(self, times: Array, futures: Futures, margin: float) -> NDArray[np.bool_]:
        """Which futures keep a robustness of `margin`, or at least what the first one, braking, has kept so far."""
        past, coming = self._upper(times - self._start, futures)
        floors = np.minimum(margin, np.concatenate([past[0], np.minimum.accumulate(coming[0])]))
        return np.all(np.hstack([past, coming]) >= floors - 1e-9, axis=1)

    @abstractmethod
    def _record(self, t: float, values: dict[str, float]) -> None: ...

    @abstractmethod
    def _upper(self, times: Array, futures: Futures) -> tuple[Array, Array]:
        """Upper bounds on the robustness of what is owed: from past samples that are still open, and from now on."""


class Invariant(Rule):
    """G[a,b] of a body with a bounded future, judged at each sample. One violation does not end the protection."""

    def __init__(self, formula: stl.Always, start: float) -> None:
        super().__init__(formula, start)
        self._body, self._interval = formula.operand, formula.interval
        self._ahead = stl.necessary_length(self._body)
        self._memory = self._ahead - min(0.0, stl.start_effect(self._body))
        self._past = np.zeros((0, 1 + len(formula.signals)))
        self._thinned = 0

    def applies(self, t: float, horizon: float) -> bool:
        first, last = self._interval
        return first - self._memory - horizon <= t - self._start <= last + self._ahead

    def _record(self, t: float, values: dict[str, float]) -> None:
        if self._memory > 0:
            kept = self._past[self._past[:, 0] >= t - self._memory - 1e-9]
            self._past = np.vstack([kept, [t, *values.values()]])
        if self._memory == math.inf and len(self._past) > self._thinned + THINNING:
            self._thin()

    def _thin(self) -> None:
        """Drop old samples between two changes of any predicate's truth, which no endless operator can tell apart."""
        nodes = list(self._body.walk())
        windows = [node.interval for node in nodes if isinstance(node, stl.Window | stl.Span)]
        recent = sum(each.end if each.bounded else each.start for each in windows)
        signals = dict(zip(self.formula.signals, self._past[:, 1:].T, strict=True))
        truths = np.array([node.robustness(signals) > 0 for node in nodes if isinstance(node, stl.Predicate)])
        times, changes = self._past[:, 0], np.flatnonzero((truths[:, 1:] != truths[:, :-1]).any(axis=0))
        marks = np.concatenate([times[[0, -1]], times[changes], times[changes + 1]])
        self._past = self._past[np.abs(times[:, None] - marks).min(axis=1) <= recent]
        self._thinned = len(self._past)

    def _upper(self, times: Array, futures: Futures) -> tuple[Array, Array]:
        past = self._past[self._past[:, 0] < times[0] - 1e-9]
        signals, t = _joined(self.formula.signals, past, futures), np.concatenate([past[:, 0], times])
        first, _, last = self._interval.reach
        owed = (t >= max(first, times[0] - self._ahead) - 1e-9) & (t <= last + 1e-9)
        upper = np.where(owed, self._body.bounds(signals, t=t)[1], math.inf)
        return upper[:, : len(past)], upper[:, len(past) :]


class Obligation(Rule):
    """Any other formula. `stl.Monitor` keeps what the past has left of it, and begins again after a violation."""

    def __init__(self, formula: stl.Formula, start: float) -> None:
        super().__init__(formula, start)
        if any(isinstance(node, stl.Window | stl.Span) and node.past for node in formula.walk()):
            raise TandemError(
                f"the safety formula '{formula}' mixes past operators with an unbounded future, so it cannot be "
                "checked ahead of time; write it as G (...) with an interval on every G, F and U inside"
            )
        self._monitor = stl.Monitor(formula)
        self._left, self._latest = formula, np.zeros((0, 1 + len(formula.signals)))

    def applies(self, t: float, horizon: float) -> bool:
        return not isinstance(self._left, stl.Truth)

    def _record(self, t: float, values: dict[str, float]) -> None:
        self._latest = np.array([[t, *values.values()]])
        if self._monitor.update(t, values) == stl.Verdict.VIOLATED:
            self._monitor, self._left, self._latest = stl.Monitor(self.formula), self.formula, self._latest[:0]
        else:
            self._left = self._monitor.remainder()

    def _upper(self, times: Array, futures: Futures) -> tuple[Array, Array]:
        past = self._latest[self._latest[:, 0] < times[0] - 1e-9]
        signals = _joined(self.formula.signals, past, futures)
        upper = self._left.bounds(signals, t=np.concatenate([past[:, 0], times]))[1]
        return upper[:, :1], upper[:, :0]


def _joined(names: tuple[str, ...], past: Array, futures: Futures) -> dict[str, Array]:
    """Each future after the one past, whose columns are the time and then `names`."""
    return {
        name: np.hstack([np.broadcast_to(column, (len(futures[name]), len(past))), futures[name]])
        for name, column in zip(names, past[:, 1:].T, strict=True)
    }


def _conjuncts(formula: stl.Formula) -> list[stl.Formula]:
    """The parts of a formula in normal form, with G (a and b) as G a and G b, so that each keeps its own margin."""
    if isinstance(formula, stl.And):
        return [part for operand in formula.operands for part in _conjuncts(operand)]
    if isinstance(formula, stl.Always) and isinstance(formula.operand, stl.And):
        return [stl.Always(part, formula.interval) for part in _conjuncts(formula.operand)]
    return [formula] if formula.signals else []


def task_rules(formula: stl.Formula, start: float) -> list[Rule]:
    """The rules of one of the task's safety formulas. One with no future operator is to hold at all times."""
    plain = stl.normal_form(stl.unweighted(formula))
    rules: list[Rule] = []
    for part in _conjuncts(plain):
        part = part if part.looks_ahead else stl.Always(part, stl.ENDLESS)
        if isinstance(part, stl.Always) and stl.necessary_length(part.operand) < math.inf:
            rules.append(Invariant(part, start))
        else:
            rules.append(Obligation(part, start))
    return rules


def advice_rules(motion: stl.Formula, start: float) -> list[Rule]:
    """The safety subformulas of an advice (equation 5): G or G F of being outside a region.

    Being inside a region of several faces is a conjunction, and G of it is a waypoint, which the paper calls liveness.
    """
    plain = stl.all_of([stl.normal_form(stl.unweighted(motion))])
    if isinstance(plain, stl.And):
        return [rule for part in plain.operands for rule in advice_rules(part, start)]
    if isinstance(plain, stl.Always) and plain.signals and stl.necessary_length(plain.operand) < math.inf:
        body = plain.operand.operand if isinstance(plain.operand, stl.Eventually) else plain.operand
        if not (isinstance(body, stl.And) and all(isinstance(each, stl.Predicate) for each in body.operands)):
            return [Invariant(plain, start)]
    return []
