"""`tandem warm`: compile the kernels ahead of their first use, by giving each part a tiny job."""

from collections.abc import Callable
from typing import get_args

from tandem_cli import output
from tandem_cli.options import Json


def command(as_json: Json = False) -> None:
    """Compile the numerical kernels now, so that no first use waits for them. `./run` does this when it installs."""
    from joblib import delayed

    from tandem_sim.parallel import in_parallel

    parts: dict[str, Callable[[], None]] = {
        "planning": _planning,
        "preferences": _preferences,
        "safety": _safety,
        "advice": _advice,
        "formulas": _formulas,
    }
    list(in_parallel((delayed(part)() for part in parts.values()), jobs=-1))
    output.result(as_json, {"compiled": list(parts)}, f"Compiled: {', '.join(parts)}.")


def _planning() -> None:
    from tandem.autonomy import controller
    from tandem.planning import problem, solve

    for objective in get_args(problem.Objective):
        solve.warm(objective)
    controller.warm()


def _preferences() -> None:
    import numpy as np

    from tandem.attempts import Attempt
    from tandem.preferences import learn, learn_from_demonstrations, ranked

    attempts = [Attempt(str(k), np.arange(2.0), {"x": np.array([1.0 + k, 7.0 - k])}) for k in range(6)]
    learn("G x > 0", attempts, ranked(["0", "5", "2", "1", "4", "3"]))
    learn_from_demonstrations("G x > 0", attempts)


def _safety() -> None:
    from tandem.autonomy import safety

    safety.warm()


def _advice() -> None:
    from tandem.advice.classifier import classify
    from tandem_sim import load_game, simulate

    classify([result.attempts[0] for result in simulate(load_game("pursuit"), 12, seed=0, assist="none")])


def _formulas() -> None:
    from tandem import stl

    stl.load_kernels()
