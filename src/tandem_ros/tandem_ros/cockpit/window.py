"""The window: the scene on the left, a question under it, and the panel on the right."""

import os
from collections.abc import Sequence

import pygame

from tandem.errors import TandemError
from tandem_ros.cockpit import theme
from tandem_ros.cockpit.display import NO_DISPLAY, has_display
from tandem_ros.cockpit.overhead import Overhead
from tandem_ros.cockpit.panel import Notice, Readout, paint_panel, paint_question
from tandem_ros.shapes import Point, Shape

_SIZE, _SMALLEST = (1040, 740), (900, 620)
_GAP, _PANEL, _STRIP = 14, 360, 76


class Window:
    """It repaints only the parts that have changed. `closed` says that the person has asked to close it."""

    def __init__(self, title: str) -> None:
        if not has_display():
            raise TandemError(NO_DISPLAY)
        pygame.display.init()
        if pygame.display.get_driver() == "x11":
            # SDL would send the finished picture through OpenGL, which with no GPU costs more than painting it.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        pygame.font.init()
        pygame.joystick.init()
        self._window = pygame.Window(title, _SIZE, resizable=True)
        self._window.minimum_size = _SMALLEST
        pygame.key.stop_text_input()
        self.closed = False
        self._layout: object = None
        self._overhead: Overhead | None = None
        self._painted: dict[str, object] = {}

    def events(self) -> list[pygame.event.Event]:
        """What has happened since the last call."""
        events = pygame.event.get()
        if any(event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED) for event in events):
            self._layout = None
        self.closed |= any(event.type in (pygame.QUIT, pygame.WINDOWCLOSE) for event in events)
        return events

    def paint(self, bounds: tuple[Point, Point], shapes: Sequence[Shape], readout: Readout, question: Notice) -> None:
        """Show one frame, with the world between `bounds` in view."""
        surface = self._window.get_surface()
        inner = surface.get_rect().inflate(-2 * _GAP, -2 * _GAP)
        panel = pygame.Rect(inner.right - _PANEL, inner.top, _PANEL, inner.height)
        strip = pygame.Rect(inner.left, inner.bottom - _STRIP, inner.width - _PANEL - _GAP, _STRIP)
        if self._overhead is None or self._layout != (surface.size, bounds):
            self._layout, self._painted = (surface.size, bounds), {}
            self._overhead = Overhead(pygame.Rect(inner.topleft, (strip.width, inner.height - _STRIP - _GAP)), *bounds)
            surface.fill(theme.BACKGROUND)
        now = {"scene": shapes, "panel": readout, "strip": question}
        changed = {part for part, content in now.items() if self._painted.get(part) != content}
        self._painted = now
        if "scene" in changed:
            self._overhead.paint(surface, shapes)
        if "panel" in changed:
            surface.fill(theme.BACKGROUND, panel)
            paint_panel(surface, panel, readout)
        if "strip" in changed:
            paint_question(surface, strip, question)
        if changed:
            self._window.flip()

    def close(self) -> None:
        """Close the window."""
        pygame.quit()
