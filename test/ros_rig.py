"""A joystick and a scene around a running base or drone, written from the documented interface alone."""

import math
import time

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Joy
from std_srvs.srv import SetBool, Trigger

ON, STOP, OFF, DEADMAN = 0, 1, 2, 4

# A loaded test machine stalls any process now and then, which the defaults would rightly take for a fault.
PATIENT = ("safety_monitor.latch_after_stall:=false", "safety_monitor.mux_timeout:=1", "teleop_mux.advice_timeout:=1")

TASK = """
name: hall
duration: 60
periods: 1
workspace: {x: [-20, 20], y: [-20, 20]}
robot: {radius: 0.3, max_speed: 0.5, max_turn_rate: 1.0, max_acceleration: 2.0}
objects:
  person: {radius: 0.3}
fixtures:
  post: {position: [-5, 0], radius: 0.5}
"""


def write_hall(folder):
    """A task file, and advice for it: be 3 m east of the start at some time, and keep away from the person."""
    from tandem import stl
    from tandem.advice import AdviceSet, Leaf, Node, write_advice
    from tandem.attempts import read_task

    task, advice = folder / "hall.yaml", folder / "advice.yaml"
    task.write_text(TASK)
    tree = Node(stl.parse("F[0,60] robot.x >= 3"), stl.TRUE, Leaf(True), Leaf(False))
    write_advice(advice, AdviceSet(read_task(task), {"": tree}))
    return task, advice


def joy(forward=0.0, turn=0.0, left=0.0, up=0.0, buttons=(DEADMAN,)):
    return Joy(axes=[turn, forward, 0.0, left, up, 0.0], buttons=[int(index in buttons) for index in range(11)])


def pose(x, y, z=0.0, yaw=0.0, frame="odom", stamp=None):
    """Stamped now, unless `stamp` gives the seconds."""
    message = PoseStamped()
    message.header.frame_id = frame
    sec, fraction = divmod(time.time() if stamp is None else stamp, 1)
    message.header.stamp.sec, message.header.stamp.nanosec = int(sec), int(fraction * 1e9)
    message.pose.position.x, message.pose.position.y, message.pose.position.z = float(x), float(y), float(z)
    message.pose.orientation.z, message.pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return message


def odom(*arguments, **options):
    stamped = pose(*arguments, **options)
    message = Odometry(header=stamped.header)
    message.pose.pose = stamped.pose
    return message


def seconds(stamp):
    return stamp.sec + stamp.nanosec * 1e-9


def parts(message):
    twist = getattr(message, "twist", message)
    return twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.z


class Rig:
    """Feeds a graph that runs `TASK`, and reads `cmd_vel`."""

    def __init__(self, supervisor, probe):
        self.supervisor, self.probe = supervisor, probe
        self.commands = probe.listen(TwistStamped, "cmd_vel")
        probe.listen(DiagnosticStatus, "safety/state")

    @property
    def speed(self):
        return parts(self.commands[-1][1])[0] if self.commands else None

    @property
    def state(self):
        latest = self.probe.last("safety/state")
        return latest and latest.name

    def value(self, node, key):
        status = self.probe.diagnostics.get(node)
        return status and {pair.key: pair.value for pair in status.values}.get(key)

    def hold(self, **sticks):
        self.probe.stream("joy", lambda: joy(**sticks))

    def calm(self):
        """A healthy scene, and the joystick at 0.4 of full speed."""
        self.probe.stream("odom", lambda: odom(0, 0))
        self.probe.stream("objects/person/pose", lambda: pose(0, 15))
        self.probe.stream("cmd_vel_advice", None)
        self.probe.stream("cmd_vel_teleop", None)
        self.hold(forward=0.4)

    def drives(self, speed=0.2):
        """Wait for a fresh command at this speed."""
        count = len(self.commands)
        self.probe.until(
            lambda: len(self.commands) > count and math.isclose(self.speed, speed, abs_tol=1e-6), f"{speed} m/s"
        )

    def release(self):
        """Release the stop, which a test before may have left latched."""
        self.probe.until(lambda: self.state, "the safety monitor")
        assert self.probe.call(Trigger, "reset_estop").success

    def stops(self, cycles=8):
        """Wait for a run of zeros: a stop is never silence."""
        count = len(self.commands)

        def still():
            latest = self.commands[count:][-cycles:]
            return len(latest) == cycles and not any(any(parts(message)) for _, message in latest)

        self.probe.until(still, "a stream of zeros")

    def says(self, node, *words):
        self.probe.until(lambda: all(word in self.probe.status(node) for word in words), f"{node} to say {words}")

    def hand_over(self, advised):
        """Centre the sticks and switch advice on, until `advised()` says that its command reaches the robot."""
        self.hold()
        self.drives(0.0)

        def driving():
            self.probe.call(SetBool, "advice/enable", data=True)
            return advised() and self.value("teleop_mux", "driver") == "advice"

        self.probe.until(driving, "advice to drive")
