"""The paper's criterion: split so as to tell successes from failures (Algorithms 1 and 2), and refine (Algorithm 5)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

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

# In nats: a difference too small to mean anything, and about what it costs to state one more primitive.
_CLOSE, _PIECE = 3.0, 8.0
_FORESIGHT = 2  # The levels of the tree at which a choice looks one step ahead.


class _Option(NamedTuple):
    search: Search
    candidate: Candidate
    where: stl.Formula


@dataclass(frozen=True)
class Settings:
    """By default λ (`size_weight`) is chosen for each region on held-out attempts, and the size by `bar`.

    A primitive must score `bar` nats, which shuffled labels seldom reach, and `least` nats for each attempt of the
    leg. A branch ends when `purity` of its attempts agree, or after `steps` motions. A `spare` share of
    a branch's successes may go uncovered for the sake of a simpler tree. `epsilon` is Algorithm 5's.
    To `insist` is to advise the root's best motion however little the attempts support it, as the paper does.
    """

    size_weight: float | None = None
    bar: float = 5.5
    least: float = 0.008
    purity: float = 0.98
    spare: float = 0.02
    steps: int = 4
    depth: int = 8
    selection_depth: int = 3
    epsilon: float = 0.05
    insist: bool = False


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
        self._found: dict[tuple[Search, bytes, float | None], Candidate | None] = {}

    def decide(self, branch: Branch) -> Leaf | Split:
        """Lines 2 to 33 of Algorithm 1 or, where a node stood, Algorithm 5."""
        settings, path = self._settings, branch.path.path
        followed = self._won[branch.rows[self._holds(branch.path.motion, branch.rows)]]
        leaf = Leaf(bool(path) and bool(2 * followed.sum() > len(followed)))
        if isinstance(branch.previous, Node):
            return self._refine(branch, branch.previous, leaf)
        if branch.previous is not None and path and self._old[branch.rows].all():
            return branch.previous
        alike = (self._won[branch.rows] == leaf.success, followed == leaf.success)
        pure = bool(path) and all(each.sum() >= settings.purity * len(each) for each in alike)
        if pure or path.count("L") >= settings.steps or len(path) >= settings.depth:
            return leaf
        found = self._pair(branch)
        if found is None:
            return leaf
        return self._split(branch, *found, leaf)

    def _pair(self, branch: Branch) -> tuple[stl.Formula, stl.Formula] | None:
        """A motion φ, and the ψ* that says where it works (lines 12 to 29)."""
        options = list(self._options(branch))
        if not options:
            return None
        # The first option is the paper's own, and wins a close call.
        worths = [self._worth(branch, each) for each in options] if len(options) > 1 else [0.0]
        worths[0] += _CLOSE
        search, candidate, where = options[int(np.argmax(worths))]
        rows = branch.rows[self._holds(where, branch.rows)]
        candidate = tighten(search.sample(rows, self._won[rows]).at_most(1000), candidate, self._settings.size_weight)
        return search.formula(candidate), where

    def _options(self, branch: Branch) -> Iterator[_Option]:
        """The best motion in the branch's period, the best at any time, and the best for half of the scenes."""
        rows, earliest, final = branch.rows, branch.state or 0, self._spaces.periods - 1
        period = min(branch.period, final)
        in_order, anytime = self._spaces.motion(period, period), self._spaces.motion(earliest, final)
        insist = self._settings.insist and not branch.path.path
        timely, best = self._best(in_order, rows, -np.inf if insist else self._bar), self._best(anytime, rows)
        if timely is not None:
            yield self._option(branch, in_order, timely)
        if best is not None and (timely is None or best.score > timely.score + _CLOSE):
            yield self._option(branch, anytime, best)
        half = telling_scenes(self._spaces.selection(earliest), anytime, rows, self._won[rows])
        if half is not None and (partial := self._best(anytime, rows[half])) is not None:
            option = self._option(branch, anytime, partial)
            if option.where != stl.TRUE:
                yield option

    def _option(self, branch: Branch, search: Search, candidate: Candidate) -> _Option:
        """The motion with its ψ*, each fitted again to the attempts that the other leaves."""
        rows = branch.rows
        where: stl.Formula = stl.TRUE
        for again in (True, False):
            motion = search.formula(candidate)
            found = self._where_it_works(rows[self._holds(motion, rows)], branch.state or 0, motion)
            if found == stl.TRUE:
                break
            where, chosen = found, rows[self._holds(found, rows)]
            if again:
                rivals = (search.improve(candidate, chosen, self._won[chosen]), self._best(search, chosen))
                useful = [each for each in rivals if each and each.gain > 0]
                candidate = max(useful, key=lambda each: each.score, default=candidate)
        return _Option(search, candidate, where)

    def _worth(self, branch: Branch, option: _Option) -> float:
        """The nats that an option explains, with the best next motion for each part that it leaves, less their cost.

        One primitive that half fits two steps beats either step alone, so a choice without foresight would take it.
        """
        rows, won = branch.rows, self._won[branch.rows]
        chosen, made = self._holds(option.where, rows), self._holds(option.search.formula(option.candidate), rows)
        worth = information(won, chosen) + information(won[chosen], made[chosen])
        worth -= option.candidate.gain - option.candidate.score + _PIECE * (option.where != stl.TRUE)
        anytime = self._spaces.motion(branch.state or 0, self._spaces.periods - 1)
        for part in (chosen & made, chosen & ~made, ~chosen) if len(branch.path.path) < _FORESIGHT else ():
            if (following := self._best(anytime, rows[part])) is not None:
                worth += following.score - self._bar / 2
        return worth

    def _best(self, search: Search, rows: Rows, bar: float | None = None) -> Candidate | None:
        """The primitive that best tells these attempts' successes from their failures, if it is good enough."""
        key = (search, rows.tobytes(), bar)
        if key not in self._found:
            self._found[key] = search.best(rows, self._won[rows], self._bar if bar is None else bar)
        return self._found[key]

    def _where_it_works(self, followers: Rows, earliest: int, motion: stl.Formula) -> stl.Formula:
        """ψ*: the scenes in which the attempts that made the motion succeeded (lines 19 to 29)."""
        for period in sorted({earliest, self._spaces.period_of(motion)}):
            search = self._spaces.selection(period)
            if (found := self._best(search, followers)) is not None:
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
        exclusive = bool(elsewhere.sum() <= self._settings.spare * self._won[rows[others]].sum())
        split = self._children(branch, Node(motion, selection, leaf, leaf, exclusive), leaf)
        return split if len(split.left) else leaf

    def _with_alternatives(self, branch: Branch, motion: stl.Formula, rows: Rows) -> stl.Formula:
        """Successes that the scene does not set apart cannot go right, so their way joins the motion with `or`."""
        search = self._spaces.motion(branch.state or 0, self._spaces.periods - 1)
        for _ in range(2):
            rest = rows[~self._holds(motion, rows)]
            if self._won[rest].sum() < max(1, self._settings.spare * self._won[rows].sum()):
                break
            other = self._best(search, rest)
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
        search = self._spaces.motion(earliest, self._spaces.periods - 1)
        extra = self._best(search, followers)
        motion = stl.TRUE if extra is None else search.formula(extra)
        by_scene, by_motion = (information(~lost, self._holds(each, followers)) for each in (where, motion))
        if where != stl.TRUE and by_scene >= by_motion - _CLOSE:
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
