"""The scene as shapes: the room, keep-out zones, the advice's regions, the plan, the objects and the robot."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from tandem import stl
from tandem.advice.primitive import Primitive, corners, primitives
from tandem.attempts import ROBOT, Box, Task, frames
from tandem.autonomy.observation import Pose
from tandem_ros.shapes import (
    ADVICE,
    CAUTION,
    DANGER,
    GOAL,
    NEUTRAL,
    OPERATOR,
    Colour,
    Disc,
    Line,
    Point,
    Polygon,
    Shape,
)
from tandem_sim.scenery import block

_FURNITURE: Colour = (176, 141, 98)
_ROLES = {"obstacle": DANGER, "goal": GOAL, "landmark": NEUTRAL}
_VERBS = {(False, True): "reach", (True, True): "stay in", (True, False): "keep out", (False, False): "leave"}
_OPEN_FLOOR = 4.0  # metres shown round the bodies on an axis with no bounds, in steps of the same size


@dataclass
class Picture:
    """What is known of the scene. `elapsed` is the time on the clock of `motion`, the formula in force, in seconds."""

    task: Task
    poses: Mapping[str, Pose] = field(default_factory=dict)
    motion: str = ""
    elapsed: float = 0.0
    plan: Sequence[tuple[float, float, float]] = ()
    markings: Sequence[Polygon] = ()
    colours: Mapping[str, Colour] = field(default_factory=dict)

    def bounds(self) -> tuple[Point, Point]:
        """The lowest and highest corner of the workspace, or on open floor, of a box round every body."""
        spans = []
        for index, axis in enumerate("xy"):
            cells = [round(pose[index] / _OPEN_FLOOR) for pose in self.poses.values()] or [0]
            around = (min(cells) - 1) * _OPEN_FLOOR, (max(cells) + 1) * _OPEN_FLOOR
            spans.append(self.task.workspace.spans.get(axis, around))
        (x0, x1), (y0, y1) = spans
        return (x0, y0), (x1, y1)

    def shapes(self, robot: Colour = OPERATOR) -> list[Shape]:
        """Everything, from the floor upwards, with the robot in the colour given."""
        shapes = [*self.markings, *self._fixtures()]
        for formula in self.task.safety:
            shapes += self._forbidden(formula)
        if self.motion:
            shapes += self._advised()
        for name in sorted(self.task.objects.keys() & self.poses.keys()):
            shapes += self._surroundings(name)
        if len(self.plan) > 1:
            shapes.append(Line("plan", ADVICE, points=tuple(self.plan)))
        for name, thing in self.task.objects.items():
            if name in self.poses:
                shapes.append(self._body(name, self.colours.get(name, _ROLES[thing.role]), thing.radius, name))
        if ROBOT in self.poses:
            shapes.append(self._body(ROBOT, robot, self.task.robot.radius, ""))
        return shapes

    def _fixtures(self) -> Iterator[Shape]:
        (x0, y0), (x1, y1) = self.bounds()
        for name, fixture in self.task.fixtures.items():
            if fixture.box:
                box = Box(x=fixture.box.x or (x0, x1), y=fixture.box.y or (y0, y1))
                yield Polygon("scene", _FURNITURE, 0.6, name, corners=block(name, "furniture", box, 0, "").polygon)
            elif fixture.position:
                yield self._keep_out((*fixture.position, 0.0), fixture.radius)
                yield Disc("scene", NEUTRAL, centre=(*fixture.position, 0.0), radius=fixture.radius)

    def _surroundings(self, name: str) -> Iterator[Shape]:
        thing, pose = self.task.objects[name], self.poses[name]
        if thing.footprint:
            yield Polygon(
                "scene", _FURNITURE, 0.6, corners=block(name, "furniture", thing.footprint, 0, "", pose).polygon
            )
        if thing.role == "obstacle":
            yield self._keep_out(pose[:3], thing.radius)

    def _keep_out(self, centre: tuple[float, float, float], radius: float) -> Disc:
        """Where the robot's centre may not go."""
        return Disc("keep_out", DANGER, 0.1, centre=centre, radius=radius + self.task.robot.radius)

    def _body(self, name: str, colour: Colour, radius: float, label: str) -> Disc:
        pose = self.poses[name]
        if "z" in self.task.axes:
            label = f"{label} {pose.z:.1f} m up".strip()
        heading = pose.yaw if name == ROBOT else None
        return Disc("bodies", colour, 1.0, label, centre=pose[:3], radius=radius, heading=heading)

    def _forbidden(self, formula: str) -> Iterator[Polygon]:
        for region in _regions(formula):
            if not region.inside and (outline := self._outline(region)):
                yield Polygon("keep_out", DANGER, 0.15, "keep out", corners=outline)

    def _advised(self) -> Iterator[Polygon]:
        """The regions whose time has not passed, each with its countdown."""
        for region in _regions(self.motion):
            wait, left = region.start - self.elapsed, region.end - self.elapsed
            if left + region.dwell >= 0 and (outline := self._outline(region)):
                label = _VERBS[region.always, region.inside] + _countdown(wait, left)
                colour = ADVICE if region.inside else CAUTION
                yield Polygon("advice", colour, 0.12 if wait > 0 else 0.25, label, corners=outline)

    def _outline(self, primitive: Primitive) -> tuple[Point, ...]:
        """A region's part of the floor in view; empty if it has none, or its frame's pose has not come yet.

        In three dimensions it is the slice at the robot's height, without the faces that bound only the height.
        """
        _, name = primitive.pose or (ROBOT, None)
        frame = Pose(0.0, 0.0) if name is None else self.poses.get(name)
        if frame is None:
            return ()
        yaw = frame.yaw if name in self.task.objects and self.task.objects[name].oriented else 0.0
        local, offsets = np.array(primitive.region.normals), np.array(primitive.region.offsets)
        normals = np.column_stack(frames.to_world(local[:, 0], local[:, 1], 0.0, 0.0, yaw))
        offsets += normals @ frame[:2] - local[:, 2:].sum(axis=1) * (self.poses.get(ROBOT, frame).z - frame.z)
        upright = normals.any(axis=1)
        outline = corners(normals[upright], offsets[upright], *self.bounds())
        return tuple((x, y) for x, y in outline.tolist()) if len(outline) > 2 else ()


def _countdown(wait: float, left: float) -> str:
    if wait > 0:
        return f" in {wait:.1f} s"
    return f": {left:.1f} s left" if 0 <= left < math.inf else ""


@lru_cache(maxsize=64)
def _regions(formula: str) -> tuple[Primitive, ...]:
    """The parts of a formula that bound the robot's position. The rest has no picture."""
    return tuple(each for each in primitives(stl.parse(formula)) if each.pose and each.pose[0] == ROBOT)
