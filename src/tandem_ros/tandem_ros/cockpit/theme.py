"""The cockpit's colours and lettering."""

from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

import pygame

from tandem_ros.shapes import Colour

BACKGROUND: Colour = (15, 18, 25)
FLOOR: Colour = (25, 30, 41)
GRID: Colour = (36, 43, 57)
CARD: Colour = (30, 36, 49)
KEY: Colour = (56, 65, 85)
INK: Colour = (232, 236, 244)
FAINT: Colour = (150, 161, 181)


@cache
def _font(size: int, bold: bool) -> pygame.font.Font:
    # Matplotlib is a dependency and ships this face, so the window looks alike on a robot with no fonts installed.
    name = f"matplotlib/mpl-data/fonts/ttf/DejaVuSans{'-Bold' if bold else ''}.ttf"
    shipped = Path(str(distribution("matplotlib").locate_file(name)))
    return pygame.font.Font(shipped if shipped.exists() else None, size)


@lru_cache(maxsize=512)
def text(words: str, size: int = 14, colour: Colour = INK, bold: bool = False, width: int = 0) -> pygame.Surface:
    """`words` as a picture, wrapped at `width` pixels if that is not 0."""
    return _font(size, bold).render(words.replace("\0", ""), True, colour, None, width)


def blend(colour: Colour, ground: Colour, share: float) -> Colour:
    """`share` of `colour` over `ground`."""
    red, green, blue = (round(share * top + (1 - share) * under) for top, under in zip(colour, ground, strict=True))
    return red, green, blue
