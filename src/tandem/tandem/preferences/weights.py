"""Learned weights, and the file that holds them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from tandem import stl
from tandem.attempts import Attempt
from tandem.errors import TandemError
from tandem.preferences.layout import Group, Layout, operators, positive
from tandem.records import Document, Record, load, save


@dataclass(frozen=True, eq=False)
class Weights:
    """A formula with a positive weight in each slot of its layout: one person's taste among its traces."""

    layout: Layout
    values: np.ndarray

    def __post_init__(self) -> None:
        values = np.array(self.values, dtype=float)
        if values.shape != (self.layout.size,) or not (np.isfinite(values) & (values > 0)).all():
            raise TandemError(f"`{self.layout.formula}` needs {self.layout.size} positive, finite weights")
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    @property
    def formula(self) -> stl.Formula:
        """The formula without its weights, in positive normal form."""
        return self.layout.formula

    def of(self, group: Group) -> np.ndarray:
        """The weights of one group of the layout."""
        return self.values[group.first : group.slots.stop]

    def weighted(self, t: np.ndarray) -> stl.Formula:
        """The weighted formula for traces sampled at the times `t`, which count from 0."""
        return self.layout.weighted(self.values, np.asarray(t, dtype=float))

    def score(self, attempt: Attempt) -> float:
        """The weighted robustness at the first sample. The person prefers the higher score."""
        try:
            return float(self.weighted(attempt.t).robustness(attempt.select(self.formula.signals), t=attempt.t)[0])
        except stl.SignalError as error:
            raise TandemError(f"{attempt}: {error}") from error

    def scores(self, attempts: Iterable[Attempt]) -> np.ndarray:
        """The score of each attempt."""
        return np.array([self.score(attempt) for attempt in attempts])


class _Entry(Record):
    part: str
    side: Literal["left", "right"] | None = None
    step: PositiveFloat | None = None
    weights: list[PositiveFloat] = Field(min_length=1)


class _File(Document):
    KIND = "weights"

    formula: str
    operators: list[_Entry]


def write_weights(path: str | Path, weights: Weights) -> None:
    """Write a weights file, atomically."""
    entries = [
        _Entry(part=_brief(group.operator), side=group.side, step=group.step, weights=weights.of(group).tolist())
        for group in weights.layout.groups
    ]
    save(path, _File(formula=str(weights.formula), operators=entries))


def read_weights(path: str | Path) -> Weights:
    """Read and check a weights file."""
    file = load(path, _File)
    try:
        given = stl.parse(file.formula)
    except TandemError as error:
        raise TandemError(f"{path}: formula: {error}") from error
    if given != stl.unweighted(given):
        raise TandemError(f"{path}: formula: it has weights of its own; move them to the lists under `operators`")
    formula = positive(given)
    wanted = list(operators(formula))
    if len(wanted) != len(file.operators):
        listing = "; ".join(_brief(operator) + (f" ({side})" if side else "") for operator, side in wanted)
        raise TandemError(f"{path}: operators: {len(file.operators)} entries, but {len(wanted)} are needed: {listing}")
    for index, ((operator, side), entry) in enumerate(zip(wanted, file.operators, strict=True)):
        place = f"{path}: operators.{index}"
        if "".join(entry.part.split()) != "".join(_brief(operator).split()) or entry.side != side:
            expected = f"`{_brief(operator)}`" + (f" with `side: {side}`" if side else "")
            raise TandemError(f"{place}: is for `{entry.part}`, but the formula's next operator is {expected}")
        if not isinstance(operator, stl.Junction):
            if entry.step is None:
                raise TandemError(f"{place}: needs `step`, the seconds from one weight to the next")
        elif len(entry.weights) != len(operator.operands) or entry.step is not None:
            raise TandemError(f"{place}: needs {len(operator.operands)} weights, one for each operand, and no `step`")
    layout = Layout.shaped(formula, [(len(entry.weights), entry.step) for entry in file.operators])
    return Weights(layout, np.array([value for entry in file.operators for value in entry.weights]))


def _brief(formula: stl.Formula) -> str:
    return stl.text(formula, brief=True)
