"""A game's file: a task, and a `game:` section that names its rules and holds their numbers."""

import inspect
import pkgutil
import runpy
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tandem.attempts import ROBOT, Task, read_task
from tandem.autonomy.observation import Observation
from tandem.errors import TandemError, suggest
from tandem.records import check
from tandem_sim.rules import Rules, Settings
from tandem_sim.share import task_file


@dataclass(frozen=True)
class Game:
    """A checked game file."""

    path: Path
    task: Task
    settings: Settings
    rules_class: type[Rules]

    @property
    def name(self) -> str:
        """The task's name."""
        return self.task.name

    def rules(self) -> Rules:
        """Fresh rules for one attempt."""
        return self.rules_class(self.task, self.settings)

    def colour(self, body: str) -> str:
        """The colour of the robot or an object, as #rrggbb."""
        return self.settings.colours.get(body, "#2f7de1" if body == ROBOT else "#8b909a")


def load_game(game: Game | str | Path) -> Game:
    """A built-in game by name, or a game's file. Loading a file runs the Python that it names as its rules."""
    if isinstance(game, Game):
        return game
    path = task_file(game)
    task = read_task(path)
    if not isinstance((task.game or {}).get("rules"), str) or not task.game:
        raise TandemError(f"{path}: is a task but not a game: it needs `game: {{rules: FILE.py:CLASS}}`")
    if not (task.workspace.x and task.workspace.y):
        raise TandemError(f"{path}: workspace: a game needs bounds on both x and y")
    for axis, (low, high) in task.workspace.spans.items():
        if high - low <= 2 * task.robot.radius:
            raise TandemError(f"{path}: workspace.{axis}: [{low:g}, {high:g}] has no room for the robot's radius")
    rules_class = _find_rules(task.game["rules"], path)
    loaded = Game(path.resolve(), task, check(task.game, rules_class.SETTINGS, f"{path}: game"), rules_class)
    try:
        _rehearse(loaded)
    except TandemError as error:
        raise TandemError(f"{path}: {error}") from error
    return loaded


def _rehearse(game: Game) -> None:
    """Deal one scene, so that rules which do not fit their task fail now and not in the middle of a run."""
    rules, bodies = game.rules(), [ROBOT, *game.task.objects]
    dealt = rules.deal(generator(0, 0, "scene"))
    if set(dealt) != set(bodies):
        raise TandemError(f"its rules deal poses for {', '.join(dealt)}, but the task has {', '.join(bodies)}")
    for leg in game.task.leg_names:
        rules.goal(Observation(0.0, dealt[ROBOT], dealt), leg)


def generator(seed: int, index: int, purpose: str) -> np.random.Generator:
    """Random numbers that depend only on the seed, the attempt's index and what they are for."""
    if seed < 0 or index < 0:
        raise TandemError(f"the seed ({seed}) and the attempt's index ({index}) must be 0 or more")
    return np.random.default_rng([seed, index, *purpose.encode()])


def _find_rules(reference: str, path: Path) -> type[Rules]:
    place = f"{path}: game.rules"
    source, _, name = reference.rpartition(":")
    if not source:
        raise TandemError(f"{place}: '{reference}' must be FILE.py:CLASS or MODULE:CLASS")
    try:
        in_file = source.endswith(".py")
        found = runpy.run_path(str(path.parent / source)) if in_file else vars(pkgutil.resolve_name(source))
    except Exception as error:  # It is the user's code, which can fail in any way.
        raise TandemError(f"{place}: cannot load '{source}': {type(error).__name__}: {error}") from error
    classes = {key: c for key, c in found.items() if inspect.isclass(c) and issubclass(c, Rules) and c is not Rules}
    if name not in classes:
        raise TandemError(f"{place}: '{source}' has no subclass of Rules named '{name}'. {suggest(name, classes)}")
    if missing := classes[name].__abstractmethods__:
        raise TandemError(f"{place}: {name} must define {' and '.join(sorted(missing))}")
    return classes[name]
