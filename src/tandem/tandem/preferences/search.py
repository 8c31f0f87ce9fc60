"""Driving the walk: its wiring and state, and the search for the fewest wrong answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tandem.preferences.comparisons import Comparisons
from tandem.preferences.layout import Layout
from tandem.preferences.prior import Prior
from tandem.preferences.tree import Floats, Forest, offsets
from tandem.preferences.walk import GAP, Goal, State, Wiring, walk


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

    def wander(
        self, start: Floats, answers: Comparisons, prior: Prior, stake: float, rng: np.random.Generator
    ) -> Iterator[tuple[Floats, Floats, float]]:
        """Sample from prior * exp(-stake * wrong): after each stride, the log-weights, the scores and `wrong`."""
        goal = Goal(answers.high, answers.low, answers.count, stake, 0.0, -1.0, prior.size, prior.roughness)
        state = self._state(goal, start)
        while True:
            wrong = walk(self._wiring, goal, state, 1.0, self.stride, int(rng.integers(2**31)))
            yield state.v[:-1].copy(), state.scores.copy(), wrong

    def repair(
        self, start: Floats, answers: Comparisons, strides: int, rng: np.random.Generator, gently: bool = False
    ) -> Floats:
        """Anneal on the number of wrong answers, and stop if only the unavoidable ones are left.

        Done `gently`, it is cold and moves only single weights that bear on a wrong answer, so `start` keeps its shape.
        """
        prior, floor, aim = Prior(self.layout, 1e-4), float(answers.unavoidable), 1.0 if gently else 0.5
        goal = Goal(answers.high, answers.low, answers.count, 1.0, aim, floor, prior.size / 10, prior.roughness)
        state = self._state(goal, start)
        for heat in np.full(strides, 0.02) if gently else np.geomspace(1.5, 0.1, strides):
            walk(self._wiring, goal, state, float(heat), self.stride, int(rng.integers(2**31)))
            if state.least[0] <= floor:
                break
        return state.best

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
