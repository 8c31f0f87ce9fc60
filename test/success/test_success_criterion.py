from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tandem import stl
from tandem.advice import learn, refine
from tandem.advice.success.detours import Detours
from tandem.advice.success.meeting import Meeting
from tandem.advice.success.precedents import Precedents
from tandem.advice.success.rehearsal import Rehearsal, plane
from tandem.advice.words import NO_ADVICE
from tandem.attempts import Attempt, Box, Object, Robot, Task
from tandem.errors import TandemError, TandemWarning
from tandem_sim import simulate
from tandem_sim.share import find_task

T = np.arange(0, 12.01, 0.2)
YARD = Task(
    duration=12,
    periods=2,
    workspace=Box(x=(-1, 11), y=(-6, 6)),
    robot=Robot(model="holonomic", max_speed=2),
    objects={"crowd": Object(role="landmark")},
)


def crossing(id, crowd, via, label=None):
    """From (0, 0) by way of (5, via) to (10, 0)."""
    signals = {"robot.x": T * 10 / 12, "robot.y": np.interp(T, [0, 6, 12], [0, via, 0])}
    return Attempt(id, T, signals | {"crowd.x": 5 + 0 * T, "crowd.y": crowd + 0 * T}, label)


def crossings(count, seed, chance):
    random = np.random.default_rng(seed)
    draws = random.uniform(-5, 5, (count, 2))
    return [crossing(f"{seed}-{k}", *d, 1 if random.random() < chance(*d) else -1) for k, d in enumerate(draws)]


def away(crowd, via):
    return 0.95 if crowd * via < 0 and abs(via) > 2 else 0.2


def ways(advice, crowd):
    """The detours, from -5 to 5, that follow the advice in a scene."""

    def follows(each, attempt):
        both = stl.all_of([each.motion, each.selection])
        return both.verdict(attempt.select(both.signals), t=attempt.t) == "satisfied"

    vias = np.linspace(-5, 5, 41)
    return np.array([via for via in vias if any(follows(each, crossing("", crowd, via)) for each in advice.advices)])


@cache
def played(game, count, seed):
    return [each for result in simulate(game, count, seed) for each in result.attempts]


def test_advice_depends_on_the_scene_where_the_truth_does():
    advice = learn(crossings(300, 0, away), YARD, "success")
    assert 2 <= len(advice.advices) <= 6
    assert not advice.notes
    for crowd in (-4, -2, 2, 4):
        assert np.mean([away(crowd, via) for via in ways(advice, crowd)]) > 0.9


def test_an_easy_scene_is_not_credited_to_the_way_taken_in_it():
    # Operators go north in easy scenes, so north looks best; in any one scene, south is.
    random = np.random.default_rng(1)
    crowds = random.uniform(-5, 5, 600)
    vias = np.where(random.random(600) < np.where(crowds > 0, 0.8, 0.2), 1, -1) * random.uniform(3, 5, 600)
    won = random.random(600) < 0.1 + 0.6 * (crowds > 0) + 0.28 * (vias < 0)
    assert won[vias > 0].mean() > won[vias < 0].mean()
    attempts = [crossing(k, crowds[k], vias[k], 1 if won[k] else -1) for k in range(600)]
    assert ways(learn(attempts, YARD, "success", max_advices=1), 0).max() < 0


@pytest.mark.parametrize("game", ["fetch", "pursuit"])
@pytest.mark.parametrize("seed", range(3))
def test_labels_by_chance_are_said_to_support_no_advice(game, seed):
    attempts = played(game, 120, 5)
    labels = np.random.default_rng(seed).permutation([each.label for each in attempts])
    shuffled = [replace(each, label=int(label)) for each, label in zip(attempts, labels, strict=True)]
    assert NO_ADVICE in learn(shuffled, find_task(game)).notes[""]


def test_the_order_of_the_attempts_does_not_matter():
    attempts = played("fetch", 120, 5)
    assert learn(attempts, find_task("fetch")).trees == learn(attempts[::-1], find_task("fetch")).trees


