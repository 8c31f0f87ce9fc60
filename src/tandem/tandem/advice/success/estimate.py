"""The chance of success in a scene after going by way of a point: a Gaussian process with a logistic link.

With s the scene (each body's start) and w the point, both in one frame, the log-odds have the kernel

    k = 1 + a(s, s') + k_w(w, w') (1 + b(s, s'))

where a and b are sums of one squared-exponential kernel for each body. The term a takes up how easy the scene was,
so that the point is not credited with it. The posterior is Laplace's approximation on inducing attempts, whose cost
is linear in the number of attempts. The frame and the length scale are those with the best evidence. The margins of
a rehearsal add a linear term, whose coefficients are expected to be positive.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.special import expit, logsumexp

from tandem.advice.success.detours import Detours, Frame
from tandem.advice.success.rehearsal import Rehearsal
from tandem.attempts import Task
from tandem.attempts.attempt import Array

SCALES = (0.15, 0.25, 0.5)
"""Length scales to choose from, as shares of the extent of the robot's travels."""
VARIANCES = (0.25, 1.5, 8.0)
"""Prior variances of the log-odds for each term."""
GOAL_PRIOR = 3.0
"""Nats in favour of the goal's frame, which a few attempts cannot tell from the others."""
BELIEF, DOUBT = 2.0, 2.0
"""The prior mean and standard deviation of the log-odds for each unit of a rehearsal's margin."""
RECOVERY = 0.3
"""The share of a leg's time that it can cost when the safety monitor has to avert a contact."""
DRAWS = 64
_CHOOSING, _INDUCING = (1000, 250), 600


def _similarity(first: Array, second: Array, scale: float) -> Array:
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.exp(squares * (-0.5 / scale**2))


@dataclass(frozen=True)
class Kernel:
    """The prior between the attempts `rows` and the first `inducing` of them. `shares` weigh the bodies."""

    detours: Detours
    frame: Frame
    shares: dict[str, float]
    scale: float
    variance: float
    rows: np.ndarray
    inducing: int

    @cached_property
    def scene(self) -> Array:
        """a(s, s') at unit variance, (rows, inducing)."""
        total, scenes = np.zeros((len(self.rows), self.inducing)), self.detours.scenes(self.frame)
        for body, share in self.shares.items():
            start = scenes[body][self.rows]
            total += share * _similarity(start, start[: self.inducing], self.scale)
        return total

    @cached_property
    def points(self) -> Array:
        """The turning points in the frame."""
        return self.frame.local(self.detours.points)[self.rows]

    def matrix(self, points: Array | None, count: int) -> Array:
        """k for the first `count` scenes, by way of one point or of one each. With None, the point has no effect."""
        scene = self.scene[:count]
        way = 0.0 if points is None else _similarity(points, self.points[: self.inducing], self.scale)
        return 1 + self.variance * (scene + way * (1 + scene))


@dataclass(frozen=True)
class Posterior:
    """The coefficients of k @ `whiten` and of the margins: their `mean`, and their precision's Cholesky factor."""

    whiten: Array
    mean: Array
    root: Array
    evidence: float

    @classmethod
    def fit(cls, kernel: Kernel, margins: Array, with_points: bool = True) -> "Posterior":
        """Newton's method on the whitened features. `margins` are (rows, 2), about their mean."""
        matrix = kernel.matrix(kernel.points if with_points else None, len(kernel.rows))
        values, vectors = np.linalg.eigh(matrix[: kernel.inducing])
        whiten = vectors[:, values > 1e-2] / np.sqrt(values[values > 1e-2])
        features, won = np.hstack([matrix @ whiten, DOUBT * margins]), kernel.detours.won[kernel.rows]
        expected = BELIEF * margins.sum(axis=1)
        mean = np.zeros(features.shape[1])
        for _ in range(30):
            chance = expit(expected + features @ mean)
            weighted = features * np.sqrt(chance * (1 - chance))[:, None]
            root = cho_factor(weighted.T @ weighted + np.eye(len(mean)), lower=True)
            step = cho_solve(root, features.T @ (won - chance) - mean)
            mean += step / max(1.0, np.abs(features @ step).max() / 4)
            if np.abs(step).max() < 1e-2:
                break
        misfit = np.logaddexp(0, np.where(won, -1, 1) * (expected + features @ mean)).sum()
        return cls(whiten, mean, root[0], float(-misfit - mean @ mean / 2 - np.log(np.diag(root[0])).sum()))


class Estimate:
    """The fitted process. `support` is the log of the Bayes factor for the point having any effect at all."""

    def __init__(self, detours: Detours, rehearsal: Rehearsal, task: Task, leg: str, rows: np.ndarray) -> None:
        """`rows` are all the attempts in a random order, so that any first few are a fair sample."""
        self._rehearsal = rehearsal
        margins = rehearsal.margins(rows, detours.points[None, rows], detours.times[None, rows]).clearances[0]
        self._usual = margins.mean(axis=0)
        margins, some = margins - self._usual, rows[: _CHOOSING[0]]
        kernels = [
            Kernel(detours, frame, _shares(detours, frame, task), scale * detours.size, variance, some, inducing)
            for inducing in [min(len(some), _CHOOSING[1])]
            for frame, scale, variance in product(detours.frames.values(), SCALES, VARIANCES)
        ]
        goal = task.leg(leg).goal
        prior = np.array([GOAL_PRIOR * (goal is not None and each.frame.name == goal) for each in kernels])
        full = prior + [Posterior.fit(each, margins[: len(some)]).evidence for each in kernels]
        null = prior + [Posterior.fit(each, 0 * margins[: len(some)], False).evidence for each in kernels]
        self.support = float(logsumexp(full) - logsumexp(null))
        self.kernel = replace(kernels[int(np.argmax(full))], rows=rows, inducing=len(rows[:_INDUCING]))
        posterior = Posterior.fit(self.kernel, margins)
        noise = np.random.default_rng(0).standard_normal((len(posterior.mean), DRAWS // 2))
        spread = solve_triangular(posterior.root, np.hstack([noise, -noise]), lower=True, trans="T")
        draws = posterior.mean[:, None] + spread
        self._weights, self._slopes = posterior.whiten @ draws[:-2], BELIEF + DOUBT * draws[-2:]

    def chances(self, points: Array, leaves: Array, count: int) -> Array:
        """Posterior draws of the chance of success in the first `count` scenes: (ways, count, DRAWS).

        Each way has a point for every attempt, (ways, attempts, axes) in the world frame, and a time to leave it.
        """
        kernel, rows = self.kernel, self.kernel.rows[:count]
        clearances, spare = self._rehearsal.margins(rows, points[:, rows], leaves[:, None])
        smooth = [kernel.matrix(kernel.frame.local(way)[rows], count) @ self._weights for way in points]
        odds = np.array(smooth) + (clearances - self._usual) @ self._slopes
        # Advice is followed with the safety monitor on, which turns a contact on the way into lost time.
        unhindered = expit(odds + (1 - clearances[..., :1]) * self._slopes[0].clip(0) * (clearances[..., :1] != 0))
        recovers = (spare / RECOVERY).clip(0, 1)[..., None]
        return (recovers * unhindered + (1 - recovers) * expit(odds)) * (spare > 0)[..., None]


def _shares(detours: Detours, frame: Frame, task: Task) -> dict[str, float]:
    """What moves decides more of an attempt than what stands still."""
    moving = {name for name, thing in task.objects.items() if thing.moving}
    weights = {body: 1.0 if body in moving else 0.25 for body in detours.scenes(frame)}
    return {body: weight / sum(weights.values()) for body, weight in weights.items()}
