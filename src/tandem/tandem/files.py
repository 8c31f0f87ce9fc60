"""Telling the kinds of file apart, and writing one whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tandem.errors import TandemError


class Kind(NamedTuple):
    """A kind of file: what a message calls it, and the endings of its names."""

    words: str
    endings: tuple[str, ...]

    def names(self, path: str | Path) -> bool:
        """Whether the file's name says that it is of this kind."""
        return str(path).lower().endswith(self.endings)

    def check(self, path: str | Path) -> None:
        """Refuse a folder, or a name that says another kind. A name that says nothing passes."""
        found = "a folder" if os.path.isdir(path) else next((it.words for it in _KINDS if it.names(path)), self.words)
        if found != self.words:
            raise TandemError(f"{path}: this names {found}, but {self.words} ({self.endings[0]}) is needed here")


TABLE = Kind("a table", (".csv", ".csv.gz", ".tsv", ".tsv.gz"))
YAML = Kind("a YAML file", (".yaml", ".yml"))
HTML = Kind("a web page", (".html", ".htm"))
PICTURE = Kind("a picture", (".png", ".svg", ".pdf"))
_KINDS = (TABLE, YAML, HTML, PICTURE)


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` only if the block finishes."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise TandemError(f"{path}: cannot write: it is not a regular file")
    scratch = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise TandemError(f"{path}: cannot write: {error.strerror or error}") from error


def can_write_in(folder: str | Path) -> bool:
    """Whether files can be made in `folder`, which need not exist yet."""
    path = Path(folder).absolute()
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def check_folder(folder: str | Path) -> None:
    """Fail before long work, rather than after it, if its results could not be kept in `folder`."""
    if not can_write_in(folder):
        raise TandemError(f"{folder}: cannot write: give the name of a folder that you may write to")


def check_writable(path: str | Path, inputs: Iterable[str | Path] = (), kind: Kind | None = None) -> None:
    """Fail before long work rather than after it. Never write over its `inputs`, or the tables in those folders."""
    target, sources = Path(path).resolve(), {Path(each).resolve() for each in inputs}
    if target.is_dir() or not can_write_in(target.parent):
        raise TandemError(f"{path}: cannot write: give the name of a file in a folder that you may write to")
    if target in sources or (TABLE.names(target) and target.exists() and sources.intersection(target.parents)):
        raise TandemError(f"{path}: the result would overwrite this input; give it another name")
    if kind:
        kind.check(path)
