"""Recorded attempts as a GIF, with the regions of the advice that applied to them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from tandem.attempts import ROBOT, Attempt, Task, conform
from tandem.autonomy.observation import Observation, Pose
from tandem.errors import TandemError
from tandem.files import atomic
from tandem_sim.game import Game
from tandem_sim.picture import AVOID, INK, REACH, Frame, Painter, Point
from tandem_sim.scenery import beside
from tandem_sim.simulation import PERIOD

if TYPE_CHECKING:
    from tandem.advice import AdviceSet
    from tandem.stl import Formula

FRAME_MS, LAST_FRAME_MS = 50, 2000
BANNERS = {"success": REACH, "collision": AVOID, "timeout": AVOID, "failure": AVOID}


@dataclass(frozen=True)
class Take:
    """One panel: the legs of an attempt in order. A simulated attempt also has its `outcome` and `drivers`."""

    title: str
    legs: Sequence[Attempt]
    advice: AdviceSet | None = None
    outcome: str = ""
    drivers: Sequence[str] = ()


def animate(path: str | Path, game: Game, takes: Sequence[Take], width: int = 420, speed: float = 2.0) -> int:
    """Write the takes side by side, each `width` pixels wide, at `speed` times real time. Returns the frame count."""
    if Path(path).suffix.lower() != ".gif":
        raise TandemError(f"{path}: an animation is written as a GIF, so its name must end in .gif")
    if not 0 < speed < math.inf:
        raise TandemError(f"the speed is {speed}; it must be a number above 0")
    panels = [[np.asarray(image) for image in _panel(game, take, width, speed * FRAME_MS / 1000)] for take in takes]
    rows = [np.hstack([each[min(k, len(each) - 1)] for each in panels]) for k in range(max(map(len, panels)))]
    # With one palette for all frames, whatever stands still is stored once.
    sample = np.vstack([*rows[:: max(1, len(rows) // 6)], rows[-1]])
    palette = Image.fromarray(sample).quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (Image.fromarray(row).quantize(palette=palette, dither=Image.Dither.NONE) for row in rows)
    durations = [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
    with atomic(path) as scratch:
        first.save(scratch, "GIF", save_all=True, append_images=rest, duration=durations if rest else 0, loop=0)
    return len(rows)


def _panel(game: Game, take: Take, width: int, interval: float) -> Iterator[Image.Image]:
    legs, selector = conform(take.legs, game.task), None
    if take.advice is not None:
        from tandem.autonomy.selector import Selector

        selector = Selector(take.advice)
    start = next(_observations(legs[0], game.task))
    painter = Painter(game, game.rules().scenery(start.objects), width)
    trails: dict[str, list[Pose]] = {name: [] for name in (*game.task.objects, ROBOT)}
    begun = due = 0.0
    for leg in legs:
        if selector:
            selector.start(0.0, leg.leg)
        for now in _observations(leg, game.task):
            motion, t = selector.step(now).motion if selector else None, begun + now.t
            for name, trail in trails.items():
                trail.append(now.robot if name == ROBOT else now.objects[name])
            while t >= due - 1e-6:
                due += interval
                driver = take.drivers[min(round(t / PERIOD), len(take.drivers) - 1)] if take.drivers else ""
                status = f"{driver} drives   {t:4.1f} s" if driver else f"{t:4.1f} s"
                regions = [] if motion is None else list(_regions(motion, now, game.task))
                yield painter.paint(Frame(trails, regions, take.title, status, None))
        begun += leg.duration
    outcome = take.outcome or {1: "success", -1: "failure", None: "end"}[legs[-1].label]
    yield painter.paint(Frame(trails, [], take.title, f"{begun:4.1f} s", (outcome, BANNERS.get(outcome, INK))))


def _observations(attempt: Attempt, task: Task) -> Iterator[Observation]:
    zeros = np.zeros_like(attempt.t)
    tracks = {
        body: np.column_stack([attempt.signals.get(f"{body}.{part}", zeros) for part in Pose._fields]).tolist()
        for body in (ROBOT, *task.objects)
    }
    for k, t in enumerate(attempt.t.tolist()):
        yield Observation(t, Pose(*tracks[ROBOT][k]), {name: Pose(*tracks[name][k]) for name in task.objects})


def _regions(motion: Formula, now: Observation, task: Task) -> Iterator[tuple[list[Point], str]]:
    """The outline and colour of each region whose time is not yet over, cut at the robot's height."""
    from tandem.advice.primitive import corners, primitives

    low, high = zip(task.workspace.spans["x"], task.workspace.spans["y"], strict=True)
    for primitive in primitives(motion):
        if primitive.pose is None or now.t > primitive.end + primitive.dwell:
            continue
        frame = now.objects[primitive.pose[1]] if primitive.pose[1] else Pose(0, 0)
        normals, offsets = np.asarray(primitive.region.normals), np.asarray(primitive.region.offsets)
        if normals.shape[1] == 3:
            offsets = offsets - normals[:, 2] * (now.robot.z - frame.z)
        turned = np.array([beside(Pose(0, 0, 0, frame.yaw), *normal[:2])[:2] for normal in normals])
        upright = turned.any(axis=1)
        outline = corners(turned[upright], (offsets + turned @ frame[:2])[upright], low, high)
        if len(outline) > 2:
            yield [(x, y) for x, y in outline], REACH if primitive.inside else AVOID
