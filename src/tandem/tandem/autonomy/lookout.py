"""The task's and the advice's safety formulas, checked against where each command would take the robot."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tandem import stl
from tandem.attempts import ROBOT, Task, frames
from tandem.autonomy.command import Command
from tandem.autonomy.guard import Guard
from tandem.autonomy.observation import Pose
from tandem.autonomy.rollout import Array
from tandem.autonomy.rules import Futures, Rule, advice_rules, task_rules
from tandem.autonomy.settings import SafetySettings
from tandem.autonomy.tracker import Tracker
from tandem.errors import TandemError


def bodies(formulas: Iterable[stl.Formula]) -> list[str]:
    """The robot and objects whose poses the formulas read."""
    poses = [frames.pose_signal(name) for formula in formulas for name in formula.signals]
    return list(dict.fromkeys(body for pose in poses if pose for body in pose[:2] if body))


class Lookout:
    """The task's formulas restrict commands and raise the alert; an advice's only raise the alert.

    A cycle is `begin`, any number of questions, and `end`. The guard must hold that cycle's state.
    """

    def __init__(self, task: Task, settings: SafetySettings, guard: Guard, tracker: Tracker) -> None:
        self._task, self._margin, self._guard, self._tracker = task, settings.margin, guard, tracker
        self._formulas = task.safety_formulas
        self.bodies = bodies(self._formulas)
        self._alert_samples = int(np.searchsorted(guard.times, settings.alert_horizon + 1e-9))
        self._following: tuple[stl.Formula | None, float] = (None, 0.0)
        self._advised: list[Rule] = []
        self._active: list[Rule] = []
        self.binding: list[Rule] = []
        self._t = 0.0
        self.start(0.0)
        self._started = False

    def start(self, t: float) -> None:
        """Count the task's formulas from `t`. Until then, they count from the first cycle."""
        self._rules = [rule for formula in self._formulas for rule in task_rules(formula, t)]
        self._started = True

    def follow(self, motion: stl.Formula | None, start: float) -> None:
        """Watch this advice in place of the last. A rule that both have keeps its past."""
        if (motion, start) != self._following:
            known = {rule.formula: rule for rule in self._advised} if start == self._following[1] else {}
            rules = [] if motion is None else advice_rules(motion, start)
            rules = [rule for rule in rules if self._predictable(rule.formula)]
            self._advised, self._following = [known.get(rule.formula, rule) for rule in rules], (motion, start)

    def begin(self, t: float) -> None:
        """Find the rules that matter at time `t`."""
        if not self._started:
            self.start(t)
        if self._rules or self._advised or self._active:
            self._t, horizon = t, self._guard.times[-1]
            self.binding = [rule for rule in self._rules if rule.applies(t, horizon)]
            advised = [rule for rule in self._advised if rule.applies(t, horizon)]
            seen = [rule for rule in advised if all(body in self._tracker for body in bodies([rule.formula]))]
            self._active = self.binding + seen

    def permits(self, commands: Array) -> NDArray[np.bool_]:
        """Which commands, shaped (n, 4), the task's formulas allow."""
        return np.all(self._permitted(commands), axis=0)

    def forbidding(self, command: Command) -> stl.Formula | None:
        """A task's formula that does not allow the command."""
        if not self.binding:
            return None
        permitted = self._permitted(np.array([command]))[:, 0]
        return None if permitted.all() else self.binding[int(permitted.argmin())].formula

    def end(self, command: Command) -> stl.Formula | None:
        """Record the present, and return a formula that holding `command` is about to violate."""
        if not self._active:
            return None
        times = self._t + self._guard.times[: self._alert_samples]
        futures = self._futures(self._guard.held(command)[None, : self._alert_samples], self._active)
        threatened = next((rule.formula for rule in self._active if rule.violated(times, futures)[0]), None)
        for rule in self._active:
            rule.record(self._t, futures)
        return threatened

    def _predictable(self, formula: stl.Formula) -> bool:
        """Advice may have been learned for other objects or signals, which must not keep the robot from driving."""
        try:
            frames.resolve_all(dict.fromkeys(self._task.signals, 0.0), formula.signals)
        except TandemError:
            return False
        return True

    def _permitted(self, commands: Array) -> NDArray[np.bool_]:
        """Shaped (rules, commands)."""
        times, futures = self._t + self._guard.times, self._futures(self._guard.paths(commands), self.binding)
        each = np.array([rule.permits(times, futures, self._margin)[1:] for rule in self.binding])
        return np.all(each.reshape(len(each), len(commands), 2), axis=2)

    def _futures(self, paths: Array, rules: list[Rule]) -> Futures:
        """The rules' signals along paths shaped (futures, samples, 8), while objects keep their velocities."""
        ahead, shape = self._guard.times[: paths.shape[1]], paths.shape[:2]
        world = {f"{ROBOT}.{part}": paths[:, :, index] for index, part in enumerate(Pose._fields)}
        world[f"{ROBOT}.yaw"] = (world[f"{ROBOT}.yaw"] + math.pi) % math.tau - math.pi
        for name, thing in self._task.objects.items():
            if name in self._tracker:
                velocity = self._tracker.velocity(name) if thing.moving else (0.0, 0.0, 0.0)
                position = self._tracker.position(name, self._t if thing.moving else None)
                world |= {f"{name}.{axis}": position[i] + velocity[i] * ahead for i, axis in enumerate("xyz")}
                if thing.oriented:
                    world[f"{name}.yaw"] = np.array(self._tracker.pose(name).yaw)
        names = {name for rule in rules for name in rule.formula.signals}
        return {name: np.broadcast_to(values, shape) for name, values in frames.resolve_all(world, names).items()}
