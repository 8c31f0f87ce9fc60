"""Which advice applies to the scene (advisory paper, Algorithm 4, lines 7 to 13)."""

from typing import NamedTuple

import numpy as np

from tandem import stl
from tandem.advice.tree import AdviceSet
from tandem.advice.words import instructions
from tandem.attempts import Task, frames
from tandem.autonomy.observation import Observation

_ROUNDING = 1e-6


class Selection(NamedTuple):
    """The motion formula in force, whose times count from `start`, or None.

    `pending` says that a selection window is open, so that the formula may be about to change.
    """

    motion: stl.Formula | None = None
    pending: bool = False
    start: float = 0.0
    task: Task | None = None

    @property
    def words(self) -> str:
        """The motion formula as sentences."""
        return "" if self.motion is None or self.task is None else instructions(self.motion, self.task)


def _parts(formula: stl.Formula) -> tuple[stl.Formula, ...]:
    return formula.operands if isinstance(formula, stl.And) else (formula,) * (formula != stl.TRUE)


class Selector:
    """Rules advices out as the scene strongly violates their selection formulas, and gives what the rest agree on."""

    def __init__(self, advice: AdviceSet) -> None:
        self._advice, self._task = advice, advice.task
        self._selection = Selection()
        self._candidates: list[int] = []

    def start(self, t: float, leg: str = "") -> None:
        """Start a leg's clock at `t`; "" is the first leg."""
        leg = leg or self._task.leg_names[0]
        self._period = self._task.leg(leg).period
        # Advice over signals that are not poses can be followed only by a person.
        numbered = enumerate(self._advice.advices)
        self._candidates = [index for index, each in numbered if each.leg == leg and not each.untracked]
        parts = {part for index in self._candidates for part in _parts(self._advice.advices[index].selection)}
        self._undecided = {part: stl.start_effect(part) for part in parts}
        self._times: list[float] = []
        self._history: list[dict[str, float]] = []
        self._decided_period = -1
        self._selection = Selection(start=t)

    def step(self, observation: Observation) -> Selection:
        """The selection now. Before `start`, there is none."""
        elapsed = observation.t - self._selection.start
        if not self._candidates or elapsed < -_ROUNDING:
            return self._selection
        if self._undecided and (not self._times or elapsed > self._times[-1]):
            self._times.append(elapsed)
            self._history.append(observation.signals(self._task))
        open_parts = [part for part, begins in self._undecided.items() if begins <= elapsed + _ROUNDING]
        ruled_out = [self._judge(part) for part in open_parts]
        period, into = divmod(elapsed + _ROUNDING, self._period)
        if into < self._task.selection_window and any(part in self._undecided for part in open_parts):
            self._selection, self._decided_period = self._selection._replace(pending=True), -1
        elif any(ruled_out) or period != self._decided_period:
            self._selection, self._decided_period = self._agreed((period + 1) * self._period), int(period)
        return self._selection

    def _judge(self, part: stl.Formula) -> bool:
        """Settle one conjunct of the selection formulas if the history does, and say whether it is violated."""
        if part not in self._undecided or (verdict := self._verdict(part)) == "undecided":
            return False
        del self._undecided[part]
        if verdict == "satisfied":
            return False
        selections = {index: _parts(self._advice.advices[index].selection) for index in self._candidates}
        self._candidates = [index for index, parts in selections.items() if part not in parts]
        needed = {each for index in self._candidates for each in selections[index]}
        self._undecided = {each: begins for each, begins in self._undecided.items() if each in needed}
        return True

    def _verdict(self, part: stl.Formula) -> str:
        # A window may be narrower than the gap between observations, so its ends are sampled too.
        windows = [node.interval for node in part.walk() if isinstance(node, stl.Window)]
        ends = [end for each in windows for end in (each.start, each.end) if end <= self._times[-1]]
        t = np.unique(np.round([0.0, *self._times, *ends], 6).clip(0))
        rows = (np.searchsorted(self._times, t + _ROUNDING) - 1).clip(0)
        signals = {name: np.array([values[name] for values in self._history])[rows] for name in self._history[0]}
        return str(part.verdict(frames.resolve_all(signals, part.signals), t=t))

    def _agreed(self, period_end: float) -> Selection:
        """The first candidate's motion: all of it that begins in the periods so far, and the rest that all share."""
        start = self._selection.start
        if not self._candidates:
            return Selection(start=start)
        first, *others = (_parts(self._advice.advices[index].motion) for index in self._candidates)
        parts = [
            part
            for part in first
            if stl.start_effect(part) < period_end - _ROUNDING or all(part in other for other in others)
        ]
        return Selection(stl.all_of(parts) if parts else None, False, start, self._task)
