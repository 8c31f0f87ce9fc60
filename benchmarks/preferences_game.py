"""Two simulated people with opposite tastes in `fetch`: how the robot drives for each. Takes several minutes."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from benchmarks.measure import Row
from tandem import advice
from tandem.attempts import Attempt
from tandem.preferences import Pair, Weights, learn
from tandem_sim import load_game, simulate

FORMULA = (
    "(far: G min(sqrt(robot@fast.x^2 + robot@fast.y^2) - 0.5, sqrt(robot@slow.x^2 + robot@slow.y^2) - 0.65) > 0)"
    " and (quick: F sqrt(robot@bottle.x^2 + robot@bottle.y^2) < 1.2)"
)


def clearance(attempt: Attempt) -> float:
    """The least gap to a chaser, in metres, during the first period, which is when advice usually drives."""
    gaps = (
        np.hypot(attempt.signal(f"robot@{chaser}.x"), attempt.signal(f"robot@{chaser}.y")) - contact
        for chaser, contact in (("fast", 0.5), ("slow", 0.65))
    )
    return min(gap[attempt.t <= 8].min() for gap in gaps)


TASTES = {"keep far away": clearance, "be quick": lambda attempt: -attempt.duration}


def weights_for(taste: Callable[[Attempt], float], successes: Sequence[Attempt]) -> Weights:
    """Learned from 60 answers about random pairs."""
    rng = np.random.default_rng(0)
    shown = ([successes[k] for k in rng.choice(len(successes), 2, replace=False)] for _ in range(60))
    pairs = [Pair(*(each.id for each in sorted(both, key=taste, reverse=True))) for both in shown]
    return learn(FORMULA, successes, pairs).weights


def run(quick: bool) -> Iterator[Row]:
    game, scenes = load_game("fetch"), 100 if quick else 600
    recorded = [each.attempts[0] for each in simulate(game, 300, seed=1)]
    learned, successes = advice.learn(recorded, game.task), [each for each in recorded if each.succeeded][:60]
    plain = None
    for name, taste in {"unweighted": None, **TASTES}.items():
        weights = taste and weights_for(taste, successes)
        played = [each.attempts[0] for each in simulate(game, scenes, 3, "advice", learned, weights=weights)]
        found = np.array([(100 * a.succeeded, clearance(a), a.duration if a.succeeded else np.nan) for a in played])
        plain = found if plain is None else plain
        for k, (what, unit) in enumerate((("success", "%"), ("least gap", "m"), ("time to succeed", "seconds"))):
            change = (change := found[:, k] - plain[:, k])[~np.isnan(change)]
            note = f"{change.mean():+.3f} ± {change.std() / np.sqrt(len(change)):.3f} on the same {len(change)} scenes"
            yield Row(f"fetch, {name}: {what}", "Python", np.nanmean(found[:, k]), unit, note=note if taste else "")
