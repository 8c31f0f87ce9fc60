"""What a refinement changed, advice by advice."""

from dataclasses import dataclass
from typing import Literal

from tandem import stl
from tandem.advice.tree import Advice, AdviceSet, advices
from tandem.advice.words import conjuncts, instructions, selection_words, sentences
from tandem.attempts import Task


@dataclass(frozen=True)
class Change:
    """`number` counts the present advices from 1, and is None for one that was dropped."""

    kind: Literal["kept", "changed", "new", "dropped"]
    leg: str
    number: int | None
    words: str


def changes(advice: AdviceSet) -> list[Change]:
    """Each advice against the one before the last refinement that is most like it; nothing if never refined."""
    found = []
    for leg, tree in advice.previous.items():
        before, heirs = advices(tree, leg), set()
        for number, new in enumerate(advice.advices, 1):
            if new.leg != leg:
                continue
            old = max(before, key=lambda each: _likeness(each, new), default=None)
            if old is None or not any(_likeness(old, new)):
                found.append(Change("new", leg, number, f"Advice {number} is new."))
                continue
            heirs.add(old)
            if old.key == new.key:
                found.append(Change("kept", leg, number, f"Advice {number} is unchanged."))
            else:
                found.append(Change("changed", leg, number, f"Advice {number} {_difference(old, new, advice.task)}"))
        gone = [each for each in before if each not in heirs]
        found += [Change("dropped", leg, None, f"Dropped: {sentences(each, advice.task)}") for each in gone]
    return found


def _likeness(old: Advice, new: Advice) -> tuple[bool, bool, int, bool]:
    shared = set(conjuncts(old.motion)) & set(conjuncts(new.motion))
    return old.key == new.key, old.motion == new.motion, len(shared), old.selection == new.selection


def _difference(old: Advice, new: Advice, task: Task) -> str:
    parts = []
    if old.selection != new.selection:
        if (added := _added(old.selection, new.selection)) is not None:
            parts.append(f"now applies only if {selection_words(added, task)}.")
        elif (removed := _added(new.selection, old.selection)) is None:
            parts.append(f"applies in other scenes. Before, it applied if {selection_words(old.selection, task)}.")
        else:
            parts.append(f"no longer requires that {selection_words(removed, task)}.")
    if old.motion != new.motion:
        if (added := _added(old.motion, new.motion)) is not None:
            parts.append(f"has a further step: {instructions(added, task)}")
        else:
            parts.append(f"has another motion. Before: {instructions(old.motion, task)}")
    return " It ".join(parts)


def _added(old: stl.Formula, new: stl.Formula) -> stl.Formula | None:
    """What `new` asks beyond `old`, if it asks all of that too."""
    kept = set(conjuncts(old))
    return stl.all_of(part for part in conjuncts(new) if part not in kept) if kept < set(conjuncts(new)) else None
