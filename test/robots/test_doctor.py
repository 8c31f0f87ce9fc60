"""`tandem doctor` against a healthy graph, and against a robot with one of everything wrong."""

import math
import threading
import time

import pytest
from ros_graphs import live, private_domain, probing

# isort: split
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from rclpy.qos import qos_profile_sensor_data
from ros_drivers import DiffDriveController
from ros_probe import RELIABLE
from ros_rig import PATIENT, joy, odom, pose

from tandem_bringup.overrides import overridden
from tandem_bringup.robot import robot_graph


def join(monkeypatch, environment):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)


def test_it_finds_a_running_graph_with_its_namespace_and_remappings(cli, monkeypatch):
    graph = overridden(robot_graph("base", "diff_drive", namespace="ward"), PATIENT)
    with live(graph.only("safety_monitor", "teleop_mux", "watchdog")) as (supervisor, probe):
        base = DiffDriveController(probe)
        probe.stream("joy", lambda: joy(forward=0.1))
        probe.until(lambda: base.speed and "alive" in probe.status("watchdog"), "the graph")
        join(monkeypatch, supervisor.environment)
        # On a loaded machine a topic may truly be late for a moment.
        report = probe.until(lambda: (found := cli("doctor", "--seconds", 1, "--json").json)["healthy"] and found)
    rates = {row["topic"]: row["rate"] for row in report["topics"]}
    assert rates["/ward/diff_drive_controller/odom"] > 0 and rates["/ward/diff_drive_controller/cmd_vel"] > 0
    assert set(report["nodes"]) == {"safety_monitor", "teleop_mux", "watchdog"}


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    task = tmp_path_factory.mktemp("doctor") / "task.yaml"
    task.write_text("objects: {absent: {}, slow: {}, mapped: {}, lost: {}, mute: {}}")
    with private_domain() as environment, probing(environment, name="rover") as probe, probing(environment) as other:
        probe.publisher(type(odom(0, 0)), "odom", qos_profile_sensor_data)
        probe.stream("odom", lambda: odom(0, 0))
        other.listen(type(odom(0, 0)), "odom", RELIABLE)
        probe.stream("objects/slow/pose", lambda: pose(1, 1, stamp=time.time() - 2))
        probe.stream("objects/mapped/pose", lambda: pose(1, 1, frame="map"))
        probe.stream("objects/lost/pose", lambda: pose(math.nan, 1))
        probe.publisher(PoseStamped, "objects/mute/pose")
        probe.publisher(TwistStamped, "cmd_vel_teleop")
        probe.publisher(TwistStamped, "cmd_vel")
        other.listen(Twist, "cmd_vel")
        yield environment, task


def test_it_names_each_fault_with_its_topic(cli, monkeypatch, broken):
    environment, task = broken
    join(monkeypatch, environment)
    report = cli("doctor", "--task", task, "--seconds", 1, "--json").json
    texts = {}
    for finding in report["findings"]:
        key = finding["subject"], finding["fault"]
        texts[key] = texts.get(key, "") + finding["text"]
    assert not report["healthy"]
    assert "nothing publishes" in texts["/objects/absent/pose", "silent"]
    assert "/rover advertises" in texts["/objects/mute/pose", "silent"]
    assert "old on arrival" in texts["/objects/slow/pose", "late"]
    assert "'map'" in texts["/objects/mapped/pose", "frame"] and "'odom'" in texts["/objects/mapped/pose", "frame"]
    assert "NaN" in texts["/objects/lost/pose", "value"]
    assert "/rover publishes geometry_msgs/msg/TwistStamped" in texts["/cmd_vel_teleop", "type"]
    assert "/probe subscribes to geometry_msgs/msg/Twist," in texts["/cmd_vel", "type"]
    assert "/rover also publishes" in texts["/cmd_vel", "publisher"]
    assert "/probe cannot hear /rover" in texts["/odom", "qos"]
    assert ("safety_monitor", "node") in texts
    assert ("/odom", "silent") not in texts and ("/odom", "frame") not in texts


def test_a_publisher_that_is_slow_to_find_the_doctor_is_not_late(cli, monkeypatch):
    with private_domain() as environment, probing(environment) as probe:
        publisher = probe.publisher(type(odom(0, 0)), "odom")
        join(monkeypatch, environment)

        def begin_late():
            while not publisher.get_subscription_count():
                time.sleep(0.05)
            time.sleep(2)
            probe.stream("odom", lambda: odom(0, 0))

        def faults():
            probe.stream("odom", None)
            probe.until(lambda: not publisher.get_subscription_count(), "the last doctor to go")
            threading.Thread(target=begin_late, daemon=True).start()
            findings = cli("doctor", "--seconds", 2, "--json").json["findings"]
            return [each for each in findings if each["subject"] == "/odom"]

        # On a loaded machine the topic may truly be late for a moment.
        assert any(not faults() for _ in range(3))
