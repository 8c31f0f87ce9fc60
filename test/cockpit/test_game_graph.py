"""The whole loop on real nodes, with the simulated operator and PyBullet."""

import math
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ros_graphs import live, private_domain, probing

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry, Path
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

from tandem import stl
from tandem.advice import read_advice
from tandem.attempts import read_attempts, write_attempts
from tandem_bringup.game import game_graph
from tandem_bringup.game_live import play_scenes
from tandem_ros.messages import from_stamp
from tandem_ros.node import LATCHED
from tandem_ros.protocol import RESULTS
from tandem_sim import simulate

SEED = 1
pytestmark = pytest.mark.timeout(600)  # On a busy computer the games play in slow motion.


def clear_win(game, scenes, **options):
    """The win that stayed farthest from the fast chaser, so that small differences in timing cannot turn it."""

    def clearance(result):
        return min(np.hypot(leg.signal("robot@fast.x"), leg.signal("robot@fast.y")).min() for leg in result.attempts)

    return max((each for each in simulate(game, scenes, SEED, **options) if each.outcome == "success"), key=clearance)


def test_advice_drives_the_operator_takes_back_and_learn_reads_the_recording(advice_file, tmp_path, cli):
    advice = read_advice(advice_file)
    scene = clear_win("fetch", 20, assist="advice", advice=advice).index
    results, folder = tmp_path / "results.json", tmp_path / "attempts"
    graph = game_graph(
        "fetch", view="none", advice=advice_file, seed=SEED, record=folder, scenes=[scene], results=results
    )
    with live(graph) as (supervisor, probe):
        selected = probe.listen(String, "advice/selected", LATCHED)
        plans = probe.listen(Path, "advice/plan", LATCHED)
        drivers = probe.listen(DiagnosticStatus, "mux/state", LATCHED)
        commands, poses = probe.listen(TwistStamped, "cmd_vel"), probe.listen(Odometry, "odom")
        markers, clock = probe.listen(MarkerArray, "markers"), probe.listen(Clock, "/clock")
        probe.until(lambda: drivers and drivers[-1][1].name == "advice", "advice to drive", 200)

        # A node that gets no processor time holds the clock: it is repeated, and goes no further.
        os.kill(supervisor.pid("operator"), signal.SIGSTOP)
        probe.until(lambda: len({from_stamp(each.clock) for _, each in clock[-10:]}) == 1, "the clock to wait")
        os.kill(supervisor.pid("operator"), signal.SIGCONT)
        assert supervisor.wait(400)

    assert advice.advices[0].motion in [stl.parse(each.data) for _, each in selected if each.data]
    assert max(len(plan.poses) for _, plan in plans) > 10
    assert max(each.twist.linear.x for _, each in commands) > 0.3
    taken_back = drivers[max(k for k, (_, each) in enumerate(drivers) if each.name == "advice") + 1][1]
    assert (taken_back.name, "the off button" in taken_back.message) == ("joy", True)
    labels = {
        each.text.split(":")[0]
        for _, array in markers
        for each in array.markers
        if each.type == Marker.TEXT_VIEW_FACING
    }
    assert {"reach", "bottle", "fast"} <= labels

    [played] = RESULTS.validate_json(results.read_bytes())
    [attempt] = read_attempts([played.file])
    assert (played.scene, played.outcome, attempt.label) == (scene, "success", 1)
    assert np.diff(attempt.t)[1:-1] == pytest.approx(0.1)
    end = poses[-1][1].pose.pose.position
    assert math.hypot(end.x, end.y) > 2
    assert (attempt.signal("robot.x")[-1], attempt.signal("robot.y")[-1]) == pytest.approx((end.x, end.y), abs=0.02)

    write_attempts(folder / "others.csv", [each.attempts[0] for each in simulate("fetch", 12, 5)])
    assert "advices" in cli("learn", folder, "--task", "fetch", "--out", tmp_path / "learned.yaml", "--json").json
    assert attempt.fingerprint in read_advice(tmp_path / "learned.yaml").fingerprints


def test_a_game_of_two_legs_is_played_unheard_by_the_users_own_domain(tmp_path, monkeypatch, no_display):
    expected = clear_win("deliver", 20, assist="safety")
    with private_domain() as users, probing(users, "/", "listener") as listener, ThreadPoolExecutor() as pool:
        monkeypatch.setenv("ROS_DOMAIN_ID", users["ROS_DOMAIN_ID"])
        heard = [listener.listen(Clock, "/clock"), listener.listen(TwistStamped, "/tandem_sim/cmd_vel")]
        playing = pool.submit(play_scenes, "deliver", [expected.index], tmp_path, seed=SEED, physics="kinematic")
        nodes = set()
        listener.until(lambda: nodes.update(listener.node.get_node_names()) or playing.done(), "the game's end", 500)
        assert (nodes, heard, listener.diagnostics) == ({"listener"}, [[], []], {})

        # The listener does work: a node on the user's domain is heard.
        with probing(users, "/", "robot") as robot:
            robot.stream("/clock", Clock)
            listener.until(lambda: heard[0])

    [played] = playing.result()
    legs = read_attempts([played.file])
    assert [(leg.leg, leg.label) for leg in legs] == [(leg.leg, 1) for leg in expected.attempts]
    assert legs[0].duration == pytest.approx(expected.attempts[0].duration, abs=2.0)
