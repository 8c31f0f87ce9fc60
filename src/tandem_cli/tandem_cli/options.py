"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Data = Annotated[list[Path], typer.Argument(metavar="DATA...", help="Attempts: .csv or .csv.gz files, or folders.")]
AdviceFile = Annotated[Path, typer.Argument(metavar="ADVICE", help="An advice file.")]
TaskName = Annotated[str | None, typer.Option("--task", metavar="GAME|FILE", help="A game's name, or a task file.")]
Game = Annotated[str, typer.Argument(metavar="GAME", help="fetch, deliver, pursuit, or a game file.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same scenes.")]
