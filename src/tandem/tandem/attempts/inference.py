"""A task from the attempts alone, for users who have not written one."""

from collections.abc import Sequence

import numpy as np

from tandem.attempts.attempt import Array, Attempt
from tandem.attempts.frames import canonical, pose_signal
from tandem.attempts.task import ROBOT, Box, Leg, Object, Robot, Task
from tandem.errors import TandemError

STILL = 0.1
"""Metres. Something that shifts less than this is standing still, or standing on the floor."""
_SAMPLE = 200


def infer_task(attempts: Sequence[Attempt]) -> Task:
    """The data's objects, the bounds of all its positions, its longest duration, and the robot's observed limits.

    Data cannot say how dangerous things are, so a moving object is an obstacle unless successes end by reaching it.
    """
    if not attempts:
        raise TandemError("there are no attempts to take a task from")
    names = dict.fromkeys(canonical(name) for columns in {tuple(a.signals): 0 for a in attempts} for name in columns)
    owners = dict.fromkeys(pose.body for name in names if (pose := pose_signal(name)) and not pose.frame)
    others = [body for body in owners if body != ROBOT]
    for body in others:
        if (f"{body}.x" in names) != (f"{body}.y" in names):
            raise TandemError(f"{attempts[0]}: no column '{body}.{'y' if f'{body}.x' in names else 'x'}'")
    others = [body for body in others if f"{body}.x" in names]
    axes = [axis for axis in "xy" if f"{ROBOT}.{axis}" in names]
    if (others or any(".x" in name.lower() or ".y" in name.lower() for name in attempts[0].signals)) and len(axes) < 2:
        raise TandemError(f"{attempts[0]}: no column '{ROBOT}.{'y' if 'x' in axes else 'x'}'")
    bodies = (ROBOT, *others)
    if all(f"{body}.z" in names for body in bodies) and np.ptp(_values(attempts, bodies, "z")) > STILL:
        axes.append("z")

    durations: dict[str, float] = {}
    for attempt in attempts:
        durations[attempt.leg.casefold()] = max(durations.get(attempt.leg.casefold(), 0.0), attempt.duration)
    if min(durations.values()) == 0:
        raise TandemError(f"{attempts[0].source or 'data'}: every attempt has one row only; each needs several times")
    timed = [each for each in attempts if each.duration]
    some = timed[:: 1 + len(timed) // _SAMPLE]
    robot = _robot(some, axes, f"{ROBOT}.yaw" in names)
    step = float(np.median([np.median(np.diff(each.t)) for each in some]))
    return Task(
        duration=sum(durations.values()),
        selection_window=round(min(max(0.2, step), min(durations.values()) / 6), 6),
        workspace=Box(**{axis: _span(_values(attempts, bodies, axis), robot.radius) for axis in axes}),
        robot=robot,
        objects={body: _object(some, body, f"{body}.yaw" in names) for body in others},
        legs={name: Leg(duration=duration) for name, duration in durations.items() if name},
    )


def _values(attempts: Sequence[Attempt], bodies: Sequence[str], axis: str) -> Array:
    return np.concatenate([attempt.signal(f"{body}.{axis}") for attempt in attempts for body in bodies])


def _span(values: Array, margin: float) -> tuple[float, float]:
    return round(float(values.min()) - margin, 3), round(float(values.max()) + margin, 3)


def _robot(attempts: Sequence[Attempt], axes: Sequence[str], turns: bool) -> Robot:
    """Its limits are what it was often seen to do, so that advice never asks for more."""

    def usual_top(rates: list[Array], default: float) -> float:
        return float(f"{np.quantile(np.abs(np.concatenate(rates)), 0.95):.2g}") or default

    default = Robot(model="unicycle" if turns and "z" not in axes else "holonomic")
    limits = {}
    if axes:
        steps = [np.diff([each.signal(f"{ROBOT}.{axis}") for axis in axes]) / np.diff(each.t) for each in attempts]
        limits["max_speed"] = usual_top([np.linalg.norm(each, axis=0) for each in steps], default.max_speed)
    if turns:
        rates = [np.diff(np.unwrap(each.signal(f"{ROBOT}.yaw"))) / np.diff(each.t) for each in attempts]
        limits["max_turn_rate"] = usual_top(rates, default.max_turn_rate)
    return default.model_copy(update=limits)


def _object(attempts: Sequence[Attempt], body: str, oriented: bool) -> Object:
    travel = [np.hypot(np.ptp(each.signal(f"{body}.x")), np.ptp(each.signal(f"{body}.y"))) for each in attempts]
    moving = bool(np.mean(travel) > STILL)
    role = "goal" if _ends_successes(attempts, body, moving) else "obstacle" if moving else "landmark"
    return Object.model_validate({"role": role, "moving": moving, "oriented": oriented})


def _ends_successes(attempts: Sequence[Attempt], body: str, moving: bool) -> bool:
    """Whether successes end when they come near the body. One that moves must not be where failures end too."""
    gaps = [np.hypot(*(each.signal(f"{ROBOT}@{body}.{axis}")[[0, -1]] for axis in "xy")) for each in attempts]
    (first, last), won = np.transpose(gaps), np.array([each.succeeded for each in attempts])
    lengths = np.array([each.duration for each in attempts])[won]
    if won.sum() < 5 or won.all() or np.ptp(lengths) < 0.1 * lengths.max():
        return False
    near = np.quantile(last[won], 0.9)
    return bool(near < 0.4 * np.median(first) and (not moving or (last[~won] > near).mean() > 0.5))
