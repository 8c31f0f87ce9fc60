import pytest
from scipy.stats import binomtest

from tandem import stl
from tandem.advice import Evidence, Leaf, Node
from tandem.advice.tree import advices

A, B = stl.parse("F[1,8] x > 1"), stl.parse("F[1,8] y > 1")
P, Q = stl.parse("G[0,0.2] cat.x > 0"), stl.parse("G[0,0.2] cat.y > 0")
YES, NO = Leaf(True), Leaf(False)


def pairs(tree):
    return [(each.motion, each.selection) for each in advices(tree)]


def test_the_tree_of_table_two_gives_its_advices():
    assert pairs(Node(A, P, YES, Node(B, stl.TRUE, YES, NO))) == [
        (A, P),
        (stl.parse("G[1,8] x <= 1 and F[1,8] y > 1"), stl.parse("F[0,0.2] cat.x <= 0")),
    ]


def test_a_left_path_joins_both_formulas():
    assert pairs(Node(A, P, Node(B, Q, YES, NO), NO)) == [(A & B, P & Q)]


def test_a_node_that_is_not_exclusive_leaves_the_right_motion_alone():
    assert pairs(Node(A, P, NO, Node(B, stl.TRUE, YES, NO), exclusive=False))[0][0] == B


def test_a_branch_that_no_scene_can_reach_is_no_advice():
    assert pairs(Node(A, stl.TRUE, NO, YES)) == []


@pytest.mark.parametrize(("attempts", "successes"), [(1, 0), (30, 27), (30, 30), (1000, 512)])
def test_the_interval_is_wilsons(attempts, successes):
    expected = binomtest(successes, attempts).proportion_ci(method="wilson")
    assert Evidence(attempts, successes).interval == pytest.approx(tuple(expected), abs=1e-6)
