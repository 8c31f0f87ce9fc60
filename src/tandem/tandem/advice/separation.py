"""A decision tree of primitives that tells two sets of attempts apart, as one formula (Algorithm 2, from line 19).

Greedy growth fixes each test before it knows the later ones. So each is then fitted again, to just the attempts
whose class depends on it, and dropped if the others have made it needless.
"""

from dataclasses import dataclass

import numpy as np

from tandem import stl
from tandem.advice.logic import negate
from tandem.advice.search.candidate import Candidate
from tandem.advice.search.search import Search
from tandem.advice.traces import Mask, Rows


@dataclass(frozen=True, eq=False)
class _Test:
    """`passed` says, for every attempt of the problem, whether it satisfies the candidate."""

    candidate: Candidate
    passed: Mask
    yes: "_Test | bool"
    no: "_Test | bool"


_Rule = _Test | bool


@dataclass(frozen=True, eq=False)
class _Problem:
    search: Search
    rows: Rows
    labels: Mask
    bar: float

    def grow(self, here: Mask, depth: int) -> _Rule:
        labels = self.labels[here]
        majority = bool(2 * labels.sum() > len(labels))
        best = self.search.best(self.rows[here], labels, self.bar) if depth else None
        if best is None:
            return majority
        passed, failed = self.search.sides(best, self.rows)
        if not (here & passed).any() or not (here & failed).any():
            return majority
        yes, no = self.grow(here & passed, depth - 1), self.grow(here & failed, depth - 1)
        return yes if yes is no else _Test(best, passed, yes, no)

    def refit(self, rule: _Rule, here: Mask) -> _Rule:
        if isinstance(rule, bool):
            return rule
        right_if_yes, right_if_no = (self.says(each) == self.labels for each in (rule.yes, rule.no))
        matters = here & (right_if_yes != right_if_no)
        should_pass = right_if_yes[matters]
        candidate, passed = rule.candidate, rule.passed
        errors = (passed[matters] != should_pass).sum()
        for other in self._rivals(candidate, self.rows[matters], should_pass):
            other_passed = self.search.sides(other, self.rows)[0]
            if (other_errors := (other_passed[matters] != should_pass).sum()) <= errors:
                candidate, passed, errors = other, other_passed, other_errors
        if errors >= min(should_pass.sum(), (~should_pass).sum()):
            return self.refit(rule.yes if 2 * should_pass.sum() >= len(should_pass) else rule.no, here)
        yes, no = self.refit(rule.yes, here & passed), self.refit(rule.no, here & ~passed)
        return yes if yes is no else _Test(candidate, passed, yes, no)

    def _rivals(self, candidate: Candidate, rows: Rows, labels: Mask) -> list[Candidate]:
        found = [self.search.improve(candidate, rows, labels), self.search.best(rows, labels)]
        return sorted((each for each in found if each and each.gain > 0), key=lambda each: each.score)[-1:]

    def says(self, rule: _Rule) -> Mask:
        if isinstance(rule, bool):
            return np.full(len(self.rows), rule)
        return np.where(rule.passed, self.says(rule.yes), self.says(rule.no))

    def formula(self, rule: _Rule) -> stl.Formula:
        """Lines 29 to 31, without the negation of a test where one of its sides is already settled."""
        if isinstance(rule, bool):
            return stl.Truth(rule)
        test, yes, no = self.search.formula(rule.candidate), self.formula(rule.yes), self.formula(rule.no)
        if rule.yes is True:
            return stl.any_of((test, no))
        if rule.no is True:
            return stl.any_of((negate(test), yes))
        return stl.any_of((stl.all_of((test, yes)), stl.all_of((negate(test), no))))


def separate(search: Search, rows: Rows, labels: Mask, bar: float, depth: int, refits: int = 1) -> stl.Formula:
    """A formula that the attempts with a true label satisfy, from at most `depth` tests in a row that score `bar`."""
    problem, everyone = _Problem(search, rows, labels, bar), np.ones(len(rows), bool)
    rule = problem.grow(everyone, depth)
    for _ in range(refits):
        if isinstance(rule, _Test) and not (isinstance(rule.yes, bool) and isinstance(rule.no, bool)):
            rule = problem.refit(rule, everyone)
    return problem.formula(rule)
