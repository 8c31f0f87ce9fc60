"""Playing attempts without ROS, faster than real time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tandem.attempts import FAILURE, SUCCESS, Attempt
from tandem.autonomy.observation import Observation, to_attempt
from tandem.errors import TandemError, suggest
from tandem_sim.game import Game, load_game
from tandem_sim.match import Match, Outcome
from tandem_sim.operator import Operator

if TYPE_CHECKING:
    from tandem.advice.tree import AdviceSet

ASSISTS = ("none", "safety", "advice")
PERIOD = 0.1
"""Seconds between the operator's and the autonomy's decisions, and between recorded samples."""


@dataclass(frozen=True)
class Result:
    """One attempt: a recording of each leg that was begun, how it ended, and whether every leg had advice selected."""

    index: int
    attempts: tuple[Attempt, ...]
    outcome: Outcome
    covered: bool


def simulate(
    game: Game | str | Path,
    attempts: int,
    seed: int = 0,
    assist: str = "none",
    advice: AdviceSet | None = None,
    physics: str = "kinematic",
    weights: Any = None,
    first: int = 0,
) -> Iterator[Result]:
    """Yield the results of scenes `first`, `first + 1`, ... of `seed`, in order."""
    if assist not in ASSISTS:
        raise TandemError(f"unknown assist '{assist}'. {suggest(assist, ASSISTS)}")
    game = load_game(game)
    return (_play(game, seed, index, assist, advice, physics, weights) for index in range(first, first + attempts))


def _play(
    game: Game, seed: int, index: int, assist: str, advice: AdviceSet | None, physics: str, weights: Any
) -> Result:
    operator, autonomy = Operator(game, seed, index, assisted=assist == "advice"), None
    if assist != "none":
        from tandem.autonomy.loop import SharedAutonomy

        autonomy = SharedAutonomy(game.task, advice, weights)
    legs: dict[str, list[Observation]] = {}
    covered = set()
    with Match(game, seed, index, physics) as match:
        while not match.outcome:
            leg, advising = match.leg, False
            recording = legs[leg] = [match.observation]
            if autonomy:
                autonomy.start(match.observation.t, leg)
            while match.leg == leg and not match.outcome:
                sticks = operator.step(match.observation, leg, advising)
                if autonomy:
                    step = autonomy.step(match.observation, sticks)
                    command, advising = step.command, step.advising
                    if step.selected:
                        covered.add(leg)
                else:
                    command = sticks.command(game.task.robot)
                match.step(command, PERIOD)
                recording.append(match.observation)
    labels = {leg: SUCCESS if match.outcome == "success" or leg != match.leg else FAILURE for leg in legs}
    recorded = tuple(to_attempt(legs[leg], game.task, f"{seed}-{index}", labels[leg], leg) for leg in legs)
    return Result(index, recorded, match.outcome, covered == set(legs))
