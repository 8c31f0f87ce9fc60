"""What every plan must respect besides its formula: the robot's limits, the walls and the obstacles.

The trees here have one variable for each axis, and their "samples" are the rows of `Layout`. Between two knots the
path is a parabola, which lies in the triangle of its ends and a control point; keeping all three on the safe side of
one plane keeps the robot clear between the knots as well as at them.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tandem.attempts import Box, Task
from tandem.autonomy.controller.scene import Scene
from tandem.autonomy.controller.trajectory import Knots, Trajectory
from tandem.autonomy.settings import SafetySettings
from tandem.planning.tree import AND, LEAF, OR, Tree, inequalities

FORESIGHT = 3.0
"""Seconds for which a moving obstacle's observed velocity is believed."""
STANDING = 0.1
"""Below this many m/s an obstacle is expected to stay after that. A plan would otherwise wait for it to vanish."""
CLEARANCE, DOUBT = 0.1, 0.25
"""The gap wanted beyond the safety monitor's: this many seconds at the robot's top speed (half as many for what
stands still), plus this share of the way that an obstacle is predicted to have moved."""

_SIDES = 12


@dataclass(frozen=True, eq=False)
class Layout:
    """The vectors that guards constrain, as rows: path points (knots and control points in turn), velocities at the
    knots, and accelerations. Each row is `lead * position + drift * velocity + gain @ inputs`."""

    knots: Knots

    @cached_property
    def times(self) -> np.ndarray:
        """Of the path points."""
        return np.interp(np.arange(2 * len(self.knots.times) - 1) / 2, range(len(self.knots.times)), self.knots.times)

    @cached_property
    def velocities(self) -> np.ndarray:
        """The rows of the velocities at each knot after the first."""
        return len(self.times) + np.arange(len(self.knots.lengths))

    @cached_property
    def gain(self) -> np.ndarray:
        """(rows, intervals)."""
        knots = self.knots
        path = np.empty((len(self.times), len(knots.lengths)))
        path[::2] = knots.position_gain(knots.times)
        path[1::2] = path[:-1:2] + knots.velocity_gain[:-1] * knots.lengths[:, None] / 2
        return np.vstack([path, knots.velocity_gain[1:], np.diag(knots.scale)])

    def free(self, position: np.ndarray, velocity: np.ndarray) -> np.ndarray:
        """Each row with no acceleration: (rows, axes)."""
        rows = np.zeros((len(self.gain), len(position)))
        rows[: len(self.times)] = position + self.times[:, None] * velocity
        rows[self.velocities] = velocity
        return rows


layout = lru_cache(maxsize=256)(Layout)


def _ring(count: int, elevation: float) -> np.ndarray:
    angles = np.arange(count) * math.tau / count
    flat = math.cos(elevation)
    return np.stack([flat * np.cos(angles), flat * np.sin(angles), np.full(count, math.sin(elevation))], axis=1)


@lru_cache(maxsize=256)
def _limits(rows: Layout, axes: int) -> Tree:
    """Unit balls for each velocity, then each acceleration, as polytopes whose corners stand out by 2% (4% in 3D)."""
    rings = [(16, 0), *((count, sign * tilt) for count, tilt in ((16, 1), (12, 2), (6, 3), (1, 4)) for sign in (1, -1))]
    normals = np.vstack([_ring(count, tilt * math.pi / 8) for count, tilt in rings[: 1 if axes == 2 else None]])
    step = np.repeat(np.arange(len(rows.times), len(rows.gain)), len(normals))
    return inequalities(step, -np.tile(normals[:, :axes], (2 * len(rows.velocities), 1)), np.ones(len(step)))


def limits(rows: Layout, axes: int, speed: float, acceleration: float) -> Tree:
    """The robot's speed and acceleration, in any direction."""
    tree = _limits(rows, axes)
    return tree._replace(constant=np.where(tree.step < len(rows.times) + len(rows.velocities), speed, acceleration))


def heading(rows: Layout, axes: int, yaw: float, turn_rate: float) -> Tree:
    """A wheeled base moves only where it can have turned to, for as long as that is a convex set."""
    step, normals = [], []
    for row, time in zip(rows.velocities.tolist(), rows.knots.times[1:].tolist(), strict=True):
        if (spare := math.pi / 2 - turn_rate * time) < 0:
            break
        step += [row, row]
        normals += [[math.cos(yaw + side), math.sin(yaw + side), 0.0] for side in (spare, -spare)]
    return inequalities(np.array(step, np.int64), np.array(normals).reshape(-1, 3)[:, :axes], np.zeros(len(step)))


