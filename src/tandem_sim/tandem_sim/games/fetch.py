"""`fetch` and `deliver`: carry a bottle across a room in which two chasers head for the robot."""

import math
from collections.abc import Mapping

from numpy.random import Generator
from pydantic import NonNegativeFloat, PositiveFloat

from tandem.attempts import ROBOT, Task
from tandem.autonomy.observation import Observation, Pose
from tandem.errors import TandemError
from tandem.records import Record
from tandem_sim.rules import Rules, Settings, Velocity, Work, towards
from tandem_sim.scenery import beside


class Chasers(Record):
    """Their speeds, how far from the robot and each other they start, and how near `fast` steps round `slow`."""

    fast_speed: NonNegativeFloat
    slow_speed: NonNegativeFloat
    from_robot: NonNegativeFloat
    apart: NonNegativeFloat
    side_step: NonNegativeFloat


class Grasp(Record):
    """The base stays within `reach` and under `speed` for `seconds`. The operator aims `stand_off` in front."""

    reach: PositiveFloat
    speed: PositiveFloat
    seconds: PositiveFloat
    stand_off: NonNegativeFloat


class FetchSettings(Settings):
    """`furniture_offset` is how far along its wall the shelf or the table may be from the middle."""

    furniture_offset: NonNegativeFloat
    chasers: Chasers
    grasp: Grasp


class Fetch(Rules):
    """A leg whose goal is `bottle` grasps it, and one whose goal is `target` places it.

    The object `bottle` is the bottle's place on the shelf, so that its frame and footprint stay when it is carried off.
    """

    SETTINGS = FetchSettings
    LOAD = "bottle"
    settings: FetchSettings

    def __init__(self, task: Task, settings: FetchSettings) -> None:
        super().__init__(task, settings)
        if not {"bottle", "target", "fast", "slow"} <= set(task.objects) or None in self.goals.values():
            raise TandemError("objects: these rules need bottle, target, fast and slow, and a goal for each leg")
        self._before: Observation | None = None
        self._still = 0.0

    def deal(self, random: Generator) -> Mapping[str, Pose]:
        """The robot at the origin, the furniture against opposite walls, and the chasers well away."""
        robot = Pose(0.0, 0.0, 0.0, random.uniform(-math.pi, math.pi))
        wall = int(random.integers(4))
        bottle, target = self._against("bottle", wall, random), self._against("target", (wall + 2) % 4, random)
        chasers = self.settings.chasers

        def away(pose: Pose) -> bool:
            return math.hypot(pose.x, pose.y) >= chasers.from_robot

        fast = self.anywhere(random, away)
        slow = self.anywhere(random, lambda pose: away(pose) and math.dist(pose[:2], fast[:2]) >= chasers.apart)
        return {ROBOT: robot, "bottle": bottle, "target": target, "fast": fast, "slow": slow}

    def _against(self, name: str, wall: int, random: Generator) -> Pose:
        (x0, x1), (y0, y1) = self.task.workspace.spans["x"], self.task.workspace.spans["y"]
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        middle = (Pose(x0, y), Pose(x, y0, 0, math.pi / 2), Pose(x1, y, 0, math.pi), Pose(x, y1, 0, -math.pi / 2))[wall]
        footprint = self.task.objects[name].footprint
        depth = -footprint.spans["x"][0] if footprint else 0.0
        return beside(middle, depth, random.uniform(-1, 1) * self.settings.furniture_offset)

    def move(self, now: Observation) -> Mapping[str, Velocity]:
        """Both chasers head for the robot, but `fast` steps sideways while `slow` is close ahead of it."""
        chasers, robot, fast, slow = self.settings.chasers, now.robot, now.objects["fast"], now.objects["slow"]
        x, y = robot.x - fast.x, robot.y - fast.y
        across_x, across_y = slow.x - fast.x, slow.y - fast.y
        if math.hypot(across_x, across_y) < chasers.side_step and across_x * x + across_y * y > 0:
            x, y = (-across_y, across_x) if across_x * y - across_y * x >= 0 else (across_y, -across_x)
        return {
            "fast": towards(fast, fast.x + x, fast.y + y, chasers.fast_speed),
            "slow": towards(slow, robot.x, robot.y, chasers.slow_speed),
        }

    def achieved(self, now: Observation, leg: str) -> bool:
        """Whether the base has stood within reach of the leg's goal for long enough, without a break."""
        before, self._before = self._before or now, now
        grasp, at, elapsed = self.settings.grasp, self.goals[leg], now.t - before.t
        if not (at and self.in_reach(now, leg) and math.dist(now.robot[:2], before.robot[:2]) < grasp.speed * elapsed):
            self._still, self.work = 0.0, None
            return False
        self._still += elapsed
        progress = min(1.0, self._still / grasp.seconds + 1e-9)
        self.work = Work("grasp" if at == self.LOAD else "place", at, progress)
        return progress == 1.0

    def goal(self, seen: Observation, leg: str) -> Pose:
        """The point in front of the bottle or the target."""
        return beside(super().goal(seen, leg), self.settings.grasp.stand_off)

    def aim(self) -> str:
        """Where to stop, and for how long."""
        grasp, stops = self.settings.grasp, ", then of the ".join(map(str, dict.fromkeys(self.goals.values())))
        return f"Stand still for {grasp.seconds:g} s within {grasp.reach:g} m of the {stops}. Touch neither chaser."

    def in_reach(self, seen: Observation, leg: str) -> bool:
        """Whether the arm can reach the bottle or the target."""
        return math.dist(seen.robot[:2], super().goal(seen, leg)[:2]) <= self.settings.grasp.reach
