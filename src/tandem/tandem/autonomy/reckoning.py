"""The robot's own state, from its poses and from the commands that it was sent."""

import math

import numpy as np

from tandem.attempts import ROBOT
from tandem.autonomy.command import STOP, Command
from tandem.autonomy.observation import Pose
from tandem.autonomy.rollout import YAW, Array, advance
from tandem.autonomy.tracker import Tracker

# Long enough to pass little noise: the commands, not the poses, announce a change of speed.
SMOOTHING = 0.2
# A time more seconds than this before the latest one is no late pose: the clock was reset.
LONGEST_AGO = 1.0


class Reckoning:
    """Dead reckoning under the commands, corrected by tracking how the measured poses drift from it.

    Differences of poses alone would lag behind an accelerating robot, and so understate its stopping distance.
    """

    def __init__(self, model: np.void) -> None:
        self.sent: Command = STOP
        self._model = model
        self._unicycle = bool(model["unicycle"])
        self._rows = np.zeros((2, 8))
        self._t = -math.inf
        self._drift = Tracker(SMOOTHING)

    def observe(self, t: float, pose: Pose) -> None:
        """Take in the pose measured at time `t`."""
        x, y, z, _, vx, vy, vz, _ = self._advance(t)
        ago = self._t - t
        self._rows[0, YAW] = yaw = pose.yaw + self.sent.wz * ago
        if self._unicycle:
            vx, vy = vx * math.cos(yaw), vx * math.sin(yaw)
        self._drift.update(t, ROBOT, Pose(pose.x - x + vx * ago, pose.y - y + vy * ago, pose.z - z + vz * ago))

    def send(self, t: float, command: Command) -> None:
        """Note the command that is in force from time `t`."""
        self._advance(t)
        self.sent = command

    def write(self, t: float, path: Array) -> None:
        """Put the state at time `t` in the first row of `path`. There must have been a pose."""
        x, y, z, yaw, vx, vy, vz, _ = self._advance(t)
        (dx, dy, dz), (dvx, dvy, dvz) = self._drift.position(ROBOT, t), self._drift.velocity(ROBOT)
        if self._unicycle:
            dvx, dvy, dvz = dvx * math.cos(yaw) + dvy * math.sin(yaw), 0.0, 0.0
        path[0] = (x + dx, y + dy, z + dz, yaw, vx + dvx, vy + dvy, vz + dvz, 0.0)

    def _advance(self, t: float) -> list[float]:
        if t < self._t - LONGEST_AGO:
            self._rows[:], self._t = 0.0, -math.inf
            self._drift.clear()
        if t > self._t:
            if self._t > -math.inf:
                advance(self._model, self._rows, 0, *map(float, (*self.sent, t - self._t)))
                self._rows[0] = self._rows[1]
            self._t = t
        return self._rows[0].tolist()
