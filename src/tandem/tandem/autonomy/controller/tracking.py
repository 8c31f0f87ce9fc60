"""From a plan and the measured state to a velocity command."""

import math
from collections.abc import Sequence

from tandem.attempts import Robot
from tandem.autonomy.command import Command
from tandem.autonomy.controller.trajectory import Trajectory

LEAD = 0.1
"""Seconds by which the command runs ahead of the plan, since a robot takes time to obey."""
CORRECTION = 0.5
"""Seconds, beyond the robot's response time, in which an error of position is to be made good. The velocity is not fed
back: its estimate lags, which makes a robot weave if it also responds a little later than its task says."""
HEADING_GAIN = 4.0
LOOK_AHEAD = 1.3
"""Seconds. A base that is nearly at rest turns towards where the plan will be by then."""


def track(robot: Robot, plan: Trajectory, t: float, position: Sequence[float], yaw: float) -> Command:
    """The command that keeps the robot on `plan`, within its limits. The state is in the world frame."""
    here, planned, acceleration = plan.at(t)
    wanted = [
        v + (LEAD + robot.response_time) * a + (p - measured) / (CORRECTION + robot.response_time)
        for p, v, a, measured in zip(here, planned, acceleration, position, strict=False)
    ]
    if robot.model == "holonomic":
        return Command(*wanted).limited(robot)
    later = plan.at(t + LOOK_AHEAD)[0]
    onward = (later[0] - here[0], later[1] - here[1])
    return _steer(robot, wanted, planned, acceleration, onward, yaw).limited(robot)


def _steer(
    robot: Robot,
    wanted: Sequence[float],
    planned: Sequence[float],
    acceleration: Sequence[float],
    onward: Sequence[float],
    yaw: float,
) -> Command:
    """Equation (16), whose turn rate (v x a) / |v|² fades out at rest, where the heading error takes over."""
    slow = 0.3 * robot.max_speed
    speed = math.hypot(planned[0], planned[1])
    resting = max(0.0, 1 - speed / slow)
    aim = math.atan2(wanted[1] + resting * onward[1], wanted[0] + resting * onward[0])
    turn = (planned[0] * acceleration[1] - planned[1] * acceleration[0]) / max(speed, slow) ** 2
    # Where the plan stands still, a few millimetres of error must not spin the base round.
    moving = min(1.0, (speed + math.hypot(*onward) / LOOK_AHEAD) / (0.02 * robot.max_speed))
    turn += moving * HEADING_GAIN * math.remainder(aim - yaw, math.tau)
    forward = wanted[0] * math.cos(yaw) + wanted[1] * math.sin(yaw)
    return Command(vx=max(forward, 0.0), wz=turn)
