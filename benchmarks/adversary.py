"""An operator who steers at obstacles and walls, on a robot whose poses are noisy and whose loop is late.

The robot's motion and its distances are worked out here, with no code of the monitor's.
"""

import math
import random
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from tandem.attempts import Task
from tandem.autonomy.command import STOP, Command
from tandem.autonomy.observation import Pose
from tandem.autonomy.safety import SafetyMonitor
from tandem.autonomy.settings import SafetySettings

DELAY, POSITION_NOISE, HEADING_NOISE = 0.1, 0.02, 0.02
TICK, DURATION, HALF_ROOM, CEILING = 0.02, 8.0, 2.5, 3.0
Point = tuple[float, float, float]


class Scene(NamedTuple):
    """A task, the true pose of its tracked pillar, points worth aiming at, and the true gap at a position."""

    task: Task
    pillar: Pose
    targets: list[Point]
    gap: Callable[[float, float, float], float]


def scene(draw: random.Random) -> Scene:
    """A base or a drone with random limits, in a room with a post, a crate and a tracked pillar."""
    flies, radius = draw.random() < 0.4, draw.uniform(0.1, 0.4)
    robot = {
        "model": "holonomic" if flies else "unicycle",
        "radius": radius,
        "max_speed": draw.uniform(0.2, 1.5),
        "max_acceleration": draw.uniform(0.5, 2.5),
        "max_turn_rate": draw.uniform(1.0, 3.0),
        "response_time": draw.uniform(0.2, 0.5) if flies else 0.0,
    }
    bearing = draw.uniform(0, math.tau)
    post, pillar, crate = [
        (reach * math.cos(bearing + turn), reach * math.sin(bearing + turn))
        for turn, reach in ((0, draw.uniform(1.0, 2.0)), (2, draw.uniform(1.2, 2.0)), (4, draw.uniform(1.4, 2.0)))
    ]
    post_radius, pillar_radius, half = draw.uniform(0.01, 0.3), draw.uniform(0.1, 0.5), draw.uniform(0.1, 0.5)
    box = {axis: (centre - half, centre + half) for axis, centre in zip("xy", crate, strict=True)}
    span = (-HALF_ROOM, HALF_ROOM)
    task = {
        "robot": robot,
        "workspace": {"x": span, "y": span} | ({"z": (0, CEILING)} if flies else {}),
        "objects": {"pillar": {"radius": pillar_radius, "moving": False}},
        "fixtures": {"post": {"position": post, "radius": post_radius}, "crate": {"box": box}},
    }

    def gap(x: float, y: float, z: float) -> float:
        to_crate = math.hypot(max(abs(x - crate[0]) - half, 0), max(abs(y - crate[1]) - half, 0))
        to_discs = min(math.dist((x, y), post) - post_radius, math.dist((x, y), pillar) - pillar_radius)
        to_walls = min(HALF_ROOM - max(abs(x), abs(y)), min(z, CEILING - z) if flies else math.inf)
        return min(to_crate, to_discs, to_walls) - radius

    beyond = [(5 * math.cos(a), 5 * math.sin(a), draw.uniform(-3, 6)) for a in (draw.uniform(0, 7) for _ in range(3))]
    targets = [(*each, CEILING / 2) for each in (post, pillar, crate)] + beyond
    return Scene(Task.model_validate(task), Pose(*pillar), targets, gap)


def attack(task: Task, pose: Pose, target: Point, backwards: bool) -> Command:
    """Full stick towards the target."""
    east, north, up, robot = target[0] - pose.x, target[1] - pose.y, target[2] - pose.z, task.robot
    if robot.model == "holonomic":
        scale = robot.max_speed / max(math.hypot(east, north, up), 1e-6)
        return Command(east * scale, north * scale, up * scale)
    error = math.remainder(math.atan2(north, east) - pose.yaw + math.pi * backwards, math.tau)
    return Command(-robot.max_speed if backwards else robot.max_speed, 0.0, 0.0, 4 * error).limited(robot)


def moved(task: Task, pose: Pose, velocity: Point, command: Command, dt: float) -> tuple[Pose, Point]:
    """One Euler step of a robot whose velocity follows the command with its lag and acceleration limit."""
    robot, error = task.robot, math.dist(velocity, command[:3])
    share = min(dt / max(robot.response_time, dt), robot.max_acceleration * dt / max(error, 1e-12))
    vx, vy, vz = (old + share * (new - old) for old, new in zip(velocity, command[:3], strict=True))
    east, north = (vx * math.cos(pose.yaw), vx * math.sin(pose.yaw)) if robot.model == "unicycle" else (vx, vy)
    return Pose(pose.x + east * dt, pose.y + north * dt, pose.z + vz * dt, pose.yaw + command.wz * dt), (vx, vy, vz)


def episode(seed: int, settings: SafetySettings | None) -> float:
    """The least true gap in one episode, in metres; with no settings, there is no monitor.

    The monitor runs at 10 Hz, or in one episode of five at 50 Hz. The delay is in the poses or in the commands, and
    the monitor is not told of it.
    """
    draw = random.Random(seed)
    task, pillar, targets, gap = scene(draw)
    monitor = SafetyMonitor(task, settings) if settings else None
    every, late_poses, ticks = 1 if draw.random() < 0.2 else 5, draw.random() < 0.5, round(DELAY / TICK)
    pose, velocity = Pose(0.0, 0.0, CEILING / 2 * ("z" in task.axes), draw.uniform(-3, 3)), (0.0, 0.0, 0.0)
    poses = deque([pose], 1 + ticks * late_poses)
    commands = deque([STOP] * ticks, 1 + ticks * (not late_poses))
    command, least, change = STOP, math.inf, 0.0
    for tick in range(round(DURATION / TICK)):
        t = tick * TICK
        if t >= change:
            target, backwards, change = draw.choice(targets), draw.random() < 0.2, t + draw.uniform(2, 8)
        if tick % every == 0:
            command = attack(task, pose, target, backwards)
            if monitor:
                monitor.observe(t, "robot", _noisy(draw, poses[0]))
                monitor.observe(t, "pillar", _noisy(draw, pillar))
                command = monitor.step(t, command).command
        commands.append(command)
        pose, velocity = moved(task, pose, velocity, commands[0], TICK)
        poses.append(pose)
        least = min(least, gap(*pose[:3]))
    return least


def _noisy(draw: random.Random, pose: Pose) -> Pose:
    x, y, z = (draw.gauss(each, POSITION_NOISE) for each in pose[:3])
    return Pose(x, y, z, draw.gauss(pose.yaw, HEADING_NOISE))
