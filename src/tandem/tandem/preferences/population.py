"""Sequential Monte Carlo over a prior's traits: weightings that are selected by the answers, and varied."""

import numpy as np

from tandem.preferences.comparisons import Comparisons
from tandem.preferences.likelihood import Likelihood
from tandem.preferences.prior import Prior
from tandem.preferences.search import Search

MOVES = 4
"""How many changes each member tries at a time."""


class Population:
    """Draws from prior * likelihood ^ `trust`, as log-weights `v` (members, slots) with their `scores`."""

    def __init__(
        self, search: Search, answers: Comparisons, prior: Prior, members: int, rng: np.random.Generator
    ) -> None:
        self._groups, self._forest, self._prior, self._rng = search.layout.groups, search.forest, prior, rng
        self._likelihood = Likelihood(answers, len(search.forest.roots))
        self._traits = [rng.standard_normal((members, prior.traits(group))) for group in self._groups]
        self.v = np.hstack(list(map(prior.weights, self._groups, self._traits)))
        self.scores = self._forest.root_values(self.v)
        self._fit = self._likelihood(self.scores)
        self.trust = 0.0

    def select(self, members: int, fully: bool) -> None:
        """Trust the answers `fully`, or as much more as leaves half the `members` in effect, and resample to match."""
        if self.trust == 1:
            return
        rises = (1 - self.trust) * np.geomspace(1, 1e-3, 40)
        odds = np.exp(rises[:, None] * (self._fit - self._fit.max()))
        too_few = odds.sum(axis=1) ** 2 / np.square(odds).sum(axis=1) < members / 2
        k = 0 if fully else int(too_few[:-1].sum())
        self.trust = self.trust + rises[k] if k else 1.0
        total = np.cumsum(odds[k])
        kept = np.searchsorted(total, (self._rng.random() + np.arange(members)) / members * total[-1])
        self._traits = [each[kept] for each in self._traits]
        self.v, self.scores, self._fit = self.v[kept], self.scores[kept], self._fit[kept]

    def vary(self) -> None:
        """Metropolis steps of all sizes on some traits of one group. They keep the prior (Crank-Nicolson)."""
        rng, shares = self._rng, np.array([3 if group.step else 1 for group in self._groups])
        for index in rng.choice(len(shares), MOVES, p=shares / shares.sum()):
            group, traits = self._groups[index], self._traits[index]
            smallness, breadth = rng.random((2, len(traits), 1)) ** 2
            step = np.exp(-5 * smallness) * (rng.random(traits.shape) < breadth + 1 / min(traits.shape[1], 12))
            tried, v = np.sqrt(1 - step**2) * traits + step * rng.standard_normal(traits.shape), self.v.copy()
            v[:, group.first : group.slots.stop] = self._prior.weights(group, tried)
            scores = self._forest.root_values(v)
            fit = self._likelihood(scores)
            taken = self.trust * (fit - self._fit) > -rng.exponential(size=len(fit))
            for ours, new in ((traits, tried), (self.v, v), (self.scores, scores), (self._fit, fit)):
                ours[taken] = new[taken]
