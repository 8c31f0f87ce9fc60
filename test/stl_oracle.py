"""STL by its definition, in exact arithmetic on times, and seeded random formulas and traces to try it on."""

import math
from fractions import Fraction
from functools import cache

import numpy as np

from tandem import stl

INF = math.inf
NAMES = ("x", "y")
FUTURE = (stl.Always, stl.Eventually, stl.Until, stl.Release)
PAST = (stl.Historically, stl.Once, stl.Since, stl.Trigger)


def exact(number):
    return INF if number == INF else Fraction(str(round(number, 9)))


def value_of(expression, sample):
    if isinstance(expression, stl.Signal):
        return sample[expression.name]
    if isinstance(expression, stl.Constant):
        return expression.value
    a, *rest = (value_of(each, sample) for each in expression.operands)
    b = rest[0] if rest else 0
    return {"+": a + b, "-": a - b, "*": a * b, "abs": abs(a), "neg": -a, "min": min(a, b), "max": max(a, b)}[
        expression.op
    ]


def definition(formula, signals, times, seen=None, boolean=False):
    """The robustness at each sample. With `seen`, its (lower, upper) bounds when later samples are unknown."""
    n = len(times)

    def weight(node, weights, k, j):
        return weights[min(k if node.interval.end < INF else j, len(weights) - 1)] if weights else 1

    @cache
    def r(node, i, side):
        match node:
            case stl.Truth(value):
                return INF if value else -INF
            case stl.Predicate(left, op, right):
                if seen is not None and i >= seen:
                    return side * INF
                sample = {name: values[i] for name, values in signals.items()}
                margin = (value_of(left, sample) - value_of(right, sample)) * (1 if ">" in op else -1)
                return (1 if margin > 0 or (margin == 0 and "=" in op) else -1) if boolean else margin
            case stl.Named(_, operand):
                return r(operand, i, side)
            case stl.Not(operand):
                return -r(operand, i, -side)
            case stl.Implies(left, right):
                return max(-r(left, i, -side), r(right, i, side))
            case stl.And() | stl.Or():
                terms = [
                    (node.weights[k] if node.weights else 1) * r(each, i, side) for k, each in enumerate(node.operands)
                ]
                return min(terms, default=INF) if isinstance(node, stl.And) else max(terms, default=-INF)
        start, end = exact(node.interval.start), exact(node.interval.end)
        onward = range(i, -1, -1) if isinstance(node, PAST) else range(i, n)
        window = [j for j in onward if start <= abs(times[j] - times[i]) <= end]
        sign = -1 if isinstance(node, stl.Always | stl.Historically | stl.Release | stl.Trigger) else 1
        best = -INF
        for k, j in enumerate(window):
            if isinstance(node, stl.Window):
                best = max(best, sign * weight(node, node.weights, k, j) * r(node.operand, j, side))
            else:
                on_left, on_right = node.weights or (None, None)
                held = min((sign * r(node.left, m, side) for m in onward[: abs(j - i)]), default=INF)
                goal = sign * r(node.right, j, side)
                best = max(best, min(weight(node, on_left, k, j) * held, weight(node, on_right, k, j) * goal))
        return sign * best

    if seen is None:
        return np.array([r(formula, i, 0) for i in range(n)], float)
    return tuple(np.array([r(formula, i, side) for i in range(seen)], float) for side in (-1, 1))


def random_formula(rng, depth, period=1.0, operators=FUTURE + PAST, weighted=False, endless=True, plain=False):
    """`plain` keeps to what RTAMT has, with intervals on the sampling grid."""

    def pick(options):
        return options[rng.integers(len(options))]

    def weights(count=None):
        return rng.choice([0.25, 0.5, 2, 3], count or rng.integers(1, 6))

    def predicate():
        x, y = (stl.Signal(name) for name in rng.permutation(NAMES))
        left = pick([x, x, x, x - y, abs(x), 2 * x] + ([] if plain else [stl.minimum(x, y), -x]))
        return stl.Predicate(left, pick(["<", "<=", ">", ">="]), stl.Constant(pick([0, 1, 0.5])))

    def interval():
        step = period if plain or rng.random() < 0.7 else period / 2
        start = pick([0, 0, 0, 1, 2, 4])
        end = INF if endless and rng.random() < 0.3 else start + pick([0, 1, 2, 3, 6])
        return stl.Interval(0 if plain and end == INF else round(start * step, 9), round(end * step, 9))

    def build(level):
        if level == 0 or rng.random() < 0.1:
            return stl.Truth(rng.random() < 0.5) if not plain and rng.random() < 0.04 else predicate()
        kind = pick([stl.Not, stl.And, stl.Or, stl.Implies, *operators, *operators[:2]])
        weigh = weighted and rng.random() < 0.6
        if kind is stl.Not:
            return stl.Not(build(level - 1)) if plain or rng.random() < 0.7 else stl.Named("a b", build(level - 1))
        if kind is stl.Implies:
            return kind(build(level - 1), build(level - 1))
        if issubclass(kind, stl.Junction):
            count = pick([2, 2, 3] if plain else [2, 2, 2, 2, 2, 3, 3, 1])
            return kind([build(level - 1) for _ in range(count)], weights(count) if weigh else None)
        if issubclass(kind, stl.Window):
            return kind(build(level - 1), interval(), weights() if weigh else None)
        return kind(build(level - 1), build(level - 1), interval(), (weights(), weights()) if weigh else None)

    return build(depth)


def random_signals(rng, shape):
    """Few distinct values, so that ties and exact zeros are common."""
    return {name: rng.integers(-3, 5, shape) / 2 for name in NAMES}


def random_times(rng, n, period, even=False):
    """Exact times from 0, on a grid of half periods."""
    gaps = np.full(n - 1, 2) if even else rng.choice([1, 2, 2, 3, 7], n - 1)
    return [exact(period) * int(k) / 2 for k in np.r_[0, np.cumsum(gaps)]]


def as_floats(times, origin=0):
    return np.array([float(origin + each) for each in times])


def cut(signals, start, stop=None):
    return {name: values[..., start:stop] for name, values in signals.items()}
