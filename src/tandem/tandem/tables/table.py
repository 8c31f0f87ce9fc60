"""A table's cells, as numbers or text, with errors that name the line and the column."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tandem.errors import TandemError, suggest

# 1,234 and 1.234 are the only spellings that can mean either a fraction or thousands.
_THOUSANDS = r"[-+]?[1-9]\d{{0,2}}[{0}]\d{{3}}"
_FRACTION = r"[-+]?\d*[{0}]\d+([eE][-+]?\d+)?"


class TableError(TandemError):
    """A table that cannot be read, or lacks what was asked of it."""


def key(name: str) -> str:
    """A header without its letter case and spaces."""
    return "".join(name.split()).casefold()


class Table:
    """The rows under a file's header, without the empty ones. `names` are the headers, trimmed, in order."""

    def __init__(self, path: str, header: Sequence[str], separator: str, database: Any) -> None:
        """`database` holds the view `cells`, with the columns `line`, `c0`, `c1` and so on. Use `read_table`."""
        self.path, self.names = path, tuple(name for name in header if name)
        self._header, self._separator, self._database = list(header), separator, database
        self._lines = self._fetch("line")

    def __len__(self) -> int:
        return len(self._lines)

    def where(self, row: int) -> str:
        """The file and the line of a row, for a message."""
        return f"{self.path}, line {self._lines[row]}"

    def find(self, *aliases: str) -> str | None:
        """The header of the first alias that is a column, whatever its case and spaces, or None."""
        for alias in aliases:
            found = [name for name in self.names if name == alias] or [n for n in self.names if key(n) == key(alias)]
            if len(found) > 1:
                raise TableError(f"{self.path}: {len(found)} columns are called '{alias}': give each its own name")
            if found:
                return found[0]
        return None

    def require(self, *aliases: str) -> str:
        """As `find`, but a missing column is an error that lists those there are."""
        name = self.find(*aliases)
        if name is None:
            raise TableError(f"{self.path}: there is no column '{aliases[0]}'. {suggest(aliases[0], self.names)}")
        return name

    def texts(self, name: str) -> np.ndarray:
        """A column as an array of trimmed strings, with '' for an empty cell."""
        cells = self._fetch(f"coalesce({self._column(name)}, '')")
        # Ids and labels come in long runs, and only the first of each needs trimming.
        starts = np.flatnonzero(np.r_[True, cells[1:] != cells[:-1]]) if len(cells) else np.zeros(0, int)
        return np.repeat(np.array([cell.strip() for cell in cells[starts]], str), np.diff(np.r_[starts, len(cells)]))

    def holds_numbers(self, name: str) -> bool:
        """Whether any cell of a column is a number; a column with none is a remark, not a signal."""
        number = f"try_cast(replace(trim({self._column(name)}), ',', '.') as double)"
        return self._database.execute(f"select 1 from cells where isfinite({number}) limit 1").fetchone() is not None

    def numbers(self, name: str, infinite: bool = False) -> np.ndarray:
        """A column as floats, with NaN for an empty cell. Text, NaN and, unless allowed, infinity are errors."""
        column = self._column(name)
        values = self._floats(column)
        if not np.isfinite(values).all():
            cell = rf"replace(regexp_replace({column}, '^[\s\pZ]+|[\s\pZ]+$', '', 'g'), '{chr(0x2212)}', '-')"
            filled = self._fetch(f"coalesce({cell} <> '', false)")
            if (filled & np.isnan(values)).any():
                values = self._floats(f"replace({_ungrouped(cell)}, ',', '.')")
                self._check_commas(name, cell, values)
            wrong = filled & (np.isnan(values) if infinite else ~np.isfinite(values))
            self._refuse(name, wrong, "is not a finite number. Write a number, or leave the cell empty")
        if self._separator != "," and self._only_thousands(column, ".") and self._shows_fractions(","):
            cause = "is ambiguous, as other cells have decimal commas. Use one decimal mark and no thousands mark"
            self._refuse(name, self._fetch(f"coalesce(contains({column}, '.'), false)"), cause)
        return values

    def _check_commas(self, name: str, cell: str, values: np.ndarray) -> None:
        """A comma in a number is a decimal mark, unless the file leaves that in doubt."""
        commas = self._fetch(f"coalesce(contains({cell}, ','), false)") & ~np.isnan(values)
        if commas.any() and self._only_thousands(cell, ","):
            decimal = self._shows_fractions(",") or self._separator == ";"
            if not decimal or self._shows_fractions("."):
                self._refuse(name, commas, "is ambiguous. Write a decimal point, and no thousands mark")
        elif commas.any():
            points = self._fetch(f"coalesce(regexp_full_match({cell}, '{_THOUSANDS.format('.')}'), false)")
            self._refuse(name, points, "is ambiguous among decimal commas. Use one decimal mark and no thousands mark")

    def _only_thousands(self, cell: str, mark: str) -> bool:
        """Whether the mark occurs in the column, and every time it could be marking thousands."""
        test = f"bool_and(regexp_full_match(trim({cell}), '{_THOUSANDS.format(mark)}'))"
        return bool(self._database.execute(f"select {test} from cells where contains({cell}, '{mark}')").fetchone()[0])

    def _shows_fractions(self, mark: str) -> bool:
        """Whether some cell of the table can only be a number with this decimal mark."""
        test = " or ".join(
            f"(regexp_full_match(trim(c{k}), '{_FRACTION.format(mark)}')"
            f" and not regexp_full_match(trim(c{k}), '{_THOUSANDS.format(mark)}'))"
            for k in range(len(self._header))
        )
        return self._database.execute(f"select 1 from cells where {test} limit 1").fetchone() is not None

    def _refuse(self, name: str, wrong: np.ndarray, cause: str) -> None:
        if wrong.any():
            row = int(wrong.argmax())
            cell = str(self.texts(name)[row])[:60]
            raise TableError(f"{self.where(row)}, column '{self.require(name)}': {cell!r} {cause}")

    def _column(self, name: str) -> str:
        return f"c{self._header.index(self.require(name))}"

    def _floats(self, cell: str) -> np.ndarray:
        return self._fetch(f"coalesce(try_cast({cell} as double), 'nan'::double)")

    def _fetch(self, expression: str) -> np.ndarray:
        return np.asarray(self._database.execute(f"select {expression} as v from cells").fetchnumpy()["v"])


def _ungrouped(cell: str) -> str:
    """SQL for a cell without its thousands marks, where the decimal mark or a space leaves no doubt about them."""
    cases = [(",", r"\.\d+"), ("[.]", r",\d+"), (r"\pZ", r"([.,]\d+)?")]
    whens = [
        rf"when regexp_full_match({cell}, '[-+]?\d{{1,3}}({mark}\d{{3}})+{rest}') "
        f"then regexp_replace({cell}, '{mark}', '', 'g')"
        for mark, rest in cases
    ]
    return f"case {' '.join(whens)} else {cell} end"
