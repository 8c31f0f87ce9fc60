"""Progression as a timed automaton, built as its states are reached and forgotten when it grows too large."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from tandem.stl import formula as f
from tandem.stl.interval import CLOCK_SLACK
from tandem.stl.online.progression import Debt, Phase, Step, Temporal, latches, operators_of
from tandem.stl.online.terms import NEW, Obligation, Term, obligations, replaced

# Roughly the number of obligations in the states and moves that are kept: some megabytes.
_CAPACITY = 20_000
_VERDICTS = (f.Verdict.VIOLATED, f.Verdict.SATISFIED)


class Timer(NamedTuple):
    """An operator's start times, oldest first, and the `Interval.reach` of its window."""

    operator: int
    starts: list[float]
    first: float
    complete: float
    last: float


class Edit(NamedTuple):
    """What a move does to a list of start times: cut it at `end`, delete the ranks in `dropped`, and add now."""

    starts: list[float]
    end: int
    dropped: tuple[int, ...]
    add: bool


@dataclass(eq=False, slots=True)
class State:
    """A debt, the timers that it reads, and its known moves. `verdict` is None until the debt is settled.

    A move's key is the facts and then each timer's `Phase`, or only the facts while every window is open.
    """

    debt: Debt
    timers: list[Timer]
    verdict: f.Verdict | None
    moves: dict[int | tuple[int, ...], tuple["State", list[Edit]]] = field(default_factory=dict)

    def key(self, facts: int, t: float) -> tuple[int, ...]:
        """The facts, and each timer's phase at the time `t`."""
        key: tuple[int, ...] = (facts,)
        slack = CLOCK_SLACK * abs(t)
        for _, starts, first, complete, last in self.timers:
            begun = bisect_right(starts, t - first + slack)
            done, expired = bisect_right(starts, t - complete + slack), bisect_left(starts, t - last - slack)
            key += (begun, done, expired, begun < len(starts))
        return key


class Automaton:
    """The states of one formula in normal form. `bit` gives each fact's bit; only those in `mask` matter here."""

    def __init__(self, formula: f.Formula, bit: dict[f.Formula, int]) -> None:
        self.operators = operators_of(formula)
        self.timers = {
            each.index: Timer(each.index, [], *each.formula.interval.reach)
            for each in self.operators
            if isinstance(each.formula, Temporal)
        }
        read = {each.formula for each in self.operators}
        self._bit = {node: value for node, value in bit.items() if node in read or latches(node)}
        self.mask = sum(self._bit.values())
        self._states: dict[Debt, State] = {}
        self._size = 0
        self.start = self._state(Debt())

    def move(self, state: State, key: tuple[int, ...]) -> tuple[State, list[Edit]]:
        """Work out a move that `state` does not know yet, from its whole `State.key`."""
        if self._size > _CAPACITY:
            for known in self._states.values():
                known.moves.clear()
            self._states, self._size = {state.debt: state}, 0
        holds = {node for node, bit in self._bit.items() if key[0] & bit}
        phases = {timer.operator: Phase._make(key[4 * k + 1 : 4 * k + 5]) for k, timer in enumerate(state.timers)}
        debt = Step(self.operators, state.debt, holds, phases).result()
        used: dict[int, list[Obligation]] = {operator: [] for operator in phases}
        for each in sorted(debt.clocks()):
            used.setdefault(each.operator, []).append(each)
        renamed: dict[Obligation, Obligation] = {}
        edits = [
            self._edit(operator, clocks, phases.get(operator, Phase()), renamed) for operator, clocks in used.items()
        ]
        self._size += 2 + len(edits) + sum(len(edit.dropped) for edit in edits)
        return self._state(_renamed(debt, renamed)), edits

    def _edit(
        self, operator: int, clocks: list[Obligation], phase: Phase, renamed: dict[Obligation, Obligation]
    ) -> Edit:
        """Close the gaps in an operator's ranks, and note the new ones in `renamed`."""
        queues = self.operators[operator].queued is not None
        single = [each for each in clocks if not (each.queue or (queues and each.rank == NEW))]
        for rank, each in enumerate(single):
            renamed[each] = Obligation(operator, rank)
        for each in clocks[len(single) :]:
            renamed[each] = Obligation(operator, len(single), queue=True)
        kept = {each.rank for each in single} - {NEW}
        keeps_queue = any(each.queue for each in clocks)
        end = phase.begun if keeps_queue else max(kept, default=-1) + 1
        dropped = tuple(rank for rank in reversed(range(end)) if rank not in kept)
        add = any(each.rank == NEW for each in clocks)
        return Edit(self.timers[operator].starts, NEW if keeps_queue else end, dropped, add)

    def _state(self, debt: Debt) -> State:
        if debt not in self._states:
            operators = sorted({each.operator for each in debt.clocks()})
            verdict = _VERDICTS[debt.root] if isinstance(debt.root, bool) else None
            self._states[debt] = State(debt, [self.timers[operator] for operator in operators], verdict)
            terms = [debt.root or False, *(term for _, _, term in debt.memory)]
            self._size += 2 + len(terms) + sum(1 for term in terms for _ in obligations(term))
        return self._states[debt]


def _renamed(debt: Debt, renamed: dict[Obligation, Obligation]) -> Debt:
    def one(owed: Obligation) -> Obligation:
        return renamed.get(owed, owed)

    root: Term = debt.root or False
    memory = ((index, one(Obligation(index, rank)).rank, replaced(term, one)) for index, rank, term in debt.memory)
    return Debt(replaced(root, one), frozenset(memory))
