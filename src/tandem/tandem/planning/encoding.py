"""A tight big-M encoding of a prepared problem, as a sparse mixed-integer program.

What is out of reach is left out, what is forced needs no indicator, a conjunction's inequalities share one, and each
row has its own M, from the box that its sample can reach.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from tandem.planning.prepared import Prepared
from tandem.planning.program import EXCLUDED, REQUIRED, combine
from tandem.planning.propagation import Boxes
from tandem.planning.tree import AND, LEAF

Terms = dict[int, float]


@dataclass
class Milp:
    """Minimise `cost @ x` plus the squares of the columns `squared`, with `low <= terms @ x <= high` in each row."""

    names: list[str] = field(default_factory=list)
    lower: list[float] = field(default_factory=list)
    upper: list[float] = field(default_factory=list)
    cost: list[float] = field(default_factory=list)
    binary: list[bool] = field(default_factory=list)
    rows: list[tuple[Terms, float, float]] = field(default_factory=list)
    squared: list[int] = field(default_factory=list)
    inputs: list[int] = field(default_factory=list)
    """The columns of the inputs, step by step."""

    def column(self, name: str, lower: float, upper: float, cost: float = 0.0, binary: bool = False) -> int:
        """Add a variable."""
        for values, value in zip((self.lower, self.upper, self.cost), (lower, upper, cost), strict=True):
            values.append(float(value))
        self.names.append(name)
        self.binary.append(binary)
        return len(self.names) - 1

    def at_least(self, terms: Terms, bound: float) -> None:
        """Add a row."""
        self.rows.append((terms, float(bound), math.inf))


def encode(prepared: Prepared, marks: np.ndarray, boxes: Boxes, floor: float, ceiling: float) -> Milp:
    """The program whose solutions have a robustness from `floor` up, given their `marks` and `boxes`.

    `ceiling` bounds the robustness where that is the objective, and otherwise equals `floor`.
    """
    milp, problem = Milp(), prepared.problem
    columns = _dynamics(milp, prepared, boxes)
    robustness = milp.column("robustness", floor, ceiling, -float(problem.objective == "robustness"))
    if problem.objective == "effort_l1":
        for column in milp.inputs:
            size = milp.column(f"abs_{milp.names[column]}", 0.0, math.inf, 1.0)
            milp.at_least({size: 1.0, column: 1.0}, 0.0)
            milp.at_least({size: 1.0, column: -1.0}, 0.0)
    elif problem.objective == "effort_l2":
        milp.squared = list(milp.inputs)
    _formula(milp, prepared, marks, boxes, columns, robustness)
    return milp


def _terms(columns: Iterable[int], coefficients: Iterable[float]) -> Terms:
    return {column: value for column, value in zip(columns, coefficients, strict=True) if value}


def _dynamics(milp: Milp, prepared: Prepared, boxes: Boxes) -> list[list[int]]:
    """Add the states and inputs, and return their columns at each sample."""
    problem, n = prepared.problem, len(prepared.problem.model.states)
    # Narrowed boxes are loose by a rounding error, which must not become freedom to move the start.
    low, high = np.minimum(boxes.low, boxes.high), boxes.high.copy()
    low[0, :n] = high[0, :n] = problem.initial
    columns: list[list[int]] = []
    for k in range(problem.horizon + 1):
        names = problem.names if k < problem.horizon else problem.model.states
        added = [milp.column(f"{name}_{k}", low[k, j], high[k, j]) for j, name in enumerate(names)]
        milp.inputs += added[n:]
        columns.append(added if k < problem.horizon else added + columns[-1][n:])
        for equation in prepared.dynamics.tolist() if k else ():
            milp.rows.append((_terms(columns[k - 1] + added[:n], equation), 0.0, 0.0))
    return columns


def _formula(
    milp: Milp, prepared: Prepared, marks: np.ndarray, boxes: Boxes, columns: list[list[int]], robustness: int
) -> None:
    """From the root down, give each node an indicator that is 1 only where it holds; None stands for always 1."""
    tree, ceiling = prepared.program.tree, milp.upper[robustness]
    least, _ = boxes.span(tree)
    certain = least.copy()
    combine(tree, certain)
    implied_by: dict[int, set[int | None]] = defaultdict(set, {prepared.formula_size - 1: {None}})
    chosen: dict[int, int] = {}
    for node in range(prepared.formula_size - 1, -1, -1):
        if certain[node] >= ceiling or not (node in implied_by or node in chosen):
            continue
        reasons: set[int | None] = {None} if marks[node] == REQUIRED else implied_by.get(node, set())
        holds = _indicator(milp, node, reasons, chosen.get(node))
        gate = {} if holds is None else {holds: -1.0}
        children = [child for child in tree.below(node).tolist() if marks[child] != EXCLUDED]
        if tree.kind[node] == LEAF:
            terms = _terms(columns[tree.step[node]], tree.coefficients[node].tolist()) | {robustness: -1.0}
            big = ceiling - least[node] if gate else 0.0
            milp.at_least(terms | dict.fromkeys(gate, -big), -tree.constant[node] - big)
        elif tree.kind[node] == AND or len(children) == 1:
            for child in children:
                implied_by[child].add(holds)
        else:
            for child in children:
                if child not in chosen:
                    chosen[child] = milp.column(f"choose_{child}", 0.0, 1.0, binary=True)
            milp.at_least({chosen[child]: 1.0 for child in children} | gate, 0.0 if gate else 1.0)


def _indicator(milp: Milp, node: int, reasons: set[int | None], own: int | None) -> int | None:
    """A column that is at least each of `reasons`; `own` is the node's binary, if it is an OR's alternative."""
    if None in reasons:
        return None
    if own is None and len(reasons) == 1:
        return next(iter(reasons))
    holds = milp.column(f"holds_{node}", 0.0, 1.0) if own is None else own
    for reason in sorted(each for each in reasons if each is not None):
        milp.at_least({holds: 1.0, reason: -1.0}, 0.0)
    return holds
