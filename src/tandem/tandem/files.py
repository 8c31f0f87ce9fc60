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


def can_write_in(folder: str | Path) -> bool:
    """Whether files can be made in `folder`, which need not exist yet."""
    path = Path(folder).absolute()
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def check_writable(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Fail before long work rather than after it, and never write over one of the work's `inputs`."""
    target = Path(path).resolve()
    if target.is_dir() or not can_write_in(target.parent):
        raise TandemError(f"{path}: cannot write: give the name of a file in a folder that you may write to")
    if target in {Path(each).resolve() for each in inputs}:
        raise TandemError(f"{path}: the result would overwrite this input; give it another name")
