"""From a file's bytes to a table. charset-normalizer finds the encoding, and DuckDB the separator and the cells."""

import csv
import gzip
import os
import re
import tempfile
import zlib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from statistics import median_high
from typing import Any

from tandem.files import TABLE
from tandem.tables.table import Table, TableError, key

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_HEAD_LINES = 200
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_SEPARATORS = re.compile(r"[,;|\t]")
_DIALECT = """quote = '"', escape = '"', comment = '', header = false"""


def read_table(path: str | Path, having: Collection[str] = ()) -> Table:
    """Read delimited text, plain or gzipped. `having` names likely columns, to tell the header from any title."""
    import duckdb

    TABLE.check(path)
    text, wanted = _text(path), set(map(key, having))
    head = text[: 2**22].split("\n", _HEAD_LINES)[:_HEAD_LINES]
    database = _database(os.getpid()).cursor()
    try:
        with tempfile.TemporaryDirectory(prefix="tandem-") as folder:
            # DuckDB gets a copy, since it takes a user's path as a pattern or an address.
            copy = Path(folder, "table.csv")
            separator = _separator(database, copy, head, wanted)
            rows = [_cells(line, separator) for line in head]
            index = _header_index(path, rows, wanted)
            lines = _write_body(copy, text, sum(len(line) + 1 for line in head[:index]))
            del text
            width = max(map(len, rows[index:])) + 1
            read = _load(database, copy, separator, width, index + 1, quoted=lines is not None)
            if lines is not None and read < lines:
                raise TableError(f"{path}, line {index + read}: a quote is not closed")
    except duckdb.Error as error:
        line = re.search(r"Line: (\d+)", str(error))
        place = f"{path}, line {int(line[1]) + index}" if line else path
        raise TableError(f"{place}: a quote is not closed, or a row has more cells than the header") from error
    except (OSError, csv.Error) as error:
        raise TableError(f"{path}: cannot read: {error}") from error
    header = [rows[index][0].removeprefix("#").strip() or rows[index][0], *rows[index][1 : _reach(rows[index])]]
    _check_width(path, database, len(header), width)
    return Table(str(path), header, separator, database)


@cache
def _database(process: int) -> Any:
    """One in-memory database for each process; each table has its own cursor, and goes when that does."""
    import duckdb

    settings: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
    database = duckdb.connect(config=settings)
    database.execute("set enable_progress_bar = false")
    return database


def _text(path: str | Path) -> str:
    from charset_normalizer import from_bytes

    try:
        data = Path(path).read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        raise TableError(f"{path}: cannot read: {getattr(error, 'strerror', None) or error}") from error
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None or "\0" in (text := str(match)):
        raise TableError(f"{path}: this is not a text table. Save it as CSV, in UTF-8")
    if not text or text.isspace():
        raise TableError(f"{path}: the file is empty. It needs a header and rows")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _separator(database: Any, scratch: Path, head: list[str], wanted: set[str]) -> str:
    """Sniffed from the header down, without quoted text: a title or an open quote would mislead the sniffer."""
    lines = [
        re.sub(r'"([^"]*)"?', lambda quoted: _SEPARATORS.sub("", quoted[1]), line) for line in head if line.strip()
    ]
    words = [[key(word) for word in _SEPARATORS.split(line)] for line in lines]
    numeric = [any(map(_NUMBER.fullmatch, row)) for row in words]
    several = [k for k, row in enumerate(words) if sum(map(bool, row)) > 1]
    start = min(several, key=lambda k: (not wanted & set(words[k]), numeric[k : k + 2] != [False, True]), default=0)
    scratch.write_text("\n".join(lines[start:]) + "\n", encoding="utf-8", newline="")
    options = f"{_DIALECT}, all_varchar = true, ignore_errors = true, skip = 0"
    return str(database.execute(f"select Delimiter from sniff_csv({_literal(scratch)}, {options})").fetchone()[0])


