"""`tandem plan`: synthesise a trajectory that satisfies a formula."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tandem.files import TABLE, check_writable
from tandem.interrupts import on_interrupt
from tandem.report.picture import check_format
from tandem_cli import output
from tandem_cli.options import Json

if TYPE_CHECKING:
    from tandem.planning import Plan, Problem

_MEANINGS = {"optimal": "optimal", "feasible": "feasible (the time ran out before it was proved best)"}


def command(
    problem: Annotated[Path, typer.Argument(metavar="PROBLEM", help="A planning problem, in YAML.")],
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop then, with the best plan so far.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the plan: .png, .svg or .pdf.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the plan as a trace: .csv.")] = None,
    solver: Annotated[str, typer.Option(help="auto, search, milp, or a solver that Pyomo knows.")] = "auto",
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="First write the mixed-integer program: .lp or .mps.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find the best trajectory that satisfies a formula, or prove that there is none."""
    from tandem import planning
    from tandem.errors import TandemError

    given = planning.read_problem(problem)
    if out:
        check_writable(out, [problem], TABLE)
    if plot:
        from tandem.report import plan as report

        check_format(plot)
        check_writable(plot)
    try:
        if export:
            planning.export(given, export)
        # Python would hold Ctrl-C back until a compiled solver returned, and there is nothing to save.
        with on_interrupt(signal.SIG_DFL):
            found = planning.plan(given, time_limit, solver)
    except TandemError as error:
        raise TandemError(f"{problem}: {error}") from error
    if plot:
        report.plot(given, found, plot)
    if out and len(found.inputs):
        from tandem.tables import write_table

        trace = given.trace(found.states, found.inputs)
        write_table(out, {"t": trace["t"], **trace})
    elif out:
        output.remark(f"There is no plan, so {out} was not written.")
    output.result(as_json, vars(found), _text(given, found))


def _text(problem: "Problem", plan: "Plan") -> str:
    if plan.robustness is None:
        return f"{plan.status}: {plan.reason}"
    effort = "" if problem.objective == "robustness" else f", {problem.objective} {plan.cost:.6g}"
    trace = problem.trace(plan.states, plan.inputs)
    names = list(dict.fromkeys(("t", *problem.names)))
    rows = [[f"{round(trace[name][k], 9) + 0.0:.4g}" for name in names] for k in range(problem.samples)]
    summary = (
        f"{_MEANINGS[plan.status]}: robustness {round(plan.robustness, 8) + 0.0:.6g}{effort}, in {plan.seconds:.3g} s"
    )
    return f"{output.table(names, rows[len(problem.history) :])}\n\n{summary}"
