"""What an operator asks for, and what is sent to the robot."""

import math
from typing import NamedTuple

from tandem.attempts import Robot


class Command(NamedTuple):
    """A velocity in m/s and rad/s.

    A unicycle uses `vx` (forward) and `wz`. A holonomic robot's `vx`, `vy` and `vz` are in the world frame.
    """

    vx: float = 0.0
    vy: float = 0.0
    vz: float = 0.0
    wz: float = 0.0

    @property
    def finite(self) -> bool:
        """Whether no part is NaN or infinite."""
        return all(map(math.isfinite, self))

    def limited(self, robot: Robot) -> "Command":
        """The command within the robot's speed limits, without the parts that it cannot perform."""
        wz = max(-robot.max_turn_rate, min(robot.max_turn_rate, self.wz))
        if robot.model == "unicycle":
            return Command(max(-robot.max_speed, min(robot.max_speed, self.vx)), 0.0, 0.0, wz)
        scale = robot.max_speed / max(robot.max_speed, math.hypot(self.vx, self.vy, self.vz))
        return Command(self.vx * scale, self.vy * scale, self.vz * scale, wz)


STOP = Command()


class Sticks(NamedTuple):
    """A joystick's state. Axes are in [-1, 1], as shares of the robot's limits; positive `turn` is to the left."""

    forward: float = 0.0
    left: float = 0.0
    up: float = 0.0
    turn: float = 0.0
    deadman: bool = False
    advice_on: bool = False
    advice_off: bool = False
    stop: bool = False
    grasp: bool = False

    def command(self, robot: Robot) -> Command:
        """The velocity that the axes ask for."""
        speed = robot.max_speed
        asked = Command(self.forward * speed, self.left * speed, self.up * speed, self.turn * robot.max_turn_rate)
        return asked.limited(robot)
