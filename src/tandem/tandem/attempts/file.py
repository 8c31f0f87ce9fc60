"""Attempts as tables with one row for each sample."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from tandem.attempts.attempt import FAILURE, SUCCESS, Attempt
from tandem.attempts.frames import canonical, pose_signal
from tandem.errors import TandemError, TandemWarning
from tandem.files import TABLE
from tandem.tables import Table, read_table, write_table
from tandem.tables.samples import ID, TIME, held_texts, read_samples
from tandem.tables.table import key

SET_ASIDE = ("discarded", "unfinished")
"""Subfolders whose attempts are read only when named."""
_LABELS = {"success": SUCCESS, "true": SUCCESS, "failure": FAILURE, "false": FAILURE}
_LABELS |= {sign + one: int(sign + "1") for sign in ("", "+", "-") for one in ("1", "1.0", "1,0", "1.00", "1,00")}
Paths = str | Path | Iterable[str | Path]


def read_attempts(paths: Paths) -> list[Attempt]:
    """Every attempt in the given files and folders: one for each id and leg of each file, in order of appearance.

    Signals keep their columns' names. An empty cell holds the last value, and a column with no number is a remark.
    """
    files: dict[Path, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        files |= {file.resolve(): file for file in (_tables_in(path) if path.is_dir() else [path])}
    attempts = [attempt for file in files.values() for attempt in _read(read_table(file, having=(*TIME, *ID)))]
    if len(files) > 1:
        _warn_of_copies(attempts)
    return attempts


def write_attempts(path: str | Path, attempts: Sequence[Attempt]) -> None:
    """Write attempts with the same signals to one table, whole or not at all."""
    if not attempts:
        raise TandemError(f"{path}: there are no attempts to write")
    if len({(each.id, each.leg) for each in attempts}) < len(attempts):
        raise TandemError(f"{path}: cannot write attempts that share an id, as they would read back as one")
    for each in attempts:
        if each.signals.keys() != attempts[0].signals.keys():
            raise TandemError(f"{path}: {each} has other signals than {attempts[0]}; write it to a file of its own")
    lengths = [len(each.t) for each in attempts]
    columns = {"attempt": np.repeat([each.id for each in attempts], lengths)}
    if any(each.leg for each in attempts):
        columns["leg"] = np.repeat([each.leg for each in attempts], lengths)
    columns["t"] = np.concatenate([each.t for each in attempts])
    if any(each.label for each in attempts):
        columns["label"] = np.repeat([str(each.label or "") for each in attempts], lengths)
    columns |= {name: np.concatenate([each.signals[name] for each in attempts]) for name in attempts[0].signals}
    write_table(path, columns)


def _tables_in(folder: Path) -> list[Path]:
    found = [path for path in sorted(folder.rglob("*")) if TABLE.names(path) and path.is_file()]
    parts = {path: path.relative_to(folder).parts for path in found}
    visible = [path for path in found if not any(part[0] == "." or part in SET_ASIDE for part in parts[path])]
    if not visible:
        raise TandemError(f"{folder}: this folder holds no .csv or .csv.gz file")
    return visible


def _read(table: Table) -> list[Attempt]:
    time, id_column, leg_column = table.require(*TIME), table.find(*ID), table.find("leg")
    if not len(table):
        raise TandemError(f"{table.path}: there are no rows under the header")
    ids = held_texts(table, id_column) if id_column else np.full(len(table), Path(table.path).name.partition(".")[0])
    if id_column and not ids[0]:
        raise TandemError(f"{table.where(0)}: '{id_column}' is empty; an attempt's first row needs one")
    legs = table.texts(leg_column) if leg_column else np.full(len(table), "")
    order, firsts = _group(ids, legs)
    columns = _signal_columns(table, (time, id_column, leg_column, table.find("label")))
    t, signals, starts = read_samples(table, columns, order, firsts)
    labels, attempts = _labels(table, order, firsts), []
    for row, start, stop, label in zip(order[firsts], starts, [*starts[1:], len(t)], labels, strict=True):
        own = {name: values[start:stop] for name, values in signals.items() if not np.isnan(values[start])}
        attempts.append(Attempt(str(ids[row]), t[start:stop], own, label, str(legs[row]), table.path))
    return attempts


def _warn_of_copies(attempts: Sequence[Attempt]) -> None:
    """A backup left in the folder would double the evidence."""
    seen: dict[str, Attempt] = {}
    copies = [each for each in attempts if seen.setdefault(each.fingerprint, each).source != each.source]
    if copies:
        example = f"{copies[0]} is the same as {seen[copies[0].fingerprint]}"
        warnings.warn(f"{len(copies)} attempt(s) are in two files, and count twice: {example}", TandemWarning, 3)


def _group(ids: np.ndarray, legs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order of the rows that puts each attempt's together, and where each attempt starts in it."""
    runs = np.flatnonzero(np.r_[True, (ids[1:] != ids[:-1]) | (legs[1:] != legs[:-1])])
    numbers: dict[tuple[str, str], int] = {}
    owners = [numbers.setdefault(each, len(numbers)) for each in zip(ids[runs], legs[runs], strict=True)]
    owner = np.repeat(owners, np.diff(np.r_[runs, len(ids)]))
    order = np.argsort(owner, kind="stable")
    return order, np.searchsorted(owner[order], np.arange(len(numbers)))


def _labels(table: Table, order: np.ndarray, starts: np.ndarray) -> list[int | None]:
    """Each attempt's label, which any of its rows may give."""
    if not table.find("label"):
        return [None] * len(starts)
    texts = table.texts("label")[order]
    labels: list[int | None] = [None] * len(starts)
    for at in np.union1d(starts, np.flatnonzero(texts[1:] != texts[:-1]) + 1):
        if text := str(texts[at]):
            label, owner = _LABELS.get(text.casefold().replace("\N{MINUS SIGN}", "-")), starts.searchsorted(at, "right")
            if label is None:
                cause = f"the label is {text[:40]!r}; write 1 or -1, success or failure, or true or false"
                raise TandemError(f"{table.where(order[at])}: {cause}")
            if labels[owner - 1] == -label:
                raise TandemError(f"{table.where(order[at])}: the label changes within an attempt, to {text!r}")
            labels[owner - 1] = label
    return labels


def _signal_columns(table: Table, others: Sequence[str | None]) -> dict[str, str]:
    """The column of each signal: those that name a pose or hold a number."""
    columns: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for column in (name for name in table.names if name not in others):
        pose = pose_signal(key(column))
        if pose or table.holds_numbers(column):
            name = ".".join(part.strip() for part in column.split("."))
            if pose and (first := spellings.setdefault(canonical(name), column)) != column:
                raise TandemError(f"{table.path}: the columns '{first}' and '{column}' are one signal")
            columns[name] = column
    if not columns:
        raise TandemError(f"{table.path}: no column holds a signal, such as robot.x")
    return columns
