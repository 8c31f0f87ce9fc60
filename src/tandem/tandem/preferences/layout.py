"""Where a formula's weights are: one group for each operator, laid end to end in one vector (the paper's PWSTL)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from tandem import stl
from tandem.attempts import Attempt

LOG_LIMIT = math.log(100.0)
"""Learned weights lie in [1/100, 100]."""
MOST_MOMENTS = 250
"""An operator that spans more samples than this shares each weight between neighbours."""

Operator = stl.Junction | stl.Window | stl.Span
Side = Literal["left", "right"] | None


@dataclass(frozen=True)
class Group:
    """The `size` weights of one operator, or of one `side` of an Until, from slot `first` on.

    A temporal operator has one weight every `step` seconds. They count from the near end of its window if that is
    bounded, and otherwise from the start of the trace. Later moments take the last weight.
    """

    operator: Operator
    side: Side
    first: int
    size: int
    step: float | None

    @property
    def slots(self) -> range:
        """Its places in the vector of all weights."""
        return range(self.first, self.first + self.size)

    @property
    def times(self) -> np.ndarray:
        """When each weight of a temporal operator applies: from now if its window is bounded, else in the trace."""
        assert not isinstance(self.operator, stl.Junction) and self.step
        return self.operator.interval.start * self.operator.interval.bounded + self.step * np.arange(self.size)

    def sample_slots(self, t: np.ndarray) -> np.ndarray:
        """The slot of each of the weights that `tandem.stl` expects on a trace with the times `t`."""
        if isinstance(self.operator, stl.Junction) or self.step is None:
            return np.array(self.slots)
        moments = np.arange(len(t)) * period(t) if self.operator.interval.bounded else t
        return self.first + np.minimum(moments / self.step + 0.5 - 1e-6, self.size - 1).astype(int)


@dataclass(frozen=True)
class Layout:
    """A formula in positive normal form, without weights, and its groups in the order of `operators`."""

    formula: stl.Formula
    groups: tuple[Group, ...]

    @classmethod
    def of(cls, formula: stl.Formula | str, attempts: Sequence[Attempt]) -> "Layout":
        """One weight for each operand, and for each sample that an operator can see in these attempts."""
        formula = positive(formula)
        periods = [period(each.t) for each in attempts if each.duration] or [1.0]
        dt, duration = float(f"{np.median(periods):.9g}"), max(each.duration for each in attempts)
        shapes: list[tuple[int, float | None]] = []
        for operator, _ in operators(formula):
            if isinstance(operator, stl.Junction):
                shapes.append((len(operator.operands), None))
                continue
            start, end = operator.interval
            span = max(min(end, duration) - start, 0.0) if operator.interval.bounded else duration
            step = float(f"{dt * math.ceil((span / dt + 1) / MOST_MOMENTS):.9g}")
            shapes.append((int(span / step + 0.5 - 1e-6) + 1, step))
        return cls.shaped(formula, shapes)

    @classmethod
    def shaped(cls, formula: stl.Formula, shapes: Sequence[tuple[int, float | None]]) -> "Layout":
        """The layout with a given size and step for each of the formula's `operators`."""
        groups, first = [], 0
        for (operator, side), (size, step) in zip(operators(formula), shapes, strict=True):
            groups.append(Group(operator, side, first, size, step))
            first += size
        return cls(formula, tuple(groups))

    @property
    def size(self) -> int:
        """How many weights there are."""
        return self.groups[-1].slots.stop if self.groups else 0

    def weighted(self, weights: np.ndarray, t: np.ndarray) -> stl.Formula:
        """The WSTL formula with these weights, for a trace with the times `t`."""
        lists = (weights[group.sample_slots(t)[: _needed(group, t)]].tolist() for group in self.groups)

        def fill(node: Any) -> stl.Formula:
            own = [next(lists) for _ in _sides(node)]
            node = node.with_children([fill(child) for child in node.children])
            return replace(node, weights=own if len(own) == 2 else own[0]) if own else node

        return fill(self.formula)


def positive(formula: stl.Formula | str) -> stl.Formula:
    """The formula without weights, and with negation only in its predicates."""
    return stl.normal_form(stl.unweighted(stl.parse(formula) if isinstance(formula, str) else formula), keep_names=True)


def operators(formula: stl.Formula) -> Iterator[tuple[Operator, Side]]:
    """What takes a group of weights, parents first and then from left to right."""
    return ((node, side) for node in formula.walk() if isinstance(node, Operator) for side in _sides(node))


def period(t: np.ndarray) -> float:
    """The usual time from one sample to the next."""
    return float(np.median(np.diff(t))) if len(t) > 1 else 1.0


def _sides(node: object) -> tuple[Side, ...]:
    if isinstance(node, stl.Span):
        return ("left", "right")
    return (None,) if isinstance(node, stl.Window) or (isinstance(node, stl.Junction) and node.operands) else ()


def _needed(group: Group, t: np.ndarray) -> int:
    """How many of the sample slots differ; a bounded window costs time in proportion to its list of weights."""
    slots = group.sample_slots(t)
    return int(np.searchsorted(slots, slots[-1])) + 1
