from dataclasses import replace

import numpy as np
import pytest
from known_rules import RULES, warehouse

from tandem import stl
from tandem.advice import Leaf, Node
from tandem.advice.assessment import assess_tree
from tandem.advice.builder import grow
from tandem.advice.paper import PaperCriterion, Settings
from tandem.advice.tree import advices, walk
from tandem.attempts import Attempt, conform, infer_task, read_attempts

TO_THE_END = Settings(0.0, bar=-30, least=0, purity=1, spare=0, steps=40, depth=60, selection_depth=40)


def learn(attempts, settings=None, most=6):
    task = infer_task(attempts)
    return grow(PaperCriterion(conform(attempts, task), task, settings=settings), max_advices=most)


def refine(tree, old, new):
    criterion = PaperCriterion(old + new, infer_task(old + new), old=[True] * len(old) + [False] * len(new))
    return grow(criterion, tree)


def relabelled(attempts, succeeds):
    return [replace(each, label=1 if succeeds(each) else -1) for each in attempts]


def problem_one(tree, attempts):
    """Coverage, soundness and uniqueness, straight from their definitions."""

    def holds(formula, attempt):
        return formula.verdict(attempt.select({"robot.x", *formula.signals}), t=attempt.t) == "satisfied"

    selects = np.array([[holds(advice.selection, each) for advice in advices(tree)] for each in attempts])
    moves = np.array([[holds(advice.motion, each) for advice in advices(tree)] for each in attempts])
    won, follows = np.array([each.succeeded for each in attempts]), (selects & moves).any(axis=1)
    return follows[won].mean(), won[follows].mean(), (selects[won].sum(axis=1) <= 1).mean()


@pytest.mark.parametrize("rule", RULES)
def test_advice_from_a_known_rule_holds_on_fresh_attempts(rule):
    found = assess_tree(learn(warehouse(rule, 300, 10)), warehouse(rule, 500, 11))
    assert found.soundness >= 0.9
    assert found.coverage >= 0.85
    assert found.uniqueness == 1


def test_a_rule_that_no_motion_alone_shows_is_found_from_attempts_of_any_rate_and_length():
    tree = learn(warehouse("slanted", 150, 12, ragged=True, doors_only=True))
    coverage, soundness, _ = problem_one(tree, warehouse("slanted", 200, 13, ragged=True, doors_only=True))
    assert min(coverage, soundness) >= 0.9


@pytest.mark.parametrize("seed", range(3))
def test_proposition_two_a_tree_grown_to_purity_solves_problem_one_for_any_labels(seed):
    random = np.random.default_rng(seed)
    attempts = relabelled(warehouse("door", 40, seed), lambda _: random.random() < 0.5)
    assert problem_one(learn(attempts, TO_THE_END, most=40), attempts) == (1, 1, 1)


@pytest.mark.parametrize("seed", range(3))
def test_proposition_three_stopping_at_ninety_percent_keeps_that_soundness(seed):
    random = np.random.default_rng(seed)
    attempts = relabelled(warehouse("by_scene", 120, seed), lambda each: each.succeeded and random.random() > 0.07)
    coverage, soundness, uniqueness = problem_one(learn(attempts, replace(TO_THE_END, purity=0.9), 40), attempts)
    assert (coverage, uniqueness) == (1, 1)
    assert soundness >= 0.9


def test_shuffled_labels_seldom_give_advice_unless_it_insists():
    random = np.random.default_rng(0)
    sets = [relabelled(warehouse("door", 90, seed), lambda _: random.random() < 0.6) for seed in range(10)]
    assert sum(bool(advices(learn(each))) for each in sets) <= 1
    assert advices(learn(sets[0], Settings(insist=True)))


