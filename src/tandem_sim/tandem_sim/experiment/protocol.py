"""Play, learn, play with the advice, refine (advisory paper, figure 4)."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tandem.advice import AdviceSet, learn, refine
from tandem.attempts import Attempt
from tandem_sim.game import Game
from tandem_sim.simulation import simulate

FRESH = 1_000_000
"""The index of a seed's first test scene. Training takes the scenes from 0 up."""


class Stage(NamedTuple):
    """The advice after one round, and every attempt so far."""

    advice: AdviceSet
    attempts: list[Attempt]


def stages(
    game: Game,
    seed: int,
    rounds: Sequence[int],
    first_advice: Callable[[list[Attempt]], AdviceSet] | None = None,
    played: Callable[[int], None] = lambda count: None,
) -> Iterator[Stage]:
    """The operator plays the first round alone, and each later one with the advice so far.

    A first round with only one outcome teaches nothing, so it goes on until it has both, to ten times its size.
    """
    attempts: list[Attempt] = []
    advice, scenes = None, 0
    for size in rounds:
        assist = "none" if advice is None else "advice"
        for count, result in enumerate(simulate(game, 10 * size, seed, assist, advice, first=scenes), 1):
            attempts, scenes = [*attempts, *result.attempts], scenes + 1
            played(int(count <= size))
            if count >= size and len({each.label for each in attempts}) > 1:
                break
        if advice is None:
            advice = first_advice(attempts) if first_advice else learn(attempts, game.task)
        else:
            advice = refine(advice, attempts)
        yield Stage(advice, attempts)
