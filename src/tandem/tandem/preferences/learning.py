"""Learning weights from pairs and rankings: regularised fit, exact search, then the MILP for a proof."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tandem import stl
from tandem.attempts import Attempt
from tandem.errors import TandemError
from tandem.preferences.committee import STRENGTHS, Committee, cross_validate
from tandem.preferences.comparisons import Comparisons
from tandem.preferences.feedback import Pair, locate, names_of
from tandem.preferences.problem import Problem
from tandem.preferences.reasons import explain
from tandem.preferences.result import Fit, Reason
from tandem.preferences.sampling import best_of_random
from tandem.preferences.search import Search
from tandem.preferences.settings import Settings
from tandem.preferences.tree import Floats
from tandem.preferences.weights import Weights

FEW_ANSWERS = 12
"""Fewer answers than this cannot be cross-validated, so as many as possible are honoured."""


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

    weights = Weights(problem.search.layout, np.exp(run.v))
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
        self.size = self.settings.effort * float(np.clip(len(self.answers.high) / 50, 1, 6))

    def solve(self) -> None:
        if not self.answers.total:
            return
        if self.settings.samples:
            self.v = best_of_random(self.search, self.answers, self.settings.samples, self.rng)
            return
        try:
            self._regularise()
            if not self.settings.regularisation:
                self._perfect()
        except KeyboardInterrupt:
            if not self.v.any():
                raise
            self.interrupted = True

    def _regularise(self) -> None:
        self.strength = self.settings.regularisation or STRENGTHS[0]
        self.v = self._representative()
        if self.settings.regularisation is None and self.answers.total >= FEW_ANSWERS and self._missing(self.v):
            self.validation = cross_validate(self.search, self.answers, max(2, round(2 * self.size)), 4, self.rng)
            best = max(self.validation, key=self.validation.__getitem__, default=self.strength)
            # Half a standard error of an accuracy near 85%, with one independent answer for each attempt.
            noise = 0.18 / np.sqrt(min(self.answers.total, len(self.search.forest.roots)))
            if best != self.strength and self.validation[best] > self.validation[self.strength] + noise:
                self.strength = best
                self.v = self._representative()

    def _representative(self) -> Floats:
        members, stages = max(2, round(8 * self.size)), 6 if self.size < 2 else 10
        committee = Committee.of(self.search, self.answers, self.strength, members, stages, self.rng)
        return committee.representative(self.answers)

    def _perfect(self) -> None:
        """Honour as many answers as possible. By default, keep that only if the answers prove to be consistent."""
        always = self.settings.regularisation == 0 or self.answers.total < FEW_ANSWERS
        self.strength *= not always
        v = self.v
        for strides in (30, 100, 400, 400)[: 4 if always else 2]:
            if self._missing(v) and (always or self._missing(v) <= 0.05 * self.answers.total + 1 or strides == 30):
                found = self.search.repair(v, self.answers, round(strides * self.size), self.rng)
                v = min(v, found, key=self._missing)
                self.v = v if always else self.v
        if self._missing(v) and self.settings.solves(self.search.forest):
            from tandem.preferences.milp import most_honoured

            found, bound = most_honoured(self.search.forest, self.answers, v, self.settings)
            v = min(v, found, key=self._missing)
            self.bound = max(int(min(self.bound, bound + 1e-5)), self.search.honoured(v, self.answers))
        if always or self.search.honoured(v, self.answers) == self.answers.total - self.answers.unavoidable:
            self.strength *= v is self.v
            self.v = v

    def _missing(self, v: Floats) -> int:
        return self.bound - self.search.honoured(v, self.answers)
