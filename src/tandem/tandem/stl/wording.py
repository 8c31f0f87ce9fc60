"""Formulas read out in English."""

from tandem.stl import formula as f
from tandem.stl.expression import Expression, Signal
from tandem.stl.interval import ENDLESS, Interval
from tandem.stl.printing import number

_COMPARISONS = {"<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least"}


def english(formula: f.Formula, unit: str = "s") -> str:
    """One sentence, with parentheses where words alone would be ambiguous. Weights are left out."""
    return _Reader(f" {unit}".rstrip()).clause(formula) + "."


class _Reader:
    def __init__(self, unit: str) -> None:
        self.unit = unit

    def clause(self, node: f.Formula) -> str:
        match node:
            case f.Truth(value):
                return "anything goes" if value else "the impossible happens"
            case f.Predicate(left, op, right):
                return f"{_quantity(left)} {_COMPARISONS[op]} {_quantity(right)}"
            case f.Named(name):
                return f"{name} holds"
            case f.Not(f.Named(name)):
                return f"{name} does not hold"
            case f.Not(f.Predicate(left, op, right)):
                return self.clause(f.Predicate(left, f.OPPOSITE[op], right))
            case f.Not(operand):
                return f"it is false that {self.part(operand)}"
            case f.Implies(left, right):
                return f"if {self.part(left)}, then {self.clause(right)}"
            case f.Junction(operands):
                word = " and " if node.universal else " or "
                return word.join(map(self.part, operands)) or self.clause(f.Truth(node.universal))
            case f.Window(operand, interval):
                when = "at all times" if node.universal else "at some time"
                return f"{when} {self.window(interval, node.past)}, {self.clause(operand)}"
        assert isinstance(node, f.Span)
        return self.span(node)

    def span(self, node: f.Span) -> str:
        left, right, window = self.part(node.left), self.part(node.right), self.window(node.interval, node.past)
        if node.universal:
            return f"at all times {window}, {right}, unless {left} {'since' if node.past else 'before'} then"
        if node.past:
            return f"at some time {window}, {right}, and ever since, {left}"
        return f"{left} until, at some time {window}, {right}"

    def part(self, node: f.Formula) -> str:
        inner = node.operand if isinstance(node, f.Not) else node
        return self.clause(node) if isinstance(inner, f.Predicate | f.Named | f.Truth) else f"({self.clause(node)})"

    def window(self, interval: Interval, past: bool) -> str:
        start, end = number(interval.start), number(interval.end) + self.unit
        if interval == ENDLESS:
            return "so far" if past else "from now on"
        if not interval.bounded:
            return f"at least {start}{self.unit} {'earlier' if past else 'later'}"
        if interval.start == 0:
            return f"in the {'last' if past else 'next'} {end}"
        return f"from {start} to {end} {'earlier' if past else 'later'}"


def _quantity(node: Expression) -> str:
    return node.name if isinstance(node, Signal) else str(node)
