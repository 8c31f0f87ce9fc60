"""The cockpit window: painting and input devices."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
# SDL would turn SIGINT and SIGTERM into window events; the node handles them itself.
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
