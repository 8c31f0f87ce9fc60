"""How a moving goal would answer a robot that went another way: as it did at the most similar recorded moment.

Moments are compared by the goal's place and velocity, where the robot is if it is near, and where the other
objects started. So the goal may have a route, dodge, or ignore the robot, and nothing is assumed about which.

Positions here are complex numbers in the world's plane.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from tandem.advice.success.detours import path
from tandem.advice.success.rehearsal import plane
from tandem.attempts import ROBOT, Attempt, Task
from tandem.attempts.attempt import Array

STEPS, STRETCH = 108, 3
"""The steps in a leg, and for how many of them one precedent is followed."""
NEAR = 3.0
"""The robot's place ceases to matter at this many times the distance at which it meets the goal."""
_VELOCITY, _THREAT = 1.75, 4.0
"""How many times that distance a difference counts for: of the robot's top speed, and of the robot being within it."""


class Precedents:
    """Every moment of one leg's attempts, with what the goal did next.

    Attributes:
        t: The times of the steps.
        paths: Each body's recorded place at those, (STEPS + 1, attempts), held after the attempt's end.
    """

    def __init__(self, attempts: Sequence[Attempt], task: Task, leg: str, goal: str, reach: float) -> None:
        self.t = np.linspace(0, task.leg(leg).duration, STEPS + 1)
        self.paths = {
            body: np.column_stack([np.interp(self.t, each.t, plane(path(each, body, "xy"))) for each in attempts])
            for body in (ROBOT, *task.objects)
        }
        self._reach, self._speed = reach, task.robot.max_speed
        self._starts = [self.paths[body][0] for body in task.objects if body != goal]
        place, won = self.paths[goal], np.array([each.succeeded for each in attempts])
        velocity = np.diff(place, axis=0, prepend=place[:1]) / self.t[1]
        last = np.searchsorted(self.t, [each.duration for each in attempts], side="right") - 1
        # A success cuts its recording short, so its last moments do not show what the goal was about to do.
        steps, rows = np.nonzero(np.arange(STEPS + 1)[:, None] <= last - STRETCH * won)
        moments = self._moments(rows, *(x[steps, rows] for x in (place, velocity, self.paths[ROBOT])))
        self._tree, self._regardless = KDTree(moments), KDTree(moments[:, 2:])
        later = steps + np.arange(1, STRETCH + 1)[:, None]
        self._velocities, self._over = velocity[np.minimum(later, STEPS), rows], later > last[rows]

    def sequel(
        self, rows: np.ndarray, place: np.ndarray, velocity: np.ndarray, robot: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For goals in the scenes `rows`: the velocity in each next step, and whether the attempt is lost by then.

        Both are (STRETCH, rows).
        """
        moments = self._moments(rows, place, velocity, robot)
        # Whether the goal gets away depends on where it is, not on how it is being chased.
        found, ending = self._tree.query(moments, eps=2)[1], self._regardless.query(moments[:, 2:], eps=2)[1]
        return self._velocities[:, found], self._over[:, ending]

    def _moments(self, rows: np.ndarray, place: np.ndarray, velocity: np.ndarray, robot: np.ndarray) -> Array:
        """Points whose distance says how unlike two moments are. The first two columns are the robot's part."""
        distance, reach = np.abs(robot - place) + 1e-9, self._reach
        threat = (robot - place) / distance * np.clip((NEAR * reach - distance) / (NEAR - 1), 0, reach)
        motion = _VELOCITY * reach * velocity / self._speed
        return np.column_stack([_THREAT * threat, place, motion, *(each[rows] for each in self._starts)]).view(float)
