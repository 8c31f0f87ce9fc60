"""One attempt at a game, stepped by whoever drives: the fast simulation or the simulator node."""

from collections.abc import Mapping
from typing import Literal, Self

from tandem.autonomy.command import STOP, Command
from tandem.autonomy.observation import Observation, Pose
from tandem.errors import TandemError, suggest
from tandem_sim.game import Game, generator
from tandem_sim.rules import Rules, Velocity
from tandem_sim.scenery import Shape
from tandem_sim.worlds.kinematic import KinematicWorld
from tandem_sim.worlds.world import World

Outcome = Literal["success", "collision", "timeout"]
PHYSICS = ("kinematic", "pybullet")


class Match:
    """Scene `index` of `seed`, which is the same in every world and whoever drives. Close it, or use `with`.

    Attributes:
        observation: The poses now; its `t` counts from 0.
        leg: The leg being played, "" in a game of one leg.
        outcome: None until the match ends.
        scenery: The walls, furniture, posts and markings.
    """

    def __init__(self, game: Game, seed: int = 0, index: int = 0, physics: str = "kinematic") -> None:
        self.game, self.seed, self.index = game, seed, index
        self.rules, poses, self.scenery = deal(game, seed, index)
        self.world = world_class(game, physics)(game, poses, self.scenery)
        self.observation = Observation(0.0, self.world.robot, self.world.objects)
        self.leg, *self._later_legs = game.task.leg_names
        self.outcome: Outcome | None = None

    @property
    def progress(self) -> float:
        """How far a grasp or a placing has got, from 0 to 1."""
        return self.rules.work.progress if self.rules.work else 0.0

    def step(self, command: Command, dt: float = 0.02) -> None:
        """Advance by `dt` seconds and judge the result. A match that has ended stays as it is."""
        if self.outcome:
            return
        rules, world, task = self.rules, self.world, self.game.task
        command = command.limited(task.robot) if command.finite else STOP
        world.step(command, rules.move(self.observation), rules.work, dt)
        now = self.observation = Observation(round(self.observation.t + dt, 9), world.robot, world.objects)
        if rules.collided(now):
            self.outcome = "collision"
        elif rules.achieved(now, self.leg) and (rules.work is None or world.accomplished(rules.work)):
            if self._later_legs:
                self.leg, rules.work = self._later_legs.pop(0), None
            else:
                self.outcome = "success"
        if not self.outcome and (rules.lost(now) or now.t >= task.duration):
            self.outcome = "timeout"

    def move_hand(self, velocity: Velocity) -> Command:
        """Move the hand at a world-frame velocity during the next step (wheeled robot in PyBullet only).

        The arm does its share. The base's share is returned and not applied, so that it can pass the safety monitor.
        """
        return self.world.move_hand(velocity)

    def close(self) -> None:
        """Release the world."""
        self.world.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def deal(game: Game, seed: int, index: int) -> tuple[Rules, Mapping[str, Pose], tuple[Shape, ...]]:
    """A scene: fresh rules, the starting poses and the scenery."""
    rules = game.rules()
    poses = rules.deal(generator(seed, index, "scene"))
    return rules, poses, rules.scenery(poses)


def world_class(game: Game, physics: str) -> type[World]:
    """The world of that name for the game's robot."""
    if physics not in PHYSICS:
        raise TandemError(f"unknown physics '{physics}'. {suggest(physics, PHYSICS)}")
    if physics == "kinematic":
        return KinematicWorld
    if game.task.robot.model == "unicycle":
        from tandem_sim.worlds.baxter import BaxterWorld

        return BaxterWorld
    from tandem_sim.worlds.quadrotors import QuadrotorWorld

    return QuadrotorWorld
