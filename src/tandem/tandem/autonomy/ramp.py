"""Hand-overs that respect the robot's acceleration limit."""

import math

from tandem.attempts import Robot
from tandem.autonomy.command import STOP, Command

# A task gives no angular acceleration, so the turn rate may go from zero to its limit in this many seconds.
TURN_RISE = 0.25
# A late cycle must not become one large step.
LONGEST_STEP = 0.1


class Ramp:
    """Passes commands unchanged, except after `begin`: then it slews from its last output until it has caught up."""

    def __init__(self, robot: Robot) -> None:
        self._acceleration = robot.max_acceleration
        self._turn_acceleration = robot.max_turn_rate / TURN_RISE
        self._t = -math.inf
        self._last = STOP
        self._slewing = False

    def begin(self) -> None:
        """Start a hand-over."""
        self._slewing = True

    def set(self, t: float, command: Command) -> Command:
        """Output `command` at once, as a stop must be."""
        self._t, self._last = t, command
        return command

    def step(self, t: float, target: Command) -> Command:
        """The output at time `t`."""
        if not self._slewing:
            return self.set(t, target)
        dt, last = min(max(t - self._t, 0.0), LONGEST_STEP), self._last
        change, turn = math.dist(target[:3], last[:3]), target.wz - last.wz
        most, most_turn = self._acceleration * dt, self._turn_acceleration * dt
        if change <= most and abs(turn) <= most_turn:
            self._slewing = False
            return self.set(t, target)
        share = most / change if change > most else 1.0
        vx, vy, vz = (old + share * (new - old) for old, new in zip(last[:3], target[:3], strict=True))
        return self.set(t, Command(vx, vy, vz, last.wz + max(-most_turn, min(most_turn, turn))))
