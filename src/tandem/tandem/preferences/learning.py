"""Learning weights from pairs and rankings: regularised fit, exact search, then the MILP for a proof."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from tandem import stl
from tandem.attempts import Attempt
from tandem.errors import TandemError
from tandem.preferences.committee import STRENGTHS, Committee, cross_validate
from tandem.preferences.comparisons import Comparisons
from tandem.preferences.feedback import Pair, locate, names_of
from tandem.preferences.layout import LOG_LIMIT
from tandem.preferences.problem import Problem
from tandem.preferences.reasons import explain
from tandem.preferences.result import Fit, Reason
from tandem.preferences.sampling import best_of_random
from tandem.preferences.search import Search
from tandem.preferences.settings import SMALL, TINY, Settings
from tandem.preferences.tree import Floats
from tandem.preferences.weights import Weights

FEW_ANSWERS = 12
"""Fewer answers than this cannot be cross-validated: as many as possible are honoured, with weights close to 1."""
CAUTIOUS = 30.0
_STRIDES = (5, 30, 50, 100, 100, 200, 200, 200, 400, 400, 400)
SLIGHT = 0.1
"""To honour every one of a set of unrelated answers, the fit may reorder this share of pairs of attempts."""


def learn(
    formula: stl.Formula | str, attempts: Sequence[Attempt], pairs: Sequence[Pair], settings: Settings | None = None
) -> Fit:
    """Weights under which preferred attempts score higher. A violating attempt never outranks a satisfying one.

    Ctrl-C ends the search early, and returns the best weights so far as `interrupted`.
    """
    settings = settings or Settings()
    if not pairs:
        raise TandemError("there are no answers to learn from; at least one pair is needed")
    used, indices = np.unique(locate(pairs, attempts), return_inverse=True)
    indices, names = indices.reshape(-1, 2), names_of(attempts)
    problem = Problem.of(formula, [attempts[k] for k in used])
    run = _Run(problem.search, problem.comparisons(indices), settings)
    run.solve()

    weights = Weights(problem.search.layout, run.tidy())
    scores = weights.scores(problem.attempts)
    wrong = ~(scores[indices[:, 0]] > scores[indices[:, 1]])
    honoured, decided = int((~wrong).sum()), int((~wrong & ~problem.open(indices)).sum())
    bound = max(honoured, decided + run.bound)
    otherwise = Reason.CONFLICTING if honoured == bound else Reason.REGULARISED if run.strength else Reason.NOT_FOUND
    unhonoured = explain(problem, pairs, indices, [names[k] for k in used], wrong, otherwise)
    return Fit(
        weights, honoured / len(pairs), honoured, bound, run.strength, unhonoured, run.validation, run.interrupted
    )


@dataclass
class _Run:
    """The best log-weights so far for the open answers, and a bound on how many of those any weights honour."""

    search: Search
    answers: Comparisons
    settings: Settings
    strength: float = 0.0
    validation: dict[float, float] = field(default_factory=dict)
    interrupted: bool = False

    def __post_init__(self) -> None:
        self.v = np.zeros(self.search.layout.size)
        self.bound = self.answers.total - self.answers.unavoidable
        self.rng = np.random.default_rng(self.settings.seed)
        # A ranking's many pairs make a more rugged landscape than a few dozen answers do.
        self.rugged = float(np.clip(len(self.answers.high) / 50, 1, 6))
        self.size = self.settings.effort * self.rugged

    def solve(self) -> None:
        if not self.answers.total:
            return
        if self.settings.samples:
            self.v = best_of_random(self.search, self.answers, self.settings.samples, self.rng)
            return
        try:
            self._fit()
        except KeyboardInterrupt:
            if not self.v.any():
                raise
            self.interrupted = True

    def tidy(self) -> Floats:
        """The weights, as short to read as they can be without losing an answer."""
        honoured, v = self.search.honoured(self.v, self.answers), self.v.copy()
        # The outermost operator's level scales every score alike.
        groups = self.search.layout.groups
        root = slice(groups[1 if groups[0].side else 0].slots.stop)
        v[root] -= np.clip(v[root].mean(), v[root].max() - LOG_LIMIT, v[root].min() + LOG_LIMIT)
        few = self.answers.total < FEW_ANSWERS and not self.settings.samples
        for share, digits in product((0.0, 0.25, 0.5, 1.0) if few else (1.0,), (4, 8)):
            weights = np.array([float(f"{each:.{digits}g}") for each in np.exp(share * v)])
            if self.search.honoured(np.log(weights), self.answers) >= honoured:
                return weights
        return np.exp(self.v)

    def _fit(self) -> None:
        given, few = self.settings.regularisation, self.answers.total < FEW_ANSWERS
        self.strength = given or (CAUTIOUS if few else STRENGTHS[0])
        self.v = self._representative()
        if given:
            return
        if given == 0 or few:
            self.strength = 0.0
            for v in self._improvements(persist=True):
                self.v = v
            return
        *_, best = self._improvements(persist=False)
        if self.search.honoured(best, self.answers) == self.answers.total - self.answers.unavoidable:
            self.v, self.strength = best, self.strength * (best is self.v)
        else:
            self._cross_validate()

    def _representative(self) -> Floats:
        effort = self.size * np.sqrt(self.rugged)
        return Committee.of(self.search, self.answers, self.strength, effort, self.rng).representative(self.answers)

    def _cross_validate(self) -> None:
        self.validation = cross_validate(self.search, self.answers, self.size / 6, self.rng)
        best = max(self.validation, key=self.validation.__getitem__, default=self.strength)
        # The standard error of an accuracy near 85%, with at most one independent answer for each attempt.
        noise = 0.36 / np.sqrt(min(self.answers.total, len(self.search.forest.roots)))
        if best != self.strength and self.validation[best] > self.validation[self.strength] + noise:
            self.strength = best
            self.v = self._representative()

    def _improvements(self, persist: bool) -> Iterator[Floats]:
        """Log-weights that honour ever more answers, until the bound is reached or, unless it `persist`s, looks far."""
        search, v = self.search, self.v
        yield v
        # Where no answer checks another, even noise can often be honoured in full, by weights that predict nothing.
        free = persist or len(self.answers.high) >= len(search.forest.roots) or self.settings.solves(search.forest)
        for turn, strides in enumerate(_STRIDES if free else _STRIDES[:2]):
            if not self._missing(v) or (not persist and turn > 4 and self._missing(v) > 0.02 * self.answers.total):
                break
            start = np.zeros(len(v)) if turn % 3 != 1 and turn else v
            found = search.repair(start, self.answers, round(strides * self.size), self.rng, gently=not turn).best
            if free or self._change(found) <= SLIGHT:
                yield (v := min(v, found, key=self._missing))
        # With more than a couple of answers in doubt, a proof is in reach only on the very smallest problems.
        if self._missing(v) and self.settings.solves(search.forest, TINY if self._missing(v) > 2 else SMALL):
            from tandem.preferences.milp import most_honoured

            found, bound = most_honoured(search.forest, self.answers, v, self.settings)
            v = min(v, found, key=self._missing)
            self.bound = max(int(min(self.bound, bound + 1e-5)), search.honoured(v, self.answers))
            yield v

    def _missing(self, v: Floats) -> int:
        return self.bound - self.search.honoured(v, self.answers)

    def _change(self, v: Floats) -> float:
        """The share of all pairs of attempts that `v` orders otherwise than the regularised fit does."""
        old, new = (np.sign(np.subtract.outer(each, each)) for each in map(self.search.scores, (self.v, v)))
        return float((old != new).mean())
