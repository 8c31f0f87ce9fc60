"""From a formula to an and/or tree of inequalities over its signals, on evenly spaced samples."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np

from tandem import stl
from tandem.planning.tree import AND, LEAF, OR, Tree


@lru_cache(maxsize=64)
def lower(formula: stl.Formula, signals: tuple[str, ...], samples: int, dt: float, open_end: bool = False) -> Tree:
    """The tree whose value is the formula's robustness at the first of `samples` samples, with its weights.

    Its variables are `signals`, in that order. Windows are cut at the last sample, as `Formula.robustness` cuts them;
    with `open_end`, whatever lies after the last sample is taken to hold, which asks only that nothing is violated yet.
    Trees are cached, so never write to one.
    """
    lowering = _Lowering(signals, samples, dt, open_end)
    lowering.add(AND, [0], [lowering.nodes(stl.normal_form(formula), [0], 1.0)])
    return lowering.tree()


def conjuncts(formula: stl.Formula) -> list[stl.Formula]:
    """The parts that must all hold."""
    if isinstance(formula, stl.And) and not formula.weights:
        return [part for operand in formula.operands for part in conjuncts(operand)]
    return [formula]


class _Lowering:
    """Lowers each subformula once for all the samples that need it. Weights multiply down to the leaves."""

    def __init__(self, signals: Sequence[str], samples: int, dt: float, open_end: bool) -> None:
        self._columns = {name: column for column, name in enumerate(signals)}
        self._samples, self._dt, self._open_end = samples, dt, open_end
        self._made: dict[tuple[stl.Formula, float], dict[int, int]] = {}
        self._steps: list[int] = []
        self._children: list[Sequence[int]] = []
        # One entry for each run of nodes that differ only in their sample.
        self._runs: list[int] = []
        self._kinds: list[int] = []
        self._rows: list[list[float]] = []

    def tree(self) -> Tree:
        """Everything added so far; the last node is the root."""
        rows = np.repeat(np.array(self._rows), self._runs, axis=0)
        return Tree(
            np.repeat(np.array(self._kinds, np.int8), self._runs),
            np.fromiter(accumulate(map(len, self._children), initial=0), np.int64),
            np.fromiter(chain.from_iterable(self._children), np.int64),
            np.array(self._steps, np.int64),
            rows[:, :-1].copy(),
            rows[:, -1].copy(),
        )

    def add(self, kind: int, steps: list[int], children: Iterable[Sequence[int]], row: Sequence[float] = ()) -> range:
        """Append one node for each step. A leaf's `row` is its coefficients, then its constant."""
        self._children.extend(children)
        self._steps.extend(steps)
        self._runs.append(len(steps))
        self._kinds.append(kind)
        self._rows.append(list(row) or [0.0] * (len(self._columns) + 1))
        return range(len(self._steps) - len(steps), len(self._steps))

    def nodes(self, formula: stl.Formula, steps: Sequence[int], scale: float) -> list[int]:
        """The node of `scale` times the formula at each step."""
        made = self._made.setdefault((formula, scale), {})
        if missing := sorted(set(steps) - made.keys()):
            made.update(zip(missing, self._build(formula, missing, scale), strict=True))
        return [made[step] for step in steps]

    def _build(self, formula: stl.Formula, steps: list[int], scale: float) -> Sequence[int]:
        match formula:
            case stl.Predicate():
                coefficients, constant = stl.linear(formula)
                row = [0.0] * len(self._columns) + [scale * constant]
                for name, coefficient in coefficients.items():
                    row[self._columns[name]] = scale * coefficient
                return self.add(LEAF, steps, [()] * len(steps), row)
            case stl.Truth():
                return self.add(AND if formula.value else OR, steps, [()] * len(steps))
            case stl.Junction():
                weights = formula.weights or [1.0] * len(formula.operands)
                columns = [self.nodes(f, steps, scale * w) for f, w in zip(formula.operands, weights, strict=True)]
                children = zip(*columns, strict=True) if columns else [()] * len(steps)
                return self.add(AND if formula.universal else OR, steps, children)
            case stl.Window():
                return self._temporal(formula, steps, scale)
        assert isinstance(formula, stl.Span)
        return [self._until(formula, step, scale) for step in steps]

    def _window(self, formula: stl.Window | stl.Span, step: int) -> range:
        """The samples of an operator's window at `step`, nearest first."""
        first, last = formula.interval.steps(self._dt, self._samples)
        if formula.past:
            return range(step - first, max(step - last - 1, -1), -1)
        return range(step + first, min(step + last + 1, self._samples))

    def _unseen(self, formula: stl.Window | stl.Span, step: int) -> bool:
        """Whether a sample after the last one may stand as the operator's witness."""
        waits = self._open_end and not formula.past and not formula.universal
        return waits and step + formula.interval.steps(self._dt)[1] >= self._samples

    def _temporal(self, formula: stl.Window, steps: list[int], scale: float) -> range:
        windows = [self._window(formula, step) for step in steps]
        if formula.weights:
            children = [
                [
                    self.nodes(formula.operand, [sample], scale * weight)[0]
                    for sample, weight in zip(window, _weights(formula, formula.weights, window), strict=True)
                ]
                for window in windows
            ]
        else:
            needed = list(set().union(*windows))
            at = dict(zip(needed, self.nodes(formula.operand, needed, scale), strict=True))
            children = [[at[sample] for sample in window] for window in windows]
        for step, each in zip(steps, children, strict=True):
            if self._unseen(formula, step):
                each += self.nodes(stl.TRUE, [step], 1.0)
        return self.add(AND if formula.universal else OR, steps, children)

    def _until(self, formula: stl.Span, step: int, scale: float) -> int:
        """Some sample of the window has `right`, and `left` at all before it; or, for Release, the dual."""
        outer, inner = (AND, OR) if formula.universal else (OR, AND)
        window = self._window(formula, step)
        on_left, on_right = (_weights(formula, each, window) for each in formula.weights or ((1.0,), (1.0,)))
        cases = [
            self.nodes(formula.left, range(step, sample, window.step), scale * left)
            + self.nodes(formula.right, [sample], scale * right)
            for sample, left, right in zip(window, on_left, on_right, strict=True)
        ]
        times = list(window)
        if self._unseen(formula, step):
            cases.append(self.nodes(formula.left, range(step, self._samples), scale))
            times.append(self._samples - 1)
        return self.add(outer, [step], [self.add(inner, times, cases)])[0]


def _weights(formula: stl.Window | stl.Span, weights: Sequence[float], window: range) -> list[float]:
    """A weight for each sample: by its place in a bounded window, or else in the trace."""
    return [
        weights[min(place, len(weights) - 1)] for place in (range(len(window)) if formula.interval.bounded else window)
    ]
