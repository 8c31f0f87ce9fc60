"""The rules of tag.yaml. Walls, collisions, the clock, the operator and both worlds come with `Rules`."""

import math

from tandem.autonomy.observation import Pose
from tandem_sim import Rules, Settings


class TagSettings(Settings):
    guard_speed: float


class Tag(Rules):
    SETTINGS = TagSettings
    direction = 1

    def deal(self, random):
        dock, guard = Pose(3.3, random.uniform(-2, 2)), Pose(1.5, random.uniform(-2, 2))
        return {"robot": Pose(-3.3, 0), "dock": dock, "guard": guard}

    def move(self, now):
        y = now.objects["guard"].y
        if abs(y) > 2.2:
            self.direction = -math.copysign(1, y)
        return {"guard": (0, self.direction * self.settings.guard_speed, 0)}

    def achieved(self, now, leg):
        return math.dist(now.robot[:2], now.objects["dock"][:2]) < 0.4
