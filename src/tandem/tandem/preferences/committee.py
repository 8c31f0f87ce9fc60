"""The regularised fit: many plausible weightings, and the one among them that speaks best for all.

Minimising a penalty would leave each unimportant part of the formula on the very edge of deciding the score, and on
new traces it would. Draws from the posterior keep such parts well clear, and predict better.
"""

from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tandem.preferences.comparisons import Comparisons
from tandem.preferences.prior import Prior
from tandem.preferences.search import Search
from tandem.preferences.tree import Floats
from tandem.preferences.walk import GAP

STAKE = 2.2
"""The log-odds against a person giving an answer that is clearly contrary to their own taste."""
POOL = 20
"""Each member starts as the best of about this many draws from the prior."""
STRENGTHS = (1.0, 10.0, 0.1)
"""The strengths of regularisation that cross-validation tries; the first stays unless another does clearly better."""


@dataclass(frozen=True, eq=False)
class Committee:
    """Draws from the posterior: log-weights `v` (members, slots) and log |robustness| `scores` (members, traces)."""

    search: Search
    v: Floats
    scores: Floats

    @classmethod
    def of(
        cls, search: Search, answers: Comparisons, strength: float, members: int, stages: int, rng: np.random.Generator
    ) -> "Committee":
        """Population annealing: as the answers count for more, members that fit them replace those that do not."""
        prior = Prior(search.layout, strength)
        if not answers.total:
            v = prior.draw(members, rng)
            return cls(search, v, np.array([search.scores(each) for each in v]))
        pool = prior.draw(POOL * members, rng)
        v = pool[np.argsort([-search.honoured(each, answers) for each in pool], kind="stable")[:members]]
        # The n (n - 1) / 2 pairs of a ranking hold only about n answers' worth of evidence.
        stake = STAKE * min(1.0, len(np.union1d(answers.high, answers.low)) / len(answers.high))
        stakes = stake * np.geomspace(0.15, 1, stages)
        for now, then in pairwise(stakes):
            moved = [next(search.wander(each, answers, prior, now, rng)) for each in v]
            v, _, wrong = map(np.array, zip(*moved, strict=True))
            fitness = np.cumsum(np.exp((now - then) * (wrong - wrong.min())))
            v = v[np.searchsorted(fitness, (rng.random() + np.arange(members)) / members * fitness[-1])]
        drawn = [step for each in v for step in islice(search.wander(each, answers, prior, stake, rng), stages // 2)]
        return cls(search, np.array([step[0] for step in drawn]), np.array([step[1] for step in drawn]))

    def votes(self, high: np.ndarray, low: np.ndarray) -> Floats:
        """For each pair, the share of members that put trace `high` above trace `low`."""
        return sum((each[high] - each[low] >= GAP for each in self.scores), np.zeros(len(high))) / len(self.scores)

    def representative(self, answers: Comparisons) -> Floats:
        """The log-weights that agree most with the members' votes, made as smooth as they can be at no loss."""
        traces = np.union1d(answers.high, answers.low)
        traces = traces[:: len(traces) // 200 + 1]
        first, second = (each.ravel() for each in np.meshgrid(traces, traces))
        high, low = np.append(answers.high, first), np.append(answers.low, second)
        lead = self.votes(high, low) - self.votes(low, high)
        # The answers given count for as much as all the other pairs together.
        worth = lead * np.append(answers.count / answers.total, np.full(len(first), 1 / len(first)))

        def agreement(scores: Floats) -> float:
            return float(worth @ (scores[high] - scores[low] >= GAP))

        best = self.v[np.argmax([agreement(scores) for scores in self.scores])]
        most = agreement(self.search.scores(best))
        for group in self.search.layout.groups:
            for width in group.size / 2.0 ** np.arange(-1, 6) if group.step else ():
                trial = best.copy()
                trial[group.slots] = gaussian_filter1d(best[group.slots], width)
                if (found := agreement(self.search.scores(trial))) >= most - 1e-3:
                    best, most = trial, max(most, found)
                    break
        return best


def cross_validate(
    search: Search, answers: Comparisons, members: int, stages: int, rng: np.random.Generator
) -> dict[float, float]:
    """For each strength, the share of held-out answers that members honour. Empty if none can be held out."""
    folds = answers.folds()
    held_out = sum(answers[held].total for held in folds)
    found = dict.fromkeys(STRENGTHS if folds else (), 0.0)
    for strength in found:
        for held in folds:
            committee, test = Committee.of(search, answers[~held], strength, members, stages, rng), answers[held]
            found[strength] += float(test.count @ committee.votes(test.high, test.low)) / held_out
    return found
