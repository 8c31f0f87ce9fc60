"""The attempts that one search looks at, ready for the kernels."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tandem.advice.search.sweep import FAR, best_cuts, critical_values
from tandem.advice.search.views import View
from tandem.advice.traces import Array, Mask, Rows, Traces

Single = NDArray[np.float32]
Windows = NDArray[np.int64]
SCORE, GAIN, LOW, HIGH = range(4)


@dataclass(frozen=True, eq=False)
class Sample:
    """Attempts between two indices of the grid; the first `wanted` of `rows` should satisfy the formula.

    With `prefixes`, an attempt that ends undecided counts against the formula, as in equation (2). Without, windows
    are cut at an attempt's end, as robustness cuts them. `thrift` makes each face dearer by so many nats an attempt,
    so that plenty of data does not buy regions too intricate to read.
    """

    traces: Traces
    rows: Rows
    wanted: int
    first: int
    last: int
    prefixes: bool = True
    thrift: float = 0.0
    _points: dict[View, Single] = field(default_factory=dict, init=False)

    @property
    def labels(self) -> Mask:
        """Whether each of `rows` should satisfy the formula."""
        return np.arange(len(self.rows)) < self.wanted

    def subset(self, keep: Mask) -> "Sample":
        """The same search on some of the attempts."""
        return replace(self, rows=self.rows[keep], wanted=int(keep[: self.wanted].sum()))

    def at_most(self, count: int) -> "Sample":
        """A fixed random draw of about `count` attempts, in which the rarer label keeps up to half the places."""
        if len(self.rows) <= count:
            return self
        rarer = self.labels == (2 * self.wanted < len(self.rows))
        places = min(int(rarer.sum()), count // 2)
        keep, random = np.zeros(len(self.rows), bool), np.random.default_rng(0)
        keep[random.choice(np.flatnonzero(rarer), places, replace=False)] = True
        keep[random.choice(np.flatnonzero(~rarer), count - places, replace=False)] = True
        return self.subset(keep)

    def points(self, view: View) -> Single:
        """(signals, times, attempts), measured from the view's centre."""
        if view not in self._points:
            points = self.traces.points(view.signals, self.rows, slice(self.first, self.last + 1))
            self._points[view] = np.ascontiguousarray(points - view.centre[:, None, None], np.float32)
        return self._points[view]

    def project(self, view: View, normals: Array, times: slice = slice(None)) -> Single:
        """(normals, times, attempts): how far along each normal from the view's centre, in scaled units."""
        points = self.points(view)[:, times]
        weights = (normals / view.widths(normals)[:, None]).astype(np.float32)
        return (weights @ points.reshape(len(points), -1)).reshape(len(normals), *points.shape[1:])

    def critical(self, z: Single, windows: Windows, times: slice = slice(None)) -> Single:
        """(channels, windows, attempts): the thresholds above which each attempt satisfies each formula.

        `z` holds the sample's `times` and is overwritten. The windows count samples of `z`.
        """
        ended = self._ended[times] if self._ended is not None else None
        if ended is not None and self.prefixes:
            np.copyto(z, self._against, where=ended)
        values = np.empty((len(z), len(windows), len(self.rows)), np.float32)
        critical_values(z, windows, values)
        if ended is not None and not self.prefixes:
            np.copyto(values, np.where(windows[:, :1], -FAR, FAR), where=ended[windows[:, 2]], casting="same_kind")
        return values

    def cuts(self, z: Single, windows: Windows, bounds: Array, times: slice = slice(None)) -> Array:
        """(channels, windows, 4): the best threshold's SCORE and GAIN, and the LOW and HIGH end of its gap."""
        values = self.critical(z, windows, times)
        values[..., : self.wanted].sort()
        values[..., self.wanted :].sort()
        cuts = np.empty((len(z), len(windows), 4))
        best_cuts(values, self.wanted, np.ascontiguousarray(bounds, float), self._xlogx, cuts)
        return cuts

    @cached_property
    def _ended(self) -> Mask | None:
        ended = np.arange(self.first, self.last + 1)[:, None] >= self.traces.lengths[self.rows]
        return ended if ended.any() else None

    @cached_property
    def _against(self) -> Single:
        return np.where(self.labels, FAR, -FAR).astype(np.float32)

    @cached_property
    def _xlogx(self) -> Array:
        counts = np.arange(len(self.rows) + 1.0)
        return counts * np.log(np.maximum(counts, 1))


def information(labels: Mask, side: Mask) -> float:
    """The label entropy, in nats, that knowing `side` removes."""

    def entropy(part: Mask) -> float:
        return sum(-count * np.log(count / len(part)) for count in (part.sum(), (~part).sum()) if count)

    return float(entropy(labels) - entropy(labels[side]) - entropy(labels[~side]))
