"""Flat coloured shapes in the world frame: what the cockpit paints, and what `markers` sends to RViz."""

from dataclasses import dataclass

Point = tuple[float, float]
Colour = tuple[int, int, int]

ADVICE: Colour = (64, 208, 150)
OPERATOR: Colour = (92, 168, 255)
CAUTION: Colour = (255, 184, 64)
DANGER: Colour = (255, 96, 96)
GOAL: Colour = (206, 150, 255)
NEUTRAL: Colour = (140, 152, 172)


def from_hex(colour: str) -> Colour:
    """A colour written as #rrggbb."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return red, green, blue


@dataclass(frozen=True)
class Shape:
    """What all shapes have. `layer` is the marker namespace; `opacity` is that of the inside, from 0 to 1."""

    layer: str
    colour: Colour
    opacity: float = 1.0
    label: str = ""


@dataclass(frozen=True, kw_only=True)
class Disc(Shape):
    """A circle round (x, y, z), in metres. A `heading`, in radians, is drawn as an arrow."""

    centre: tuple[float, float, float]
    radius: float
    heading: float | None = None


@dataclass(frozen=True, kw_only=True)
class Polygon(Shape):
    """A convex polygon on the floor, by its corners in order."""

    corners: tuple[Point, ...]

    @property
    def middle(self) -> Point:
        """The mean of the corners."""
        xs, ys = zip(*self.corners, strict=True)
        return sum(xs) / len(xs), sum(ys) / len(ys)


@dataclass(frozen=True, kw_only=True)
class Line(Shape):
    """An open line through (x, y, z) points."""

    points: tuple[tuple[float, float, float], ...]
