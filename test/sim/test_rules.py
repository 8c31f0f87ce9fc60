"""The games' rules, checked on recordings against the numbers that define them."""

import math

import numpy as np
import pytest
from scipy.sparse import lil_matrix
from scipy.sparse.csgraph import dijkstra

from tandem.autonomy.command import STOP, Command
from tandem.autonomy.observation import Observation, Pose
from tandem_sim import Match, load_game, simulate
from tandem_sim.games import astar

FETCH, PURSUIT = load_game("fetch"), load_game("pursuit")


def track(attempt, body):
    return np.column_stack([attempt.signal(f"{body}.x"), attempt.signal(f"{body}.y")])


def apart(attempt, one, other):
    return np.linalg.norm(track(attempt, one) - track(attempt, other), axis=1)


def speeds(attempt, body):
    return np.linalg.norm(np.diff(track(attempt, body), axis=0), axis=1) / np.diff(attempt.t)


@pytest.mark.parametrize(("game", "reference"), [("fetch", 0.57), ("pursuit", 0.55)])
def test_the_operator_alone_is_near_the_reference_rate(game, reference):
    assert np.mean([each.outcome == "success" for each in simulate(game, 400, 11)]) == pytest.approx(
        reference, abs=0.08
    )


def test_fetch_scenes_follow_the_rules():
    walls = set()
    for index in range(200):
        now = Match(FETCH, 3, index).observation
        bottle, target, fast, slow = (now.objects[name] for name in ("bottle", "target", "fast", "slow"))
        facing = np.array([math.cos(bottle.yaw), math.sin(bottle.yaw)])
        assert facing @ bottle[:2] == pytest.approx(-3.7)
        assert facing @ target[:2] == pytest.approx(3.7)
        assert math.cos(bottle.yaw - target.yaw) == pytest.approx(-1)
        assert min(abs(bottle.x), abs(bottle.y)) <= 2
        assert min(math.hypot(*fast[:2]), math.hypot(*slow[:2])) >= 2
        assert math.dist(fast[:2], slow[:2]) >= 0.8
        assert np.abs([fast[:2], slow[:2]]).max() <= 3.3
        walls.add(round(bottle.yaw, 3))
    assert len(walls) == 4


def test_fetch_recordings_obey_the_limits_and_explain_their_outcomes():
    for result in simulate(FETCH, 60, 5):
        (attempt,) = result.attempts
        assert np.diff(attempt.t) == pytest.approx(0.1)
        assert speeds(attempt, "robot").max() < 1.002
        assert np.diff(speeds(attempt, "robot")).max() < 0.104
        assert speeds(attempt, "fast") == pytest.approx(0.4, abs=0.002)
        assert speeds(attempt, "slow") == pytest.approx(0.2, abs=0.002)
        gap = np.minimum(apart(attempt, "robot", "fast") - 0.5, apart(attempt, "robot", "slow") - 0.65)
        assert gap[:-1].min() > -1e-3
        assert (gap[-1] < 0) == (result.outcome == "collision")
        assert attempt.succeeded == (result.outcome == "success")
        if attempt.succeeded:
            assert apart(attempt, "robot", "bottle")[-30:].max() <= 1.0001
            assert speeds(attempt, "robot")[-30:].max() < 0.102


def test_fast_steps_round_slow_on_the_side_of_the_robot():
    def move(robot, slow):
        return FETCH.rules().move(Observation(0, robot, {"fast": Pose(0, 0), "slow": slow}))["fast"]

    assert move(Pose(3, 1), Pose(0.6, 0)) == pytest.approx((0, 0.4, 0))
    assert move(Pose(3, -1), Pose(0.6, 0)) == pytest.approx((0, -0.4, 0))
    assert move(Pose(3, 0), Pose(-0.6, 0)) == pytest.approx((0.4, 0, 0))
    assert move(Pose(3, 0), Pose(0.7, 0)) == pytest.approx((0.4, 0, 0))


def test_a_break_restarts_the_grasp():
    rules, objects = FETCH.rules(), {"bottle": Pose(0.9, 0)}
    won = [k for k in range(70) if rules.achieved(Observation(k / 10, Pose(0.02 * (k >= 25), 0), objects), "")]
    assert won[0] == 55


