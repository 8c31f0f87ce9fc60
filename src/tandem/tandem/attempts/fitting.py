"""Fitting attempts and tasks to each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tandem.attempts.attempt import Attempt
from tandem.attempts.frames import canonical, pose_signal
from tandem.attempts.task import ROBOT, Box, Leg, Object, Robot, Task
from tandem.errors import TandemError, suggest


def conform(attempts: Sequence[Attempt], task: Task) -> list[Attempt]:
    """The attempts with the task's spelling of every pose and leg, and no pose that the task does not use.

    Signals that are not poses stay, in lower case. A position that the task needs and an attempt lacks is an error.
    """
    wanted = {canonical(name): name for name in task.signals}
    legs = {name.casefold(): name for name in task.leg_names} | {"": task.leg_names[0]}
    optional = {f"{ROBOT}.yaw"} | {f"{ROBOT}.{axis}" for axis in task.axes if axis not in task.workspace.spans}
    renamings: dict[tuple[str, ...], dict[str, str]] = {}
    conformed = []
    for attempt in attempts:
        columns = tuple(attempt.signals)
        if columns not in renamings:
            found = {wanted[canonical(name)]: name for name in columns if canonical(name) in wanted}
            for name in task.signals:
                if name not in found and name not in optional:
                    raise TandemError(
                        f"{attempt}: no column '{name}', which the task '{task.name}' needs. {suggest(name, columns)}"
                    )
            renamings[columns] = found | {name.casefold(): name for name in columns if not pose_signal(name)}
        if attempt.leg.casefold() not in legs:
            raise TandemError(f"{attempt}: the task '{task.name}' has no such leg. {suggest(attempt.leg, task.legs)}")
        renaming, leg = renamings[columns], legs[attempt.leg.casefold()]
        if leg != attempt.leg or len(renaming) != len(columns) or any(new != old for new, old in renaming.items()):
            attempt = replace(attempt, leg=leg, signals={new: attempt.signals[old] for new, old in renaming.items()})
        conformed.append(attempt)
    return conformed


def infer_task(attempts: Sequence[Attempt]) -> Task:
    """A task from the data alone: its objects, the bounds of all positions, and the longest duration.

    Data cannot say how big or dangerous things are, so each moving object is taken for an obstacle.
    """
    if not attempts:
        raise TandemError("there are no attempts to take a task from")
    names = dict.fromkeys(canonical(name) for columns in {tuple(a.signals): 0 for a in attempts} for name in columns)
    poses = [pose for name in names if (pose := pose_signal(name)) and not pose.frame]
    axes = [axis for axis in "xyz" if f"{ROBOT}.{axis}" in names]
    bodies = [body for body in dict.fromkeys(p.body for p in poses) if all(f"{body}.{a}" in names for a in "xy")]
    if any(f"{body}.z" not in names for body in bodies) and "z" in axes:
        axes.remove("z")
    objects = {body: _infer_object(attempts, body, f"{body}.yaw" in names) for body in bodies if body != ROBOT}
    robot = Robot(model="unicycle" if f"{ROBOT}.yaw" in names and "z" not in axes else "holonomic")
    spans = {axis: _span(attempts, [f"{body}.{axis}" for body in (ROBOT, *objects)], robot.radius) for axis in axes}

    durations: dict[str, float] = {}
    for attempt in attempts:
        durations[attempt.leg.casefold()] = max(durations.get(attempt.leg.casefold(), 0.0), attempt.duration)
    if min(durations.values()) == 0:
        raise TandemError(f"{attempts[0].source or 'data'}: every attempt has one row only; each needs several times")
    legs = {name: Leg(duration=duration) for name, duration in durations.items() if name}
    step = float(np.median([np.median(np.diff(each.t)) for each in attempts if each.duration]))
    return Task(
        duration=sum(durations.values()),
        selection_window=round(min(max(0.2, step), min(durations.values()) / 6), 6),
        workspace=Box(**spans),
        robot=robot,
        objects=objects,
        legs=legs,
    )


def _infer_object(attempts: Sequence[Attempt], body: str, oriented: bool) -> Object:
    travel = [np.hypot(np.ptp(each.signal(f"{body}.x")), np.ptp(each.signal(f"{body}.y"))) for each in attempts]
    moving = bool(np.mean(travel) > 0.1)
    return Object(role="obstacle" if moving else "landmark", moving=moving, oriented=oriented)


def _span(attempts: Sequence[Attempt], names: list[str], margin: float) -> tuple[float, float]:
    values = np.concatenate([attempt.signal(name) for attempt in attempts for name in names])
    return round(float(values.min()) - margin, 3), round(float(values.max()) + margin, 3)
