"""Primitive subformulas: a region in one of the templates of equations (5) and (6)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tandem import stl
from tandem.advice.logic import negate
from tandem.attempts import frames


@dataclass(frozen=True)
class Primitive:
    """G[start, end] F[0, dwell] if `always`, else F[start, end] G[0, dwell], of being `inside` a region or out of it.

    With no `dwell` there is no inner operator. Times are in seconds from the leg's start.
    """

    region: stl.Polytope
    inside: bool
    always: bool
    start: float
    end: float
    dwell: float = 0.0

    @property
    def formula(self) -> stl.Formula:
        """The primitive as a formula."""
        outer, inner = (stl.Always, stl.Eventually) if self.always else (stl.Eventually, stl.Always)
        body = self.region.formula if self.inside else negate(self.region.formula)
        return outer(
            inner(body, stl.Interval(0, self.dwell)) if self.dwell else body, stl.Interval(self.start, self.end)
        )

    @property
    def pose(self) -> tuple[str, str | None] | None:
        """(body, frame) if the region is one of positions, in the order x, y and perhaps z. The world is None."""
        return _position_of(self.region.signals)

    @classmethod
    def of(cls, formula: stl.Formula) -> "Primitive | None":
        """The primitive that a formula spells, or None if it is no template. A bare region speaks of time 0."""
        always, interval, dwell = True, stl.Interval(0, 0), 0.0
        if isinstance(formula, stl.Always | stl.Eventually):
            always, interval, formula = formula.universal, formula.interval, formula.operand
            if isinstance(formula, stl.Eventually if always else stl.Always) and formula.interval.start == 0:
                dwell, formula = formula.interval.end, formula.operand
        signals = tuple(formula.signals)
        if pose := _position_of(signals):
            axes = "xyz" if any(name.endswith("z") for name in signals) else "xy"
            spelling = {frames.canonical(name): name for name in signals}
            names = [str(frames.PoseSignal(*pose, axis)) for axis in axes]
            signals = tuple(spelling.get(frames.canonical(name), name) for name in names)
        for inside in (True, False) if signals else ():
            try:
                region = stl.Polytope.of(formula if inside else ~formula, signals)
            except stl.NotLinearError:
                continue
            if np.any(region.normals, axis=1).all():
                return cls(region, inside, always, interval.start, interval.end, dwell)
        return None


def primitives(formula: stl.Formula) -> Iterator[Primitive]:
    """Each primitive that a formula joins by and, or and not, with the negations taken into account."""
    if primitive := Primitive.of(formula):
        yield primitive
    elif isinstance(formula, stl.Junction | stl.Named):
        for part in formula.children:
            yield from primitives(part)
    elif isinstance(formula, stl.Not) and not isinstance(pushed := negate(formula.operand), stl.Not):
        yield from primitives(pushed)


def _position_of(signals: tuple[str, ...]) -> tuple[str, str | None] | None:
    owners = {pose[:2] if (pose := frames.pose_signal(name)) and pose.axis != "yaw" else None for name in signals}
    return owners.pop() if len(owners) == 1 else None


def corners(normals: ArrayLike, offsets: ArrayLike, low: ArrayLike, high: ArrayLike) -> NDArray[np.float64]:
    """The vertices, (n, dimensions), of normals · x <= offsets within a box; none if nothing of it is in the box.

    In two dimensions they go round anticlockwise.
    """
    low, high = np.asarray(low, float), np.asarray(high, float)
    size, middle, half = len(low), (low + high) / 2, (high - low) / 2
    # In a box from -1 to 1, one tolerance suits signals of any unit.
    slopes = np.concatenate([np.reshape(normals, (-1, size)) * half, np.eye(size), -np.eye(size)])
    levels = np.concatenate([np.asarray(offsets) - np.reshape(normals, (-1, size)) @ middle, np.ones(2 * size)])
    lengths = np.linalg.norm(slopes, axis=1)
    slopes, levels = slopes / lengths[:, None], levels / lengths
    meeting = np.array(list(combinations(range(len(levels)), size)))
    meeting = meeting[np.abs(np.linalg.det(slopes[meeting])) > 1e-9]
    points = np.linalg.solve(slopes[meeting], levels[meeting][..., None])[..., 0]
    points = points[(points @ slopes.T <= levels + 1e-9).all(axis=1)]
    points = np.reshape(list(dict.fromkeys(map(tuple, points.round(10).tolist()))), (-1, size))
    if size == 2 and len(points):
        points = points[np.argsort(np.arctan2(*(points - points.mean(axis=0)).T[::-1]))]
    return middle + half * points
