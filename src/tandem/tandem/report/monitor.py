"""A picture of one trace against a formula: the signals, then each subformula's robustness."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import shorten

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tandem import stl
from tandem.report.picture import save_picture

_PANELS = 8
_HOLDS, _FAILS, _INK = "#2a7fb8", "#d9622b", "#222222"


def plot_explanation(path: str | Path, found: stl.Explanation, signals: Mapping[str, np.ndarray]) -> None:
    """Write a PNG, SVG or PDF. Of a large formula, the subformulas that set the robustness are drawn first."""
    marks = {each.formula: each for each in found.causes}
    chosen = set([*marks, *(node for node in found.values if node not in marks)][:_PANELS])
    nodes = [node for node in found.values if node in chosen]
    with rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure(figsize=(9, 2.6 + 1.25 * len(nodes)), layout="constrained")
        top, *panels = figure.subplots(1 + len(nodes), sharex=True, height_ratios=[1.8] + [1] * len(nodes))
        _draw_signals(top, found, signals)
        for panel, node in zip(panels, nodes, strict=True):
            _draw_robustness(panel, found.times, found.values[node], marks.get(node))
            panel.set_title(shorten(stl.text(node, brief=True), 110, placeholder=" ..."), loc="left", fontsize=9)
        panels[-1].set_xlabel("time since the first sample (dots: what sets the robustness; dashes: infinite)")
        figure.suptitle(f"{found.verdict.capitalize()}, with robustness {found.robustness:.4g}")
        save_picture(figure, path)


def _draw_signals(axes: Axes, found: stl.Explanation, signals: Mapping[str, np.ndarray]) -> None:
    lines = [axes.plot(found.times, values, linewidth=1.2)[0] for values in signals.values()]
    labels = list(signals)
    if found.decided_at is not None:
        lines.append(axes.axvline(found.decided_at, color=_INK, linestyle=":"))
        labels.append(f"{found.verdict} from here")
    if lines:
        axes.legend(lines, labels, ncols=5, loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize=9)


def _draw_robustness(axes: Axes, times: np.ndarray, values: np.ndarray, mark: stl.Finding | None) -> None:
    finite = np.isfinite(values)
    edge = 1.2 * float(np.abs(values[finite]).max(initial=0)) or 1.0
    shown = np.clip(values, -edge, edge)
    axes.axhline(0, color="grey", linewidth=0.6)
    axes.plot(times, np.where(finite, shown, np.nan), color=_INK, linewidth=1)
    axes.plot(times, np.where(finite, np.nan, shown), color=_INK, linewidth=1, linestyle="--")
    for sign, colour in ((1, _HOLDS), (-1, _FAILS)):
        axes.fill_between(times, sign * np.maximum(sign * shown, 0), color=colour, alpha=0.3, linewidth=0)
    if mark:
        axes.plot(mark.time, shown[mark.sample], "o", color=_INK, clip_on=False)
