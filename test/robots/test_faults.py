"""Every fault, on the real nodes of `tandem up base`, in a namespace. The tests share one running graph."""

import math
import os
import signal
import time
from dataclasses import replace

import pytest
from ros_graphs import live

# isort: split
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters
from rclpy.qos import qos_profile_sensor_data
from ros_rig import DEADMAN, OFF, PATIENT, STOP, Rig, odom, parts, pose, seconds, write_hall
from std_msgs.msg import Bool, String
from std_srvs.srv import SetBool, Trigger

from tandem.attempts import read_attempts
from tandem_bringup.overrides import overridden
from tandem_bringup.robot import robot_graph
from tandem_ros.node import LATCHED
from tandem_ros.states import AdviceState

PERSON = "objects/person/pose"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hall")


@pytest.fixture(scope="module")
def graph(folder):
    _, advice = write_hall(folder)
    base = robot_graph("base", advice=advice, record=folder / "attempts", namespace="ward")
    base = replace(base, nodes=tuple(node for node in base.nodes if node.name != "markers"))
    settings = [*PATIENT, "safety_monitor.rate:=25", "mpc_controller.hang_timeout:=5"]
    with live(overridden(base, settings)) as (supervisor, probe):
        probe.publisher(PoseStamped, PERSON, qos_profile_sensor_data)
        yield Rig(supervisor, probe)


@pytest.fixture
def rig(graph):
    graph.calm()
    graph.release()
    graph.probe.call(SetBool, "advice/enable", data=False)
    graph.drives()
    first = len(graph.commands)
    yield graph
    for _, message in graph.commands[first:]:
        vx, vy, vz, wz = parts(message)
        assert abs(vx) <= 0.5 and vy == vz == 0 and abs(wz) <= 1.0


def twist(vx, wz=0.0):
    message = Twist()
    message.linear.x, message.angular.z = vx, wz
    return message


def stand_in_for_the_controller(rig):
    rig.probe.stream("cmd_vel_advice", lambda: TwistStamped(twist=twist(0.35)))
    rig.hand_over(lambda: rig.speed == 0.35)


def advice_stays_off(rig):
    """With advice still offered and the deadman held, the operator's slow stick is what drives."""
    rig.hold(forward=0.2)
    rig.drives(0.1)
    assert rig.value("teleop_mux", "advice_on") == "False"


def respawned(rig, name, old):
    rig.probe.until(lambda: rig.supervisor.pid(name) != old, f"a new {name}")


def test_nothing_moves_without_the_deadman(rig):
    rig.hold(forward=1.0, buttons=())
    rig.stops()
    rig.says("teleop_mux", "deadman")


def test_one_key_press_drives_for_a_moment(rig):
    rig.hold(buttons=())
    rig.stops()
    first = len(rig.commands)
    rig.probe.send("cmd_vel_teleop", twist(0.1))
    rig.probe.until(lambda: any(parts(message)[0] > 0 for _, message in rig.commands[first:]), "a move")
    rig.stops()
    rig.says("teleop_mux", "/ward/cmd_vel_teleop")


@pytest.mark.parametrize(
    ("topic", "node"), [("joy", "teleop_mux"), ("odom", "safety_monitor"), (PERSON, "safety_monitor")]
)
def test_a_silent_topic_stops_the_robot_until_it_is_back(rig, topic, node):
    rig.probe.stream(topic, None)
    rig.stops()
    rig.says(node, f"/ward/{topic}")
    rig.calm()
    rig.drives()


@pytest.mark.parametrize(("offset", "word"), [(-2.0, "old"), (2.0, "future")])
def test_late_or_early_poses_are_not_fresh(rig, offset, word):
    rig.probe.stream("odom", lambda: odom(0, 0, stamp=time.time() + offset))
    rig.stops()
    rig.says("safety_monitor", "/ward/odom", word)


@pytest.mark.parametrize("stamp", [0.0, 42.0])
def test_stamps_from_another_clock_still_drive_and_are_not_passed_on(rig, stamp):
    rig.probe.stream("odom", None)
    rig.stops()
    rig.probe.stream("odom", lambda: odom(0, 0, stamp=stamp))
    before = time.time()
    rig.drives()
    assert before <= seconds(rig.commands[-1][1].header.stamp) <= time.time()


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_command_that_is_not_finite_is_a_stop(rig, bad):
    rig.hold(forward=bad)
    rig.stops()
    rig.says("teleop_mux", "not finite")
    rig.hold(buttons=())
    rig.says("teleop_mux", "deadman")
    rig.probe.stream("cmd_vel_teleop", lambda: twist(0.1, bad))
    rig.says("teleop_mux", "not finite")
    rig.stops()


