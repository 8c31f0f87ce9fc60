"""Stand-ins for real drivers. Each does with `cmd_vel` what its project's source or manual says, and moves a body."""

import math
import time

from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from ros_rig import odom, parts, pose, seconds
from std_msgs.msg import Empty

RELIABLE = QoSProfile(depth=10)


class Body:
    """Position, heading and world velocity, advanced in real time whenever the pose is published."""

    def __init__(self, probe, topic, kind, qos, frame, z=0.0):
        self.x, self.y, self.z, self.yaw = 0.0, 0.0, z, math.pi / 2
        self.velocity = (0.0, 0.0, 0.0)
        self.command = (0.0, 0.0, 0.0, 0.0)
        self.tracked, self.received, self.heard_at = True, 0, -math.inf
        self._make, self._frame, self._then = odom if kind is Odometry else pose, frame, time.monotonic()
        self._publisher = probe.node.create_publisher(kind, topic, qos)
        probe.node.create_timer(0.04, self._advance)

    @property
    def speed(self):
        return math.hypot(*self.velocity)

    def take(self, message):
        self.command, self.heard_at = parts(message), time.monotonic()
        self.received += 1

    def forward_and_left(self, forward, left):
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return cos * forward - sin * left, sin * forward + cos * left

    def _advance(self):
        now = time.monotonic()
        dt, self._then = min(now - self._then, 0.1), now
        self.velocity, turn_rate = self.move(dt)
        self.x, self.y, self.z = (at + dt * v for at, v in zip((self.x, self.y, self.z), self.velocity, strict=True))
        self.yaw += dt * turn_rate
        if self.tracked:
            self._publisher.publish(self._make(self.x, self.y, self.z, self.yaw, self._frame))


class TurtleBot3(Body):
    """turtlebot3_node: reliable, ignores the stamp, and keeps its last command for ever. On Humble it takes `Twist`."""

    def __init__(self, probe, kind=TwistStamped, prefix="", qos=RELIABLE):
        super().__init__(probe, f"{prefix}odom", Odometry, qos, "odom")
        probe.node.create_subscription(kind, f"{prefix}cmd_vel", self.take, qos)

    def move(self, _):
        return (*self.forward_and_left(self.command[0], 0.0), 0.0), self.command[3]


class TurtleBot4(TurtleBot3):
    """The Create 3's motion control: best effort, and it stops after 0.5 s without a command."""

    def __init__(self, probe):
        super().__init__(probe, qos=qos_profile_sensor_data)

    def move(self, dt):
        return super().move(dt) if time.monotonic() - self.heard_at < 0.5 else ((0.0, 0.0, 0.0), 0.0)


class DiffDriveController(TurtleBot3):
    """ros2_controllers: private topics; it drops a command stamped 0.5 s ago, and brakes when the last one is."""

    def __init__(self, probe):
        self._stamp = -math.inf
        super().__init__(probe, prefix="diff_drive_controller/")

    def take(self, message):
        if time.time() - seconds(message.header.stamp) < 0.5:
            self._stamp = seconds(message.header.stamp)
            super().take(message)

    def move(self, dt):
        return super().move(dt) if time.time() - self._stamp <= 0.5 else ((0.0, 0.0, 0.0), 0.0)


class Mavros(Body):
    """MAVROS on PX4: best effort, east-north-up whatever `frame_id` says, and offboard only while above 2 Hz."""

    def __init__(self, probe):
        self._offboard = False
        super().__init__(probe, "mavros/local_position/pose", PoseStamped, qos_profile_sensor_data, "map", z=1.5)
        topic = "mavros/setpoint_velocity/cmd_vel"
        probe.node.create_subscription(TwistStamped, topic, self.take, qos_profile_sensor_data)

    @property
    def offboard(self):
        self._offboard &= time.monotonic() - self.heard_at < 0.5
        return self._offboard

    def request_offboard(self):
        """Refused unless setpoints are already streaming."""
        self._offboard = True
        return self.offboard

    def move(self, _):
        return (self.command[:3], self.command[3]) if self.offboard else ((0.0, 0.0, 0.0), 0.0)


class StickDrone(Body):
    """ardrone_autonomy under vrpn_mocap: sticks in the body frame set tilt, and only four zeros make it hover."""

    def __init__(self, probe):
        self.landed, self.largest_stick = False, 0.0
        super().__init__(probe, "vrpn_mocap/drone/pose", PoseStamped, qos_profile_sensor_data, "world", z=1.5)
        probe.node.create_subscription(Twist, "cmd_vel", self.take, RELIABLE)
        probe.node.create_subscription(Empty, "land", lambda _: setattr(self, "landed", True), RELIABLE)

    def move(self, dt):
        self.largest_stick = max(self.largest_stick, *map(abs, self.command))
        forward, left, up, turn = (max(-1.0, min(1.0, stick)) for stick in self.command)
        if self.landed or not any(self.command):
            return (0.0, 0.0, 0.0), 0.0
        push, drag = self.forward_and_left(2.0 * forward, 2.0 * left), 0.8
        vx, vy = (v + dt * (a - drag * v) for v, a in zip(self.velocity, push, strict=False))
        return (vx, vy, 0.7 * up), 1.75 * turn
