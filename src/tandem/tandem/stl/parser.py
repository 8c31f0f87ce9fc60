"""Text to formulas, by precedence climbing."""

import math
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from tandem.errors import TandemWarning, suggest
from tandem.stl import formula as f
from tandem.stl.expression import FUNCTIONS, Constant, Expression, Operation, Signal
from tandem.stl.interval import ENDLESS, Interval
from tandem.stl.node import MAX_DEPTH, MAX_SIZE, FormulaError, Node
from tandem.stl.tokens import MAX_CHARACTERS, POWER, Token, syntax_error, token_at

_WINDOWS = {"always": f.Always, "eventually": f.Eventually, "historically": f.Historically, "once": f.Once}
_SPANS = {"until": f.Until, "since": f.Since, "release": f.Release, "trigger": f.Trigger}
_JUNCTIONS = {"and": f.And, "or": f.Or}
_CALLS = {name: name for name in FUNCTIONS if name not in POWER} | {"pow": "^"}
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_AFTER_A_NAME = {"<", "<=", ">", ">=", "+", "*", "/", "^", ",", ")"}


def parse(text: str, define: Mapping[str, str | Node] | None = None) -> f.Formula:
    """Read a formula. `define` gives names, in any order, to subformulas (as `Named`) and to arithmetic."""
    parser = _Parser(text, _Definitions(define or {}))
    return parser.formula(parser.statements())


class _Definitions:
    """The names in scope, each parsed at its first use, and the nesting so far."""

    def __init__(self, given: Mapping[str, str | Node]) -> None:
        self.given = dict(given)
        self.open: list[str] = []
        self.nesting = 0

    def resolve(self, name: str) -> Node:
        if name not in self.given:
            return Signal(name)
        if name in self.open:
            raise FormulaError(f"'{name}' is defined in terms of itself: {' -> '.join([*self.open, name])}")
        body = self.given[name]
        if not isinstance(body, Node):
            self.open.append(name)
            self.nesting += 1
            try:
                body = self.given[name] = _Parser(body, self).statements()
            except FormulaError as error:
                if not str(error).startswith("in the definition"):
                    error.args = (f"in the definition of '{name}', {error}",)
                raise
            self.open.pop()
            self.nesting -= 1
        already_named = isinstance(body, f.Named) and body.name == name
        return f.Named(name, body) if isinstance(body, f.Formula) and not already_named else body


