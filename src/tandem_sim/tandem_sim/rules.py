"""What a game supplies: a scene, its opponents, and what it takes to win."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Annotated, ClassVar, Literal, NamedTuple

from numpy.random import Generator
from pydantic import Field, NonNegativeFloat, PositiveFloat

from tandem.attempts import Box, Task
from tandem.autonomy.observation import Observation, Pose
from tandem.errors import TandemError
from tandem.records import Record
from tandem_sim.scenery import Shape, task_scenery

Velocity = tuple[float, float, float]
Share = Annotated[float, Field(ge=0, le=1)]


class Habits(Record):
    """The simulated operator's numbers, in metres, seconds and radians; `Operator` says how each is used."""

    straight: Share = 1 / 3
    arrive: NonNegativeFloat = 0.4
    patience: NonNegativeFloat = 8.0
    delay: NonNegativeFloat = 0.3
    noise: NonNegativeFloat = 0.15
    correlation: Share = 0.9
    obstacle_range: PositiveFloat = 1.5
    post_range: PositiveFloat = 0.4
    turn_gain: PositiveFloat = 3.0
    braking: PositiveFloat = 1.6


class Settings(Record):
    """The `game:` section of a game's file. A game adds its own numbers in a subclass.

    `start_area` is where opponents start and the operator's detours lead. `lag` is the time constant with which
    opponents follow a velocity, as the task's `response_time` is for a holonomic robot. `rounds` are the attempts in
    each round of the paper's protocol.
    """

    rules: str
    start_area: Box = Box()
    lag: NonNegativeFloat = 0.0
    colours: dict[str, Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]] = Field(default_factory=dict)
    operator: Habits = Habits()
    rounds: tuple[Annotated[int, Field(ge=2)], ...] = Field(default=(30, 30, 30), min_length=1)


class Work(NamedTuple):
    """What the arm should be doing at an object, and for what share of the time allowed it has been doing it."""

    verb: Literal["grasp", "place"]
    at: str
    progress: float


class Rules(ABC):
    """The rules of one attempt. Each attempt has an instance of its own, so a subclass may keep state.

    Only `deal` and `achieved` must be written. The operator and the views have instances that are never dealt,
    so `goal`, `in_reach`, `aim` and `markings` may use nothing but their arguments, `task` and `settings`.
    """

    SETTINGS: ClassVar[type[Settings]] = Settings
    LOAD: ClassVar[str | None] = None
    """The object at which a bottle stands, in a world that has an arm to do the `work`."""
    work: Work | None = None

    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings = task, settings
        self.goals = {"": task.leg().goal} | {name: leg.goal for name, leg in task.legs.items()}
        reach = task.robot.radius
        self.obstacles = [(name, o.radius + reach) for name, o in task.objects.items() if o.role == "obstacle"]
        self.posts = [(each.position, each.radius + reach) for each in task.fixtures.values() if each.position]

    @abstractmethod
    def deal(self, random: Generator) -> Mapping[str, Pose]:
        """The starting pose of `robot` and of each of the task's objects."""

    @abstractmethod
    def achieved(self, now: Observation, leg: str) -> bool:
        """Whether the leg is won. It is asked once after every step."""

    def move(self, now: Observation) -> Mapping[str, Velocity]:
        """The world-frame velocity that each moving object wants."""
        return {}

    def lost(self, now: Observation) -> bool:
        """Whether the attempt can no longer be won, though nothing was hit. It then ends as a timeout."""
        return False

    def collided(self, now: Observation) -> bool:
        """Whether the robot touches an obstacle or a post."""
        robot = now.robot
        return any(math.dist(robot[:3], now.objects[name][:3]) < contact for name, contact in self.obstacles) or any(
            math.dist(robot[:2], position) < contact for position, contact in self.posts
        )

    def goal(self, seen: Observation, leg: str) -> Pose:
        """Where the operator heads: the leg's goal object."""
        name = self.goals[leg]
        if name is None:
            raise TandemError(f"the game '{self.task.name}' gives its operator no goal: give an object `role: goal`")
        return seen.objects[name]

    def in_reach(self, seen: Observation, leg: str) -> bool:
        """Whether the operator is near enough to the goal to stop."""
        return False

    def aim(self) -> str:
        """What a player must do, in a sentence or two for the cockpit."""
        goals = " and then the ".join(filter(None, dict.fromkeys(self.goals.values())))
        return f"Reach the {goals}." if goals else ""

    def markings(self, start: Mapping[str, Pose]) -> list[Shape]:
        """Regions and gates to draw, given the objects' starting poses."""
        return []

    def scenery(self, start: Mapping[str, Pose]) -> tuple[Shape, ...]:
        """The markings, and the walls and furniture that the task describes."""
        return (*self.markings(start), *task_scenery(self.task, start))

    def anywhere(self, random: Generator, allowed: Callable[[Pose], bool] | None = None, z: float = 0.0) -> Pose:
        """A pose drawn uniformly from the part of the starting area that is `allowed`."""
        area = self.task.workspace.spans | self.settings.start_area.spans
        for _ in range(10_000):
            pose = Pose(random.uniform(*area["x"]), random.uniform(*area["y"]), z)
            if allowed is None or allowed(pose):
                return pose
        raise TandemError(f"the game '{self.task.name}' finds no allowed start in game.start_area; make it larger")


def towards(origin: Pose, x: float, y: float, speed: float) -> Velocity:
    """The level velocity of the given speed from `origin` to a point."""
    scale = speed / max(math.hypot(x - origin.x, y - origin.y), 1e-9)
    return (x - origin.x) * scale, (y - origin.y) * scale, 0.0
