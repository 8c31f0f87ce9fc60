"""What an operator chose in each attempt: the point where they turned towards the end, and the scene they were in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tandem.attempts import ROBOT, Attempt, Task, frames
from tandem.attempts.attempt import Array


def path(attempt: Attempt, body: str, axes: Sequence[str]) -> Array:
    """A body's positions in the world frame, (samples, axes)."""
    return np.column_stack([attempt.signals[f"{body}.{axis}"] for axis in axes])


def turning_point(t: Array, positions: Array, period: float, slack: float) -> int:
    """The sample of the first period that most lengthens the way from the start to the end.

    Up to there the robot went more or less straight, so a controller sent to that point does what was done. Of the
    samples within `slack` of the longest way the last is taken, which counts any waiting.
    """
    early = positions[: np.searchsorted(t, period, side="right")]
    way = np.linalg.norm(early - positions[0], axis=1) + np.linalg.norm(early - positions[-1], axis=1)
    return int(np.flatnonzero(way >= way.max() - slack)[-1])


@dataclass(frozen=True)
class Frame:
    """The world's frame (`name` None) or a fixed object's, with its origin and heading in each attempt."""

    name: str | None
    origin: Array
    yaw: Array

    def local(self, points: Array) -> Array:
        """World positions, one for each attempt, in this frame."""
        x, y = frames.to_frame(points[:, 0], points[:, 1], self.origin[:, 0], self.origin[:, 1], self.yaw)
        return np.column_stack([x, y, (points - self.origin)[:, 2:]])

    def world(self, points: Array) -> Array:
        """The inverse of `local`."""
        x, y = frames.to_world(points[:, 0], points[:, 1], self.origin[:, 0], self.origin[:, 1], self.yaw)
        return np.column_stack([x, y, (points + self.origin)[:, 2:]])

    def signals(self, body: str, axes: Sequence[str]) -> tuple[str, ...]:
        """The names of a body's coordinates in this frame."""
        return tuple(str(frames.PoseSignal(body, self.name, axis)) for axis in axes)


@dataclass(frozen=True)
class Detours:
    """For each attempt, in the world frame: every body's start, the robot's turning point, and when it left that.

    `size` is the extent of the robot's travels in metres, and `speed` how fast it has been seen to get away.
    """

    won: np.ndarray
    starts: dict[str, Array]
    points: Array
    times: Array
    frames: dict[str | None, Frame]
    size: float
    speed: float

    @classmethod
    def of(cls, attempts: Sequence[Attempt], task: Task, leg: str) -> "Detours":
        """From one leg's attempts, in the task's spelling."""
        period, paths = task.leg(leg).period, [path(each, ROBOT, task.axes) for each in attempts]
        size = float(np.linalg.norm(np.ptp(np.concatenate(paths), axis=0)[:2]) / np.sqrt(2)) or 1.0
        # Where a chase ends depends on how it went, so there the place at the period's end is all that was chosen.
        goal = task.leg(leg).goal
        slack = np.inf if goal and task.objects[goal].moving else 0.005 * size
        turns = [turning_point(each.t, way, period, slack) for each, way in zip(attempts, paths, strict=True)]
        points = np.array([way[turn] for way, turn in zip(paths, turns, strict=True)])
        times = np.array([each.t[turn] for each, turn in zip(attempts, turns, strict=True)])

        def first(name: str) -> Array:
            return np.array([each.signals[name][0] for each in attempts])

        starts = {
            body: np.column_stack([first(f"{body}.{axis}") for axis in task.axes]) for body in (ROBOT, *task.objects)
        }
        level = np.zeros(len(attempts))
        fixed: dict[str | None, Frame] = {None: Frame(None, np.zeros_like(points), level)}
        for name, thing in task.objects.items():
            if not thing.moving:
                fixed[name] = Frame(name, starts[name], first(f"{name}.yaw") if thing.oriented else level)
        paces = np.linalg.norm(points - starts[ROBOT], axis=1) / np.maximum(times, 0.1 * period)
        won = np.array([each.succeeded for each in attempts])
        return cls(won, starts, points, times, fixed, size, max(float(np.quantile(paces, 0.9)), 1e-9))

    def scenes(self, frame: Frame) -> dict[str, Array]:
        """The start of each body whose place in the frame differs between attempts."""
        local = {body: frame.local(start) for body, start in self.starts.items()}
        return {body: start for body, start in local.items() if start.std(axis=0).max() > 0.01 * self.size}
