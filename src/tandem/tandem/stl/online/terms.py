"""What is still owed: obligations joined by and and or, kept small enough that memory stays bounded.

Every simplification here also holds with a third value, "not yet known", so none hastens or delays a verdict.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

NO_CLOCK, NEW = -1, 2**62


class Obligation(NamedTuple):
    """The rest of a future operator that was started at an earlier sample.

    `rank` indexes the operator's list of start times. It is `NEW` for this sample's, and `NO_CLOCK` once an endless
    window has begun. If `queue`, it stands for the obligations of this and all later ranks, none of them begun.
    """

    operator: int
    rank: int
    queue: bool = False


class Group(NamedTuple):
    """Two or more terms: all of them if `every`, else any."""

    every: bool
    members: "frozenset[Obligation | Group]"


Term = bool | Obligation | Group
Implication = Callable[[Obligation, Obligation], bool]


def join(every: bool, terms: Iterable[Term]) -> Term:
    """The conjunction (if `every`) or disjunction, flattened and without constants."""
    members: set[Obligation | Group] = set()
    for term in terms:
        if isinstance(term, bool):
            if term != every:
                return term
        elif isinstance(term, Group) and term.every == every:
            members |= term.members
        else:
            members.add(term)
    return Group(every, frozenset(members)) if len(members) > 1 else next(iter(members), every)


def replaced(term: Term, change: Callable[[Obligation], Term]) -> Term:
    """The term with each obligation changed."""
    if isinstance(term, Group):
        return join(term.every, [replaced(member, change) for member in term.members])
    return change(term) if isinstance(term, Obligation) else term


def obligations(term: Term) -> Iterator[Obligation]:
    """Each obligation in the term, as often as it occurs."""
    if isinstance(term, Group):
        for member in term.members:
            yield from obligations(member)
    elif isinstance(term, Obligation):
        yield term


def simplified(term: Term, implies: Implication, assumed: dict[Term, bool] | None = None) -> Term:
    """Drop what a group's other members settle. That stops Until from nesting one level deeper at each sample."""
    if not isinstance(term, Group):
        return term
    assumed = assumed or {}
    inside = dict.fromkeys(term.members, term.every) | assumed
    members = [assumed[each] if each in assumed else simplified(each, implies, inside) for each in term.members]
    joined = join(term.every, members)
    return _pruned(joined, implies) if isinstance(joined, Group) else joined


def _pruned(group: Group, implies: Implication) -> Term:
    """Of members that differ in their start times alone, keep only those that a neighbour in time does not cover."""
    alike: dict[frozenset[int], list[Term]] = {}
    for member in sorted(group.members, key=lambda each: sorted(obligations(each))):
        kept = alike.setdefault(frozenset(each.operator for each in obligations(member)), [])
        if not (kept and _covers(kept[-1], member, group.every, implies)):
            while kept and _covers(member, kept[-1], group.every, implies):
                kept.pop()
            kept.append(member)
    return join(group.every, [member for kept in alike.values() for member in kept])


def _covers(term: Term, other: Term, every: bool, implies: Implication) -> bool:
    return _entails(term, other, implies) if every else _entails(other, term, implies)


def _entails(first: Term, second: Term, implies: Implication) -> bool:
    if isinstance(first, Group) and not first.every:
        return all(_entails(member, second, implies) for member in first.members)
    if isinstance(second, Group):
        return (all if second.every else any)(_entails(first, member, implies) for member in second.members)
    if isinstance(first, Group):
        return any(_entails(member, second, implies) for member in first.members)
    assert isinstance(first, Obligation) and isinstance(second, Obligation)
    return first == second or (first.operator == second.operator and implies(first, second))
