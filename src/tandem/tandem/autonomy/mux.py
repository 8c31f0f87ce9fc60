"""Who has the controls: the operator, advice or nobody (the switching half of Algorithm 4)."""

import math
from typing import Literal, NamedTuple

from tandem.attempts import Task
from tandem.autonomy.command import STOP, Command, Sticks
from tandem.autonomy.ramp import Ramp
from tandem.autonomy.settings import MuxSettings

Driver = Literal["nobody", "joy", "teleop", "advice"]
CENTRED = (0.0, 0.0, 0.0, 0.0)
# Seconds that the controller has to answer an alert. A plan that comes later is no answer to it.
ALERT_PATIENCE = 1.0


class Choice(NamedTuple):
    """One cycle's command, who gave it, and why. `missing` is the operator's source if it fell silent while driving."""

    command: Command
    driver: Driver
    reason: str
    advice_on: bool
    missing: str = ""


class Mux:
    """Chooses among the joystick, other teleoperation and advice. Times are seconds on one clock.

    Nothing moves unless the deadman is held or a teleoperation message is fresh. Advice drives only from being
    switched on until the operator, a fault or the controller ends it, and then stays off.
    """

    def __init__(self, task: Task, settings: MuxSettings | None = None) -> None:
        self._robot = task.robot
        self._settings = settings or MuxSettings()
        self._ramp = Ramp(task.robot)
        self._sticks, self._joy_time = Sticks(), -math.inf
        self._teleop, self._teleop_time = STOP, -math.inf
        self._advice, self._advice_time = STOP, -math.inf
        self._driver: Driver = "nobody"
        self._missing = ""
        self._on, self._lapses = False, -math.inf
        self._off_because = ""
        self._stopped = self._alert = self._refused = False
        self._rest: tuple[float, ...] = CENTRED

    @property
    def advice_on(self) -> bool:
        """Whether advice drives, or will as soon as the controller has a command and the deadman is held."""
        return self._on

    def joy(self, t: float, sticks: Sticks) -> None:
        """Take in the joystick's state. The on button acts when pressed; off and stop act for as long as held."""
        before, self._sticks, self._joy_time = self._sticks, sticks, t
        if sticks.advice_off or sticks.stop:
            self._refuse("the stop button" if sticks.stop else "the off button")
        elif before.deadman and not sticks.deadman:
            self._switch_off("the deadman was released")
        elif sticks.advice_on and not before.advice_on:
            self.enable(t, True)
        if self.advice_on and self._pushed(sticks):
            self._refuse("the operator pushed a stick")

    def teleop(self, t: float, command: Command) -> None:
        """Take in a command from any other teleoperation source. Even a zero takes the controls from advice."""
        self._teleop, self._teleop_time = command, t
        self._refuse("a teleoperation message")

    def advice(self, t: float, command: Command | None) -> None:
        """Take in the controller's command, or None when it has none."""
        if command is not None and not command.finite:
            self._refuse("the controller's command is not finite")
            command = None
        self._advice, self._advice_time = (STOP, -math.inf) if command is None else (command, t)

    def enable(self, t: float, on: bool) -> bool:
        """Hand the controls to advice, or take them back. Returns whether advice is now on: never during a stop."""
        if not on:
            self._refuse("the operator switched it off")
        elif not self._stopped:
            self._on, self._lapses = True, t + self._settings.advice_patience
            self._refused, self._rest = False, CENTRED
        return self.advice_on

    def verdict(self, t: float, stopped: bool, alert: bool) -> None:
        """Take in the safety monitor's state: a stop switches advice off, and a new alert may switch it on."""
        rising, self._stopped, self._alert = alert and not self._alert, stopped, alert
        if stopped:
            if self.advice_on:
                self._refuse("the safety monitor stopped the robot")
        elif rising and self._settings.auto_engage and not (self._refused or self.advice_on) and self._held(t):
            # The stick that steers into danger is already pushed, so only a further push takes the controls back.
            self._on, self._lapses, self._rest = True, t + ALERT_PATIENCE, self._sticks[:4]

    def rearm(self) -> None:
        """Let the alert engage advice again, as at the start of an attempt, though the operator once took over."""
        self._refused = False

    def step(self, t: float) -> Choice:
        """The command for this cycle, within the robot's limits."""
        self._expire(t)
        driver, command, reason = self._choose(t)
        if not command.finite:
            self._refuse(f"the {driver} command is not finite")
            driver, reason = "nobody", f"the {driver} command is not finite"
        if driver == "nobody":
            command = self._ramp.set(t, STOP)
        else:
            if driver != self._driver and (driver == "advice" or self._driver != "nobody"):
                self._ramp.begin()
            command = self._ramp.step(t, command.limited(self._robot))
        self._driver = driver
        if self._off_because and not self.advice_on:
            reason = f"{reason}; advice is off: {self._off_because}"
        return Choice(command, driver, reason, self.advice_on, self._missing)

    def _choose(self, t: float) -> tuple[Driver, Command, str]:
        settings, held = self._settings, self._held(t)
        typed = _fresh(t - self._teleop_time, settings.teleop_timeout)
        joined = _fresh(t - self._joy_time, settings.joy_timeout)
        if held or typed or (joined and self._missing == "joy"):
            self._missing = ""
        elif self._driver != "nobody" and not (joined and self._driver != "teleop"):
            self._missing = "teleop" if self._driver == "teleop" else "joy"

        if joined and self._sticks.stop:
            return "nobody", STOP, "the stop button is pressed"
        if typed and (not held or settings.teleop_priority > settings.joy_priority):
            return "teleop", self._teleop, "teleoperation drives"
        if not held:
            return "nobody", STOP, f"{self._missing} fell silent" if self._missing else "the deadman is not held"
        if self.advice_on and _fresh(t - self._advice_time, settings.advice_timeout):
            return "advice", self._advice, "advice drives"
        # Checked before scaling, because clamping would turn a NaN into full speed.
        command = self._sticks.command(self._robot) if math.isfinite(sum(self._sticks[:4])) else Command(math.nan)
        return "joy", command, "the operator drives until there is a plan" if self.advice_on else "the operator drives"

    def _expire(self, t: float) -> None:
        if not self.advice_on:
            return
        if self._driver in ("joy", "advice") and not _fresh(t - self._joy_time, self._settings.joy_timeout):
            self._refuse("the joystick fell silent")
        elif self._driver != "advice":
            if not _fresh(self._lapses - t, self._settings.advice_patience + ALERT_PATIENCE):
                self._switch_off("it had nothing to drive by")
        elif not _fresh(t - self._advice_time, self._settings.advice_timeout):
            self._switch_off("the controller let go")

    def _held(self, t: float) -> bool:
        return self._sticks.deadman and _fresh(t - self._joy_time, self._settings.joy_timeout)

    def _pushed(self, sticks: Sticks) -> bool:
        """Whether a stick is firmly off centre, other than where it was when the alert engaged advice."""
        firm = self._settings.takeover
        if max(map(abs, sticks[:4])) < firm:
            self._rest = CENTRED
            return False
        return not all(abs(axis - rest) < firm for axis, rest in zip(sticks[:4], self._rest, strict=True))

    def _switch_off(self, because: str) -> None:
        if self.advice_on:
            self._on, self._off_because = False, because

    def _refuse(self, because: str) -> None:
        """Switch advice off, so that not even the alert switches it on again."""
        self._switch_off(because)
        self._refused = True


def _fresh(age: float, timeout: float) -> bool:
    return 0 <= age < timeout
