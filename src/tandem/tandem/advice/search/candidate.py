"""A primitive subformula while it is being fitted, and what it costs to state."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tandem.advice.primitive import Primitive
from tandem.advice.search.sample import GAIN, HIGH, LOW, SCORE, Sample, Single
from tandem.advice.search.views import View
from tandem.advice.traces import Array
from tandem.stl import Polytope

# In nats: how much more label entropy a formula must explain to earn a slanted face, or a nested operator.
OBLIQUE, NESTED = 2.5, 2.0


class Window(NamedTuple):
    """F[first, last] G[0, dwell], or G[first, last] F[0, dwell] if `always`; in indices of the grid."""

    always: int
    dwell: int
    first: int
    last: int


def is_template(window: Window, inside: bool) -> bool:
    """Equations (5) and (6): any of the four shapes leads into a region, but only G and G F keep out of one."""
    return inside or bool(window.always)


def face_price(sample: Sample) -> float:
    """What one more face costs, in nats: its direction, and a threshold as fine as the attempts allow."""
    return 1.0 + 0.5 * math.log(len(sample.rows)) + sample.thrift * len(sample.rows)


def slant_prices(normals: Array) -> Array:
    """What each face costs beyond one along an axis."""
    return OBLIQUE * np.maximum(np.count_nonzero(normals, axis=1) - 1, 0)


def plain_number(low: float, high: float) -> float:
    """The number with the fewest digits near the middle of a gap."""
    middle, slack = (low + high) / 2, (high - low) / 8
    digits = -math.floor(math.log10(slack)) - 2
    while abs(round(middle, digits) - middle) > slack:
        digits += 1
    return round(middle, digits) + 0.0


@dataclass(frozen=True, eq=False)
class Candidate:
    """The region normals · x < offsets of a view, to be entered (`inside`) or kept out of during a window.

    `gain` is the label entropy that it explains, in nats. `score` is the gain less the cost of stating the formula.
    """

    view: View
    normals: Array
    offsets: Array
    inside: bool
    window: Window
    gain: float = 0.0
    score: float = -math.inf

    @property
    def sign(self) -> int:
        """Turns a distance from the region into a channel, which is negative where the predicate holds."""
        return 1 if self.inside else -1

    def times(self, sample: Sample) -> tuple[slice, np.ndarray]:
        """The sample's times that the formula looks at, and its window among them."""
        always, dwell, first, last = self.window
        times = slice(first - sample.first, last + dwell + 1 - sample.first)
        return times, np.array([[always, dwell, 0, last - first]])

    def distances(self, sample: Sample, times: slice = slice(None)) -> Single:
        """(faces, times, attempts): how far outside each face, in scaled units."""
        view = self.view
        levels = (self.offsets - self.normals @ view.centre) / view.widths(self.normals)
        return sample.project(view, self.normals, times) - levels.astype(np.float32)[:, None, None]

    def channel(self, sample: Sample, times: slice = slice(None)) -> Single:
        """(1, times, attempts): the negated robustness of the predicate."""
        return self.sign * self.distances(sample, times).max(axis=0, keepdims=True)

    def robustness(self, sample: Sample) -> Single:
        """Equation (2) for each of the sample's attempts, in scaled units; huge where an early end decides it."""
        times, window = self.times(sample)
        return -sample.critical(self.channel(sample, times), window, times)[0, 0]

    def price(self, sample: Sample) -> float:
        """What it costs to state, in nats, beyond a half-space along an axis."""
        faces = (len(self.normals) - 1) * face_price(sample) + slant_prices(self.normals).sum()
        return float(faces + NESTED * bool(self.window.dwell))

    def reach(self) -> Array:
        """(1, 2): bounds on `channel` within the view's box."""
        view, widths = self.view, self.view.widths(self.normals)
        middle = (self.normals @ view.centre - self.offsets) / widths
        half = np.abs(self.normals) @ (view.high - view.low) / 2 / widths
        return np.sort(self.sign * np.array([[(middle - half).max(), (middle + half).max()]]))

    def at_cut(self, sample: Sample, cut: Array) -> "Candidate":
        """With every face moved alike, to the middle of a gap in `channel`, and with that cut's score."""
        offsets = self.offsets + self.sign * (cut[LOW] + cut[HIGH]) / 2 * self.view.widths(self.normals)
        return replace(self, offsets=offsets, gain=cut[GAIN], score=cut[SCORE] - self.price(sample))

    def scored(self, sample: Sample) -> "Candidate":
        """With the score of its best cut on a sample, and its faces where they are."""
        times, window = self.times(sample)
        cut = sample.cuts(self.channel(sample, times), window, self.reach(), times)[0, 0]
        return replace(self, gain=cut[GAIN], score=cut[SCORE] - self.price(sample))

    def with_face(self, index: int, normal: Array | None, offset: float = 0.0) -> "Candidate":
        """With one face replaced, added (at the index after the last) or, given no normal, removed."""
        normals, offsets = list(self.normals), list(self.offsets)
        normals[index : index + 1], offsets[index : index + 1] = ([], []) if normal is None else ([normal], [offset])
        return replace(self, normals=np.array(normals), offsets=np.array(offsets))

    def primitive(self, t: Array) -> Primitive:
        """In the times of the grid `t`."""
        always, dwell, first, last = self.window
        order = np.lexsort((*self.normals.T[::-1], *(self.normals == 0).T[::-1], slant_prices(self.normals)))
        region = Polytope(self.view.signals, tuple(self.normals[order]), tuple(self.offsets[order]))
        return Primitive(region, self.inside, bool(always), float(t[first]), float(t[last]), float(t[dwell]))
