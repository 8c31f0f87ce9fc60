"""What would have happened in a recorded scene had the robot gone another way, by a rough model of the recordings.

One label for each attempt says little, but each of its samples says how things move. So each obstacle's velocity is
split into a pull towards the robot, fitted by least squares, and the rest. A rehearsal replays the rest and works
the pull out anew, while a robot with the task's limits goes to a point, waits, and goes on to where successes end.
Only its margins are used, as inputs to the estimate, where the labels decide how far they are to be believed.

Positions here are complex numbers in the world's plane.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tandem.advice.success.detours import Detours, path
from tandem.attempts import ROBOT, Attempt, Task
from tandem.attempts.attempt import Array

STEPS = 96
_SAMPLE = 200
_OPEN = (-np.inf, np.inf)


def plane(points: Array) -> np.ndarray:
    """(..., axes) as complex numbers."""
    return points[..., 0] + 1j * points[..., 1]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.abs(vectors) + 1e-9)


def at_most(vectors: np.ndarray, length: float | np.ndarray) -> np.ndarray:
    """Vectors shortened to `length` where they are longer."""
    return vectors * np.minimum(1.0, length / (np.abs(vectors) + 1e-9))


class Margins(NamedTuple):
    """How rehearsals went, for each way and scene.

    `clearances` has a last axis of two: the least on the way, and the least during the stay at the end, squashed
    into [-1, 1]. `spare` is the share of the leg's time that is left over, which is negative for one that is late.
    """

    clearances: Array
    spare: Array


@dataclass(frozen=True)
class Obstacle:
    """`pull` is its speed towards the robot, and `drift` (STEPS, attempts) the rest of its recorded velocity."""

    start: np.ndarray
    contact: float
    pull: float
    drift: np.ndarray


class Rehearsal:
    """The model, for one leg's attempts. `ending` is None where successes do not end in one place."""

    def __init__(self, attempts: Sequence[Attempt], detours: Detours, task: Task, leg: str) -> None:
        self._robot, self._size, self._start = task.robot, detours.size, plane(detours.starts[ROBOT])
        self._t = np.linspace(0, task.leg(leg).duration, STEPS + 1)
        self._heading = np.exp(1j * np.array([each.signals.get(f"{ROBOT}.yaw", [0.0])[0] for each in attempts]))
        self._walls = [
            np.add(task.workspace.spans.get(axis, _OPEN), [task.robot.radius, -task.robot.radius]) for axis in "xy"
        ]
        self._durations = np.array([each.duration for each in attempts])
        robot = self._resampled(attempts, ROBOT)
        self.obstacles = [
            self._obstacle(self._resampled(attempts, name), robot, thing.radius + task.robot.radius)
            for name, thing in task.objects.items()
            if thing.role == "obstacle"
        ]
        self.ending = _ending(attempts, detours, task)
        self.stay = _stay([each for each in attempts if each.succeeded][:_SAMPLE], 0.01 * detours.size)

    def _resampled(self, attempts: Sequence[Attempt], body: str) -> np.ndarray:
        return np.column_stack([np.interp(self._t, each.t, plane(path(each, body, "xy"))) for each in attempts])

    def _obstacle(self, way: np.ndarray, robot: np.ndarray, contact: float) -> Obstacle:
        recorded = self._t[1:, None] <= self._durations
        velocity, towards = np.diff(way, axis=0) / self._t[1], _unit(robot - way)[:-1]
        pull = float((velocity * towards.conj()).real[recorded].sum() / max(1, recorded.sum()))
        return Obstacle(way[0], contact, pull, np.where(recorded, velocity - pull * towards, 0))

    def margins(self, rows: np.ndarray, points: Array, leaves: Array) -> Margins:
        """For `points` (ways, rows, axes), each left no sooner than its `leaves` (ways, rows or 1)."""
        if self.ending is None:
            return Margins(np.zeros((*points.shape[:2], 2)), np.ones(points.shape[:2]))
        robot, dt, near = self._robot, float(self._t[1]), 0.03 * self._size
        point, ending = plane(points).astype(np.complex64), self.ending[rows].astype(np.complex64)
        place, velocity = np.broadcast_to(self._start[rows], point.shape).astype(np.complex64), np.zeros_like(point)
        others = [np.broadcast_to(each.start[rows], point.shape).astype(np.complex64) for each in self.obstacles]
        passing, staying, arrived = (np.full(point.shape, np.inf, np.float32) for _ in range(3))
        turned, heading = np.zeros(point.shape, bool), self._heading[rows].astype(np.complex64)
        for step, t in enumerate(self._t[:-1].tolist()):
            turned |= (np.abs(point - place) < near) & (leaves <= t)
            offset = np.where(turned, ending, point) - place
            distance = np.abs(offset)
            arrived[turned & (distance < near) & (arrived > t)] = t
            aim = ahead = offset / (distance + 1e-9)
            clearance = np.full(point.shape, np.inf, np.float32)
            for obstacle, other in zip(self.obstacles, others, strict=True):
                away = np.abs(other - place)
                towards = (other - place) / (away + 1e-9)
                clearance = np.minimum(clearance, away - obstacle.contact)
                aim = aim + self._swerve(ahead, towards, away - obstacle.contact, distance)
                other += (obstacle.drift[step, rows] - obstacle.pull * towards) * dt
            passing = np.where(arrived > t, np.minimum(passing, clearance), passing)
            staying = np.where((arrived <= t) & (t <= arrived + self.stay), np.minimum(staying, clearance), staying)
            if (t > arrived + self.stay).all():
                break
            speed = np.minimum(np.minimum(robot.max_speed, np.sqrt(robot.max_acceleration * distance)), distance / dt)
            velocity, heading = self._steer(velocity, heading, _unit(aim), speed)
            place += velocity * dt
            place.real, place.imag = place.real.clip(*self._walls[0]), place.imag.clip(*self._walls[1])
        clearances = np.stack([passing / (0.08 * self._size), staying / (0.2 * self._size)], axis=-1)
        return Margins(np.tanh(clearances) * np.isfinite(clearances), 1 - (self.stay + arrived) / self._t[-1])

    def _steer(
        self, velocity: np.ndarray, heading: np.ndarray, aim: np.ndarray, speed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The velocity and heading one step later, within the robot's limits."""
        dt = float(self._t[1])
        change, turn = self._robot.max_acceleration * dt, self._robot.max_turn_rate * dt
        if self._robot.model == "holonomic":
            return velocity + at_most(aim * speed - velocity, change), heading
        error, now = np.angle(aim * heading.conj()), np.abs(velocity)
        swing = error.clip(-turn, turn)
        heading = heading * (np.cos(swing) + 1j * np.sin(swing))
        return heading * (speed * np.maximum(np.cos(error - swing / 2), 0)).clip(now - change, now + change), heading

    def _swerve(self, ahead: np.ndarray, towards: np.ndarray, gap: np.ndarray, distance: np.ndarray) -> np.ndarray:
        """Sideways from an obstacle that lies in the way, the more so the nearer it is."""
        bearing = towards * ahead.conj()
        urgency = np.clip(1 - gap / (0.2 * self._size), 0, 1) * ((bearing.real > 0) & (gap < distance))
        return -2j * towards * np.copysign(urgency, bearing.imag)


def _ending(attempts: Sequence[Attempt], detours: Detours, task: Task) -> np.ndarray | None:
    """Where successes end, placed in each attempt's scene, going by the frame in which they agree best."""
    ends = np.array([[each.signals[f"{ROBOT}.{axis}"][-1] for axis in task.axes] for each in attempts])
    options = []
    for frame in detours.frames.values():
        local = frame.local(ends)[detours.won]
        centre = np.median(local, axis=0)
        options.append((float(np.median(np.linalg.norm(local - centre, axis=1))), frame, centre))
    scatter, frame, centre = min(options, key=lambda each: each[0])
    return plane(frame.world(np.tile(centre, (len(ends), 1)))) if scatter < 0.1 * detours.size else None


def _stay(successes: Sequence[Attempt], still: float) -> float:
    """How long a success usually stands at its last place, at work there."""
    stays = []
    for each in successes:
        way = plane(path(each, ROBOT, "xy"))
        stays.append(each.duration - each.t[np.abs(way - way[-1]) > still].max(initial=0.0))
    return float(np.median(stays))
