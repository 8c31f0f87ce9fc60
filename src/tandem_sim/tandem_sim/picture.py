"""One frame of an attempt, seen from above."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PIL import Image, ImageColor, ImageDraw, ImageFont

from tandem.attempts import ROBOT
from tandem.autonomy.observation import Pose
from tandem_sim.game import Game
from tandem_sim.scenery import Shape, beside

Point = tuple[float, float]
PAPER, FLOOR, INK = "#ffffff", "#f4f3ef", "#22252b"
REACH, AVOID = "#2e9e5b", "#e5484d"
OVERSAMPLING = 2
"""Pillow draws no smooth edges, so frames are drawn this many times too large and then reduced."""


@dataclass(frozen=True)
class Frame:
    """What to draw: each body's poses so far, the advice's regions as (outline, colour), and three texts."""

    trails: Mapping[str, Sequence[Pose]]
    regions: Sequence[tuple[Sequence[Point], str]]
    title: str
    status: str
    banner: tuple[str, str] | None


class Painter:
    """Draws frames of one scene, `width` pixels wide."""

    def __init__(self, game: Game, scenery: Sequence[Shape], width: int) -> None:
        self._game, self._width = game, width * OVERSAMPLING
        (x0, x1), (y0, y1) = game.task.workspace.spans["x"], game.task.workspace.spans["y"]
        border, self._header = 0.2, self._width // 14
        self._scale = self._width / (x1 - x0 + 2 * border)
        self._left, self._top = x0 - border, y1 + border
        self._font, self._small = (ImageFont.load_default(self._width / share) for share in (24, 34))
        height = self._header + round((y1 - y0 + 2 * border) * self._scale)
        self._background = Image.new("RGB", (self._width, height), PAPER)
        draw = ImageDraw.Draw(self._background)
        draw.rectangle([self._pixel((x0, y1)), self._pixel((x1, y0))], FLOOR)
        for shape in scenery:
            draw.polygon([self._pixel(corner) for corner in shape.polygon], shape.colour)

    def paint(self, frame: Frame) -> Image.Image:
        """The frame as a picture."""
        image = self._background.copy()
        draw, line = ImageDraw.Draw(image, "RGBA"), max(1, self._width // 200)
        for outline, colour in frame.regions:
            corners = [self._pixel(corner) for corner in outline]
            draw.polygon(corners, _faint(colour, 50))
            draw.line([*corners, corners[0]], colour, line)
        for name, trail in frame.trails.items():
            if len(trail) > 1:
                draw.line([self._pixel(pose) for pose in trail], _faint(self._game.colour(name), 130), line)
        for name, trail in frame.trails.items():
            self._body(draw, name, trail[-1], line)
        margin, middle = 0.1 * self._scale, self._header * 0.6
        draw.text((margin, middle), frame.title, INK, self._font, "lm")
        draw.text((self._width - margin, middle), frame.status, INK, self._small, "rm")
        if frame.banner:
            text, colour = frame.banner
            centre, pad = (self._width * 0.7, middle), self._header / 6
            x0, y0, x1, y1 = draw.textbbox(centre, text, self._font, "mm")
            draw.rounded_rectangle((x0 - pad, y0 - pad, x1 + pad, y1 + pad), pad, colour)
            draw.text(centre, text, PAPER, self._font, "mm")
        return image.reduce(OVERSAMPLING)

    def _body(self, draw: ImageDraw.ImageDraw, name: str, pose: Pose, line: int) -> None:
        task = self._game.task
        radius = max((task.robot if name == ROBOT else task.objects[name]).radius, 3 * line / self._scale)
        (x, y), size = self._pixel(pose), radius * self._scale
        draw.ellipse((x - size, y - size, x + size, y + size), self._game.colour(name))
        if name == ROBOT and task.robot.model == "unicycle":
            draw.line([(x, y), self._pixel(beside(pose, radius))], PAPER, 2 * line)
        elif name != ROBOT and (footprint := task.objects[name].footprint):
            beyond = beside(pose, 0.2, footprint.spans["y"][1] + 0.45)
            draw.text(self._pixel(beyond), name, INK, self._small, "mm")
        elif name != ROBOT:
            # Labels lie towards the middle of the room, clear of the walls.
            side = math.copysign(1, self._background.height / 2 - y)
            draw.text((x, y + side * (size + self._header / 3.5)), name, INK, self._small, "mm")

    def _pixel(self, point: Sequence[float]) -> Point:
        return (point[0] - self._left) * self._scale, self._header + (self._top - point[1]) * self._scale


def _faint(colour: str, opacity: int) -> tuple[int, ...]:
    return (*ImageColor.getrgb(colour), opacity)
