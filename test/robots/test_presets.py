"""Each preset drives a stand-in for its real driver, through the real mux and safety monitor."""

import math
import os
import signal
import time
from contextlib import contextmanager

import pytest
from ros_graphs import live

# isort: split
from geometry_msgs.msg import Twist
from ros_drivers import DiffDriveController, Mavros, StickDrone, TurtleBot3, TurtleBot4
from ros_rig import PATIENT, Rig, joy, parts, pose, write_hall
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger

from tandem_bringup.overrides import overridden
from tandem_bringup.robot import robot_graph


@contextmanager
def flying(vehicle, preset, *settings, nodes=("safety_monitor", "teleop_mux"), task=""):
    with live(overridden(robot_graph(vehicle, preset, task), [*PATIENT, *settings]).only(*nodes)) as running:
        yield running


@pytest.mark.parametrize(
    ("preset", "driver", "speed", "turn_rate", "settings"),
    [
        ("diff_drive", DiffDriveController, 0.5, 1.0, ()),
        ("turtlebot3_burger", TurtleBot3, 0.22, 2.84, ()),
        ("turtlebot3_waffle", lambda probe: TurtleBot3(probe, Twist), 0.26, 1.82, ("stamped:=false",)),
        ("turtlebot4", TurtleBot4, 0.306, 1.9, ()),
    ],
    ids=["diff_drive", "burger", "waffle on Humble", "turtlebot4"],
)
def test_a_base_drives_where_it_faces_at_its_own_limits_and_stops_at_the_end(
    preset, driver, speed, turn_rate, settings
):
    with flying("base", preset, *settings) as (supervisor, probe):
        base = driver(probe)
        probe.stream("joy", lambda: joy(forward=1.0))
        probe.until(lambda: base.speed == pytest.approx(speed) and base.y > 0.1, "full speed northwards")
        assert base.x == pytest.approx(0, abs=1e-6)
        probe.stream("joy", lambda: joy(forward=0.5, turn=1.0))
        probe.until(lambda: base.command[3] == pytest.approx(turn_rate), "a full left turn")
        supervisor.join()
        probe.until(lambda: not any(base.command), "the last command to be zero")


def test_mavros_flies_in_the_world_frame_inside_the_geofence_and_is_handed_over_when_blind(tmp_path):
    task = tmp_path / "cage.yaml"
    task.write_text("workspace: {z: [1.0, 2.5]}\nrobot: {radius: 0.2}\n")
    with flying("drone", "mavros", nodes=("safety_monitor", "teleop_mux", "watchdog"), task=str(task)) as (_, probe):
        drone = Mavros(probe)
        probe.until(drone.request_offboard, "setpoints to stream before anyone touches the joystick")

        probe.stream("joy", lambda: joy(forward=1.0))
        probe.until(lambda: drone.request_offboard() and drone.x > 0.2, "a flight east, though it faces north")
        assert drone.y == pytest.approx(0, abs=1e-6)

        probe.stream("joy", lambda: joy(up=-1.0))
        probe.until(lambda: drone.request_offboard() and drone.z < 1.45 and drone.speed < 0.02, "a stop at the floor")
        assert drone.z >= 1.2
        assert probe.call(SetBool, "landing", data=True).success
        probe.until(lambda: drone.request_offboard() and drone.z < 0.9, "a landing through the floor")
        probe.call(SetBool, "landing", data=False)
        probe.stream("joy", lambda: joy(up=1.0))
        probe.until(lambda: drone.request_offboard() and drone.z > 1.3, "a take-off through the floor")

        probe.send("estop", Bool(data=True))
        probe.until(lambda: not any(drone.command), "a hover")
        count = drone.received
        probe.until(lambda: drone.received > count + 20, "the stream to go on during an emergency stop")

        drone.tracked = False
        probe.until(lambda: "autopilot" in probe.status("safety_monitor"), "the hand-over")
        probe.until(lambda: not drone.offboard, "offboard mode to lapse")
        drone.tracked = True
        probe.until(drone.request_offboard, "setpoints to stream again")


def test_a_stick_drone_flies_in_its_body_frame_and_lands_on_each_fault():
    with flying("drone", "stick_drone", nodes=("safety_monitor", "teleop_mux", "watchdog")) as (supervisor, probe):
        drone = StickDrone(probe)

        def flies_at(speed):
            # It takes off again, since a slow discovery of its pose also makes the monitor land it.
            drone.landed = False
            return drone.speed > speed

        def lands_after(fault):
            probe.call(Trigger, "reset_estop")
            probe.until(lambda: "landing" not in probe.status("safety_monitor") and flies_at(0.1), "a flight")
            fault()
            probe.until(lambda: drone.landed, "a landing")
            drone.tracked = True

        probe.stream("joy", lambda: joy(forward=1.0))
        probe.until(lambda: flies_at(0.4), "the commanded speed")
        assert math.atan2(drone.y, drone.x) == pytest.approx(0, abs=0.01)
        assert 0 < drone.largest_stick <= 1

        lands_after(lambda: setattr(drone, "tracked", False))
        lands_after(lambda: probe.send("estop", Bool(data=True)))
        lands_after(lambda: os.kill(supervisor.pid("safety_monitor"), signal.SIGSTOP))
        assert "landing" in probe.until(lambda: "landing" in probe.status("watchdog") and probe.status("watchdog"))


def test_with_evade_on_a_base_flees_only_while_the_deadman_is_held(tmp_path):
    task, _ = write_hall(tmp_path)
    with flying("base", "base", "safety_monitor.evade:=true", task=str(task)) as running:
        rig, began = Rig(*running), time.monotonic()
        rig.calm()
        rig.hold(buttons=())
        rig.probe.until(lambda: rig.state == "clear", "the graph")
        first = len(rig.commands)
        rig.probe.stream("objects/person/pose", lambda: pose(-1.1 + 0.3 * math.sin(time.monotonic() - began), 0))
        rig.stops(100)
        assert not any(any(parts(message)) for _, message in rig.commands[first:])
        rig.hold()
        rig.probe.until(lambda: any(any(parts(message)) for _, message in rig.commands[first:]), "a move unasked")
