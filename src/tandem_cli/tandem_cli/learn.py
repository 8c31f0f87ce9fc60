"""`tandem learn`."""

import time
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tandem.files import YAML, check_writable
from tandem_cli import options, output

if TYPE_CHECKING:
    from tandem.advice import AdviceSet


class Criterion(StrEnum):
    auto = "auto"
    success = "success"
    paper = "paper"


Out = Annotated[Path, typer.Option(metavar="FILE", help="Where to write the advice.")]
MaxAdvices = Annotated[int, typer.Option(min=1, help="The most advices for each leg.")]
_CRITERION = "`paper` tells successes from failures; `success` maximises the estimated success of following the advice."


def command(
    data: options.Data,
    out: Out = Path("advice.yaml"),
    task: options.TaskName = None,
    criterion: Annotated[Criterion, typer.Option(help=_CRITERION)] = Criterion.auto,
    max_advices: MaxAdvices = 6,
    as_json: options.Json = False,
) -> None:
    """Infer advice from successful and failed attempts. With no task, one is taken from the data."""
    from tandem.advice import learn
    from tandem.attempts import read_attempts
    from tandem_sim.share import find_task, task_file

    check_writable(out, [*data, task_file(task)] if task else data, YAML)
    known, attempts = find_task(task) if task else None, read_attempts(data)
    deliver(lambda: learn(attempts, known, criterion.value, max_advices), out, as_json)


def deliver(work: Callable[[], "AdviceSet"], out: Path, as_json: bool) -> None:
    """Time the learning, write its advice, and tell it."""
    from tandem.advice import summary, write_advice
    from tandem.advice.changes import changes

    start = time.perf_counter()
    advice = work()
    seconds = time.perf_counter() - start
    write_advice(out, advice)
    changed = [each.words for each in changes(advice)]
    values = {"advices": len(advice.advices), "seconds": seconds, "notes": advice.notes, "changes": changed, "out": out}
    output.result(as_json, values, "\n\n".join(filter(None, [summary(advice), "\n".join(changed), f"Advice: {out}"])))
