"""A person's weights as the controller's way to choose among plans that are all safe and all follow the advice."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tandem.attempts import Task, frames
from tandem.attempts.task import ROBOT, Leg
from tandem.errors import TandemError
from tandem.preferences import Weights

Signals = Mapping[str, np.ndarray]
CRUISE = 0.7
"""The share of its top speed at which the robot is taken to go on to the goal, once a plan has ended."""


@dataclass(frozen=True)
class Preference:
    """Scores candidate plans by weighted robustness: `Controller(task, Preference(weights, task))`."""

    weights: Weights
    task: Task

    def __post_init__(self) -> None:
        try:
            frames.resolve_all(dict.fromkeys(self.task.signals, 0.0), self.weights.formula.signals)
        except TandemError as error:
            raise TandemError(f"the weights do not fit the task '{self.task.name}': {error}") from error

    def __call__(self, signals: Signals, t: np.ndarray) -> np.ndarray:
        """One score for each candidate, the higher the better. Signals are (candidates, samples), `t` is (samples,)."""
        if self._leg and len(t) > 1:
            signals, t = self._completed(signals, t, self._leg)
        used = frames.resolve_all(signals, self.weights.formula.signals)
        return self.weights.weighted(t).robustness(used, t=t)[..., 0]

    @cached_property
    def _leg(self) -> Leg | None:
        """The first leg whose goal the formula mentions."""
        poses = filter(None, map(frames.pose_signal, self.weights.formula.signals))
        bodies = {body.casefold() for pose in poses for body in (pose.body, pose.frame) if body}
        legs = map(self.task.leg, self.task.leg_names)
        return next((leg for leg in legs if leg.goal and leg.goal.casefold() in bodies), None)

    def _completed(self, signals: Signals, t: np.ndarray, leg: Leg) -> tuple[Signals, np.ndarray]:
        """Each plan, followed by a straight run to the goal until the leg's end.

        Weights are learned on whole attempts. A plan covers one period, so it would violate "eventually reach the
        goal", and that violation would decide every score whatever the person likes. Nothing is known of where
        obstacles will be by then, so they keep their distance.
        """
        later = np.arange(t[1] - t[0], leg.duration - t[-1], t[1] - t[0])
        way = np.array([signals[f"{leg.goal}.{a}"][:, -1:] - signals[f"{ROBOT}.{a}"][:, -1:] for a in self.task.axes])
        share = np.minimum(CRUISE * self.task.robot.max_speed * later / (np.linalg.norm(way, axis=0) + 1e-9), 1.0)
        carried = [ROBOT, *(name for name, each in self.task.objects.items() if each.moving and name != leg.goal)]
        moves = {f"{body}.{axis}": way[k] * share for body in carried for k, axis in enumerate(self.task.axes)}
        whole = {name: np.hstack([own, own[:, -1:] + moves.get(name, 0 * share)]) for name, own in signals.items()}
        return whole, np.append(t, t[-1] + later)
