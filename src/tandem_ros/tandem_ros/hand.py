"""The simulator's hand-velocity mode: the arm moves at once, and the base's share goes through the safety monitor."""

import math

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped

from tandem.autonomy.command import STOP
from tandem_ros import topics
from tandem_ros.driving import SafetyState
from tandem_ros.messages import from_twist, to_twist
from tandem_ros.node import TandemNode
from tandem_sim.match import Match

HAND_SPEED = 0.5
"""The hand's limit on each axis, in m/s."""
_LIFE = 0.25  # simulated seconds for which a message moves the hand


class HandControl:
    """Takes world-frame hand velocities on `cmd_vel_hand`, and publishes the base's share on `cmd_vel_teleop`.

    That switches advice off, as any teleoperation does, so the arm holds still whenever advice drives.
    """

    def __init__(self, node: TandemNode) -> None:
        self._node = node
        self._base = node.publisher(Twist, topics.TELEOP)
        self._asked, self._asked_at = STOP, -math.inf
        self._t = -math.inf
        self._stopped, self._watching, self._moving = True, False, False
        node.subscribe(TwistStamped, topics.HAND, self._on_hand)

    def step(self, t: float, match: Match | None) -> None:
        """Prepare the match's next step; None for a world that has no hand."""
        self._t, was_moving = t, self._moving
        self._moving = t - self._asked_at < _LIFE and not self._stopped and self._asked.finite
        if match and self._moving:
            x, y, z = (max(-HAND_SPEED, min(HAND_SPEED, each)) for each in self._asked[:3])
            self._base.publish(to_twist(match.move_hand((x, y, z))))
        elif match and was_moving:
            self._base.publish(to_twist(STOP))

    def _on_hand(self, message: TwistStamped) -> None:
        self._asked, self._asked_at = from_twist(message.twist), self._t
        if not self._watching:  # Only now, since most games never use the hand and this is a busy topic.
            self._watching = True
            self._node.subscribe(DiagnosticStatus, topics.SAFETY_STATE, self._on_safety)

    def _on_safety(self, message: DiagnosticStatus) -> None:
        self._stopped = SafetyState.read(message).stopped
