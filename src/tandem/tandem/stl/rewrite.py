"""Rewriting formulas without changing what they mean."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache

from tandem.stl import formula as f
from tandem.stl.expression import Expression, Operation, Signal

_PAIRS = [(f.And, f.Or), (f.Always, f.Eventually), (f.Historically, f.Once), (f.Until, f.Release), (f.Since, f.Trigger)]
_DUAL: dict[type, Callable[..., f.Formula]] = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}


def normal_form(formula: f.Formula, keep_names: bool = False) -> f.Formula:
    """An equal formula with no `Not`, `Implies` or `Named`: same robustness, verdicts and weights.

    A negated predicate becomes the opposite comparison, a negated `Until` a `Release`, and a negated `Since` a
    `Trigger`. With `keep_names`, `Named` stays, as "not NAME" where it was negated.
    """

    @cache
    def push(node: f.Formula, negated: bool) -> f.Formula:
        kind = _DUAL.get(type(node), type(node)) if negated else type(node)
        match node:
            case f.Truth(value):
                return f.Truth(value != negated)
            case f.Predicate(left, op, right):
                return f.Predicate(left, f.OPPOSITE[op], right) if negated else node
            case f.Not(operand):
                return push(operand, not negated)
            case f.Named(name, operand):
                body = push(operand, negated)
                return f.Named(f"not {name}" if negated else name, body) if keep_names else body
            case f.Implies(left, right):
                return (f.And if negated else f.Or)((push(left, not negated), push(right, negated)))
        build: Callable[..., f.Formula] = kind
        children = [push(child, negated) for child in node.children]
        if isinstance(node, f.Junction):
            return build(children, node.weights)
        assert isinstance(node, f.Window | f.Span)
        return build(*children, node.interval, node.weights)

    return push(formula, False)


def all_of(formulas: Iterable[f.Formula]) -> f.Formula:
    """The conjunction, flattened and without constants or repeats. Of nothing, it is `TRUE`."""
    return _joined(f.And, formulas)


def any_of(formulas: Iterable[f.Formula]) -> f.Formula:
    """The disjunction, flattened and without constants or repeats. Of nothing, it is `FALSE`."""
    return _joined(f.Or, formulas)


def _joined(kind: type[f.Junction], formulas: Iterable[f.Formula]) -> f.Formula:
    neutral, absorbing = (f.TRUE, f.FALSE) if kind.universal else (f.FALSE, f.TRUE)
    found: dict[f.Formula, None] = {}
    for each in formulas:
        found.update(dict.fromkeys(each.operands if isinstance(each, kind) and not each.weights else (each,)))
    found.pop(neutral, None)
    if absorbing in found:
        return absorbing
    return kind(tuple(found)) if len(found) > 1 else next(iter(found), neutral)


def substitute(formula: f.Formula, signals: Mapping[str, Expression]) -> f.Formula:
    """The formula with each of the named signals replaced by an expression."""

    def inside(node: Expression) -> Expression:
        if isinstance(node, Operation):
            return Operation(node.op, tuple(map(inside, node.operands)))
        return signals.get(node.name, node) if isinstance(node, Signal) else node

    if isinstance(formula, f.Predicate):
        return f.Predicate(inside(formula.left), formula.op, inside(formula.right))
    return formula.with_children([substitute(child, signals) for child in formula.children])


def unweighted(formula: f.Formula) -> f.Formula:
    """The formula with every weight removed."""
    bare = formula.with_children([unweighted(child) for child in formula.children])
    return replace(bare, weights=None) if isinstance(bare, f.Junction | f.Window | f.Span) else bare
