import pytest

from tandem import stl
from tandem.advice import AdviceSet, Leaf, Node, summary
from tandem.advice.changes import changes
from tandem.advice.words import NO_ADVICE, in_order, instructions
from tandem.attempts import Box, Object, Task

TASK = Task(
    workspace=Box(x=(-4, 4), y=(-4, 4)),
    objects={"shelf": Object(role="goal", oriented=True), "fast": Object(), "slow": Object()},
)
YES, NO = Leaf(True), Leaf(False)
EAST, WEST = stl.parse("F[4,8] robot.x > 2"), stl.parse("F[4,8] robot.x < -2")
NEAR, HIGH = stl.parse("G[0,0.2] fast@shelf.x < 2"), stl.parse("G[0,0.2] slow.y > 1")


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (
            "F[4,8] (x > 2 and y < -2)",
            "Reach the south-east corner (x is above 2 and y is below -2) between 4 and 8 s.",
        ),
        ("G[1,3] robot@shelf.y < -1", "Stay in the area at least 1 m to the right of the shelf from 1 to 3 s."),
        (
            "G[1,5.233333] robot@fast.y < -1",
            "Stay in the area at least 1 m south of the fast obstacle from 1 to 5.23 s.",
        ),
        ("G[1,3] robot@fast.y < -1", "Stay in the area at least 1 m south of the fast obstacle from 1 to 3 s."),
        (
            "G[0,9] not (robot@slow.x < 1 and robot@slow.x > -1 and robot@slow.y < 1 and robot@slow.y > -1)",
            "Keep out of the area within about 1 m of the slow obstacle from 0 to 9 s.",
        ),
        (
            "F[1,5] G[0,2] (robot@shelf.x > 1 and robot@shelf.x < 2)",
            "Reach the area 1 to 2 m in front of the shelf between 1 and 5 s, and stay there for 2 s.",
        ),
        (
            "G[1,5] F[0,2] grip > 3",
            "Never stay out of the range where grip is above 3 for more than 2 s from 1 to 7 s.",
        ),
        (
            "G[1,5] F[0,2] not (grip > 3 and grip < 4)",
            "Never stay in the range where grip is between 3 and 4 for more than 2 s from 1 to 7 s.",
        ),
        (
            "F[9,12] y > 2 and F[1,2] x < -2",
            "Reach the west (x is below -2) between 1 and 2 s. Then reach the north (y is above 2) between 9 and 12 s.",
        ),
    ],
)
def test_each_template_and_frame_has_its_sentence(formula, words):
    assert instructions(stl.parse(formula), TASK) == words


def test_a_formula_outside_the_templates_is_still_told():
    assert "Move so that" in instructions(stl.parse("x > 0 U[0,3] x * y > 1"), TASK)


def test_a_list_of_rules_does_not_repeat_what_is_ruled_out():
    tree = Node(EAST, NEAR, YES, Node(WEST, HIGH, YES, YES, False), False)
    first, second, third = in_order(AdviceSet(TASK, {"": tree}))
    assert first.startswith("If the fast obstacle starts in the area no more than 2 m in front of the shelf, reach")
    assert second.startswith("Otherwise, if the slow obstacle starts in the north (y is above 1), reach the west")
    assert third == "Otherwise, drive as you usually would."


def test_otherwise_does_not_skip_scenes_that_have_no_advice():
    (only,) = in_order(AdviceSet(TASK, {"": Node(EAST, NEAR, NO, Node(WEST, stl.TRUE, YES, NO), False)}))
    assert only.startswith("If the fast obstacle starts in the area at least 2 m in front of the shelf")


def test_no_advice_says_so():
    assert summary(AdviceSet(TASK, {"": NO})) == NO_ADVICE


@pytest.mark.parametrize(
    ("after", "kinds", "words"),
    [
        (Node(EAST, NEAR, YES, NO), ["kept"], "unchanged"),
        (Node(EAST, NEAR & HIGH, YES, NO), ["changed"], "now applies only if the slow obstacle starts in the north"),
        (Node(EAST & WEST, NEAR, YES, NO), ["changed"], "a further step: Reach the west"),
        (Node(WEST, HIGH, YES, NO), ["new", "dropped"], "is new"),
    ],
)
def test_what_a_refinement_changed(after, kinds, words):
    found = changes(AdviceSet(TASK, {"": after}, previous={"": Node(EAST, NEAR, YES, NO)}))
    assert [each.kind for each in found] == kinds
    assert words in found[0].words
