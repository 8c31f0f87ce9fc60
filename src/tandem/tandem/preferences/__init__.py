"""Learning the weights of a formula from a person's preferences (Karagulle, Vasile and Ozay)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tandem.preferences.feedback import Pair, names_of, ranked, read_pairs, read_ranking
from tandem.preferences.result import Fit, Reason, Unhonoured
from tandem.preferences.weights import Weights, read_weights, write_weights

if TYPE_CHECKING:
    from tandem.preferences.demonstrations import learn_from_demonstrations
    from tandem.preferences.importance import Importance
    from tandem.preferences.learning import learn
    from tandem.preferences.questions import Interviewer
    from tandem.preferences.settings import Settings

__all__ = [
    "Fit",
    "Importance",
    "Interviewer",
    "Pair",
    "Reason",
    "Settings",
    "Unhonoured",
    "Weights",
    "learn",
    "learn_from_demonstrations",
    "names_of",
    "ranked",
    "read_pairs",
    "read_ranking",
    "read_weights",
    "write_weights",
]

# These load numba and SciPy, which a controller that only reads weights should not wait for.
_HEAVY = {
    "Importance": "importance",
    "Interviewer": "questions",
    "Settings": "settings",
    "learn": "learning",
    "learn_from_demonstrations": "demonstrations",
}


def __getattr__(name: str) -> Any:
    if name not in _HEAVY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HEAVY[name]}"), name)
