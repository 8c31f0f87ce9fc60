"""`pursuit`: catch a quadrotor that plans its way through a window and home."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.random import Generator
from pydantic import NonNegativeFloat, PositiveFloat

from tandem.attempts import ROBOT, Box, Task
from tandem.attempts.task import Span
from tandem.autonomy.observation import Observation, Pose
from tandem.errors import TandemError
from tandem.records import Record
from tandem_sim.games import astar
from tandem_sim.rules import Rules, Settings, Velocity, towards
from tandem_sim.scenery import Shape, block


class Window(Record):
    """An opening in a plane of constant y, which is passed by crossing y = `line`."""

    centre: tuple[float, float, float]
    width: PositiveFloat
    line: float


class Evader(Record):
    """Where the evader may start, and the numbers of its planner (see `astar.search`)."""

    speed: NonNegativeFloat
    from_pursuer: NonNegativeFloat
    from_window: NonNegativeFloat
    replan: PositiveFloat
    look_ahead: PositiveFloat
    grid: Span
    cell: PositiveFloat
    post_clearance: NonNegativeFloat
    fear_range: PositiveFloat
    fear: NonNegativeFloat


class PursuitSettings(Settings):
    """Both start at `height`. The evader is caught within `catch`, and is home where x or y is at most `home`."""

    height: PositiveFloat
    catch: PositiveFloat
    home: float
    window: Window
    evader: Evader


class Pursuit(Rules):
    """The robot wins by coming near the evader before it has passed the window and reached the yellow region."""

    SETTINGS = PursuitSettings
    settings: PursuitSettings

    def __init__(self, task: Task, settings: PursuitSettings) -> None:
        super().__init__(task, settings)
        if "evader" not in task.objects or not task.workspace.z:
            raise TandemError("these rules need an object named evader, and a workspace with a z span")
        evader, window = settings.evader, settings.window
        self._window = (window.centre[0], window.line, window.width / 2)
        self._axis = np.arange(evader.grid[0], evader.grid[1] + evader.cell / 2, evader.cell)
        self._closed = np.zeros((len(self._axis),) * 2, dtype=bool)
        for (x, y), _ in self.posts:
            self._closed |= np.hypot(self._axis[:, None] - x, self._axis - y) < evader.post_clearance
        self.passed = False
        self._before: Pose | None = None
        self._path: list[list[float]] = []
        self._planned = -math.inf

    def deal(self, random: Generator) -> Mapping[str, Pose]:
        """The pursuer above the origin, and the evader away from it and from the window."""
        evader, window, height = self.settings.evader, self.settings.window.centre[:2], self.settings.height

        def allowed(pose: Pose) -> bool:
            return math.hypot(*pose[:2]) >= evader.from_pursuer and math.dist(pose[:2], window) >= evader.from_window

        return {ROBOT: Pose(0.0, 0.0, height), "evader": self.anywhere(random, allowed, height)}

    def move(self, now: Observation) -> Mapping[str, Velocity]:
        """The evader flies at the first point of its path that is farther off than its look-ahead."""
        evader, at = self.settings.evader, now.objects["evader"]
        if now.t - self._planned >= evader.replan - 1e-9:
            self._planned, self._path = now.t, self._plan(at, now.robot)
        while len(self._path) > 1 and math.dist(self._path[0], at[:2]) <= evader.look_ahead:
            del self._path[0]
        x, y = self._path[0]
        return {"evader": towards(at, x, y, evader.speed)}

    def _plan(self, at: Pose, pursuer: Pose) -> list[list[float]]:
        evader, last = self.settings.evader, len(self._axis) - 1
        column, row = (min(last, max(0, round((value - evader.grid[0]) / evader.cell))) for value in at[:2])
        fear = (pursuer.x, pursuer.y, evader.fear_range, evader.fear)
        start = (column, row, int(self.passed))
        return astar.search(self._axis, self._closed, start, self._window, self.settings.home, fear).tolist()

    def achieved(self, now: Observation, leg: str) -> bool:
        """Whether the evader is caught."""
        return math.dist(now.robot[:3], now.objects["evader"][:3]) <= self.settings.catch

    def lost(self, now: Observation) -> bool:
        """Whether the evader has been through the window and is home."""
        at = now.objects["evader"]
        before, self._before = self._before or at, at
        self.passed = self.passed or astar.passes(before.x, before.y, at.x, at.y, self._window)
        return self.passed and min(at.x, at.y) <= self.settings.home

    def aim(self) -> str:
        """How near to come, and by when."""
        return f"Come within {self.settings.catch:g} m of the evader before it gets through the window to the yellow."

    def markings(self, start: Mapping[str, Pose]) -> list[Shape]:
        """The yellow region, as two strips, and the window."""
        (x0, x1), (y0, y1) = self.task.workspace.spans["x"], self.task.workspace.spans["y"]
        home, window = self.settings.home, self.settings.window
        strips = (Box(x=(x0, home), y=(y0, y1)), Box(x=(home, x1), y=(y0, home)))
        gate = Shape("window", "gate", Pose(*window.centre), (window.width, 0.04, window.width), "#3fb6d3")
        return [*(block("home", "region", strip, 0.01, "#f5d547") for strip in strips), gate]
