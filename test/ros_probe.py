"""A node for tests: it publishes, listens and calls services on a private domain, from a thread of its own."""

import threading
import time
from collections import defaultdict
from contextlib import contextmanager

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions

PATIENCE = 60.0
RELIABLE = QoSProfile(depth=100)


class Probe:
    """`heard[topic]` is a list of (time.monotonic() on arrival, message)."""

    def __init__(self, context, namespace, name):
        self.node = rclpy.create_node(
            name, context=context, namespace=namespace, start_parameter_services=False, enable_rosout=False
        )
        self.heard = defaultdict(list)
        self.diagnostics = {}
        self._publishers, self._clients, self._streams = {}, {}, {}
        self._lock = threading.Lock()
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._diagnose, RELIABLE)
        self.node.create_timer(0.05, self._repeat)

    def listen(self, kind, topic, qos=RELIABLE):
        """Collect a topic's messages in `heard[topic]`, which is returned."""
        messages = self.heard[topic]
        self.node.create_subscription(kind, topic, lambda message: messages.append((time.monotonic(), message)), qos)
        return messages

    def last(self, topic):
        """The latest message heard on a topic, or None."""
        return self.heard[topic][-1][1] if self.heard[topic] else None

    def publisher(self, kind, topic, qos=RELIABLE):
        """The publisher for a topic, made on first use."""
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
        return self._publishers[topic]

    def send(self, topic, message):
        """Publish once, as soon as someone listens."""
        publisher = self.publisher(type(message), topic)
        self.until(publisher.get_subscription_count, f"a subscriber to {topic}")
        publisher.publish(message)

    def stream(self, topic, make):
        """Publish `make()` at 20 Hz from now on; None ends the stream."""
        publisher = make and self.publisher(type(make()), topic)
        with self._lock:
            self._streams.pop(topic, None)
            if make:
                self._streams[topic] = (publisher, make)

    def call(self, kind, name, **request):
        """Call a service and return its response."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        client = self._clients[name]
        # A request to a node that has just been respawned can be lost, so it is repeated.
        for _ in range(6):
            self.until(client.service_is_ready, f"the service {name}")
            future = client.call_async(kind.Request(**request))
            if _within(PATIENCE / 6, future.done):
                return future.result()
        raise AssertionError(f"no response from {name}")

    def status(self, node):
        """The message of a node's latest diagnostic."""
        return self.diagnostics[node].message if node in self.diagnostics else ""

    def until(self, condition, what="a condition", timeout=PATIENCE):
        """Wait for `condition()` to be true, and return its value."""
        value = _within(timeout, condition)
        assert value, (
            f"timed out waiting for {what}; diagnostics: { ({n: s.message for n, s in self.diagnostics.items()}) }"
        )
        return value

    def _diagnose(self, array):
        self.diagnostics = self.diagnostics | {status.name.rpartition("/")[2]: status for status in array.status}

    def _repeat(self):
        with self._lock:
            for publisher, make in self._streams.values():
                publisher.publish(make())


def _within(timeout, condition):
    deadline = time.monotonic() + timeout
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return value


@contextmanager
def probing(environment, namespace="/", name="probe"):
    """A probe on the domain that `environment` (of `private_domain` or a supervisor) names."""
    context = rclpy.Context()
    domain = int(environment["ROS_DOMAIN_ID"])
    rclpy.init(args=[], context=context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO)
    probe, executor, done = Probe(context, namespace, name), SingleThreadedExecutor(context=context), threading.Event()
    executor.add_node(probe.node)

    def spin():
        while not done.is_set():
            executor.spin_once()

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    try:
        yield probe
    finally:
        done.set()
        thread.join()
        executor.shutdown()
        probe.node.destroy_node()
        context.shutdown()
