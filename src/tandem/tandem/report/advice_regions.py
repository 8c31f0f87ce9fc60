"""A picture of one primitive's region, in its own frame, over the attempts."""

import base64
import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Rectangle

from tandem.advice.primitive import Primitive, corners
from tandem.advice.traces import Array
from tandem.attempts import ROBOT, Attempt, Box, Task
from tandem.stl import Polytope

SUCCESS, FAILURE, WANTED, SHUNNED, SCENERY = "#1769aa", "#e07b00", "#2e9e5b", "#c62f4b", "#59636e"
_PATHS, _POINTS = 90, 600
_PLANES: dict[int, list[tuple[int, ...]]] = {1: [(0,)], 2: [(0, 1)], 3: [(0, 1), (0, 2)]}
_STYLE: Any = {"font.size": 9, "text.parse_math": False, "text.usetex": False, "svg.hashsalt": "tandem"}


def picture(primitive: Primitive, attempts: Sequence[Attempt], task: Task, motion: bool) -> str | None:
    """An SVG data URI, or None for a region over more than three signals.

    A motion shows the attempts' paths, bold within its window; a selection shows where things were when it began.
    """
    if primitive.pose and attempts and any(f"{ROBOT}.{axis}" not in attempts[0].signals for axis in task.axes):
        # A robot on a rail has no second axis to draw.
        primitive = replace(primitive, region=Polytope.of(primitive.region.formula))
    signals = primitive.region.signals
    if len(signals) > 3:
        return None
    attempts = attempts[:: 1 + max(len(attempts) - 1, 0) // (_PATHS if motion else _POINTS)]
    paths = [np.stack([each.signal(name) for name in signals], axis=1) for each in attempts]
    low, high = _limits(primitive, paths, task)
    vertices = corners(primitive.region.normals, primitive.region.offsets, low, high)
    planes = _PLANES[len(signals)]
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(3.7 * len(planes), 3.5))
        figure.subplots_adjust(0.17 / len(planes), 0.14, 0.98, 0.98, wspace=0.25)
        for axes, plane in zip(figure.subplots(1, len(planes), squeeze=False)[0], planes, strict=True):
            if len(plane) == 1:
                _over_time(axes, primitive, vertices, attempts, paths)
                axes.set(ylim=(low[0], high[0]), xlabel="t (s)", ylabel=signals[0])
            else:
                x, y = plane
                _region(axes, primitive, vertices[:, plane])
                _attempts(axes, primitive, attempts, [path[:, plane] for path in paths], motion)
                if primitive.pose and plane == (0, 1):
                    _scenery(axes, primitive.pose[1], task)
                axes.set(xlim=(low[x], high[x]), ylim=(low[y], high[y]), xlabel=signals[x], ylabel=signals[y])
        figure.savefig(svg := io.BytesIO(), format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def _limits(primitive: Primitive, paths: list[Array], task: Task) -> tuple[Array, Array]:
    """A box round the attempts, the workspace or the frame's origin, and some of every face."""
    region, spans = primitive.region, task.workspace.spans
    normals, size = np.array(region.normals), len(region.signals)
    points = [extreme(path, axis=0) for path in paths for extreme in (np.min, np.max)]
    if primitive.pose and primitive.pose[1]:
        points += [np.full(size, -1.0), np.full(size, 1.0)]
    elif primitive.pose and set("xyz"[:size]) <= set(spans):
        points += list(np.array([spans[axis] for axis in "xyz"[:size]]).T)
    middle = np.mean(points, axis=0) if points else np.zeros(size)
    if not paths:
        feet = middle + normals * ((region.offsets - normals @ middle) / (normals**2).sum(axis=1))[:, None]
        points += [*(feet - 1), *(feet + 1)]
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    margin = np.where(high > low, 0.04 * (high - low), 1.0)
    return low - margin, high + margin


def _shading(primitive: Primitive) -> dict[str, Any]:
    colour = WANTED if primitive.inside else SHUNNED
    style = "-" if primitive.inside else "--"
    return {"facecolor": to_rgba(colour, 0.18), "edgecolor": colour, "linestyle": style, "linewidth": 2, "zorder": 2.5}


def _region(axes: Axes, primitive: Primitive, vertices: Array) -> None:
    if len(vertices) > 2:
        from scipy.spatial import ConvexHull

        outline = (
            vertices if len(primitive.region.signals) == 2 else vertices[ConvexHull(vertices, False, "QJ").vertices]
        )
        axes.add_patch(Polygon(outline, **_shading(primitive)))


def _attempts(axes: Axes, primitive: Primitive, attempts: Sequence[Attempt], paths: list[Array], motion: bool) -> None:
    end = primitive.end + primitive.dwell
    for succeeded, colour, marker in ((True, SUCCESS, "o"), (False, FAILURE, "x")):
        own = [(each.t, path) for each, path in zip(attempts, paths, strict=True) if each.succeeded == succeeded]
        if motion:
            whole = [path[:: 1 + len(path) // 80] for _, path in own]
            during = [path[(t >= primitive.start) & (t <= end)][:: 1 + len(path) // 160] for t, path in own]
            axes.add_collection(LineCollection(whole, colors=colour, linewidths=0.6, alpha=0.3))
            axes.add_collection(LineCollection(during, colors=colour, linewidths=1.1, alpha=0.7))
        moment = end if motion else primitive.start
        points = [path[np.searchsorted(t[:-1], moment)] for t, path in own if t[-1] >= primitive.start]
        x, y = np.reshape(points, (-1, 2)).T
        axes.scatter(x, y, s=9 if motion else 16, c=colour, marker=marker, linewidths=1)


def _over_time(
    axes: Axes, primitive: Primitive, vertices: Array, attempts: Sequence[Attempt], paths: list[Array]
) -> None:
    last = max((each.duration for each in attempts), default=1.5 * min(primitive.end + primitive.dwell, 60)) or 1.0
    if len(vertices):
        width = max(min(primitive.end + primitive.dwell, last) - primitive.start, last / 100)
        axes.add_patch(Rectangle((primitive.start, vertices.min()), width, np.ptp(vertices), **_shading(primitive)))
    lines = [np.c_[each.t, path][:: 1 + len(path) // 300] for each, path in zip(attempts, paths, strict=True)]
    colours = [SUCCESS if each.succeeded else FAILURE for each in attempts]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=0.7, alpha=0.5))
    axes.set_xlim(0, last)


def _scenery(axes: Axes, frame: str | None, task: Task) -> None:
    """What stays put in this frame: the workspace and its fixtures, or the object itself."""

    def draw(box: Box | None, fill: bool) -> None:
        if box and box.x and box.y:
            size = box.x[1] - box.x[0], box.y[1] - box.y[0]
            axes.add_patch(Rectangle((box.x[0], box.y[0]), *size, fill=fill, color=SCENERY, alpha=0.5, zorder=3))

    axes.set_aspect("equal")
    if frame in task.objects:
        draw(task.objects[frame].footprint, True)
        axes.add_patch(Circle((0, 0), max(task.objects[frame].radius, 0.05), color=SCENERY, zorder=3))
    elif frame is None:
        draw(task.workspace, False)
        for fixture in task.fixtures.values():
            draw(fixture.box, True)
            if fixture.position:
                axes.add_patch(Circle(fixture.position, max(fixture.radius, 0.05), color=SCENERY, zorder=3))
