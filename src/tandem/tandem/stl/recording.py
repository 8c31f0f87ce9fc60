"""One trace from a table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tandem.errors import suggest
from tandem.tables import Table, TableError, read_table
from tandem.tables.samples import ID, TIME, held_texts, read_samples


def read_trace(
    path: str | Path, names: Sequence[str] | None = None, attempt: str | None = None, leg: str | None = None
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The times (n,) and the named signals (n,) of a file's one trace, or of the given attempt and leg in it.

    With no `names`, every column of numbers is read. `x` and `robot.x` stand for each other. Rows that share a time
    are one sample, and an empty cell holds the last value, with a warning.
    """
    table = read_table(path, having=TIME)
    time = table.require(*TIME)
    if names is None:
        names = [name for name in table.names if name != time and table.holds_numbers(name)]
    columns = {name: _column(table, name) for name in names}
    if not len(table):
        raise TableError(f"{path}: there are no rows under the header")
    rows = _chosen(table, _chosen(table, np.arange(len(table)), ID, attempt), ("leg",), leg)
    t, signals, _ = read_samples(table, columns, rows, np.array([0]), infinite=True)
    for name, values in signals.items():
        if np.isnan(values[0]):
            raise TableError(f"{path}, column '{columns[name]}': every cell is empty")
    return t, signals


def _column(table: Table, name: str) -> str:
    column = table.find(name, f"robot.{name}", name.removeprefix("robot."))
    if column is None:
        raise TableError(f"{table.path}: unknown signal '{name}'. {suggest(name, table.names)}")
    return column


def _chosen(table: Table, rows: np.ndarray, aliases: tuple[str, ...], wanted: str | None) -> np.ndarray:
    column = table.find(*aliases) if wanted is None else table.require(*aliases)
    if column is None:
        return rows
    cells = held_texts(table, column)[rows]
    known = list(dict.fromkeys(cells.tolist()))
    listing = ", ".join(known[:8]) + (", ..." if len(known) > 8 else "")
    if wanted is None and len(known) > 1:
        raise TableError(
            f"{table.path}: there are {len(known)} {aliases[0]}s ({listing}): choose one with --{aliases[0]}"
        )
    if wanted is not None and wanted not in known:
        raise TableError(f"{table.path}: there is no {aliases[0]} '{wanted}'. Known: {listing}")
    return rows if wanted is None else rows[cells == wanted]
