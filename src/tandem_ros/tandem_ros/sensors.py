"""What the simulator tells the graph about its world: the clock and the poses."""

import math

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock

from tandem.attempts import Task, frames
from tandem.autonomy.observation import Observation
from tandem_ros import topics
from tandem_ros.messages import to_pose, to_pose_stamped, to_stamp
from tandem_ros.node import LATCHED, TandemNode
from tandem_sim.match import Match

FRAME = "map"
_FIXED_PERIOD = 0.5


class Sensors:
    """Publishes `/clock`, `objects/NAME/pose` and `odom`."""

    def __init__(self, node: TandemNode, task: Task) -> None:
        self._clock = node.publisher(Clock, "/clock")
        self._odom = node.publisher(Odometry, topics.ODOM)
        self._objects = {name: node.publisher(PoseStamped, topics.object_pose(name), LATCHED) for name in task.objects}
        self._moving = [name for name, thing in task.objects.items() if thing.moving]
        self._fixed_sent = -math.inf
        self._message = Odometry(child_frame_id="base_link")
        self._message.header.frame_id = FRAME
        self._before: Observation | None = None

    def publish(self, t: float, match: Match) -> None:
        """Publish the world at simulated time `t`. The robot goes last, since its pose sets the other nodes to work."""
        now = match.observation
        self._clock.publish(Clock(clock=to_stamp(t)))
        if t - self._fixed_sent >= _FIXED_PERIOD:
            self.publish_fixed(t, match)
        for name in self._moving:
            self._objects[name].publish(to_pose_stamped(now.objects[name], t, FRAME))
        self._odom.publish(self._odometry(t, now))

    def publish_fixed(self, t: float, match: Match) -> None:
        """Publish the objects that stand still. They need it seldom, and each message costs every node time."""
        self._fixed_sent = t
        for name, pose in match.observation.objects.items():
            if name not in self._moving:
                self._objects[name].publish(to_pose_stamped(pose, t, FRAME))

    def _odometry(self, t: float, now: Observation) -> Odometry:
        """The twist is in the body frame, from the last two poses."""
        message, before, self._before = self._message, self._before, now
        if message.header.stamp != to_stamp(t):
            rates = [0.0] * 4
            if before and now.t > before.t:
                robot, last = now.robot, before.robot
                moved = frames.to_frame(robot.x, robot.y, last.x, last.y, robot.yaw)
                changes = (*moved, robot.z - last.z, math.remainder(robot.yaw - last.yaw, math.tau))
                rates = [float(change / (now.t - before.t)) for change in changes]
            twist = message.twist.twist
            twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.z = rates
        message.header.stamp, message.pose.pose = to_stamp(t), to_pose(now.robot)
        return message
