"""Hand-velocity mode: one QP shares the hand's motion between the wheels and the arm."""

from collections.abc import Sequence

import casadi as ca
import numpy as np
from numpy.typing import NDArray

from tandem_sim.worlds.arm import Arm

HAND_SPEED = 0.5
CLEARANCE = 0.3
TRACKING_WEIGHT, ORIENTATION_WEIGHT, ARM_WEIGHT, BASE_WEIGHT = 1e3, 1e4, 1.0, 0.1
LIMIT_MARGIN = 0.05
APPROACH_RATE = 3.0
"""A joint limit, or the base, is approached at no more than this many times the distance left, per second."""


class HandController:
    """Solves, over u = (base speed, base turn rate, seven joint speeds), in the base's frame,

        minimise    1e3 |Jv u - v|² + 1e4 |Jw u|² + |joint speeds|² + 0.1 |base speeds|²
        subject to  k (lower - q) <= joint speeds <= k (upper - q),   d' >= -k (d - 0.3),   and the speed limits

    where v is the wanted velocity of the hand, Jv and Jw are its linear and angular Jacobians, and d is its
    horizontal distance from the base's axis. A still arm always meets the constraints, so there is always a solution.
    """

    def __init__(self, arm: Arm) -> None:
        angles, wanted, speeds = ca.SX.sym("q", 7), ca.SX.sym("v", 3), ca.SX.sym("u", 9)
        hand, axes = _forward(arm, angles)
        linear = ca.jtimes(hand, angles, speeds[2:]) + ca.vertcat(
            speeds[0] - speeds[1] * hand[1], speeds[1] * hand[0], 0
        )
        angular = axes @ speeds[2:] + ca.vertcat(0, 0, speeds[1])
        cost = (
            TRACKING_WEIGHT * ca.sumsqr(linear - wanted)
            + ORIENTATION_WEIGHT * ca.sumsqr(angular)
            + ARM_WEIGHT * ca.sumsqr(speeds[2:])
            + BASE_WEIGHT * ca.sumsqr(speeds[:2])
        )
        distance = ca.sqrt(ca.sumsqr(hand[:2]) + 1e-12)
        clearing = ca.jtimes(distance, angles, speeds[2:]) + APPROACH_RATE * ca.fmax(distance - CLEARANCE, 0)
        problem = {"x": speeds, "p": ca.vertcat(angles, wanted), "f": cost, "g": clearing}
        self._solve = ca.qpsol("hand", "daqp", problem)
        self._lower, self._upper, self._top = np.array(
            [(joint.lower + LIMIT_MARGIN, joint.upper - LIMIT_MARGIN, joint.speed) for joint in arm.joints]
        ).T

    def speeds(
        self, angles: Sequence[float], velocity: Sequence[float], base_low: Sequence[float], base_high: Sequence[float]
    ) -> NDArray[np.float64]:
        """u, (9,), for a hand velocity (m/s, base frame), with the two base speeds kept between the given bounds."""
        low = np.clip(APPROACH_RATE * (self._lower - angles), -self._top, 0.0)
        high = np.clip(APPROACH_RATE * (self._upper - angles), 0.0, self._top)
        wanted = np.clip(np.nan_to_num(velocity), -HAND_SPEED, HAND_SPEED)
        found = self._solve(p=[*angles, *wanted], lbx=[*base_low, *low], ubx=[*base_high, *high], lbg=0.0)
        return np.asarray(found["x"]).ravel()


def _forward(arm: Arm, angles: ca.SX) -> tuple[ca.SX, ca.SX]:
    """The hand's position (3) and the joints' axes (3 x 7) in the base's frame, by Rodrigues' formula."""
    position, rotation, axes = ca.SX.zeros(3), ca.SX.eye(3), []
    for index, joint in enumerate(arm.joints):
        position += rotation @ ca.DM(joint.origin)
        axes.append(rotation @ ca.DM(joint.axis))
        cross = ca.skew(ca.DM(joint.axis))
        rotation = rotation @ (
            ca.SX.eye(3) + ca.sin(angles[index]) * cross + (1 - ca.cos(angles[index])) * cross @ cross
        )
    return position + arm.hand * rotation[:, 0], ca.horzcat(*axes)
