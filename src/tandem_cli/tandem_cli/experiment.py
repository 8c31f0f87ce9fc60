"""`tandem experiment`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tandem.files import check_folder
from tandem_cli import options, output
from tandem_cli.simulate import Physics, PhysicsOption

if TYPE_CHECKING:
    from tandem_sim.experiment.running import Row


class Table(StrEnum):
    stages = "stages"
    size_weight = "lambda"
    controls = "controls"


def command(
    game: options.Game,
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds, counting up from --seed.")] = 5,
    seed: options.Seed = 0,
    scenes: Annotated[int, typer.Option(min=1, help="Fresh scenes on which each seed is judged.")] = 500,
    rounds: Annotated[
        list[int] | None, typer.Option("--round", min=2, help="Attempts in a round; repeat it. Default: the game's.")
    ] = None,
    tables: Annotated[list[Table] | None, typer.Option("--table", help="Only this table; repeat it for more.")] = None,
    physics: PhysicsOption = Physics.kinematic,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Keeps the advice and finished work.")] = Path("experiments"),
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes. Default: every core.")] = None,
    dask: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    as_json: options.Json = False,
) -> None:
    """Run the paper's protocol and its controls. Interrupted, the same command goes on from where it stopped."""
    from tandem_sim import load_game
    from tandem_sim.experiment.arms import TABLES
    from tandem_sim.experiment.running import Design, judge, learn_arms, workers

    loaded = load_game(game)
    chosen = list(dict.fromkeys(each.value for each in tables or Table))
    design = Design(loaded, range(seed, seed + seeds), rounds or loaded.settings.rounds, scenes, chosen, physics.value)
    folder = out / loaded.path.stem
    check_folder(folder)
    with workers(jobs, dask):
        output.remark(f"Playing the training rounds and learning, for {seeds} seeds...")
        by_seed = learn_arms(design, folder)
        with output.progress("Playing fresh scenes", scenes * sum(map(len, by_seed.values()))) as advance:
            rows = judge(design, by_seed, folder, advance)
    blocks = [f"{TABLES[table]}\n{_table([row for row in rows if row.table == table])}" for table in chosen]
    method = (
        f"{loaded.name}, {physics.value}: means of {seeds} seeds, each on {scenes} fresh scenes; simulated operator."
    )
    values = {"game": loaded.name, "rows": [row._asdict() for row in rows], "out": folder}
    output.result(as_json, values, "\n\n".join([*blocks, f"{method} The advice is in {folder}."]))


def _table(rows: list["Row"]) -> str:
    cells = [
        (
            r.name,
            f"{r.success:.1%}",
            "{:.1%} to {:.1%}".format(*r.interval),
            f"{r.collision:.1%}",
            f"{r.cover:.0%}",
            r.advices,
        )
        for r in rows
    ]
    return output.table(("", "Success", "95% interval", "Contact", "Advice cover", "Advices"), cells)
