"""Saving a figure in the format that its file's name asks for."""

from pathlib import Path
from typing import TYPE_CHECKING

from tandem.errors import TandemError
from tandem.files import PICTURE, atomic

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def check_format(path: str | Path) -> None:
    """Refuse a name for a picture that cannot be drawn. Call it before any long work."""
    if not PICTURE.names(path):
        raise TandemError(f"{path}: cannot draw this kind of file; end its name in {', '.join(PICTURE.endings)}")


def save_picture(figure: "Figure", path: str | Path) -> None:
    """Write a PNG, SVG or PDF, whole or not at all."""
    check_format(path)
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=110, format=Path(path).suffix[1:].lower())
