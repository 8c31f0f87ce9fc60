"""Writing a file whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tandem.errors import TandemError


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


def check_writable(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Fail before long work rather than after it, and never write over one of the work's `inputs`."""
    target = Path(path).resolve()
    folder = next(each for each in target.parents if each.exists()) if target.parents else target
    if target.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise TandemError(f"{path}: cannot write: give the name of a file in a folder that you may write to")
    if target in {Path(each).resolve() for each in inputs}:
        raise TandemError(f"{path}: the result would overwrite this input; give it another name")
