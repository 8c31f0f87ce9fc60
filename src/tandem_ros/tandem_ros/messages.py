"""ROS messages to and from the library's values."""

import math

from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry

from tandem.autonomy.command import Command
from tandem.autonomy.observation import Pose


def to_stamp(t: float) -> Time:
    """Seconds as a stamp."""
    sec, nanosec = divmod(round(t * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def from_stamp(stamp: Time) -> float:
    """A stamp in seconds."""
    return (stamp.sec * 10**9 + stamp.nanosec) * 1e-9


def to_twist(command: Command) -> geometry.Twist:
    """A command as a twist."""
    twist = geometry.Twist()
    twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.z = map(float, command)
    return twist


def to_twist_stamped(command: Command, t: float, frame: str = "") -> geometry.TwistStamped:
    """A command as a stamped twist."""
    message = geometry.TwistStamped(twist=to_twist(command))
    message.header.stamp, message.header.frame_id = to_stamp(t), frame
    return message


def from_twist(twist: geometry.Twist) -> Command:
    """A twist as a command, unchecked: it may hold NaN."""
    return Command(twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.z)


def to_pose(pose: Pose) -> geometry.Pose:
    """A level pose."""
    message = geometry.Pose()
    message.position.x, message.position.y, message.position.z = float(pose.x), float(pose.y), float(pose.z)
    message.orientation.z, message.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return message


def to_pose_stamped(pose: Pose, t: float, frame: str) -> geometry.PoseStamped:
    """A level pose, stamped."""
    message = geometry.PoseStamped(pose=to_pose(pose))
    message.header.stamp, message.header.frame_id = to_stamp(t), frame
    return message


def from_pose(message: geometry.Pose) -> Pose:
    """A pose, unchecked. Its yaw is NaN if the quaternion is NaN or zero; any other length will do."""
    q, position = message.orientation, message.position
    x, y, z, w = q.x, q.y, q.z, q.w
    usable = 1e-6 < x * x + y * y + z * z + w * w < math.inf
    yaw = math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z) if usable else math.nan
    return Pose(position.x, position.y, position.z, yaw)
