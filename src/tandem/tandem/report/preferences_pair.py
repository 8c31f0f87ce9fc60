"""Two attempts side by side on the same scales, as a figure and as plain text."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from tandem.attempts import Attempt
from tandem.preferences.questions import paths_of, traits

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_TRAITS, _MAP_ROWS, _LABEL = 5, 13, 20
_BARS = "▁▂▃▄▅▆▇█"
_OUTCOMES = {1: ", success", -1: ", failure", None: ""}


def draw_pair(figure: "Figure", names: Sequence[str], attempts: Sequence[Attempt]) -> None:
    """Fill an empty figure: the paths from above if there are any, then each trait over time."""
    from matplotlib import rc_context

    series, paths = _shared_traits(attempts), [paths_of(each) for each in attempts]
    mapped = all("robot" in each for each in paths)
    with rc_context({"text.parse_math": False, "font.size": 9}):
        heights = [5] * mapped + [1] * len(series)
        rows = figure.subplots(len(heights), 2, sharex="row", sharey="row", squeeze=False, height_ratios=heights)
        for side, (column, attempt) in enumerate(zip(rows.T, attempts, strict=True)):
            column[0].set_title(_heading(side, names[side], attempt), fontweight="bold")
            for body, path in paths[side].items() if mapped else ():
                column[0].plot(*path, marker="o", markevery=[0], linewidth=3 if body == "robot" else 1, label=body)
            if mapped:
                column[0].set_aspect("equal")
                column[0].legend(title="dot: start", fontsize=8, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
            for axes, (name, values) in zip(column[int(mapped) :], series.items(), strict=True):
                axes.plot(attempt.t, values[side])
                axes.set_ylabel("" if side else name.replace(" to ", "\nto "))
                axes.tick_params(labelbottom=axes is column[-1])
            column[-1].set_xlabel("t" if series else "")


def pair_text(names: Sequence[str], attempts: Sequence[Attempt], width: int = 100) -> str:
    """The same for a terminal of this width: a map of each attempt, then a line of bars for each trait."""
    column = max((min(width, 140) - _LABEL - 5) // 2, 24)
    rows = [("", *(_heading(side, names[side], each) for side, each in enumerate(attempts)))]
    paths = [paths_of(each) for each in attempts]
    if all("robot" in each for each in paths):
        key = ["S start, E end", "* robot", *(f"{body[0]} {body}" for body in paths[0] if body != "robot")]
        rows += zip_longest(key, *_maps(paths, min(column, 2 * _MAP_ROWS + 2)), fillvalue="")
    times = np.linspace(0, max(each.duration for each in attempts), column)
    for name, values in _shared_traits(attempts).items():
        low, high = min(map(np.min, values)), max(map(np.max, values))
        levels = (np.interp(times[times <= a.t[-1]], a.t, own) for a, own in zip(attempts, values, strict=True))
        bars = ("".join(_BARS[k] for k in _cells(each, low, high, len(_BARS))) for each in levels)
        rows += [(name, *bars), ("", *(f"min {v.min():.3g}, mean {v.mean():.3g}, max {v.max():.3g}" for v in values))]
    return "\n".join(f"{label[:_LABEL]:<{_LABEL}} {left:<{column}} | {right}".rstrip() for label, left, right in rows)


def _maps(paths: Sequence[dict[str, np.ndarray]], width: int) -> list[list[str]]:
    """Seen from above, with one scale for both axes; a character is about twice as tall as it is wide."""
    points = np.hstack([path for each in paths for path in each.values()])
    centre, half = (points.min(axis=1) + points.max(axis=1)) / 2, np.ptp(points, axis=1).max() / 2
    maps = []
    for each in paths:
        canvas = np.full((_MAP_ROWS, width), " ")
        marks = [(body[0], path) for body, path in each.items() if body != "robot"]
        for mark, path in (*marks, ("*", each["robot"]), ("S", each["robot"][:, :1]), ("E", each["robot"][:, -1:])):
            x, y = path - centre[:, None]
            canvas[_cells(-y, -half, half, _MAP_ROWS), _cells(x, -half, half, width)] = mark
        maps.append(["".join(row) for row in canvas])
    return maps


def _cells(values: np.ndarray, low: float, high: float, count: int) -> np.ndarray:
    return ((values - low) / (high - low or 1) * count).astype(int).clip(0, count - 1)


def _shared_traits(attempts: Sequence[Attempt]) -> dict[str, list[np.ndarray]]:
    series = [traits(each) for each in attempts]
    names = [name for name in series[0] if all(name in each for each in series)]
    return {name: [each[name] for each in series] for name in names[:_MOST_TRAITS]}


def _heading(side: int, name: str, attempt: Attempt) -> str:
    return f"[{side + 1}] {name} ({attempt.duration:g} s{_OUTCOMES[attempt.label]})"
