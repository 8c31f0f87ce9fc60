"""What the doctor gathered from a graph, as plain values."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tandem.autonomy.observation import Pose


class Endpoint(NamedTuple):
    """Another node's publisher or subscription. `kind` is a type's full name, and `qos` an rclpy `QoSProfile`."""

    node: str
    kind: str
    qos: Any


class Sample(NamedTuple):
    """A message: when it came in real seconds, how old its stamp then was (None without one), and its frame."""

    arrival: float
    age: float | None = None
    frame: str = ""
    pose: Pose | None = None


@dataclass
class Topic:
    """One of the graph's topics. `role` is its name in Tandem, and `name` its full name after remapping."""

    role: str
    name: str
    kind: str
    publishers: list[Endpoint] = field(default_factory=list)
    subscribers: list[Endpoint] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)


@dataclass(frozen=True)
class Evidence:
    """Topics by role, heard from `start` to `end`; each Tandem node's level and message; the roles sent only once."""

    namespace: str
    topics: dict[str, Topic]
    nodes: dict[str, tuple[int, str]]
    fixed: frozenset[str]
    start: float
    end: float
