"""`tandem assess`."""

from tandem_cli import output
from tandem_cli.options import AdviceFile, Data, Json


def command(advice: AdviceFile, data: Data, as_json: Json = False) -> None:
    """Measure the advice's coverage, soundness and uniqueness on any attempts."""
    from tandem.advice import assess, read_advice
    from tandem.attempts import read_attempts

    found = assess(read_advice(advice), read_attempts(data))
    shares = {"coverage": found.coverage, "soundness": found.soundness, "uniqueness": found.uniqueness}
    meanings = (
        f"of the {found.overall.successes} successes follow an advice",
        f"of the {found.followed.attempts} attempts that follow an advice succeeded",
        "of the successes select at most one advice",
    )
    lines = [f"All attempts: {found.overall}.", ""]
    for (name, share), meaning in zip(shares.items(), meanings, strict=True):
        lines.append(f"{name:<10} {'n/a' if share is None else f'{share:.1%}':>6} {meaning}")
    counts = [(each.leg, each.evidence) for each in found.advices if each.evidence]
    if counts:
        rows = [(f"{number} {leg}".strip(), evidence) for number, (leg, evidence) in enumerate(counts, 1)]
        lines += ["", output.table(("advice", "attempts that follow it"), rows)]
    details = {
        "attempts": found.overall.attempts,
        "successes": found.overall.successes,
        "followed": found.followed.attempts,
        "advices": [{"leg": leg, **evidence.figures} for leg, evidence in counts],
    }
    output.result(as_json, shares | details, "\n".join(lines))
