"""The regulariser: a Gaussian prior that keeps log-weights near zero and smooth in time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky_banded, solve_banded

from tandem.preferences.layout import LOG_LIMIT, Layout
from tandem.preferences.tree import Floats

LEVEL, DRIFT = 2.8, 3.0
"""At strength 1, the standard deviations of a log-weight, and of its change from one end of a window to the other."""


@dataclass(frozen=True, eq=False)
class Prior:
    """exp(-sum(size * v^2) - sum(roughness[1:] * diff(v)^2)). Both arrays end in a zero, for unweighted edges."""

    layout: Layout
    strength: float

    @cached_property
    def size(self) -> Floats:
        """The price of each log-weight's square. A temporal operator pays for its mean, whatever the sample rate."""
        shares = [np.full(group.size, 1 / group.size if group.step else 1.0) for group in self.layout.groups]
        return np.concatenate([*shares, [0.0]]) * self.strength**0.25 / (2 * LEVEL**2)

    @cached_property
    def roughness(self) -> Floats:
        """The price of the squared change from the slot before, within a temporal operator."""
        prices = [(np.arange(group.size) > 0) * group.size * bool(group.step) for group in self.layout.groups]
        return np.concatenate([*prices, [0.0]]) * self.strength / (2 * DRIFT**2)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Log-weights of shape (count, slots), cut at the limits."""
        bands = 2 * np.array([-self.roughness[:-1], self.size[:-1] + self.roughness[:-1] + self.roughness[1:]])
        drawn = solve_banded((0, 1), cholesky_banded(bands), rng.standard_normal((self.layout.size, count)))
        return np.ascontiguousarray(drawn.T.clip(-LOG_LIMIT, LOG_LIMIT))
