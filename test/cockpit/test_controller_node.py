"""The controller's node in this process, so that its solver can be made to hang."""

import threading
import time

import pytest
from ros_graphs import private_domain, probing

# isort: split
import rclpy
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import String

from tandem.autonomy.controller import Controller
from tandem.autonomy.observation import Pose
from tandem_ros.messages import to_pose_stamped
from tandem_ros.node import LATCHED
from tandem_ros.nodes.mpc_controller import MpcController
from tandem_ros.states import AdviceState


@pytest.fixture
def probe():
    with private_domain() as environment, probing(environment) as probe:
        arguments = ["--ros-args", "-p", "solve_deadline:=30", "-p", "hang_timeout:=0"]
        rclpy.init(
            args=arguments,
            domain_id=int(environment["ROS_DOMAIN_ID"]),
            signal_handler_options=rclpy.SignalHandlerOptions.NO,
        )
        node, executor, done = MpcController(), rclpy.executors.SingleThreadedExecutor(), threading.Event()
        executor.add_node(node)
        thread = threading.Thread(target=lambda: [executor.spin_once() for _ in iter(done.is_set, True)])
        thread.start()
        yield probe
        done.set()
        thread.join()
        node.close()
        node.destroy_node()
        rclpy.shutdown()


def advise(probe, motion):
    state = AdviceState(motion=motion, start=time.time())
    probe.publisher(String, state.TOPIC, LATCHED).publish(String(data=state.model_dump_json()))


def test_commands_stream_while_a_solve_hangs_and_end_when_it_fails(probe, monkeypatch):
    commands = probe.listen(TwistStamped, "cmd_vel_advice")
    probe.stream("pose", lambda: to_pose_stamped(Pose(0.0, 0.0), 0.0, "map"))
    advise(probe, "F[0,100] robot.x > 5")
    probe.until(lambda: any(each.twist.linear.x > 0 for _, each in commands), "a plan")

    began, release = [], threading.Event()

    def hang(_, t):
        began.append(len(commands))
        release.wait(60)
        raise ArithmeticError("singular")

    monkeypatch.setattr(Controller, "replan", hang)
    probe.until(lambda: began and len(commands) >= began[0] + 3, "commands during the solve")
    assert len(began) == 1
    release.set()
    probe.until(lambda: probe.status("mpc_controller") == "failed: the solve failed: singular")
