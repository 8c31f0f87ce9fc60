"""The safety trials at their full size, which takes minutes."""

from collections.abc import Iterator

from benchmarks.measure import Row
from benchmarks.safety import trials


def run(quick: bool) -> Iterator[Row]:
    """10,000 episodes of steering at obstacles, and 2,000 scenes of each game."""
    return trials(*((100, 50) if quick else (10_000, 2000)))
