"""The closed loop with Gurobi on every step, and with a goal that may be reached at any time. Takes many minutes."""

from collections.abc import Iterator

from benchmarks.measure import Row
from benchmarks.planning import loop_rows


def run(quick: bool) -> Iterator[Row]:
    """Opt-in."""
    yield from loop_rows(scenes=2 if quick else 20, stride=1)
    yield from loop_rows(scenes=1 if quick else 20, stride=10, opens=0.0)