def test_an_absurd_speed_is_clamped(rig):
    rig.hold(buttons=())
    rig.probe.stream("cmd_vel_teleop", lambda: twist(1e9))
    rig.drives(0.5)


@pytest.mark.parametrize(
    ("x", "w", "word"), [(math.nan, 1.0, "position"), (0, math.nan, "quaternion"), (0, 0.0, "quaternion")]
)
def test_a_broken_robot_pose_is_a_stop(rig, x, w, word):
    def broken():
        message = odom(x, 0)
        message.pose.pose.orientation.w = w
        return message

    rig.probe.stream("odom", broken)
    rig.stops()
    rig.says("safety_monitor", "/ward/odom", word)


def test_a_round_obstacle_needs_no_orientation(rig):
    def unturned():
        message = pose(0, 15)
        message.pose.orientation.w = math.nan
        return message

    rig.probe.stream(PERSON, None)
    rig.stops()
    rig.probe.stream(PERSON, unturned)
    rig.drives()


def test_inside_a_keep_out_zone_only_the_way_out_is_open(rig):
    rig.probe.stream("odom", None)
    rig.stops()
    rig.probe.stream("odom", lambda: odom(-5.7, 0))
    rig.says("safety_monitor", "post")
    rig.stops()
    rig.hold(forward=-0.4)
    rig.drives(-0.2)


def test_poses_in_different_frames_are_a_stop(rig):
    rig.probe.stream(PERSON, lambda: pose(0, 15, frame="map"))
    rig.stops()
    rig.says("safety_monitor", "'map'", "'odom'")


def test_a_second_pose_topic_in_another_frame_is_ignored(rig):
    rig.probe.stream("pose", lambda: pose(-5.7, 0, frame="map"))
    rig.probe.until(rig.probe.publisher(PoseStamped, "pose").get_subscription_count)
    rig.probe.stream("odom", None)
    rig.says("safety_monitor", "/ward/odom", "stale")
    rig.stops()
    rig.probe.stream("pose", None)


def test_the_wrong_message_type_is_reported(rig):
    from ros_probe import probing

    with probing(rig.supervisor.environment, "/ward", "old_base") as other:
        other.publisher(Twist, "cmd_vel_advice")
        other.listen(Twist, "cmd_vel")
        rig.says("teleop_mux", "/ward/cmd_vel_advice is TwistStamped", "geometry_msgs/msg/Twist")
        rig.says("safety_monitor", "/ward/cmd_vel is TwistStamped", "geometry_msgs/msg/Twist")


@pytest.mark.parametrize("source", ["topic", "button"])
def test_the_emergency_stop_latches_until_the_service_releases_it(rig, source):
    if source == "topic":
        rig.probe.send("estop", Bool(data=True))
    else:
        rig.hold(forward=0.4, buttons=(DEADMAN, STOP))
    rig.says("safety_monitor", "emergency stop")
    rig.hold(forward=0.4)
    rig.probe.send("estop", Bool(data=False))
    rig.says("teleop_mux", "operator drives")
    rig.stops(20)
    assert not rig.probe.call(SetBool, "advice/enable", data=True).success
    rig.release()
    rig.drives()


@pytest.mark.parametrize("cause", ["button", "stick", "zero twist", "fault", "deadman"])
def test_advice_goes_off_and_stays_off(rig, cause):
    stand_in_for_the_controller(rig)
    {
        "button": lambda: rig.hold(buttons=(DEADMAN, OFF)),
        "stick": lambda: rig.hold(turn=1.0),
        "zero twist": lambda: rig.probe.send("cmd_vel_teleop", Twist()),
        "fault": lambda: rig.probe.stream("odom", None),
        "deadman": lambda: rig.hold(buttons=()),
    }[cause]()
    rig.probe.until(lambda: rig.value("teleop_mux", "advice_on") == "False", "advice to go off")
    rig.probe.stream("odom", lambda: odom(0, 0))
    advice_stays_off(rig)


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=lambda blow: blow.name)
def test_the_watchdog_covers_for_the_monitor_which_comes_back_latched(rig, blow):
    monitor = rig.supervisor.pid("safety_monitor")
    os.kill(monitor, blow)
    rig.says("watchdog", "safety monitor is silent")
    rig.stops()
    first = len(rig.commands)
    respawned(rig, "safety_monitor", monitor)
    rig.says("safety_monitor", "emergency stop", "restarted")
    rig.says("watchdog", "alive")
    rig.stops()
    assert not any(any(parts(message)) for _, message in rig.commands[first:])
    rig.release()
    rig.drives()


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=lambda blow: blow.name)
def test_without_the_mux_the_robot_stops_and_advice_is_off_afterwards(rig, blow):
    stand_in_for_the_controller(rig)
    mux = rig.supervisor.pid("teleop_mux")
    os.kill(mux, blow)
    if blow == signal.SIGKILL:
        # Its replacement could be talking before this rig's long `mux_timeout` is over, so it is held back.
        respawned(rig, "teleop_mux", mux)
        os.kill(rig.supervisor.pid("teleop_mux"), signal.SIGSTOP)
    rig.says("safety_monitor", "/ward/cmd_vel_shared is silent")
    rig.stops()
    respawned(rig, "teleop_mux", mux)
    os.kill(rig.supervisor.pid("teleop_mux"), signal.SIGCONT)
    advice_stays_off(rig)


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=lambda blow: blow.name)
def test_without_the_controller_the_operator_drives(rig, blow):
    plans = rig.probe.heard["cmd_vel_advice"] or rig.probe.listen(TwistStamped, "cmd_vel_advice")
    count = len(plans)
    assert rig.probe.call(Trigger, "attempt/start").success
    rig.probe.until(lambda: len(plans) > count, "the controller's first command")
    rig.hand_over(lambda: rig.speed > 0)
    controller = rig.supervisor.pid("mpc_controller")
    os.kill(controller, blow)
    rig.says("teleop_mux", "advice is off")
    rig.stops()
    advice_stays_off(rig)
    rig.probe.call(SetBool, "attempt/finish", data=False)
    respawned(rig, "mpc_controller", controller)


