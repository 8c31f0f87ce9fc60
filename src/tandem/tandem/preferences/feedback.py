"""What a person said: pairs and rankings of attempts, by name, and the files that hold them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import numpy as np

from tandem.attempts import Attempt
from tandem.errors import TandemError, suggest
from tandem.tables import Table, read_table

_ID = ("attempt", "trajectory", "id", "trace")
_RANK = ("rank", "position", "place")


@dataclass(frozen=True)
class Pair:
    """One answer: the attempt named `preferred` is better than `other`. `place` says where it was written."""

    preferred: str
    other: str
    place: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        vars(self).update(preferred=str(self.preferred), other=str(self.other))

    def __str__(self) -> str:
        return f"{self.preferred} over {self.other}" + (f" ({self.place})" if self.place else "")


def ranked(names: Iterable[str]) -> list[Pair]:
    """Every pair that a ranking, best first, implies."""
    return [Pair(better, worse) for better, worse in combinations(names, 2)]


def read_pairs(path: str | Path) -> list[Pair]:
    """The answers in a table with the columns `preferred` and `other`."""
    return pairs_in(read_table(path, having=("preferred", "other")))


def pairs_in(table: Table) -> list[Pair]:
    """`read_pairs`, for a table that is already open."""
    rows = zip(_filled(table, table.require("preferred")), _filled(table, table.require("other")), strict=True)
    return [Pair(preferred, other, table.where(row)) for row, (preferred, other) in enumerate(rows)]


def read_ranking(path: str | Path) -> list[Pair]:
    """The pairs implied by a table with an `attempt` column, best first or by a `rank` column in which 1 is best.

    Equal ranks say nothing about each other, and neither do rows with different values in a `group` column.
    """
    table = read_table(path, having=(*_ID, *_RANK))
    rank, group = table.find(*_RANK), table.find("group")
    others = [name for name in table.names if name not in (rank, group)]
    if not table.find(*_ID) and (len(others) != 1 or not (rank or others[0].casefold() in ("ranking", "name"))):
        raise TandemError(f"{path}: a ranking needs the header `attempt`, and under it one id a line, best first")
    names = _filled(table, table.find(*_ID) or others[0])
    groups = table.texts(group) if group else np.zeros(len(table))
    if rank:
        _filled(table, rank)
    ranks = table.numbers(rank) if rank else np.arange(len(table))
    pairs = []
    for each in dict.fromkeys(groups):
        rows = sorted(np.flatnonzero(groups == each).tolist(), key=ranks.__getitem__)
        for a, b in combinations(rows, 2):
            if names[a] == names[b]:
                raise TandemError(f"{table.where(max(a, b))}: '{names[a]}' is ranked twice, so against itself")
            if ranks[a] < ranks[b]:
                pairs.append(Pair(names[a], names[b], f"{table.where(a)} and {table.where(b).rpartition(', ')[2]}"))
    return pairs


def names_of(attempts: Sequence[Attempt]) -> list[str]:
    """What answers call each attempt: its id, `id/leg` if there are several legs, `file:id` if files share ids."""
    several = len({each.leg for each in attempts}) > 1
    names = [f"{each.id}/{each.leg}" if several and each.leg else each.id for each in attempts]
    files = [Path(each.source).name for each in attempts]
    for prefixes in ([], files, [each.source for each in attempts]):
        found = [f"{prefix}:{name}" for prefix, name in zip(prefixes, names, strict=False)] or names
        if len(set(found)) == len(found):
            return found
    raise TandemError(f"two attempts have the id '{Counter(names).most_common(1)[0][0]}'; give each its own")


def locate(pairs: Sequence[Pair], attempts: Sequence[Attempt]) -> np.ndarray:
    """The indices (pairs, 2) of each pair's preferred and other attempt."""
    names = names_of(attempts)
    meanings: dict[str, set[int]] = {}
    for index, each in enumerate(attempts):
        for spelling in (each.id, f"{each.id}/{each.leg}"):
            for prefix in ("", f"{Path(each.source).name}:", f"{each.source}:"):
                meanings.setdefault(_loose(prefix + spelling), set()).add(index)
    exact = {name: {index} for index, name in enumerate(names)}

    def find(name: str, place: str) -> int:
        found = exact.get(name) or meanings.get(_loose(name), set())
        if len(found) > 1:
            options = " or ".join(f"'{names[index]}'" for index in sorted(found)[:5])
            raise TandemError(f"{place}: '{name}' could be {len(found)} attempts; write {options}")
        if not found:
            hint = suggest(name, names) if len(names) <= 20 else f"Known: {', '.join(names[:20])}, and more."
            raise TandemError(f"{place}: unknown id '{name}': no attempt has it. {hint}")
        return next(iter(found))

    indices = np.zeros((len(pairs), 2), int)
    for row, pair in enumerate(pairs):
        place = pair.place or f"answer {row + 1}"
        indices[row] = find(pair.preferred, place), find(pair.other, place)
        if indices[row, 0] == indices[row, 1]:
            raise TandemError(f"{place}: '{pair.preferred}' is compared with itself; a pair needs two attempts")
    return indices


def _loose(name: str) -> str:
    """A spreadsheet saves the id 007 as 7, or as 7.0."""
    whole, _, fraction = name.replace(",", ".").partition(".")
    return str(int(whole)) if whole.isdecimal() and not fraction.strip("0") else name


def _filled(table: Table, column: str) -> list[str]:
    cells = table.texts(column).tolist()
    if "" in cells:
        raise TandemError(f"{table.where(cells.index(''))}: '{column}' is empty; every row needs one")
    return cells
