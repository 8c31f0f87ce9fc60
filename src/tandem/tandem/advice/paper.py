"""The paper's criterion: split so as to tell successes from failures (Algorithms 1 and 2), and refine (Algorithm 5)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tandem import stl
from tandem.advice.builder import Branch, Split
from tandem.advice.interaction import telling_scenes
from tandem.advice.search.candidate import Candidate
from tandem.advice.search.cost import tighten
from tandem.advice.search.sample import information
from tandem.advice.search.search import Search
from tandem.advice.separation import separate
from tandem.advice.spaces import Spaces
from tandem.advice.traces import Mask, Rows, Traces
from tandem.advice.tree import Leaf, Node
from tandem.attempts import Attempt, Task

_IN_ORDER = 0.75  # A motion in the paper's period is taken if it explains this share of what one at any time does.
_PIECE = 8.0  # Nats: about what it costs to state one more primitive.


@dataclass(frozen=True)
class Settings:
    """By default λ (`size_weight`) is chosen for each region on held-out attempts, and the size by `bar`.

    A primitive must score `bar` nats, which shuffled labels seldom reach, and `least` nats for each attempt of the
    leg. A branch ends when `purity` of its attempts agree, or after `steps` motions. `epsilon` is Algorithm 5's.
    """

    size_weight: float | None = None
    bar: float = 6.0
    least: float = 0.005
    purity: float = 0.98
    steps: int = 4
    depth: int = 8
    selection_depth: int = 3
    epsilon: float = 0.05


class PaperCriterion:
    """For one leg's attempts, in the task's spelling. When refining, `old` marks those behind the old tree.

    A branch's `state` is the period of the last selection above it, before which no motion may start.
    """

    def __init__(
        self,
        attempts: Sequence[Attempt],
        task: Task,
        leg: str = "",
        old: Sequence[bool] | Mask | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.size = len(attempts)
        self._traces = Traces(attempts, duration=task.leg(leg).duration)
        self._spaces = Spaces(self._traces, task, leg)
        self._won = self._traces.succeeded
        self._old = np.zeros(self.size, bool) if old is None else np.asarray(old, bool)
        self._settings = settings or Settings()
        self._bar = self._settings.bar + self._settings.least * self.size

    def decide(self, branch: Branch) -> Leaf | Split:
        """Lines 2 to 33 of Algorithm 1 or, where a node stood, Algorithm 5."""
        settings, path = self._settings, branch.path.path
        followed = self._won[branch.rows[self._holds(branch.path.motion, branch.rows)]]
        leaf = Leaf(bool(path) and bool(2 * followed.sum() > len(followed)))
        if isinstance(branch.previous, Node):
            return self._refine(branch, branch.previous, leaf)
        if branch.previous is not None and path and self._old[branch.rows].all():
            return branch.previous
        won = self._won[branch.rows]
        pure = bool(path) and max(won.sum(), (~won).sum()) >= settings.purity * len(won)
        if pure or path.count("L") >= settings.steps or len(path) >= settings.depth:
            return leaf
        found = self._pair(branch)
        if found is None:
            return leaf
        return self._split(branch, *found, leaf)

    def _pair(self, branch: Branch) -> tuple[stl.Formula, stl.Formula] | None:
        """A motion φ, and the ψ* that says where it works (lines 12 to 29)."""
        rows, earliest, bar = branch.rows, branch.state or 0, self._bar
        anytime = self._spaces.motion(earliest, self._spaces.periods - 1)
        half = telling_scenes(self._spaces.selection(earliest), anytime, rows, self._won[rows])
        options = []
        for among in (rows,) if half is None else (rows, rows[half]):
            search, candidate = self._motion(branch, among, bar if among is rows else bar / 2)
            if candidate is None:
                continue
            motion = search.formula(candidate)
            where = self._where_it_works(rows[self._holds(motion, rows)], earliest, motion)
            if among is not rows and where == stl.TRUE:
                continue
            chosen = self._holds(where, rows)
            worth = information(self._won[rows], chosen & self._holds(motion, rows)) - _PIECE * (where != stl.TRUE)
            options.append((worth, search, candidate, where, rows[chosen]))
        if not options:
            return None
        _, search, candidate, where, rows = max(options, key=lambda option: option[0])
        if where != stl.TRUE and (better := search.improve(candidate, rows, self._won[rows])).gain > 0:
            candidate = better
        candidate = tighten(search.sample(rows, self._won[rows]).at_most(1000), candidate, self._settings.size_weight)
        return search.formula(candidate), where

    def _motion(self, branch: Branch, rows: Rows, bar: float) -> tuple[Search, Candidate | None]:
        """The best motion in the branch's period, unless one at another time explains much more."""
        earliest, final = branch.state or 0, self._spaces.periods - 1
        anytime = self._spaces.motion(earliest, final)
        best = anytime.best(rows, self._won[rows], bar)
        if best is not None and earliest < final:
            period = min(branch.period, final)
            in_order = self._spaces.motion(period, period)
            timely = in_order.best(rows, self._won[rows], max(bar, _IN_ORDER * best.score))
            if timely is not None:
                return in_order, timely
        return anytime, best

    def _where_it_works(self, followers: Rows, earliest: int, motion: stl.Formula) -> stl.Formula:
        """ψ*: the scenes in which the attempts that made the motion succeeded (lines 19 to 29)."""
        for period in sorted({earliest, self._spaces.period_of(motion)}):
            search = self._spaces.selection(period)
            if (found := search.best(followers, self._won[followers], self._bar)) is not None:
                return search.formula(found)
        return stl.TRUE

    def _where_it_is_used(self, rows: Rows, earliest: int, motion: stl.Formula) -> stl.Formula:
        """Algorithm 2: the scenes whose successes made the motion, as against those whose successes did not."""
        made, avoided = self._traces.verdicts(motion, rows := rows[self._won[rows]])
        rows, made = rows[made | avoided], made[made | avoided]
        for period in sorted({earliest, self._spaces.period_of(motion)}):
            formula = separate(self._spaces.selection(period), rows, made, self._bar, self._settings.selection_depth)
            if not isinstance(formula, stl.Truth):
                return formula
        return stl.TRUE

    def _split(self, branch: Branch, motion: stl.Formula, where: stl.Formula, leaf: Leaf) -> Leaf | Split:
        """Lines 30 to 33."""
        rows, earliest = branch.rows, branch.state or 0
        selection = stl.all_of((where, self._where_it_is_used(rows[self._holds(where, rows)], earliest, motion)))
        chosen, others = self._traces.verdicts(selection, rows)
        motion = self._with_alternatives(branch, motion, rows[chosen])
        # The other scenes are told to avoid the motion only if that does not throw their successes away.
        elsewhere = self._won[rows[others]][self._holds(motion, rows[others])]
        exclusive = bool(elsewhere.sum() <= (1 - self._settings.purity) * self._won[rows[others]].sum())
        split = self._children(branch, Node(motion, selection, leaf, leaf, exclusive), leaf)
        return split if len(split.left) else leaf

    def _with_alternatives(self, branch: Branch, motion: stl.Formula, rows: Rows) -> stl.Formula:
        """Successes that the scene does not set apart cannot go right, so their way joins the motion with `or`."""
        search = self._spaces.motion(branch.state or 0, self._spaces.periods - 1)
        for _ in range(2):
            rest = rows[~self._holds(motion, rows)]
            if self._won[rest].sum() < max(1, (1 - self._settings.purity) * self._won[rows].sum()):
                break
            other = search.best(rest, self._won[rest], self._bar)
            if other is None or self._won[rest][search.sides(other, rest)[0]].mean() <= 0.5:
                break
            motion = stl.any_of((motion, search.formula(other)))
        return motion

    def _refine(self, branch: Branch, node: Node, leaf: Leaf) -> Leaf | Split:
        """Algorithm 5: keep the node unless new attempts that followed it failed; then narrow one of its formulas."""
        rows, earliest, epsilon = branch.rows, branch.state or 0, self._settings.epsilon
        followers = rows[self._holds(stl.all_of((node.motion, node.selection)), rows)]
        lost, old = ~self._won[followers], self._old[followers]
        if old.all() or lost.mean() <= max(epsilon, lost[old].mean() if old.any() else 0.0):
            return self._children(branch, node, leaf)
        where = self._where_it_works(followers, earliest, node.motion)
        search, extra = self._motion(replace(branch, period=self._spaces.period_of(node.motion)), followers, self._bar)
        motion = stl.TRUE if extra is None else search.formula(extra)
        by_scene, by_motion = (information(~lost, self._holds(each, followers)) for each in (where, motion))
        if where != stl.TRUE and by_scene >= _IN_ORDER * by_motion:
            node = replace(node, selection=stl.all_of((node.selection, where)))
        else:
            node = replace(node, motion=stl.all_of((node.motion, motion)))
        return self._children(branch, node, leaf)

    def _children(self, branch: Branch, node: Node, leaf: Leaf) -> Split:
        rows = branch.rows
        chosen, others = self._traces.verdicts(node.selection, rows)
        left = chosen & self._holds(stl.all_of((branch.path.motion, node.motion)), rows)
        decided = max([branch.state or 0, *(self._spaces.period_of(each) for each in _windows(node.selection))])
        return Split(
            node.motion,
            node.selection,
            rows[left],
            rows[others],
            node.exclusive,
            gain=information(self._won[rows], left),
            otherwise=leaf,
            period=max(decided, self._spaces.period_of(node.motion)),
            states=(decided, decided),
        )

    def _holds(self, formula: stl.Formula, rows: Rows) -> Mask:
        return self._traces.verdicts(formula, rows)[0]


def _windows(formula: stl.Formula) -> list[stl.Formula]:
    return [part for part in formula.walk() if isinstance(part, stl.Window)]
