from dataclasses import dataclass

import pytest

from tandem import stl
from tandem.advice import Leaf, Node
from tandem.advice.builder import Split, grow
from tandem.advice.tree import advices
from tandem.errors import TandemError


@dataclass
class Halving:
    """Splits until each attempt has its own advice, and values the later attempts more."""

    size: int

    def decide(self, branch):
        rows = branch.rows
        if len(rows) == 1:
            return Leaf(True)
        selection = stl.parse(f"cat.x < {rows[len(rows) // 2]}")
        left, right = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        return Split(stl.TRUE, selection, left, right, False, gain=rows.sum(), otherwise=Leaf(True))


@pytest.mark.parametrize(("limit", "expected"), [(1, 1), (6, 6), (100, 16)])
def test_the_limit_on_advices_holds(limit, expected):
    assert len(advices(grow(Halving(16), max_advices=limit))) == expected


def test_the_best_split_is_made_first():
    assert [each.path for each in advices(grow(Halving(16), max_advices=3))] == ["L", "RL", "RR"]


def test_old_nodes_are_kept_before_new_ones_are_made():
    leaf = Leaf(True)
    old = Node(stl.TRUE, stl.TRUE, Node(stl.TRUE, stl.TRUE, leaf, leaf), leaf)
    assert [each.path for each in advices(grow(Halving(16), old, max_advices=3))] == ["LL", "LR", "R"]


def test_a_limit_of_none_is_refused():
    with pytest.raises(TandemError, match="1 or more"):
        grow(Halving(2), max_advices=0)
