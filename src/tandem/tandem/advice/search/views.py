"""The spaces in which regions are sought: a position in some frame, or one or two other signals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np

from tandem.advice.traces import Array, Traces
from tandem.attempts import ROBOT, Task, frames


@dataclass(frozen=True, eq=False)
class View:
    """One to three signals and the box that bounds them. `scale` makes lengths along them comparable."""

    signals: tuple[str, ...]
    low: Array
    high: Array
    scale: Array

    @cached_property
    def centre(self) -> Array:
        """The search works from here, so that single precision is enough even for map coordinates."""
        return (self.low + self.high) / 2

    @cached_property
    def axes(self) -> Array:
        """The normals of a box's faces."""
        return np.concatenate([np.eye(len(self.signals)), -np.eye(len(self.signals))]) + 0.0

    @cached_property
    def directions(self) -> Array:
        """`axes`, then the diagonals between each two."""
        steps = [each for each in product((0, 1, -1), repeat=len(self.signals)) if np.count_nonzero(each) == 2]
        return np.concatenate([self.axes, self.normals(np.array(steps))]) if steps else self.axes

    def normals(self, scaled: Array) -> Array:
        """Unit normals (equation 3) in the signals' own units, with few digits, from directions in scaled units."""
        scaled = np.where(np.abs(scaled) < 0.03 * np.abs(scaled).max(axis=1, keepdims=True), 0.0, scaled)
        normals = scaled / self.scale
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        return np.array([[float(f"{each:.2g}") for each in normal] for normal in normals])

    def widths(self, normals: Array) -> Array:
        """What a scaled length of 1 along each normal measures in the signals' units."""
        return np.sqrt(((normals * self.scale) ** 2).sum(axis=-1))


def motion_views(traces: Traces, task: Task) -> list[View]:
    """The robot in the world's frame and in each object's; and its other signals."""
    groups = [_position(traces, task, ROBOT, frame) for frame in (None, *task.objects)]
    return _bounded(traces, [*groups, *_few(_others(traces, task, of_robot=True))], task)


def selection_views(traces: Traces, task: Task) -> list[View]:
    """Each object in the world's frame, then in each other object's; and the objects' other signals."""
    things = task.objects
    # Seen from either of two unturning frames, the other object gives the same regions, mirrored.
    pairs = [(body, frame) for body in things for frame in things if body != frame and things[frame].oriented]
    plain = sorted((name for name in things if not things[name].oriented), key=lambda name: things[name].moving)
    pairs += [(body, frame) for frame, body in combinations(plain, 2)]
    groups = [_position(traces, task, body, frame) for body, frame in [*product(things, [None]), *pairs]]
    return _bounded(traces, [*groups, *_few(_others(traces, task, of_robot=False))], task)


def robot_start_views(traces: Traces, task: Task) -> list[View]:
    """The robot's position in the world, if the attempts start in different places."""
    views = _bounded(traces, [_position(traces, task, ROBOT, None)], task)
    rows = np.arange(len(traces))
    return [v for v in views if (traces.points(v.signals, rows, slice(1))[:, 0].std(axis=1) > 0.02 * v.scale).any()]


def signal_views(traces: Traces, groups: Iterable[Sequence[str]]) -> list[View]:
    """A view for each group of signals, leaving out those that never change."""
    return _bounded(traces, groups, None)


def _position(traces: Traces, task: Task, body: str, frame: str | None) -> list[str]:
    axes = [axis for axis in task.axes if f"{body}.{axis}" in traces.attempts[0].signals]
    if frame and len(axes) < len(task.axes):
        return []
    return [str(frames.PoseSignal(body, frame, axis)) for axis in axes]


def _others(traces: Traces, task: Task, of_robot: bool) -> list[str]:
    """Signals of every attempt that are not poses. One named after another body (`door.open`) is the scene's."""
    shared = set.intersection(*map(set, {tuple(each.signals) for each in traces.attempts}))
    names = [name for name in traces.attempts[0].signals if name in shared and not frames.pose_signal(name)]
    return [name for name in names if (name.rpartition(".")[0] in ("", ROBOT)) == of_robot]


def _few(names: list[str]) -> list[Sequence[str]]:
    return list(combinations(names, 2)) if 2 <= len(names) <= 3 else [[name] for name in names]


def _bounded(traces: Traces, groups: Iterable[Sequence[str]], task: Task | None) -> list[View]:
    views = []
    for group in filter(None, groups):
        blocks = np.array_split(np.arange(len(traces)), 1 + len(traces) // 1000)
        ranges = [(each.min(axis=(1, 2)), each.max(axis=(1, 2))) for each in (traces.points(group, b) for b in blocks)]
        low, high = np.min(ranges, axis=(0, 1)), np.max(ranges, axis=(0, 1))
        positions = task is not None and all(map(frames.pose_signal, group))
        # A drone's height that wobbles by a centimetre says nothing beside metres of travel.
        varies = high - low > (0.01 * (high - low).max() if positions else 1e-12 * np.abs(high))
        if varies.any():
            low, high = low[varies], high[varies]
            scale = np.full(len(low), (high - low).max()) if positions else high - low
            names = tuple(name for name, keep in zip(group, varies, strict=True) if keep)
            views.append(View(names, low - 0.03 * scale, high + 0.03 * scale, scale))
    return list({view.signals: view for view in views}.values())
