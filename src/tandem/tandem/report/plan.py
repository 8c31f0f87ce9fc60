"""A picture of a plan: its path among the formula's regions, and its states and inputs over time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tandem import stl
from tandem.advice.primitive import corners
from tandem.planning import Plan, Problem
from tandem.report.picture import save_picture

_REACH, _AVOID, _INK = "#2a7fb8", "#d9622b", "#222222"
_GHOSTS = 6


def plot(problem: Problem, plan: Plan, path: str | Path) -> None:
    """Write a PNG, SVG or PDF. The map shows the first two states that the formula reads, if it reads two."""
    states = problem.model.states
    plane = [name for name in states if name in problem.formula.signals][:2]
    with rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure(figsize=(11, 5.5), layout="constrained")
        panels = figure.subplot_mosaic([["map", "x"], ["map", "u"]] if len(plane) == 2 else [["x"], ["u"]])
        if len(plane) == 2:
            _draw_map(panels["map"], problem, plan, plane)
        times = problem.model.dt * (len(problem.history) + np.arange(len(plan.states)))
        held = np.vstack([plan.inputs, plan.inputs[-1:]])
        _draw_lines(panels["x"], times, plan.states, states, "default")
        _draw_lines(panels["u"], times, held, problem.model.inputs, "steps-post")
        panels["u"].set_xlabel("time")
        outcome = plan.reason[:110] if plan.robustness is None else f"robustness {round(plan.robustness, 8) + 0.0:.4g}"
        figure.suptitle(f"{plan.status.capitalize()}: {outcome}")
        save_picture(figure, path)


def _draw_lines(axes: Axes, times: np.ndarray, values: np.ndarray, names: tuple[str, ...], style: str) -> None:
    lines = [axes.plot(times, column, drawstyle=style, linewidth=1.4)[0] for column in values.T]
    axes.legend(lines, names, ncols=8, loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize=9)


def _draw_map(axes: Axes, problem: Problem, plan: Plan, plane: list[str]) -> None:
    columns = [problem.names.index(name) for name in plane]
    path = np.vstack([problem.history[:, columns], problem.initial[columns], plan.states[1:, columns]])
    room = 0.3 * max(np.ptp(path, axis=0).max(), 3.0)
    low, high = problem.lower[columns], problem.upper[columns]
    low, high = np.where(low > -1e6, low, path.min(0) - room), np.where(high < 1e6, high, path.max(0) + room)
    high = np.where(high > low, high, low + room)
    for name, region, wanted in dict.fromkeys(_regions(problem.formula, True, (*plane, *problem.known))):
        _draw_region(axes, problem, name, region, _REACH if wanted else _AVOID, (low, high))
    axes.plot(*path.T, ".-", color=_INK, linewidth=1.2)
    axes.plot(*problem.initial[columns], "o", color=_INK, markerfacecolor="white", markersize=8, clip_on=False)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xlabel=plane[0], ylabel=plane[1])
    axes.set_title("blue: reach or stay in; orange: avoid; ring: start", fontsize=9)
    if 0.2 < np.divide(*(high - low)) < 5:
        axes.set_aspect("equal")


def _draw_region(
    axes: Axes, problem: Problem, name: str, region: stl.Polytope, colour: str, box: tuple[np.ndarray, np.ndarray]
) -> None:
    """A region that moves is drawn at several times, and faintly at the later ones."""
    normals = np.array(region.normals)
    offsets = np.array(region.offsets) - np.stack(list(problem.known.values()), axis=1) @ normals[:, 2:].T
    moves = np.ptp(offsets, axis=0).any()
    for index, sample in enumerate(np.linspace(0, problem.samples - 1, _GHOSTS if moves else 1).astype(int)):
        points = corners(normals[:, :2], offsets[sample], *box)
        if len(points) > 2:
            axes.fill(*points.T, facecolor=colour, edgecolor=colour, alpha=0.1 if index else 0.35)
            x, y = points.mean(axis=0)
            axes.text(x, y, "" if index else name, ha="center", va="center", fontsize=7)


def _regions(formula: stl.Formula, wanted: bool, signals: tuple[str, ...]) -> Iterator[tuple[str, stl.Polytope, bool]]:
    """Each largest convex part over `signals`, with its name, and whether the formula wants the plan inside it."""
    name = formula.name if isinstance(formula, stl.Named) else ""
    if not isinstance(formula, stl.Not):
        for inside, shape in ((wanted, formula), (not wanted, stl.Not(formula))):
            try:
                region = stl.Polytope.of(shape, signals)
            except stl.NotLinearError:
                continue
            if len(region.offsets) > 1 and all(any(normal[:2]) for normal in region.normals):
                yield name, region, inside
                return
    for index, child in enumerate(formula.children):
        flips = isinstance(formula, stl.Not) or (isinstance(formula, stl.Implies) and index == 0)
        yield from _regions(child, wanted != flips, signals)
