"""Arithmetic over signals: the two sides of a predicate."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from tandem.errors import suggest
from tandem.stl.node import FormulaError, Node

if TYPE_CHECKING:
    from tandem.stl.formula import Predicate


@dataclass(frozen=True)
class Function:
    """How many operands an operation takes (None: one or more), and its code for arrays and for floats."""

    arity: int | None
    on_arrays: Callable[..., Any]
    on_floats: Callable[..., float]


FUNCTIONS = {
    "+": Function(2, np.add, operator.add),
    "-": Function(2, np.subtract, operator.sub),
    "*": Function(2, np.multiply, operator.mul),
    "/": Function(2, np.divide, operator.truediv),
    "^": Function(2, np.power, math.pow),
    "neg": Function(1, np.negative, operator.neg),
    "abs": Function(1, np.abs, abs),
    "sqrt": Function(1, np.sqrt, math.sqrt),
    "exp": Function(1, np.exp, math.exp),
    "log": Function(1, np.log, math.log),
    "sin": Function(1, np.sin, math.sin),
    "cos": Function(1, np.cos, math.cos),
    "min": Function(None, lambda *values: reduce(np.minimum, values), lambda *values: min(values)),
    "max": Function(None, lambda *values: reduce(np.maximum, values), lambda *values: max(values)),
}


def _arithmetic(op: str, reflected: bool = False) -> Callable[["Expression", "Expression | float"], "Operation"]:
    def method(self: "Expression", other: "Expression | float") -> "Operation":
        return Operation(op, (as_expression(other), self) if reflected else (self, as_expression(other)))

    return method


def _comparison(op: str) -> Callable[["Expression", "Expression | float"], "Predicate"]:
    def method(self: "Expression", other: "Expression | float") -> "Predicate":
        from tandem.stl.formula import Predicate

        return Predicate(self, op, as_expression(other))

    return method


class Expression(Node):
    """A real value at each sample. `+ - * / **` and `abs` build expressions; `< <= > >=` build predicates."""

    __add__, __radd__ = _arithmetic("+"), _arithmetic("+", reflected=True)
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", reflected=True)
    __mul__, __rmul__ = _arithmetic("*"), _arithmetic("*", reflected=True)
    __truediv__, __rtruediv__ = _arithmetic("/"), _arithmetic("/", reflected=True)
    __pow__, __rpow__ = _arithmetic("^"), _arithmetic("^", reflected=True)
    __lt__, __le__ = _comparison("<"), _comparison("<=")
    __gt__, __ge__ = _comparison(">"), _comparison(">=")

    def __neg__(self) -> "Operation":
        return Operation("neg", (self,))

    def __abs__(self) -> "Operation":
        return Operation("abs", (self,))


@dataclass(frozen=True, eq=False, repr=False)
class Signal(Expression):
    """The value of a named signal."""

    name: str

    def __post_init__(self) -> None:
        name = checked_name(self.name)
        self._seal(Expression, name=name, signals=(name,))


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Expression):
    """A finite number."""

    value: float

    def __post_init__(self) -> None:
        if not isinstance(self.value, Real) or not math.isfinite(self.value):
            raise FormulaError(f"a constant must be a finite number, not {self.value!r}")
        self._seal(Expression, value=float(self.value) + 0.0)  # Adding zero turns -0.0 into 0.0.


@dataclass(frozen=True, eq=False, repr=False)
class Operation(Expression):
    """`op`, a key of `FUNCTIONS`, applied to the operands."""

    op: str
    operands: tuple[Expression, ...]

    def __post_init__(self) -> None:
        if self.op not in FUNCTIONS:
            raise FormulaError(f"unknown function '{self.op}'. {suggest(self.op, FUNCTIONS)}")
        operands, arity = tuple(map(as_expression, self.operands)), FUNCTIONS[self.op].arity
        if not operands or arity not in (None, len(operands)):
            raise FormulaError(f"'{self.op}' takes {arity or 'at least 1'} operand(s), not {len(operands)}")
        self._seal(Expression, operands=operands)

    @property
    def parts(self) -> tuple[Expression, ...]:
        return self.operands


def checked_name(name: str) -> str:
    """Any text but the empty one can name a signal or a subformula."""
    if not isinstance(name, str) or not name:
        raise FormulaError(f"a name must be text that is not empty, not {name!r}")
    return str(name)


def as_expression(value: Expression | float) -> Expression:
    """An expression as it is, or a number as a constant."""
    return value if isinstance(value, Expression) else Constant(value)


def sqrt(value: Expression | float) -> Operation:
    """The square root."""
    return Operation("sqrt", (as_expression(value),))


def minimum(*values: Expression | float) -> Operation:
    """The least of the values at each sample."""
    return Operation("min", tuple(map(as_expression, values)))


def maximum(*values: Expression | float) -> Operation:
    """The greatest of the values at each sample."""
    return Operation("max", tuple(map(as_expression, values)))
