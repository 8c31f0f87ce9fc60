"""The paper's baseline: the best of many weightings drawn at random."""

import numpy as np

from tandem.preferences.comparisons import Comparisons
from tandem.preferences.search import Search
from tandem.preferences.tree import Floats

RANGE = (0.01, 1.5)
"""The authors' code draws each weight uniformly from this range."""


def best_of_random(search: Search, answers: Comparisons, samples: int, rng: np.random.Generator) -> Floats:
    """The log-weights, of `samples` drawn, that honour the most answers."""
    drawn = (np.log(rng.uniform(*RANGE, search.layout.size)) for _ in range(samples))
    return max(drawn, key=lambda v: search.honoured(v, answers))
