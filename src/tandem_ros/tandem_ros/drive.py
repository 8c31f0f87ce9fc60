"""The last step to the robot: a command in the type, frame and units that its driver expects."""

import math

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from std_msgs.msg import Empty

from tandem.attempts import Robot
from tandem.autonomy.command import STOP, Command
from tandem_ros import topics
from tandem_ros.inputs import load_preset
from tandem_ros.messages import to_twist, to_twist_stamped
from tandem_ros.node import TandemNode
from tandem_ros.preset import Preset

Velocity = tuple[float, float, float]


def for_driver(command: Command, preset: Preset, robot: Robot, yaw: float, velocity: Velocity) -> Command:
    """A command in the driver's frame and units. `yaw` and `velocity` are the robot's, in the world frame.

    A stop stays all zeros, which is what puts a stick-command drone into its own hover mode.
    """
    if command == STOP or not command.finite:
        return STOP
    if robot.model == "unicycle":
        command = _turned(command, yaw) if preset.frame == "world" or preset.sticks else command
    if scale := preset.sticks:
        vx, vy = (
            wanted / scale.horizontal + scale.gain * (wanted - velocity[i]) for i, wanted in enumerate(command[:2])
        )
        command = Command(vx, vy, command.vz / scale.vertical, command.wz / scale.turn)
    if preset.frame == "body" and (robot.model == "holonomic" or preset.sticks):
        command = _turned(command, -yaw)
    return _within_travel(command) if preset.sticks else command


def _turned(command: Command, angle: float) -> Command:
    cos, sin = math.cos(angle), math.sin(angle)
    return command._replace(vx=cos * command.vx - sin * command.vy, vy=sin * command.vx + cos * command.vy)


def _within_travel(sticks: Command) -> Command:
    """Horizontal sticks shrink together, which keeps the direction that the safety monitor checked."""
    excess = max(1.0, abs(sticks.vx), abs(sticks.vy))
    vz, wz = (max(-1.0, min(1.0, value)) for value in sticks[2:])
    return Command(sticks.vx / excess, sticks.vy / excess, vz, wz)


class Drive:
    """A node's publishers of `cmd_vel` and, for a drone that lands by topic, `land`."""

    def __init__(self, node: TandemNode) -> None:
        self.preset = preset = load_preset(node)
        self._node = node
        self._stamped = node.parameter("stamped", preset.stamped, "Publish TwistStamped on cmd_vel; false: Twist")
        node.tell("stamped", self._stamped)
        self._frame = node.parameter("command_frame", preset.frame_id, "The frame_id of cmd_vel")
        self._commands = node.publisher(TwistStamped if self._stamped else Twist, topics.CMD_VEL)
        lands = "land" in (preset.on_estop, preset.on_pose_loss)
        self._land = node.publisher(Empty, topics.LAND) if lands else None

    def send(self, command: Command, t: float) -> None:
        """Publish a command that is already in the driver's frame and units, stamped `t`."""
        self._commands.publish(to_twist_stamped(command, t, self._frame) if self._stamped else to_twist(command))

    def halt(self, how: str, t: float) -> None:
        """One cycle of a stop: zeros ("stop"), zeros and a request to "land", or nothing ("autopilot").

        Silence is what starts an autopilot's own failsafe; a stream of zeros would hold it off.
        """
        if how != "autopilot":
            self.send(STOP, t)
        if how == "land" and self._land:
            self._land.publish(Empty())

    def leave(self, how: str) -> None:
        """Halt for the last time, and wait until the driver has the message."""
        self.halt(how, self._node.now())
        for publisher in filter(None, (self._commands, self._land)):
            publisher.wait_for_all_acked(Duration(seconds=1))


FAILSAFES = {"stop": "stopped", "land": "landing", "autopilot": "handed over to the autopilot's failsafe"}
"""What to call each way to halt."""
