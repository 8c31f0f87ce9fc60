"""Why a trace has its robustness and its verdict."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tandem.stl import evaluation, windows
from tandem.stl import formula as f
from tandem.stl.semantics import CUT, LOWER, UPPER, Semantics
from tandem.stl.trace import SignalError, Trace


@dataclass(frozen=True)
class Finding:
    """A subformula at a sample, whose `time` counts from the first sample, and its robustness there."""

    formula: f.Formula
    sample: int
    time: float
    robustness: float


@dataclass(frozen=True)
class Explanation:
    """The result at the first sample of one trace. Times count from that sample.

    `causes` leads from the whole formula down to what sets its robustness: a predicate, a constant or an empty
    window. `decided_at` is when the verdict became certain, and `evidence` the smallest subformula that was enough
    for that, with `evidence_holds` its truth value. `outline` lists each subformula with its depth, at the sample that
    matters most to its parent. `values` has each one's robustness at all the `times`, shape (n,).
    """

    robustness: float
    verdict: f.Verdict
    causes: tuple[Finding, ...]
    decided_at: float | None
    evidence: Finding | None
    evidence_holds: bool
    outline: tuple[tuple[int, Finding], ...]
    times: np.ndarray
    values: dict[f.Formula, np.ndarray]


def explain(
    formula: f.Formula, signals: f.Signals, dt: float | None = None, *, t: ArrayLike | None = None
) -> Explanation:
    """Evaluate one trace, and find the subformulas and times that decide the result."""
    trace = Trace.of(formula.signals, signals, dt, t).refuse_nan()
    if len(trace.shape) != 1:
        raise SignalError(f"an explanation is of one trace, not of a batch of shape {trace.shape}")
    times, semantics = trace.clock.elapsed()[0], Semantics(trace)

    def finding(node: f.Formula, sample: int) -> Finding:
        return Finding(node, sample, float(times[sample]), float(values[node][sample]) + 0.0)

    with evaluation.strict_arithmetic():
        values = {node: semantics.value(node)[0] for node in formula.walk() if isinstance(node, f.Formula)}
        causes = [finding(formula, 0)]
        while step := _decider(semantics, causes[-1].formula, causes[-1].sample, CUT):
            causes.append(finding(*step[:2]))
        outline = tuple((depth, finding(node, at)) for depth, node, at in _outline(semantics, formula, 0, 0))
        verdict = evaluation.verdict(formula, trace)
        decided_at, evidence, holds = None, None, False
        if verdict != f.Verdict.UNDECIDED:
            prefix = _deciding_prefix(formula, trace)
            node, sample, side = _evidence(formula, prefix, LOWER if verdict == f.Verdict.SATISFIED else UPPER)
            decided_at, evidence, holds = float(times[prefix.clock.n - 1]), finding(node, sample), side == LOWER
    return Explanation(
        causes[0].robustness, verdict, tuple(causes), decided_at, evidence, holds, outline, times, values
    )


def _outline(semantics: Semantics, node: f.Formula, sample: int, depth: int) -> Iterator[tuple[int, f.Formula, int]]:
    yield depth, node, sample
    samples = [sample] * len(node.children)
    if isinstance(node, f.Window | f.Span) and (reads := _reads(semantics, node, sample, CUT)):
        samples = reads[0]
    for child, at in zip(node.children, samples, strict=True):
        yield from _outline(semantics, child, at, depth + 1)


def _deciding_prefix(formula: f.Formula, trace: Trace) -> Trace:
    def decided(n: int) -> bool:
        return bool(evaluation.verdict(formula, trace.part(0, n)) != f.Verdict.UNDECIDED)

    enough = 1
    while not decided(enough):
        enough = min(2 * enough, trace.clock.n)
    return trace.part(0, bisect_left(range(enough), True, lo=enough // 2 or 1, key=decided))


def _evidence(node: f.Formula, prefix: Trace, side: int) -> tuple[f.Formula, int, int]:
    """Go down for as long as one operand at one sample is enough. `LOWER` means true, and `UPPER` false."""
    semantics, sample = Semantics(prefix, boolean=True), 0
    while not isinstance(node, f.Span | f.Named):
        universal = not isinstance(node, f.Implies) and getattr(node, "universal", side == UPPER)
        step = _decider(semantics, node, sample, side) if universal == (side == UPPER) else None
        if step is None:
            break
        node, sample, side = step
    return node, sample, side


def _decider(semantics: Semantics, node: f.Formula, sample: int, side: int) -> tuple[f.Formula, int, int] | None:
    """The operand, sample and side whose value the node takes at `sample`. Of equals, the first."""
    if isinstance(node, f.Window | f.Span):
        reads = _reads(semantics, node, sample, side)
        return reads and (node.children[reads[1]], reads[0][reads[1]], side)
    signs = [-1 if k == 0 and isinstance(node, f.Not | f.Implies) else 1 for k in range(len(node.children))]
    if not signs:
        return None
    scores = np.array(
        [s * semantics.value(each, s * side)[0, sample] for s, each in zip(signs, node.children, strict=True)]
    )
    if isinstance(node, f.Junction):
        scores *= np.array(node.weights or 1) * (-1 if node.universal else 1)
    best = int(scores.argmax())
    return node.children[best], sample, signs[best] * side


def _reads(semantics: Semantics, node: f.Window | f.Span, sample: int, side: int) -> tuple[list[int], int] | None:
    """The sample at which each operand matters most, and which operand decides. None if the window is empty."""
    clock, sign = semantics.trace.clock, -1 if node.universal else 1
    order = np.arange(clock.n)[:: -1 if node.past else 1]
    now = order[sample]
    start, stop = (edge[0, now] for edge in windows.edges(clock.mirrored() if node.past else clock, node.interval))
    if start >= stop:
        return None
    window = order[start:stop]
    places = np.arange(len(window)) if node.interval.bounded else window
    on_left, on_right = (node.weights or (None, None)) if isinstance(node, f.Span) else (None, node.weights)
    scores = sign * semantics.value(node.children[-1], side)[0, window] * np.take(on_right or [1], places, mode="clip")
    if isinstance(node, f.Window):
        return [int(window[scores.argmax()])], 0
    left = sign * semantics.value(node.left, side)[0, order[now:stop]]
    held = np.minimum.accumulate(np.r_[np.inf, left[:-1]])[start - now :] * np.take(on_left or [1], places, mode="clip")
    best = int(np.minimum(scores, held).argmax())
    weakest = now + left[: max(start - now + best, 1)].argmin()
    return [int(order[weakest]), int(window[best])], int(scores[best] <= held[best])
