from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tandem import stl
from tandem.advice import AdviceSet, Evidence, Leaf, Node, assess, read_advice
from tandem.attempts import Attempt, Leg, Object, Task, write_attempts
from tandem.errors import TandemError

SAMPLE = Path(__file__).parents[1] / "formats" / "advice_v1.yaml"


def attempt(name, forklift_y, robot_y, label, seconds=10):
    t = np.linspace(0, seconds, 21)
    signals = {"x": 13, "y": robot_y, "forklift.x": 5, "forklift.y": forklift_y}
    return Attempt(name, t, {signal: np.full(21, float(value)) for signal, value in signals.items()}, label)


ATTEMPTS = [
    attempt("follows the first", 2, 10, 1),
    attempt("follows the first and fails", 2, 10, -1),
    attempt("follows the second", 9, 2, 1),
    attempt("takes the other door", 2, 2, 1),
    attempt("ends before its motion is decided", 9, 2, 1, seconds=5),
    attempt("follows nothing", 9, 6, -1),
]


def test_the_shares_worked_by_hand(cli, tmp_path):
    write_attempts(tmp_path / "a.csv", ATTEMPTS)
    found = cli("assess", SAMPLE, tmp_path / "a.csv", "--json").json
    assert (found["coverage"], found["soundness"], found["uniqueness"]) == (2 / 4, 2 / 3, 1)
    assert [(each["attempts"], each["successes"]) for each in found["advices"]] == [(2, 1), (1, 1)]
    assert "50.0% of the 4 successes follow an advice" in cli("assess", SAMPLE, tmp_path / "a.csv").out


def test_each_advice_also_counts_every_attempt_in_its_scenes():
    assert [each.scenes for each in assess(read_advice(SAMPLE), ATTEMPTS).advices] == [Evidence(3, 2), Evidence(3, 2)]


def test_a_share_of_nothing_is_not_made_up():
    found = assess(read_advice(SAMPLE), ATTEMPTS[-1:])
    assert (found.coverage, found.soundness, found.uniqueness) == (None, None, None)


def test_each_leg_is_judged_by_its_own_tree_in_an_objects_frame():
    task = Task(objects={"forklift": Object(oriented=True)}, legs={"out": Leg(duration=9), "back": Leg(duration=9)})
    ahead, behind = (stl.parse(f"G[1,2] robot@forklift.x {side}") for side in ("> 7", "< -7"))
    trees = {leg: Node(each, stl.TRUE, Leaf(True), Leaf(False)) for leg, each in (("out", ahead), ("back", behind))}
    facing_south = ATTEMPTS[0].signals | {"forklift.yaw": np.full(21, -np.pi / 2)}
    attempts = [replace(ATTEMPTS[0], signals=facing_south, leg=leg) for leg in trees]
    found = assess(AdviceSet(task, trees), attempts)
    assert [each.evidence for each in found.advices] == [Evidence(0, 0), Evidence(1, 1)]


def test_attempts_without_a_label_or_a_column_are_refused():
    with pytest.raises(TandemError, match="has no label"):
        assess(read_advice(SAMPLE), [replace(ATTEMPTS[0], label=None)])
    with pytest.raises(TandemError, match=r"no column 'forklift\.x'"):
        assess(read_advice(SAMPLE), [Attempt("a", [0], {"x": [0], "y": [0]}, 1)])
