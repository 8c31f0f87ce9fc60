"""Everything that the robot must keep clear of, as the shapes that the rollout kernels read."""

import math
from typing import NamedTuple

import numpy as np

from tandem.attempts import Box, Task
from tandem.autonomy.observation import Pose
from tandem.autonomy.rollout import SHAPE
from tandem.autonomy.settings import SafetySettings
from tandem.autonomy.tracker import Tracker

FAR = 1e7
"""Metres that stand for no bound, small enough to leave positions exact to a hundredth of a micrometre."""

FLOOR = "the floor"
SIDES = {"x": ("the workspace's low x edge", "the workspace's high x edge"),
         "y": ("the workspace's low y edge", "the workspace's high y edge"),
         "z": (FLOOR, "the ceiling")}  # fmt: skip
# Seconds for which an obstacle is thought able to go as fast as it went: its average speed dips whenever it turns.
SPEED_MEMORY = 20.0
# The share of the robot's top speed up to which it can outrun a chaser.
OUTRUN = 0.6
ORIGIN = Pose(0.0, 0.0)


class Solid(NamedTuple):
    """A rounded box in the frame of the tracked `body`, or of the world if that is empty."""

    name: str
    centre: tuple[float, ...]
    half: tuple[float, ...]
    radius: float = 0.0
    body: str = ""
    moving: bool = False
    oriented: bool = False


def _column(name: str, x: float, y: float, radius: float) -> Solid:
    return Solid(name, (x, y, 0.0), (0.0, 0.0, FAR), radius)


def _box(name: str, spans: dict[str, tuple[float, float]], radius: float = 0.0) -> Solid:
    bounds = [spans.get(axis, (-FAR, FAR)) for axis in "xyz"]
    return Solid(name, tuple((a + b) / 2 for a, b in bounds), tuple((b - a) / 2 for a, b in bounds), radius)


def solids(task: Task) -> list[Solid]:
    """The task's obstacles, footprints, fixtures and workspace edges. Discs reach from floor to ceiling."""

    def spans(box: Box, axes: tuple[str, ...]) -> dict[str, tuple[float, float]]:
        return {axis: span for axis, span in box.spans.items() if axis in axes}

    found = []
    for name, thing in task.objects.items():
        if thing.role == "obstacle":
            found.append(_column(name, 0.0, 0.0, thing.radius)._replace(body=name, moving=thing.moving))
        if thing.footprint:
            footprint = _box(f"{name}'s footprint", spans(thing.footprint, task.axes))
            found.append(footprint._replace(body=name, moving=thing.moving, oriented=thing.oriented))
    for name, fixture in task.fixtures.items():
        if fixture.position:
            found.append(_column(name, *fixture.position, fixture.radius))
        elif fixture.box:
            found.append(_box(name, spans(fixture.box, ("x", "y")), fixture.radius))
    for axis, (low, high) in task.workspace.spans.items():
        below, above = SIDES[axis]
        found += [_box(below, {axis: (-FAR, low)}), _box(above, {axis: (high, FAR)})]
    return found


class Surroundings:
    """`shapes` holds one row for each of `solids`, and `place` brings the tracked ones up to date."""

    def __init__(self, task: Task, settings: SafetySettings, floor: bool = True) -> None:
        self.solids = [solid for solid in solids(task) if floor or solid.name != FLOOR]
        self.shapes = np.zeros(len(self.solids), SHAPE)
        self._growth, self._outrun = settings.margin_growth, OUTRUN * task.robot.max_speed * settings.evade
        self._placed: list[Pose | None] = [None] * len(self.solids)
        self._speeds, self._t = [0.0] * len(self.solids), -math.inf
        self._tracked = [(index, solid) for index, solid in enumerate(self.solids) if solid.body]
        for index, solid in enumerate(self.solids):
            self._put(index, solid, ORIGIN, 0.0, 0.0, 0.0)

    def place(self, t: float, tracker: Tracker) -> None:
        """Put each tracked shape where it is at time `t`.

        A moving one is expected to keep its velocity. With `evade` it may instead turn any way at the same speed,
        since a robot that flees cannot count on not being followed. Against one too fast to outrun no place would
        then be safe, so only a part of its speed may turn.
        """
        kept, self._t = math.exp(min(0.0, self._t - t) / SPEED_MEMORY), t
        for index, solid in self._tracked:
            pose = tracker.pose(solid.body)
            if solid.moving:
                vx, vy, _ = tracker.velocity(solid.body)
                pose = Pose(*tracker.position(solid.body, t), pose.yaw)
                speed = self._speeds[index] = max(math.hypot(vx, vy), self._speeds[index] * kept, 1e-9)
                turning = min(speed, max(2 * self._outrun - speed, self._outrun / 3))
                straight = 1 - turning / speed
                self._put(index, solid, pose, straight * vx, straight * vy, turning + self._growth)
            elif pose != self._placed[index]:
                self._placed[index] = pose
                self._put(index, solid, pose, 0.0, 0.0, 0.0)

    def _put(self, index: int, solid: Solid, pose: Pose, vx: float, vy: float, growth: float) -> None:
        cos, sin = (math.cos(pose.yaw), math.sin(pose.yaw)) if solid.oriented else (1.0, 0.0)
        x, y, z = solid.centre
        centre = (pose.x + cos * x - sin * y, pose.y + sin * x + cos * y, pose.z + z)
        self.shapes[index] = (*centre, cos, sin, vx, vy, growth, *solid.half, solid.radius, solid.moving)
