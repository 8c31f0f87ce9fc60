"""A 3D window in a process of its own, which mirrors a match. PyBullet's window is too slow to share with physics."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

from tandem.errors import TandemError
from tandem_sim.game import Game
from tandem_sim.match import Match


class Viewer:
    """Sends a match's state down a pipe. The window ends with the pipe, so it cannot outlive this process."""

    def __init__(self, game: Game) -> None:
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            raise TandemError("the 3D view needs a display, and DISPLAY is not set")
        reader, self._pipe = os.pipe()
        os.set_blocking(self._pipe, False)
        line = [sys.executable, "-m", "tandem_sim.worlds.mirror", str(game.path)]
        self._process = subprocess.Popen(line, stdin=reader, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(reader)
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self._process.pid, 19)

    @property
    def open(self) -> bool:
        """False once the person has closed the window, or if it could not be opened."""
        return self._process.poll() is None

    def show(self, match: Match) -> None:
        """Mirror the match as it is now. This never waits: a state that the window has no time for is dropped."""
        # A line this short is written whole or not at all.
        with contextlib.suppress(BlockingIOError, BrokenPipeError):
            os.write(self._pipe, json.dumps(state(match)).encode() + b"\n")

    def close(self) -> None:
        """Close the window."""
        if self._pipe >= 0:
            os.close(self._pipe)
            self._pipe = -1
        self._process.kill()
        self._process.wait()


def state(match: Match) -> Mapping[str, Any]:
    """What the window needs to show a match, as plain numbers."""
    now = match.observation
    return {"scene": [match.seed, match.index], "robot": now.robot, "objects": now.objects, **match.world.snapshot()}
