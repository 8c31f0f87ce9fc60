"""How the hand picks a bottle up and sets it down: over it, down, grip or let go, up, and home."""

import math
from typing import NamedTuple

from tandem_sim.scenery import FURNITURE_HEIGHT


class Reach(NamedTuple):
    """A point in cylindrical coordinates about the base: radians from straight ahead, metres out, metres up."""

    bearing: float
    out: float
    height: float

    def aside(self, other: "Reach") -> float:
        """The horizontal distance to a nearby point."""
        return math.hypot(self.out - other.out, self.out * math.remainder(self.bearing - other.bearing, math.tau))


GRIP_HEIGHT = FURNITURE_HEIGHT + 0.13
HOME = Reach(0.0, 0.45, GRIP_HEIGHT + 0.17)
SPEEDS = Reach(2.2, 0.9, 0.5)
MAX_BEARING = 3.45
FINGER_TIME = 0.3
TOLERANCE = 0.012


class Picker:
    """Moves `aim`, the point that the hand should be at, and says when the fingers should be `closed`."""

    def __init__(self) -> None:
        self.aim = HOME
        self.closed = False
        self._waiting = 0.0

    def step(self, hand: Reach, spot: Reach | None, close: bool, dt: float) -> None:
        """Advance towards having closed (or opened) the fingers at `spot`; with no spot, or once done, go home."""
        self._waiting = max(0.0, self._waiting - dt)
        if spot:
            # Straight behind, the bearing flips between -pi and pi: stay on the side that the arm is on.
            nearest = self.aim.bearing + math.remainder(spot.bearing - self.aim.bearing, math.tau)
            spot = spot._replace(bearing=nearest) if abs(nearest) < MAX_BEARING else spot
        if self._waiting:
            wanted = spot or self.aim
        elif spot and close != self.closed:
            # The hand comes down only when it is over the spot, and then follows it if the base creeps.
            over = hand.aside(spot) < TOLERANCE * (1 if self.aim.height >= HOME.height else 3)
            wanted = spot if over else self._lifted(spot)
            if hand.aside(spot) < TOLERANCE and abs(hand.height - spot.height) < TOLERANCE / 2:
                self.closed, self._waiting = close, FINGER_TIME
        else:
            wanted = self._lifted(HOME)
        self.aim = Reach(
            *(
                now + max(-speed * dt, min(speed * dt, goal - now))
                for now, goal, speed in zip(self.aim, wanted, SPEEDS, strict=True)
            )
        )

    def _lifted(self, goal: Reach) -> Reach:
        """Sideways moves are made only above the bottle."""
        return (goal if self.aim.height > HOME.height - 0.03 else self.aim)._replace(height=HOME.height)
