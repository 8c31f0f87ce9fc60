"""One trace from a table."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tandem.errors import TandemWarning, suggest
from tandem.tables import Table, TableError, hold, read_table

_TIME, _ID = ("t", "time"), ("attempt", "trajectory")


def read_trace(
    path: str | Path, names: Sequence[str] | None = None, attempt: str | None = None, leg: str | None = None
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The times (n,) and the named signals (n,) of a file's one trace, or of the given attempt and leg in it.

    With no `names`, every column of numbers is read. `x` and `robot.x` stand for each other. Rows that share a time
    are one sample, and an empty cell holds the last value, with a warning.
    """
    table = read_table(path, having=_TIME)
    time = table.require(*_TIME)
    if names is None:
        names = [name for name in table.names if name != time and table.holds_numbers(name)]
    columns = {name: _column(table, name) for name in names}
    if not len(table):
        raise TableError(f"{path}: there are no rows under the header")
    rows = _chosen(table, _chosen(table, np.arange(len(table)), _ID, attempt), ("leg",), leg)
    t = table.numbers(time)[rows]
    _refuse(table, rows, np.isnan(t), time, "the cell is empty: every row needs a time")
    _refuse(table, rows[1:], t[1:] < t[:-1], time, "the time goes backwards: sort the rows by time")
    firsts = np.flatnonzero(np.r_[True, t[1:] > t[:-1]])
    signals = {name: _merged(table, rows, firsts, column) for name, column in columns.items()}
    _fill(table, signals)
    return t[firsts], signals


def _column(table: Table, name: str) -> str:
    column = table.find(name, f"robot.{name}", name.removeprefix("robot."))
    if column is None:
        raise TableError(f"{table.path}: unknown signal '{name}'. {suggest(name, table.names)}")
    return column


def _chosen(table: Table, rows: np.ndarray, aliases: tuple[str, ...], wanted: str | None) -> np.ndarray:
    column = table.find(*aliases) if wanted is None else table.require(*aliases)
    if column is None:
        return rows
    cells = table.texts(column)
    # A spreadsheet often has the id on an attempt's first row only.
    cells = cells[np.maximum.accumulate(np.where(cells == "", 0, np.arange(len(cells))))][rows]
    known = list(dict.fromkeys(cells.tolist()))
    listing = ", ".join(known[:8]) + (", ..." if len(known) > 8 else "")
    if wanted is None and len(known) > 1:
        raise TableError(
            f"{table.path}: there are {len(known)} {aliases[0]}s ({listing}): choose one with --{aliases[0]}"
        )
    if wanted is not None and wanted not in known:
        raise TableError(f"{table.path}: there is no {aliases[0]} '{wanted}'. Known: {listing}")
    return rows if wanted is None else rows[cells == wanted]


def _merged(table: Table, rows: np.ndarray, firsts: np.ndarray, column: str) -> np.ndarray:
    """One value for each time, from whichever of its rows has one."""
    cells = table.numbers(column, infinite=True)[rows]
    if len(firsts) == len(rows):
        return cells
    merged = np.fmax.reduceat(cells, firsts)
    clash = np.fmin.reduceat(cells, firsts) < merged
    _refuse(table, rows[firsts], clash, column, "a later row has the same time and another value: keep one of them")
    return merged


def _fill(table: Table, signals: dict[str, np.ndarray]) -> None:
    held = early = 0
    for name, values in signals.items():
        held += hold(values)
        missing = int(np.isnan(values).sum())
        if missing == len(values):
            raise TableError(f"{table.path}, column '{_column(table, name)}': every cell is empty")
        values[:missing] = values[missing]
        early += missing
    if held + early:
        note = f"; {early} of them came before the column's first value, and took that" if early else ""
        message = f"{table.path}: {held + early} empty cell(s) hold their column's last value{note}"
        warnings.warn(message, TandemWarning, stacklevel=3)


def _refuse(table: Table, rows: np.ndarray, wrong: np.ndarray, column: str, cause: str) -> None:
    if wrong.any():
        raise TableError(f"{table.where(rows[wrong.argmax()])}, column '{column}': {cause}")
