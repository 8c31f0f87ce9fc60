"""Motions that could be advised, each with its estimated chance of success in every scene."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tandem import stl
from tandem.advice.primitive import Primitive, corners
from tandem.advice.success.detours import Detours
from tandem.advice.success.estimate import DRAWS, Estimate
from tandem.attempts import ROBOT, Task
from tandem.attempts.attempt import Array

WAYPOINTS = 60
HALF_WIDTH = 0.06
"""Of a waypoint's box, as a share of the extent of the robot's travels."""


@dataclass(frozen=True, eq=False)
class Motion:
    """A formula, and posterior draws of the chance that following it succeeds: (scenes, DRAWS)."""

    formula: stl.Formula
    chances: Array

    @classmethod
    def counted(cls, formula: stl.Formula, outcomes: Sequence[bool] | np.ndarray, scenes: int) -> "Motion":
        """With one chance for all scenes, known from these outcomes and a uniform prior."""
        wins = int(np.sum(outcomes))
        draws = np.random.default_rng(0).beta(1 + wins, 1 + len(outcomes) - wins, DRAWS)
        return cls(formula, np.broadcast_to(draws, (scenes, DRAWS)))


class Waypoints:
    """Motions of the form "reach this box in the first period", judged in the first `count` of the estimate's scenes."""

    def __init__(self, estimate: Estimate, detours: Detours, task: Task, leg: str, count: int) -> None:
        self._estimate, self._detours, self._task, self._count = estimate, detours, task, count
        self._period, self._rows = task.leg(leg).period, estimate.kernel.rows[:count]
        self._half_width = float(f"{HALF_WIDTH * detours.size:.1g}")

    def __iter__(self) -> Iterator[Motion]:
        """Boxes round points where operators have turned, spread evenly over them: nothing is extrapolated."""
        kernel = self._estimate.kernel
        digits = 1 - math.floor(math.log10(self._half_width))
        for point in _spread(kernel.points, WAYPOINTS, self._half_width / 2).round(digits):
            nearest = np.argsort(np.linalg.norm(kernel.points - point, axis=1))[: 3 + len(kernel.points) // 100]
            leaves = min(float(np.median(self._detours.times[kernel.rows[nearest]])), 0.9 * self._period)
            limits = np.add.outer(point, [-self._half_width, self._half_width]).round(digits)
            box = stl.Polytope.box(
                dict(zip(kernel.frame.signals(ROBOT, self._task.axes), limits.tolist(), strict=True))
            )
            start = max(float(f"{0.9 * leaves:.2g}"), self._task.selection_window)
            formula = Primitive(box, True, False, start, round(self._period, 6)).formula
            yield Motion(formula, self._chances(kernel.frame.world(point)))

    def judge(self, formula: stl.Formula) -> Motion | None:
        """An earlier advice's motion, if it is a waypoint in a fixed frame."""
        primitive = Primitive.of(formula)
        if not primitive or not primitive.inside or not primitive.pose or primitive.pose[0] != ROBOT:
            return None
        frame, region = self._detours.frames.get(primitive.pose[1]), primitive.region
        if frame is None or len(region.signals) != len(self._task.axes):
            return None
        far = np.full(len(region.signals), 100 * self._detours.size + np.abs(region.offsets).max())
        vertices = corners(region.normals, region.offsets, -far, far)
        return Motion(formula, self._chances(frame.world(vertices.mean(axis=0)))) if len(vertices) else None

    def _chances(self, places: Array) -> Array:
        """Where the box is out of reach, in a scene, the controller hands back, and the operator's own rate holds."""
        detours, task = self._detours, self._task
        room = self._half_width / 2 - task.robot.radius
        away = np.linalg.norm(places - detours.starts[ROBOT], axis=1) - self._half_width
        possible = away <= detours.speed * self._period
        for axis, (low, high) in task.workspace.spans.items():
            at = places[:, task.axes.index(axis)]
            possible &= (at >= low - room) & (at <= high + room)
        chances = self._estimate.chances(self._estimate.kernel.frame.local(places)[self._rows], self._count)
        return np.where(possible[self._rows, None], chances, np.minimum(chances, detours.won.mean()))


def _spread(points: Array, most: int, apart: float) -> Array:
    """Farthest-point sampling, until the rest are all within `apart` of one that is chosen."""
    chosen, gaps = [0], np.linalg.norm(points - points[0], axis=1)
    while len(chosen) < most and gaps.max() > apart:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return points[chosen]
