"""What the controller knows at one instant: the poses so far, and where each object is heading."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tandem.attempts import ROBOT, Task
from tandem.autonomy.observation import Observation
from tandem.autonomy.tracker import Tracker

PARTS = ("x", "y", "z", "yaw")
_RECENT = np.linspace(-4.0, 0.0, 17)


@dataclass(frozen=True)
class Scene:
    """Bodies are numbered with the robot first, then the task's objects. All is in the world frame.

    `poses` (bodies, 4) and `velocities` (bodies, 3) hold at time `t`. `history` has a row for each observation: its
    time, then the poses.
    """

    task: Task
    t: float
    poses: np.ndarray
    velocities: np.ndarray
    history: np.ndarray

    def signals(self, names: Iterable[str], times: np.ndarray, belief: float = math.inf) -> dict[str, np.ndarray]:
        """World-frame signals such as `fast.x` at these times: as observed up to now, then as predicted.

        A body is predicted to keep its heading, and its velocity for `belief` seconds or until it meets a wall.
        """
        bodies, spans = (ROBOT, *self.task.objects), self.task.workspace.spans
        seen = int(np.searchsorted(times, self.t + 1e-6))
        ahead, signals = np.minimum(times - self.t, belief), {}
        for name in names:
            owner, _, part = name.rpartition(".")
            body, column = bodies.index(owner), PARTS.index(part)
            now = self.poses[body, column]
            speed = self.velocities[body, column] if part != "yaw" else 0.0
            values = now + speed * ahead
            if speed and part in spans:
                low, high = spans[part]
                values = np.minimum(values, max(high, now)) if speed > 0 else np.maximum(values, min(low, now))
            values[:seen] = np.interp(times[:seen], self.history[:, 0], self.history[:, 1 + 4 * body + column])
            signals[name] = values
        return signals

    def steadiness(self, body: int) -> float:
        """1 for a body that has lately turned back at most once, down to 0 for one that goes to and fro."""
        columns = self.history[:, 1 + 4 * body : 4 + 4 * body].T
        way = np.column_stack([np.interp(self.t + _RECENT, self.history[:, 0], each) for each in columns])
        extent = np.linalg.norm(way[:, None] - way, axis=2).max()
        length = np.linalg.norm(np.diff(way, axis=0), axis=1).sum()
        # The extent of a way of n equal legs, back and forth, is 1 / n of its length.
        return float(np.interp(extent / length, (0.38, 0.48), (0, 1))) if length else 1.0


class Log:
    """Takes in observations, and keeps those that a formula may still look back on."""

    def __init__(self, task: Task) -> None:
        self.tracker = Tracker()
        self._task = task
        self._bodies = (ROBOT, *task.objects)
        self._moving = (True, *(thing.moving for thing in task.objects.values()))
        self._memory = max(task.duration, *(task.leg(name).duration for name in task.leg_names))
        self._rows, self._count = np.empty((256, 1 + 4 * len(self._bodies))), 0

    @property
    def time(self) -> float | None:
        """Of the latest observation; None until every body has been seen."""
        return float(self._rows[self._count - 1, 0]) if self._count else None

    def observe(self, observation: Observation) -> None:
        """Add an observation. A clock that goes back starts the history afresh."""
        self.tracker.observe(observation)
        if not self._count and not all(name in self.tracker for name in self._bodies):
            return
        row = [observation.t]
        for name in self._bodies:
            row += self.tracker.pose(name)
        if self._count:
            last = self._rows[self._count - 1].tolist()
            # Headings are kept unwrapped, so that they can be interpolated.
            for column in range(4, len(row), 4):
                row[column] = last[column] + math.remainder(row[column] - last[column], math.tau)
            if observation.t < last[0]:
                self._rows, self._count = np.empty_like(self._rows), 0
        if self._count == len(self._rows):
            # A new array, since a scene on another thread may be reading the old one.
            kept = self._rows[self._rows[:, 0] >= observation.t - 2 * self._memory]
            self._rows, self._count = np.concatenate([kept, np.empty((len(kept) + 256, len(row)))]), len(kept)
        self._rows[self._count] = row
        self._count += 1

    def scene(self, t: float) -> Scene:
        """The latest observation, carried on to time `t`."""
        history = self._rows[: self._count]
        velocities = np.array(
            [
                self.tracker.velocity(name) if moving else (0.0, 0.0, 0.0)
                for name, moving in zip(self._bodies, self._moving, strict=True)
            ]
        )
        poses = history[-1, 1:].reshape(-1, 4).copy()
        poses[:, :3] += velocities * (t - history[-1, 0])
        return Scene(self._task, t, poses, velocities, history)
