"""The task: what the robot is, where it may go, what is around it, and how long it has."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from tandem import stl
from tandem.errors import TandemError, suggest
from tandem.records import Document, Record, load

ROBOT = "robot"


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError(f"[{span[0]:g}, {span[1]:g}] must be [low, high] with low < high")
    return span


Span = Annotated[tuple[float, float], AfterValidator(_rising)]


class Box(Record):
    """Bounds in metres on each axis; an axis left out is unbounded."""

    x: Span | None = None
    y: Span | None = None
    z: Span | None = None

    @property
    def spans(self) -> dict[str, tuple[float, float]]:
        """The bounded axes."""
        return {axis: span for axis, span in (("x", self.x), ("y", self.y), ("z", self.z)) if span}


class Robot(Record):
    """A disc (or ball) with limits, in metres, seconds and radians.

    Its velocity follows a command with the time constant `response_time`, within `max_acceleration`.
    """

    model: Literal["unicycle", "holonomic"] = "unicycle"
    radius: NonNegativeFloat = 0.35
    max_speed: PositiveFloat = 0.5
    max_acceleration: PositiveFloat = 1.0
    max_turn_rate: PositiveFloat = 1.0
    response_time: NonNegativeFloat = 0.0


class Object(Record):
    """Something tracked, whose pose is in every attempt and on `objects/NAME/pose`.

    The robot keeps clear of an `obstacle`'s radius; a `goal` or `landmark` only gives advice a frame. The frame
    turns with the object if it is `oriented`. A `footprint` is a solid box in that frame, such as the shelf under
    a bottle.
    """

    role: Literal["obstacle", "goal", "landmark"] = "obstacle"
    radius: NonNegativeFloat = 0.3
    moving: bool = True
    oriented: bool = False
    footprint: Box | None = None


class Fixture(Record):
    """An untracked obstacle, floor to ceiling, in the world frame: a disc at `position`, or a `box`."""

    position: tuple[float, float] | None = None
    radius: NonNegativeFloat = 0.0
    box: Box | None = None

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if (self.position is None) == (self.box is None):
            raise ValueError("give either `position` (with `radius`) or `box`")
        return self


class Leg(Record):
    """A part of the task with its own clock and advice, cut into equal periods. `goal` names an object."""

    duration: PositiveFloat
    periods: PositiveInt = 3
    goal: str | None = None

    @property
    def period(self) -> float:
        """T / L_max, in seconds."""
        return self.duration / self.periods


class Task(Document):
    """All that the learner, the controller and the safety monitor know besides the poses.

    The robot's whole body stays in the `workspace`; with a `z` span the task is in three dimensions. `safety` holds
    formulas that must never be violated. `game` belongs to the simulator and is never copied into advice.
    """

    KIND = "task"

    name: str = "task"
    duration: PositiveFloat = 60.0
    periods: PositiveInt = 3
    selection_window: NonNegativeFloat = 0.2
    workspace: Box = Box()
    robot: Robot = Robot()
    objects: dict[str, Object] = Field(default_factory=dict)
    fixtures: dict[str, Fixture] = Field(default_factory=dict)
    safety: tuple[str, ...] = ()
    legs: dict[str, Leg] = Field(default_factory=dict)
    game: dict[str, Any] | None = Field(default=None, exclude=True, repr=False)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, thing in self.objects.items():
            if name.lower() == ROBOT or "@" in name or not name.strip():
                raise ValueError(f"objects: '{name}' cannot name an object: it is empty, 'robot', or holds '@'")
            if thing.footprint and not (thing.footprint.x and thing.footprint.y):
                raise ValueError(f"objects.{name}.footprint: needs both x and y")
        for name in self.leg_names:
            leg = self.leg(name)
            if self.selection_window >= leg.period:
                raise ValueError(f"selection_window must be shorter than a period ({leg.period:g} s)")
            if leg.goal is not None and leg.goal not in self.objects:
                raise ValueError(f"legs.{name}.goal: no object '{leg.goal}'. {suggest(leg.goal, self.objects)}")
        for index, text in enumerate(self.safety):
            try:
                self._check_signals(stl.parse(text))
            except TandemError as error:
                raise ValueError(f"safety.{index}: {error}") from error
        return self

    def _check_signals(self, formula: stl.Formula) -> None:
        bodies = (ROBOT, *self.objects)
        known = [*self.signals, *self.axes, "yaw"]
        framed = {f"{body}@{frame}.{axis}" for body in bodies for frame in bodies for axis in self.axes}
        for name in sorted(set(formula.signals) - set(known) - framed):
            raise TandemError(f"unknown signal '{name}'. {suggest(name, self.signals)}")

    @property
    def axes(self) -> tuple[str, ...]:
        """The position coordinates: x and y, and z where the workspace has a height."""
        return ("x", "y", "z") if self.workspace.z else ("x", "y")

    @property
    def signals(self) -> tuple[str, ...]:
        """The world-frame signals that a recording of this task holds."""
        turning = {ROBOT: True} | {name: thing.oriented for name, thing in self.objects.items()}
        return tuple(f"{body}.{part}" for body, turns in turning.items() for part in self.axes + ("yaw",) * turns)

    @property
    def safety_formulas(self) -> tuple[stl.Formula, ...]:
        """`safety`, parsed."""
        return tuple(stl.parse(text) for text in self.safety)

    @property
    def leg_names(self) -> tuple[str, ...]:
        """The legs in order; a task that is not split has one, named ""."""
        return tuple(self.legs) or ("",)

    def leg(self, name: str = "") -> Leg:
        """A leg by name; "" is the first."""
        if not self.legs and not name:
            goals = [each for each, thing in self.objects.items() if thing.role == "goal"]
            return Leg(duration=self.duration, periods=self.periods, goal=goals[0] if goals else None)
        if name and name not in self.legs:
            raise TandemError(f"the task '{self.name}' has no leg '{name}'. {suggest(name, self.legs)}")
        return self.legs[name or self.leg_names[0]]


def read_task(path: str | Path) -> Task:
    """Read and check a task file."""
    return load(path, Task)