def test_deliver_labels_each_leg_on_its_own_clock():
    results = list(simulate("deliver", 40, 2))
    patterns = {tuple((each.leg, each.label) for each in result.attempts) for result in results}
    assert patterns == {(("grasp", -1),), (("grasp", 1), ("place", -1)), (("grasp", 1), ("place", 1))}
    for result in results:
        assert sum(each.duration for each in result.attempts) <= 40 + 1e-6
        if result.outcome == "success":
            grasp, place = result.attempts
            assert place.t[0] == 0
            assert track(place, "robot")[0] == pytest.approx(track(grasp, "robot")[-1])
            assert apart(place, "robot", "target")[-30:].max() <= 1.0001


def test_pursuit_recordings_explain_their_outcomes():
    for result in simulate(PURSUIT, 60, 5):
        (attempt,) = result.attempts
        evader, distance = track(attempt, "evader"), apart(attempt, "robot", "evader")
        assert distance[0] >= 1
        assert math.dist(evader[0], (2, 2)) >= 0.8
        assert max(speeds(attempt, "robot").max(), speeds(attempt, "evader").max()) < 0.252
        assert distance[:-1].min() > 0.499
        assert (distance[-1] <= 0.5) == (result.outcome == "success")
        if result.outcome == "timeout" and attempt.duration < 32:
            crossings = np.flatnonzero(np.diff(evader[:, 1] < 1.999))
            assert np.abs(evader[crossings, 0] - 2).min() < 0.43
            assert evader[-1].min() <= -1


def test_flying_into_a_post_is_a_collision():
    match = Match(load_game("pursuit"), 0, 0)
    match.rules.move = lambda now: {}
    match.world.objects = {"evader": Pose(3, -1, 0.7)}
    while not match.outcome:
        match.step(Command(0.145, 0.2))
    assert match.outcome == "collision"
    assert math.dist(match.observation.robot[:2], (1.45, 2)) == pytest.approx(0.25, abs=0.01)


def test_an_ended_match_stays_still_and_nan_never_moves_the_robot():
    match = Match(FETCH)
    while not match.outcome:
        match.step(Command(math.nan, 0, 0, math.inf), 0.1)
    last = match.observation
    match.step(STOP)
    assert (match.outcome, match.observation, last.robot[:2]) == ("collision", last, (0, 0))


@pytest.mark.parametrize("seed", range(3))
def test_the_evaders_path_is_as_cheap_as_dijkstras(seed):
    random, axis = np.random.default_rng(seed), np.arange(-1.375, 3.4, 0.125)
    n, pursuer = len(axis), random.uniform(0.5, 2.5, 2)
    closed = np.array([[min(math.dist((x, y), (p, 2)) for p in (1.45, 2.55)) < 0.25 for y in axis] for x in axis])

    def price(a, b):
        return math.dist(a, b) * (1 + 50 * max(0, 1 - math.dist(b, pursuer) / 0.8))

    graph = lil_matrix((2 * n * n, 2 * n * n))
    for i, j, di, dj in np.ndindex(n, n, 3, 3):
        a, b = i + di - 1, j + dj - 1
        if 0 <= a < n and 0 <= b < n and not closed[a, b] and (a, b) != (i, j):
            rows = {axis[j]: axis[i], axis[b]: axis[a]}
            through = set(rows) == {1.875, 2.0} and abs(rows[2.0] - 2) <= 0.4
            cost = price((axis[i], axis[j]), (axis[a], axis[b]))
            graph[i * n + j, through * n * n + a * n + b] = graph[n * n + i * n + j, n * n + a * n + b] = cost
    graph, home = graph.tocsr(), np.minimum.outer(axis, axis).ravel() <= -1
    for i, j in random.integers(n, size=(20, 2)).tolist():
        path = astar.search(axis, closed, (i, j, 0), (2.0, 1.999, 0.4), -1.0, (*pursuer.tolist(), 0.8, 50.0))
        best = dijkstra(graph, indices=i * n + j)[n * n :][home].min()
        assert sum(map(price, path[:-1], path[1:])) == pytest.approx(best if np.isfinite(best) else 0)
