"""Attempts as tables with one row for each sample."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from tandem.attempts.attempt import FAILURE, SUCCESS, Array, Attempt
from tandem.attempts.frames import canonical, pose_signal
from tandem.errors import TandemError, TandemWarning
from tandem.tables import Table, hold, read_table, write_table
from tandem.tables.table import key

ID, TIME = ("attempt", "trajectory"), ("t", "time")
SET_ASIDE = ("discarded", "unfinished")
"""Subfolders whose attempts are read only when named."""
_SUFFIXES = (".csv", ".csv.gz", ".tsv", ".tsv.gz")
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
    return [attempt for file in files.values() for attempt in _read(read_table(file, having=(*TIME, *ID)))]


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
    found = [path for path in sorted(folder.rglob("*")) if path.name.lower().endswith(_SUFFIXES) and path.is_file()]
    parts = {path: path.relative_to(folder).parts for path in found}
    visible = [path for path in found if not any(part[0] == "." or part in SET_ASIDE for part in parts[path])]
    if not visible:
        raise TandemError(f"{folder}: this folder holds no .csv or .csv.gz file")
    return visible


def _read(table: Table) -> list[Attempt]:
    time, id_column, leg_column = table.require(*TIME), table.find(*ID), table.find("leg")
    if not len(table):
        raise TandemError(f"{table.path}: there are no rows under the header")
    ids = _filled(table, id_column) if id_column else np.full(len(table), Path(table.path).name.partition(".")[0])
    legs = table.texts(leg_column) if leg_column else np.full(len(table), "")
    order, starts = _group(ids, legs)
    t = _times(table, time, order, starts, "" if id_column else ". Several attempts need an `attempt` column")
    labels = _labels(table, order, starts)
    names = [name for name in table.names if name not in (time, id_column, leg_column, table.find("label"))]
    signals = _signals(table, names, order, starts, t)
    # Signals logged in turn may share a time; its last row holds them all.
    kept = np.r_[t[1:] != t[:-1], True] | np.isin(np.arange(1, len(t) + 1), starts)
    attempts = []
    for start, stop, label in zip(starts, [*starts[1:], len(t)], labels, strict=True):
        rows = slice(start, stop) if kept[start:stop].all() else start + np.flatnonzero(kept[start:stop])
        own = {name: values[rows] for name, values in signals.items() if not np.isnan(values[start])}
        attempts.append(Attempt(str(ids[order[start]]), t[rows], own, label, str(legs[order[start]]), table.path))
    return attempts


def _filled(table: Table, column: str) -> np.ndarray:
    texts = table.texts(column)
    if (empty := texts == "").any():
        raise TandemError(f"{table.where(int(empty.argmax()))}: '{column}' is empty; every row needs one")
    return texts


def _group(ids: np.ndarray, legs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order of the rows that puts each attempt's together, and where each attempt starts in it."""
    runs = np.flatnonzero(np.r_[True, (ids[1:] != ids[:-1]) | (legs[1:] != legs[:-1])])
    numbers: dict[tuple[str, str], int] = {}
    owners = [numbers.setdefault(each, len(numbers)) for each in zip(ids[runs], legs[runs], strict=True)]
    owner = np.repeat(owners, np.diff(np.r_[runs, len(ids)]))
    order = np.argsort(owner, kind="stable")
    return order, np.searchsorted(owner[order], np.arange(len(numbers)))


def _times(table: Table, column: str, order: np.ndarray, starts: np.ndarray, hint: str) -> Array:
    t = table.numbers(column)[order]
    if (empty := np.isnan(t)).any():
        raise TandemError(f"{table.where(order[empty.argmax()])}: '{column}' is empty; every row needs a time")
    back = np.setdiff1d(np.flatnonzero(t[1:] < t[:-1]) + 1, starts)
    if len(back):
        at = back[0]
        raise TandemError(f"{table.where(order[at])}: time goes backwards, from {t[at - 1]} to {t[at]}{hint}")
    return t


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


def _signals(table: Table, names: list[str], order: np.ndarray, starts: np.ndarray, t: Array) -> dict[str, Array]:
    """The number columns, with empty cells filled. One that an attempt never gives stays NaN there."""
    signals: dict[str, Array] = {}
    spellings: dict[str, str] = {}
    repeats = np.setdiff1d(np.flatnonzero(t[1:] == t[:-1]) + 1, starts)
    held = 0
    for column in names:
        pose = pose_signal(key(column))
        if not pose and not table.holds_numbers(column):
            continue
        name = ".".join(part.strip() for part in column.split("."))
        if pose and spellings.setdefault(canonical(name), column) != column:
            raise TandemError(f"{table.path}: the columns '{spellings[canonical(name)]}' and '{column}' are one signal")
        values = signals[name] = table.numbers(column)[order]
        if len(clash := repeats[np.abs(values[repeats] - values[repeats - 1]) > 0]):
            raise TandemError(f"{table.where(order[clash[0]])}: '{column}' has two values at the time {t[clash[0]]}")
        held += hold(values, starts) + _hold_back(values, starts)
    if held:
        warnings.warn(f"{table.path}: {held} empty cells hold their column's last value", TandemWarning, stacklevel=4)
    if not signals:
        raise TandemError(f"{table.path}: no column holds a signal, such as robot.x")
    return signals


def _hold_back(values: Array, starts: np.ndarray) -> int:
    """Cells before a signal's first value take that value, so that the attempt's clock keeps its start."""
    return hold(values[::-1], len(values) - np.r_[starts[1:], len(values)])
