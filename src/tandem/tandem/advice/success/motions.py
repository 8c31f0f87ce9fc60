"""Motions that could be advised, each with its estimated chance of success in every scene."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tandem import stl
from tandem.advice.primitive import Primitive
from tandem.advice.success.detours import Frame
from tandem.advice.success.estimate import DRAWS, Estimate
from tandem.advice.success.meeting import Meeting
from tandem.attempts import ROBOT, Box, Task
from tandem.attempts.attempt import Array

WAYPOINTS, LEVELS = 30, 16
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


class Waypoint(NamedTuple):
    """Be in the box from `low` to `high` of a frame, at some time from `opens` to the end of the first period."""

    frame: Frame
    low: Array
    high: Array
    opens: float


class Waypoints:
    """Motions to a waypoint, judged in the estimate's first `count` scenes.

    The controller takes the robot to a box's nearest point, so that is the turning point to judge the box by.
    With a `meeting`, each is judged with that to follow.
    """

    def __init__(self, estimate: Estimate, meeting: Meeting | None, task: Task, leg: str, count: int) -> None:
        detours, self._meeting = estimate.kernel.detours, meeting
        self._estimate, self._detours, self._task, self._count = estimate, detours, task, count
        self._period, self._rows = task.leg(leg).period, estimate.kernel.rows[:count]
        self._half_width = float(f"{HALF_WIDTH * detours.size:.1g}")
        self._digits = 1 - math.floor(math.log10(self._half_width) + 0.5)
        self._points = _spread(estimate.kernel.points, WAYPOINTS, self._half_width / 2).round(self._digits)
        # Where the controller has to hand back, the operator may go any way.
        ways = [estimate.kernel.frame.world(np.tile(point, (len(detours.won), 1))) for point in self._points[:8]]
        self._unaided = estimate.chances(np.array(ways), np.zeros(len(ways)), count).mean(axis=0)

    def candidates(self) -> list[Motion]:
        """Boxes round points where operators have turned, and half-planes that begin at such points."""
        frame = self._estimate.kernel.frame
        waypoints = [Waypoint(frame, *box, opens) for box in self._boxes() for opens in self._openings(frame, *box)]
        return [
            Motion(self._formula(each), chances)
            for each, chances in zip(waypoints, self._chances(waypoints), strict=True)
        ]

    def judge(self, formula: stl.Formula) -> Motion | None:
        """An earlier advice's motion, if it is to reach a box in a fixed frame."""
        primitive = Primitive.of(formula)
        if not primitive or not primitive.inside or not primitive.pose or primitive.pose[0] != ROBOT:
            return None
        frame, normals = self._detours.frames.get(primitive.pose[1]), np.array(primitive.region.normals)
        if frame is None or (np.count_nonzero(normals, axis=1) != 1).any():
            return None
        low, high = np.full(len(self._task.axes), -np.inf), np.full(len(self._task.axes), np.inf)
        for normal, offset in zip(normals, primitive.region.offsets, strict=True):
            axis = int(np.abs(normal).argmax())
            (high if normal[axis] > 0 else low)[axis] = offset / normal[axis]
        return Motion(formula, self._chances([Waypoint(frame, low, high, primitive.start)])[0])

    def _boxes(self) -> Iterator[tuple[Array, Array]]:
        kernel, free = self._estimate.kernel, np.full(len(self._task.axes), np.inf)
        for point in self._points:
            yield (point - self._half_width).round(self._digits), (point + self._half_width).round(self._digits)
        starts = kernel.frame.local(self._detours.starts[ROBOT])
        for axis, column in enumerate(kernel.points.T):
            edge = np.arange(len(free)) == axis
            lowest, highest = np.quantile(column, [0.01, 0.99])
            for level in np.unique(np.linspace(lowest, highest, LEVELS).round(self._digits)):
                if level > starts[:, axis].max():
                    yield np.where(edge, level, -free), free
                elif level < starts[:, axis].min():
                    yield -free, np.where(edge, level, free)

    def _openings(self, frame: Frame, low: Array, high: Array) -> list[float]:
        """A little before operators who turned near there had left, and later times, which mean waiting."""
        detours, late = self._detours, 0.9 * self._period
        entry = np.median(frame.local(self._entries(frame, low, high)), axis=0)
        nearest = np.argsort(np.linalg.norm(frame.local(detours.points) - entry, axis=1))[: 3 + len(detours.won) // 100]
        usual = 0.9 * float(np.median(detours.times[nearest]))
        times = np.arange(usual, max(late, usual) + 1e-9, 0.18 * self._period)
        return [max(float(f"{each:.2g}"), self._task.selection_window) for each in times]

    def _formula(self, waypoint: Waypoint) -> stl.Formula:
        spans = (np.column_stack([waypoint.low, waypoint.high]) + 0.0).tolist()
        limits = zip(waypoint.frame.signals(ROBOT, self._task.axes), spans, strict=True)
        box = stl.Polytope.box({name: span for name, span in limits if np.isfinite(span).any()})
        return Primitive(box, True, False, waypoint.opens, round(self._period, 6)).formula

    def _entries(self, frame: Frame, low: Array, high: Array) -> Array:
        """Where the robot comes to rest in each attempt's scene, in the world frame: a little inside the box."""
        inset = np.minimum(self._half_width / 2, (high - low) / 2)
        return frame.world(frame.local(self._detours.starts[ROBOT]).clip(low + inset, high - inset))

    def _chances(self, waypoints: Sequence[Waypoint]) -> Array:
        places = np.array([self._entries(*each[:3]) for each in waypoints])
        opens = np.array([each.opens for each in waypoints])
        chances = self._estimate.chances(places, opens, self._count)
        if self._meeting:
            chances = self._meeting.chances(chances, places[:, self._rows], opens)
        possible = np.array([self._possible(each)[self._rows] for each in places])
        return np.where(possible[..., None], chances, np.minimum(chances, self._unaided))

    def _possible(self, places: Array) -> np.ndarray:
        """Whether the robot can stand there, and get there in time."""
        detours, task, room = self._detours, self._task, self._task.robot.radius
        possible = np.linalg.norm(places - detours.starts[ROBOT], axis=1) <= detours.speed * self._period
        possible &= _within(places, task.workspace, -room)
        for name, thing in task.objects.items():
            if thing.footprint and name in detours.frames:
                possible &= ~_within(detours.frames[name].local(places), thing.footprint, room)
        for fixture in task.fixtures.values():
            if fixture.box:
                possible &= ~_within(places, fixture.box, room)
            else:
                possible &= np.linalg.norm(places[:, :2] - np.array(fixture.position), axis=1) > room + fixture.radius
        return possible


def _within(places: Array, box: Box, grown: float) -> np.ndarray:
    spans = [box.spans.get(axis, (-np.inf, np.inf)) for axis in "xyz"[: places.shape[1]]]
    low, high = np.transpose(spans)
    return ((places >= low - grown) & (places <= high + grown)).all(axis=1)


def _spread(points: Array, most: int, apart: float) -> Array:
    """Farthest-point sampling, until the rest are all within `apart` of one that is chosen."""
    chosen, gaps = [0], np.linalg.norm(points - points[0], axis=1)
    while len(chosen) < most and gaps.max() > apart:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return points[chosen]
