"""Playing attempts without ROS, faster than real time."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tandem.attempts import FAILURE, SUCCESS, Attempt
from tandem.autonomy.observation import Observation, to_attempt
from tandem.errors import TandemError, suggest
from tandem_sim.game import Game, load_game
from tandem_sim.match import Match, Outcome, world_class
from tandem_sim.operator import Operator

if TYPE_CHECKING:
    from tandem.advice import AdviceSet
    from tandem.autonomy.loop import SharedAutonomy, Step
    from tandem.preferences import Weights

ASSISTS = ("none", "safety", "advice")
PERIOD = 0.1
"""Seconds between the operator's and the autonomy's decisions, and between recorded samples."""
WORTH_SHARING = 6.0
"""Seconds of work left at which starting other processes repays their imports."""
BATCH = 0.5
"""Seconds of work in each batch that goes to another process."""


@dataclass(frozen=True)
class Result:
    """One attempt: a recording of each leg that was begun, how it ended, and whether each had an advice selected.

    `drivers` says who drove during each `PERIOD` of the whole attempt: operator, advice or safety.
    """

    index: int
    attempts: tuple[Attempt, ...]
    outcome: Outcome
    covered: bool
    drivers: tuple[str, ...]


def simulate(
    game: Game | str | Path,
    attempts: int,
    seed: int = 0,
    assist: str = "none",
    advice: AdviceSet | None = None,
    physics: str = "kinematic",
    weights: Weights | None = None,
    first: int = 0,
    jobs: int | None = 1,
) -> Iterator[Result]:
    """Yield the results of scenes `first`, `first + 1`, ... of `seed`, in order.

    `jobs` is the number of processes; None uses every core once a run proves long. It never changes a result.
    """
    setup = Setup(load_game(game), seed, assist, advice, physics, weights)
    indices = range(first, first + attempts)
    return map(setup.play, indices) if jobs == 1 else _shared(setup, indices, jobs)


@dataclass(frozen=True)
class Setup:
    """All that an attempt's result depends on, besides its index."""

    game: Game
    seed: int
    assist: str
    advice: AdviceSet | None
    physics: str
    weights: Weights | None

    def __post_init__(self) -> None:
        if self.assist not in ASSISTS:
            raise TandemError(f"unknown assist '{self.assist}'. {suggest(self.assist, ASSISTS)}")
        if self.assist == "advice" and self.advice is None:
            raise TandemError("assist 'advice' needs advice to follow: give an advice file")
        if self.assist != "advice" and (self.advice is not None or self.weights is not None):
            raise TandemError(f"advice and weights would not be used with assist '{self.assist}'; use assist 'advice'")
        if self.advice is not None:
            check_advice(self.advice, self.game)
        world_class(self.game, self.physics)

    def play(self, index: int) -> Result:
        """Play one scene to its end."""
        game, autonomy = self.game, self._autonomy()
        operator = Operator(game, self.seed, index, assisted=self.assist == "advice")
        legs: dict[str, list[Observation]] = {}
        covered, drivers, advising = set(), [], False
        with Match(game, self.seed, index, self.physics) as match:
            while not match.outcome:
                leg, now = match.leg, match.observation
                if leg not in legs:
                    legs[leg] = [now]
                    if autonomy:
                        autonomy.start(now.t, leg)
                sticks = operator.step(now, leg, advising)
                if autonomy:
                    step = autonomy.step(now, sticks)
                    command, advising = step.command, step.advising
                    covered |= {leg} if step.selected else set()
                    drivers.append(_driver(step))
                else:
                    command = sticks.command(game.task.robot)
                    drivers.append("operator")
                match.step(command, PERIOD)
                legs[leg].append(match.observation)
        if match.leg not in legs:  # A leg was won at the very last moment, and the next one had no time at all.
            legs[match.leg] = [match.observation]
        labels = {leg: SUCCESS if match.outcome == "success" or leg != match.leg else FAILURE for leg in legs}
        recorded = tuple(to_attempt(legs[leg], game.task, f"{self.seed}-{index}", labels[leg], leg) for leg in legs)
        return Result(index, recorded, match.outcome, covered == set(legs), tuple(drivers))

    def play_all(self, indices: range) -> list[Result]:
        """Play a batch of scenes."""
        return [self.play(index) for index in indices]

    def _autonomy(self) -> SharedAutonomy | None:
        if self.assist == "none":
            return None
        from tandem.autonomy.loop import SharedAutonomy
        from tandem.autonomy.settings import GAME_MUX, GAME_SAFETY

        return SharedAutonomy(self.game.task, self.advice, self.weights, GAME_MUX, GAME_SAFETY)


def check_advice(advice: AdviceSet, game: Game) -> None:
    """Refuse advice that speaks of objects or legs that the game does not have: it would never be selected."""
    foreign = [f"object '{name}'" for name in advice.task.objects if name not in game.task.objects]
    foreign += [f"leg '{leg}'" if leg else "unnamed leg" for leg in advice.trees if leg not in game.task.leg_names]
    if foreign:
        raise TandemError(
            f"this advice was learned for '{advice.task.name}', and the game '{game.name}' has no {foreign[0]}; "
            "learn advice from this game's attempts"
        )


def _driver(step: Step) -> str:
    if step.verdict.state != "clear":
        return "safety"
    return "advice" if step.advising else "operator"


def _shared(setup: Setup, indices: range, jobs: int | None) -> Iterator[Result]:
    """Play here until the pace is known, and then in batches on other processes if that is asked for or worth it."""
    spent = 0.0
    for done, index in enumerate(indices):
        start = time.process_time()
        result = setup.play(index)
        # The first attempt also compiles kernels, and fills their cache for the other processes.
        spent += (time.process_time() - start) * bool(done)
        yield result
        rest, pace = indices[done + 1 :], spent / max(done, 1)
        if done and rest and (jobs or (spent > BATCH and pace * len(rest) > WORTH_SHARING)):
            from joblib import delayed

            from tandem_sim.parallel import in_parallel

            size = max(1, min(round(BATCH / max(pace, 1e-3)), len(rest) // 4))
            batches = (delayed(setup.play_all)(rest[k : k + size]) for k in range(0, len(rest), size))
            for results in in_parallel(batches, jobs or -1):
                yield from results
            return
