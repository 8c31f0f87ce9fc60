"""`tandem classify`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from tandem_cli import output
from tandem_cli.options import Json


def command(
    train: Annotated[list[Path], typer.Argument(metavar="TRAIN...", help="Labelled traces: files or folders.")],
    test: Annotated[list[Path] | None, typer.Option(help="Labelled traces to measure the error on.")] = None,
    signal: Annotated[list[str] | None, typer.Option(help="Use this column only; repeat for several.")] = None,
    folds: Annotated[int | None, typer.Option(min=2, help="Also cross-validate in TRAIN, with so many folds.")] = None,
    as_json: Json = False,
) -> None:
    """Learn one formula that is positive, at the first sample, for the traces with label 1."""
    from tandem.advice.classifier import classify, cross_validate, error_rate
    from tandem.attempts import read_attempts

    training, testing = read_attempts(train), read_attempts(test) if test else None
    start = time.perf_counter()
    formula = classify(training, signal)
    errors = {"train": error_rate(formula, training), "test": error_rate(formula, testing) if testing else None}
    seconds = time.perf_counter() - start
    if folds:
        errors["cross_validation"] = cross_validate(training, folds, signal)
    lines = [f"{name.replace('_', '-')} error: {error:.2%}" for name, error in errors.items() if error is not None]
    values = {"formula": str(formula), **{f"{name}_error": error for name, error in errors.items()}, "seconds": seconds}
    output.result(as_json, values, "\n".join([str(formula), "", *lines, f"learned in {seconds:.2f} s"]))