def _literal(text: str | Path) -> str:
    """Text for SQL. A bound parameter would make DuckDB import pandas, which takes longer than all the rest."""
    return "'" + str(text).replace("'", "''") + "'"


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _reach(row: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max((k + 1 for k, cell in enumerate(row) if cell), default=0)


def _header_index(path: str | Path, rows: list[list[str]], wanted: set[str]) -> int:
    """The first row that names a wanted column, or else the first that is as wide as most rows."""
    usual = median_high([_reach(row) for row in rows if any(row)] or [1])
    full = [k for k, row in enumerate(rows) if sum(map(bool, row)) >= min(2, usual)]
    named = [k for k in full if wanted & {key(cell.removeprefix("#")) for cell in rows[k]}]
    wide = [k for k in named or full if _reach(rows[k]) >= usual] or named
    index = next(iter(wide), None)
    if index is not None and rows[index][0].startswith("#") and index + 1 in wide:
        index += not any(map(_NUMBER.fullmatch, rows[index + 1]))  # NumPy comments its header out; people, their notes.
    if index is None:
        raise TableError(f"{path}: no header in the first {_HEAD_LINES} lines. One row must name the columns")
    if all(_NUMBER.fullmatch(cell) for cell in rows[index] if cell):
        raise TableError(f"{path}, line {index + 1}: no header above it names all its {_reach(rows[index])} columns")
    return index


def _write_body(copy: Path, text: str, start: int) -> int | None:
    """Write the text from its header on, for DuckDB. If it has a quote, count the lines written."""
    body = text[start:]
    # DuckDB drops empty lines; with a space on each, rows count lines.
    body = body.replace("\n\n", "\n \n").replace("\n\n", "\n \n") if "\n\n" in body else body
    # It also drops all that follows an open quote, so one more line shows whether it reached the end.
    ending = " \n" if body.endswith("\n") else "\n \n"
    with copy.open("w", encoding="utf-8", newline="") as file:
        file.writelines(body[k : k + 2**16] for k in range(0, len(body), 2**16))
        file.write(ending)
    return body.count("\n") + ending.count("\n") if '"' in body else None


def _load(database: Any, copy: Path, separator: str, width: int, header_line: int, quoted: bool) -> int:
    """Make the view `cells`, of the rows under the header but for empty ones and comments. Count the lines read."""
    names = [f"c{k}" for k in range(width)]
    columns = dict.fromkeys(names, "varchar")
    options = f"{_DIALECT}, auto_detect = false, null_padding = true, parallel = {not quoted}"
    source = f"read_csv({_literal(copy)}, delim = {_literal(separator)}, columns = {columns}, {options})"
    database.execute(f"create temp table raw as from {source}")
    line, joined = f"rowid + {header_line}", f"concat({', '.join(names)})"
    breaks = f"length({joined}) - length(replace({joined}, chr(10), ''))" if quoted else "0"
    count, inside = database.execute(f"select count(*), coalesce(sum({breaks}), 0) from raw").fetchone()
    if inside:
        line += f" + (sum({breaks}) over (order by rowid) - ({breaks}))::bigint"
    doubtful = "c0 is null or c0 < '$' or c0 > '~'"
    empty = rf"regexp_full_match({joined}, '[\s\pZ]*') or (c0 like '# %' and c1 is null)"
    database.execute(f"delete from raw where case when {doubtful} then {empty} else false end and rowid > 0")
    database.execute(f"create temp view cells as from (select {line} as line, * from raw) where line > {header_line}")
    return int(count + inside)


def _check_width(path: str | Path, database: Any, named: int, width: int) -> None:
    extra = f"trim(concat({', '.join(f'c{k}' for k in range(named, width))}))"
    found = database.execute(f"select line, {extra} from cells where {extra} <> '' limit 1").fetchone()
    if found:
        raise TableError(
            f"{path}, line {found[0]}: {found[1][:60]!r} lies beyond the header's {named} columns. "
            "Name its column, or quote a cell that holds the separator"
        )
