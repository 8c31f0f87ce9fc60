"""A planning problem (advisory paper, equation 13), checked once, and its answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from tandem import stl
from tandem.errors import TandemError, suggest
from tandem.planning.models import Model

Objective = Literal["robustness", "effort_l1", "effort_l2"]
Status = Literal["optimal", "feasible", "infeasible", "timeout"]

TIME = "t"
# The solvers hold each input's effect on each variable at each step: at most this many numbers.
_MOST_ENTRIES = 20_000_000


@dataclass(frozen=True, eq=False)
class Problem:
    """Choose `horizon` inputs so that the formula's robustness, with its weights, is at least `margin`.

    Attributes:
        start: The first state, by name.
        bounds: (low, high) for any states and inputs; None leaves a side open.
        objective: The greatest `robustness`, or the least sum of |u| (`effort_l1`) or of u² (`effort_l2`).
        signals: What the formula reads besides states, inputs and the time `t`, such as the centre of a moving
            region: a number, or a value for each sample.
        past: States and inputs at the samples before `start`, oldest first. The formula's time counts from the oldest.
    """

    model: Model
    formula: stl.Formula
    start: Mapping[str, float]
    horizon: int
    bounds: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict)
    objective: Objective = "robustness"
    margin: float = 0.0
    signals: Mapping[str, ArrayLike] = field(default_factory=dict)
    past: Mapping[str, ArrayLike] = field(default_factory=dict)

    lower: np.ndarray = field(init=False, repr=False)
    upper: np.ndarray = field(init=False, repr=False)
    known: Mapping[str, np.ndarray] = field(init=False, repr=False)
    history: np.ndarray = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.formula, stl.Formula):
            raise TandemError(f"formula: must be a Formula, as `stl.parse` returns, not {self.formula!r:.60}")
        if self.objective not in get_args(Objective):
            raise TandemError(f"objective: unknown '{self.objective}'. {suggest(self.objective, get_args(Objective))}")
        if not isinstance(self.horizon, int | np.integer) or self.horizon < 1:
            raise TandemError(f"horizon: counts steps, so must be a whole number of at least 1, not {self.horizon}")
        if self.horizon > (most := math.isqrt(_MOST_ENTRIES // (len(self.names) * len(self.model.inputs)))):
            raise TandemError(f"horizon: {self.horizon} steps are too many for this model; use at most {most}")
        if not math.isfinite(self.margin):
            raise TandemError(f"margin: must be a finite number, not {self.margin}")
        vars(self).update(zip(("lower", "upper"), self._limits(), strict=True), history=self._history())
        vars(self).update(known=self._known())
        self._check_start()
        self._check_formula()

    @property
    def names(self) -> tuple[str, ...]:
        """The states, then the inputs: the order of `lower`, `upper` and the columns of `history`."""
        return self.model.states + self.model.inputs

    @property
    def samples(self) -> int:
        """How many the formula sees, past ones included."""
        return len(self.history) + self.horizon + 1

    @property
    def initial(self) -> np.ndarray:
        """`start`, in the model's order."""
        return np.array([self.start[name] for name in self.model.states], float)

    def trace(self, states: np.ndarray, inputs: np.ndarray) -> dict[str, np.ndarray]:
        """Every signal at every sample. At the last sample the last input is still held."""
        planned = np.hstack([states, np.vstack([inputs, inputs[-1:]])])
        return dict(zip(self.names, np.vstack([self.history, planned]).T, strict=True)) | dict(self.known)

    def cost(self, inputs: np.ndarray, robustness: float) -> float:
        """What the objective minimises."""
        if self.objective == "robustness":
            return 0.0 - robustness
        return float(np.abs(inputs).sum() if self.objective == "effort_l1" else np.square(inputs).sum())

    def _limits(self) -> np.ndarray:
        _only(self.bounds, self.names, "bounds", "state or input")
        limits = []
        for name in self.names:
            low, high = self.bounds.get(name, self.model.bounds.get(name, (None, None)))
            low, high = -math.inf if low is None else low, math.inf if high is None else high
            if not low <= high or low == math.inf or high == -math.inf:
                raise TandemError(f"bounds.{name}: [{low:g}, {high:g}] must be [low, high] with low <= high")
            limits.append((low, high))
        return np.array(limits, float).T.copy()

    def _check_start(self) -> None:
        _only(self.start, self.model.states, "start", "state")
        for name, low, high in zip(self.model.states, self.lower, self.upper, strict=False):
            if name not in self.start:
                raise TandemError(f"start: no value for '{name}'; give one for each of {', '.join(self.model.states)}")
            if not (math.isfinite(value := self.start[name]) and low <= value <= high):
                raise TandemError(f"start.{name}: {value:g} is outside its bounds [{low:g}, {high:g}]")

    def _history(self) -> np.ndarray:
        _only(self.past, self.names, "past", "state or input")
        count = max(map(np.size, self.past.values()), default=0)
        history = np.zeros((count, len(self.names)))
        for column, name in enumerate(self.names if count else ()):
            if name in self.past:
                history[:, column] = _series(self.past[name], count, f"past.{name}", "as many as the longest there")
            elif name in self.formula.signals:
                raise TandemError(f"past: no values for '{name}', which the formula reads")
        return history

    def _known(self) -> dict[str, np.ndarray]:
        known = {TIME: self.model.dt * np.arange(self.samples)} if TIME not in self.names else {}
        for name, values in self.signals.items():
            if name in self.names:
                raise TandemError(f"signals.{name}: is already a state or an input; give it another name")
            known[name] = _series(values, self.samples, f"signals.{name}", "one for each sample, the start included")
        return known

    def _check_formula(self) -> None:
        _only(self.formula.signals, (*self.names, *self.known), "formula", "signal")
        needed = _steps_needed(self.formula, self.model.dt) - len(self.history)
        if needed > self.horizon:
            raise TandemError(
                f"horizon: {self.horizon} steps of {self.model.dt:g} s are shorter than the formula, which looks "
                f"{needed * self.model.dt:g} s ahead; it needs a horizon of at least {needed}"
            )