@dataclass(frozen=True)
class Surroundings:
    """The planes that bound the free space at one instant.

    The robot's centre `p` is clear of a wall if `normal @ p >= offset`, and of an obstacle, `t` seconds on, if for
    some face `normal @ p >= offset + rate * t`. Shapes: (walls, axes), (walls,), then (obstacles, faces, axes),
    (obstacles, faces) twice, and each obstacle's speed.
    """

    wall_normals: np.ndarray
    wall_offsets: np.ndarray
    normals: np.ndarray
    offsets: np.ndarray
    rates: np.ndarray
    speeds: np.ndarray
    moving: np.ndarray
    task: Task
    safety: SafetySettings

    def _gaps(self, share: float, times: np.ndarray) -> tuple[float, np.ndarray]:
        """`share` of the gap wanted from a wall, and from each obstacle at each time."""
        spare = share * CLEARANCE * self.task.robot.max_speed / 2
        still = min(1.0, 2 * share) * self.safety.margin + spare
        berth = min(1.0, 2 * share) * self.safety.berth(self.task.robot) + spare
        return still, still + berth * self.moving[:, None] + share * DOUBT * self.speeds[:, None] * times

    def trees(self, rows: Layout, position: np.ndarray, share: float) -> list[Tree]:
        """Keeping `share` of the wanted gaps. A gap that is smaller now has to open only gradually."""
        robot, times = self.task.robot, rows.times
        opening = 0.02 * robot.max_acceleration * np.maximum(times - times[2], 0.0) ** 2 - 1e-6
        believed = np.minimum(times, FORESIGHT)
        gap, wanted = self._gaps(share, believed)
        now = self.wall_normals @ position - self.wall_offsets
        needed = self.wall_offsets[:, None] + np.minimum(gap, now[:, None] + opening[1:])
        step = np.tile(np.arange(1, len(times)), len(now))
        trees = [inequalities(step, np.repeat(self.wall_normals, len(times) - 1, axis=0), -needed.ravel())]
        if len(self.offsets):
            now = (self.normals @ position - self.offsets).max(axis=1)
            gaps = np.minimum(wanted, now[:, None] + opening)
            gaps[(self.moving & (self.speeds > STANDING))[:, None] & (times > FORESIGHT)] = -1e9
            trees.append(self._obstacles(len(times), gaps, believed))
        return trees

    def _obstacles(self, points: int, gaps: np.ndarray, times: np.ndarray) -> Tree:
        count, faces, axes = self.normals.shape
        kind, first, children, step = _choice_of_faces(count, faces, points)
        coefficients, constant = np.zeros((len(kind), axes)), np.zeros(len(kind))
        leaves = count * faces * points
        coefficients[:leaves] = np.repeat(self.normals.reshape(-1, axes), points, axis=0)
        constant[:leaves] = -(self.offsets[..., None] + self.rates[..., None] * times + gaps[:, None]).ravel()
        return Tree(kind, first, children, step, coefficients, constant)

    def spare(self, plan: Trajectory, t: float, seconds: float, share: float) -> float:
        """By how much the next `seconds` of `plan` exceed `share` of the gap wanted from moving obstacles."""
        if not self.moving.any():
            return math.inf
        times = np.arange(0.1, seconds, 0.1)
        reach = self.normals @ plan.positions(t + times).T - self.rates[..., None] * times - self.offsets[..., None]
        return float((reach.max(axis=1) - self._gaps(share, times)[1])[self.moving].min())


