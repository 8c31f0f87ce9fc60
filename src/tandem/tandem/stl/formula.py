"""The formulas of weighted signal temporal logic.

Weights are positive and multiply robustness, so they never change its sign. Their layout:

- `And`, `Or`: one for each operand.
- A temporal operator with a bounded interval: `weights[k]` is for the k-th sample of the window, counted from the
  sample nearest to now. At period dt a window has `last - first + 1` samples, with `first, last = interval.steps(dt)`.
- A temporal operator with an endless interval: `weights[j]` is for sample j of the trace, wherever the operator is
  evaluated. Nested operators thus share their weighted operands.
- In both, samples beyond the last weight take the last weight.
- `Until` and its kin take a pair `(on_left, on_right)`, each laid out as above and indexed by the sample t' at which
  `right` is read: max over t' of min(on_right[t'] r(right, t'), on_left[t'] min of r(left) over [t, t')).
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from tandem.stl.expression import Expression, as_expression, checked_name
from tandem.stl.interval import ENDLESS, Interval
from tandem.stl.node import FormulaError, Node

Signals = Mapping[str, ArrayLike]
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Verdict(StrEnum):
    """What a prefix says about a formula, whatever comes after it."""

    SATISFIED = "satisfied"
    VIOLATED = "violated"
    UNDECIDED = "undecided"


class Formula(Node):
    """A statement about signals over time. `~`, `&`, `|` and `>>` are not, and, or and implies.

    The evaluating methods take arrays of shape (..., n): time is the last axis and the others are a batch. Give
    the period `dt`, or increasing times `t` of shape (n,) or (..., n); with neither, the period is 1. For traces
    of unequal lengths, give `lengths` of shape (...) with padded arrays, or lists of arrays. Results are NaN
    beyond each trace's end.
    """

    @cached_property
    def children(self) -> tuple["Formula", ...]:
        """The direct subformulas."""
        return tuple([part for part in self.parts if isinstance(part, Formula)])

    @cached_property
    def looks_ahead(self) -> bool:
        """Whether its value at a sample can depend on later samples."""
        return (isinstance(self, Window | Span) and not self.past) or any(each.looks_ahead for each in self.children)

    @cached_property
    def repeats(self) -> bool:
        """Whether some subformula occurs twice."""
        formulas = [each for each in self.walk() if isinstance(each, Formula)]
        return len(set(formulas)) < len(formulas)

    def with_children(self, children: Sequence["Formula"]) -> "Formula":
        """The same operator, interval and weights over other subformulas."""
        node: Any = self
        if isinstance(self, Junction):
            return replace(node, operands=tuple(children))
        return replace(
            node, **dict(zip(("left", "right") if len(children) == 2 else ("operand",), children, strict=False))
        )

    def robustness(
        self, signals: Signals, dt: float | None = None, *, t: ArrayLike | None = None, lengths: ArrayLike | None = None
    ) -> np.ndarray:
        """The robustness at each sample, shape (..., n), with windows cut at the end of the trace."""
        evaluation = _evaluation()
        return evaluation.robustness(self, evaluation.Trace.of(self.signals, signals, dt, t, lengths))

    def bounds(
        self, signals: Signals, dt: float | None = None, *, t: ArrayLike | None = None, lengths: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Lower and upper bounds, each (..., n), on the robustness of every continuation of the trace.

        A positive lower bound is strong satisfaction, and a negative upper bound is strong violation.
        """
        evaluation = _evaluation()
        return evaluation.bounds(self, evaluation.Trace.of(self.signals, signals, dt, t, lengths))

    def verdict(
        self, signals: Signals, dt: float | None = None, *, t: ArrayLike | None = None, lengths: ArrayLike | None = None
    ) -> Any:
        """The strong view at the first sample: a `Verdict`, or for a batch an array (...) of their strings."""
        evaluation = _evaluation()
        return evaluation.verdict(self, evaluation.Trace.of(self.signals, signals, dt, t, lengths))

    def until(self, other: "Formula", start: float = 0.0, end: float = math.inf) -> "Until":
        """This formula holds until `other` does."""
        return Until(self, other, Interval(start, end))

    def since(self, other: "Formula", start: float = 0.0, end: float = math.inf) -> "Since":
        """This formula has held since `other` did."""
        return Since(self, other, Interval(start, end))

    def __invert__(self) -> "Not":
        return Not(self)

    def __and__(self, other: "Formula") -> "And":
        return And((*self.operands, other) if isinstance(self, And) and not self.weights else (self, other))

    def __or__(self, other: "Formula") -> "Or":
        return Or((*self.operands, other) if isinstance(self, Or) and not self.weights else (self, other))

    def __rshift__(self, other: "Formula") -> "Implies":
        return Implies(self, other)

    def __bool__(self) -> bool:
        # Python would otherwise drop half of `a and b` or `0 < x < 1` without a word.
        raise FormulaError("a formula has no truth value: join formulas with & | ~, and test for None with 'is'")


@dataclass(frozen=True, eq=False, repr=False)
class Truth(Formula):
    """True or false, with infinite robustness."""

    value: bool

    def __post_init__(self) -> None:
        self._seal(Formula, value=bool(self.value))


