from collections import Counter

import pytest

from tandem import stl
from tandem.advice import AdviceSet, Leaf, Node
from tandem.attempts import Task
from tandem.autonomy.command import STOP, Sticks
from tandem.autonomy.loop import SharedAutonomy
from tandem.autonomy.observation import Observation, Pose
from tandem.autonomy.settings import GAME_MUX, GAME_SAFETY
from tandem_sim import simulate

TASK = Task(duration=24, robot={"model": "holonomic", "max_speed": 1.0}, workspace={"x": (-5, 5), "y": (-5, 5)})
HELD = Sticks(deadman=True)
PUDDLE = "(robot.x > 2 and robot.x < 3 and robot.y > -1 and robot.y < 1)"
CORNER = "(robot.x > -3 and robot.x < -2 and robot.y > 2 and robot.y < 3)"


def play(motion, operator, seconds, mux=None):
    """The poses and steps of a robot that does as it is told."""
    tree = Node(stl.parse(motion), stl.TRUE, Leaf(True), Leaf(False))
    autonomy, pose, history = SharedAutonomy(TASK, AdviceSet(TASK, {"": tree}), mux=mux), Pose(0.0, 0.0), []
    autonomy.start(0.0)
    for tenth in range(round(seconds * 10)):
        step = autonomy.step(Observation(tenth / 10, pose, {}), operator(tenth / 10))
        history.append((pose, step))
        pose = Pose(pose.x + step.command.vx / 10, pose.y + step.command.vy / 10)
    return history


def test_advice_drives_once_switched_on_and_hands_back_when_done():
    history = play(f"F[0,8] {CORNER}", lambda t: HELD._replace(advice_on=t == 1), 10)
    assert all(step.selected and step.command == STOP for _, step in history[:10])
    assert history[10][1].advising
    assert any(-3 < pose.x < -2 and 2 < pose.y < 3 for pose, _ in history[:81])
    assert (history[-1][1].advising, history[-1][1].command) == (False, STOP)
    assert history == play(f"F[0,8] {CORNER}", lambda t: HELD._replace(advice_on=t == 1), 10)


@pytest.mark.parametrize("mux", [None, GAME_MUX])
def test_the_alert_engages_the_controller_only_where_that_is_switched_on(mux):
    history = play(f"G[0,8] not {PUDDLE} and F[0,8] {CORNER}", lambda t: HELD._replace(forward=0.8), 5, mux)
    assert not history[0][1].verdict.alert
    assert any(step.verdict.alert for _, step in history)
    assert any(step.choice.driver == "advice" for _, step in history) == (mux is GAME_MUX)
    assert any(2 < pose.x < 3 and abs(pose.y) < 1 for pose, _ in history) == (mux is None)


def test_an_infeasible_plan_hands_back_through_the_monitor():
    history = play("F[0,1] robot.y > 4", lambda t: Sticks(forward=0.4, deadman=True, advice_on=True), 14)
    assert history[5][1].choice.driver == "joy"
    assert 4.4 < history[-1][0].x < 5 - 0.35


@pytest.mark.parametrize("deadman", [False, True])
def test_the_robot_flees_only_under_the_deadman(deadman):
    autonomy = SharedAutonomy(Task(objects={"dog": {}}), mux=GAME_MUX, safety=GAME_SAFETY)
    scenes = [Observation(step / 10, Pose(0, 0), {"dog": Pose(1.5 - step / 50, 0)}) for step in range(42)]
    assert any(autonomy.step(scene, Sticks(deadman=deadman)).command != STOP for scene in scenes) == deadman


def test_the_stop_button_latches():
    history = play(f"F[0,8] {CORNER}", lambda t: Sticks(0.3, deadman=True, advice_on=t in (0, 2), stop=t == 1), 3)
    assert history[9][1].command != STOP
    assert {(step.command, step.verdict.state, step.advising) for _, step in history[10:]} == {(STOP, "estop", False)}


def test_in_fetch_safety_alone_removes_contacts_and_keeps_success():
    alone, safe = (Counter(each.outcome for each in simulate("fetch", 100, 200, way)) for way in ("none", "safety"))
    assert alone["collision"] > 30
    assert safe["collision"] <= 2
    assert safe["success"] >= alone["success"] - 6


def test_in_pursuit_the_chase_is_not_slowed():
    alone, safe = (list(simulate("pursuit", 20, 200, way)) for way in ("none", "safety"))
    durations = [[each.attempts[0].duration for each in results] for results in (alone, safe)]
    assert sum(a == b for a, b in zip(*durations, strict=True)) >= 15
    assert "collision" not in {each.outcome for each in safe}
