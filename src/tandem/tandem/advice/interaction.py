"""Finding scenes in which a motion matters, when it seems not to matter over all of them.

If going left wins in half the scenes and going right in the rest, neither motion alone says anything about success,
and line 17 of Algorithm 1 has nothing to find. The product of a scene's and a motion's features does.
"""

import numpy as np

from tandem.advice.search.search import Search
from tandem.advice.traces import Array, Mask, Rows

_CHANCE = 3.3  # In standard deviations: chance alone usually makes one product this large.
_ATTEMPTS, _TIMES = 1000, 12


def telling_scenes(scene: Search, motion: Search, rows: Rows, labels: Mask) -> Mask | None:
    """Half of the attempts, split by the scene, where success depends on the motion otherwise than in the rest."""
    if not scene.views or not motion.views or motion.span[1] < motion.span[0]:
        return None
    scenes = _sides(scene, rows, slice(scene.span[1], scene.span[1] + 1))
    some = np.linspace(0, len(rows) - 1, min(len(rows), _ATTEMPTS)).astype(np.intp)
    first, last = motion.span
    motions = _sides(motion, rows[some], slice(first, last + 1, 1 + (last - first) // _TIMES))
    surprise = (labels[some] - labels[some].mean()) / (labels[some].std() or 1.0)
    strength = np.abs((scenes[:, some] * surprise) @ motions.T).max(axis=1) / np.sqrt(len(some))
    if strength.max() < _CHANCE:
        return None
    half = scenes[strength.argmax()] > 0
    return half if labels[half].sum() >= labels[~half].sum() else ~half


def _sides(search: Search, rows: Rows, times: slice) -> Array:
    """(features, attempts): on which side of the median each is, along each direction at each time; standardised."""
    along = [
        np.tensordot(view.directions, search.traces.points(view.signals, rows, times), 1).reshape(-1, len(rows))
        for view in search.views
    ]
    features = np.concatenate(along)
    sides = features > np.median(features, axis=1, keepdims=True)
    return (sides - sides.mean(axis=1, keepdims=True)) / np.maximum(sides.std(axis=1, keepdims=True), 0.1)