def test_refinement_keeps_what_works_and_drops_what_fails():
    first = crossings(80, 2, lambda crowd, via: 0.9 if via > 2 else 0.55 if via < -2 else 0.1)
    advice = learn(first, YARD, "success", max_advices=1)
    advised = ways(advice, 0)
    assert advised.min() > 1.5

    def more(label):
        return [
            crossing(f"new-{k}", crowd, np.median(advised), label) for k, crowd in enumerate(np.linspace(-5, 5, 80))
        ]

    assert refine(advice, first + more(1)).trees == advice.trees
    assert np.median(advised) not in ways(refine(advice, first + more(-1)), 0)


def test_refining_needs_the_old_attempts_and_some_new_ones():
    attempts = crossings(60, 3, away)
    advice = learn(attempts, YARD, "success")
    with pytest.raises(TandemError, match="10 of the 60 attempts"):
        refine(advice, attempts[10:])
    with pytest.warns(TandemWarning, match="no new attempts"):
        assert refine(advice, attempts) is advice


def test_a_rehearsal_recovers_what_the_game_hides():
    attempts, task = played("fetch", 120, 5), find_task("fetch")
    detours = Detours.of(attempts, task, "")
    rehearsal = Rehearsal(attempts, detours, task, "")
    assert [each.pull for each in rehearsal.obstacles] == pytest.approx([0.4, 0.2], abs=0.03)
    assert rehearsal.stay == pytest.approx(3, abs=0.5)
    assert np.abs(rehearsal.ending - plane(detours.starts["bottle"])).max() < 1
    clearances = rehearsal.margins(np.arange(120), detours.points[None], detours.times[None]).clearances[0]
    assert ((clearances.min(axis=1) > 0) == detours.won).mean() > detours.won.mean() + 0.15


def test_precedents_show_where_a_goal_goes_how_it_dodges_and_where_it_gets_away():
    def escape(id, ambush):
        """The hare runs east to x = 9.6, and edges away from a robot that stands near its way."""
        x, y = 0.8 * T, np.zeros(len(T))
        for k in range(1, len(T)):
            y[k] = y[k - 1] - 0.1 * np.sign(ambush.imag) * (abs(x[k] + 1j * y[k - 1] - ambush) < 1)
        robot = {"robot.x": ambush.real + 0 * T, "robot.y": ambush.imag + 0 * T}
        return Attempt(id, T, robot | {"hare.x": x, "hare.y": y}, -1)

    task = Task(duration=15, robot=Robot(model="holonomic"), objects={"hare": Object(role="goal")})
    attempts = [
        escape(k, complex(*at)) for k, at in enumerate(np.random.default_rng(0).uniform((2, -4), (8, 4), (80, 2)))
    ]
    places, robots = np.array([4, 4, 4, 9.5], complex), np.array([4 + 5j, 4.8 + 0.55j, 4.8 - 0.55j, 9 + 0.7j])
    precedents = Precedents(attempts, task, "", "hare", 0.5)
    velocities, over = precedents.sequel(np.zeros(4, int), places, np.full(4, 0.8 + 0j), robots)
    assert velocities[-1, :3] == pytest.approx([0.8, 0.8 - 0.5j, 0.8 + 0.5j], abs=0.05)
    assert over[-1].tolist() == [False, False, False, True]


@pytest.mark.parametrize("seed", range(900, 912))
def test_a_few_chases_advise_a_meeting_and_no_waypoint(seed):
    (advice,) = learn(played("pursuit", 20, seed), find_task("pursuit")).advices
    assert all("@evader" in name for name in advice.motion.signals)


def test_a_goal_that_outruns_the_robot_is_not_to_be_met():
    task = find_task("pursuit")
    crawling = task.model_copy(update={"robot": task.robot.model_copy(update={"max_speed": 0.03})})
    assert Meeting.of(played("pursuit", 120, 5), crawling, "") is None


@pytest.mark.parametrize(("game", "with_task"), [("fetch", True), ("fetch", False), ("pursuit", True)])
def test_advice_wins_on_fresh_scenes(game, with_task):
    advice = learn(played(game, 120, 5), find_task(game) if with_task else None)
    alone, advised = (
        sum(each.outcome == "success" for each in simulate(game, 40, 6, *assist))
        for assist in (["none"], ["advice", advice])
    )
    assert advised >= alone + 6
