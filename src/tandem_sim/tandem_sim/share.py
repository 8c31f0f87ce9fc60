"""Where `config/`, `launch/` and `sim/` are, however the suite was installed."""

from functools import cache
from pathlib import Path

from tandem.attempts import Task, read_task
from tandem.errors import TandemError, suggest

# A checkout; a wheel or a merged colcon install; an isolated colcon install.
_LAYOUTS = (".", "share/tandem_bringup", "tandem_bringup/share/tandem_bringup")


@cache
def share() -> Path:
    """The folder that holds `config/`, `launch/` and `sim/`."""
    for parent in Path(__file__).resolve().parents:
        for layout in _LAYOUTS:
            if (parent / layout / "config" / "games").is_dir():
                return parent / layout
    raise TandemError("the package tandem_bringup, which holds the games and presets, is not installed")


def games() -> dict[str, Path]:
    """The built-in games' files, by name."""
    return {path.stem: path for path in sorted((share() / "config" / "games").glob("*.yaml"))}


def task_file(name: str | Path) -> Path:
    """The file that GAME|FILE means."""
    if isinstance(name, str) and name.lower() in games():
        return games()[name.lower()]
    if Path(name).is_file():
        return Path(name)
    raise TandemError(f"'{name}' is neither a game nor a file. {suggest(str(name), games())}")


def find_task(name: str | Path) -> Task:
    """The task of a built-in game, or of a task file."""
    return read_task(task_file(name))
