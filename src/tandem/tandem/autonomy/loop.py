"""Shared autonomy in one object: Algorithm 4, wired as the ROS graph is."""

import math
from typing import TYPE_CHECKING, NamedTuple

from tandem.attempts import ROBOT, Task
from tandem.autonomy.command import STOP, Command, Sticks
from tandem.autonomy.mux import Choice, Mux
from tandem.autonomy.observation import Observation
from tandem.autonomy.safety import SafetyMonitor, Verdict
from tandem.autonomy.settings import MuxSettings, SafetySettings

if TYPE_CHECKING:
    from tandem.advice.tree import AdviceSet
    from tandem.preferences import Weights

REPLAN_PERIOD = 0.2


class Step(NamedTuple):
    """One cycle's command, whether advice drives or is about to, whether one is selected, and each stage's reasons."""

    command: Command
    advising: bool
    selected: bool
    choice: Choice
    verdict: Verdict


class Adviser:
    """The selector and the controller, which a loop without advice never imports."""

    def __init__(self, task: Task, advice: "AdviceSet", weights: "Weights | None", safety: SafetySettings) -> None:
        from tandem.autonomy.controller import Controller
        from tandem.autonomy.selector import Selector

        preference = None
        if weights is not None:
            from tandem.autonomy.preference import Preference

            preference = Preference(weights, task)
        self.selector = Selector(advice)
        # With no deadline the search is bounded by its node count alone, so a run repeats exactly.
        self.controller = Controller(task, preference, deadline=math.inf, safety=safety)
        self._due = 0.0
        self._following: object = None

    def command(self, t: float, following: object) -> Command | None:
        """The controller's command, after replanning if that is due or there is something new to follow."""
        if following != self._following or not 1e-6 < self._due - t <= REPLAN_PERIOD:
            self.controller.replan(t)
            self._due, self._following = t + REPLAN_PERIOD, following
        return self.controller.command(t)


class SharedAutonomy:
    """Selector, controller, mux and safety monitor, stepped together. Its settings default to a real robot's."""

    def __init__(
        self,
        task: Task,
        advice: "AdviceSet | None" = None,
        weights: "Weights | None" = None,
        mux: MuxSettings | None = None,
        safety: SafetySettings | None = None,
    ) -> None:
        safety = safety or SafetySettings()
        self.mux = Mux(task, mux)
        self.monitor = SafetyMonitor(task, safety)
        self.adviser = Adviser(task, advice, weights, safety) if advice is not None else None

    def start(self, t: float, leg: str = "") -> None:
        """Start a leg's clock."""
        self.mux.rearm()
        self.monitor.start(t)
        if self.adviser:
            self.adviser.selector.start(t, leg)

    def step(self, observation: Observation, sticks: Sticks) -> Step:
        """One cycle. The controller plans only while advice is on; whoever drives, the monitor has the last word."""
        t, mux, monitor = observation.t, self.mux, self.monitor
        monitor.observe(t, ROBOT, observation.robot)
        for name, pose in observation.objects.items():
            monitor.observe(t, name, pose)
        if sticks.stop:
            monitor.estop()
        mux.joy(t, sticks)
        selected, pending = self._advise(self.adviser, observation) if self.adviser else (False, False)
        choice = mux.step(t)
        verdict = monitor.step(t, choice.command, attended=choice.driver != "nobody")
        mux.verdict(t, verdict.stopped, verdict.alert and selected)
        advising = choice.advice_on and (choice.driver == "advice" or pending)
        return Step(verdict.command, advising, selected, choice, verdict)

    def _advise(self, adviser: Adviser, observation: Observation) -> tuple[bool, bool]:
        t, selection = observation.t, adviser.selector.step(observation)
        adviser.controller.observe(observation)
        adviser.controller.follow(selection.motion, selection.start)
        self.monitor.follow(selection.motion, selection.start)
        command = adviser.command(t, selection.motion) if self.mux.advice_on else None
        if command is None and selection.pending and self.mux.advice_on:
            # The next decision is moments away, so the controls are kept rather than handed back and forth.
            command = STOP
        self.mux.advice(t, command)
        return selection.motion is not None, selection.pending
