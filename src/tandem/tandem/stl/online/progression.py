"""One step of formula progression: from what was owed and what a sample shows, to what is owed after it.

Times do not appear here, only their order. So a step can be looked up the next time that the same one is due.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from tandem.stl import formula as f
from tandem.stl.online.terms import NEW, NO_CLOCK, Obligation, Term, join, obligations, replaced, simplified

Temporal = f.Window | f.Span


@dataclass(eq=False)
class Operator:
    """One place in a formula in normal form. `queued` is set if all its instances meet at the root, in an and (True)
    or an or (False): those that wait for their window to begin can then share one obligation."""

    index: int
    formula: f.Formula
    queued: bool | None = None
    children: list["Operator"] = field(default_factory=list)


def operators_of(formula: f.Formula) -> list[Operator]:
    """The places in the formula, root first, down to the subformulas that do not look ahead."""
    found: list[Operator] = []

    def add(node: f.Formula, meeting: set[bool]) -> Operator:
        place = Operator(len(found), node)
        found.append(place)
        if isinstance(node, f.Window) and node.interval.start > 0 and meeting:
            place.queued = max(meeting)
        ahead = [child for child in node.children if child.looks_ahead]
        if isinstance(node, f.Span) or (isinstance(node, f.Window) and node.past):
            meeting = set()
        elif isinstance(node, f.Window) or (isinstance(node, f.Junction) and len(ahead) > 1):
            meeting = meeting & {node.universal}
        place.children = [add(child, meeting) for child in node.children] if node.looks_ahead else []
        return place

    add(formula, {True, False})
    return found


class Phase(NamedTuple):
    """Of an operator's start times, oldest first: how many have windows that have begun, that are complete with
    this sample, and that ended before it; and whether any has yet to begin."""

    begun: int = 0
    complete: int = 0
    expired: int = 0
    waiting: bool = False


class Debt(NamedTuple):
    """The root's term (None before the first sample), and (operator, rank, term) for each earlier sample that a past
    operator remembers because its operands there are not yet known."""

    root: Term | None = None
    memory: frozenset[tuple[int, int, Term]] = frozenset()

    def clocks(self) -> set[Obligation]:
        """The start times in use."""
        terms = [self.root or False, *(term for _, _, term in self.memory)]
        used = {each for term in terms for each in obligations(term)} | {Obligation(*each[:2]) for each in self.memory}
        return {each for each in used if each.rank != NO_CLOCK}


class Step:
    """The effect of one sample, whose facts are `holds`."""

    def __init__(self, operators: list[Operator], debt: Debt, holds: set[f.Formula], phases: dict[int, Phase]) -> None:
        self._operators, self._debt, self._holds, self._phases = operators, debt, holds, phases
        self._known: dict[int, Term] = {}
        self._memory: set[tuple[int, int, Term]] = set()
        self._places = {each.formula: each for each in operators}

    def result(self) -> Debt:
        """What is owed after the sample, with the ranks as they were before it."""
        for each in self._operators:
            if isinstance(each.formula, Temporal) and each.formula.past:
                self._now(each)
        root = self._now(self._operators[0]) if self._debt.root is None else replaced(self._debt.root, self._advance)
        memory = frozenset((index, rank, simplified(term, self._implies)) for index, rank, term in self._memory)
        return Debt(simplified(root, self._implies), memory)

    def _now(self, place: Operator) -> Term:
        """What the subformula, started at this sample, comes to."""
        if place.index not in self._known:
            node = place.formula
            term: Term
            if not node.looks_ahead:
                term = node in self._holds
            elif isinstance(node, f.Junction):
                term = join(node.universal, map(self._now, place.children))
            else:
                assert isinstance(node, Temporal)
                term = self._recall(place, node) if node.past else self._advance(Obligation(place.index, NEW))
            self._known[place.index] = term
        return self._known[place.index]

    def _advance(self, owed: Obligation) -> Term:
        """a U b = b or (a and a U b from the next sample on), and its dual."""
        place = self._operators[owed.operator]
        node = place.formula
        assert isinstance(node, Temporal)
        every, settled = node.universal, self._stays(node.children[-1], node.universal)
        if owed.queue:
            phase = self._phases[owed.operator]
            woken = [self._advance(Obligation(owed.operator, rank)) for rank in range(owed.rank, phase.begun)]
            waiting = [every if settled else owed._replace(rank=max(owed.rank, phase.begun))] if phase.waiting else []
            return join(bool(place.queued), woken + waiting)
        begun, complete, expired = self._phase(owed, node)
        if expired:
            return every
        later: Term = owed._replace(rank=NO_CLOCK) if begun and not node.interval.bounded else owed
        if complete or settled:
            later = every
        elif isinstance(node, f.Span):
            later = join(not every, [self._now(place.children[0]), later])
        return join(every, [self._now(place.children[-1]), later]) if begun else later

    def _recall(self, place: Operator, node: Temporal) -> Term:
        """a S b = some remembered b, with every a since; and its dual."""
        every = node.universal
        left = self._now(place.children[0]) if isinstance(node, f.Span) else not every
        entries = [(NEW, self._now(place.children[-1]))]
        for index, rank, term in self._debt.memory:
            if index == place.index:
                entries.append((rank, join(not every, [left, replaced(term, self._advance)])))
        inside = []
        for rank, term in entries:
            begun, _, expired = self._phase(Obligation(place.index, rank), node)
            if begun and not expired:
                inside.append(term)
            if not expired and term is not every and (node.interval.bounded or not begun):
                self._memory.add((place.index, rank, term))
        value = join(every, inside)
        if not node.interval.bounded:
            self._memory.add((place.index, NO_CLOCK, value))
        return value

    def _phase(self, owed: Obligation, node: Temporal) -> tuple[bool, bool, bool]:
        """Whether this window has begun, is complete with this sample, and ended before it."""
        if owed.rank == NO_CLOCK:
            return True, False, False
        if owed.rank == NEW:
            return node.interval.start == 0, node.interval.end == 0, False
        phase = self._phases[owed.operator]
        return owed.rank < phase.begun, owed.rank < phase.complete, owed.rank < phase.expired

    def _implies(self, first: Obligation, second: Obligation) -> bool:
        """Once both have begun, the earlier deadline is harder to meet, and the later one longer to keep to."""
        node = self._operators[first.operator].formula
        assert isinstance(node, Temporal)
        if first.queue or second.queue or not (self._phase(first, node)[0] and self._phase(second, node)[0]):
            return False
        return (first.rank > second.rank) == node.universal

    def _stays(self, node: f.Formula, value: bool) -> bool:
        """Whether the subformula is sure to have this value at every sample to come. Offline, that is `_unseen`."""
        if isinstance(node, f.Truth):
            return node.value == value
        if isinstance(node, f.Junction):
            return (all if node.universal == value else any)(self._stays(each, value) for each in node.operands)
        if not isinstance(node, Temporal):
            return False
        if node.universal == value:
            return not node.past and self._stays(node.children[-1], value)
        if latches(node) and (self._now(self._places[node]) if node.looks_ahead else node in self._holds) is value:
            return True
        return node.interval.start == 0 and self._stays(node.children[-1], value)


def latches(node: object) -> bool:
    """Whether it is an endless Once or Historically, which cannot change twice."""
    return isinstance(node, f.Window) and node.past and not node.interval.bounded
