"""The cockpit's words: the clock and score, who is driving, the advice, the keys, and any question."""

from collections.abc import Sequence
from dataclasses import dataclass

import pygame

from tandem_ros.cockpit import theme
from tandem_ros.shapes import ADVICE, CAUTION, NEUTRAL, OPERATOR, Colour

Keys = Sequence[tuple[str, str]]
"""Pairs of a key's name and what it does."""

_PAD = 12
_ROW = 23


@dataclass(frozen=True)
class Notice:
    """A headline, some detail, and the keys that answer it."""

    title: str
    detail: str = ""
    colour: Colour = NEUTRAL
    keys: Keys = ()


@dataclass(frozen=True)
class Readout:
    """All that the side panel says. `elapsed` and `duration` are the attempt's, in seconds."""

    title: str
    score: str
    stage: str
    elapsed: float
    duration: float
    driver: Notice
    advice: Notice
    device: str
    keys: Keys
    deadman: bool


def paint_panel(window: pygame.Surface, area: pygame.Rect, readout: Readout) -> None:
    """Paint the side panel into `area`. The advice gets the height that the other cards leave."""
    keys = pygame.Rect(area.left, 0, area.width, 46 + _ROW * len(readout.keys))
    keys.bottom = area.bottom
    clock = pygame.Rect(area.topleft, (area.width, 96))
    driver = pygame.Rect(area.left, clock.bottom + 10, area.width, 104)
    advice = pygame.Rect(area.left, driver.bottom + 10, area.width, max(0, keys.top - driver.bottom - 20))
    _paint_clock(window, clock, readout)
    _paint_card(window, driver, "WHO IS DRIVING", readout.driver, 22)
    _paint_card(window, advice, "ADVICE", readout.advice, 15)
    _paint_keys(window, keys, readout)


def paint_question(window: pygame.Surface, area: pygame.Rect, notice: Notice) -> None:
    """Paint a notice and its keys across `area`, the strip under the scene."""
    pygame.draw.rect(window, theme.blend(notice.colour, theme.CARD, 0.12), area, border_radius=10)
    left = area.left + _PAD + 4
    title = window.blit(theme.text(notice.title, 17, notice.colour, bold=True), (left, area.top + 10))
    room = area.right - title.right - 2 * _PAD
    detail = theme.text(notice.detail, 13, theme.INK, width=max(room, 1))
    window.blit(detail, (title.right + _PAD, area.top + (13 if detail.get_height() < 20 else 6)), (0, 0, room, 34))
    for name, meaning in notice.keys:
        cap = _paint_cap(window, name, (left, area.bottom - 31))
        left = window.blit(theme.text(meaning, 13), (cap.right + 7, cap.top + 2)).right + 20


def _paint_clock(window: pygame.Surface, area: pygame.Rect, readout: Readout) -> None:
    pygame.draw.rect(window, theme.CARD, area, border_radius=10)
    inner = area.inflate(-2 * _PAD, -2 * _PAD)
    window.blit(theme.text(readout.title, 20, bold=True), inner.topleft)
    score = theme.text(readout.score, 14)
    window.blit(score, score.get_rect(topright=(inner.right, inner.top + 5)))
    window.blit(theme.text(readout.stage, 13, theme.FAINT), (inner.left, inner.top + 38))
    time = theme.text(f"{readout.elapsed:.1f} / {readout.duration:g} s", 14)
    window.blit(time, time.get_rect(topright=(inner.right, inner.top + 37)))
    bar = pygame.Rect(inner.left, inner.bottom - 8, inner.width, 8)
    pygame.draw.rect(window, theme.KEY, bar, border_radius=4)
    share = pygame.math.clamp(readout.elapsed / readout.duration, 0, 1)
    bar.width = round(bar.width * share)
    pygame.draw.rect(window, CAUTION if share > 0.8 else OPERATOR, bar, border_radius=4)


def _paint_card(window: pygame.Surface, area: pygame.Rect, heading: str, notice: Notice, size: int) -> None:
    pygame.draw.rect(window, theme.blend(notice.colour, theme.CARD, 0.1), area, border_radius=10)
    inner = area.inflate(-2 * _PAD, -_PAD)
    window.set_clip(inner)
    above = window.blit(theme.text(heading, 11, theme.FAINT, bold=True), (inner.left, inner.top + 4))
    above = window.blit(
        theme.text(notice.title, size, notice.colour, True, inner.width), (inner.left, above.bottom + 4)
    )
    sizes = (theme.text(notice.detail, each, width=inner.width) for each in (16, 14, 12, 10))
    room = inner.bottom - above.bottom - 4
    detail = next((each for each in sizes if each.get_height() <= room), None)
    window.blit(detail or theme.text(notice.detail, 10, width=inner.width), (inner.left, above.bottom + 4))
    window.set_clip(None)


def _paint_keys(window: pygame.Surface, area: pygame.Rect, readout: Readout) -> None:
    """The first key is the deadman, and lights up while it is held."""
    pygame.draw.rect(window, theme.CARD, area, border_radius=10)
    window.set_clip(area.inflate(-_PAD, 0))
    window.blit(theme.text(readout.device, 11, theme.FAINT, bold=True), (area.left + _PAD, area.top + 10))
    for row, (name, meaning) in enumerate(readout.keys):
        top = area.top + 34 + row * _ROW
        _paint_cap(window, name, (area.left + _PAD, top), lit=row == 0 and readout.deadman)
        window.blit(theme.text(meaning, 13), (area.left + 136, top + 2))
    window.set_clip(None)


def _paint_cap(window: pygame.Surface, name: str, corner: tuple[int, int], lit: bool = False) -> pygame.Rect:
    letters = theme.text(name, 12, theme.BACKGROUND if lit else theme.INK, bold=True)
    cap = pygame.Rect(corner, (letters.get_width() + 14, 20))
    pygame.draw.rect(window, ADVICE if lit else theme.KEY, cap, border_radius=5)
    window.blit(letters, letters.get_rect(center=cap.center))
    return cap
