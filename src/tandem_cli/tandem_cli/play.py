"""`tandem play`: the paper's protocol, for a person."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tandem_cli.options import Game, Seed


def command(
    game: Game,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For attempts and advice.  [default: attempts/GAME]")
    ] = None,
    advice: Annotated[Path | None, typer.Option(help="Start with this advice, not the newest in DIR.")] = None,
    weights: Annotated[Path | None, typer.Option(help="Preferences for the controller.")] = None,
    operator: Annotated[
        Literal["keyboard", "joystick"], typer.Option(help="What you mean to drive with.")
    ] = "keyboard",
    view: Annotated[Literal["cockpit", "3d"], typer.Option(help="3d opens a second window.")] = "cockpit",
    physics: Literal["pybullet", "kinematic"] = "pybullet",
    seed: Seed = 0,
) -> None:
    """Play a game in the cockpit: keep or discard each attempt, learn advice, play with it, and refine it.

    Run it again with the same DIR to go on where you stopped.
    """
    from tandem_ros.availability import require_ros

    require_ros()
    from tandem_bringup.game_live import play_in_person

    notebook = play_in_person(
        game, out, advice=advice, weights=weights, operator=operator, view=view, physics=physics, seed=seed
    )
    newest = f"; the newest advice is {notebook.advice}" if notebook.advice else ""
    print(f"Attempts kept in {notebook.folder}: {len(notebook.kept)}{newest}")