@lru_cache(maxsize=256)
def _choice_of_faces(count: int, faces: int, points: int) -> tuple[np.ndarray, ...]:
    """The structure of: for each obstacle and interval, some face has all three of the interval's points outside."""
    intervals = points // 2
    leaves = np.arange(count * faces * points).reshape(count, faces, points)
    triples = np.stack([leaves[..., :-1:2], leaves[..., 1::2], leaves[..., 2::2]], axis=-1).transpose(0, 2, 1, 3)
    sizes = [leaves.size, count * intervals * faces, count * intervals, 1]
    widths = np.repeat([0, 3, faces, count * intervals], sizes)
    children = np.concatenate([triples.ravel(), leaves.size + np.arange(sizes[1] + sizes[2])])
    step = np.zeros(sum(sizes), np.int64)
    step[: leaves.size] = leaves.ravel() % points
    return np.repeat(np.array([LEAF, AND, OR, AND], np.int8), sizes), np.append(0, np.cumsum(widths)), children, step


@lru_cache(maxsize=16)
def _turned_faces(yaws: tuple[float, ...], axes: int) -> np.ndarray:
    """The outward normals of an upright prism at each heading: (prisms, faces, axes)."""
    angles = np.array(yaws)[:, None] + np.arange(_SIDES) * math.tau / _SIDES
    normals = np.zeros((len(yaws), _SIDES + 2, 3))
    normals[:, :_SIDES, 0], normals[:, :_SIDES, 1], normals[:, _SIDES:, 2] = np.cos(angles), np.sin(angles), (1, -1)
    return normals if axes == 3 else normals[:, :_SIDES, :2].copy()


class Shapes:
    """The task's walls and solid things, each grown by the robot's radius."""

    def __init__(self, task: Task, safety: SafetySettings) -> None:
        self._task, self._axes, self._safety = task, len(task.axes), safety
        self._faces = _turned_faces((0.0,), 3)[0, : _SIDES + 2 * (self._axes - 2)]
        self._wall_normals, self._wall_offsets = self._walls(task.workspace)
        # For each solid: the body that carries it (-1 is the world), if it turns with that, and its faces' offsets.
        solids = []
        for body, thing in enumerate(task.objects.values(), 1):
            if thing.role == "obstacle":
                solids.append((body, False, thing.moving, self._support({"x": (0, 0), "y": (0, 0)}) + thing.radius))
            if thing.footprint:
                solids.append((body, thing.oriented, thing.moving, self._support(thing.footprint.spans)))
        for fixture in task.fixtures.values():
            x, y = fixture.position or (0.0, 0.0)
            spans = fixture.box.spans if fixture.box else {"x": (x, x), "y": (y, y)}
            column = self._support({axis: span for axis, span in spans.items() if axis != "z"})
            solids.append((-1, False, False, column + fixture.radius))
        self._bodies = np.array([solid[0] for solid in solids], int)
        self._turns = np.array([solid[1] for solid in solids], bool)
        self._moving = np.array([solid[2] for solid in solids], bool)
        self._carried = (self._bodies > 0)[:, None].astype(float)
        self._offsets = np.array([solid[3] for solid in solids]).reshape(-1, len(self._faces)) + task.robot.radius

    def _walls(self, workspace: Box) -> tuple[np.ndarray, np.ndarray]:
        unit = dict(zip(self._task.axes, np.eye(self._axes), strict=True))
        sides = [side for a, (low, high) in workspace.spans.items() for side in ((unit[a], low), (-unit[a], -high))]
        normals, offsets = np.array([side[0] for side in sides]), np.array([side[1] for side in sides])
        return normals.reshape(-1, self._axes), offsets + self._task.robot.radius

    def _support(self, spans: dict[str, tuple[float, float]]) -> np.ndarray:
        """How far a box reaches along each face's normal; without a span on an axis, farther than any robot."""
        low, high = np.array([spans.get(axis, (-1e6, 1e6)) for axis in "xyz"]).T
        return np.maximum(self._faces * low, self._faces * high).sum(axis=1)

    def around(self, scene: Scene) -> Surroundings:
        """Where the shapes are, and how they move."""
        poses = scene.poses[self._bodies] * self._carried
        velocities = scene.velocities[self._bodies, : self._axes] * self._carried
        normals = _turned_faces(tuple((poses[:, 3] * self._turns).tolist()), self._axes)
        offsets = self._offsets + (normals @ poses[:, : self._axes, None])[..., 0]
        rates, speeds = (normals @ velocities[..., None])[..., 0], np.sqrt((velocities**2).sum(axis=1))
        walls = self._wall_normals, self._wall_offsets
        return Surroundings(*walls, normals, offsets, rates, speeds, self._moving, self._task, self._safety)
