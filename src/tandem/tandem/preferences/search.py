"""Driving the walk: its wiring and state, and the search for the fewest wrong answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tandem.preferences.comparisons import Comparisons
from tandem.preferences.layout import Layout
from tandem.preferences.tree import Floats, Forest, offsets
from tandem.preferences.walk import GAP, Goal, State, Wiring, walk

BALANCE_LIMIT = 4.0
"""Balancing stops short of the limit on log-weights, which leaves the answers some room."""


@dataclass(frozen=True, eq=False)
class Search:
    """Walks over the log-weights of a pruned, log-transformed forest."""

    layout: Layout
    forest: Forest

    @property
    def stride(self) -> int:
        """The effort of one short walk: a few hundred moves."""
        return max(250_000, len(self.forest.child))

    def scores(self, v: Floats) -> Floats:
        """The log |robustness| of each trace."""
        return self.forest.evaluate(v, logarithmic=True)[self.forest.roots]

    def honoured(self, v: Floats, answers: Comparisons) -> int:
        """How many answers the log-weights `v` honour."""
        scores = self.scores(v)
        return int(answers.count[scores[answers.high] - scores[answers.low] >= GAP].sum())

    @cached_property
    def balanced(self) -> Floats:
        """Log-weights that make the operands of each `and` and `or` typically equal, whatever their units."""
        forest, v = self.forest, np.zeros(self.layout.size)
        for group in reversed(self.layout.groups):
            if not group.step:
                value = forest.evaluate(v, logarithmic=True)
                seen = {slot: value[forest.child[forest.slot == slot]] for slot in group.slots}
                typical = {slot: np.median(values) for slot, values in seen.items() if len(values)}
                for slot, own in typical.items():
                    v[slot] = np.clip(np.mean(list(typical.values())) - own, -BALANCE_LIMIT, BALANCE_LIMIT)
        return v

    def repair(
        self, start: Floats, answers: Comparisons, strides: int, rng: np.random.Generator, gently: bool = False
    ) -> State:
        """Anneal on the number of wrong answers, and stop if only the unavoidable ones are left.

        Done `gently`, it is cold and moves only single weights that bear on a wrong answer, so `start` keeps its shape.
        """
        floor = float(answers.unavoidable)
        goal = Goal(answers.high, answers.low, answers.count, 1.0 if gently else 0.5, floor, *self._prices)
        state = self._state(goal, start)
        for heat in np.full(strides, 0.02) if gently else np.geomspace(1.5, 0.1, strides):
            walk(self._wiring, goal, state, float(heat), self.stride, int(rng.integers(2**31)))
            if state.least[0] <= floor:
                break
        return state

    @cached_property
    def _prices(self) -> tuple[Floats, Floats]:
        """A slight pull towards weights that are near 1 and smooth in time, as a `Goal`'s size and roughness."""
        groups = self.layout.groups
        size = [np.full(group.size, 1 / group.size if group.step else 1.0) for group in groups]
        roughness = [(np.arange(group.size) > 0) * group.size * bool(group.step) for group in groups]
        return np.concatenate([*size, [0.0]]) * 6.4e-4, np.concatenate([*roughness, [0.0]]) * 5.6e-6

    def _state(self, goal: Goal, start: Floats) -> State:
        nodes = len(self.forest.sense)
        every_node = np.packbits(np.arange(nodes // 64 * 64 + 64) < nodes, bitorder="little").view("<i8")
        return State(
            v=np.append(start, 0.0),
            value=self.forest.value.copy(),
            best=start.copy(),
            least=np.array([np.inf]),
            spent=np.zeros(len(self._wiring.share)),
            scores=np.zeros(len(self.forest.roots)),
            gaps=np.zeros(len(goal.high)),
            deciding=np.zeros(nodes, np.int32),
            stale=every_node,
            undo_v=np.zeros(len(start)),
            undo_node=np.zeros(nodes, np.int32),
            undo_edge=np.zeros(nodes, np.int32),
            undo_value=np.zeros(nodes),
        )

    @cached_property
    def _wiring(self) -> Wiring:
        forest = self.forest
        by_slot, by_child = (np.argsort(keys, kind="stable").astype(np.int32) for keys in (forest.slot, forest.child))
        slot_start = offsets(forest.slot, self.layout.size + 1)
        starts = [slot for group in self.layout.groups for slot in (group.slots[:1] if group.step else group.slots)]
        moves = np.column_stack([starts, [*starts[1:], self.layout.size]]).astype(np.int32)
        moves = moves[slot_start[moves[:, 1]] > slot_start[moves[:, 0]]]
        return Wiring(
            *(forest.sense, forest.roots, forest.start, forest.parent, forest.child, forest.slot),
            *(slot_start, by_slot, offsets(forest.child, len(forest.sense)), by_child),
            *(moves, np.sqrt(moves[:, 1] - moves[:, 0])),
        )
