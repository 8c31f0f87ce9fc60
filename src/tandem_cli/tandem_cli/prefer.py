"""`tandem prefer`: ask a person which attempts they like, learn weights from that, and rank attempts by them."""

import time
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tandem.errors import TandemError, TandemWarning
from tandem.files import check_writable
from tandem_cli import output
from tandem_cli.options import Data, Json

if TYPE_CHECKING:
    from tandem.preferences import Fit, Importance

app = typer.Typer(add_completion=False, rich_markup_mode=None, no_args_is_help=True, help=__doc__)
_LISTED = 10


@app.command()
def learn(
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help="What a safe attempt satisfies.")],
    data: Data,
    out: Annotated[Path, typer.Option(metavar="weights.yaml", help="Where to write the weights.")],
    pairs: Annotated[Path | None, typer.Option(metavar="F", help="A table with columns preferred and other.")] = None,
    ranking: Annotated[Path | None, typer.Option(metavar="F", help="A column `attempt`, best first.")] = None,
    demonstrations: Annotated[bool, typer.Option("--demonstrations", help="Every attempt is a good example.")] = False,
    regularisation: Annotated[
        float | None, typer.Option(help="0 honours as many answers as possible. Default: by cross-validation.")
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(metavar="S", help="Seconds for the MILP. Default: only small ones are solved.")
    ] = None,
    solver: Annotated[str, typer.Option(help="Any MILP solver that Pyomo can find.")] = "highs",
    effort: Annotated[float, typer.Option(help="How long the local search runs, as a multiple.")] = 1.0,
    samples: Annotated[int, typer.Option(metavar="N", help="The baseline: the best of N random weightings.")] = 0,
    seed: Annotated[int, typer.Option(help="The same seed gives the same weights.")] = 0,
    plot: Annotated[Path | None, typer.Option(metavar="F.png", help="The plot. Default: beside the weights.")] = None,
    as_json: Json = False,
) -> None:
    """Learn the weights of a formula from pairs, a ranking or demonstrations."""
    from tandem import preferences, stl
    from tandem.attempts import read_attempts
    from tandem.preferences import Importance, Settings, learn, learn_from_demonstrations
    from tandem.report.picture import check_format
    from tandem.report.preferences import plot_importance

    if bool(pairs or ranking) == demonstrations:
        raise TandemError("give --pairs FILE or --ranking FILE (or both), or else --demonstrations")
    check_format(plot := plot or out.with_name(f"{out.stem}.png"))
    inputs = [each for each in (*data, pairs, ranking) if each]
    check_writable(out, inputs)
    check_writable(plot, [*inputs, out])
    settings = Settings(regularisation, time_limit, solver, effort, samples, seed)
    parsed, attempts = stl.parse(formula), read_attempts(data)
    answers = preferences.read_pairs(pairs) if pairs else []
    answers += preferences.read_ranking(ranking) if ranking else []
    if not demonstrations and not answers:
        raise TandemError(f"{pairs or ranking}: holds no preference; at least one attempt must be put above another")

    began = time.perf_counter()
    fit = (
        learn(parsed, attempts, answers, settings) if answers else learn_from_demonstrations(parsed, attempts, settings)
    )
    seconds = time.perf_counter() - began
    preferences.write_weights(out, fit.weights)
    importance = Importance.of(fit.weights, attempts)
    plot_importance(plot, importance)
    _warn(fit)
    values = _values(fit, importance) | {"seconds": seconds, "weights": out, "plot": plot}
    output.result(as_json, values, f"{_report(fit, importance, len(answers))}\n\nWrote {out} and {plot}.")
    if fit.interrupted:
        raise KeyboardInterrupt


@app.command()
def rank(
    weights: Annotated[Path, typer.Argument(metavar="WEIGHTS", help="A weights file.")],
    data: Data,
    as_json: Json = False,
) -> None:
    """Give each attempt's weighted robustness, best first."""
    from tandem.attempts import read_attempts
    from tandem.preferences import names_of, read_weights

    learned, attempts = read_weights(weights), read_attempts(data)
    scores = dict(zip(names_of(attempts), learned.scores(attempts).tolist(), strict=True))
    order = sorted(scores, key=lambda name: -scores[name])
    rows = ((name, f"{scores[name]:.6g}", "violates the formula" * (scores[name] < 0)) for name in order)
    output.result(as_json, {"scores": scores, "ranking": order}, output.table(("attempt", "score", ""), rows))


@app.command()
def ask(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="pairs.csv", help="Answers are added to this file as they are given.")],
    formula: Annotated[str | None, typer.Option(help="Ask what teaches most about this formula's weights.")] = None,
    questions: Annotated[int, typer.Option(min=1, help="Stop after this many answers.")] = 20,
    window: Annotated[bool, typer.Option(help="Use a window if there is a display and a terminal.")] = True,
    seed: Annotated[int, typer.Option(min=0, help="The same seed and answers give the same questions.")] = 0,
    as_json: Json = False,
) -> None:
    """Show two attempts at a time, and record which the person prefers."""
    from tandem.attempts import read_attempts
    from tandem.preferences import Interviewer
    from tandem_cli.interview import interview

    check_writable(out, data)
    new, total = interview(Interviewer(read_attempts(data), formula, seed), out, questions, window)
    text = f"{out} holds {total} answers, {new} of them new." if total else "No answers were given."
    output.result(as_json, {"answers": total, "new": new, "pairs": out}, text)


def _warn(fit: "Fit") -> None:
    """Faults in the feedback go to standard error, so that they are seen with --json too."""
    faults = [each for each in fit.unhonoured if each.reason in ("unsafe", "contradictory", "cyclic")]
    for each in faults[:_LISTED]:
        warnings.warn(f"{each.reason}: {each}", TandemWarning, stacklevel=1)
    if len(faults) > _LISTED:
        warnings.warn(f"and {len(faults) - _LISTED} more, which --json lists", TandemWarning, stacklevel=1)


def _values(fit: "Fit", importance: "Importance") -> dict[str, Any]:
    from tandem.report.preferences import describe

    return {
        "accuracy": fit.accuracy,
        "optimal": fit.optimal,
        "objective": fit.objective,
        "bound": fit.bound,
        "regularisation": fit.regularisation,
        "validation": fit.validation,
        "unhonoured": [
            ({"attempt": each.answer} if isinstance(each.answer, str) else vars(each.answer))
            | {"reason": each.reason, "why": each.words}
            for each in fit.unhonoured
        ],
        "importance": describe(importance),
    }


def _report(fit: "Fit", importance: "Importance", answers: int) -> str:
    from tandem.report.preferences import describe

    if answers:
        head = f"Honoured {fit.objective:g} of {answers} answers ({fit.accuracy:.1%})"
    else:
        head = (
            f"Learned from {fit.accuracy:.0%} of the demonstrations; their log robustness sums to {fit.objective:.5g}"
        )
    bound = (
        f"not proved optimal; no weights exceed {fit.bound:.5g}" if fit.bound < float("inf") else "not proved optimal"
    )
    lines = [f"{head}: {'proved optimal' if fit.optimal else bound}."]
    if fit.regularisation:
        chosen = ", chosen by cross-validation" if fit.validation else ""
        lines.append(f"Regularisation: {fit.regularisation:g}{chosen}.")
    lines += ["", *describe(importance)]
    if fit.unhonoured:
        lines += ["", "Not honoured:", *(f"  {each}" for each in fit.unhonoured[:_LISTED])]
    if len(fit.unhonoured) > _LISTED:
        lines.append(f"  ... and {len(fit.unhonoured) - _LISTED} more, which --json lists")
    return "\n".join(lines)
