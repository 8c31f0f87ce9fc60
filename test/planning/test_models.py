"""The models against closed forms and the nonlinear equations that they stand for."""

import numpy as np
import pytest

from tandem import stl
from tandem.autonomy.controller.trajectory import Knots, Trajectory
from tandem.errors import TandemError
from tandem.planning import Model, Problem, double_integrator, hover, plan, single_integrator, steer, wheelchair


def test_integrators_are_discretised_exactly():
    single, double = single_integrator(0.5, 3), double_integrator(0.5, 1)
    assert (pytest.approx(np.eye(3)), pytest.approx(0.5 * np.eye(3))) == (single.A, single.B)
    assert (double.A.ravel(), double.B.ravel()) == (pytest.approx([1, 0.5, 0, 1]), pytest.approx([0.125, 0.5]))


def test_a_continuous_model_decays_exponentially():
    model = Model.continuous(["v"], ["u"], [[-2]], [[2]], 0.3)
    assert (model.A.item(), model.B.item()) == pytest.approx((np.exp(-0.6), 1 - np.exp(-0.6)))


def test_a_model_is_linearised_only_at_an_equilibrium():
    with pytest.raises(TandemError, match="not an equilibrium"):
        Model.linearised(["x"], ["u"], lambda x, u: 1 + x * u, 0.1)


def test_a_hovering_quadrotor_accelerates_the_way_it_tilts():
    model = hover(0.1)
    start = np.array([0, 0, 1, 0, 0, 0.02, 0.05, 0])
    end = dict(zip(model.states, model.rollout(start, np.tile([0.5, 0, 0, -1], (10, 1)))[-1], strict=True))
    expected = {"x": 9.81 * 0.05 / 2, "y": -9.81 * 0.02 / 2, "z": 1.35, "vx": 9.81 * 0.05, "yaw": -1.75}
    assert {name: end[name] for name in expected} == pytest.approx(expected)


def test_a_quadrotor_plan_keeps_to_the_models_own_bounds():
    model = hover(0.2)
    problem = Problem(model, stl.parse("F[0,3] (x > 4 and z > 1)"), dict.fromkeys(model.states, 0), 15)
    found = plan(problem)
    assert found.status == "optimal"
    assert np.abs(found.states[:, 6]).max() <= 0.21 + 1e-7
    assert found.robustness == pytest.approx(0.7 * 3 - 1)


@pytest.mark.parametrize("yaw", [0.0, 1.6, 3.0, -2.0])
def test_a_wheelchair_follows_its_plan_from_rest_at_any_heading(yaw):
    model, ahead = wheelchair(0.5), 0.2
    formula = stl.parse("F[0,4] (x >= 2 and y >= 1) and G[0,4] (x <= 0.5 or y >= 0.8)")
    found = plan(Problem(model, formula, dict.fromkeys(model.states, 0), 8, objective="effort_l2"))
    axle = -ahead * np.array([np.cos(yaw), np.sin(yaw)])
    for state, acceleration, reached in zip(found.states, found.inputs, found.states[1:], strict=False):
        for since in np.arange(0.001, 0.5, 0.002):
            speed, turn = steer(state[2:] + since * acceleration, yaw, ahead)
            axle, yaw = axle + 0.002 * speed * np.array([np.cos(yaw), np.sin(yaw)]), yaw + 0.002 * turn
        assert axle + ahead * np.array([np.cos(yaw), np.sin(yaw)]) == pytest.approx(reached[:2], abs=5e-3)


def test_the_controllers_trajectory_is_the_double_integrator():
    knots, rng = Knots.covering(3.0), np.random.default_rng(0)
    path = Trajectory(10.0, knots, rng.normal(size=2), rng.normal(size=2), rng.normal(size=(len(knots.lengths), 2)))
    accelerations = np.repeat(path.inputs * knots.scale[:, None], np.round(knots.lengths / 0.05).astype(int), axis=0)
    states = double_integrator(0.05).rollout([*path.position, *path.velocity], accelerations)
    times = 10.0 + 0.05 * np.arange(len(states))
    assert path.positions(times) == pytest.approx(states[:, :2])
    assert np.array([np.ravel(path.at(t)[:2]) for t in times]) == pytest.approx(states)
