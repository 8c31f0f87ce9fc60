"""`tandem refine`."""

from tandem.files import YAML, check_writable
from tandem_cli import options
from tandem_cli.learn import MaxAdvices, Out, deliver


def command(
    advice: options.AdviceFile, data: options.Data, out: Out, max_advices: MaxAdvices = 6, as_json: options.Json = False
) -> None:
    """Change advice where new attempts call for it. DATA is every attempt, old and new."""
    from tandem.advice import read_advice, refine
    from tandem.attempts import read_attempts

    check_writable(out, data, YAML)
    old, attempts = read_advice(advice), read_attempts(data)
    deliver(lambda: refine(old, attempts, max_advices), out, as_json)
