"""`learn` and `refine`: a tree for each leg, by the criterion that suits its attempts."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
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
_EARLY = 0.75
"""The share of an attempt that is well before its end."""


class _Learned(NamedTuple):
    tree: Tree
    criterion: str
    note: str = ""


def learn(
    attempts: Sequence[Attempt], task: Task | None = None, criterion: str = "auto", max_advices: int = MAX_ADVICES
) -> AdviceSet:
    """Infer advice from labelled attempts. Without a `task`, one is taken from the data.

    The `criterion` is `paper` (tell successes from failures), `success` (maximise the estimated success of following
    the advice) or `auto`: the paper's if it explains the labels, and otherwise `success`.
    """
    require_both_labels(attempts)
    known, learned = task or infer_task(attempts), {}
    for leg, own in by_leg(attempts, known).items():
        aimed = task is not None and task.leg(leg).goal is not None
        learned[leg] = _learn(own, known, leg, criterion, max_advices, aimed)
    return _assemble(known, learned, attempts)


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


def _learn(
    attempts: Sequence[Attempt], task: Task, leg: str, criterion: str, most: int, aimed: bool = False
) -> _Learned:
    if criterion not in CRITERIA:
        raise TandemError(f"no criterion '{criterion}'. {suggest(criterion, CRITERIA)}")
    if len({each.label for each in attempts}) < 2:
        return _Learned(Leaf(False), criterion, f"{NO_ADVICE} This leg needs both successes and failures.")
    placed = all(f"robot.{axis}" in each.signals for each in attempts for axis in task.axes)
    if criterion == "success" and not placed:
        raise TandemError("the criterion 'success' needs the robot's position: the columns robot.x and robot.y")
    if criterion == "paper" or not placed:
        return _by_paper(attempts, task, leg, most)
    ruled = _by_rule(attempts, task, leg, most, aimed) if criterion == "auto" else None
    return ruled or _by_success(attempts, task, leg, most)


def _refine(attempts: Sequence[Attempt], advice: AdviceSet, leg: str, most: int) -> _Learned:
    from tandem.advice.success import is_rule_list

    tree, criterion = advice.tree(leg), advice.criteria.get(leg, "paper")
    old = [each.fingerprint in advice.fingerprints for each in attempts]
    if all(old):
        return _Learned(tree, criterion, advice.notes.get(leg, ""))
    most = max(most, len(advices(tree)))
    if not advices(tree):
        undecided = criterion not in CRITERIA or (criterion == "success" and advice.task.leg(leg).goal is None)
        return _learn(attempts, advice.task, leg, "auto" if undecided else criterion, most)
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


def _by_rule(attempts: Sequence[Attempt], task: Task, leg: str, most: int, aimed: bool) -> _Learned | None:
    """The paper's tree, if it explains the labels: the mean of the shares of successes let in and failures kept out.

    Where there is a goal, a tree can do fairly well by saying only that successes reach it, which helps nobody. If
    the user has named one (`aimed`), the tree must therefore tell the labels well before the attempts end.
    """
    some = sorted(attempts, key=lambda each: each.fingerprint)[:_TRIAL] if len(attempts) > _TRIAL else attempts
    learned = _by_paper(some, task, leg, most)
    found = assess_tree(learned.tree, [_beginning(each) for each in some] if aimed else some, leg)
    failures = found.overall.attempts - found.overall.successes
    kept_out = Evidence(failures, failures - found.followed.attempts + found.followed.successes)
    if ((found.coverage or 0) + (kept_out.rate or 0)) / 2 < (0.75 if task.leg(leg).goal is None else 0.97):
        return None
    return learned if some is attempts else _by_paper(attempts, task, leg, most)


def _beginning(attempt: Attempt) -> Attempt:
    early = attempt.t <= _EARLY * attempt.duration
    return replace(attempt, t=attempt.t[early], signals={name: each[early] for name, each in attempt.signals.items()})
