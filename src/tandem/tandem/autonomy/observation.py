"""What the robot sees at one instant: poses, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tandem.attempts import ROBOT, Attempt, Task


class Pose(NamedTuple):
    """A position in metres and a heading in radians, in the world frame."""

    x: float
    y: float
    z: float = 0.0
    yaw: float = 0.0


@dataclass(frozen=True, slots=True)
class Observation:
    """The robot and the task's objects at time `t`, in seconds on any clock that does not go back."""

    t: float
    robot: Pose
    objects: Mapping[str, Pose]

    def signals(self, task: Task) -> dict[str, float]:
        """The values of `task.signals`; `frames.resolve` derives those in an object's frame from them."""
        values = {}
        for name in task.signals:
            body, _, part = name.rpartition(".")
            values[name] = getattr(self.robot if body == ROBOT else self.objects[body], part)
        return values


def to_attempt(
    observations: Sequence[Observation], task: Task, id: str, label: int | None = None, leg: str = ""
) -> Attempt:
    """A recording as an attempt with the columns `task.signals`."""
    poses = {name: np.array([each.objects[name] for each in observations]) for name in task.objects}
    poses[ROBOT] = np.array([each.robot for each in observations])
    signals = {}
    for name in task.signals:
        body, _, part = name.rpartition(".")
        signals[name] = poses[body][:, Pose._fields.index(part)].round(4)
    return Attempt(id, np.array([each.t for each in observations]), signals, label, leg)
