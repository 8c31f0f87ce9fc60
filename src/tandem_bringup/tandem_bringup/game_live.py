"""Playing a game live, through the real graph: by the simulated operator, or by a person."""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from tandem.errors import TandemError
from tandem_bringup.domain import exports
from tandem_bringup.game import default_folder, game_graph
from tandem_bringup.graph import Graph
from tandem_bringup.supervisor import running
from tandem_ros.cockpit.display import NO_DISPLAY, has_display
from tandem_ros.protocol import RESULTS, Notebook, Played
from tandem_sim.game import Game, load_game

__all__ = ["Played", "has_display", "play_in_person", "play_scenes"]


def play_scenes(
    game: Game | str | Path,
    scenes: Sequence[int],
    folder: str | Path,
    *,
    headless: bool = False,
    output: IO[Any] | None = None,
    **options: Any,
) -> list[Played]:
    """Let the simulated operator play scenes, recorded in `folder`, and return once no process is left.

    The cockpit shows them if there is a display; closing it ends the play early, with fewer results. `options` are
    those of `game_graph` (seed, advice, weights, physics). The nodes print to `output`, or to standard error.
    """
    if not scenes:
        return []
    with tempfile.TemporaryDirectory(prefix="tandem-") as scratch:
        results = Path(scratch, "results.json")
        view = "none" if headless else "auto"
        _run(
            game_graph(game, operator="simulated", view=view, record=folder, scenes=scenes, results=results, **options),
            output,
        )
        return RESULTS.validate_json(results.read_bytes()) if results.exists() else []


def play_in_person(
    game: Game | str | Path,
    folder: str | Path | None = None,
    *,
    advice: str | Path | None = None,
    operator: str = "keyboard",
    output: IO[Any] | None = None,
    **options: Any,
) -> Notebook:
    """Give a person the controls until they quit, and return their folder of attempts and advice.

    Without `advice`, the newest in the folder is in force. `options` are those of `game_graph`.
    """
    game = load_game(game)
    if not has_display():
        raise TandemError(f"{NO_DISPLAY}. `tandem up {game.name}` lets the simulated operator play without one")
    notebook = Notebook(Path(folder or default_folder(game, person=True)).expanduser())
    graph = game_graph(game, operator=operator, advice=advice or notebook.advice, record=notebook.folder, **options)
    print("Opening the cockpit. Close its window, or press Ctrl-C here, to stop.", file=output or sys.stderr)
    with suppress(KeyboardInterrupt):
        _run(graph, output)
    return notebook


def _run(graph: Graph, output: IO[Any] | None) -> None:
    with running(graph, output=output) as supervisor:
        hint = f"To watch this graph, under {supervisor.namespace}: {exports(supervisor.environment)}"
        print(hint, file=output or sys.stderr, flush=True)
        supervisor.wait()
