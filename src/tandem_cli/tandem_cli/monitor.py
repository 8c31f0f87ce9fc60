"""`tandem monitor`: check one trace against a formula, and say why."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tandem.errors import TandemError
from tandem.files import TABLE
from tandem_cli import output
from tandem_cli.options import Json

if TYPE_CHECKING:
    from tandem import stl

_LISTED = 30


def command(
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help="For example 'G[0,2] (x > 0 -> F[0,1] y > 0)'.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with a column t and one for each signal.")],
    attempt: Annotated[str | None, typer.Option(metavar="ID", help="Which attempt, if the file has several.")] = None,
    leg: Annotated[str | None, typer.Option(metavar="NAME", help="Which leg, if the attempt has several.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="F.png", help="Draw the signals and each subformula.")] = None,
    as_json: Json = False,
) -> None:
    """Check a trace against a formula, and say why. Times count from the first sample."""
    from tandem import stl

    if TABLE.names(formula) and not TABLE.names(file):
        raise TandemError(f"{formula}: the formula comes first, and then the file")
    parsed = stl.parse(formula)
    t, signals = _read(file, parsed.signals, attempt, leg)
    try:
        found = stl.explain(parsed, signals, t=t)
    except stl.SignalError as error:
        raise TandemError(f"{file}: {error}") from None
    if plot:
        from tandem.report.monitor import plot_explanation

        plot_explanation(plot, found, signals)
    output.result(as_json, _values(found), _report(found))


def _read(file: Path, names: tuple[str, ...], attempt: str | None, leg: str | None) -> tuple[Any, dict[str, Any]]:
    from tandem.stl import read_trace

    if not any("@" in name for name in names):
        return read_trace(file, names, attempt, leg)
    from tandem.attempts import frames  # Slow to import, so only for signals in an object's frame.

    t, columns = read_trace(file, None, attempt, leg)
    try:
        return t, frames.resolve_all(columns, names)
    except TandemError as error:
        raise TandemError(f"{file}: {error}") from None


def _values(found: "stl.Explanation") -> dict[str, Any]:
    def finding(each: "stl.Finding") -> dict[str, Any]:
        return {"formula": _brief(each.formula), "time": each.time, "robustness": each.robustness}

    return {
        "robustness": found.robustness,
        "verdict": found.verdict,
        "decided_at": found.decided_at,
        "evidence": found.evidence and finding(found.evidence) | {"holds": found.evidence_holds},
        "causes": [finding(each) for each in found.causes],
        "subformulas": [finding(each) | {"depth": depth} for depth, each in found.outline],
    }


def _report(found: "stl.Explanation") -> str:
    from tandem import stl

    cause = found.causes[-1]
    empty = ", whose window holds no sample" if isinstance(cause.formula, stl.Window | stl.Span) else ""
    if found.evidence is None:
        why = f"the trace ends at t = {found.times[-1]:.9g}, and later samples could still decide it"
    else:
        truth = "holds" if found.evidence_holds else "fails"
        why = f"{_brief(found.evidence.formula, 70)} {truth} at t = {found.evidence.time:.9g}"
        why = f"certain from t = {found.decided_at:.9g}, because {why}"
    lines = [
        f"formula:    {stl.english(found.causes[0].formula, unit='')[:400]}",
        f"verdict:    {found.verdict}; {why}",
        f"robustness: {found.robustness:.6g}, set by {_brief(cause.formula, 70)} at t = {cause.time:.9g}{empty}",
    ]
    return "\n".join([*lines, "", _subformulas(found)])


def _subformulas(found: "stl.Explanation") -> str:
    """Each subformula's robustness, at the time at which its parent reads it. Stars mark the deciding path."""
    rows = [
        (
            "*" if each in found.causes else "",
            "  " * depth + _brief(each.formula, 70),
            f"{each.time:.9g}",
            f"{each.robustness:.6g}",
        )
        for depth, each in found.outline[:_LISTED]
    ]
    more = f"\n... and {len(found.outline) - _LISTED} more, which --json lists" if len(found.outline) > _LISTED else ""
    return output.table(("", "subformula", "at t", "robustness"), rows) + more


def _brief(formula: "stl.Formula", width: int | None = None) -> str:
    from tandem import stl

    shown = stl.text(formula, brief=True)
    return shown if width is None or len(shown) <= width else shown[: width - 3] + "..."
