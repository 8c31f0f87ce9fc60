"""Listening to the poses of the robot and the task's objects, and passing on only those that can be trusted."""

import math
from collections.abc import Callable
from functools import partial

from geometry_msgs import msg as geometry
from nav_msgs.msg import Odometry
from std_msgs.msg import Header

from tandem.attempts import ROBOT, Task
from tandem.autonomy.observation import Observation, Pose
from tandem_ros import topics
from tandem_ros.messages import from_pose, from_stamp
from tandem_ros.node import LATCHED, TandemNode

STALE = 0.5
"""Seconds after which the pose of something that moves says nothing."""
OTHER_CLOCK = 5.0
"""A stamp this many seconds from the node's time is from another clock, so the pose is timed by its arrival."""
_FARTHEST = 1e8  # Metres; room for UTM and Earth-centred coordinates.


class PoseFeed:
    """Subscribes to `odom`, `pose` and `objects/NAME/pose`, and calls `on_pose(t, name, pose)` for each good one.

    The robot's name is "robot". A node calls `clear` when its clock jumps.
    """

    def __init__(self, node: TandemNode, task: Task, on_pose: Callable[[float, str, Pose], object] | None = None):
        self._node, self._task, self._on_pose = node, task, on_pose
        self._fixed = {name for name, thing in task.objects.items() if not thing.moving}
        self._topics = {name: topics.object_pose(name) for name in task.objects}
        self._latest: dict[str, tuple[float, Pose]] = {}
        self._frames: dict[tuple[str, str], float] = {}
        self._refused: dict[str, str] = {}
        self.frame = ""
        """The frame of the robot's poses."""
        node.tell("fixed_objects", " ".join(sorted(self._fixed)))
        for name, topic in self._topics.items():
            node.subscribe(geometry.PoseStamped, topic, partial(self._object, name))
            if name in self._fixed:
                node.subscribe(geometry.PoseStamped, topic, partial(self._object, name), LATCHED)
        only = node.parameter("robot_topic", "either", "Where the robot's pose is", choices=("either", "odom", "pose"))
        if only != topics.POSE:
            node.subscribe(Odometry, topics.ODOM, lambda odom: self._robot(topics.ODOM, odom.header, odom.pose.pose))
        if only != topics.ODOM:
            node.subscribe(geometry.PoseStamped, topics.POSE, lambda it: self._robot(topics.POSE, it.header, it.pose))

    def observation(self, t: float) -> Observation | None:
        """The latest poses, or None if `problem(t)` is not empty."""
        if self.problem(t):
            return None
        return Observation(t, self._latest[ROBOT][1], {name: self._latest[name][1] for name in self._task.objects})

    def problem(self, t: float) -> str:
        """What keeps the scene from being known at time `t`, naming the topic; empty if nothing does."""
        for name in (ROBOT, *self._task.objects):
            if name not in self._latest or (name not in self._fixed and self.age(name, t) > STALE):
                return self.frame_conflict(t) or self.missing(name)
        return self.frame_conflict(t)

    def pose(self, name: str) -> Pose | None:
        """A body's last good pose, however old."""
        return self._latest[name][1] if name in self._latest else None

    def age(self, name: str, t: float) -> float:
        """Seconds since a body's last good pose; infinite if there has been none."""
        return t - self._latest[name][0] if name in self._latest else math.inf

    def missing(self, name: str) -> str:
        """Why there is no fresh pose of a body."""
        cause = self._refused.get(name) or ("is stale" if name in self._latest else "has sent no pose")
        return f"{self._topic(name)} {cause}"

    def frame_conflict(self, t: float) -> str:
        """Names two frames if the current poses are in more than one. An empty `frame_id` agrees with any."""
        self._frames = {key: seen for key, seen in self._frames.items() if key[0] in self._fixed or t - seen <= STALE}
        users = {frame: name for name, frame in self._frames}
        if len(users) < 2:
            return ""
        return "poses are in different frames: " + ", ".join(
            f"{self._topic(name)} in '{frame}'" for frame, name in sorted(users.items())
        )

    def clear(self, t: float = 0.0) -> None:
        """Forget what moves. Fixed objects may never be published again, so they are passed on anew at time `t`."""
        self._frames = {key: t for key in self._frames if key[0] in self._fixed}
        self._latest = {name: (t, pose) for name, (_, pose) in self._latest.items() if name in self._fixed}
        self._refused.clear()
        for name, (_, pose) in self._latest.items():
            if self._on_pose:
                self._on_pose(t, name, pose)

    def _topic(self, name: str) -> str:
        if name not in self._topics:
            return " or ".join(self._node.resolve_topic_name(topic) for topic in (topics.ODOM, topics.POSE))
        return self._node.resolve_topic_name(self._topics[name])

    def _robot(self, topic: str, header: Header, message: geometry.Pose) -> None:
        # Many robots have both topics, in different frames. The first heard holds until it falls silent.
        frame = header.frame_id.lstrip("/")
        if self._topics.setdefault(ROBOT, topic) != topic:
            silent = self.age(ROBOT, self._node.now()) > STALE
            if not (silent and (frame == self.frame or ROBOT not in self._latest)):
                return
            self._topics[ROBOT] = topic
        self.frame = frame
        self._accept(ROBOT, header, from_pose(message))

    def _object(self, name: str, message: geometry.PoseStamped) -> None:
        pose, thing = from_pose(message.pose), self._task.objects[name]
        if math.isnan(pose.yaw) and not (thing.oriented or thing.footprint):
            pose = pose._replace(yaw=0.0)
        self._accept(name, message.header, pose)

    def _accept(self, name: str, header: Header, pose: Pose) -> None:
        now, frame = self._node.now(), header.frame_id.lstrip("/")
        stamp = from_stamp(header.stamp)
        by_arrival = name in self._fixed or stamp == 0 or abs(now - stamp) >= OTHER_CLOCK
        age = 0.0 if by_arrival else now - stamp
        self._refused[name] = _fault(pose, age)
        if self._refused[name]:
            return
        if name in self._fixed:
            self._frames = {key: seen for key, seen in self._frames.items() if key[0] != name}
        if frame:
            self._frames[name, frame] = now
        t = now if age <= 0 else stamp
        if self.age(name, t) >= 0:
            self._latest[name] = (t, pose)
            if self._on_pose:
                self._on_pose(t, name, pose)


def _fault(pose: Pose, age: float) -> str:
    if not all(abs(value) < _FARTHEST for value in pose[:3]):
        return "has a position that is NaN, infinite or absurd"
    if math.isnan(pose.yaw):
        return "has a NaN or zero quaternion"
    if age > STALE:
        return f"is stale: its stamps are over {STALE} s old on arrival (a slow link, or clocks out of step)"
    if age < -STALE:
        return "is stamped in the future (clocks out of step)"
    return ""
