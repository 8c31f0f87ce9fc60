"""The regulariser: what a person's weights are likely to look like, before any answer is known."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from tandem.preferences.layout import LOG_LIMIT, Group
from tandem.preferences.tree import Floats

LEVEL = 2.0
"""At strength 1, the standard deviation of an operand's log-weight, and of a temporal operator's mean one."""
WAVES = 4
"""A trend is a sum of this many cosines, the slowest that fit in the window."""
TREND, BUMP, JITTER = (0.7, 0.02, 4.0), (0.4, 0.02, 6.0), (0.15, 0.001, 2.0)
"""For each way in which log-weights vary over time: the chance that they do, and its least and greatest size."""
_SINGLE = 7


@dataclass(frozen=True, eq=False)
class Prior:
    """Log-weights as a function of standard normal numbers, called traits, so that a sampler needs no density.

    Over time they are a level, and perhaps a smooth trend, a bump at one moment and jitter. The size of each is itself
    a trait, since one signal varies by a hundredth between attempts and another a hundredfold.
    """

    centre: Floats
    strength: float

    @staticmethod
    def traits(group: Group) -> int:
        """How many traits a group has."""
        return group.size + (_SINGLE + WAVES if group.step else 0)

    def weights(self, group: Group, traits: Floats) -> Floats:
        """The group's log-weights (draws, slots) for traits (draws, traits), cut at the limits."""
        levels, shape = (traits[:, :1], self._shape(traits[:, 1:])) if group.step else (traits, 0.0)
        v = self.centre[group.first : group.slots.stop] + levels * LEVEL / self.strength**0.125 + shape
        return v.clip(-LOG_LIMIT, LOG_LIMIT)

    def _shape(self, traits: Floats) -> Floats:
        shares, height, waves, jitter = np.split(traits, [_SINGLE - 2, _SINGLE - 1, _SINGLE - 1 + WAVES], axis=1)
        trend, bump, rough, moment, narrowness = ndtr(shares).T[..., None]
        size, k = jitter.shape[1], np.arange(1, WAVES + 1)[:, None]
        x = (np.arange(size) + 0.5) / size
        away = np.square((x - moment) * 2 * size ** (narrowness**2))
        v = (_size(trend, *TREND) * waves) @ (np.cos(np.pi * k * x) / k)
        v += _size(bump, *BUMP) * height / (1 + away * away) + _size(rough, *JITTER) * jitter
        return v / np.sqrt(self.strength)


def _size(share: Floats, chance: float, least: float, most: float) -> Floats:
    """From `most` down to `least` as a uniform `share` rises to `chance`, and nothing beyond that."""
    return np.where(share < chance, most * (least / most) ** ((share / chance) ** 2), 0.0)
