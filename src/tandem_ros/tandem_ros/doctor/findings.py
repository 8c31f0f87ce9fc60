"""From evidence to findings: one small function for each thing that can be wrong."""

import math
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple

from rclpy.qos import QoSCompatibility, qos_check_compatible

from tandem_ros import topics
from tandem_ros.doctor.evidence import Evidence, Topic
from tandem_ros.poses import OTHER_CLOCK, STALE

_LATE = 0.15
_DRIVERS = ("safety_monitor", "watchdog")


class Finding(NamedTuple):
    """`subject` is a topic or a node. `fault` is silent, late, type, qos, frame, value, publisher, listener or node."""

    level: Literal["error", "warning"]
    subject: str
    fault: str
    text: str


def findings(evidence: Evidence) -> list[Finding]:
    """All that is wrong, errors first."""
    streams, found = _streams(evidence), [*_nodes(evidence), *_command(evidence)]
    for topic in evidence.topics.values():
        found += [*_types(topic), *_qos(topic), *_values(topic)]
    for topic in streams:
        found += _timing(topic, evidence) if topic.samples else [_silent(topic, evidence)]
    found += _frames([topic for topic in streams if topic.samples and topic.samples[0].pose])
    return sorted(found, key=lambda finding: finding.level)


def _streams(evidence: Evidence) -> list[Topic]:
    """The topics that must be heard: one for the robot, each object's, the operator's, and Tandem's own."""
    by_role = evidence.topics
    robot = max(by_role[topics.ODOM], by_role[topics.POSE], key=lambda it: (bool(it.samples), bool(it.publishers)))
    needed = [robot, *(topic for role, topic in by_role.items() if role.startswith("objects/"))]
    if by_role[topics.JOY].publishers or not by_role[topics.TELEOP].publishers:
        needed.append(by_role[topics.JOY])
    return needed + ([by_role[topics.SHARED], by_role[topics.CMD_VEL]] if evidence.nodes else [])


def _silent(topic: Topic, evidence: Evidence) -> Finding:
    if topic.publishers:
        names = ", ".join(sorted({end.node for end in topic.publishers}))
        once = topic.role in evidence.fixed
        cause = f"{names} advertises it, but no message came" + (" (a fixed object needs only one)" if once else "")
        return Finding("warning" if once else "error", topic.name, "silent", f"silent: {cause}")
    instead = {topics.ODOM: topics.POSE, topics.JOY: topics.TELEOP}.get(topic.role)
    nor = f", nor {evidence.topics[instead].name}" if instead else ""
    return Finding("error", topic.name, "silent", f"silent: nothing publishes it{nor}")


def _timing(topic: Topic, evidence: Evidence) -> Iterator[Finding]:
    if topic.role in evidence.fixed:
        return
    arrivals = [evidence.start, *(s.arrival for s in topic.samples if s.arrival > evidence.start), evidence.end]
    gap = max(later - earlier for earlier, later in pairwise(arrivals))
    if gap > STALE:
        yield Finding("error", topic.name, "late", f"late: a gap of {gap:.1f} s, and {STALE} s stops the robot")
    ages = [sample.age for sample in topic.samples if sample.age is not None]
    if not ages or topic.role == topics.JOY or abs(age := median(ages)) <= _LATE:
        return
    if abs(age) >= OTHER_CLOCK:
        text = f"stamps are {abs(age):.0f} s off, so their delay is unknown: set use_sim_time or synchronise the clocks"
        yield Finding("warning", topic.name, "late", text)
    else:
        text = f"late: stamps are {age:.2f} s old on arrival" if age > 0 else f"stamps are {-age:.2f} s in the future"
        yield Finding("error" if abs(age) > STALE else "warning", topic.name, "late", text)


def _types(topic: Topic) -> Iterator[Finding]:
    for verb, ends in (("publishes", topic.publishers), ("subscribes to", topic.subscribers)):
        for node, kind in sorted({(end.node, end.kind) for end in ends if end.kind != topic.kind}):
            cure = "; Tandem's parameter 'stamped' chooses" if topic.role == topics.CMD_VEL else ""
            text = f"wrong type: {node} {verb} {kind}, where Tandem uses {topic.kind}{cure}"
            yield Finding("error", topic.name, "type", text)


def _qos(topic: Topic) -> Iterator[Finding]:
    for publisher in topic.publishers:
        for node in sorted({end.node for end in topic.subscribers}):
            checks = [qos_check_compatible(publisher.qos, end.qos) for end in topic.subscribers if end.node == node]
            if all(verdict == QoSCompatibility.ERROR for verdict, _ in checks):
                cause = checks[0][1].replace("ERROR: ", "").split(";")[0]
                text = f"incompatible QoS: {node} cannot hear {publisher.node} ({cause})"
                yield Finding("error", topic.name, "qos", text)


def _values(topic: Topic) -> Iterator[Finding]:
    poses = [sample.pose for sample in topic.samples if sample.pose]
    if lost := sum(not math.isfinite(sum(pose[:3])) for pose in poses):
        yield Finding("error", topic.name, "value", f"{lost} of {len(poses)} positions are NaN or infinite")
    if lost := sum(math.isnan(pose.yaw) for pose in poses):
        text = f"{lost} of {len(poses)} quaternions are NaN or zero, which will do only for a round object"
        yield Finding("warning" if topic.role.startswith("objects/") else "error", topic.name, "value", text)


def _frames(poses: list[Topic]) -> Iterator[Finding]:
    used = [(topic.name, frame) for topic in poses for frame in sorted({s.frame for s in topic.samples} - {""})]
    for name, frame in used:
        if frame != used[0][1]:
            text = f"wrong frame: it is in '{frame}', but {used[0][0]} is in '{used[0][1]}'"
            yield Finding("error", name, "frame", text)


def _command(evidence: Evidence) -> Iterator[Finding]:
    topic = evidence.topics[topics.CMD_VEL]
    own = {f"{evidence.namespace.rstrip('/')}/{name}" for name in _DRIVERS}
    publishers = [end.node for end in topic.publishers]
    for node in sorted({node for node in publishers if node not in own or publishers.count(node) > 1}):
        who = f"a second {node}" if node in own else node
        text = f"{who} also publishes it, past the safety monitor; send other commands to {topics.TELEOP}"
        yield Finding("error", topic.name, "publisher", text)
    if not topic.subscribers:
        yield Finding("warning", topic.name, "listener", "nothing subscribes to it: is the robot's driver running?")


def _nodes(evidence: Evidence) -> Iterator[Finding]:
    for name in ("safety_monitor", "teleop_mux"):
        if name not in evidence.nodes:
            text = f"not heard under {evidence.namespace}: is `tandem up` running, with this ROS_DOMAIN_ID?"
            yield Finding("error", name, "node", text)
    for name, (level, message) in sorted(evidence.nodes.items()):
        if level:
            yield Finding("warning" if level == 1 else "error", name, "node", message)
