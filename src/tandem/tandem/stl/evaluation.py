"""Robustness, its bounds and verdicts, for a whole trace or batch."""

from typing import Any

import numpy as np

from tandem.stl.formula import Formula, Verdict
from tandem.stl.semantics import CUT, LOWER, UPPER, Semantics
from tandem.stl.trace import Trace

# Up to this many values in all, the results of subformulas are kept in case they occur twice.
_REMEMBERED = 2_000_000
_VERDICTS = (Verdict.UNDECIDED, Verdict.SATISFIED, Verdict.VIOLATED)


def robustness(formula: Formula, trace: Trace) -> np.ndarray:
    """See `Formula.robustness`."""
    return trace.shaped(_evaluate(formula, trace, (CUT,))[0])


def bounds(formula: Formula, trace: Trace) -> tuple[np.ndarray, np.ndarray]:
    """See `Formula.bounds`."""
    lower, upper = _evaluate(formula, trace, (LOWER, UPPER))
    return trace.shaped(lower), trace.shaped(upper)


def verdict(formula: Formula, trace: Trace) -> Any:
    """See `Formula.verdict`."""
    lower, upper = _evaluate(formula, trace, (LOWER, UPPER), boolean=True)
    index = (lower[:, 0] > 0) + 2 * (upper[:, 0] < 0)
    return _VERDICTS[index[0]] if len(trace.shape) == 1 else np.array(_VERDICTS)[index].reshape(trace.shape[:-1])


def strict_arithmetic() -> np.errstate:
    """The context that `Semantics` runs in: arithmetic may reach infinity, but NaN is an error."""
    return np.errstate(invalid="raise", divide="ignore", over="ignore", under="ignore")


def _evaluate(formula: Formula, trace: Trace, sides: tuple[int, ...], boolean: bool = False) -> list[np.ndarray]:
    semantics = Semantics(trace, boolean, remember=trace.rows * trace.clock.n * formula.size <= _REMEMBERED)
    with strict_arithmetic():
        return [semantics.value(formula, side) + 0.0 for side in sides]
