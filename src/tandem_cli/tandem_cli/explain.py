"""`tandem explain`."""

from pathlib import Path
from typing import Annotated

import typer

from tandem_cli import output
from tandem_cli.options import AdviceFile, Json


def command(
    advice: AdviceFile,
    data: Annotated[list[Path] | None, typer.Argument(metavar="[DATA...]", help="Attempts to count and draw.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write a report with pictures to this file.")] = None,
    formulas: Annotated[bool, typer.Option("--formulas", help="Print each advice's formulas too.")] = False,
    as_json: Json = False,
) -> None:
    """Tell the advice in sentences and pictures, and what its last refinement changed."""
    from tandem.advice import read_advice
    from tandem.advice.assessment import recounted
    from tandem.advice.changes import changes
    from tandem.advice.words import in_order, summary
    from tandem.attempts import read_attempts
    from tandem.files import HTML, check_writable

    if html:
        check_writable(html, [advice, *(data or ())], HTML)
    told, attempts = read_advice(advice), read_attempts(data) if data else []
    told = recounted(told, attempts) if attempts else told
    changed = [each.words for each in changes(told)]
    blocks = [summary(told, formulas), "\n".join(["The last refinement:", *changed] if changed else [])]
    if html:
        from tandem.report.advice import write_report

        write_report(html, told, attempts)
        blocks.append(f"Report: {html}")
    advices = [
        {"leg": each.leg, "says": says, "selection": str(each.selection), "motion": str(each.motion)}
        | (each.evidence.figures if each.evidence else {})
        for each, says in zip(told.advices, in_order(told), strict=True)
    ]
    values = {"advices": advices, "notes": told.notes, "changes": changed, "report": html}
    output.result(as_json, values, "\n\n".join(filter(None, blocks)))
