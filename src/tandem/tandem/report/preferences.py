"""What learned weights say about a person, in words and in a plot."""

from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from tandem import stl
from tandem.preferences.importance import Importance
from tandem.preferences.layout import Group
from tandem.report.picture import save_picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PANELS, _NOTABLE = 8, 0.05
_SHARE, _WEIGHT = "#2a7fb8", "#d9622b"


def describe(importance: Importance) -> list[str]:
    """Sentences on the parts of the formula, and the moments, that decide this person's scores."""
    parts, moments = [], []
    for group in _notable(importance):
        if isinstance(group.operator, stl.Junction):
            parts.append(f"In {_brief(group.operator)}, the most important part first:")
            for part, share, weight in importance.parts(group):
                parts.append(f"  {_brief(part)} decides {share:.0%} of the scores (weight {weight:.3g})")
        elif group.size > 1:
            first, last = importance.moments(group)
            when = f"at t = {first:g}" if first == last else f"from t = {first:g} to {last:g}"
            moments.append(f"  {_title(group)}: mostly {when}{_clock(group)}")
    return parts + (["The moments that decide:", *moments] if moments else [])


def plot_importance(path: str | Path, importance: Importance) -> None:
    """Write a PNG, SVG or PDF: for each operator that decides scores, its weights and where the decisions fall."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    groups = _notable(importance)[:_PANELS] or list(importance.weights.layout.groups[:1])
    heights = [1.9 if group.step else 0.8 + 0.3 * min(group.size, 20) for group in groups]
    with rc_context({"text.parse_math": False, "axes.spines.top": False, "font.size": 9}):
        figure = Figure(figsize=(9, 0.5 + sum(heights)), layout="constrained")
        panels = figure.subplots(len(groups), squeeze=False, height_ratios=heights)[:, 0]
        for panel, group in zip(panels, groups, strict=True):
            (_draw_moments if group.step else _draw_parts)(panel, importance, group)
            panel.set_title(_title(group), loc="left", fontsize=9, fontweight="bold")
        figure.suptitle("What decides this person's scores")
        save_picture(figure, path)


def _draw_parts(axes: "Axes", importance: Importance, group: Group) -> None:
    parts = importance.parts(group)[:20][::-1]
    bars = axes.barh(range(len(parts)), [100 * share for _, share, _ in parts], color=_SHARE)
    axes.bar_label(bars, [f" weight {weight:.3g}" for _, _, weight in parts], color=_WEIGHT)
    axes.set_yticks(range(len(parts)), [_brief(part, 38) for part, _, _ in parts])
    axes.set(xlim=(0, 118), xticks=range(0, 101, 20), xlabel="% of scores decided")
    axes.spines["right"].set_visible(False)


def _draw_moments(axes: "Axes", importance: Importance, group: Group) -> None:
    axes.bar(group.times, 100 * importance.within(group), width=group.step or 1, color=_SHARE)
    axes.set_xlabel(f"t{_clock(group)}")
    axes.set_ylabel("% decided", color=_SHARE)
    twin = axes.twinx()
    twin.plot(group.times, importance.weights.of(group), color=_WEIGHT, marker="." if group.size < 30 else "")
    twin.set_ylim(bottom=0)
    twin.set_ylabel("weight", color=_WEIGHT)


def _notable(importance: Importance) -> list[Group]:
    return [group for group in importance.weights.layout.groups if importance.within(group).sum() >= _NOTABLE]


def _clock(group: Group) -> str:
    if isinstance(group.operator, stl.Junction) or not group.operator.interval.bounded:
        return ""
    return " before the moment it is checked" if group.operator.past else " after the moment it is checked"


def _title(group: Group) -> str:
    return _brief(group.operator) + (f", {group.side} side" if group.side else "")


def _brief(formula: stl.Formula, width: int = 80) -> str:
    return shorten(stl.text(formula, brief=True), width, placeholder=" ...")
