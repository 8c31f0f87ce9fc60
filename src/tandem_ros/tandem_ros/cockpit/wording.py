"""The graph's state, put into the cockpit's words and colours."""

from tandem_ros.cockpit.panel import Notice
from tandem_ros.driving import MuxState, SafetyState
from tandem_ros.shapes import ADVICE, CAUTION, DANGER, NEUTRAL, OPERATOR
from tandem_ros.states import AdviceState, AttemptState, ControllerState, GameState, Prompt

TONES = {"plain": OPERATOR, "good": ADVICE, "bad": DANGER}
_PLANS = {"satisfied": "Done; the rest is yours", "infeasible": "It cannot be met from here", "failed": "No plan"}


def driver(mux: MuxState | None, safety: SafetyState | None, person: bool) -> Notice:
    """Who is driving and why, in the order in which they overrule each other. `safety` is None if it is silent."""
    if safety is None:
        return Notice("Nobody", "The safety monitor is silent.", DANGER)
    if safety.state == "estop":
        return Notice("Emergency stop", "Press C to clear it.", DANGER)
    if safety.stopped:
        return Notice("Stopped", _sentence(safety.reason), DANGER)
    if safety.state in ("slowing", "swerving"):
        return Notice("Safety monitor", _sentence(safety.reason), CAUTION)
    if mux is None or mux.driver == "nobody":
        return Notice("Nobody", _sentence(mux.reason) if mux else "The mux is silent.")
    if mux.driver == "advice":
        return Notice(
            "Advice", "Drive, or press T, to take over." if person else "The operator has handed over.", ADVICE
        )
    return Notice("You" if person else "Operator", _sentence(mux.reason), OPERATOR)


def advice(state: AdviceState, controller: ControllerState, attempt: AttemptState, following: bool) -> Notice:
    """The advice in words, under a line that says what is being done about it."""
    if not state.file:
        return Notice("None yet", "It is learned from attempts that succeeded and attempts that failed.")
    if not attempt.running:
        return Notice("Ready for the next attempt", state.contents)
    if not state.motion:
        return Notice("Choosing" if state.pending else "None for now", state.words)
    if controller.status in _PLANS:
        return Notice(_PLANS[controller.status], state.words, NEUTRAL if controller.status == "satisfied" else CAUTION)
    return Notice("Being followed" if following else "Shown, not followed", state.words, ADVICE)


def stage(game: GameState | None, attempt: AttemptState) -> str:
    """Where the attempt has got to."""
    if game is None:
        return f"recording {attempt.leg}" if attempt.running else "not recording"
    if game.waiting_for:
        return f"waiting for {game.waiting_for[0]}"
    if game.phase == "playing" and game.work:
        return f"hold still: {game.work:.0%}"
    return game.outcome or (game.phase == "playing" and game.leg) or game.phase


def without_session(attempt: AttemptState, more_legs: bool, news: str) -> Prompt:
    """On a real robot nothing deals scenes or referees, so the person starts and labels each attempt."""
    if not attempt.running:
        return Prompt(title="Ready", detail=news, choices={"Enter": "start an attempt"})
    return Prompt(title="Recording", detail=news, choices={"Y": "next leg" if more_legs else "success", "N": "failure"})


def _sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}." if words else ""
