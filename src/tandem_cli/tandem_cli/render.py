"""`tandem render`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tandem.errors import TandemError, suggest
from tandem.files import check_writable
from tandem_cli import options, output
from tandem_cli.simulate import AdviceOption, AssistOption, Physics, PhysicsOption, WeightsOption, assistance

if TYPE_CHECKING:
    from tandem.attempts import Attempt

TITLES = {"none": "Operator alone", "safety": "With safety", "advice": "With advice"}


def command(
    game: options.Game,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The GIF to write.")],
    recording: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Recorded attempts. Without it, a scene is played now.")
    ] = None,
    attempt: Annotated[str | None, typer.Option(metavar="ID", help="Which of FILE's attempts. Default: first.")] = None,
    seed: options.Seed = 0,
    scene: Annotated[int, typer.Option(min=0, help="Which scene of the seed to play.")] = 0,
    assist: AssistOption = None,
    advice: AdviceOption = None,
    weights: WeightsOption = None,
    physics: PhysicsOption = Physics.kinematic,
    compare: Annotated[bool, typer.Option("--compare", help="Show the operator alone beside it.")] = False,
    width: Annotated[int, typer.Option(min=200, max=1200, help="Pixels across each panel.")] = 420,
    speed: Annotated[float, typer.Option(min=0.5, max=20, help="How many times faster than real time.")] = 2.0,
    as_json: options.Json = False,
) -> None:
    """Draw an attempt as a GIF, seen from above, with the regions of the advice if one is given."""
    from tandem_sim import load_game, simulate
    from tandem_sim.animation import Take, animate

    loaded = load_game(game)
    check_writable(out, [each for each in (recording, advice, weights) if each])
    settings = assistance(loaded, assist, advice, weights)
    if recording:
        if compare or assist or weights or seed or scene or physics != Physics.kinematic:
            raise TandemError(f"{recording}: is drawn as it was recorded; leave out the options that play a scene")
        legs = _recorded(recording, attempt)
        takes = [Take(f"Attempt {legs[0].id}", legs, settings.get("advice"))]
    elif attempt is not None:
        raise TandemError("--attempt chooses from a FILE of recorded attempts; --scene chooses a scene to play")
    else:
        takes = []
        for each in [assistance(loaded, None, None, None)] * compare + [settings]:
            (result,) = simulate(loaded, 1, seed, physics=physics.value, first=scene, **each)
            drivers = result.drivers if each["assist"] != "none" else ()
            takes.append(Take(TITLES[each["assist"]], result.attempts, each.get("advice"), result.outcome, drivers))
    frames = animate(out, loaded, takes, width, speed)
    output.result(as_json, {"out": out, "frames": frames}, f"Drew {frames} frames in {out}.")


def _recorded(path: Path, wanted: str | None) -> list["Attempt"]:
    from tandem.attempts import read_attempts

    attempts = read_attempts([path])
    matching = [each for each in attempts if wanted in (None, each.id)]
    if not matching:
        ids = list(dict.fromkeys(each.id for each in attempts))
        raise TandemError(f"{path}: no attempt '{wanted}' among its {len(ids)}. {suggest(str(wanted), ids[:20])}")
    return [each for each in matching if (each.source, each.id) == (matching[0].source, matching[0].id)]
