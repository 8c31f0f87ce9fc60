"""Motion with piecewise constant acceleration (equation 17), on knots that spread out with distance in time."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

FIRST_INTERVAL, GROWTH = 0.3, 0.05
"""Seconds between the first two knots, and how much longer each next interval is."""


@dataclass(frozen=True, eq=False)
class Knots:
    """The times, in seconds from now, at which a plan's acceleration may change.

    A plan's inputs are its accelerations in units of `scale`, so that their squares sum to ∫ w(t) a² dt. The weight
    grows over the first seconds: a plan that gets up to speed early has something in hand when it is disturbed.
    """

    times: np.ndarray

    @staticmethod
    def covering(horizon: float) -> "Knots":
        """The fewest knots that reach `horizon` seconds ahead."""
        offset = FIRST_INTERVAL / GROWTH - 0.5
        return _knots(math.ceil(math.sqrt(offset**2 + 2 * horizon / GROWTH) - offset))

    @cached_property
    def lengths(self) -> np.ndarray:
        """Of the intervals, in seconds."""
        return np.diff(self.times)

    @cached_property
    def scale(self) -> np.ndarray:
        """The acceleration, in m/s², of a unit input in each interval."""
        return 1 / (np.sqrt(self.lengths) * np.minimum(self.times[1:], 2.0))

    def inputs(self, velocities: np.ndarray) -> np.ndarray:
        """The inputs (intervals, axes) that give these velocities (knots, axes)."""
        return np.diff(velocities, axis=0) / (self.lengths * self.scale)[:, None]

    def position_gain(self, times: np.ndarray) -> np.ndarray:
        """How each input moves the robot by each time, along one axis: (times, intervals)."""
        since = times[:, None] - self.times[:-1]
        acting = np.minimum(np.maximum(since, 0.0), self.lengths)
        return acting * (since - acting / 2) * self.scale

    @cached_property
    def velocity_gain(self) -> np.ndarray:
        """How each input changes the velocity at each knot, along one axis: (knots, intervals)."""
        return np.tri(len(self.times), len(self.lengths), -1) * self.lengths * self.scale


@lru_cache(maxsize=256)
def _knots(intervals: int) -> Knots:
    return Knots(np.append(0.0, np.cumsum(FIRST_INTERVAL + GROWTH * np.arange(intervals))))


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A plan from time `start`, in the world frame. The state is (axes,), and `inputs` (intervals, axes)."""

    start: float
    knots: Knots
    position: np.ndarray
    velocity: np.ndarray
    inputs: np.ndarray

    @property
    def end(self) -> float:
        """The time of the last knot."""
        return self.start + float(self.knots.times[-1])

    def positions(self, times: np.ndarray) -> np.ndarray:
        """Where the robot is at each time: (times, axes)."""
        ahead = times - self.start
        return self.position + ahead[:, None] * self.velocity + self.knots.position_gain(ahead) @ self.inputs

    def resampled(self, start: float, knots: Knots, velocity: np.ndarray) -> np.ndarray:
        """The inputs on other knots that, from `velocity`, give this plan's velocity at each of them."""
        ahead = knots.times + (start - self.start)
        velocities = np.stack([np.interp(ahead, self.knots.times, axis) for axis in self._velocities.T], axis=1)
        velocities[0] = velocity
        return knots.inputs(velocities)

    def at(self, t: float) -> tuple[list[float], list[float], list[float]]:
        """Position, velocity and acceleration at one time. Plain floats, since every control cycle asks."""
        times, pieces = self._pieces
        index = min(max(bisect_right(times, t) - 1, 0), len(pieces) - 1)
        dt, (position, velocity, acceleration) = t - times[index], pieces[index]
        return (
            [p + dt * (v + dt * a / 2) for p, v, a in zip(position, velocity, acceleration, strict=True)],
            [v + dt * a for v, a in zip(velocity, acceleration, strict=True)],
            acceleration,
        )

    @cached_property
    def _velocities(self) -> np.ndarray:
        return self.velocity + self.knots.velocity_gain @ self.inputs

    @cached_property
    def _pieces(self) -> tuple[list[float], list[list[list[float]]]]:
        times = self.start + self.knots.times[:-1]
        accelerations = self.inputs * self.knots.scale[:, None]
        return times.tolist(), np.stack([self.positions(times), self._velocities[:-1], accelerations], 1).tolist()
