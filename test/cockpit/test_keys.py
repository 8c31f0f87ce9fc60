"""A person at the cockpit: real key presses on a real X screen, into the real graph."""

import json
import math
import subprocess

import pytest
from ros_graphs import live

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool, String

from tandem.attempts import read_attempts
from tandem.autonomy.observation import Pose
from tandem.records import read_yaml
from tandem_bringup.game import game_graph
from tandem_bringup.graph import Graph, NodeSpec
from tandem_ros.messages import to_pose_stamped
from tandem_ros.node import LATCHED
from tandem_sim.share import task_file

DEADMAN = 4


def xdotool(*arguments):
    return subprocess.run(
        ["xdotool", *arguments], check=True, capture_output=True, text=True, timeout=60
    ).stdout.strip()


class Person:
    def __init__(self, probe):
        self.probe = probe
        probe.listen(Odometry, "odom")
        probe.listen(Joy, "joy")
        probe.listen(DiagnosticStatus, "safety/state")
        probe.listen(DiagnosticStatus, "mux/state", LATCHED)
        for topic in ("session/prompt", "game/state", "advice/state"):
            probe.listen(String, topic, LATCHED)

    def state(self, topic):
        return json.loads(self.probe.last(topic).data) if self.probe.last(topic) else {}

    def answer(self, key, choice):
        """Press a key until the question is gone; the cockpit may get the question later than the probe."""
        self.probe.until(lambda: choice in self.state("session/prompt").get("choices", {}).values(), choice, 200)
        serial = self.state("session/prompt")["serial"]
        self.probe.until(lambda: self.state("session/prompt")["serial"] != serial or xdotool("key", key, "sleep", "1"))

    def sees(self, topic, name):
        self.probe.until(lambda: self.probe.last(topic).name == name, f"{name} on {topic}")

    @property
    def position(self):
        position = self.probe.last("odom").pose.pose.position
        return position.x, position.y

    def moves(self, distance):
        start = self.position
        self.probe.until(lambda: math.dist(self.position, start) > distance, "the robot to move")


@pytest.mark.timeout(600)
def test_keys_drive_hand_over_and_take_back(xvfb, advice_file, tmp_path):
    # With the chasers at rest, there is time for every key however slowly they are pressed.
    game = tmp_path / "calm.yaml"
    rules = read_yaml(task_file("fetch")) | {"duration": 14}
    rules["game"]["chasers"] |= {"fast_speed": 0, "slow_speed": 0}
    game.write_text(json.dumps(rules))
    graph = game_graph(game, operator="keyboard", advice=advice_file, seed=1, record=tmp_path / "mine")
    with live(graph) as (supervisor, probe):
        person = Person(probe)
        probe.until(lambda: probe.last("joy"), "the cockpit", 200)
        window = xdotool("search", "--sync", "--onlyvisible", "--pid", str(supervisor.pid("cockpit")))
        xdotool("windowfocus", "--sync", window)
        probe.until(lambda: "in front of the bottle" in person.state("advice/state").get("contents", ""), "advice", 200)
        person.answer("Return", "play")
        probe.until(lambda: person.state("game/state")["phase"] == "playing")

        xdotool("keydown", "Shift_L", "keydown", "Up")
        person.sees("mux/state", "joy")
        person.moves(0.1)
        xdotool("keyup", "Up")
        probe.until(lambda: not any(probe.last("joy").axes), "the key-up")

        xdotool("key", "f")
        person.sees("mux/state", "advice")
        person.moves(0.2)

        xdotool("keydown", "Left")
        person.sees("mux/state", "joy")
        assert "pushed a stick" in probe.last("mux/state").message
        xdotool("keyup", "Left")

        # The arm alone cannot follow the hand for long, so the base joins in, through the mux.
        xdotool("key", "h", "keydown", "Right")
        person.sees("mux/state", "teleop")
        person.moves(0.05)
        xdotool("keyup", "Right", "key", "h")
        person.sees("mux/state", "joy")

        # Shift is still down, but its key-up would now go elsewhere.
        assert probe.last("joy").buttons[DEADMAN]
        xdotool("windowfocus", xdotool("search", "--maxdepth", "0", "--name", ""))
        probe.until(lambda: not probe.last("joy").buttons[DEADMAN], "the deadman's release")
        xdotool("keyup", "Shift_L", "windowfocus", "--sync", window)

        xdotool("key", "space")
        person.sees("safety/state", "estop")
        probe.until(lambda: person.state("game/state")["phase"] == "over", "the time to run out", 200)
        xdotool("key", "c")
        probe.until(lambda: probe.last("safety/state").name != "estop", "the stop to clear")
        assert person.state("game/state")["outcome"] == "timeout"

        person.answer("Return", "keep")
        probe.until(lambda: "refine" in person.state("session/prompt")["choices"].values())
        probe.until(lambda: supervisor.wait(1) or xdotool("key", "Escape"), "the graph to end")
    assert len(list((tmp_path / "mine").glob("*.csv"))) == 1


def test_on_a_real_robot_the_keys_record_and_label_an_attempt_and_stop_it(xvfb, tmp_path):
    nodes = NodeSpec("cockpit", {"operator": "none"}), NodeSpec("recorder", {"folder": str(tmp_path)})
    with live(Graph(nodes)) as (supervisor, probe):
        joy, stops = probe.listen(Joy, "joy"), probe.listen(Bool, "estop")
        probe.stream("pose", lambda: to_pose_stamped(Pose(120.0, -7.0), 0.0, "odom"))
        probe.until(lambda: probe.status("cockpit") == "watching")
        window = xdotool("search", "--sync", "--onlyvisible", "--pid", str(supervisor.pid("cockpit")))
        xdotool("windowfocus", "--sync", window)
        probe.until(lambda: probe.status("recorder") == "recording" or xdotool("key", "Return", "sleep", "0.5"))
        probe.until(lambda: stops or xdotool("key", "space", "sleep", "0.5"))
        probe.until(lambda: probe.status("recorder") == "idle" or xdotool("key", "n", "sleep", "0.5"))
    [attempt] = read_attempts([tmp_path])
    assert (attempt.label, attempt.signal("x")[0], stops[0][1].data, joy) == (-1, 120.0, True, [])
