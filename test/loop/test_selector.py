import numpy as np
import pytest

from tandem import stl
from tandem.advice import AdviceSet, Leaf, Node
from tandem.attempts import Object, Task
from tandem.autonomy.observation import Observation, Pose
from tandem.autonomy.selector import Selector

TASK = Task(duration=12, periods=3, objects={"cat": Object()})
OUT, NORTH, SOUTH, BACK = map(stl.parse, ["F[1,4] x > 1", "F[5,8] y > 1", "F[5,8] y < -1", "F[1,4] x < -1"])
LATER = Node(NORTH, stl.parse("G[4,4.2] cat.y < 0"), Leaf(True), Node(SOUTH, stl.TRUE, Leaf(True), Leaf(False)), False)
OTHERWISE = Node(BACK, stl.parse("F[0.1,0.1] cat.y > 0"), Leaf(True), Leaf(False))
ADVICE = AdviceSet(TASK, {"": Node(OUT, stl.parse("G[0,0.2] cat.x < 0"), LATER, OTHERWISE, exclusive=False)})


def watch(cat, step=0.1, start=0.0):
    selector = Selector(ADVICE)
    selector.start(start)
    times = np.arange(0, 9, step)
    seen = [selector.step(Observation(start + t, Pose(0, 0), {"cat": Pose(*cat(t))})) for t in times]
    return lambda t: seen[np.abs(times - t).argmin()]


@pytest.mark.parametrize(("step", "start"), [(0.1, 0.0), (0.033, 1.7e9)])
def test_the_agreed_part_is_followed_until_a_later_period_decides(step, start):
    at = watch(lambda t: (-1, -1 if t < 2 else 1), step, start)
    assert at(0.1).pending
    assert at(0.1).motion is None
    assert (at(1).motion, at(1).pending, at(1).start) == (OUT, False, start)
    assert at(5).motion == stl.all_of([OUT, SOUTH])


@pytest.mark.parametrize("step", [0.1, 0.07])
def test_a_window_between_two_observations_is_still_judged(step):
    assert watch(lambda t: (1, 1), step)(1).motion == BACK


def test_a_scene_that_rules_out_every_advice_selects_none():
    selection = watch(lambda t: (1, -1))(1)
    assert (selection.motion, selection.pending) == (None, False)
