"""Improving a candidate one part at a time: its window and template, then each face."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np

from tandem.advice.search.candidate import (
    NESTED,
    Candidate,
    Window,
    face_price,
    is_template,
    plain_number,
    slant_prices,
)
from tandem.advice.search.sample import GAIN, HIGH, LOW, SCORE, Sample
from tandem.advice.search.sweep import FAR
from tandem.advice.search.views import View
from tandem.advice.traces import Array

_TURNS = np.radians([3, -3, 8, -8, 20, -20])
_SHIFTS = (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233)


def descend(sample: Sample, candidate: Candidate, narrowest: int, rounds: int) -> Candidate:
    """Repeat both steps until the score stops rising."""
    best = candidate
    for done in range(rounds):
        candidate = move_faces(sample, move_window(sample, candidate, narrowest))
        if done and candidate.score <= best.score + 0.05:
            break
        best = candidate
    return best


def move_window(sample: Sample, candidate: Candidate, narrowest: int) -> Candidate:
    """The best of the windows and templates near the candidate's, with the region grown or shrunk to suit."""
    windows = sorted(
        window
        for window in _neighbours(candidate.window, sample)
        if is_template(window, candidate.inside)
        and sample.first <= window.first <= window.last - narrowest
        and window.last + window.dwell <= sample.last
        and (window.dwell == 0 or (window.dwell >= max(narrowest, 1) and window.last > window.first))
    ) or [candidate.window]
    shifted = np.array(windows) - (0, 0, sample.first, sample.first)
    cuts = sample.cuts(candidate.channel(sample), shifted, candidate.reach())[0]
    # Between windows that the attempts cannot tell apart, the longer one claims less about timing.
    lengths = (shifted[:, 3] - shifted[:, 2]) / (1 + sample.last - sample.first)
    best = int((cuts[:, SCORE] - NESTED * (shifted[:, 1] > 0) + 0.5 * lengths).argmax())
    if cuts[best, GAIN] <= 0:
        return candidate
    return replace(candidate, window=windows[best]).at_cut(sample, cuts[best])


def _neighbours(window: Window, sample: Sample) -> set[Window]:
    always, dwell, first, last = window
    size = sample.last - sample.first
    shifts = [sign * each for each in _SHIFTS if each <= size for sign in (1, -1)]
    near = {Window(always, dwell, max(first + each, sample.first), last) for each in shifts}
    near |= {Window(always, dwell, first, min(last + each, sample.last - dwell)) for each in shifts}
    near |= {Window(always, dwell, first + each, last + each) for each in shifts[:8]}
    # A longer dwell is made up for at either end of the window, or at both.
    for each in shifts[:10] if dwell else ():
        ends = product((first, first - each), (last, last - each))
        near |= {Window(always, dwell + each, start, end) for start, end in ends}
    for other in {0, size // 16, size // 8, size // 4, (last - first) // 2}:
        for start, end in ((first, last + dwell), (max(first - other, sample.first), min(last + other, sample.last))):
            near |= {Window(kind, other, start, end - other) for kind in (0, 1)}
    return near | {window}


def move_faces(sample: Sample, candidate: Candidate) -> Candidate:
    """Turn, slide or drop each face in turn, then add one if it pays. Every face ends up in the middle of a gap."""
    view, price = candidate.view, face_price(sample)
    for index in reversed(range(len(candidate.normals))):
        normals = _turned(view, candidate.normals[index])
        bare, cuts = _face_cuts(sample, candidate, index, normals)
        best = int((cuts[:, SCORE] - slant_prices(normals)).argmax())
        if len(candidate.normals) > 1 and cuts[best, GAIN] - slant_prices(normals)[best] - price < bare:
            candidate = candidate.with_face(index, None)
        elif cuts[best, GAIN] > 0:
            candidate = _placed(candidate, index, normals[best], cuts[best])
    if (index := len(candidate.normals)) < (2, 8, 8)[len(view.signals) - 1]:
        bare, cuts = _face_cuts(sample, candidate, index, view.directions)
        best = int((cuts[:, SCORE] - slant_prices(view.directions)).argmax())
        if cuts[best, GAIN] - slant_prices(view.directions)[best] - price > bare:
            candidate = _placed(candidate, index, view.directions[best], cuts[best])
    return candidate.scored(sample)


def _turned(view: View, normal: Array) -> Array:
    """The normal, the nearest axis, and small turns in each plane."""
    scaled = normal * view.scale
    scaled /= np.linalg.norm(scaled)
    tried = [view.axes[int((view.axes @ scaled).argmax())]]
    for a, b in combinations(range(len(normal)), 2):
        turned = np.tile(scaled, (len(_TURNS), 1))
        turned[:, a] = np.cos(_TURNS) * scaled[a] - np.sin(_TURNS) * scaled[b]
        turned[:, b] = np.sin(_TURNS) * scaled[a] + np.cos(_TURNS) * scaled[b]
        tried.extend(turned if scaled[a] or scaled[b] else ())
    return np.concatenate([normal[None], view.normals(np.array(tried))])


def face_channels(sample: Sample, candidate: Candidate, index: int, normals: Array) -> np.ndarray:
    """A channel for each normal in place of face `index`, and a last one for no face there.

    A sample outside any other face is outside the region, wherever this one lies.
    """
    times, _ = candidate.times(sample)
    along = sample.project(candidate.view, candidate.sign * normals, times)
    z = np.concatenate([along, np.zeros_like(along[:1])])
    others = np.delete(candidate.distances(sample, times), slice(index, index + 1), axis=0)
    if len(others):
        z += (others.max(axis=0) >= 0) * np.float32(candidate.sign * FAR)
    return z


def _face_cuts(sample: Sample, candidate: Candidate, index: int, normals: Array) -> tuple[float, Array]:
    """The gain with no face at `index`, and the best cut for each normal there."""
    view, (times, window) = candidate.view, candidate.times(sample)
    half = np.append(np.abs(normals) @ (view.high - view.low) / 2 / view.widths(normals), 1.0)
    bounds = np.stack([-half, half], axis=1)
    cuts = sample.cuts(face_channels(sample, candidate, index, normals), window, bounds, times)[:, 0]
    return cuts[-1, GAIN], cuts[:-1]


def _placed(candidate: Candidate, index: int, normal: Array, cut: Array) -> Candidate:
    view = candidate.view
    gap = np.sort(candidate.sign * cut[[LOW, HIGH]]) * view.widths(normal) + normal @ view.centre
    return candidate.with_face(index, normal, plain_number(*gap.tolist()))
