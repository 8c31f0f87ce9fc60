"""A person's weights as the controller's way to choose among plans that are all safe and all follow the advice."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tandem.attempts import Task, frames
from tandem.errors import TandemError
from tandem.preferences import Weights


@dataclass(frozen=True)
class Preference:
    """Scores candidate plans by weighted robustness: `Controller(task, Preference(weights, task))`.

    Given the task, it checks at once that the formula uses only signals that a plan has.
    """

    weights: Weights
    task: Task | None = None

    def __post_init__(self) -> None:
        if self.task is None:
            return
        try:
            frames.resolve_all(dict.fromkeys(self.task.signals, 0.0), self.weights.formula.signals)
        except TandemError as error:
            raise TandemError(f"the weights do not fit the task '{self.task.name}': {error}") from error

    def __call__(self, signals: Mapping[str, np.ndarray], t: np.ndarray) -> np.ndarray:
        """One score for each candidate, the higher the better. Signals are (candidates, samples), `t` is (samples,)."""
        used = frames.resolve_all(signals, self.weights.formula.signals)
        return self.weights.weighted(t).robustness(used, t=t)[..., 0]
