"""A world without forces, in scalar Python: for a handful of bodies that is several times quicker than arrays."""

import math
from collections.abc import Mapping, Sequence

from tandem.attempts import ROBOT
from tandem.autonomy.command import Command
from tandem.autonomy.observation import Pose
from tandem_sim.game import Game
from tandem_sim.rules import Velocity, Work
from tandem_sim.scenery import Shape, beside
from tandem_sim.worlds.world import World


class Drift:
    """Points whose velocities follow what is wanted with a time constant of `lag` seconds."""

    def __init__(self, lag: float) -> None:
        self._lag = lag
        self._velocities: dict[str, Velocity] = {}

    def moved(self, name: str, pose: Pose, wanted: Velocity, dt: float) -> Pose:
        """The pose after `dt`, by the exact solution of v' = (wanted - v) / lag."""
        x, y, z, yaw = pose
        u, v, w = wanted
        if self._lag:
            a, b, c = self._velocities.get(name, (0.0, 0.0, 0.0))
            left = math.exp(-dt / self._lag)
            self._velocities[name] = (u + (a - u) * left, v + (b - v) * left, w + (c - w) * left)
            coast = self._lag * (1 - left)
            x, y, z = x + (a - u) * coast, y + (b - v) * coast, z + (c - w) * coast
        return Pose(x + u * dt, y + v * dt, z + w * dt, yaw)

    def all_moved(self, poses: Mapping[str, Pose], moves: Mapping[str, Velocity], dt: float) -> dict[str, Pose]:
        """New poses, in which the bodies that want a velocity have moved."""
        return {**poses, **{name: self.moved(name, poses[name], wanted, dt) for name, wanted in moves.items()}}


class KinematicWorld(World):
    """A unicycle with limited acceleration, or a holonomic robot with a lag, that slides along walls and furniture."""

    def __init__(self, game: Game, poses: Mapping[str, Pose], scenery: Sequence[Shape]) -> None:
        super().__init__(game, poses, scenery)
        self._limits = game.task.robot
        radius, spans = self._limits.radius, game.task.workspace.spans
        inside = {axis: (low + radius, high - radius) for axis, (low, high) in spans.items()}
        self._bounds = (*inside["x"], *inside["y"], *inside.get("z", (self.robot.z, self.robot.z)))
        self._furniture = [
            (shape.centre, shape.size[0] / 2, shape.size[1] / 2, math.hypot(*shape.size[:2]) / 2 + radius)
            for shape in scenery
            if shape.kind == "furniture"
        ]
        self._drift, self._flight = Drift(game.settings.lag), Drift(self._limits.response_time)
        self._speed = 0.0

    def step(self, command: Command, moves: Mapping[str, Velocity], work: Work | None, dt: float) -> None:
        """Advance by `dt` seconds."""
        x, y, z, yaw = self.robot
        if self._limits.model == "unicycle":
            most = self._limits.max_acceleration * dt
            change = max(-most, min(most, command.vx - self._speed))
            travel, heading = (self._speed + change / 2) * dt, yaw + command.wz * dt / 2
            self._speed += change
            x, y = x + travel * math.cos(heading), y + travel * math.sin(heading)
        else:
            x, y, z, _ = self._flight.moved(ROBOT, self.robot, command[:3], dt)
        for centre, half_x, half_y, near in self._furniture:
            if math.hypot(x - centre.x, y - centre.y) < near:
                x, y = _pushed_out(x, y, self._limits.radius, centre, half_x, half_y)
        x0, x1, y0, y1, z0, z1 = self._bounds
        if not (x0 <= x <= x1 and y0 <= y <= y1 and z0 <= z <= z1):
            x, y, z = max(x0, min(x1, x)), max(y0, min(y1, y)), max(z0, min(z1, z))
        self.robot = Pose(x, y, z, math.remainder(yaw + command.wz * dt, math.tau))
        self.objects = self._drift.all_moved(self.objects, moves, dt)


def _pushed_out(x: float, y: float, radius: float, centre: Pose, half_x: float, half_y: float) -> tuple[float, float]:
    """The nearest centre at which a disc is clear of a box."""
    u, v = beside(Pose(0, 0, 0, -centre.yaw), x - centre.x, y - centre.y)[:2]
    out_u, out_v = abs(u) - half_x, abs(v) - half_y
    gap = math.hypot(max(out_u, 0), max(out_v, 0))
    if gap >= radius and gap > 0:
        return x, y
    if out_u > 0 and out_v > 0:
        out_u, out_v = out_u * radius / gap, out_v * radius / gap
    elif out_u > out_v:
        out_u = radius
    else:
        out_v = radius
    return beside(centre, math.copysign(half_x + out_u, u), math.copysign(half_y + out_v, v))[:2]
