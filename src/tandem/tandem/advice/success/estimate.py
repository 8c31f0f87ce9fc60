"""The chance of success in a scene after going by way of a point: a Gaussian process with a logistic link.

With s the scene (each body's start) and w the point, both in one frame, the log-odds have the kernel

    k = 1 + a(s, s') + k_w(w, w') (1 + b(s, s'))

where a and b are sums of one squared-exponential kernel for each body. The term a takes up how easy the scene was,
so that the point is not credited with it. The posterior is Laplace's approximation on inducing attempts, whose cost
is linear in the number of attempts. The frame and the length scale are those with the best evidence.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.special import expit, logsumexp

from tandem.advice.success.detours import Detours, Frame
from tandem.attempts import Task
from tandem.attempts.attempt import Array

SCALES = (0.2, 0.35, 0.6)
"""Length scales to choose from, as shares of the extent of the robot's travels."""
VARIANCES = (1.0, 4.0)
"""Prior variances of the log-odds for each term."""
GOAL_PRIOR = 3.0
"""Nats in favour of the goal's frame, which a few attempts cannot tell from the others."""
DRAWS = 64
_CHOOSING, _INDUCING = (600, 150), 400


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
    """The log-odds are k · w, with w = `whiten` @ (`mean` + noise whose precision has the Cholesky factor `root`)."""

    whiten: Array
    mean: Array
    root: Array
    evidence: float

    @classmethod
    def fit(cls, kernel: Kernel, with_points: bool = True) -> "Posterior":
        """Newton's method on the whitened features."""
        matrix = kernel.matrix(kernel.points if with_points else None, len(kernel.rows))
        values, vectors = np.linalg.eigh(matrix[: kernel.inducing])
        whiten = vectors[:, values > 1e-2] / np.sqrt(values[values > 1e-2])
        features, won = matrix @ whiten, kernel.detours.won[kernel.rows]
        mean = np.zeros(features.shape[1])
        for _ in range(30):
            chance = expit(features @ mean)
            weighted = features * np.sqrt(chance * (1 - chance))[:, None]
            root = cho_factor(weighted.T @ weighted + np.eye(len(mean)), lower=True)
            step = cho_solve(root, features.T @ (won - chance) - mean)
            mean += step
            if np.abs(step).max() < 1e-2:
                break
        misfit = np.logaddexp(0, np.where(won, -1, 1) * (features @ mean)).sum()
        return cls(whiten, mean, root[0], float(-misfit - mean @ mean / 2 - np.log(np.diag(root[0])).sum()))


class Estimate:
    """The fitted process. `support` is the log of the Bayes factor for the point having any effect at all."""

    def __init__(self, detours: Detours, task: Task, leg: str, rows: np.ndarray) -> None:
        """`rows` are all the attempts in a random order, so that any first few are a fair sample."""
        some = rows[: _CHOOSING[0]]
        priors = {name: GOAL_PRIOR * (name is not None and name == task.leg(leg).goal) for name in detours.frames}
        kernels = [
            Kernel(detours, frame, _shares(detours, frame, task), scale * detours.size, variance, some, inducing)
            for inducing in [min(len(some), _CHOOSING[1])]
            for frame, scale, variance in product(detours.frames.values(), SCALES, VARIANCES)
        ]
        prior = np.array([priors[each.frame.name] for each in kernels])
        full, null = (prior + [Posterior.fit(each, flag).evidence for each in kernels] for flag in (True, False))
        self.support = float(logsumexp(full) - logsumexp(null))
        best = kernels[int(np.argmax(full))]
        self.kernel = Kernel(detours, best.frame, best.shares, best.scale, best.variance, rows, len(rows[:_INDUCING]))
        posterior = Posterior.fit(self.kernel)
        noise = np.random.default_rng(0).standard_normal((len(posterior.mean), DRAWS // 2))
        spread = solve_triangular(posterior.root, np.hstack([noise, -noise]), lower=True, trans="T")
        self._weights = posterior.whiten @ (posterior.mean[:, None] + spread)

    def chances(self, points: Array, count: int) -> Array:
        """Posterior draws of the chance of success in the first `count` scenes, (count, DRAWS)."""
        return expit(self.kernel.matrix(points, count) @ self._weights)


def _shares(detours: Detours, frame: Frame, task: Task) -> dict[str, float]:
    """What moves decides more of an attempt than what stands still."""
    moving = {name for name, thing in task.objects.items() if thing.moving}
    weights = {body: 1.0 if body in moving else 0.25 for body in detours.scenes(frame)}
    return {body: weight / sum(weights.values()) for body, weight in weights.items()}
