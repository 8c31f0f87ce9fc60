"""Formulas as text that parses back to the same formula."""

import re

from tandem.stl import formula as f
from tandem.stl.expression import Constant, Operation, Signal
from tandem.stl.interval import ENDLESS
from tandem.stl.node import Node
from tandem.stl.tokens import NAME, POWER, SPELLINGS

_WORDS: dict[type, str] = {
    f.And: "and",
    f.Or: "or",
    f.Always: "G",
    f.Eventually: "F",
    f.Historically: "historically",
    f.Once: "once",
    f.Until: "U",
    f.Since: "since",
    f.Release: "release",
    f.Trigger: "trigger",
}
_ATOM = 99


def text(node: Node, brief: bool = False) -> str:
    """Print a formula or expression. `brief` leaves out weights and the bodies of named subformulas."""
    return _Printer(brief).show(node)[0]


def number(value: float) -> str:
    """The shortest digits that give the value back."""
    return repr(float(value)).removesuffix(".0")


def quoted(name: str) -> str:
    """A name, in backticks if it would otherwise read as something else."""
    plain = re.fullmatch(NAME, name) and name not in SPELLINGS
    return name if plain else "`" + name.replace("`", "``") + "`"


class _Printer:
    def __init__(self, brief: bool) -> None:
        self.brief = brief

    def show(self, node: Node) -> tuple[str, int]:
        """The text, and how tightly its outermost operator binds."""
        match node:
            case Signal(name):
                return quoted(name), _ATOM
            case Constant(value):
                return number(value), POWER["neg"] if value < 0 else _ATOM
            case Operation():
                return self.operation(node)
            case f.Truth(value):
                return str(value).lower(), _ATOM
            case f.Predicate(left, op, right):
                return f"{self.show(left)[0]} {op} {self.show(right)[0]}", POWER[op]
            case f.Named(name, operand):
                return quoted(name) if self.brief else f"({quoted(name)}: {self.show(operand)[0]})", _ATOM
            case f.Not(operand):
                return f"not {self.operand(operand)}", POWER["not"]
            case f.Implies(left, right):
                return f"{self.above(left, POWER['implies'])} -> {self.above(right, POWER['implies'])}", POWER[
                    "implies"
                ]
            case f.Junction():
                return self.junction(node)
            case f.Window():
                return f"{self.operator(node)} {self.operand(node.operand)}", POWER["not"]
        assert isinstance(node, f.Span)
        left_text, right_text = self.above(node.left, _ATOM - 1), self.above(node.right, _ATOM - 1)
        return f"{left_text} {self.operator(node)} {right_text}", POWER["since"]

    def above(self, node: Node, power: int) -> str:
        shown, own = self.show(node)
        return shown if own > power else f"({shown})"

    def operand(self, node: Node) -> str:
        return self.above(node, 0 if isinstance(node, f.Window | f.Not) else _ATOM - 1)

    def operation(self, node: Operation) -> tuple[str, int]:
        power, first = POWER.get(node.op, _ATOM), node.operands[0]
        if node.op == "neg":
            return "-" + self.above(first, _ATOM if isinstance(first, Constant) else power), power
        if node.op == "^":
            return f"{self.above(first, power)}^{self.above(node.operands[1], power)}", power
        if node.op in POWER:
            return f"{self.above(first, power - 1)} {node.op} {self.above(node.operands[1], power)}", power
        return f"{node.op}({', '.join([self.show(each)[0] for each in node.operands])})", power

    def junction(self, node: f.Junction) -> tuple[str, int]:
        word = _WORDS[type(node)]
        parts = [self.above(each, POWER["since"]) for each in node.operands]
        if len(parts) < 2:
            return f"{self.operator(node)}({''.join(parts)})", _ATOM
        return f"{parts[0]} {self.operator(node)} " + f" {word} ".join(parts[1:]), POWER[word]

    def operator(self, node: f.Junction | f.Window | f.Span) -> str:
        shown = _WORDS[type(node)]
        if not isinstance(node, f.Junction) and node.interval != ENDLESS:
            shown += f"[{number(node.interval.start)},{number(node.interval.end)}]"
        if node.weights and not self.brief:
            lists = node.weights if isinstance(node, f.Span) else (node.weights,)
            shown += "{" + "; ".join(",".join(map(number, each)) for each in lists) + "}"
        return shown