def test_attempts_that_crash_at_once_do_not_empty_the_search():
    attempts = warehouse("door", 100, 14)
    for size in (1, 2, 9):
        cut = {name: values[:size] for name, values in attempts[size].signals.items()}
        attempts.append(Attempt("crash", attempts[size].t[:size], cut, -1))
    found = assess_tree(learn(attempts), warehouse("door", 300, 15))
    assert min(found.coverage, found.soundness) >= 0.9


def test_with_no_objects_both_ways_to_succeed_are_covered():
    def bare(seed):
        random, t = np.random.default_rng(seed), np.arange(30.0)
        ends = random.uniform(0.5, 3, (200, 2)) * random.choice((-1, 1), (200, 2))
        return [
            Attempt(i, t, {"robot.x": x * t / 29, "robot.y": y * t / 29}, 1 if x * y > 0 else -1)
            for i, (x, y) in enumerate(ends)
        ]

    found = assess_tree(learn(bare(0)), bare(1))
    assert min(found.coverage, found.soundness) >= 0.9


def test_signals_that_are_not_poses():
    def grips(seed):
        random, t = np.random.default_rng(seed), np.arange(40) / 10
        forces = random.uniform(0, 900, (120, 1)) * np.sin(t * np.pi / 4)
        slips = random.uniform(0, 0.001, (120, 40))
        return [
            Attempt(i, t, {"force": force, "slip": slip}, 1 if 300 < force.max() < 700 else -1)
            for i, (force, slip) in enumerate(zip(forces, slips, strict=True))
        ]

    found = assess_tree(learn(grips(0)), grips(1))
    assert min(found.coverage, found.soundness) >= 0.9


def test_no_motion_starts_before_the_selections_above_it_are_known():
    random = np.random.default_rng(3)
    attempts = relabelled(warehouse("door", 40, 3), lambda _: random.random() < 0.5)
    for path, here in walk(learn(attempts, TO_THE_END, most=40)):
        if isinstance(here, Node):
            assert stl.end_effect(stl.all_of((path.selection, here.selection))) <= stl.start_effect(here.motion)


def test_refining_keeps_a_tree_that_works():
    old = warehouse("by_scene", 200, 16)
    tree = learn(old)
    assert refine(tree, old, warehouse("by_scene", 100, 17)) == tree


DOOR = Node(stl.parse("F[3,9] (robot.x > 12.3 and robot.y > 8.3)"), stl.TRUE, Leaf(True), Leaf(False))


def test_refining_narrows_the_selection_when_new_scenes_fail():
    def calm(attempt):
        return attempt.signals["forklift.x"][0] < 10

    old = [each for each in warehouse("door", 120, 18) if calm(each)]
    new = relabelled(warehouse("door", 150, 19), lambda each: each.succeeded and calm(each))
    refined = refine(DOOR, old, new)
    assert refined.motion == DOOR.motion
    assert set(refined.selection.signals) == {"forklift.x"}
    assert assess_tree(refined, new).soundness >= 0.9 > assess_tree(DOOR, new).soundness


def test_refining_adds_to_the_motion_when_the_scene_does_not_explain_new_failures():
    old = [each for each in warehouse("two_steps", 120, 20) if each.signals["robot.x"][-1] < 12]
    refined = refine(DOOR, old, warehouse("two_steps", 200, 21))
    assert (refined.selection, refined.motion.operands[0]) == (stl.TRUE, DOOR.motion)
    assert assess_tree(refined, warehouse("two_steps", 400, 22)).soundness >= 0.9


def test_refining_drops_advice_that_mostly_fails():
    attempts = relabelled(warehouse("door", 100, 23), lambda each: int(each.id) % 10 == 0)
    assert refine(DOOR, attempts[:1], attempts[1:]) == Leaf(False)


def test_the_naval_traces_with_no_task(shared):
    attempts = read_attempts(shared / "data/inference/naval.csv.gz")
    found = assess_tree(learn(attempts[::2]), conform(attempts[1::2], infer_task(attempts)))
    assert min(found.coverage, found.soundness) >= 0.95