@dataclass(frozen=True, eq=False)
class Plan:
    """The answer to a problem.

    `optimal` and `infeasible` are proved. If time runs out, the status is `feasible` with a plan and `timeout` without.
    `states` is (horizon + 1, states) and `inputs` (horizon, inputs); without a plan they have no rows, and
    `robustness` and `cost` are None. `cost` is the effort, or minus the robustness. `reason` says which part fails.
    """

    status: Status
    states: np.ndarray
    inputs: np.ndarray
    robustness: float | None
    cost: float | None
    seconds: float
    solver: str
    reason: str = ""


def _only(given: Mapping[str, object] | tuple[str, ...], known: tuple[str, ...], place: str, kind: str) -> None:
    for name in given:
        if name not in known:
            raise TandemError(f"{place}: no {kind} is named '{name}'. {suggest(name, known)}")


def _series(values: ArrayLike, count: int, place: str, why: str) -> np.ndarray:
    try:
        series = np.array(values, float)
    except (TypeError, ValueError):
        raise TandemError(f"{place}: must be a number or a list of numbers") from None
    if series.shape not in ((), (count,)):
        raise TandemError(f"{place}: has {series.size} values, but needs {count}: {why}")
    if not np.isfinite(series).all():
        raise TandemError(f"{place}: every value must be a finite number")
    return np.broadcast_to(series, count)


def _steps_needed(formula: stl.Formula, dt: float) -> int:
    """How many samples ahead a formula reads. An operator with no end stops where the trace does."""
    if not formula.looks_ahead:
        return 0
    inner = max(_steps_needed(child, dt) for child in formula.children)
    if not isinstance(formula, stl.Window | stl.Span) or formula.past:
        return inner
    first, last = formula.interval.steps(dt)
    return inner + (last if formula.interval.bounded else first)
