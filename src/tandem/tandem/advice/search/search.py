"""Line 17 of Algorithm 1 and line 27 of Algorithm 2: the best primitive, from seeds by way of descent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tandem import stl
from tandem.advice.search.candidate import Candidate
from tandem.advice.search.cost import cost
from tandem.advice.search.descent import descend, move_faces
from tandem.advice.search.sample import Sample, information
from tandem.advice.search.seeds import seeds
from tandem.advice.search.views import View
from tandem.advice.traces import Mask, Rows, Traces

_AS_GOOD = 1.0  # Scores within so many nats of the best are a tie, which the paper's cost breaks.


@dataclass(frozen=True)
class Effort:
    """How hard to look: `knots` times and at most `samples` samples for the seeds, of which `starts` are improved.

    Seeds are found on at most `scanned` attempts and improved on `fitted`; the winner is placed on all.
    """

    knots: int = 7
    samples: int = 48
    starts: int = 4
    scanned: int = 300
    fitted: int = 1000


@dataclass(frozen=True, eq=False)
class Search:
    """Looks for primitives over some views, between two indices of the grid, in windows of `narrowest` steps or more.

    `prefixes` and `thrift` are as in `Sample`.
    """

    traces: Traces
    views: Sequence[View]
    span: tuple[int, int]
    narrowest: int = 0
    effort: Effort = Effort()
    prefixes: bool = True
    thrift: float = 0.0

    def sample(self, rows: Rows, labels: Mask) -> Sample:
        """The attempts at `rows` over this search's span; those with a true label should satisfy the formula."""
        ordered = np.concatenate([rows[labels], rows[~labels]])
        return Sample(self.traces, ordered, int(labels.sum()), *self.span, self.prefixes, self.thrift)

    def best(self, rows: Rows, labels: Mask, bar: float = -math.inf) -> Candidate | None:
        """The primitive that the attempts with a true label satisfy and the others violate, as nearly as any.

        None if there is none that scores `bar`.
        """
        if labels.all() or not labels.any() or self.span[1] < self.span[0] or information(labels, labels) < bar:
            return None
        whole, effort = self.sample(rows, labels), self.effort
        fitted = whole.at_most(effort.fitted)
        scanned = fitted.at_most(effort.scanned)
        stride = 1 + (self.span[1] - self.span[0]) // effort.samples
        found = [each for view in self.views for each in seeds(scanned, view, self.narrowest, effort.knots, stride)]
        # A box pays for faces that descent may drop, so some seeds go through on their gain alone.
        found = [each for each in found if each.gain > 0]
        by_score, by_gain = (sorted(found, key=key) for key in (lambda each: -each.score, lambda each: -each.gain))
        starts = list(dict.fromkeys(each for pair in zip(by_score, by_gain, strict=True) for each in pair))
        found = [descend(fitted, each, self.narrowest, 1) for each in starts[: effort.starts]]
        found = sorted(found, key=lambda each: -each.score)[: max(1, effort.starts // 2)]
        found = [_better(each, descend(fitted, each, self.narrowest, 5)) for each in found]
        if not found:
            return None
        top = max(each.score for each in found)
        best = min((each for each in found if each.score >= top - _AS_GOOD), key=lambda each: cost(fitted, each))
        best = best if fitted is whole else move_faces(whole, best)
        return best if best.gain > 0 and best.score >= bar else None

    def improve(self, candidate: Candidate, rows: Rows, labels: Mask) -> Candidate:
        """The candidate, fitted again to other attempts or labels."""
        if labels.all() or not labels.any():
            return replace(candidate, gain=0.0, score=-math.inf)
        whole = self.sample(rows, labels)
        fitted = whole.at_most(self.effort.fitted)
        candidate = descend(fitted, candidate, self.narrowest, 4)
        return candidate if fitted is whole else move_faces(whole, candidate)

    def formula(self, candidate: Candidate) -> stl.Formula:
        """The candidate as a formula."""
        return candidate.primitive(self.traces.t).formula

    def sides(self, candidate: Candidate, rows: Rows) -> tuple[Mask, Mask]:
        """Which attempts satisfy the candidate and which violate it, on their own samples."""
        if self.prefixes:
            return self.traces.verdicts(self.formula(candidate), rows)
        satisfied = self.traces.robustness(self.formula(candidate), rows) > 0
        return satisfied, ~satisfied


def _better(first: Candidate, second: Candidate) -> Candidate:
    return second if second.score > first.score else first
