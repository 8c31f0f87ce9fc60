"""Chooses the rules for one leg, and hands them to the tree builder."""

from collections.abc import Sequence

import numpy as np

from tandem import stl
from tandem.advice.builder import MAX_ADVICES, Branch, Split
from tandem.advice.success.detours import Detours
from tandem.advice.success.estimate import Estimate
from tandem.advice.success.meeting import meeting
from tandem.advice.success.motions import Motion, Waypoints
from tandem.advice.success.policy import Cut, Policy, Rule, better, cells, improve, value
from tandem.advice.success.rehearsal import Rehearsal
from tandem.advice.traces import Traces
from tandem.advice.tree import Leaf, Node, Tree
from tandem.attempts import Attempt, Task

SCENES = 1000
"""Rules are fitted to at most this many scenes; the estimate itself uses every attempt."""
CONVINCING = 1.5
"""Nats of `Estimate.support` from which the way taken has been shown to matter; as many against, and it has not."""


class SuccessCriterion:
    """For one leg's attempts, in the task's spelling. A `previous` tree is kept wherever nothing clearly beats it.

    Attributes:
        estimate: The estimated success rate of following the tree.
        convincing: Whether the attempts show that following it beats the operator alone.
    """

    def __init__(
        self,
        attempts: Sequence[Attempt],
        task: Task,
        leg: str = "",
        previous: Tree | None = None,
        max_advices: int = MAX_ADVICES,
    ) -> None:
        self.size, self._traces = len(attempts), Traces(attempts)
        # Ordered by content, so that the result does not depend on the order of files or rows.
        rows = np.argsort([each.fingerprint for each in attempts], kind="stable")
        self._scenes = rows[:SCENES]
        detours = Detours.of(attempts, task, leg)
        estimate = Estimate(detours, Rehearsal(attempts, detours, task, leg), task, leg, rows)
        self._waypoints = Waypoints(estimate, detours, task, leg, len(self._scenes))
        self._meeting = meeting([attempts[row] for row in self._scenes], task, leg, len(self._scenes))
        self._alone = Motion.counted(stl.TRUE, detours.won, len(self._scenes))
        frame, motions = estimate.kernel.frame, self._waypoints.candidates()
        cuts = [
            cut
            for body, starts in detours.scenes(frame).items()
            for cut in Cut.around(frame.signals(body, "xy"), starts[self._scenes, :2])
        ]
        # A half-plane leaves the controller room to find its way, so a box has to earn its place as an improvement.
        best = max(motions, key=lambda each: (len(each.formula.signals) == 1, each.chances.mean()))
        policy = improve(self._always(best), motions, cuts, max_advices)
        supported, refuted = estimate.support > CONVINCING, estimate.support < -CONVINCING
        # Waypoints are the best of many noisy estimates, so they must clearly beat the one meeting.
        if self._meeting and not (supported and better(policy, self._always(self._meeting))):
            policy, supported, refuted = self._always(self._meeting), True, False
        old = self._rules(previous)
        if len(old) > 1 or old[0].motion is not self._alone:
            kept = improve(old, motions, cuts, max_advices) if self._meeting is None else old
            policy = policy if better(policy, kept) else kept
            self.convincing = True
        else:
            self.convincing = supported and better(policy, old)
            policy = old if refuted or value(policy).mean() <= value(old).mean() else policy
        self.estimate = float(value(policy).mean())
        self._policy = tuple(rule for rule in policy if rule.motion is not self._alone)

    def decide(self, branch: Branch) -> Leaf | Split:
        """Each rule is a node whose left child is an advice, and whose right child holds the later rules."""
        path = branch.path.path
        if path.endswith("L") or len(path) == len(self._policy):
            return Leaf(path.endswith("L"))
        rule = self._policy[len(path)]
        chosen, others = self._traces.verdicts(rule.selection, branch.rows)
        return Split(rule.motion.formula, rule.selection, branch.rows[chosen], branch.rows[others], exclusive=False)

    def _always(self, motion: Motion) -> Policy:
        return (Rule(stl.TRUE, np.ones(len(self._scenes), bool), motion),)

    def _rules(self, tree: Tree | None) -> Policy:
        """A tree's advices as rules, and the operator alone for any scene that they leave."""
        rules: list[Rule] = []
        while isinstance(tree, Node):
            rules.append(
                Rule(tree.selection, self._traces.verdicts(tree.selection, self._scenes)[0], self._judge(tree))
            )
            tree = tree.right
        policy = (*rules, *self._always(self._alone))
        return policy if cells(policy)[-1].any() else policy[:-1]

    def _judge(self, node: Node) -> Motion:
        if self._meeting and node.motion.signals == self._meeting.formula.signals:
            return Motion(node.motion, self._meeting.chances)
        if waypoint := self._waypoints.judge(node.motion):
            return waypoint
        followed = self._traces.verdicts(stl.all_of((node.selection, node.motion)))[0]
        return Motion.counted(node.motion, self._traces.succeeded[followed], len(self._scenes))


def is_rule_list(tree: Tree) -> bool:
    """Whether the tree has the shape that this criterion builds, and so can refine."""
    while isinstance(tree, Node) and tree.left == Leaf(True) and not (tree.exclusive and tree.right != Leaf(False)):
        tree = tree.right
    return tree == Leaf(False)
