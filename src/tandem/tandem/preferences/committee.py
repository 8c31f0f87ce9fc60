"""The regularised fit: many plausible weightings, and the one among them that speaks best for all.

Minimising a penalty would leave each unimportant part of the formula on the very edge of deciding the score, and on
new traces it would. Draws from the posterior keep such parts well clear, and predict better.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tandem.preferences.comparisons import Comparisons
from tandem.preferences.population import Population
from tandem.preferences.prior import Prior
from tandem.preferences.search import Search
from tandem.preferences.tree import LANES, Floats
from tandem.preferences.walk import GAP

POOL, STAGES, SITTINGS = 24, 10, 4
"""At an effort of 1: the draws from the prior for each member, the stages of annealing, and how many are kept."""
TOLERANCE = 0.005
"""The agreement, about a share of the answers, that the regularised fit may give up to be smoother."""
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
        cls, search: Search, answers: Comparisons, strength: float, effort: float, rng: np.random.Generator
    ) -> "Committee":
        """Population annealing: as the answers count for more, members that fit them replace those that do not."""
        pool = LANES * (int(np.clip(POOL * effort, 1, POOL)) if answers.total else 2)
        people = Population(search, answers, Prior(search.balanced, strength), pool, rng)
        if not answers.total:
            return cls(search, people.v, people.scores)
        stages, drawn = max(2, round(STAGES * effort)), []
        for stage in range(stages):
            people.select(LANES, fully=stage >= stages // 2)
            people.vary()
            if stage >= max(stages // 2, stages - SITTINGS):
                drawn.append((people.v.copy(), people.scores.copy()))
        return cls(search, *map(np.vstack, zip(*drawn, strict=True)))

    def votes(self, high: np.ndarray, low: np.ndarray) -> Floats:
        """For each pair, the share of members that put trace `high` above trace `low`."""
        return sum((each[high] - each[low] >= GAP for each in self.scores), np.zeros(len(high))) / len(self.scores)

    def representative(self, answers: Comparisons) -> Floats:
        """The log-weights that agree most with the members' votes, made as smooth as they can be at little loss."""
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
                if (found := agreement(self.search.scores(trial))) >= most - TOLERANCE:
                    best, most = trial, max(most, found)
                    break
        return best


def cross_validate(search: Search, answers: Comparisons, effort: float, rng: np.random.Generator) -> dict[float, float]:
    """For each strength, the share of held-out answers that members honour. Empty if none can be held out."""
    folds = answers.folds()
    held_out = sum(answers[held].total for held in folds)
    found = dict.fromkeys(STRENGTHS if folds else (), 0.0)
    for strength in found:
        for held in folds:
            committee, test = Committee.of(search, answers[~held], strength, effort, rng), answers[held]
            found[strength] += float(test.count @ committee.votes(test.high, test.low)) / held_out
    return found
