"""What is compared: the stages of the protocol, the paper's values of λ, and the controls."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tandem.advice import AdviceSet, learn
from tandem.advice.assessment import by_leg, with_evidence
from tandem.advice.builder import grow
from tandem.attempts import Attempt, Task
from tandem_sim.experiment.protocol import stages
from tandem_sim.game import Game, generator

LAMBDAS = (0, 4, 8)
TABLES = {
    "stages": "Success after each stage (the paper's Tables III and IV)",
    "lambda": "The paper's criterion after the first round, by λ (its Table II)",
    "controls": "Controls",
}


class Arm(NamedTuple):
    """One way of playing the test scenes: a row of one of `TABLES`."""

    table: str
    name: str
    assist: str = "advice"
    advice: AdviceSet | None = None


def arms(game: Game, seed: int, rounds: Sequence[int], table: str) -> list[Arm]:
    """One table's rows for one seed, with the advice that each has learned."""
    return list({"stages": _stages, "lambda": _lambdas, "controls": _controls}[table](game, seed, rounds))


def _stages(game: Game, seed: int, rounds: Sequence[int]) -> Iterator[Arm]:
    yield Arm("stages", "operator alone", "none")
    for number, stage in enumerate(stages(game, seed, rounds)):
        size = " + ".join(map(str, rounds[: number + 1]))
        yield Arm("stages", f"refinement {number}: {size}" if number else f"training: {size}", advice=stage.advice)


def _lambdas(game: Game, seed: int, rounds: Sequence[int]) -> Iterator[Arm]:
    attempts = next(stages(game, seed, rounds)).attempts
    for weight in LAMBDAS:
        yield Arm("lambda", f"λ = {weight}", advice=_as_in_the_paper(attempts, game.task, weight))


def _controls(game: Game, seed: int, rounds: Sequence[int]) -> Iterator[Arm]:
    task, attempts = game.task, list(stages(game, seed, rounds))[-1].attempts
    yield Arm("controls", "safety alone", "safety")
    yield Arm("controls", "best advice with no selection", advice=learn(attempts, task, "success", max_advices=1))
    # The later rounds were played with true advice, and would leak it into this control, so it records its own.
    alone = next(stages(game, seed, [sum(rounds)])).attempts
    order = generator(seed, 0, "shuffle").permutation(len(alone))
    shuffled = [replace(each, label=alone[other].label) for each, other in zip(alone, order, strict=True)]
    yield Arm("controls", "shuffled labels", advice=learn(shuffled, task))
    *_, last = stages(game, seed, rounds, partial(_as_in_the_paper, task=task))
    yield Arm("controls", "the paper's criterion, refined", advice=last.advice)


def _as_in_the_paper(attempts: Sequence[Attempt], task: Task, size_weight: float | None = None) -> AdviceSet:
    """The paper always advises something, however little the attempts support it."""
    from tandem.advice.paper import PaperCriterion, Settings

    legs, settings = by_leg(attempts, task), Settings(size_weight=size_weight, insist=True)
    trees = {leg: grow(PaperCriterion(legs[leg], task, leg, settings=settings)) for leg in legs if legs[leg]}
    return with_evidence(task, trees, attempts, dict.fromkeys(trees, "paper"))
