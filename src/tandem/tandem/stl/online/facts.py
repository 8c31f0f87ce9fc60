"""The subformulas that are true or false as soon as their sample arrives, as the bits of one integer."""

import math
import operator
from collections import deque
from collections.abc import Callable, Mapping

from tandem.stl import formula as f
from tandem.stl.evaluation import strict_arithmetic
from tandem.stl.expression import FUNCTIONS, Constant, Expression, Operation, Signal
from tandem.stl.interval import CLOCK_SLACK
from tandem.stl.trace import SignalError

Sample = Mapping[str, float]
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Facts:
    """Gives a bit to each subformula that does not look ahead. The formula must be in normal form."""

    def __init__(self, formula: f.Formula) -> None:
        self.bit: dict[f.Formula, int] = {}
        self._tests: list[tuple[Callable[[Sample], bool], int]] = []
        self._gates: list[tuple[Callable[[float, int], bool], int]] = []
        self._add(formula)

    def read(self, t: float, sample: Sample) -> int:
        """The bits of the subformulas that hold now. If a predicate has no value, nothing is remembered."""
        bits = 0
        for test, bit in self._tests:
            if test(sample):
                bits |= bit
        for gate, bit in self._gates:
            if gate(t, bits):
                bits |= bit
        return bits

    def _add(self, node: f.Formula) -> None:
        if node in self.bit:
            return
        for child in node.children:
            self._add(child)
        if node.looks_ahead:
            return
        bit = self.bit[node] = 1 << len(self.bit)
        if isinstance(node, f.Predicate):
            self._tests.append((_test(node), bit))
        elif isinstance(node, f.Window | f.Span):
            left = self.bit[node.left] if isinstance(node, f.Span) else 0
            self._gates.append((_since(node, left, self.bit[node.children[-1]]), bit))
        else:
            mask = sum({self.bit[child] for child in node.children})
            every = node.universal if isinstance(node, f.Junction) else node == f.TRUE
            self._gates.append(
                ((lambda _, bits: bits & mask == mask) if every else (lambda _, bits: bits & mask > 0), bit)
            )


def _since(node: f.Window | f.Span, left: int, right: int) -> Callable[[float, int], bool]:
    """A past operator as Since, with its operands and result negated if it is universal."""
    nearest, _, farthest = node.interval.reach
    negated = node.universal
    too_recent: deque[float] = deque()
    witness = math.nan

    def gate(t: float, bits: int) -> bool:
        nonlocal witness
        held = ~bits if negated else bits
        if held & left != left:
            too_recent.clear()
            witness = math.nan
        if held & right:
            if not nearest:
                witness = t
                return not negated
            too_recent.append(t)
        slack = CLOCK_SLACK * abs(t)
        while too_recent and too_recent[0] <= t - nearest + slack:
            witness = too_recent.popleft()
        return (witness >= t - farthest - slack) != negated

    return gate


def _test(node: f.Predicate) -> Callable[[Sample], bool]:
    compare = _COMPARE[node.op]
    if isinstance(node.left, Signal) and isinstance(node.right, Constant):
        name, limit = node.left.name, node.right.value
        return lambda sample: compare(sample[name], limit)
    left, right = _function(node.left), _function(node.right)

    def test(sample: Sample) -> bool:
        first, second = left(sample), right(sample)
        if first != first or second != second:
            raise SignalError(f"'{node}' has no value at this sample (such as 0/0 or the root of a negative)")
        return compare(first, second)

    return test


def _function(node: Expression) -> Callable[[Sample], float]:
    if isinstance(node, Signal):
        name = node.name
        return lambda sample: float(sample[name])
    if isinstance(node, Constant):
        value = node.value
        return lambda _: value
    assert isinstance(node, Operation)
    function, operands = FUNCTIONS[node.op], [_function(each) for each in node.operands]

    def apply(sample: Sample) -> float:
        values = [each(sample) for each in operands]
        try:
            return function.on_floats(*values)
        except (ArithmeticError, ValueError):  # Python refuses 1/0; offline, NumPy gives infinity.
            try:
                with strict_arithmetic():
                    return float(function.on_arrays(*values))
            except FloatingPointError:
                raise SignalError(
                    f"'{node}' has no value at this sample (such as 0/0 or the root of a negative)"
                ) from None

    return apply
