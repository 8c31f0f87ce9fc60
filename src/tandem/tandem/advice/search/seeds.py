"""Starting points: every half-space and a few boxes, in every template, over coarse windows."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from tandem.advice.search.candidate import NESTED, Candidate, Window, face_price, slant_prices
from tandem.advice.search.sample import SCORE, Sample, Single, Windows
from tandem.advice.search.views import View
from tandem.advice.traces import Array

_BOXES = 4  # For each view, so many boxes to enter and so many to keep out of.
_CELLS = {1: 16, 2: 8, 3: 5}  # Along each axis, by the number of axes.


def seeds(sample: Sample, view: View, narrowest: int, knots: int, stride: int) -> list[Candidate]:
    """The best F and the best G of each kind of region, looking at every `stride`-th sample."""
    times = slice(None, None, stride)
    windows = _windows((sample.last - sample.first) // stride, -(-narrowest // stride), knots)
    found: list[Candidate] = []

    def add(z: Single, bounds: Array, prices: Array, regions: list[tuple[Array, Array]], inside: bool) -> None:
        usable = windows if inside else windows[windows[:, 0] == 1]
        cuts = sample.cuts(z, usable, bounds, times)
        scores = cuts[..., SCORE] - prices[:, None] - NESTED * (usable[:, 1] > 0)
        for always in set(usable[:, 0]):
            best = np.where(usable[:, 0] == always, scores, -np.inf).argmax()
            channel, index = divmod(int(best), len(usable))
            _, dwell, first, last = (int(each) * stride for each in usable[index])
            last = sample.last - sample.first - dwell if last + dwell + stride > sample.last - sample.first else last
            window = Window(int(always), dwell, sample.first + first, sample.first + last)
            found.append(Candidate(view, *regions[channel], inside, window).at_cut(sample, cuts[channel, index]))

    normals = view.directions
    half = np.abs(normals) @ (view.high - view.low) / 2 / view.widths(normals)
    planes = [(normal[None], normal[None] @ view.centre) for normal in normals]
    add(sample.project(view, normals, times), np.c_[-half, half], slant_prices(normals), planes, True)

    points = sample.points(view)[:, times] / view.scale.astype(np.float32)[:, None, None]
    for inside, centres in zip((True, False), _telling_places(sample, points), strict=True):
        z = np.abs(points[0] - centres[:, 0, None, None])
        for axis in range(1, len(points)):
            np.maximum(z, np.abs(points[axis] - centres[:, axis, None, None]), out=z)
        boxes = [(view.axes, view.axes @ (view.centre + centre * view.scale)) for centre in centres]
        bounds = np.tile((0.0, 1.0) if inside else (-1.0, 0.0), (len(centres), 1))
        add(z if inside else -z, bounds, np.full(len(centres), face_price(sample)), boxes, inside)
    return found


@lru_cache(maxsize=256)
def _windows(last: int, narrowest: int, knots: int) -> Windows:
    """F and G between each two of `knots` times up to `last`, and F G and G F between coarser ones."""

    def spans(count: int) -> list[tuple[int, int]]:
        times = sorted({round(each) for each in np.linspace(0, last, count)})
        return [(a, b) for a, b in (*combinations(times, 2), (0, 0), (last, last)) if b - a >= min(narrowest, last)]

    windows = {(always, 0, *span) for always in (0, 1) for span in spans(knots)}
    for dwell in {last // 16, last // 6} - {0}:
        nested = [(a, b - dwell) for a, b in spans((knots + 2) // 3) if b - dwell - a >= max(narrowest, 1)]
        windows |= {(always, dwell, *span) for always in (0, 1) for span in nested if dwell >= narrowest}
    return np.array(sorted(windows), np.int64)


def _telling_places(sample: Sample, points: Single) -> tuple[Single, Single]:
    """The centres of the cells that wanted attempts visit most beyond their share, and those that the others do."""
    axes, times, count = points.shape
    side = _CELLS[axes]
    low = points.min(axis=(1, 2))
    size = np.maximum((points.max(axis=(1, 2)) - low) * (1.001 / side), np.float32(1e-9))
    cells = np.ravel_multi_index(
        ((points - low[:, None, None]) / size[:, None, None]).astype(np.intp), (side,) * axes, mode="clip"
    )
    visited = np.zeros((4, side**axes, count), np.float32)
    visited[(np.arange(times) * 3 // times)[:, None], cells, np.arange(count)] = 1
    visited[3] = visited.max(axis=0)
    visits = visited.sum(axis=2)
    excess = visited @ (sample.labels - sample.wanted / count) / np.sqrt(1 + visits * (1 - visits / count))
    chosen = np.argsort(-excess.max(axis=0))[:_BOXES], np.argsort(excess.min(axis=0))[:_BOXES]
    wanted, shunned = (low + size * (np.array(np.unravel_index(each, (side,) * axes)).T + 0.5) for each in chosen)
    return wanted.astype(np.float32), shunned.astype(np.float32)
