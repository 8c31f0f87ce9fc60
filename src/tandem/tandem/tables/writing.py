"""Writing a table whole or not at all."""

import csv
import gzip
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tandem.files import atomic
from tandem.tables.table import TableError

_ROWS_AT_ONCE = 20_000


def write_table(path: str | Path, columns: Mapping[str, ArrayLike]) -> None:
    """Write columns of equal length as UTF-8 CSV, gzipped if the name ends in .gz.

    Numbers read back exactly, and NaN becomes an empty cell.
    """
    arrays = [np.asarray(column) for column in columns.values()]
    lengths = {len(array) for array in arrays}
    if len(lengths) != 1:
        raise TableError(f"{path}: cannot write columns of lengths {sorted(lengths)}: they must be equal")
    with atomic(path) as scratch, scratch.open("wb") as file:
        # With no name or time in the gzip header, equal tables give equal files.
        stream: Any = gzip.GzipFile("", "wb", 3, file, mtime=0) if str(path).lower().endswith(".gz") else file
        with io.TextIOWrapper(stream, encoding="utf-8", newline="") as text:
            writer = csv.writer(text, lineterminator="\n")
            writer.writerow(columns)
            for start in range(0, lengths.pop(), _ROWS_AT_ONCE):
                writer.writerows(zip(*(_cells(each[start : start + _ROWS_AT_ONCE]) for each in arrays), strict=True))


def _cells(array: np.ndarray) -> list[Any]:
    if array.dtype.kind == "f" and np.isnan(array).any():
        return [None if value != value else value for value in array.tolist()]
    return array.tolist()
