"""The paper's cost (equations 9 to 11), and the choice of how tight a region to advise."""

import math
from dataclasses import replace

import numpy as np

from tandem.advice.primitive import corners
from tandem.advice.search.candidate import Candidate, plain_number
from tandem.advice.search.descent import face_channels
from tandem.advice.search.sample import Sample
from tandem.advice.search.sweep import FAR
from tandem.advice.traces import Array, Mask

LAMBDAS = (0.0, 0.25, 1.0, 4.0)
_GIVEN_UP = (0.05, 0.15)  # The shares of its successes that a tighter region may leave out.
_FOLDS = 3


def impurity(robustness: Array, undecided: Mask, labels: Mask, eta: float) -> float:
    """Equation (11), and equation (9) without its last term: Σ p MR + η |undecided|, with p from equation (7)."""
    weights = np.where(undecided, 0.0, np.abs(robustness))
    sides = [side for side in (~undecided & (robustness > 0), ~undecided & (robustness <= 0)) if side.any()]
    mixed = sum(weights[side].sum() * min(labels[side].mean(), 1 - labels[side].mean()) for side in sides)
    return float(mixed / (weights.sum() or 1.0) + eta * undecided.sum())


def spread(normals: Array, offsets: Array, low: Array, high: Array) -> float:
    """Equation (10), without its sign: the variance of the corners of the region within a box, scaled by the box."""
    vertices = corners(normals, offsets, low, high) / (high - low)
    return float(vertices.var(axis=0).sum()) if len(vertices) else 0.0


def cost(sample: Sample, candidate: Candidate, size_weight: float = 0.0) -> float:
    """Equation (9) with λ = `size_weight`. An undecided attempt costs as much as one that is misclassified."""
    robustness = candidate.robustness(sample).astype(float)
    mixed = impurity(robustness, np.abs(robustness) > FAR / 2, sample.labels, eta=1 / len(sample.rows))
    return mixed + size_weight * _size(candidate) if size_weight else mixed


def _size(candidate: Candidate) -> float:
    view = candidate.view
    return candidate.sign * spread(candidate.normals, candidate.offsets, view.low, view.high)


def tighten(sample: Sample, candidate: Candidate, size_weight: float | None = None) -> Candidate:
    """The region of least cost among ever smaller ones to enter, or ever larger ones to keep out of.

    With no λ given, it is the largest of `LAMBDAS` that classifies held-out attempts as well as any.
    """
    if size_weight is None:
        errors, fold = np.zeros(len(LAMBDAS)), np.arange(len(sample.rows)) % _FOLDS
        for held in range(_FOLDS if min(sample.wanted, len(sample.rows) - sample.wanted) >= _FOLDS else 0):
            test = sample.subset(fold == held)
            choices = _cheapest(sample.subset(fold != held), candidate, LAMBDAS)
            errors += [((each.robustness(test) > 0) != test.labels).sum() for each in choices]
        size_weight = LAMBDAS[np.flatnonzero(errors <= errors.min() + 0.002 * len(fold))[-1]] if fold.size > 9 else 0
    return _cheapest(sample, candidate, (size_weight,))[0]


def _cheapest(sample: Sample, candidate: Candidate, size_weights: tuple[float, ...]) -> list[Candidate]:
    family = [candidate, closed := _closed(sample, candidate) if candidate.inside else candidate]
    margins = np.sort(closed.robustness(sample)[: sample.wanted])
    margins = margins[(margins > 0) & (margins < FAR / 2)]
    for share in _GIVEN_UP if len(margins) > 3 else ():
        given_up = math.ceil(share * len(margins))
        if margins[given_up] > margins[given_up - 1]:
            moves = closed.sign * np.outer(closed.view.widths(closed.normals), margins[given_up - 1 : given_up + 1])
            offsets = [plain_number(*sorted(gap)) for gap in (closed.offsets[:, None] - moves).tolist()]
            family.append(replace(closed, offsets=np.array(offsets)))
    mixed, sizes = np.array([(cost(sample, each), _size(each)) for each in family]).T
    return [family[int((mixed + weight * sizes).argmin())] for weight in size_weights]


def _closed(sample: Sample, candidate: Candidate) -> Candidate:
    """With a face on each open side where the successes leave room, as far beyond them as they are spread out."""
    view, (times, window) = candidate.view, candidate.times(sample)
    for normal in view.axes:
        index = len(candidate.normals)
        needed = sample.critical(face_channels(sample, candidate, index, normal[None]), window, times)[0, 0]
        needed = needed[: sample.wanted][np.abs(needed[: sample.wanted]) < FAR / 2]
        vertices = corners(candidate.normals, candidate.offsets, view.low, view.high)
        if len(needed) and len(vertices) and not (candidate.normals == normal).all(axis=1).any():
            room = needed.max() - np.median(needed) + 0.02
            gap = (needed.max() + np.array([0, 2 * room])) * view.widths(normal) + normal @ view.centre
            if gap.mean() < (vertices @ normal).max() - 0.1 * view.widths(normal):
                candidate = candidate.with_face(index, normal, plain_number(*gap.tolist()))
    return candidate