@dataclass(frozen=True, eq=False, repr=False)
class Predicate(Formula):
    """A comparison by `<`, `<=`, `>` or `>=`. Its robustness is the greater side minus the lesser."""

    left: Expression
    op: str
    right: Expression

    def __post_init__(self) -> None:
        if self.op not in OPPOSITE:
            raise FormulaError(f"a predicate compares with <, <=, > or >=, not {self.op!r}")
        self._seal(Expression, left=as_expression(self.left), right=as_expression(self.right))

    @property
    def parts(self) -> tuple[Expression, Expression]:
        return self.left, self.right

    @cached_property
    def sides(self) -> tuple[Expression, Expression]:
        """The side that should be greater, then the other."""
        return (self.left, self.right) if self.op[0] == ">" else (self.right, self.left)

    @property
    def strict(self) -> bool:
        """Whether equal sides violate it."""
        return len(self.op) == 1


@dataclass(frozen=True, eq=False, repr=False)
class Not(Formula):
    """Negation."""

    operand: Formula

    def __post_init__(self) -> None:
        self._seal(Formula)

    @property
    def parts(self) -> tuple[Formula]:
        return (self.operand,)


@dataclass(frozen=True, eq=False, repr=False)
class Named(Formula):
    """A subformula with a name, such as a region. It means what its operand means."""

    name: str
    operand: Formula

    def __post_init__(self) -> None:
        self._seal(Formula, name=checked_name(self.name))

    @property
    def parts(self) -> tuple[Formula]:
        return (self.operand,)


@dataclass(frozen=True, eq=False, repr=False)
class Implies(Formula):
    """Not `left`, or `right`."""

    left: Formula
    right: Formula

    def __post_init__(self) -> None:
        self._seal(Formula)

    @property
    def parts(self) -> tuple[Formula, Formula]:
        return self.left, self.right


@dataclass(frozen=True, eq=False, repr=False)
class Junction(Formula):
    """`And` or `Or`. `universal` says, here and below, that the operator takes a minimum rather than a maximum."""

    operands: tuple[Formula, ...]
    weights: tuple[float, ...] | None = None
    universal: ClassVar[bool]

    def __post_init__(self) -> None:
        operands, weights = tuple(self.operands), None if self.weights is None else _checked(self.weights)
        if weights and len(weights) != len(operands):
            raise FormulaError(f"{len(operands)} operands need {len(operands)} weights, not {len(weights)}")
        self._seal(Formula, operands=operands, weights=weights)

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.operands


@dataclass(frozen=True, eq=False, repr=False)
class Window(Formula):
    """A temporal operator with one operand. The interval may be given as a pair."""

    operand: Formula
    interval: Interval = ENDLESS
    weights: tuple[float, ...] | None = None
    universal: ClassVar[bool]
    past: ClassVar[bool]

    def __post_init__(self) -> None:
        weights = None if self.weights is None else _checked(self.weights)
        self._seal(Formula, interval=Interval(*self.interval), weights=weights)

    @property
    def parts(self) -> tuple[Formula]:
        return (self.operand,)


@dataclass(frozen=True, eq=False, repr=False)
class Span(Formula):
    """A temporal operator with two operands. The interval may be given as a pair."""

    left: Formula
    right: Formula
    interval: Interval = ENDLESS
    weights: tuple[tuple[float, ...], tuple[float, ...]] | None = None
    universal: ClassVar[bool]
    past: ClassVar[bool]

    def __post_init__(self) -> None:
        weights = None if self.weights is None else tuple(map(_checked, self.weights))
        if weights is not None and len(weights) != 2:
            raise FormulaError(f"{type(self).__name__} takes two lists of weights, for its left and right operands")
        self._seal(Formula, interval=Interval(*self.interval), weights=weights)

    @property
    def parts(self) -> tuple[Formula, Formula]:
        return self.left, self.right


class And(Junction):
    """Every operand holds."""

    universal = True


class Or(Junction):
    """Some operand holds."""

    universal = False


class Always(Window):
    """The operand holds at every sample of [t + start, t + end]."""

    universal, past = True, False


class Eventually(Window):
    """The operand holds at some sample of [t + start, t + end]."""

    universal, past = False, False


class Historically(Window):
    """The operand held at every sample of [t - end, t - start]."""

    universal, past = True, True


class Once(Window):
    """The operand held at some sample of [t - end, t - start]."""

    universal, past = False, True


class Until(Span):
    """`right` holds at some t' in [t + start, t + end], and `left` on [t, t')."""

    universal, past = False, False


class Since(Span):
    """`right` held at some t' in [t - end, t - start], and `left` on (t', t]."""

    universal, past = False, True


class Release(Span):
    """The dual of Until: at every t' in [t + start, t + end], `right` holds or `left` does somewhere in [t, t')."""

    universal, past = True, False


class Trigger(Span):
    """The dual of Since: at every t' in [t - end, t - start], `right` held or `left` did somewhere in (t', t]."""

    universal, past = True, True


@cache
def _evaluation() -> Any:
    """That module imports this one. An import statement in each method would cost as much as a short trace does."""
    from tandem.stl import evaluation

    return evaluation


def _checked(weights: Iterable[float]) -> tuple[float, ...]:
    values = tuple(map(float, weights)) if isinstance(weights, Iterable) else ()
    if not values:
        raise FormulaError(f"weights must be a list of at least one number, not {weights!r}")
    for value in values:
        if not 0 < value < math.inf:
            raise FormulaError(f"a weight must be positive and finite, not {value:g}")
    return values


TRUE, FALSE = Truth(True), Truth(False)
