"""A success rate with the counts behind it."""

import math
from dataclasses import dataclass

_Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations.


@dataclass(frozen=True)
class Evidence:
    """So many successes in so many attempts."""

    attempts: int
    successes: int

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(self.attempts + other.attempts, self.successes + other.successes)

    @property
    def rate(self) -> float | None:
        """The share that succeeded; None with no attempts."""
        return self.successes / self.attempts if self.attempts else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the rate."""
        wins, total = self.successes, self.attempts
        if not total:
            return 0.0, 1.0
        centre, half = wins + _Z**2 / 2, _Z * math.sqrt(wins * (total - wins) / total + _Z**2 / 4)
        return max(0.0, (centre - half) / (total + _Z**2)), min(1.0, (centre + half) / (total + _Z**2))

    @property
    def figures(self) -> dict[str, object]:
        """The counts, the rate and its interval, as files and JSON name them."""
        rate = None if self.rate is None else round(self.rate, 3)
        interval = tuple(round(end, 3) for end in self.interval)
        return {"attempts": self.attempts, "successes": self.successes, "success_rate": rate, "interval": interval}

    def __str__(self) -> str:
        if not self.attempts:
            return "no attempts"
        low, high = self.interval
        return f"{self.successes} of {self.attempts} succeeded: {self.rate:.0%} (95% interval {low:.0%} to {high:.0%})"
