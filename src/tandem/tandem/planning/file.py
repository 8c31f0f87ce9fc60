"""Planning problems as YAML files."""

import inspect
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from tandem import stl
from tandem.errors import TandemError, suggest
from tandem.planning.models import MODELS, Model
from tandem.planning.problem import Objective, Problem
from tandem.records import Document, Record, load

_Limit = Annotated[float, Field(allow_inf_nan=True)] | None


class _Model(Record):
    """A built-in model by `name`, or the user's own matrices."""

    dt: float
    name: str | None = None
    dimensions: int | None = None
    states: list[str] | None = None
    inputs: list[str] | None = None
    A: list[list[float]] | None = None
    B: list[list[float]] | None = None
    continuous: bool = False

    def build(self) -> Model:
        own: dict[str, Any] = {"states": self.states, "inputs": self.inputs, "A": self.A, "B": self.B}
        if self.name is None:
            for key, value in own.items():
                if value is None:
                    raise TandemError(f"model.{key}: is missing; give states, inputs, A and B, or a model's `name`")
            if self.dimensions is not None:
                raise TandemError("model.dimensions: goes with a built-in model's `name`, not with A and B")
            return (Model.continuous if self.continuous else Model)(dt=self.dt, **own)
        if self.name not in MODELS:
            raise TandemError(f"model.name: unknown '{self.name}'. {suggest(self.name, MODELS)}")
        options = self.model_dump(exclude={"name"}, exclude_defaults=True)
        for key in options.keys() - inspect.signature(MODELS[self.name]).parameters.keys():
            raise TandemError(f"model.{key}: does not go with the built-in model '{self.name}'; remove one of them")
        return MODELS[self.name](**options)


class _File(Document):
    KIND = "problem"

    model: _Model
    start: dict[str, float]
    horizon: int
    formula: str
    bounds: dict[str, tuple[_Limit, _Limit]] = Field(default_factory=dict)
    objective: Objective = "robustness"
    margin: float = 0.0
    define: dict[str, str] = Field(default_factory=dict)
    signals: dict[str, float | list[float]] = Field(default_factory=dict)
    past: dict[str, list[float]] = Field(default_factory=dict)


def read_problem(path: str | Path) -> Problem:
    """Read and check a problem file."""
    file = load(path, _File)
    try:
        model, formula = file.model.build(), _formula(file)
        return Problem(
            model, formula, file.start, file.horizon, file.bounds, file.objective, file.margin, file.signals, file.past
        )
    except TandemError as error:
        raise TandemError(f"{path}: {error}") from error


def _formula(file: _File) -> stl.Formula:
    try:
        return stl.parse(file.formula, define=file.define)
    except TandemError as error:
        raise TandemError(f"formula: {error}") from error
