"""A table's rows as the samples of traces: times that rise, and a value of each signal at each."""

import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tandem.errors import TandemWarning
from tandem.tables.table import Table, TableError

ID, TIME = ("attempt", "trajectory"), ("t", "time")
"""The usual names of the columns that say which trace a row belongs to, and when it was taken."""


class Samples(NamedTuple):
    """Traces laid end to end, which begin at the indices `starts`. A signal that a trace never gives is NaN there."""

    t: np.ndarray
    signals: dict[str, np.ndarray]
    starts: np.ndarray


def held_texts(table: Table, column: str) -> np.ndarray:
    """A column of names, which a spreadsheet often has on the first of their rows only."""
    cells = table.texts(column)
    empty = cells == ""
    return cells[np.maximum.accumulate(np.where(empty, 0, np.arange(len(cells))))] if empty.any() else cells


def read_samples(
    table: Table, columns: Mapping[str, str], rows: np.ndarray, starts: np.ndarray, infinite: bool = False
) -> Samples:
    """The traces made of `rows`, each of which begins at one of the indices `starts`. `columns` names each signal's.

    Rows that share a time are one sample. An empty cell holds the last value, or else the first, with a warning.
    """
    time = table.require(*TIME)
    t = table.numbers(time)[rows]
    _refuse(table, rows, np.isnan(t), time, "the cell is empty: every row needs a time")
    back, later = np.r_[False, t[1:] < t[:-1]], np.r_[True, t[1:] > t[:-1]]
    back[starts], later[starts] = False, True
    hint = "" if table.find(*ID) else ", or tell attempts apart with an `attempt` column"
    _refuse(table, rows, back, time, f"the time goes backwards: sort the rows by time{hint}")
    firsts = None if later.all() else np.flatnonzero(later)
    if firsts is not None:
        t, starts = t[firsts], firsts.searchsorted(starts)
    signals, held, early = {}, 0, 0
    for name, column in columns.items():
        values = table.numbers(column, infinite)[rows]
        if firsts is not None:
            least, values = np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)
            cause = "a later row has the same time and another value: keep one of them"
            _refuse(table, rows[firsts], least < values, column, cause)
        held += hold(values, starts)
        early += hold(values[::-1], len(values) - np.r_[starts[1:], len(values)])
        signals[name] = values
    if held + early:
        note = f"; {early} of them came before the column's first value, and took that" if early else ""
        message = f"{table.path}: {held + early} empty cell(s) hold their column's last value{note}"
        warnings.warn(message, TandemWarning, stacklevel=3)
    return Samples(t, signals, starts)


def hold(values: np.ndarray, starts: ArrayLike = (0,)) -> int:
    """Fill each NaN of `values` (n,), in place, with the last number before it, and return how many were filled.

    `starts` are the indices at which traces begin. Nothing is carried over one, so leading NaNs stay.
    """
    empty = np.isnan(values)
    if not empty.any():
        return 0
    source = np.where(empty, 0, np.arange(len(values)))
    source[np.asarray(starts, int)] = starts
    values[:] = values[np.maximum.accumulate(source)]
    return int(empty.sum() - np.isnan(values).sum())


def _refuse(table: Table, rows: np.ndarray, wrong: np.ndarray, column: str, cause: str) -> None:
    if wrong.any():
        raise TableError(f"{table.where(rows[wrong.argmax()])}, column '{column}': {cause}")