class _Parser:
    def __init__(self, source: str, names: _Definitions) -> None:
        if not isinstance(source, str):
            raise FormulaError(f"a formula must be text, such as 'G[0,2] x > 0', not {source!r}")
        if len(source) > MAX_CHARACTERS:
            raise FormulaError(f"the formula has more than {MAX_CHARACTERS:,} characters, which is the limit")
        # A predicate has three terms at least, so most texts that are too large need not be parsed to know it.
        if 3 * (source.count("<") + source.count(">") - source.count("->") - source.count("=>")) > MAX_SIZE:
            raise FormulaError(f"the formula has more than {MAX_SIZE:,} terms, which is the limit")
        self.source, self.names = source, names
        self.next = token_at(source, 0)
        self.terms = 0

    def statements(self) -> Node:
        """`name = body;` any number of times, then the result."""
        while True:
            start, name = self.next, ""
            if start.name and self.peek().kind == "=" and self.is_definition():
                name = self.take().name
                self.take()
            node = self.climb(0)
            separated = self.accept(";")
            if self.next.kind == "end":
                return node
            if not separated:
                self.unexpected("an operator or the end of the formula")
            if not name:
                self.fail(start, "only the last statement may lack a name: write 'name = ...;'")
            self.names.given[name] = node

    def is_definition(self) -> bool:
        """Tell `name = body` from `x = 1` meant as a test for equality."""
        body = token_at(self.source, self.peek().position + 1)
        after = token_at(self.source, body.position + len(body.text))
        return body.kind != "number" or after.kind not in ("end", "and", "or", "implies")

    def climb(self, floor: int) -> Node:
        """The longest formula or expression whose operators all bind tighter than `floor`."""
        self.names.nesting += 1
        self.terms += 1
        if self.names.nesting > 2 * MAX_DEPTH + 1:
            self.fail(self.next, f"the formula is nested more than {MAX_DEPTH} deep, which is the limit")
        if self.terms > 2 * MAX_SIZE:
            self.fail(self.next, f"the formula has more than {MAX_SIZE:,} terms, which is the limit")
        node = self.prefix()
        while self.next.kind != "not" and POWER.get(self.next.kind, 0) > floor:
            node = self.infix(node)
        self.names.nesting -= 1
        return node

    def prefix(self) -> Node:
        token = self.next
        if token.kind == "name" or (token.name and self.is_name(token)):
            self.take()
            return self.call(token) if self.next.kind == "(" else self.names.resolve(token.name)
        if self.accept("number"):
            return self.build(token, Constant, float(token.text))
        if self.accept("true") or self.accept("false"):
            return f.Truth(token.kind == "true")
        if self.accept("-"):
            literal = self.next.kind == "number"
            operand = self.expression(self.climb(POWER["neg"]), token)
            if literal and isinstance(operand, Constant):
                return Constant(-operand.value)
            return self.build(token, Operation, "neg", (operand,))
        if self.accept("+"):
            return self.expression(self.climb(POWER["neg"]), token)
        if self.accept("not"):
            return self.build(token, f.Not, self.formula(self.climb(POWER["not"])))
        if token.kind in _WINDOWS:
            self.take()
            interval, weights = self.interval(), self.weights()
            return self.build(token, _WINDOWS[token.kind], self.formula(self.climb(POWER["not"])), interval, weights)
        if token.kind in _JUNCTIONS and self.peek().kind in ("(", "{"):
            self.take()
            weights = self.weights()
            return self.build(token, _JUNCTIONS[token.kind], self.arguments(self.formula), weights)
        return self.group()

    def is_name(self, token: Token) -> bool:
        """Whether an operator's word stands for a signal here, as the force does in `F > 0`."""
        after = self.peek()
        if token.kind in _WINDOWS and after.kind == "-" and self.source[after.position + 1 :][:1].isspace():
            self.fail(
                token, f"'{token.text} - ...' is ambiguous: write `{token.text}` for a signal, or use parentheses"
            )
        if token.kind in _WINDOWS:
            return after.kind in _AFTER_A_NAME or (after.kind == "end" and len(token.text) == 1)
        return token.kind in _SPANS and after.kind not in ("[", "(")

    def group(self) -> Node:
        """`(body)` or `(name: body)`."""
        opening = self.expect("(", "a signal, a number, 'not', a temporal operator or '('")
        name = ""
        if self.next.name and self.peek().kind == ":":
            name = self.take().name
            self.take()
        node = self.climb(0)
        if name:
            node = self.build(opening, f.Named, name, self.formula(node))
        self.expect(")", f"')' to close the '(' at character {opening.position + 1}")
        return node

    def call(self, token: Token) -> Node:
        if token.name not in _CALLS:
            self.fail(token, f"unknown function '{token.name}'. {suggest(token.name, [*_CALLS, *_WINDOWS])}")
        return self.build(token, Operation, _CALLS[token.name], self.arguments(lambda n: self.expression(n, token)))

    def arguments(self, check: Callable[[Node], Node]) -> list[Node]:
        self.expect("(", "'('")
        found: list[Node] = []
        while not self.accept(")"):
            if found:
                self.expect(",", "',' or ')'")
            found.append(check(self.climb(0)))
        return found

    def infix(self, left: Node) -> Node:
        token, power = self.next, POWER[self.next.kind]
        if token.kind in f.OPPOSITE:
            return self.comparisons(left)
        if power > POWER["not"]:
            self.take()
            right = self.climb(POWER["neg"] if token.kind == "^" else power)
            return self.build(
                token, Operation, token.kind, (self.expression(left, token), self.expression(right, token))
            )
        operands = [self.formula(left)]
        self.take()
        if token.kind == "implies":
            operands.append(self.formula(self.climb(power)))
            if self.next.kind == "implies":
                message = "'a -> b -> c' is read as '(a -> b) -> c', as RTAMT reads it; add parentheses to be clear"
                warnings.warn(message, TandemWarning, stacklevel=2)
            return self.build(token, f.Implies, *operands)
        if token.kind in _SPANS:
            interval, weights = self.interval(), self.weights(pair=True)
            return self.build(token, _SPANS[token.kind], *operands, self.formula(self.climb(power)), interval, weights)
        weights = self.weights()
        while len(operands) == 1 or self.accept(token.kind):
            operands.append(self.formula(self.climb(power)))
        return self.build(token, _JUNCTIONS[token.kind], operands, weights)

    def comparisons(self, left: Node) -> Node:
        """One predicate, or the conjunction of a chain such as `0 <= x <= 5`."""
        chain = []
        while self.next.kind in f.OPPOSITE:
            token = self.take()
            right = self.expression(self.climb(POWER[token.kind]), token)
            chain.append(self.build(token, f.Predicate, self.expression(left, token), token.kind, right))
            left = right
        return chain[0] if len(chain) == 1 else self.build(token, f.And, chain)

    def interval(self) -> Interval:
        opening = self.next
        if not self.accept("["):
            return ENDLESS
        start, start_unit = self.bound()
        if not self.accept(":"):
            self.expect(",", "',' or ':' between the interval's ends")
        end, end_unit = self.bound()
        self.expect("]", "']' (intervals are closed)")
        return self.build(opening, Interval, start / (start_unit or end_unit or 1), end / (end_unit or start_unit or 1))

    def bound(self) -> tuple[float, float | None]:
        """An end of an interval, and how many of its unit make a second. A unit on one end serves both."""
        if self.next.text == "inf":
            self.take()
            return math.inf, None
        value = float(self.expect("number", "a time of 0 or more").text)
        return value, _PER_SECOND[self.take().text] if self.next.text in _PER_SECOND else None

    def weights(self, pair: bool = False) -> list[Any] | None:
        if not self.accept("{"):
            return None
        lists = [self.numbers()]
        if pair:
            self.expect(";", "';' and the weights of the right operand")
            lists.append(self.numbers())
        self.expect("}", "',' or '}'")
        return lists if pair else lists[0]

    def numbers(self) -> list[float]:
        found: list[float] = []
        while not found or self.accept(","):
            found.append(float(self.expect("number", "a positive weight").text))
        return found

    def formula(self, node: Node) -> f.Formula:
        if isinstance(node, f.Formula):
            return node
        hint = ""
        if isinstance(node, Signal) and self.names.given and self.next.kind not in ("==", "="):
            hint = f" If '{node.name}' should be a defined name: {suggest(node.name, self.names.given)}"
        return self.unexpected(f"<, <=, > or >= after '{str(node)[-40:]}'", hint)

    def expression(self, node: Node, operator: Token) -> Expression:
        if not isinstance(node, Expression):
            self.fail(operator, f"'{operator.text}' takes numbers and signals, not a formula")
        return node

    def build(self, token: Token, kind: Callable[..., Any], *fields: object) -> Any:
        try:
            return kind(*fields)
        except FormulaError as error:
            raise syntax_error(self.source, token.position, str(error)) from None

    def peek(self) -> Token:
        return token_at(self.source, self.next.position + len(self.next.text))

    def take(self) -> Token:
        token, self.next = self.next, self.peek()
        return token

    def accept(self, kind: str) -> Token | None:
        return self.take() if self.next.kind == kind else None

    def expect(self, kind: str, wanted: str) -> Token:
        return self.accept(kind) or self.unexpected(wanted)

    def unexpected(self, wanted: str, hint: str = "") -> NoReturn:
        if self.next.kind in ("=", "==", "!=", "!=="):
            hint = " Equality is never robust: write abs(a - b) <= 0.01, say."
        found = "the end" if self.next.kind == "end" else repr(self.next.text[:40])
        self.fail(self.next, f"expected {wanted}, found {found}.{hint}")

    def fail(self, token: Token, cause: str) -> NoReturn:
        raise syntax_error(self.source, token.position, cause)
