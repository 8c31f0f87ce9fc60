"""The safety monitor: the last word on every command, whoever gave it."""

import math
from typing import Literal, NamedTuple

from tandem import stl
from tandem.attempts import ROBOT, Object, Task
from tandem.autonomy.command import STOP, Command
from tandem.autonomy.guard import Guard
from tandem.autonomy.lookout import Lookout
from tandem.autonomy.observation import Pose
from tandem.autonomy.ramp import Ramp
from tandem.autonomy.reckoning import Reckoning
from tandem.autonomy.settings import SafetySettings
from tandem.autonomy.surroundings import Surroundings
from tandem.autonomy.tracker import Tracker
from tandem.errors import TandemError

State = Literal["clear", "slowing", "swerving", "stopped", "estop"]


class Verdict(NamedTuple):
    """The command to send, what the monitor did to it and why. `missing` names a body whose pose is lacking."""

    command: Command
    state: State
    reason: str = ""
    alert: bool = False
    missing: str = ""

    @property
    def stopped(self) -> bool:
        """Whether the robot is held for the emergency stop, for missing data or for a command that made no sense."""
        return self.state in ("stopped", "estop")


class SafetyMonitor:
    """Passes a command unchanged if it is safe, and otherwise changes it as little as is safe.

    It needs only poses: no advice, no planner. Times are seconds on one clock, and calls may come at any rate.
    """

    def __init__(self, task: Task, settings: SafetySettings | None = None) -> None:
        self._task, self._settings = task, settings or SafetySettings()
        self._guard = Guard(task.robot, self._settings)
        self._surroundings = Surroundings(task, self._settings)
        self._reckoning = Reckoning(self._guard.model)
        self._tracker = Tracker()
        self._ramp = Ramp(task.robot)
        self._lookout = Lookout(task, self._settings, self._guard, self._tracker)
        solids = self._surroundings.solids
        self._chased = any(solid.moving for solid in solids)
        self._needed = list(dict.fromkeys([ROBOT, *(each.body for each in solids if each.body), *self._lookout.bodies]))
        self._timeouts = dict.fromkeys(self._needed, self._settings.pose_timeout)
        self._timeouts |= {name: math.inf for name, thing in task.objects.items() if not thing.moving}
        self._unusable: set[str] = set()
        self._latched = self._driven = False
        self._fleeing = ""

    def observe(self, t: float, name: str, pose: Pose) -> None:
        """Take in the pose of the robot or of an object. One that is not finite counts as not received."""
        thing = self._task.objects.get(name)
        if thing and not thing.moving and name in self._tracker and pose == self._tracker.pose(name):
            return
        turns = thing.oriented and thing.footprint if thing else self._task.robot.model == "unicycle"
        if not math.isfinite(pose.x + pose.y + pose.z + (pose.yaw if turns else 0.0)):
            self._unusable.add(name)
            return
        self._unusable.discard(name)
        self._tracker.update(t, name, pose)
        if name == ROBOT:
            self._reckoning.observe(t, self._tracker.pose(ROBOT))

    def start(self, t: float) -> None:
        """Start the task's clock, from which the intervals of its safety formulas count."""
        self._lookout.start(t)

    def follow(self, motion: stl.Formula | None, start: float) -> None:
        """Raise the alert for the safety subformulas of this advice too. Its intervals count from `start`."""
        self._lookout.follow(motion, start)

    def landing(self, on: bool) -> None:
        """Let a drone descend through the workspace's floor, or no longer. Taking off is always allowed."""
        self._surroundings = Surroundings(self._task, self._settings, floor=not on)

    def estop(self) -> None:
        """Latch the emergency stop."""
        self._latched = True

    def reset(self) -> None:
        """Release the emergency stop."""
        self._latched = False

    def step(self, t: float, command: Command | None, attended: bool = True) -> Verdict:
        """What to send at time `t` in place of `command`; None means that no command is arriving.

        A robot is `attended` while someone has its controls. If nobody has, it does not move, not even to flee.
        """
        verdict = self._fault(t, command)
        if verdict is None:
            assert command is not None
            try:
                verdict = self._judge(t, command.limited(self._task.robot))
            except TandemError as error:
                verdict = Verdict(STOP, "stopped", f"a safety formula cannot be evaluated: {error}")
            self._driven = True
        if not attended and verdict.state == "swerving":
            verdict = Verdict(STOP, "slowing", "something is too close, but nobody has the controls", True)
        if verdict.stopped or not attended:
            self._fleeing = ""
        if verdict.state != "clear":
            self._ramp.set(t, verdict.command)
            # A swerve may be a flight, which must not be slowed by ramping back to what the operator wants.
            if self._driven and (verdict.stopped or not self._settings.evade):
                self._ramp.begin()
        self._reckoning.send(t, verdict.command)
        return verdict

    def _fault(self, t: float, command: Command | None) -> Verdict | None:
        if self._latched:
            return Verdict(STOP, "estop", "the emergency stop is latched")
        for name in self._needed:
            age = self._tracker.age(name, t)
            if age >= self._timeouts[name]:
                cause = "not finite" if name in self._unusable else "stale" if age < math.inf else "missing"
                return Verdict(STOP, "stopped", f"the pose of {name} is {cause}", missing=name)
        if command is None:
            return Verdict(STOP, "stopped", "no command is arriving")
        if not command.finite:
            return Verdict(STOP, "stopped", "the command is not finite")
        return None

    def _judge(self, t: float, asked: Command) -> Verdict:
        self._reckoning.write(t, self._guard.path)
        self._surroundings.place(t, self._tracker)
        self._guard.prepare(self._surroundings.shapes, self._reckoning.sent)
        self._lookout.begin(t)
        verdict = self._flee(begun=True) or self._filter(self._eased(t, asked))
        threatened = self._lookout.end(asked)
        if threatened is None or verdict.alert:
            return verdict
        return verdict._replace(reason=f"about to violate {threatened}", alert=True)

    def _eased(self, t: float, asked: Command) -> Command:
        """After a stop or a slowing, speed returns within the acceleration limit. Asking for less acts at once."""
        eased = self._ramp.step(t, asked)
        return eased if eased is asked else self._ramp.set(t, _at_most(eased, asked))

    def _filter(self, wanted: Command) -> Verdict:
        guard, lookout = self._guard, self._lookout
        solid = None if guard.safe(wanted) else self._surroundings.solids[guard.culprit(wanted)]
        formula = None if solid else lookout.forbidding(wanted)
        if solid is None and formula is None:
            if self._chased and not self._settings.evade and not any(wanted[:3]) and guard.struck():
                return Verdict(wanted, "clear", f"{self._surroundings.solids[guard.threat()].name} is closing in", True)
            return Verdict(wanted, "clear")
        command = guard.nearest(wanted, lookout.permits if lookout.binding else None)
        slowed = _at_most(command, wanted)
        # Backing away just enough, again and again, ends in a corner; so a robot that must give way flees outright.
        if solid and self._settings.evade and ((solid.moving and slowed[:3] != command[:3]) or not guard.safe(command)):
            self._fleeing = self._surroundings.solids[guard.threat()].name if self._chased else ""
        reason = f"too close to {solid.name}" if solid else f"about to violate {formula}"
        return self._flee(begun=False) or Verdict(command, "slowing" if slowed == command else "swerving", reason, True)

    def _flee(self, begun: bool) -> Verdict | None:
        if not self._fleeing:
            return None
        command, room = self._guard.flight(begun)
        if room >= self._settings.flight_room:
            self._fleeing = ""
            return None
        if self._lookout.forbidding(command) is not None:
            command = self._guard.nearest(command, self._lookout.permits)
        return Verdict(command, "swerving", f"fleeing from {self._fleeing}", True)


def _at_most(command: Command, asked: Command) -> Command:
    """The command with each part between zero and what was asked."""
    return Command(*(min(max(new, min(0.0, old)), max(0.0, old)) for new, old in zip(command, asked, strict=True)))


def warm() -> None:
    """Compile or load the kernels, so that no control cycle has to wait for them."""
    monitor = SafetyMonitor(Task(objects={"chaser": Object()}), SafetySettings(evade=True))
    for step in range(5):
        monitor.observe(step / 10, ROBOT, Pose(0.0, 0.0))
        monitor.observe(step / 10, "chaser", Pose(step / 25 - 0.85, 0.0))
        monitor.step(step / 10, STOP)
