"""Gathering evidence from a live graph. The doctor only listens: it publishes no command and calls no service."""

import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from tandem.attempts import Task
from tandem.errors import TandemError
from tandem_ros import topics
from tandem_ros.doctor.evidence import Endpoint, Evidence, Sample, Topic
from tandem_ros.messages import from_pose, from_stamp
from tandem_ros.node import HARDWARE_ID, LATCHED, LATEST, start_ros
from tandem_ros.preset import Preset

_KINDS = {
    topics.ODOM: Odometry,
    topics.POSE: PoseStamped,
    topics.JOY: Joy,
    topics.TELEOP: Twist,
    topics.ESTOP: Bool,
    topics.ADVICE: TwistStamped,
    topics.SHARED: TwistStamped,
}
_STREAMS = (topics.ODOM, topics.POSE, topics.JOY, topics.CMD_VEL)
_ALL = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_DISCOVERY = 5.0
_SETTLING = 1.0


def examine(task: Task, preset: Preset, namespace: str | None, seconds: float) -> Evidence:
    """Listen for `seconds`. A running graph tells its own topics; `task` and `preset` serve where none runs."""
    context = rclpy.Context()
    start_ros([], context)
    try:
        return _Listener(context).examine(task, preset, namespace, seconds)
    finally:
        context.shutdown()


class _Listener:
    def __init__(self, context: rclpy.Context) -> None:
        self._node = Node(f"tandem_doctor_{os.getpid()}", context=context, start_parameter_services=False)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self._node)
        self._statuses: dict[str, DiagnosticStatus] = {}
        self._simulated: float | None = None
        self._node.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics, _ALL)
        self._node.create_subscription(Clock, "/clock", self._on_clock, LATEST)

    def examine(self, task: Task, preset: Preset, namespace: str | None, seconds: float) -> Evidence:
        self._spin(_DISCOVERY, until=lambda: bool(self._statuses))
        self._spin(_SETTLING)
        prefix = self._only_namespace() if namespace is None else f"/{namespace.strip('/')}".rstrip("/")
        told = {pair.key: pair.value for status in self._own(prefix).values() for pair in status.values}
        heard, fixed = self._subscribe(task, preset, prefix, told)
        self._spin(_SETTLING)
        # On a busy computer a publisher takes seconds to find a new subscriber, which is no gap in its stream.
        streams = [each for role, each in heard.items() if role in _STREAMS or role.startswith("objects/")]
        self._spin(_DISCOVERY, until=lambda: not any(map(self._awaited, streams)))
        start = time.monotonic()
        self._spin(seconds)
        for topic in heard.values():
            topic.publishers = self._endpoints(self._node.get_publishers_info_by_topic(topic.name))
            topic.subscribers = self._endpoints(self._node.get_subscriptions_info_by_topic(topic.name))
        nodes = {name: (ord(status.level), status.message) for name, status in self._own(prefix).items()}
        return Evidence(prefix or "/", heard, nodes, fixed, start, time.monotonic())

    def _awaited(self, topic: Topic) -> bool:
        return not topic.samples and self._node.count_publishers(topic.name) > 0

    def _subscribe(
        self, task: Task, preset: Preset, prefix: str, told: dict[str, str]
    ) -> tuple[dict[str, Topic], frozenset[str]]:
        names = {key.removeprefix("topic "): name for key, name in told.items() if key.startswith("topic ")}
        fixed = {*told.get("fixed_objects", "").split(), *(n for n, thing in task.objects.items() if not thing.moving)}
        objects = [*(role for role in names if role.startswith("objects/")), *map(topics.object_pose, task.objects)]
        stamped = told.get("stamped", str(preset.stamped)) == "True"
        kinds = _KINDS | dict.fromkeys(objects, PoseStamped) | {topics.CMD_VEL: TwistStamped if stamped else Twist}
        once, heard = frozenset(map(topics.object_pose, fixed)), {}
        for role, kind in kinds.items():
            name = names.get(role) or preset.remap.get(role, role)
            package = kind.__module__.partition(".")[0]
            topic = Topic(role, name if name.startswith("/") else f"{prefix}/{name}", f"{package}/msg/{kind.__name__}")
            for qos in (_ALL, LATCHED) if role in once else (_ALL,):
                quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
                hear = partial(self._on_message, topic)
                self._node.create_subscription(kind, topic.name, hear, qos, event_callbacks=quiet)
            heard[role] = topic
        return heard, once

    def _own(self, prefix: str) -> dict[str, DiagnosticStatus]:
        split = ((name.rpartition("/"), status) for name, status in self._statuses.items())
        return {name: status for (namespace, _, name), status in split if namespace == prefix}

    def _only_namespace(self) -> str:
        found = sorted({name.rpartition("/")[0] for name in self._statuses})
        if len(found) > 1:
            listing = ", ".join(each or "/" for each in found)
            raise TandemError(f"Tandem runs under several namespaces ({listing}); choose one with --namespace")
        return found[0] if found else ""

    def _endpoints(self, infos: Iterable[Any]) -> list[Endpoint]:
        return [
            Endpoint(f"{info.node_namespace.rstrip('/')}/{info.node_name}", info.topic_type, info.qos_profile)
            for info in infos
            if info.node_name != self._node.get_name()
        ]

    def _spin(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not until():
            self._executor.spin_once(0.1)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        self._statuses |= {status.name: status for status in message.status if status.hardware_id == HARDWARE_ID}

    def _on_clock(self, message: Clock) -> None:
        self._simulated = from_stamp(message.clock)

    def _on_message(self, topic: Topic, message: Any) -> None:
        sample = Sample(time.monotonic())
        if header := getattr(message, "header", None):
            now, stamp = time.time() if self._simulated is None else self._simulated, from_stamp(header.stamp)
            sample = sample._replace(age=now - stamp if stamp else None, frame=header.frame_id.lstrip("/"))
        if isinstance(message, Odometry | PoseStamped):
            sample = sample._replace(pose=from_pose(getattr(message.pose, "pose", message.pose)))
        topic.samples.append(sample)
