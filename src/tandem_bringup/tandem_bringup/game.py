"""A game's graph: the nodes that drive a real robot, with a simulator, a session and an operator beside them."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from tandem.errors import TandemError, TandemWarning, suggest
from tandem.files import check_folder
from tandem_bringup.checks import check_files
from tandem_bringup.graph import Graph, NodeSpec, Value, absolute, core
from tandem_ros.cockpit.display import NO_DISPLAY, has_display
from tandem_sim.game import Game, load_game
from tandem_sim.match import PHYSICS

OPERATORS = ("auto", "keyboard", "joystick", "simulated")
VIEWS = ("auto", "cockpit", "3d", "none")

LAUNCH_ARGUMENTS = {
    "operator": ("auto", "keyboard, joystick or simulated; auto is the keyboard if there is a display"),
    "advice": ("", "An advice file"),
    "weights": ("", "A weights file"),
    "seed": ("0", "The same seed gives the same scenes"),
    "view": ("auto", "cockpit, 3d (both windows) or none; auto is the cockpit if there is a display"),
    "physics": ("pybullet", "pybullet or kinematic"),
    "record": ("", "The folder for attempts; by default attempts/GAME, or attempts/GAME-simulated"),
}
"""The arguments of a game's launch file, with their defaults and descriptions."""

# No robot is at risk in a game, and its clock waits for a node that is only slow.
_HANG_TIMEOUT = 60.0


def game_graph(
    game: Game | str | Path,
    *,
    operator: str = "auto",
    advice: str | Path | None = None,
    weights: str | Path | None = None,
    seed: int | str = 0,
    view: str = "auto",
    physics: str = "pybullet",
    record: str | Path | None = None,
    scenes: Sequence[int] = (),
    results: Path | None = None,
) -> Graph:
    """The graph of a game, after checking every file and choice.

    The simulated operator plays `scenes` and ends the graph, writing their outcomes to `results`; with no scenes it
    plays on and on. A person plays until they quit.
    """
    game = load_game(game)
    _check_choice("physics", physics, PHYSICS)
    if not str(seed).isdecimal() or int(seed) >= 2**63:
        raise TandemError(f"the seed must be a whole number from 0 to 2^63 - 1, not '{seed}'")
    check_files(game.task, advice, weights)
    operator, view = _resolve(operator, view)
    person = operator != "simulated"
    folder = absolute(record or default_folder(game, person))
    check_folder(folder)
    nodes = [*core(weights, folder, game=True)]
    if not person:
        nodes.append(NodeSpec("operator"))
    if view != "none":
        nodes.append(NodeSpec("cockpit", {"operator": operator if person else "none"}, ends_graph=True))
    waited_for = ",".join(node.name for node in nodes if node.name != "markers")
    simulator: dict[str, Value] = {"physics": physics, "wait_for": waited_for, "view_3d": view == "3d"}
    session: dict[str, Value] = {"seed": int(seed), "attended": person, "folder": folder}
    session |= {"scenes": ",".join(map(str, scenes)), "results": absolute(results)}
    nodes.append(NodeSpec("simulator", {"use_sim_time": False, **simulator}, ends_graph=True))
    nodes.append(NodeSpec("session", {"use_sim_time": False, "hang_timeout": 0.0, **session}, ends_graph=True))
    shared: dict[str, Value] = {"task": str(game.path), "advice": absolute(advice), "use_sim_time": True}
    shared |= {"hang_timeout": _HANG_TIMEOUT}
    return Graph(tuple(nodes), shared, simulated=True)


def default_folder(game: Game, person: bool) -> Path:
    """A person's attempts are never mixed with the simulated operator's, nor one game's with another's."""
    return Path("attempts", game.path.stem + ("" if person else "-simulated"))


def _resolve(operator: str, view: str) -> tuple[str, str]:
    """What `auto` means here. With no display, the simulated operator plays unseen."""
    _check_choice("operator", operator, OPERATORS)
    _check_choice("view", view, VIEWS)
    person = operator in ("keyboard", "joystick")
    if view == "none" and person:
        raise TandemError(f"the operator '{operator}' plays in the cockpit, so the view must be cockpit or 3d")
    if view != "none" and has_display():
        return "keyboard" if operator == "auto" else operator, "cockpit" if view == "auto" else view
    if person or view in ("cockpit", "3d"):
        warnings.warn(f"{NO_DISPLAY}. The simulated operator plays, with no window", TandemWarning, stacklevel=3)
    return "simulated", "none"


def _check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise TandemError(f"the {name} cannot be '{value}'. {suggest(value, choices)}")
