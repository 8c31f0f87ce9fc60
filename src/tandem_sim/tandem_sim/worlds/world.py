"""What a match needs of a world."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from tandem.attempts import ROBOT
from tandem.autonomy.command import Command
from tandem.autonomy.observation import Pose
from tandem.errors import TandemError
from tandem_sim.game import Game
from tandem_sim.rules import Velocity, Work
from tandem_sim.scenery import Shape


class World(ABC):
    """Moves the robot and the objects. `objects` is replaced at each step, never changed, so it can be kept."""

    def __init__(self, game: Game, poses: Mapping[str, Pose], scenery: Sequence[Shape]) -> None:
        self.game, self.scenery = game, scenery
        self.robot = poses[ROBOT]
        self.objects = {name: poses[name] for name in game.task.objects}

    @abstractmethod
    def step(self, command: Command, moves: Mapping[str, Velocity], work: Work | None, dt: float) -> None:
        """Advance by `dt` seconds, under a command that is within the robot's limits."""

    def accomplished(self, work: Work) -> bool:
        """Whether the arm has really done the work. With no arm to simulate, waiting is enough."""
        return True

    def move_hand(self, velocity: Velocity) -> Command:
        """Have the arm move the hand during the next step, and return the base's share of that motion."""
        raise TandemError("hand-velocity mode needs the arm of a wheeled robot, with physics 'pybullet'")

    def snapshot(self) -> dict[str, Any]:
        """Whatever a 3D view needs besides the poses, as plain numbers."""
        return {}

    def close(self) -> None:  # noqa: B027 (most worlds hold nothing)
        """Release what the world holds."""
