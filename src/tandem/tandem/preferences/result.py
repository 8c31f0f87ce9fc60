"""What learning returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from tandem.preferences.feedback import Pair
from tandem.preferences.weights import Weights


class Reason(StrEnum):
    """Why an answer, or a demonstration, was not honoured."""

    UNSAFE = "unsafe"
    FIXED = "fixed"
    DOMINATED = "dominated"
    OUT_OF_RANGE = "out of range"
    CONTRADICTORY = "contradictory"
    CYCLIC = "cyclic"
    CONFLICTING = "conflicting"
    REGULARISED = "regularised"
    NOT_FOUND = "not found"


@dataclass(frozen=True)
class Unhonoured:
    """An answer that the weights go against, or the name of a demonstration that was left out, and why in words."""

    answer: Pair | str
    reason: Reason
    words: str

    def __str__(self) -> str:
        return f"{self.answer}: {self.words}"


@dataclass(frozen=True)
class Fit:
    """Learned weights, and how good they are.

    For answers, `objective` counts those honoured, as recomputed from the weights; a tie is wrong. For demonstrations
    it is their sum of log robustness, and `accuracy` is the share that satisfy the formula and so could be used.
    No allowed weights exceed `bound`. `validation` gives the held-out score of each regularisation that was tried.
    """

    weights: Weights
    accuracy: float
    objective: float
    bound: float
    regularisation: float
    unhonoured: tuple[Unhonoured, ...] = ()
    validation: Mapping[float, float] = field(default_factory=dict)
    interrupted: bool = False

    @property
    def optimal(self) -> bool:
        """Whether the objective is proved to be the best that weights within the limits can reach."""
        return self.objective >= self.bound - 1e-5
