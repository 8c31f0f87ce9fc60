"""Clocks that pause or jump, and a monitor that stalls."""

import os
import signal
import time

import pytest
from ros_graphs import live

# isort: split
from geometry_msgs.msg import TwistStamped
from ros_rig import Rig, odom, seconds
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool

from tandem_bringup.overrides import overridden
from tandem_bringup.robot import robot_graph


class SimulatedTime:
    def __init__(self):
        self.t, self.step = 1000.0, 0.05

    def tick(self):
        self.t += self.step
        return Clock(clock=odom(0, 0, stamp=self.t).header.stamp)


@pytest.fixture(scope="module")
def graph():
    settings = ["use_sim_time:=true", "safety_monitor.hang_timeout:=60"]
    with live(overridden(robot_graph("base"), settings).only("safety_monitor", "teleop_mux")) as (supervisor, probe):
        rig, clock = Rig(supervisor, probe), SimulatedTime()
        probe.stream("/clock", clock.tick)
        yield rig, clock


@pytest.fixture
def driving(graph):
    rig, clock = graph
    clock.step = 0.05
    rig.probe.stream("odom", lambda: odom(0, 0, stamp=clock.t))
    rig.hold(forward=0.4)
    rig.probe.until(
        lambda: (rig.state != "estop" or rig.release()) and rig.speed == pytest.approx(0.2), "the robot to drive"
    )
    return graph


def test_commands_carry_simulated_time_and_a_pause_is_a_stream_of_zeros(driving):
    rig, clock = driving
    assert 1000 < seconds(rig.commands[-1][1].header.stamp) <= clock.t + 1e-6
    clock.step = 0.0
    rig.says("safety_monitor", "/clock")
    rig.stops()


def test_after_a_jump_back_nothing_from_before_is_fresh(driving):
    rig, clock = driving
    shared = rig.probe.listen(TwistStamped, "cmd_vel_shared")
    rig.probe.stream("odom", None)
    rig.probe.stream("joy", None)
    clock.t -= 500
    rig.says("safety_monitor", "odom")
    rig.stops()
    rig.probe.until(lambda: shared and shared[-1][1].twist.linear.x == 0, "the mux to forget the joystick")
    assert seconds(rig.commands[-1][1].header.stamp) <= clock.t + 1e-6


def test_a_jump_does_not_release_the_emergency_stop(driving):
    rig, clock = driving
    rig.probe.send("estop", Bool(data=True))
    rig.says("safety_monitor", "emergency stop")
    clock.t -= 100
    rig.probe.until(lambda: seconds(rig.commands[-1][1].header.stamp) <= clock.t, "the jump")
    rig.stops(20)
    assert rig.state == "estop"


def test_a_monitor_that_stalls_and_resumes_latches_the_stop(driving):
    rig, _ = driving
    monitor = rig.supervisor.pid("safety_monitor")
    os.kill(monitor, signal.SIGSTOP)
    time.sleep(1.0)  # The stall itself.
    os.kill(monitor, signal.SIGCONT)
    rig.says("safety_monitor", "emergency stop", "stalled")
    rig.stops()
