"""The motion "meet the goal", for a goal that moves, judged by rehearsing the chase against its precedents."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from tandem import stl
from tandem.advice.primitive import Primitive
from tandem.advice.success.estimate import DRAWS
from tandem.advice.success.precedents import STEPS, STRETCH, Precedents
from tandem.advice.success.rehearsal import at_most, plane
from tandem.advice.traces import Traces
from tandem.attempts import ROBOT, Attempt, Task, frames
from tandem.attempts.attempt import Array

TRUST = 0.95
"""The weight of the rehearsed chases. The rest, which decides close calls, is how operators fared by that way."""
_DEPTH, _BLUR, _HOLD = 0.9, 0.06, 3.4
"""Well within reach is this share of the radius, give or take the next; so many steps there make a chance of 63%."""
_WORTHWHILE = 0.2
"""The share of failures that a meeting must save. With few attempts, precedents let the goal get away too often."""
_ROOM = 1.3
"""Posts are passed at this many times the distance of contact."""
_SIDES, _SAMPLES, _ALIKE = 16, 100, 5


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
        self._lost, self._goal = ~traces.succeeded, goal
        self._precedents = Precedents(attempts, task, leg, goal, self._radius)
        # A Bayesian bootstrap over each scene's neighbours turns single chases into draws of a chance.
        starts = np.column_stack([each[0] for each in self._precedents.paths.values()]).view(float)
        self._alike = KDTree(starts).query(starts, range(1, 1 + min(_ALIKE, len(attempts))))[1]
        weights = np.random.default_rng(0).exponential(size=(len(attempts), DRAWS))[self._alike]
        self._shares = weights / weights.sum(axis=1, keepdims=True)

    @classmethod
    def of(cls, attempts: Sequence[Attempt], task: Task, leg: str) -> "Meeting | None":
        """None unless the leg has a moving goal, which most failures never reached and a chase often would have."""
        goal = task.leg(leg).goal
        if goal is None or not task.objects[goal].moving or len({each.label for each in attempts}) < 2:
            return None
        meeting = cls(attempts, task, leg, goal)
        saved = meeting._chase(meeting._precedents.paths[ROBOT][:1], np.zeros(1))[0, meeting._lost].mean()
        return meeting if meeting._telling and saved * meeting._enough > _WORTHWHILE else None

    def chances(self, unaided: Array, points: Array, leaves: Array) -> Array:
        """Draws of the chance of success, (ways, scenes, draws), by way of `points`; `unaided` are the operator's."""
        met = self._chase(plane(points), leaves)[:, self._alike].transpose(1, 0, 2) @ self._shares
        return TRUST * self._enough * met.transpose(1, 0, 2) + (1 - TRUST) * unaided

    def _chase(self, points: np.ndarray, leaves: Array) -> Array:
        """The chance that the goal is met in each scene, by way of `points` (ways, scenes), touching no obstacle.

        The robot aims where the goal will be when it has covered the distance, as the controller does. The chance
        grows with the time that it spends well within reach, so a narrow or last-moment meeting counts for less.
        """
        task, robot, past = self._task, self._task.robot, self._precedents
        within, going, dt = np.zeros(points.size), np.arange(points.size), float(past.t[1])
        place, goal = (np.tile(past.paths[body][0], len(points)) for body in (ROBOT, self._goal))
        velocity, drift = 0 * place, 0 * place
        for first in range(0, STEPS, STRETCH):
            ways, rows = np.divmod(going, points.shape[1])
            drifts, over = past.sequel(rows, goal, drift, place)
            ended = np.zeros(len(going), bool)
            for k in range(STRETCH):
                lead = goal + drift * (np.abs(goal - place) / robot.max_speed + robot.response_time)
                aim = np.where(past.t[first + k] < leaves[ways], points[ways, rows], _indoors(task, lead))
                place, velocity = _towards(task, place, velocity, aim, dt)
                goal, drift, ended = goal + drifts[k] * dt, drifts[k], ended | over[k]
                for name, thing in task.objects.items():
                    if thing.role == "obstacle":
                        ended |= np.abs(past.paths[name][first + k + 1, rows] - place) <= thing.radius + robot.radius
                within[going] += ~ended * expit((_DEPTH - np.abs(goal - place) / self._radius) / _BLUR) / _HOLD
            left = ~ended & (within[going] < 7)
            going, place, velocity, goal, drift = (each[left] for each in (going, place, velocity, goal, drift))
        return -np.expm1(-within.reshape(points.shape))


def _indoors(task: Task, places: np.ndarray) -> np.ndarray:
    x, y = (task.workspace.spans.get(axis, (-np.inf, np.inf)) for axis in "xy")
    return places.real.clip(*x) + 1j * places.imag.clip(*y)


def _towards(
    task: Task, place: np.ndarray, velocity: np.ndarray, aim: np.ndarray, dt: float
) -> tuple[np.ndarray, np.ndarray]:
    """The robot's place and velocity one step later, within its limits. It slides round any post, with room."""
    robot, lag = task.robot, max(dt, task.robot.response_time)
    change = (at_most((aim - place) / (2 * lag), robot.max_speed) - velocity) * -np.expm1(-dt / lag)
    velocity = velocity + at_most(change, robot.max_acceleration * dt)
    place = place + velocity * dt
    for fixture in task.fixtures.values():
        if fixture.position:
            away = place - complex(*fixture.position)
            place += away * (_ROOM * (fixture.radius + robot.radius) / (np.abs(away) + 1e-9) - 1).clip(0)
    return place, velocity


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
