"""Chooses the rules for one leg, and hands them to the tree builder."""

from collections.abc import Iterator, Sequence

import numpy as np

from tandem import stl
from tandem.advice.builder import MAX_ADVICES, Branch, Split
from tandem.advice.primitive import Primitive
from tandem.advice.success.detours import Detours
from tandem.advice.success.estimate import Estimate
from tandem.advice.success.meeting import Meeting, then
from tandem.advice.success.motions import Motion, Waypoints
from tandem.advice.success.policy import Cut, Policy, Rule, better, cells, improve, value
from tandem.advice.success.rehearsal import Rehearsal
from tandem.advice.traces import Traces
from tandem.advice.tree import Leaf, Node, Tree
from tandem.advice.words import conjuncts
from tandem.attempts import ROBOT, Attempt, Task

SCENES = 1000
"""Rules are fitted to at most this many scenes; the estimate itself uses every attempt."""
ROOM = 0.04
"""The head start of a half-plane over a box, since it leaves the controller room to find its way."""
LEAST_GAIN = 0.012
"""What a change must add to the estimate."""
LEAST_CHASE_GAIN = 0.002
"""The same for a meeting, given `SCENES` attempts. With fewer it rises steeply, since sparse precedents mislead."""
CONVINCING = 1.5
"""Nats of `Estimate.support` from which the way taken has been shown to matter; as many against, and it has not."""


class SuccessCriterion:
    """For one leg's attempts, in the task's spelling. A `previous` tree is kept wherever nothing clearly beats it.

    Attributes:
        convincing: Whether the attempts show that following the tree beats the operator alone.
    """

    def __init__(
        self,
        attempts: Sequence[Attempt],
        task: Task,
        leg: str = "",
        previous: Tree | None = None,
        max_advices: int = MAX_ADVICES,
    ) -> None:
        self.size, self._traces, self._most = len(attempts), Traces(attempts), max_advices
        # Ordered by content, so that the result does not depend on the order of files or rows.
        rows = np.argsort([each.fingerprint for each in attempts], kind="stable")
        self._scenes = rows[:SCENES]
        self._detours = detours = Detours.of(attempts, task, leg)
        self._estimate = Estimate(detours, Rehearsal(attempts, detours, task, leg), task, leg, rows)
        meeting, nodes = Meeting.of([attempts[row] for row in self._scenes], task, leg), list(_nodes(previous))
        self._waypoints = Waypoints(self._estimate, meeting, task, leg, len(self._scenes))
        self._alone = Motion.counted(stl.TRUE, detours.won, len(self._scenes))
        motions = self._waypoints.candidates()
        self._least = min(LEAST_CHASE_GAIN * (SCENES / len(self._scenes)) ** 2, 0.1) if meeting else LEAST_GAIN
        if meeting:
            at_once = meeting.chances(self._alone.chances[None], detours.starts[ROBOT][None, self._scenes], np.zeros(1))
            self._alone = Motion(stl.TRUE, at_once[0])
            motions.append(self._alone)
        met = [part for node in nodes for part in conjuncts(node.motion) if _is_meeting(part, task, leg)]
        ways = [(node.selection, stl.all_of(p for p in conjuncts(node.motion) if p not in met)) for node in nodes]
        policy, self.convincing = self._choose(self._rules(ways), motions)
        self._steps = [(rule.selection, rule.motion.formula) for rule in policy]
        for meet in [*met, *([meeting.formula] if meeting else [])][:1]:
            # Heading the goal off helps from wherever it starts, so it follows any waypoint that has proved itself.
            steps = self._steps if self.convincing else [(stl.TRUE, stl.TRUE)]
            self._steps, self.convincing = [(where, then(way, meet, task)) for where, way in steps], True
        if self._steps[-1][1] == stl.TRUE:
            self._steps.pop()

    def decide(self, branch: Branch) -> Leaf | Split:
        """Each rule is a node whose left child is an advice, and whose right child holds the later rules."""
        path = branch.path.path
        if path.endswith("L") or len(path) == len(self._steps):
            return Leaf(path.endswith("L"))
        selection, motion = self._steps[len(path)]
        chosen, others = self._traces.verdicts(selection, branch.rows)
        return Split(motion, selection, branch.rows[chosen], branch.rows[others], exclusive=False)

    def _choose(self, old: Policy, motions: Sequence[Motion]) -> tuple[Policy, bool]:
        """The best rules over these `motions`, given the `old` ones, and whether they are convincing."""
        frame, support = self._estimate.kernel.frame, self._estimate.support
        cuts = [
            cut
            for body, starts in self._detours.scenes(frame).items()
            for cut in Cut.around(frame.signals(body, "xy"), starts[self._scenes, :2])
        ]
        best = max(motions, key=lambda each: each.chances.mean() + ROOM * (len(each.formula.signals) == 1))
        fresh = improve(self._always(best), motions, cuts, self._most, self._least)
        if any(rule.motion is not self._alone for rule in old):
            least = max(self._least, LEAST_GAIN)  # Advice that is in use is not changed for a trifle.
            kept = improve(old, motions, cuts, self._most, least)
            return fresh if better(fresh, kept, least) else kept, support > CONVINCING
        if support < -CONVINCING or value(fresh).mean() <= value(old).mean():
            return old, False
        return fresh, support > CONVINCING and better(fresh, old, self._least)

    def _always(self, motion: Motion) -> Policy:
        return (Rule(stl.TRUE, np.ones(len(self._scenes), bool), motion),)

    def _rules(self, steps: Sequence[tuple[stl.Formula, stl.Formula]]) -> Policy:
        """Pairs of selection and motion as rules, and the operator alone for any scene that they leave."""
        rules = [
            Rule(where, self._traces.verdicts(where, self._scenes)[0], self._judge(where, way)) for where, way in steps
        ]
        policy = (*rules, *self._always(self._alone))
        return policy if cells(policy)[-1].any() else policy[:-1]

    def _judge(self, selection: stl.Formula, motion: stl.Formula) -> Motion:
        if motion == stl.TRUE:
            return self._alone
        if waypoint := self._waypoints.judge(motion):
            return waypoint
        followed = self._traces.verdicts(stl.all_of((selection, motion)))[0]
        return Motion.counted(motion, self._traces.succeeded[followed], len(self._scenes))


def _is_meeting(part: stl.Formula, task: Task, leg: str) -> bool:
    goal, primitive = task.leg(leg).goal, Primitive.of(part)
    aimed = goal is not None and task.objects[goal].moving and primitive and primitive.pose == (ROBOT, goal)
    return bool(aimed) and isinstance(part, stl.Eventually)


def _nodes(tree: Tree | None) -> Iterator[Node]:
    while isinstance(tree, Node):
        yield tree
        tree = tree.right


def is_rule_list(tree: Tree) -> bool:
    """Whether the tree has the shape that this criterion builds, and so can refine."""
    nodes = list(_nodes(tree))
    plain = all(node.left == Leaf(True) and not (node.exclusive and isinstance(node.right, Node)) for node in nodes)
    return plain and (nodes[-1].right if nodes else tree) == Leaf(False)
