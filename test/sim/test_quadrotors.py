"""The quadrotors' physics, against Newton's laws and the linear hover model."""

import math

import numpy as np
import pytest

from tandem import stl
from tandem.autonomy.command import STOP, Command
from tandem.autonomy.controller import Controller
from tandem.autonomy.observation import Pose
from tandem.planning.models import hover
from tandem_sim import Match, load_game, simulate
from tandem_sim.worlds.bullet import Client
from tandem_sim.worlds.quadrotors import Quadrotor


@pytest.fixture
def craft():
    bullet = Client()
    bullet.setGravity(0, 0, -9.81)
    bullet.setTimeStep(0.01)
    yield bullet, Quadrotor(bullet, Pose(0, 0, 1))
    bullet.disconnect()


def run(craft, act, arguments):
    states = []
    for argument in arguments:
        act(craft[1], argument)
        craft[0].stepSimulation()
        states.append(craft[1].state())
    return np.array(states)


def test_hovering_takes_the_weight_in_thrust_and_without_it_the_body_falls(craft):
    states = run(craft, Quadrotor.fly, [(0, 0, 0, 0)] * 200)
    assert craft[1].thrust == pytest.approx(0.429 * 9.81, rel=1e-3)
    assert states[-1] == pytest.approx([0, 0, 1, 0, 0, 0, 0, 0], abs=1e-4)
    assert run(craft, lambda *_: None, range(40))[-1, 2] == pytest.approx(1 - 9.81 * 0.4**2 / 2, abs=0.03)


def test_the_linear_model_predicts_the_rigid_body_near_hover(craft):
    model = hover(0.01)
    t = np.arange(200)[:, None] / 100
    commands = np.array([0.1, 0.04, -0.03, 0.03]) * np.cos(t * [2, 3, 4, 2.5])
    state, predicted = np.array(craft[1].state()), []
    for command in commands:
        state = model.A @ state + model.B @ command
        predicted.append(state)
    actual = run(craft, Quadrotor.fly, commands)
    assert (np.ptp(actual, axis=0) > 0.01).all()
    assert (np.abs(actual - predicted).max(axis=0) < 0.12 * np.ptp(actual, axis=0)).all()


def test_full_commands_meet_the_limits_and_tilt_accelerates_by_g_tan(craft):
    states = run(craft, Quadrotor.fly, [(5, 0, 5, 0)] * 200)
    rates = (states[-1] - states[-51]) / 0.5
    assert states[-1, 6] == pytest.approx(0.21, abs=1e-3)
    assert rates[[2, 3]] == pytest.approx([0.7, 9.81 * math.tan(0.21)], rel=0.01)


@pytest.mark.parametrize("yaw", [0.0, 2.5])
def test_the_lqr_settles_on_a_point_at_any_heading(craft, yaw):
    wanted = [0.4, -0.3, 1.3, 0, 0, 0, 0, yaw]
    assert run(craft, Quadrotor.follow, [wanted] * 500)[-1] == pytest.approx(wanted, abs=0.005)


def test_the_pursuer_flies_as_commanded_and_stops():
    with Match(load_game("pursuit"), 0, 0, "pybullet") as match:
        match.rules.move = lambda now: {}
        path = []
        for command in [Command(-0.6, 0, 0.8)] * 40 + [STOP] * 30:
            match.step(command, 0.1)
            path.append(match.observation.robot[:3])
    velocities = np.diff(path, axis=0) / 0.1
    assert velocities[37] == pytest.approx((-0.15, 0, 0.2), abs=0.005)
    assert np.linalg.norm(velocities, axis=1).max() < 0.26
    assert path[-1] == pytest.approx((-0.6, 0, 1.5), abs=0.01)


def test_the_controller_does_not_make_it_weave_after_a_turn():
    game, path = load_game("pursuit"), []
    controller = Controller(game.task, deadline=math.inf)
    with Match(game, 0, 0, "pybullet") as match:
        match.rules.move = lambda now: {}
        for step in range(80):
            controller.observe(now := match.observation)
            controller.follow(stl.parse("F[0,30] robot.x > 3" if step < 20 else "F[0,30] robot.y > 3"))
            if step % 2 == 0:
                controller.replan(now.t)
            match.step(controller.command(now.t), 0.1)
            path.append(now.robot.x)
    assert np.ptp(np.diff(path[50:]) / 0.1) < 0.03


def test_pybullet_and_the_kinematic_world_agree_on_the_same_scenes():
    plain, flown = (list(simulate("pursuit", 16, 1, physics=physics)) for physics in ("kinematic", "pybullet"))
    # The evader's choice of route can turn on a millimetre, so some scenes part ways; their first 4 s agree.
    for a, b in zip(plain, flown, strict=True):
        early = min(len(a.attempts[0].t), len(b.attempts[0].t), 40) - 1
        for name in ("robot.x", "robot.y", "robot.z"):
            assert a.attempts[0].signal(name)[early] == pytest.approx(b.attempts[0].signal(name)[early], abs=0.15)
    assert {each.outcome for each in flown} == {"success", "timeout"}
    assert sum(a.outcome == b.outcome for a, b in zip(plain, flown, strict=True)) >= 11
