"""`learn` and `refine`: a tree for each leg, by the criterion that suits its attempts."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

from tandem.advice.assessment import assess_tree, by_leg, with_evidence
from tandem.advice.builder import MAX_ADVICES, grow
from tandem.advice.evidence import Evidence
from tandem.advice.tree import AdviceSet, Leaf, Tree, advices
from tandem.advice.words import NO_ADVICE
from tandem.attempts import Attempt, Task, infer_task, require_both_labels
from tandem.errors import TandemError, TandemWarning, suggest

CRITERIA = ("auto", "success", "paper")
BEST_GUESS = f"{NO_ADVICE} This is the best guess so far: record more attempts, with and without it, and refine."
_TRIAL = 400
"""The most attempts on which `auto` tries the paper's criterion before it decides."""


class _Learned(NamedTuple):
    tree: Tree
    criterion: str
    note: str = ""


def learn(
    attempts: Sequence[Attempt], task: Task | None = None, criterion: str = "auto", max_advices: int = MAX_ADVICES
) -> AdviceSet:
    """Infer advice from labelled attempts. Without a `task`, one is taken from the data.

    The `criterion` is `paper` (tell successes from failures), `success` (maximise the estimated success of following
    the advice) or `auto`: the paper's where its tree predicts held-out labels well, and otherwise the other.
    """
    require_both_labels(attempts)
    task = task or infer_task(attempts)
    legs = by_leg(attempts, task)
    return _assemble(task, {leg: _learn(legs[leg], task, leg, criterion, max_advices) for leg in legs}, attempts)


def refine(advice: AdviceSet, attempts: Sequence[Attempt], max_advices: int = MAX_ADVICES) -> AdviceSet:
    """Change advice where new attempts call for it, by the criterion that chose it. Give old and new attempts."""
    task, legs = advice.task, by_leg(attempts, advice.task)
    seen = {each.fingerprint for leg in legs.values() for each in leg}
    if missing := advice.fingerprints - seen:
        raise TandemError(
            f"{len(missing)} of the {len(advice.fingerprints)} attempts behind this advice are not in the data. "
            "Refining needs every attempt, old and new; to do without some, learn afresh"
        )
    require_both_labels(attempts)
    if seen <= advice.fingerprints:
        warnings.warn("there are no new attempts, so the advice stays as it is", TandemWarning, stacklevel=2)
        return advice
    return _assemble(task, {leg: _refine(legs[leg], advice, leg, max_advices) for leg in legs}, attempts, advice)


def _assemble(
    task: Task, legs: dict[str, _Learned], attempts: Sequence[Attempt], refined: AdviceSet | None = None
) -> AdviceSet:
    trees = {leg: each.tree for leg, each in legs.items()}
    criteria = {leg: each.criterion for leg, each in legs.items()}
    notes = {leg: each.note for leg, each in legs.items() if each.note}
    return with_evidence(task, trees, attempts, criteria, notes, refined)


def _learn(attempts: Sequence[Attempt], task: Task, leg: str, criterion: str, most: int) -> _Learned:
    if criterion not in CRITERIA:
        raise TandemError(f"no criterion '{criterion}'. {suggest(criterion, CRITERIA)}")
    if len({each.label for each in attempts}) < 2:
        return _Learned(Leaf(False), criterion, f"{NO_ADVICE} This leg needs both successes and failures.")
    placed = all(f"robot.{axis}" in each.signals for each in attempts for axis in task.axes)
    if criterion == "success" and not placed:
        raise TandemError("the criterion 'success' needs the robot's position: the columns robot.x and robot.y")
    if criterion == "paper" or not placed or (criterion == "auto" and _follows_a_rule(attempts, task, leg, most)):
        return _by_paper(attempts, task, leg, most)
    return _by_success(attempts, task, leg, most)


def _refine(attempts: Sequence[Attempt], advice: AdviceSet, leg: str, most: int) -> _Learned:
    from tandem.advice.success import is_rule_list

    tree, criterion = advice.tree(leg), advice.criteria.get(leg, "paper")
    old = [each.fingerprint in advice.fingerprints for each in attempts]
    if all(old):
        return _Learned(tree, criterion, advice.notes.get(leg, ""))
    most = max(most, len(advices(tree)))
    if not advices(tree):
        return _learn(attempts, advice.task, leg, "paper" if criterion == "paper" else "auto", most)
    if criterion == "success" and is_rule_list(tree):
        return _by_success(attempts, advice.task, leg, most, tree)
    return _by_paper(attempts, advice.task, leg, most, tree, old)


def _by_success(attempts: Sequence[Attempt], task: Task, leg: str, most: int, previous: Tree | None = None) -> _Learned:
    from tandem.advice.success import SuccessCriterion

    criterion = SuccessCriterion(attempts, task, leg, previous, most)
    tree = grow(criterion, max_advices=most)
    return _Learned(tree, "success", NO_ADVICE if not advices(tree) else "" if criterion.convincing else BEST_GUESS)


def _by_paper(
    attempts: Sequence[Attempt],
    task: Task,
    leg: str,
    most: int,
    previous: Tree | None = None,
    old: Sequence[bool] | None = None,
) -> _Learned:
    from tandem.advice.paper import PaperCriterion

    tree = grow(PaperCriterion(attempts, task, leg, old), previous, most)
    return _Learned(tree, "paper", "" if advices(tree) else NO_ADVICE)


def _follows_a_rule(attempts: Sequence[Attempt], task: Task, leg: str, most: int) -> bool:
    """Whether the paper's tree, grown on two thirds of the attempts, tells the labels of the rest.

    Where the leg has a goal, such a tree only says that successes reach it, which is no help to whoever is trying to.
    """
    if task.leg(leg).goal is not None:
        return False
    some = sorted(sorted(attempts, key=lambda each: each.fingerprint)[:_TRIAL], key=lambda each: each.succeeded)
    training = [each for index, each in enumerate(some) if index % 3]
    if len({each.label for each in training}) < 2:
        return False
    found = assess_tree(_by_paper(training, task, leg, most).tree, some[::3], leg)
    failures = found.overall.attempts - found.overall.successes
    excluded = Evidence(failures, failures - found.followed.attempts + found.followed.successes)
    return ((found.coverage or 0) + (excluded.rate or 0)) / 2 >= 0.75
