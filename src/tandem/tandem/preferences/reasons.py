"""Why each answer that the weights go against was given up."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from tandem.preferences.comparisons import Comparisons
from tandem.preferences.feedback import Pair
from tandem.preferences.problem import Problem
from tandem.preferences.result import Reason, Unhonoured

_OTHERWISE = {
    Reason.CONFLICTING: "no weights honour it without giving up another answer",
    Reason.REGULARISED: "it looks like a slip: weights that honour more answers predicted held-out ones worse",
    Reason.NOT_FOUND: "no weights were found that honour it as well as the others; a longer search may find some",
}


def explain(
    problem: Problem,
    pairs: Sequence[Pair],
    indices: np.ndarray,
    names: Sequence[str],
    wrong: np.ndarray,
    otherwise: Reason,
) -> tuple[Unhonoured, ...]:
    """A reason for each of the `wrong` pairs, whose attempts are `indices` (pairs, 2) into `names` and the problem."""
    said = Comparisons.of(*indices.T)
    graph, is_open, sign = said.graph(said.count), problem.open(indices), problem.sign
    paths: dict[int, np.ndarray] = {}

    def cycle(preferred: int, other: int) -> list[int]:
        """The shortest chain of answers from `other` down to `preferred`, if there is one."""
        if other not in paths:
            paths[other] = breadth_first_order(graph, other)[1]
        chain = [preferred]
        while paths[other][chain[-1]] >= 0:
            chain.append(paths[other][chain[-1]])
        return chain[::-1]

    def why(row: int) -> tuple[Reason, str]:
        preferred, other = indices[row]
        ours, theirs, loop = names[preferred], names[other], cycle(preferred, other)
        if sign[preferred] < 0 <= sign[other]:
            return Reason.UNSAFE, f"{ours} violates the formula and {theirs} does not; that is never learned"
        if len(loop) == 2:
            return Reason.CONTRADICTORY, f"another answer contradicts it, and prefers {theirs}"
        if len(loop) > 2:
            return Reason.CYCLIC, f"the answers form a cycle: {' over '.join(names[k] for k in (preferred, *loop))}"
        if is_open[row]:
            return otherwise, _OTHERWISE[otherwise]
        if abs(sign[preferred]) != 1 or abs(sign[other]) != 1:
            fixed = preferred if abs(sign[preferred]) != 1 else other
            return (
                Reason.FIXED,
                f"the robustness of {names[fixed]} is {problem.robustness[fixed] + 0:g} under any weights",
            )
        if problem.dominated(preferred, other):
            return Reason.DOMINATED, f"{theirs} is at least as good in every part of the formula at every moment"
        return Reason.OUT_OF_RANGE, f"{theirs} is so much more robust that no weights within the limits reverse it"

    return tuple(Unhonoured(pairs[row], *why(row)) for row in np.flatnonzero(wrong).tolist())
