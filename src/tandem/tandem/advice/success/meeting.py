"""The motion "meet the goal", for a goal that moves, judged by replaying the paths on which it got away."""

from collections.abc import Sequence

import numpy as np

from tandem import stl
from tandem.advice.primitive import Primitive
from tandem.advice.success.rehearsal import at_most, plane
from tandem.advice.traces import Traces
from tandem.attempts import ROBOT, Attempt, Task, frames
from tandem.attempts.attempt import Array

TRUST = 0.75
"""How far a replay is believed. Its goal does as it did, where a real one might have dodged."""
_SIDES, _SAMPLES = 16, 100


class Meeting:
    """Enter the region round the leg's goal in which successes end, with the controller heading the goal off.

    That can save attempts that the operator lost, if the robot gets there and if getting there is enough.
    """

    def __init__(self, attempts: Sequence[Attempt], task: Task, leg: str, goal: str) -> None:
        self._task, traces = task, Traces(attempts, _SAMPLES, task.leg(leg).duration)
        signals = [str(frames.PoseSignal(ROBOT, goal, axis)) for axis in task.axes]
        ends = [np.linalg.norm([each.signal(name)[-1] for name in signals]) for each in attempts if each.succeeded]
        # The polygon lies within the circle on which successes end: the controller lets go as soon as it is inside.
        self._radius = float(f"{np.quantile(ends, 0.95) * np.cos(np.pi / _SIDES):.2g}")
        window = task.selection_window, task.leg(leg).duration
        self.formula = Primitive(_ball(signals, self._radius), True, False, *window).formula
        entered = traces.succeeded[traces.verdicts(self.formula)[0]]
        self._enough = (entered.sum() + 1) / (len(entered) + 2)
        self._telling = (~entered).sum() < (~traces.succeeded).sum() / 2
        # A success ends its recording, so only failures show where the goal was going.
        self._t, self._lost = traces.t, ~traces.succeeded
        self._lengths = traces.lengths[self._lost]
        self._paths = {
            body: plane(traces.points([f"{body}.x", f"{body}.y"], np.flatnonzero(self._lost)).transpose(1, 2, 0))
            for body in (ROBOT, *task.objects)
        }
        self._goal = self._paths[goal]

    @classmethod
    def of(cls, attempts: Sequence[Attempt], task: Task, leg: str) -> "Meeting | None":
        """None unless the leg has a moving goal, which most failures never reached and heading it off would have."""
        goal = task.leg(leg).goal
        if goal is None or not task.objects[goal].moving or len({each.label for each in attempts}) < 2:
            return None
        meeting = cls(attempts, task, leg, goal)
        saved = meeting._replay(meeting._paths[ROBOT][:1], np.zeros(1)).mean() * meeting._enough
        return meeting if meeting._telling and saved > 0.5 else None

    def chances(self, unaided: Array, points: Array, leaves: Array) -> Array:
        """The operator's chances after each way, (ways, scenes, draws), raised by what a meeting then saves."""
        saved = np.ones(unaided.shape[:2])
        saved[:, self._lost] = self._replay(plane(points)[:, self._lost], leaves)
        return unaided + (1 - unaided) * TRUST * self._enough * saved[..., None]

    def _replay(self, points: np.ndarray, leaves: Array) -> np.ndarray:
        """Whether the goal is met in each failure, by way of `points` (ways, failures), with no obstacle touched.

        The robot keeps to the task's limits, and aims where the goal will be when it has covered the distance.
        """
        robot, goal = self._task.robot, self._goal
        place, velocity = self._paths[ROBOT][0] + 0 * points, 0 * points
        met, hit = np.zeros(points.shape, bool), np.zeros(points.shape, bool)
        for k in range(1, len(self._t)):
            dt, offset = self._t[k] - self._t[k - 1], goal[k] - place
            for name, thing in self._task.objects.items():
                if thing.role == "obstacle":
                    hit |= np.abs(self._paths[name][k] - place) <= thing.radius + robot.radius
            met |= (np.abs(offset) <= TRUST * self._radius) & (k < self._lengths) & ~hit
            lead = offset + (goal[k] - goal[k - 1]) / dt * np.abs(offset) / robot.max_speed
            aim = np.where(self._t[k] < leaves[:, None], points - place, lead)
            velocity += at_most(at_most(aim / dt, robot.max_speed) - velocity, robot.max_acceleration * dt)
            place += velocity * dt
        return met


def then(waypoint: stl.Formula, meet: stl.Formula, task: Task) -> stl.Formula:
    """Go by way of a waypoint, which may be `true`, and then meet the goal."""
    assert isinstance(meet, stl.Eventually)
    start = min(max(stl.end_effect(waypoint), task.selection_window), meet.interval.end)
    return stl.all_of((waypoint, stl.Eventually(meet.operand, stl.Interval(start, meet.interval.end))))


def _ball(signals: Sequence[str], radius: float) -> stl.Polytope:
    """A regular polygon round the origin, with a floor and a ceiling in three dimensions."""
    angles = np.arange(_SIDES) * 2 * np.pi / _SIDES
    normals = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(_SIDES)]).round(3)
    normals = np.vstack([normals, [[0, 0, 1], [0, 0, -1]]]) if len(signals) == 3 else normals[:, :2]
    return stl.Polytope(tuple(signals), tuple(normals + 0.0), (radius,) * len(normals))
