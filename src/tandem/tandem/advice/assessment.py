"""The paper's Problem 1 as fractions, on any attempts; and the evidence behind each advice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tandem.advice.evidence import Evidence
from tandem.advice.traces import Mask, Traces
from tandem.advice.tree import Advice, AdviceSet, Tree, advices
from tandem.attempts import Attempt, Task, conform


@dataclass(frozen=True)
class Assessment:
    """How attempts bear on advice. An attempt follows an advice when it strongly satisfies both its formulas.

    `overall` counts all attempts and `followed` those that follow some advice. `ambiguous` is the number of successes
    that satisfy more than one selection formula. Each of `advices` has its evidence from these attempts.
    """

    overall: Evidence
    followed: Evidence
    ambiguous: int
    advices: tuple[Advice, ...]

    @property
    def coverage(self) -> float | None:
        """The share of successes that follow an advice; None with no successes."""
        return self.followed.successes / self.overall.successes if self.overall.successes else None

    @property
    def soundness(self) -> float | None:
        """The share of successes among attempts that follow an advice; None if none does."""
        return self.followed.rate

    @property
    def uniqueness(self) -> float | None:
        """The share of successes that satisfy at most one selection formula; None with no successes."""
        return 1 - self.ambiguous / self.overall.successes if self.overall.successes else None


def following(advice: Advice, traces: Traces) -> tuple[Mask, Mask]:
    """Which attempts strongly satisfy the selection formula, and which follow the advice."""
    selected = traces.verdicts(advice.selection)[0]
    follows = selected.copy()
    follows[selected] = traces.verdicts(advice.motion, np.flatnonzero(selected))[0]
    return selected, follows


def assess_tree(tree: Tree, attempts: Sequence[Attempt], leg: str = "") -> Assessment:
    """One leg's tree on that leg's attempts, which are in the task's spelling (see `conform`)."""
    traces = Traces.labelled(attempts)

    def count(mask: Mask) -> Evidence:
        return Evidence(int(mask.sum()), int((mask & traces.succeeded).sum()))

    selections, followed, counted = np.zeros(len(traces), int), np.zeros(len(traces), bool), []
    for advice in advices(tree, leg):
        selected, follows = following(advice, traces)
        selections += selected
        followed |= follows
        counted.append(replace(advice, evidence=count(follows), scenes=count(selected)))
    return Assessment(count(selections >= 0), count(followed), count(selections > 1).successes, tuple(counted))


def by_leg(attempts: Sequence[Attempt], task: Task) -> dict[str, list[Attempt]]:
    """The attempts of each of the task's legs, in the task's spelling."""
    conformed = conform(attempts, task)
    return {leg: [each for each in conformed if each.leg == leg] for leg in task.leg_names}


def assess(advice: AdviceSet, attempts: Sequence[Attempt]) -> Assessment:
    """Coverage, soundness and uniqueness. Each leg of an attempt counts once, against its own leg's advice."""
    legs = by_leg(attempts, advice.task)
    parts = [assess_tree(advice.tree(leg), legs[leg], leg) for leg in legs]
    return Assessment(
        sum((part.overall for part in parts), Evidence(0, 0)),
        sum((part.followed for part in parts), Evidence(0, 0)),
        sum(part.ambiguous for part in parts),
        tuple(each for part in parts for each in part.advices),
    )


def with_evidence(
    task: Task,
    trees: Mapping[str, Tree],
    attempts: Sequence[Attempt],
    criteria: Mapping[str, str] | None = None,
    notes: Mapping[str, str] | None = None,
    refined: AdviceSet | None = None,
) -> AdviceSet:
    """Trees as an advice set, with the counts and fingerprints of `attempts`. `refined` is the set they came from."""
    attempts = conform(attempts, task)
    advice = AdviceSet(
        task,
        dict(trees),
        frozenset(each.fingerprint for each in attempts),
        criteria=dict(criteria or {}),
        notes=dict(notes or {}),
        previous=dict(refined.trees) if refined else {},
    )
    return recounted(advice, attempts)


def recounted(advice: AdviceSet, attempts: Sequence[Attempt]) -> AdviceSet:
    """The same advice with its evidence taken from these attempts."""
    legs = by_leg(attempts, advice.task)
    parts = {leg: assess_tree(tree, legs[leg], leg) for leg, tree in advice.trees.items()}
    counted = [each for part in parts.values() for each in part.advices]
    return replace(
        advice,
        evidence={each.key: each.evidence for each in counted if each.evidence},
        scenes={each.key: each.scenes for each in counted if each.scenes},
        overall={leg: part.overall for leg, part in parts.items()},
    )
