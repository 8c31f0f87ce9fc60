"""What stands still in a scene, as data for worlds to build and views to draw."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from tandem.attempts import Box, Task
from tandem.autonomy.observation import Pose

Kind = Literal["wall", "furniture", "post", "region", "gate"]
WALL_THICKNESS = 0.1
FURNITURE_HEIGHT = 0.65


@dataclass(frozen=True)
class Shape:
    """An upright box, or a cylinder if it is a `post`, with its `size` (x, y, z) about its `centre`. Metres.

    A `wall` or `furniture` blocks the robot, touching a `post` is a collision, and a `region` or `gate` is only drawn.
    """

    name: str
    kind: Kind
    centre: Pose
    size: tuple[float, float, float]
    colour: str

    @property
    def polygon(self) -> tuple[tuple[float, float], ...]:
        """The outline seen from above, anticlockwise, in the world frame."""
        if self.kind == "post":
            unit = [(math.cos(k * math.tau / 16), math.sin(k * math.tau / 16)) for k in range(16)]
        else:
            unit = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        return tuple(beside(self.centre, u * self.size[0] / 2, v * self.size[1] / 2)[:2] for u, v in unit)


def beside(frame: Pose, ahead: float, left: float = 0.0) -> Pose:
    """The pose at an offset in a frame, with the frame's height and heading."""
    cos, sin = math.cos(frame.yaw), math.sin(frame.yaw)
    return Pose(frame.x + cos * ahead - sin * left, frame.y + sin * ahead + cos * left, frame.z, frame.yaw)


def block(name: str, kind: Kind, box: Box, height: float, colour: str, frame: Pose | None = None) -> Shape:
    """A shape that stands on the floor and fills the x and y spans of `box`, given in `frame` or the world."""
    (x0, x1), (y0, y1) = box.spans["x"], box.spans["y"]
    centre = beside(frame or Pose(0, 0), (x0 + x1) / 2, (y0 + y1) / 2)._replace(z=height / 2)
    return Shape(name, kind, centre, (x1 - x0, y1 - y0, height), colour)


def task_scenery(task: Task, objects: Mapping[str, Pose]) -> list[Shape]:
    """The walls round a task's workspace, its fixtures, and the footprints of the objects that stand still."""
    room = task.workspace.spans
    (x0, x1), (y0, y1), thick = room["x"], room["y"], WALL_THICKNESS
    height = room["z"][1] if "z" in room else 1.0
    walls = [Box(x=(x0 - thick, x1 + thick), y=y) for y in ((y0 - thick, y0), (y1, y1 + thick))]
    walls += [Box(x=x, y=(y0, y1)) for x in ((x0 - thick, x0), (x1, x1 + thick))]
    shapes = [block("wall", "wall", box, 0.3, "#565b66") for box in walls]
    for name, fixture in task.fixtures.items():
        if fixture.box:
            shapes.append(block(name, "furniture", Box(**room | fixture.box.spans), height, "#b08d62"))
        elif fixture.position:
            width = 2 * fixture.radius
            shapes.append(Shape(name, "post", Pose(*fixture.position, height / 2), (width, width, height), "#565b66"))
    for name, thing in task.objects.items():
        if thing.footprint and not thing.moving:
            shapes.append(block(name, "furniture", thing.footprint, FURNITURE_HEIGHT, "#b08d62", objects[name]))
    return shapes
