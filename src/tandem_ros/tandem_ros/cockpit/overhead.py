"""The scene from above: x to the right and y up."""

import math
from collections.abc import Iterable, Sequence

import pygame

from tandem_ros.cockpit import theme
from tandem_ros.shapes import NEUTRAL, Disc, Line, Point, Polygon, Shape

_SMALLEST_DISC = 5  # pixels
_FARTHEST = 20_000  # pixels; a wild pose must not overflow SDL's integers


class Overhead:
    """Paints shapes into `area` of a window, which shows the world from `low` to `high` (metres)."""

    def __init__(self, area: pygame.Rect, low: Point, high: Point) -> None:
        span = pygame.Vector2(high) - low
        self._scale = min(area.width / span.x, area.height / span.y)
        self._low, self._high = low, high
        self.area = pygame.Rect((0, 0), span * self._scale)
        self.area.center = area.center
        self._floor = self._paint_floor()

    def pixel(self, point: Sequence[float]) -> pygame.Vector2:
        """Where a world point lies, in pixels from the top left corner of `area`."""
        x, y = (point[0] - self._low[0]) * self._scale, (self._high[1] - point[1]) * self._scale
        return pygame.Vector2(*(pygame.math.clamp(each, -_FARTHEST, _FARTHEST) for each in (x, y)))

    def paint(self, window: pygame.Surface, shapes: Iterable[Shape]) -> None:
        """Paint the floor, the shapes in order, and their labels on top."""
        canvas = window.subsurface(self.area)
        canvas.blit(self._floor)
        labels = []
        for shape in shapes:
            anchor = self._paint_shape(canvas, shape)
            if shape.label:
                labels.append((shape, anchor))
        _paint_labels(canvas, labels)
        pygame.draw.rect(window, NEUTRAL, self.area.inflate(4, 4), width=2, border_radius=3)

    def _paint_floor(self) -> pygame.Surface:
        floor = pygame.Surface(self.area.size)
        floor.fill(theme.FLOOR)
        step = 10.0 ** math.ceil(math.log10(30 / self._scale))
        for axis in (0, 1):
            for count in range(math.ceil(self._low[axis] / step), math.floor(self._high[axis] / step) + 1):
                at = self.pixel((count * step, count * step))[axis]
                ends = ((at, 0), (at, self.area.height)) if axis == 0 else ((0, at), (self.area.width, at))
                pygame.draw.line(floor, theme.GRID, *ends)
        legend = theme.text(f"x →   y ↑   grid {step:g} m", 11, theme.FAINT)
        floor.blit(legend, legend.get_rect(bottomleft=(8, self.area.height - 6)))
        return floor

    def _paint_shape(self, canvas: pygame.Surface, shape: Shape) -> pygame.Vector2:
        """Paint one shape, and return where its label belongs."""
        if isinstance(shape, Disc):
            return self._paint_disc(canvas, shape)
        if isinstance(shape, Polygon):
            return self._paint_polygon(canvas, shape)
        assert isinstance(shape, Line)
        points = [self.pixel(point) for point in shape.points]
        colour = theme.blend(shape.colour, theme.FLOOR, shape.opacity)
        for shift in ((0, 0), (1, 0), (0, 1)):
            pygame.draw.aalines(canvas, colour, False, [point + shift for point in points])
        return points[-1]

    def _paint_disc(self, canvas: pygame.Surface, disc: Disc) -> pygame.Vector2:
        centre = self.pixel(disc.centre)
        radius = pygame.math.clamp(disc.radius * self._scale, _SMALLEST_DISC, self.area.width)
        if disc.opacity < 1:
            glass = pygame.Surface((2 * radius + 2, 2 * radius + 2), pygame.SRCALPHA)
            pygame.draw.circle(glass, (*disc.colour, round(255 * disc.opacity)), (radius + 1, radius + 1), radius)
            canvas.blit(glass, centre - (radius + 1, radius + 1))
        pygame.draw.aacircle(canvas, disc.colour, centre, radius, width=0 if disc.opacity == 1 else 1)
        if disc.heading is not None:
            ahead = pygame.Vector2(radius, 0).rotate_rad(-disc.heading)
            arrow = [
                centre + ahead.rotate(turn) * size for turn, size in ((0, 0.95), (145, 0.7), (180, 0.35), (215, 0.7))
            ]
            pygame.draw.polygon(canvas, theme.BACKGROUND, arrow)
            pygame.draw.aalines(canvas, theme.BACKGROUND, True, arrow)
        return centre + pygame.Vector2(0, radius + 12)

    def _paint_polygon(self, canvas: pygame.Surface, polygon: Polygon) -> pygame.Vector2:
        corners = [self.pixel(corner) for corner in polygon.corners]
        box = pygame.Rect(corners[0], (1, 1)).unionall([(corner, (1, 1)) for corner in corners]).clip(canvas.get_rect())
        glass = pygame.Surface(box.size, pygame.SRCALPHA)
        inside = (*polygon.colour, round(255 * polygon.opacity))
        pygame.draw.polygon(glass, inside, [corner - box.topleft for corner in corners])
        canvas.blit(glass, box)
        pygame.draw.aalines(canvas, polygon.colour, True, corners)
        # A label would hide a small region, so it goes above.
        return pygame.Vector2(box.centerx, box.top - 12) if box.height < 200 else self.pixel(polygon.middle)


def _paint_labels(canvas: pygame.Surface, labels: Sequence[tuple[Shape, pygame.Vector2]]) -> None:
    """Labels stay inside the picture, and step aside rather than cover each other."""
    taken: list[pygame.Rect] = []
    for shape, anchor in labels:
        words = theme.text(shape.label, 12, shape.colour, bold=shape.layer == "advice")
        wanted = words.get_rect(center=anchor).inflate(10, 4)
        places = [wanted.move(0, rows * (wanted.height + 2)).clamp(canvas.get_rect()) for rows in (0, 1, -1, 2, -2)]
        place = next((each for each in places if each.collidelist(taken) < 0), places[0])
        taken.append(place)
        pygame.draw.rect(canvas, theme.BACKGROUND, place, border_radius=6)
        canvas.blit(words, words.get_rect(center=place.center))
