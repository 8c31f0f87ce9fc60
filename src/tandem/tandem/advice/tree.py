"""The decision tree of (motion, selection) pairs, and the advices that it holds (Algorithm 3)."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from tandem.advice.evidence import Evidence
from tandem.advice.logic import negate
from tandem.attempts import Task, frames
from tandem.stl import FALSE, TRUE, Formula, all_of


@dataclass(frozen=True)
class Leaf:
    """The end of a path: (true, true) if the path is an advice, else (false, false)."""

    success: bool


@dataclass(frozen=True)
class Node:
    """If the scene satisfies `selection`, move so as to satisfy `motion` and go left; otherwise go right.

    Times count from the leg's start. If `exclusive`, as in the paper, the right branch must also violate `motion`.
    """

    motion: Formula
    selection: Formula
    left: "Leaf | Node"
    right: "Leaf | Node"
    exclusive: bool = True


Tree = Leaf | Node


@dataclass(frozen=True)
class Advice:
    """The paper's pair (φ, ψ). `path` is the way to its leaf, such as "RL".

    `evidence` counts the attempts that followed it, and `scenes` all that satisfy its selection, however they moved.
    """

    motion: Formula
    selection: Formula
    leg: str = ""
    path: str = ""
    evidence: Evidence | None = None
    scenes: Evidence | None = None

    @property
    def key(self) -> str:
        """Identifies the leg and the two formulas, so that evidence does not outlive an edit to them."""
        return hashlib.blake2b(f"{self.leg}\n{self.motion}\n{self.selection}".encode(), digest_size=4).hexdigest()

    def left_of(self, motion: Formula, selection: Formula) -> "Advice":
        """This path, continued into a node's left branch."""
        return Advice(all_of((self.motion, motion)), all_of((self.selection, selection)), self.leg, self.path + "L")

    def right_of(self, motion: Formula, selection: Formula, exclusive: bool) -> "Advice":
        """This path, continued into a node's right branch."""
        motion = all_of((self.motion, negate(motion))) if exclusive else self.motion
        return Advice(motion, all_of((self.selection, negate(selection))), self.leg, self.path + "R")

    @property
    def untracked(self) -> list[str]:
        """Its signals that are not poses, which a person can see to but the controller cannot."""
        return sorted(
            {name for name in (*self.motion.signals, *self.selection.signals) if not frames.pose_signal(name)}
        )

    @property
    def possible(self) -> bool:
        """False once either formula is `false`."""
        return FALSE not in (self.motion, self.selection)


def walk(tree: Tree, leg: str = "") -> Iterator[tuple[Advice, Tree]]:
    """Every subtree, parents first and left before right, with the formulas of the path that leads to it."""
    pending = [(Advice(TRUE, TRUE, leg), tree)]
    while pending:
        path, here = pending.pop()
        yield path, here
        if isinstance(here, Node):
            pending.append((path.right_of(here.motion, here.selection, here.exclusive), here.right))
            pending.append((path.left_of(here.motion, here.selection), here.left))


def advices(tree: Tree, leg: str = "") -> tuple[Advice, ...]:
    """Algorithm 3: one advice for each successful leaf, left to right."""
    return tuple(path for path, here in walk(tree, leg) if here == Leaf(True) and path.possible)


@dataclass(frozen=True)
class AdviceSet:
    """All that an advice file holds. Mappings are by leg ("" for a task with none), except `evidence` and `scenes`.

    `fingerprints` are those of the attempts behind it, those two are by `Advice.key`, and `overall` counts all of a
    leg's attempts. `criteria` names what chose each tree. `previous` holds the trees before the last refinement.
    """

    task: Task
    trees: Mapping[str, Tree]
    fingerprints: frozenset[str] = frozenset()
    evidence: Mapping[str, Evidence] = field(default_factory=dict)
    overall: Mapping[str, Evidence] = field(default_factory=dict)
    criteria: Mapping[str, str] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)
    previous: Mapping[str, Tree] = field(default_factory=dict)
    scenes: Mapping[str, Evidence] = field(default_factory=dict)

    def tree(self, leg: str = "") -> Tree:
        """A leg's tree; "" is the first leg, and a leg with no tree has no advice."""
        return self.trees.get(leg or self.task.leg_names[0], Leaf(False))

    @cached_property
    def advices(self) -> tuple[Advice, ...]:
        """The advices of every leg in order, each with its evidence. People number them from 1."""
        return tuple(
            replace(each, evidence=self.evidence.get(each.key), scenes=self.scenes.get(each.key))
            for leg in self.task.leg_names
            for each in advices(self.tree(leg), leg)
        )
