"""The poses on a bag's topics, as they were recorded: ROS 2 (MCAP or SQLite) and ROS 1."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from tandem.attempts.attempt import Array
from tandem.errors import TandemError, suggest

TRANSFORMS = "tf2_msgs/msg/TFMessage"
_PARTS: dict[str, Callable[[Any], tuple[Any, Any]]] = {
    "nav_msgs/msg/Odometry": lambda m: (m.pose.pose.position, m.pose.pose.orientation),
    "geometry_msgs/msg/PoseWithCovarianceStamped": lambda m: (m.pose.pose.position, m.pose.pose.orientation),
    "geometry_msgs/msg/PoseStamped": lambda m: (m.pose.position, m.pose.orientation),
    "geometry_msgs/msg/Pose": lambda m: (m.position, m.orientation),
    "geometry_msgs/msg/PointStamped": lambda m: (m.point, None),
    "geometry_msgs/msg/TransformStamped": lambda m: (m.transform.translation, m.transform.rotation),
    TRANSFORMS: lambda m: (m.transform.translation, m.transform.rotation),
}


class Candidate(NamedTuple):
    """A topic that holds poses. A child frame on a TF topic is named `TOPIC:FRAME`."""

    topic: str
    type: str
    messages: int


@dataclass(frozen=True)
class Poses:
    """One topic's messages in recorded order. Times are in nanoseconds; a message with no header has the stamp 0.

    `values` holds x, y, z and yaw, with NaN where a message gave none. `frames` are the distinct `frame_id`s.
    """

    topic: str
    recorded: np.ndarray
    stamps: np.ndarray
    values: Array
    frames: tuple[str, ...]


def candidates(bag: str | Path) -> list[Candidate]:
    """The topics of a bag that can serve as the robot or an object, empty ones included."""
    with _opened(bag) as reader:
        return _candidates(reader)


def read_poses(bag: str | Path, topics: Sequence[str]) -> list[Poses]:
    """The poses on each topic. A topic that is unknown, empty or of another type is an error."""
    with _opened(bag) as reader:
        rows: dict[str, list[tuple[Any, ...]]] = {_absolute(topic): [] for topic in topics}
        for topic, recorded, message, kind in _messages(reader, {each.partition(":")[0] for each in rows}):
            if topic in rows:
                rows[topic].append(_row(recorded, message, kind))
        for topic, found in rows.items():
            if not found:
                raise TandemError(f"{bag}: {_why_not(reader, topic)}")
    return [_poses(topic, rows[_absolute(topic)]) for topic in topics]


@contextmanager
def _opened(bag: str | Path) -> Iterator[AnyReader]:
    path = Path(bag).parent if Path(bag).name == "metadata.yaml" else Path(bag)
    if not path.exists():
        raise TandemError(f"{bag}: no such file or folder")
    if path.is_dir() and not (path / "metadata.yaml").exists():
        raise TandemError(
            f"{bag}: this folder has no metadata.yaml, so it is no bag or its recording was cut short; "
            "name the .mcap, .db3 or .bag file itself, or run `ros2 bag reindex`"
        )
    if path.is_file() and path.suffix not in (".mcap", ".db3", ".bag"):
        raise TandemError(f"{bag}: not a bag; give a ROS 2 bag's folder, or a .mcap, .db3 or .bag file")
    try:
        # Pose messages are the same in every ROS 2 release, so any serves for a bag that embeds no definitions.
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
            yield reader
    except TandemError:
        raise
    except Exception as error:
        # Damage surfaces as the error of whichever database, decompressor or decoder meets it first.
        raise TandemError(
            f"{bag}: cannot be read; it may be truncated or damaged ({error or type(error).__name__}). "
            "`mcap recover`, `ros2 bag reindex` or `rosbag reindex` may save what it holds"
        ) from error


def _absolute(topic: str) -> str:
    name, colon, frame = topic.partition(":")
    return f"/{name.lstrip('/')}{colon}{frame.lstrip('/')}"


def _messages(reader: AnyReader, topics: set[str]) -> Iterator[tuple[str, int, Any, str]]:
    """Each pose on the topics, with its record time and type. All that the bag's index promises must be there."""
    connections = [each for each in reader.connections if _absolute(each.topic) in topics and each.msgtype in _PARTS]
    names, count = {each.topic: _absolute(each.topic) for each in connections}, 0
    for connection, recorded, data in reader.messages(connections) if connections else ():
        topic, kind = names[connection.topic], connection.msgtype
        message: Any = reader.deserialize(data, kind)
        count += 1
        if kind == TRANSFORMS:
            for each in message.transforms:
                yield f"{topic}:{each.child_frame_id.lstrip('/')}", recorded, each, kind
        else:
            yield topic, recorded, message, kind
    if count < (promised := sum(each.msgcount for each in connections)):
        raise EOFError(f"its index lists {promised} messages on {', '.join(names)}, but it holds {count}")


def _candidates(reader: AnyReader) -> list[Candidate]:
    found = {name: Candidate(name, each.msgtype or "", each.msgcount) for name, each in reader.topics.items()}
    trees = {_absolute(name) for name, each in found.items() if each.type == TRANSFORMS}
    frames = [topic for topic, *_ in _messages(reader, trees)]
    plain = [each for each in found.values() if each.type in _PARTS and each.type != TRANSFORMS]
    return plain + [Candidate(topic, TRANSFORMS, frames.count(topic)) for topic in sorted(set(frames))]


def _why_not(reader: AnyReader, topic: str) -> str:
    usable = [each.topic for each in _candidates(reader) if each.messages]
    others = f"Topics with poses: {', '.join(usable)}" if usable else "No topic of this bag holds a pose"
    known = {_absolute(name): each for name, each in reader.topics.items()}.get(topic)
    if known is None:
        return f"no topic '{topic}'. {suggest(topic, usable) if usable else others}"
    if known.msgtype not in _PARTS:
        return f"the topic '{topic}' is of type {known.msgtype}, which holds no pose. {others}"
    if known.msgtype == TRANSFORMS and known.msgcount:
        return f"the topic '{topic}' holds several frames; name one as {topic}:FRAME. {others}"
    return f"the topic '{topic}' is declared but empty: no message was recorded on it. {others}"


def _row(recorded: int, message: Any, kind: str) -> tuple[Any, ...]:
    position, turn = _PARTS[kind](message)
    header = getattr(message, "header", None)
    stamp, frame = (header.stamp.sec * 10**9 + header.stamp.nanosec, header.frame_id) if header else (0, "")
    quaternion = (math.nan,) * 4 if turn is None else (turn.w, turn.x, turn.y, turn.z)
    return recorded, stamp, frame, (position.x, position.y, position.z, *quaternion)


def _poses(topic: str, rows: list[tuple[Any, ...]]) -> Poses:
    recorded, stamps, frames, numbers = zip(*rows, strict=True)
    values = np.array(numbers, dtype=float)
    values[~np.isfinite(values)] = math.nan
    w, x, y, z = values[:, 3:].T
    # This form does not need a unit quaternion; a zero one, which some drivers send, says nothing.
    yaw = np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
    values[:, 3] = np.where(w * w + x * x + y * y + z * z > 1e-6, yaw, math.nan)
    distinct = tuple(dict.fromkeys(frame.lstrip("/") for frame in dict.fromkeys(frames)))
    return Poses(topic, np.array(recorded), np.array(stamps), values[:, :4], distinct)
