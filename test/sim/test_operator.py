import math
from dataclasses import replace

import numpy as np
import pytest

from tandem.autonomy.command import Sticks
from tandem.autonomy.observation import Observation, Pose
from tandem_sim import Match, Operator, load_game

FETCH, PURSUIT = load_game("fetch"), load_game("pursuit")
ROOM = {"bottle": Pose(3.7, 0, 0, math.pi), "target": Pose(-3.7, 0), "fast": Pose(-3, 3), "slow": Pose(-3, -3)}


def straight(game, **habits):
    operator = game.settings.operator.model_copy(update={"straight": 1.0, **habits})
    return replace(game, settings=game.settings.model_copy(update={"operator": operator}))


def bearing(sticks):
    return math.atan2(sticks.left, sticks.forward)


def test_one_attempt_in_three_has_no_detour():
    operators = [Operator(FETCH, 0, index) for index in range(600)]
    for operator in operators:
        operator.step(Observation(0, Pose(0, 0), ROOM))
    assert np.mean([each.detour is None for each in operators]) == pytest.approx(1 / 3, abs=0.06)


@pytest.mark.parametrize("rate", [10, 50])
def test_its_aim_has_the_stated_noise_at_any_rate(rate):
    operator, objects = Operator(straight(PURSUIT)), {"evader": Pose(1, 0, 0.7)}
    steps = (operator.step(Observation(100 + k / rate, Pose(0, 0, 0.7), objects)) for k in range(600 * rate))
    aims = np.array([bearing(sticks) for sticks in steps])[:: rate // 10]
    assert aims.std() == pytest.approx(0.15, abs=0.02)
    assert np.corrcoef(aims[1:], aims[:-1])[0, 1] == pytest.approx(0.9, abs=0.02)


def test_it_sees_the_evader_late_and_chases_at_full_speed_and_its_height():
    operator = Operator(straight(PURSUIT, noise=0.0))
    evaders = [Pose(1, 0, 0.7) if k < 10 else Pose(0, -1, 1.2) for k in range(20)]
    sticks = [operator.step(Observation(k / 10, Pose(0, 0, 0.7), {"evader": at})) for k, at in enumerate(evaders)]
    assert [each.left < -0.5 for each in sticks].index(True) == 13
    assert sticks[-1][:3] == pytest.approx(np.array([0, -1, 0.5]) / math.hypot(1, 0.5))


def test_it_steers_round_a_chaser_ahead_but_not_one_behind():
    def sticks(fast):
        return Operator(straight(FETCH, noise=0.0)).step(Observation(0, Pose(0, 0), ROOM | {"fast": fast}))

    # o = (0.96, 0.28), n = (0.28, -0.96), and the gap is 1.25, so w = 1/6.
    error = math.atan2((-1.92 - 0.28) / 6, 1 + (0.56 - 0.96) / 6)
    assert sticks(Pose(1.68, 0.49)).command(FETCH.task.robot) == pytest.approx((math.cos(error), 0, 0, 3 * error))
    assert sticks(Pose(-0.7, 0.1)).command(FETCH.task.robot) == pytest.approx((1, 0, 0, 0))


def test_with_advice_it_hands_over_takes_back_in_reach_and_drives_when_let_go():
    operator = Operator(FETCH, assisted=True)
    assert operator.step(Observation(5.0, Pose(0, 0), ROOM)) == Sticks(deadman=True, advice_on=True)
    assert operator.step(Observation(6.0, Pose(0, 0), ROOM), advising=True) == Sticks(deadman=True)
    assert operator.step(Observation(7.0, Pose(0, 0), ROOM), advising=False).forward > 0.8
    in_reach = operator.step(Observation(8.0, Pose(2.8, 0), ROOM), advising=True)
    assert in_reach == Sticks(deadman=True, advice_off=True, grasp=True)


@pytest.mark.parametrize("game", [FETCH, PURSUIT])
def test_the_simulator_nodes_rate_gives_much_the_same_outcomes(game):
    def outcome(index, dt):
        match, operator = Match(game, 4, index), Operator(game, 4, index)
        while not match.outcome:
            match.step(operator.step(match.observation).command(game.task.robot), dt)
        return match.outcome

    assert np.mean([outcome(index, 0.02) == outcome(index, 0.1) for index in range(40)]) >= 0.85
