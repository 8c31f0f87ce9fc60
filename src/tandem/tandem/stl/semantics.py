"""The meaning of each operator on a trace, and on a prefix (advisory paper, sections II and III)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from tandem.stl import formula as f
from tandem.stl import windows
from tandem.stl.expression import FUNCTIONS, Constant, Expression, Operation, Signal
from tandem.stl.interval import ENDLESS
from tandem.stl.trace import SignalError, Trace, place_of

# Which robustness is wanted: with windows cut at the end of the trace, or a bound over all continuations.
LOWER, CUT, UPPER = -1, 0, 1


@dataclass
class Semantics:
    """Evaluates formulas on one trace. If `boolean`, predicates are 1 or -1, and only the result's sign counts.

    Results are (rows, n), hold anything in the padding, and may be the caller's own arrays: never write to them.
    """

    trace: Trace
    boolean: bool = False
    remember: bool = True
    _known: dict[tuple[f.Formula, int], np.ndarray] = field(default_factory=dict)

    def value(self, node: f.Formula, side: int = CUT) -> np.ndarray:
        """The robustness, or its `LOWER` or `UPPER` bound, at each sample."""
        if not self.remember:
            return _MEANINGS[type(node)](self, node, side)
        key = node, side if side and node.looks_ahead else CUT
        found = self._known.get(key)
        if found is None:
            found = self._known[key] = _MEANINGS[type(node)](self, node, side)
        return found

    def _constant(self, node: f.Formula, side: int) -> np.ndarray:
        return np.full((self.trace.rows, self.trace.clock.n), self._unseen(node, side))

    def _named(self, node: f.Named, side: int) -> np.ndarray:
        return self.value(node.operand, side)

    def _not(self, node: f.Not, side: int) -> np.ndarray:
        return -self.value(node.operand, -side)

    def _implies(self, node: f.Implies, side: int) -> np.ndarray:
        result = -self.value(node.left, -side)
        return np.maximum(result, self.value(node.right, side), out=result)

    def _predicate(self, node: f.Predicate, _side: int) -> np.ndarray:
        high, low = node.sides
        greater, lesser = self._number(high), self._number(low)
        if self.boolean:
            result = np.where(greater > lesser if node.strict else greater >= lesser, 1.0, -1.0)
        elif isinstance(low, Constant) and not low.value:
            result = greater
        else:
            result = self._apply(node, np.subtract, [greater, lesser])
        return result if node.signals else np.full((self.trace.rows, self.trace.clock.n), result)

    def _number(self, node: Expression) -> Any:
        if isinstance(node, Signal):
            return self.trace.values[node.name]
        if isinstance(node, Constant):
            return node.value
        assert isinstance(node, Operation)
        return self._apply(node, FUNCTIONS[node.op].on_arrays, [self._number(each) for each in node.operands])

    def _apply(self, node: Expression | f.Predicate, function: Any, operands: list[Any]) -> Any:
        try:
            return function(*operands)
        except FloatingPointError:
            with np.errstate(invalid="ignore"):
                place = place_of(np.isnan(function(*operands)), self.trace.shape)
            raise SignalError(f"'{node}' has no value at {place} (such as 0/0 or the root of a negative)") from None

    def _junction(self, node: f.Junction, side: int) -> np.ndarray:
        extreme = np.minimum if node.universal else np.maximum
        result = None
        for k, operand in enumerate(node.operands):
            value = self.value(operand, side)
            if node.weights and not self.boolean:
                value = node.weights[k] * value
            result = value if result is None else extreme(result, value, out=result if k > 1 else None)
        return self._constant(node, side) if result is None else result

    def _window(self, node: f.Window, side: int) -> np.ndarray:
        values, clock = self.value(node.operand, side), self.trace.clock
        weights = None if self.boolean else node.weights
        if weights and not node.interval.bounded:
            values, weights = values * _for_each_sample(weights, clock.n), None
        if node.past:
            values, clock = values[:, ::-1], clock.mirrored()
        else:
            values = self._padded(values, np.inf if node.universal else -np.inf)
        if weights:
            result = windows.weighted_slide(values, clock, node.interval, node.universal, weights)
        else:
            result = windows.slide(values, clock, node.interval, node.universal)
        if node.past:
            return result[:, ::-1]
        if side == (LOWER if node.universal else UPPER):
            self._admit(result, _loosest(self._unseen(node.operand, side), node.weights, side), node, side)
        return result

    def _span(self, node: f.Span, side: int) -> np.ndarray:
        left, right, clock = self.value(node.left, side), self.value(node.right, side), self.trace.clock
        if node.universal:
            left, right = -left, -right
        weights = [_for_each_sample(each, clock.n) for each in node.weights or () if not self.boolean]
        if node.past:
            left, right, clock = left[:, ::-1], right[:, ::-1], clock.mirrored()
            weights = weights if node.interval.bounded else [each[::-1] for each in weights]
        else:
            left, right = self._padded(left, np.inf), self._padded(right, -np.inf)
        if weights:
            result = windows.weighted_until(left, right, clock, node.interval, weights)
        else:
            result = windows.until(left, right, clock, node.interval)
        if side == (LOWER if node.universal else UPPER) and not node.past:
            on_left, on_right = node.weights or (None, None)
            held = _loosest(windows.slide(left, clock, ENDLESS, True), on_left, UPPER)
            goal = _loosest(side * self._unseen(node.right, side), on_right, UPPER)
            self._admit(result, np.minimum(held, goal), node, UPPER)
        result = result[:, ::-1] if node.past else result
        return -result if node.universal else result

    def _padded(self, values: np.ndarray, identity: float) -> np.ndarray:
        return values if self.trace.padding is None else np.where(self.trace.padding, identity, values)

    def _admit(self, result: np.ndarray, unseen: Any, node: f.Window | f.Span, side: int) -> None:
        """Loosen `result` where the window reaches samples that are still to come."""
        reaching = windows.unfinished(self.trace.clock, node.interval, self.trace.last)
        (np.maximum if side == UPPER else np.minimum)(result, unseen, out=result, where=reaching)

    def _unseen(self, node: f.Formula, side: int) -> Any:
        """A bound on the robustness at every sample still to come: a number, or (rows, 1)."""
        anything = np.inf if side == UPPER else -np.inf
        match node:
            case f.Truth(value):
                return np.inf if value else -np.inf
            case f.Named(_, operand):
                return self._unseen(operand, side)
            case f.Not(operand):
                return -self._unseen(operand, -side)
            case f.Implies(left, right):
                return np.maximum(-self._unseen(left, -side), self._unseen(right, side))
            case f.Junction(operands, weights):
                values = [self._unseen(each, side) * (weights[k] if weights else 1) for k, each in enumerate(operands)]
                return reduce(np.minimum, values, np.inf) if node.universal else reduce(np.maximum, values, -np.inf)
            case f.Window() | f.Span():
                return self._unseen_temporal(node, side, anything)
        return anything

    def _unseen_temporal(self, node: f.Window | f.Span, side: int, anything: float) -> Any:
        # One sample is enough to bound a maximum from below, but it must be sure to lie in the window.
        one_is_enough = side == (UPPER if node.universal else LOWER)
        bound = anything
        if node.interval.start == 0 if one_is_enough else not node.past:
            weights = node.weights[1] if isinstance(node, f.Span) and node.weights else node.weights
            bound = _loosest(self._unseen(node.children[-1], side), weights, side)
        if one_is_enough and isinstance(node, f.Window) and node.past and not node.interval.bounded:
            values, last = self.value(node, side), self.trace.last
            latest = values[:, -1:] if last is None else np.take_along_axis(values, last, 1)
            bound = (np.minimum if node.universal else np.maximum)(bound, latest)
        return bound


_MEANINGS: dict[type, Callable[[Semantics, Any, int], np.ndarray]] = {
    f.Truth: Semantics._constant,
    f.Predicate: Semantics._predicate,
    f.Named: Semantics._named,
    f.Not: Semantics._not,
    f.Implies: Semantics._implies,
    **dict.fromkeys((f.And, f.Or), Semantics._junction),
    **dict.fromkeys((f.Always, f.Eventually, f.Historically, f.Once), Semantics._window),
    **dict.fromkeys((f.Until, f.Since, f.Release, f.Trigger), Semantics._span),
}


def _for_each_sample(weights: tuple[float, ...], n: int) -> np.ndarray:
    return np.take(weights, np.arange(n), mode="clip")


def _loosest(bound: Any, weights: Any, side: int) -> Any:
    """The bound under whichever of the weights loosens it most."""
    if not weights:
        return bound
    return (np.maximum if side == UPPER else np.minimum)(bound * min(weights), bound * max(weights))
