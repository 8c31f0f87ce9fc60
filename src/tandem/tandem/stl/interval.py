"""Closed time intervals, and the rounding allowed at their ends."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tandem.stl.node import FormulaError

# A sample is inside a window if it misses an end by less than these shares of the bound and of the clock's reading.
BOUND_SLACK = 1e-9
CLOCK_SLACK = 4.5e-16


@dataclass(frozen=True)
class Interval:
    """[start, end] in the unit of the time axis. `end` may be infinite."""

    start: float = 0.0
    end: float = math.inf

    def __post_init__(self) -> None:
        start, end = float(self.start) + 0.0, float(self.end) + 0.0
        if not 0 <= start < math.inf or math.isnan(end):
            raise FormulaError(f"the interval [{start:g},{end:g}] must start at a finite time of 0 or more")
        if end < start:
            raise FormulaError(f"the interval [{start:g},{end:g}] is reversed: its start must not be after its end")
        vars(self).update(start=start, end=end)

    def __iter__(self) -> Iterator[float]:
        return iter((self.start, self.end))

    @property
    def bounded(self) -> bool:
        """Whether the interval ends."""
        return self.end < math.inf

    @cached_property
    def reach(self) -> tuple[float, float, float]:
        """With rounding allowed for: the first offset inside, the first that completes it, and the last inside."""
        return self.start * (1 - BOUND_SLACK), self.end * (1 - BOUND_SLACK), self.end * (1 + BOUND_SLACK)

    def steps(self, dt: float, limit: int = 2**53) -> tuple[int, int]:
        """The first and last sample offsets inside, at period `dt`, cut at `limit`. If none is, first > last."""
        first, _, last = self.reach
        first, last = first / dt, last / dt
        return math.ceil(first) if first < limit else limit, math.floor(last) if last < limit else limit


ENDLESS = Interval()
