"""Learning weights from demonstrations: the largest sum of log robustness, each operator's log-weights summing to 0."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tandem import stl
from tandem.attempts import Attempt
from tandem.errors import TandemError
from tandem.preferences.comparisons import FOLDS
from tandem.preferences.feedback import names_of
from tandem.preferences.layout import LOG_LIMIT, Layout
from tandem.preferences.problem import Problem
from tandem.preferences.pruning import deciding_slots
from tandem.preferences.result import Fit, Reason, Unhonoured
from tandem.preferences.sampling import RANGE
from tandem.preferences.settings import Settings
from tandem.preferences.tree import Floats, Forest
from tandem.preferences.weights import Weights

STRENGTHS = (0.0, 1.0, 4.0, 15.0)
"""Regularisation r holds the log-weights within LOG_LIMIT / (1 + r)."""


def learn_from_demonstrations(
    formula: stl.Formula | str, attempts: Sequence[Attempt], settings: Settings | None = None
) -> Fit:
    """Weights under which the attempts score highest. Any that violate the formula are reported and left out."""
    settings = settings or Settings()
    problem = Problem.of(formula, attempts)
    usable, layout = problem.sign == 1, problem.search.layout
    if not usable.any():
        raise TandemError(
            f"{attempts[0].source or 'data'}: no demonstration satisfies `{layout.formula}` with a positive, finite "
            "robustness, so there is nothing safe to learn"
        )
    forest = replace(problem.search.forest, roots=problem.search.forest.roots[usable])
    steps = max(1, round(300 * settings.effort))
    validation = _cross_validate(forest, layout, steps) if settings.regularisation is None else {}
    strength = max(validation, key=validation.__getitem__, default=settings.regularisation or 0.0)
    limit, bound, interrupted = LOG_LIMIT / (1 + strength), np.inf, False

    def total(v: Floats) -> float:
        return float(deciding_slots(forest, v)[0].sum())

    if settings.samples:
        rng = np.random.default_rng(settings.seed)
        drawn = (np.log(rng.uniform(*RANGE, layout.size)) for _ in range(settings.samples))
        v = max((_project(each, layout, limit) for each in drawn), key=total)
    else:
        v = _ascend(forest, layout, limit, 3 * steps)
        if settings.solves(forest):
            from tandem.preferences.milp import most_robust

            try:
                found, bound = most_robust(forest, layout, v, limit, settings)
                v = max(found, v, key=total)
            except KeyboardInterrupt:
                interrupted = True
    weights = Weights(layout, np.exp(v))
    objective = float(np.log(weights.scores(attempts)[usable]).sum())
    left_out = tuple(_left_out(*each) for each in zip(names_of(attempts), problem.robustness, strict=True))
    unused = tuple(each for each, used in zip(left_out, usable, strict=True) if not used)
    return Fit(
        weights, float(usable.mean()), objective, max(bound, objective), strength, unused, validation, interrupted
    )


def _left_out(name: str, robustness: float) -> Unhonoured:
    if robustness < 0:
        return Unhonoured(name, Reason.UNSAFE, "it violates the formula; that is never learned")
    return Unhonoured(name, Reason.FIXED, f"its robustness is {robustness + 0:g} under any weights")


def _cross_validate(forest: Forest, layout: Layout, steps: int) -> dict[float, float]:
    """For each strength, the mean log robustness of held-out demonstrations."""
    fold = np.arange(len(forest.roots)) % FOLDS
    found = dict.fromkeys(STRENGTHS if len(fold) >= 2 * FOLDS else (), 0.0)
    for strength in found:
        for k in range(FOLDS):
            v = _ascend(replace(forest, roots=forest.roots[fold != k]), layout, LOG_LIMIT / (1 + strength), steps)
            found[strength] += float(deciding_slots(forest, v)[0][fold == k].sum()) / len(fold)
    return found


def _ascend(forest: Forest, layout: Layout, limit: float, steps: int) -> Floats:
    """Projected subgradient ascent from weights of 1, with steps that shrink."""
    v = best = np.zeros(layout.size)
    most = -np.inf
    for length in np.geomspace(limit / 2, 1e-3, steps):
        scores, gradient = deciding_slots(forest, v)
        if scores.sum() > most:
            best, most = v, scores.sum()
        v = _project(v + length * gradient / max(gradient.max(), 1.0), layout, limit)
    return best


def _project(v: Floats, layout: Layout, limit: float) -> Floats:
    """The nearest log-weights within the limit that sum to zero in each group: a shift, then a cut."""
    parts = []
    for group in layout.groups:
        own = v[group.first : group.slots.stop]
        # The sum of the cut weights is piecewise linear in the shift, with a corner where each meets a limit.
        corners = np.append(-limit - own, limit - own)
        order = np.argsort(corners, kind="stable")
        slopes = np.cumsum(np.where(order < group.size, 1, -1))[:-1]
        sums = np.append(0.0, np.cumsum(slopes * np.diff(corners[order]))) - limit * group.size
        parts.append(np.clip(own + np.interp(0.0, sums, corners[order]), -limit, limit))
    return np.concatenate(parts)
