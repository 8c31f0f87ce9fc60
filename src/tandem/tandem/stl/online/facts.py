"""The subformulas that are true or false as soon as their sample arrives, as the bits of one integer."""

import math
import operator
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tandem.stl import formula as f
from tandem.stl.evaluation import strict_arithmetic
from tandem.stl.expression import FUNCTIONS, Constant, Expression, Operation, Signal
from tandem.stl.interval import CLOCK_SLACK, Interval
from tandem.stl.trace import SignalError

Sample = Mapping[str, float]
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Facts:
    """Gives a bit to each subformula that does not look ahead. The formula must be in normal form.

    A loop over them would cost more than all their work, so each is a line of Python, and the lines are compiled
    into one function. The formula's names and numbers reach it as variables, never as text.
    """

    def __init__(self, formula: f.Formula, names: Sequence[str]) -> None:
        self.bit: dict[f.Formula, int] = {}
        self._scope: dict[str, Any] = {"inf": math.inf}
        self._variables = {name: f"signal{k}" for k, name in enumerate(names)}
        self._facts: dict[f.Formula, str] = {}
        self._tests: list[str] = []
        self._gates: list[str] = []
        self._add(formula)

    def reader(self, mask: int) -> Callable[[float, Sample], int | None]:
        """A function from a time and a sample to those bits of `mask` that hold, or to None if a signal is NaN.

        If a predicate has no value, nothing is remembered. With no bits to give, it only checks the sample.
        """
        lines = ["bits = 0"]
        for name, variable in self._variables.items():
            lines += [f"{variable} = sample[{self._given(name)}]", f"if not {variable} <= inf: return None"]
        lines += [*self._tests, *self._gates] if mask else []
        lines += [f"if {self._facts[node]}: bits += {bit:#x}" for node, bit in self.bit.items() if bit & mask]
        exec("\n ".join(["def read(t, sample):", *lines, "return bits"]), self._scope)
        return self._scope.pop("read")

    def _given(self, value: object) -> str:
        """A variable of the compiled function that holds `value`."""
        variable = f"given{len(self._scope)}"
        self._scope[variable] = value
        return variable

    def _add(self, node: f.Formula) -> None:
        if node in self.bit:
            return
        for child in node.children:
            self._add(child)
        if node.looks_ahead:
            return
        fact, operands = f"fact{len(self.bit)}", [self._facts[child] for child in node.children]
        self._facts[node], self.bit[node] = fact, 1 << len(self.bit)
        if isinstance(node, f.Predicate):
            if isinstance(node.left, Signal) and isinstance(node.right, Constant):
                test = f"{self._variables[node.left.name]} {node.op} {self._given(node.right.value)}"
            else:
                test = f"{self._given(_test(node))}(sample)"
            self._tests.append(f"{fact} = {test}")
        elif isinstance(node, f.Window | f.Span):
            # A universal operator is Since with its operands and its result negated.
            sign = "not " if node.universal else ""
            left = f"{sign}{operands[0]}" if isinstance(node, f.Span) else "True"
            self._gates.append(f"{fact} = {sign}{self._given(_since(node.interval))}(t, {left}, {sign}{operands[-1]})")
        else:
            every = node.universal if isinstance(node, f.Junction) else node == f.TRUE
            self._gates.append(f"{fact} = {(' and ' if every else ' or ').join(operands) or every}")


def _since(interval: Interval) -> Callable[[float, bool, bool], bool]:
    """Since, as a function of each sample's time and operands in turn."""
    nearest, _, farthest = interval.reach
    too_recent: deque[float] = deque()
    witness = math.nan

    def gate(t: float, left: bool, right: bool) -> bool:
        nonlocal witness
        if not left:
            too_recent.clear()
            witness = math.nan
        if right:
            if not nearest:
                witness = t
                return True
            too_recent.append(t)
        slack = CLOCK_SLACK * abs(t)
        while too_recent and too_recent[0] <= t - nearest + slack:
            witness = too_recent.popleft()
        return witness >= t - farthest - slack

    return gate


def _test(node: f.Predicate) -> Callable[[Sample], bool]:
    compare, left, right = _COMPARE[node.op], _function(node.left), _function(node.right)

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
