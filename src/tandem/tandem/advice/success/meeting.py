"""The motion "meet the goal", for a goal that moves, judged by replaying the goal's recorded paths."""

from collections.abc import Sequence

import numpy as np

from tandem import stl
from tandem.advice.primitive import Primitive
from tandem.advice.success.motions import Motion
from tandem.advice.traces import Traces
from tandem.attempts import ROBOT, Attempt, Task, frames
from tandem.attempts.attempt import Array

_SIDES = 16


def meeting(attempts: Sequence[Attempt], task: Task, leg: str, scenes: int) -> Motion | None:
    """Enter the region round the goal in which successes end. None unless the leg has a moving goal.

    Following it succeeds if the robot gets there, and if getting there is enough. The first is estimated by
    `replay`, and the second from the attempts that did get there.
    """
    goal = task.leg(leg).goal
    if goal is None or not task.objects[goal].moving:
        return None
    traces, rows = Traces(attempts, duration=task.leg(leg).duration), np.arange(len(attempts))
    if not traces.succeeded.any() or len(traces.t) < 2:
        return None
    signals = [str(frames.PoseSignal(ROBOT, goal, axis)) for axis in task.axes]
    ends = [np.linalg.norm([each.signal(name)[-1] for name in signals]) for each in attempts if each.succeeded]
    # The polygon lies within the circle on which successes end: the controller lets go as soon as it is inside.
    radius = float(f"{np.quantile(ends, 0.95) * np.cos(np.pi / _SIDES):.2g}")
    formula = Primitive(_ball(signals, radius), True, False, task.selection_window, task.leg(leg).duration).formula

    def positions(body: str) -> Array:
        return traces.points([f"{body}.{axis}" for axis in task.axes], rows).transpose(1, 2, 0)

    keep_out = [(positions(name), thing.radius) for name, thing in task.objects.items() if thing.role == "obstacle"]
    met, hit = replay(traces.t, positions(ROBOT)[0], positions(goal), radius, keep_out, task)
    reached = (met < traces.lengths) & (met < hit)
    # A success ends its recording, so a replay that is still on its way then says nothing.
    known = reached | (hit < traces.lengths) | ~traces.succeeded
    arrival = Motion.counted(formula, reached[known], scenes)
    enough = Motion.counted(formula, traces.succeeded[traces.verdicts(formula)[0]], scenes)
    return Motion(formula, arrival.chances * enough.chances)


def replay(
    t: Array, start: Array, goal: Array, radius: float, keep_out: Sequence[tuple[Array, float]], task: Task
) -> tuple[np.ndarray, np.ndarray]:
    """When a robot that heads the goal off first comes within `radius` of it, and first touches an obstacle.

    Paths are (times, attempts, axes), and the results index `t`; `len(t)` means never. The robot keeps to the task's
    limits and sees only the past. The goal does as it did, so a goal that would have dodged is flattered, until
    refinement brings attempts in which it did dodge.
    """
    robot, place, velocity = task.robot, start.copy(), np.zeros_like(start)
    met, hit = np.full(len(start), len(t)), np.full(len(start), len(t))
    for k in range(1, len(t)):
        dt, offset = t[k] - t[k - 1], goal[k] - place
        distance = np.linalg.norm(offset, axis=1, keepdims=True)
        met[(distance[:, 0] <= radius) & (met > k)] = k
        for way, size in keep_out:
            hit[(np.linalg.norm(way[k] - place, axis=1) <= size + robot.radius) & (hit > k)] = k
        aim = offset + (goal[k] - goal[k - 1]) / dt * distance / robot.max_speed
        velocity += _at_most(_at_most(aim / dt, robot.max_speed) - velocity, robot.max_acceleration * dt)
        place += velocity * dt
    return met, hit


def _at_most(vectors: Array, length: float) -> Array:
    return vectors * (length / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), length))


def _ball(signals: Sequence[str], radius: float) -> stl.Polytope:
    """A regular polygon round the origin, with a floor and a ceiling in three dimensions."""
    angles = np.arange(_SIDES) * 2 * np.pi / _SIDES
    normals = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(_SIDES)]).round(3)
    normals = np.vstack([normals, [[0, 0, 1], [0, 0, -1]]]) if len(signals) == 3 else normals[:, :2]
    return stl.Polytope(tuple(signals), tuple(normals + 0.0), (radius,) * len(normals))
