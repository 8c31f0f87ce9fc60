"""How weights are learned."""

import math
from dataclasses import dataclass

from tandem.errors import TandemError
from tandem.preferences.tree import Forest

TINY, SMALL = 400, 2000
"""With no time limit, only forests of up to so many edges go to the solver; on larger ones it proves nothing soon."""


@dataclass(frozen=True)
class Settings:
    """The defaults give the same weights on every run.

    `regularisation`: None chooses it by cross-validation, and 0 solves the paper's problem as it stands.
    `time_limit`: seconds for the MILP `solver` (any that Pyomo knows), whatever the problem's size; 0 skips it.
    `effort` scales the local search. With `samples`, the paper's random sampling replaces both.
    """

    regularisation: float | None = None
    time_limit: float | None = None
    solver: str = "highs"
    effort: float = 1.0
    samples: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("regularisation", "time_limit", "effort", "samples", "seed"):
            value = getattr(self, name)
            if value is not None and not 0 <= value < math.inf:
                raise TandemError(f"{name.replace('_', ' ')} must be a finite number of 0 or more, not {value}")
        if self.solver != "highs":
            from tandem.planning.backends import pyomo_solver

            pyomo_solver(self.solver)

    def solves(self, forest: Forest, edges: int = SMALL) -> bool:
        """Whether the MILP for this forest goes to the solver, which by default takes up to `edges`."""
        return len(forest.child) <= edges if self.time_limit is None else self.time_limit > 0
