"""`tandem simulate`."""

import time
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tandem.errors import TandemError
from tandem.files import TABLE, check_writable
from tandem_cli import options, output

if TYPE_CHECKING:
    from tandem.attempts import Attempt
    from tandem_sim import Game


class Assist(StrEnum):
    none = "none"
    safety = "safety"
    advice = "advice"


class Physics(StrEnum):
    kinematic = "kinematic"
    pybullet = "pybullet"


AssistOption = Annotated[
    Assist | None, typer.Option(help="`advice` includes safety. Default: advice if --advice is given, else none.")
]
AdviceOption = Annotated[Path | None, typer.Option(metavar="FILE", help="The advice to follow.")]
WeightsOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Preferences, to choose among safe plans.")]
PhysicsOption = Annotated[Physics, typer.Option(help="The world to play in.")]


def command(
    game: options.Game,
    attempts: Annotated[int, typer.Option(min=1, help="How many scenes to play.")] = 100,
    seed: options.Seed = 0,
    assist: AssistOption = None,
    advice: AdviceOption = None,
    weights: WeightsOption = None,
    physics: PhysicsOption = Physics.kinematic,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Record the attempts, as .csv or .csv.gz.")] = None,
    first: Annotated[int, typer.Option(min=0, help="The index of the first scene.")] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes. Default: every core, for a long run.")] = None,
    as_json: options.Json = False,
) -> None:
    """Let the simulated operator play, faster than real time. Ctrl-C keeps the attempts that were finished."""
    from tandem.attempts import write_attempts
    from tandem_sim import load_game, simulate

    loaded = load_game(game)
    if out:
        check_writable(out, kind=TABLE)
    settings = assistance(loaded, assist, advice, weights)
    results = simulate(loaded, attempts, seed, physics=physics.value, first=first, jobs=jobs, **settings)
    finished: list[tuple[str, bool, tuple[Attempt, ...]]] = []
    start = time.perf_counter()
    try:
        with output.progress(f"Playing {loaded.name}", attempts) as advance:
            for result in results:
                finished.append((result.outcome, result.covered, result.attempts if out else ()))
                advance(1)
    except KeyboardInterrupt:
        rest = f"--first {first + len(finished)} --attempts {attempts - len(finished)}"
        again = f"{rest}, with another --out," if out and finished else rest
        output.remark(f"Stopped after {len(finished)} of {attempts}; {again} plays the rest.")
    seconds = time.perf_counter() - start
    if finished:
        if out:
            write_attempts(out, [leg for _, _, legs in finished for leg in legs])
        outcomes, covered = Counter(each[0] for each in finished), sum(each[1] for each in finished)
        values = _figures(outcomes, covered) | {"seconds": seconds, "out": out}
        output.result(as_json, values, _sentences(loaded.name, settings["assist"], values))
    if len(finished) < attempts:
        raise KeyboardInterrupt


def assistance(game: "Game", assist: Assist | None, advice: Path | None, weights: Path | None) -> dict[str, Any]:
    """The keyword arguments of `simulate` that these options stand for."""
    settings: dict[str, Any] = {"assist": assist.value if assist else "advice" if advice else "none"}
    if advice:
        from tandem.advice import read_advice
        from tandem_sim.simulation import check_advice

        settings["advice"] = read_advice(advice)
        try:
            check_advice(settings["advice"], game)
        except TandemError as error:
            raise TandemError(f"{advice}: {error}") from error
    if weights:
        from tandem.preferences import read_weights

        settings["weights"] = read_weights(weights)
    return settings


def _figures(outcomes: Counter[str], covered: int) -> dict[str, Any]:
    played = outcomes.total()
    return {
        "attempts": played,
        "successes": outcomes["success"],
        "collisions": outcomes["collision"],
        "timeouts": outcomes["timeout"],
        "success_rate": outcomes["success"] / played,
        "cover_rate": covered / played,
    }


def _sentences(game: str, assist: str, values: dict[str, Any]) -> str:
    lines = [
        f"{game}, assist {assist}: {values['successes']} of {values['attempts']} succeeded "
        f"({values['success_rate']:.0%}); collisions {values['collisions']}, timeouts {values['timeouts']}."
    ]
    if assist == "advice":
        lines.append(f"An advice was selected in {values['cover_rate']:.0%} of the attempts.")
    if values["out"]:
        lines.append(f"Recorded in {values['out']}.")
    return "\n".join(lines)
