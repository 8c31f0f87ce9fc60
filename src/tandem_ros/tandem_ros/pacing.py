"""Keeping simulated time from running ahead of the nodes, so that a busy computer plays slower, but no differently."""

import math
from collections.abc import Iterable

ROUNDING = 1e-6
"""Seconds by which two readings of one instant may differ."""


class Pacer:
    """Each node grants the simulator time up to some instant, and extends the grant when it has done its work.

    One that grants nothing new for `patience` real seconds has died or hung, and the world goes on without it, as a
    real one would.
    """

    def __init__(self, names: Iterable[str], patience: float) -> None:
        self._until = dict.fromkeys(names, -math.inf)
        self._heard = dict.fromkeys(self._until, -math.inf)
        self._patience = patience

    def grant(self, name: str, until: float, wall: float) -> None:
        """Note, at real time `wall`, that a node lets simulated time run to `until`."""
        if name in self._until:
            self._until[name], self._heard[name] = until, wall

    def absent(self, wall: float) -> tuple[str, ...]:
        """The nodes that have never spoken, or not lately."""
        return tuple(name for name, heard in self._heard.items() if wall - heard >= self._patience)

    def holds(self, t: float, wall: float) -> bool:
        """Whether simulated time must stay at `t` for the sake of a living node."""
        late = [name for name, until in self._until.items() if until < t + ROUNDING]
        if not set(late) - set(self.absent(wall)):
            return False
        # A node that has done its work has nothing to say while the clock stands, and is none the less alive.
        self._heard |= {name: wall for name in self._until if name not in late}
        return True
