"""Run by test_two_hosts.py inside new network and mount namespaces: a robot and a station joined by one cable."""

import os
import subprocess
import sys
import time

from ros_drivers import TurtleBot3
from ros_probe import probing
from ros_rig import PATIENT, joy

from tandem_bringup.overrides import overridden
from tandem_bringup.robot import robot_graph
from tandem_bringup.supervisor import running

ROBOT, STATION = "10.77.0.1", "10.77.0.2"


def shell(*lines):
    for line in lines:
        subprocess.run(line.split(), check=True)


def become_host(address, peer, cable):
    # With its own /dev/shm, Fast DDS cannot go round the cable by shared memory.
    shell("mount -t tmpfs tmpfs /dev/shm", "ip link set lo up")
    shell(f"ip address add {address}/24 dev {cable}", f"ip link set {cable} up")
    os.environ.update(ROS_DOMAIN_ID="7", ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_STATIC_PEERS=peer)


def wait_for_carrier(cable):
    """Fast DDS uses only the interfaces that are running when a node starts."""
    while "state UP" not in subprocess.check_output(["ip", "link", "show", cable], text=True):
        time.sleep(0.1)


def station():
    print("started", flush=True)
    sys.stdin.readline()
    become_host(STATION, ROBOT, "station")
    wait_for_carrier("station")
    with probing(os.environ, name="joy_node") as probe:
        probe.stream("joy", lambda: joy(forward=1.0))
        sys.stdin.read()


def robot():
    line = ["unshare", "--net", "--mount", sys.executable, __file__, "station"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        other.stdout.readline()
        shell(f"ip link add robot type veth peer name station netns {other.pid}")
        become_host(ROBOT, STATION, "robot")
        print(file=other.stdin, flush=True)
        wait_for_carrier("robot")
        graph = overridden(robot_graph("base", "turtlebot3_burger"), PATIENT).only("safety_monitor", "teleop_mux")
        with running(graph), probing(os.environ) as probe:
            base = TurtleBot3(probe)
            probe.until(lambda: base.speed > 0.2, "the station's joystick to drive the robot")
            print("drove")
            shell("ip link set robot down")
            probe.until(lambda: base.speed == 0 and "/joy" in probe.status("teleop_mux"), "a stop")
            count, place = base.received, base.y
            probe.until(lambda: base.received > count + 25, "zeros to go on")
            print("stopped" if base.y == place else "moved")
            shell("ip link set robot up")
            probe.until(lambda: base.speed > 0.2, "the joystick to drive again")
            print("drove")


if __name__ == "__main__":
    {"robot": robot, "station": station}[sys.argv[1]]()
