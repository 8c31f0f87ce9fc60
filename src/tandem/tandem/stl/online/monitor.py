"""The online monitor, and the remainder of a formula (advisory paper, section IV-B)."""

import math
from dataclasses import replace
from numbers import Real

from numpy.typing import ArrayLike

from tandem.errors import suggest
from tandem.stl import formula as f
from tandem.stl.interval import CLOCK_SLACK, Interval
from tandem.stl.node import FormulaError
from tandem.stl.online.automaton import Automaton
from tandem.stl.online.facts import Facts, Sample
from tandem.stl.online.progression import Temporal
from tandem.stl.online.terms import NO_CLOCK, Group, Obligation, Term
from tandem.stl.rewrite import all_of, any_of, normal_form, unweighted
from tandem.stl.trace import SignalError, Trace, sure_digits


class Monitor:
    """Follows one trace, and after each sample gives what `formula.verdict` would give for the samples so far.

    Its memory depends on the formula and the sampling rate, not on how long it has run. `decided_at` is the time
    of the sample that decided the `verdict`, or None. For a new trace, make a new monitor.
    """

    def __init__(self, formula: f.Formula) -> None:
        self.formula, self.verdict = formula, f.Verdict.UNDECIDED
        self.decided_at: float | None = None
        plain = normal_form(formula)
        self._names, self._facts = formula.signals, Facts(plain)
        self._automaton = Automaton(plain, self._facts.bit)
        self._state, self._time = self._automaton.start, -math.inf

    def update(self, t: float, values: Sample) -> f.Verdict:
        """Take the sample at time `t`, which is later than the last. A refused sample changes nothing."""
        try:
            usable = self._time < t < math.inf
            for name in self._names:
                usable = usable and values[name] <= math.inf
        except (KeyError, TypeError, ValueError):
            usable = False
        if not usable:
            raise self._refusal(t, values)
        state = self._state
        if state.verdict:
            self._time = t
            return state.verdict
        facts = self._facts.read(t, values) & self._automaton.mask
        key: int | tuple[int, ...] = facts
        for _, starts, first, complete, _ in state.timers:
            if first or starts[0] <= t - complete + CLOCK_SLACK * abs(t):
                key = state.key(facts, t)
                break
        move = state.moves.get(key)
        if move is None:
            move = state.moves[key] = self._automaton.move(state, state.key(facts, t))
        state, edits = move
        for starts, end, dropped, add in edits:
            del starts[end:]
            for rank in dropped:
                del starts[rank]
            if add:
                starts.append(t)
        self._state, self._time = state, t
        if state.verdict:
            self.verdict, self.decided_at = state.verdict, t
        return self.verdict

    def remainder(self) -> f.Formula:
        """What the trace must still do, as a formula without weights for the trace from the latest sample on."""
        root = self._state.debt.root
        return unweighted(self.formula if root is None else self._formula_of(root))

    def _formula_of(self, term: Term) -> f.Formula:
        if isinstance(term, Group):
            return (all_of if term.every else any_of)(sorted(map(self._formula_of, term.members), key=str))
        if not isinstance(term, Obligation):
            return f.Truth(term)
        place = self._automaton.operators[term.operator]
        node = place.formula
        assert isinstance(node, Temporal)
        if any(isinstance(each, Temporal) and each.past for each in node.walk()):
            raise FormulaError(f"'{node}' has no remainder: its past operator still needs the samples before now")
        if term.rank == NO_CLOCK:
            return replace(node, interval=Interval())
        starts = self._automaton.timers[term.operator].starts[term.rank : None if term.queue else term.rank + 1]
        shifted = [replace(node, interval=_left_of(node.interval, start, self._time)) for start in starts]
        return all_of(shifted) if place.queued else any_of(shifted)

    def _refusal(self, t: object, values: Sample) -> SignalError:
        for name in self._names:
            if name not in values:
                return SignalError(f"unknown signal '{name}'. {suggest(name, values)}")
            if not isinstance(values[name], Real) or math.isnan(values[name]):
                return SignalError(f"signal '{name}' is {values[name]!r} at t = {t}: every sample must be a number")
        return SignalError(f"t is {t} after {self._time}: times must be finite numbers and increase")


def remainder(
    formula: f.Formula, signals: f.Signals, dt: float | None = None, *, t: ArrayLike | None = None
) -> f.Formula:
    """What is left of the formula after one prefix, with times counted from the prefix's last sample.

    A whole trace satisfies the formula exactly if its part from that sample on satisfies the remainder.
    """
    trace, monitor = Trace.of(formula.signals, signals, dt, t), Monitor(formula)
    if trace.rows != 1:
        raise SignalError(f"a remainder is of one trace, not of a batch of shape {trace.shape}")
    for time, *values in zip(
        trace.clock.times()[0].tolist(), *(x[0].tolist() for x in trace.values.values()), strict=True
    ):
        monitor.update(time, dict(zip(trace.values, values, strict=True)))
    return monitor.remainder()


def _left_of(interval: Interval, start: float, now: float) -> Interval:
    """The interval counted from now, without the digits that are only the clock's rounding."""
    digits = sure_digits(max(abs(now), abs(start), interval.start))
    return Interval(*(max(0.0, round(end - (now - start), digits)) for end in interval))
