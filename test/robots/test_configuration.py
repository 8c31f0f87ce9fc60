"""Presets, parameter files and parameters: what a user writes is either used or refused."""

import math
import signal
import threading

import psutil
import pytest
from ros_graphs import private_domain

from tandem.attempts import Robot, Task
from tandem.autonomy.command import STOP, Command
from tandem.errors import TandemError
from tandem_bringup.graph import Graph, NodeSpec
from tandem_bringup.overrides import overridden
from tandem_bringup.robot import robot_graph
from tandem_bringup.supervisor import running
from tandem_ros.drive import for_driver
from tandem_ros.preset import find_preset, presets


def parameters(graph, name):
    return next(node.parameters for node in graph.nodes if node.name == name)


@pytest.mark.parametrize("name", presets())
def test_every_preset_makes_a_graph(name):
    assert robot_graph(find_preset(name).vehicle, name).parameters["preset"].endswith(f"{name}.yaml")


def test_the_more_careful_of_a_task_and_a_preset_holds():
    task = Task(robot=Robot(max_speed=1.0, max_turn_rate=0.5, radius=0.05))
    robot = find_preset("turtlebot3_burger").fit(task).robot
    assert (robot.max_speed, robot.max_turn_rate, robot.radius) == (0.22, 0.5, 0.105)


def test_a_drone_preset_must_say_what_to_do_without_a_pose(tmp_path):
    (tmp_path / "mine.yaml").write_text("vehicle: drone\n")
    with pytest.raises(TandemError, match=r"mine\.yaml.*on_pose_loss"):
        robot_graph("drone", str(tmp_path / "mine.yaml"))


def test_a_holonomic_base_gets_its_command_in_the_body_frame():
    east = for_driver(Command(vx=0.4), find_preset("base"), Robot(model="holonomic"), math.pi / 2, (0, 0, 0))
    assert east == pytest.approx((0.0, -0.4, 0.0, 0.0))


def test_saturated_sticks_keep_their_direction_and_a_stop_is_exactly_zero():
    preset = find_preset("stick_drone")
    sticks = for_driver(Command(4.0, 2.0, 9.0), preset, preset.robot, 0.0, (0, 0, 0))
    assert sticks == pytest.approx((1.0, 0.5, 1.0, 0.0))
    assert for_driver(STOP, preset, preset.robot, 0.0, (1, 1, 1)) == STOP


def test_a_parameter_file_serves_in_any_namespace_and_the_command_line_wins(tmp_path):
    file = tmp_path / "params.yaml"
    file.write_text(
        "safety_monitor: {ros__parameters: {hold: 1, delay: 0.3, stamped: false}}\n"
        "/**: {ros__parameters: {hold: 2, robot_topic: odom}}\n"
        "ward: {teleop_mux: {ros__parameters: {button_deadman: 9}}}\n"
        "joy_node: {ros__parameters: {axes: [1, 2]}}\n"
    )
    graph = overridden(robot_graph("base", namespace="ward"), ["safety_monitor.delay:=0.4"], file=file)
    monitor = parameters(graph, "safety_monitor")
    assert (monitor["hold"], monitor["delay"], monitor["robot_topic"]) == (1, 0.4, "odom")
    assert parameters(graph, "teleop_mux")["button_deadman"] == 9
    assert parameters(graph, "watchdog")["stamped"] is False


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("safety_monitor: {margin: 1}", "ros__parameters"),
        ("safety_moniter: {ros__parameters: {margin: 1}}", "Did you mean 'safety_monitor'"),
        ("watchdog: {ros__parameters: {timeout: [1]}}", "expected a number"),
    ],
)
def test_a_parameter_file_that_ros_would_ignore_is_refused(tmp_path, text, words):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(TandemError, match=words):
        robot_graph("base", params=tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("timeout:=50", "'timeout' must be between 0.1 and 2"),
        ("timeout:=soon", "'timeout' must be a number"),
        ("timeuot:=1", "Did you mean 'timeout'"),
    ],
)
def test_a_bad_parameter_ends_the_graph_with_its_name(tmp_path, setting, words):
    graph = overridden(Graph((NodeSpec("watchdog"),), simulated=True), [f"watchdog.{setting}"])
    with (
        (tmp_path / "log").open("w") as log,
        running(graph, output=log) as supervisor,
        pytest.raises(TandemError, match="watchdog refused"),
    ):
        supervisor.wait(60)
    assert words in (tmp_path / "log").read_text()


def test_an_interrupted_wait_still_leaves_no_process():
    def interrupt(*_):
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGUSR1, interrupt)
    with pytest.raises(KeyboardInterrupt), running(Graph((NodeSpec("watchdog"),), simulated=True)) as supervisor:
        node = psutil.Process(supervisor.pid("watchdog"))
        threading.Timer(0.2, signal.pthread_kill, (threading.get_ident(), signal.SIGUSR1)).start()
        supervisor.wait()
    signal.signal(signal.SIGUSR1, before)
    assert not node.is_running()


def test_private_domains_differ_from_the_users_and_from_each_other(monkeypatch):
    with private_domain() as first:
        monkeypatch.setattr("tandem_bringup.domain._DOMAINS", [int(first["ROS_DOMAIN_ID"])])
        with pytest.raises(TandemError, match="in use"), private_domain():
            pass
    monkeypatch.setenv("ROS_DOMAIN_ID", first["ROS_DOMAIN_ID"])
    with pytest.raises(TandemError, match="in use"), private_domain():
        pass


def test_a_private_domain_closes_the_ways_off_the_machine(monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "localhost")
    with private_domain() as environment:
        assert environment["ROS_STATIC_PEERS"] == "" and environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
