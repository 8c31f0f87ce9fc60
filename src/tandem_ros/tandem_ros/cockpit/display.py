"""Finding out whether a window can be opened."""

import os
import sys

NO_DISPLAY = "no window can be opened here: DISPLAY and WAYLAND_DISPLAY name no working display (over ssh, add -X)"


def has_display() -> bool:
    """Whether SDL finds a real screen. With none, it would quietly paint into memory."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return False
    import pygame

    try:
        pygame.display.init()
        return pygame.display.get_driver() not in ("offscreen", "dummy", "evdev")
    except pygame.error:
        return False
    finally:
        pygame.display.quit()
