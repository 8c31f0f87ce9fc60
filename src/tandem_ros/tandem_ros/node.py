"""What every Tandem node has: checked parameters, steady timers, diagnostics and a clean end."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logging_directory
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import Subscription
from rclpy.timer import Timer

from tandem.errors import TandemError, suggest
from tandem.files import can_write_in
from tandem_ros import parameters, topics
from tandem_ros.lifetime import BAD_INPUT, Fuse, ending_signals

T = TypeVar("T")
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR

LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For a subscription to a stream: it hears reliable and best-effort publishers alike, and builds no backlog."""
EVERY = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
"""The same for a stream in which each message counts, such as button presses."""
RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For a state, on both ends: a node that starts late still gets the last message."""

HARDWARE_ID = "tandem"
_HOUSEKEEPING = 0.5


class TandemNode(Node):
    """A node. Subclasses wire themselves up in `__init__`, and may override `on_clock_jump` and `close`."""

    def __init__(self, name: str, hang_timeout: float = 30.0) -> None:
        super().__init__(name)
        self.hang_timeout = self.parameter(
            "hang_timeout", hang_timeout, "Seconds without a callback after which the node is killed; 0: never", 0, 600
        )
        self.finished = False
        """Set it to end the node with exit status 0."""
        self.fuse = Fuse()
        # rclpy's logger reads source files to find its caller, and a terminal can block: neither may delay a cycle.
        self.log_writer = ThreadPoolExecutor(1, "log")
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._latest = 0.0
        self._status = DiagnosticStatus(
            name=self.get_fully_qualified_name(), hardware_id=HARDWARE_ID, message="running"
        )
        self._values: dict[str, object] = {}
        self._facts: dict[str, KeyValue] = {}
        self._diagnostics = self.publisher(DiagnosticArray, topics.DIAGNOSTICS)
        self.every(_HOUSEKEEPING, self._keep_house)

    def parameter(
        self, name: str, default: T, description: str, low: Any = None, high: Any = None, choices: Sequence[str] = ()
    ) -> T:
        """Declare a parameter and return its checked value. Give both bounds or neither."""
        return parameters.declare(self, name, default, description, low, high, choices)

    def now(self) -> float:
        """The node's time in seconds, simulated under `use_sim_time`. Calls `on_clock_jump` first if it went back."""
        now = self.get_clock().now().nanoseconds * 1e-9
        jumped, self._latest = now < self._latest, now
        if jumped:
            self.on_clock_jump()
        return now

    def every(self, period: float, callback: Callable[[], object]) -> Timer:
        """Call back every `period` seconds of real time, which goes on when simulated time pauses."""
        return self.create_timer(period, callback, clock=self._steady)

    # rclpy's default QoS event handlers triple the size of the wait set, which it rebuilds for every callback.
    # `tandem doctor` reports the mismatches that they would log.
    def publisher(self, kind: type, topic: str, qos: QoSProfile = RELIABLE) -> Publisher:
        """Advertise a topic."""
        self.tell(f"topic {topic}", self.resolve_topic_name(topic))
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        return self.create_publisher(kind, topic, qos, event_callbacks=quiet)

    def subscribe(
        self, kind: type, topic: str, callback: Callable[[Any], object], qos: QoSProfile = LATEST
    ) -> Subscription:
        """Listen to a topic."""
        self.tell(f"topic {topic}", self.resolve_topic_name(topic))
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        return self.create_subscription(kind, topic, callback, qos, event_callbacks=quiet)

    def service(self, kind: type, name: str, answer: Callable[[Any], tuple[bool, str]]) -> None:
        """Serve a `Trigger` or a `SetBool`: `answer(request)` returns the response's success and message."""

        def respond(request: Any, response: Any) -> Any:
            response.success, response.message = answer(request)
            return response

        self.create_service(kind, name, respond)

    def report(self, level: bytes, message: str, **values: object) -> None:
        """Set the node's diagnostic. It goes out at once if the level or message changed, and twice a second anyway."""
        changed = (level, message) != (self._status.level, self._status.message)
        if changed and ERROR in (level, self._status.level):
            self.log_writer.submit(self.get_logger().info, message)
        self._status.level, self._status.message, self._values = level, message, values
        if changed:
            self._publish_status()

    def tell(self, key: str, value: object) -> None:
        """Add a fact that never changes to the node's diagnostic. From these `tandem doctor` learns the wiring."""
        self._facts[key] = KeyValue(key=key, value=str(value))

    def on_clock_jump(self) -> None:
        """Forget whatever was timed by the old clock."""

    def close(self) -> None:
        """Do the last things (publish zeros, save a file). ROS is still up. Runs after an exception too."""

    def _keep_house(self) -> None:
        self.fuse.wind(self.hang_timeout)
        self._publish_status()

    def _publish_status(self) -> None:
        values = [KeyValue(key=key, value=str(value)) for key, value in self._values.items()]
        self._status.values = [*values, *self._facts.values()]
        message = DiagnosticArray(status=[self._status])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)


def waiting(subscription: Subscription) -> Iterator[Any]:
    """Take the messages that are queued for a subscription.

    The executor runs timers first and takes one message at a time, so a node that was delayed would otherwise
    work through old commands one by one, or take its own delay for another node's silence.
    """
    with subscription.handle:
        while taken := subscription.handle.take_message(subscription.msg_type, False):
            yield taken[0]


def start_ros(arguments: Sequence[str], context: rclpy.Context | None = None) -> None:
    """Initialise rclpy. Where its log folder cannot be written, which rclpy takes as fatal, log to the console only."""
    if not can_write_in(get_logging_directory()):
        arguments = [*arguments, "--ros-args", "--disable-external-lib-logs"]
    # Over Fast DDS's shared memory, the replacement of a hung node sometimes never hears a publisher again.
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    # rclpy's own handlers shut the context down, after which the last zeros could not be published.
    rclpy.init(args=list(arguments), context=context, signal_handler_options=SignalHandlerOptions.NO)


def run(build: Callable[[], TandemNode]) -> None:
    """Build a node and spin it until it is finished or signalled. Bad parameters or files exit with status 2."""
    signals: list[int] = []
    for number in ending_signals():
        signal.signal(number, lambda received, _: signals.append(received))
    start_ros(sys.argv)
    status = BAD_INPUT
    try:
        node = build()
        _check_expected(node)
        status = 1
        _spin(node, signals)
    except TandemError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(status)
    finally:
        # On Ctrl-C, `ros2 launch` sends a second SIGINT, which would cut short the interpreter's exit.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        rclpy.shutdown()


def _spin(node: TandemNode, signals: Sequence[int]) -> None:
    # A full collection would otherwise walk every imported module, and miss a control cycle or two.
    gc.freeze()
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    node.fuse.wind(node.hang_timeout)
    try:
        while not (signals or node.finished):
            executor.spin_once()
    finally:
        node.fuse.wind(node.hang_timeout)
        node.close()
        node.log_writer.shutdown()
        executor.shutdown()
        node.destroy_node()


def _check_expected(node: TandemNode) -> None:
    """ROS ignores a misspelt parameter, which would leave a margin or a timeout at its default."""
    known = list(node.get_parameters_by_prefix(""))
    for name in node.parameter(
        "expected", "", "Parameters that the user set, which must exist; set by the launcher"
    ).split():
        if name not in known:
            raise TandemError(f"{node.get_name()} has no parameter '{name}'. {suggest(name, known)}")