@pytest.mark.parametrize(
    ("motion", "word"), [("F[0,1] robot.x >= 15", "infeasible"), ("F[0,9] robot.x * robot.y >= 1", "cannot be planned")]
)
def test_when_there_is_no_plan_the_operator_drives(rig, motion, word):
    selector = rig.probe.publisher(String, AdviceState.TOPIC, LATCHED)
    advice = String(data=AdviceState(motion=motion, start=time.time()).model_dump_json())

    def heard():
        # A controller that has just started may get the real selector's latched message after this one.
        selector.publish(advice)
        return word in rig.probe.status("mpc_controller")

    try:
        rig.probe.until(heard, f"mpc_controller to say {word}")
        rig.probe.call(SetBool, "advice/enable", data=True)
        rig.hold(forward=0.2)
        rig.drives(0.1)
    finally:
        selector.publish(String(data=AdviceState().model_dump_json()))


def test_advice_that_makes_no_sense_does_not_take_the_monitor_down(rig):
    monitor = rig.supervisor.pid("safety_monitor")
    selector = rig.probe.publisher(String, AdviceState.TOPIC, LATCHED)
    for motion, speed in (("F[0,", 0.3), ("G[0,9] not ghost.x > 0", 0.4), ("", 0.1)):
        selector.publish(String(data=AdviceState(motion=motion, start=time.time()).model_dump_json()))
        rig.hold(forward=2 * speed)
        rig.drives(speed)
    assert rig.supervisor.pid("safety_monitor") == monitor


def test_advice_cannot_drive_into_an_obstacle(rig):
    stand_in_for_the_controller(rig)
    rig.probe.stream(PERSON, lambda: pose(0.65, 0))
    rig.stops()
    rig.hand_over(lambda: "too close to person" in rig.probe.status("safety_monitor"))
    rig.stops()


def test_killing_the_recorder_harms_neither_control_nor_finished_attempts(rig):
    assert rig.probe.call(Trigger, "attempt/start").success
    rig.says("recorder", "recording")
    finished = rig.probe.call(SetBool, "attempt/finish", data=True)
    assert finished.success, finished.message
    rig.probe.call(Trigger, "attempt/start")
    recorder = rig.supervisor.pid("recorder")
    os.kill(recorder, signal.SIGKILL)
    rig.hold(forward=0.8)
    rig.drives(0.4)
    respawned(rig, "recorder", recorder)
    assert [attempt.label for attempt in read_attempts([finished.message])] == [1]


@pytest.mark.parametrize("node", ["safety_monitor", "teleop_mux", "watchdog"])
def test_every_parameter_is_described_and_every_number_has_a_range(rig, node):
    names = rig.probe.call(ListParameters, f"{node}/list_parameters").result.names
    names = sorted(set(names) - {"use_sim_time", "start_type_description_service"})
    values = rig.probe.call(GetParameters, f"{node}/get_parameters", names=names).values
    descriptors = rig.probe.call(DescribeParameters, f"{node}/describe_parameters", names=names).descriptors
    assert len(descriptors) == len(names) > 3
    for descriptor, value in zip(descriptors, values, strict=True):
        assert descriptor.description, descriptor.name
        if value.type in (2, 3):
            assert descriptor.floating_point_range or descriptor.integer_range, descriptor.name
