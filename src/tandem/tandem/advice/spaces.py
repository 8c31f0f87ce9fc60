"""Where and when the paper's criterion looks: the parameter spaces of lines 12 and 20 of Algorithm 1."""

from functools import cache

from tandem import stl
from tandem.advice.search.search import Effort, Search
from tandem.advice.search.views import motion_views, robot_start_views, selection_views
from tandem.advice.traces import Traces
from tandem.attempts import Task

_SCENES = Effort(knots=3, samples=8, starts=4, fitted=3000)
_THRIFT = 0.008


class Spaces:
    """The searches for one leg. Period L runs from L T / L_max, and begins with a selection window."""

    def __init__(self, traces: Traces, task: Task, leg: str) -> None:
        self._traces, self._task, self._leg = traces, task, task.leg(leg)
        self._motions, self._scenes = motion_views(traces, task), selection_views(traces, task)
        self._starts = robot_start_views(traces, task)
        self.periods = self._leg.periods
        self.motion, self.selection = cache(self._motion), cache(self._selection)

    def _motion(self, first: int, last: int) -> Search:
        """Motions from the end of period `first`'s selection window to the end of period `last`."""
        start, end = first * self._leg.period + self._task.selection_window, (last + 1) * self._leg.period
        span = self._traces.span(start, end)
        # A controller cannot time a motion to a sample or two, and an operator even less.
        narrowest = max(self._traces.narrowest, (span[1] - span[0]) // (12 * (1 + last - first)), 1)
        knots = 5 if first == last else 10
        return Search(
            self._traces, self._motions, span, min(narrowest, span[1] - span[0]), Effort(knots=knots), thrift=_THRIFT
        )

    def _selection(self, period: int) -> Search:
        """Selections in a period's window. The robot's own position counts only at the start: later it is an effect."""
        start = period * self._leg.period
        first, last = self._traces.span(start, start + self._task.selection_window)
        narrowest = max(self._traces.narrowest, 2)
        # Only at the very start is there sure to be a sample in a window that the attempts' rate cannot fill.
        unseen = period > 0 and last - first < max(self._traces.narrowest, 1)
        views = [] if unseen else self._scenes + (self._starts if period == 0 else [])
        return Search(self._traces, views, (first, last), min(narrowest, last - first), _SCENES, thrift=_THRIFT)

    def period_of(self, formula: stl.Formula) -> int:
        """The period in which a formula starts to matter."""
        return min(int(stl.start_effect(formula) / self._leg.period + 1e-9), self.periods - 1)
