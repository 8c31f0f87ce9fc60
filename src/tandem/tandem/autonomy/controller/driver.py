"""The controller as its callers see it: observations and a formula in, commands out."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from tandem import stl
from tandem.attempts import ROBOT, Object, Task
from tandem.autonomy.command import Command
from tandem.autonomy.controller.goal import Goal, linear_rules, rule_ahead
from tandem.autonomy.controller.guards import FORESIGHT, Shapes, Surroundings
from tandem.autonomy.controller.planner import LADDER, MARGIN, MOVING_LADDER, Planner, Preference, Style, variations
from tandem.autonomy.controller.scene import Log, Scene
from tandem.autonomy.controller.tracking import track
from tandem.autonomy.controller.trajectory import Trajectory
from tandem.autonomy.observation import Observation, Pose
from tandem.autonomy.settings import SafetySettings
from tandem.errors import TandemError

Status = Literal["idle", "following", "satisfied", "infeasible"]

GRACE = 0.5
"""Seconds for which replanning may fail, while the last plan is still clear of obstacles, before handing back."""
PATIENCE, SURPRISE = 0.2, 0.1
"""A plan for a moving region is kept for this share of the time still needed to reach it, unless the region's velocity
changes by this share of the robot's top speed."""
LOST = 0.5
"""A plan is dropped when the robot is this many seconds at top speed away from it, as after the operator has driven."""
STALE = 1.0
"""Seconds without an observation, or without a call to `replan`, after which there is no command."""
# The share of the deadline after which no subproblem is begun; the rest is for the one in hand, and for the check.
_SEARCHING = 0.8


@dataclass(frozen=True)
class _Forecast:
    """The velocities that a plan for a moving region assumed, and until when they need no second look."""

    velocities: np.ndarray
    until: float

    def stands(self, scene: Scene, goal: Goal) -> bool:
        """Whether there is time left, and no body has turned."""
        change = max(math.dist(scene.velocities[body], self.velocities[body]) for body in goal.moving)
        return scene.t < self.until and change < SURPRISE * scene.task.robot.max_speed


@dataclass(frozen=True)
class _Progress:
    """All that is known about one formula. It is replaced whole, so other threads never see half a change."""

    goal: Goal | None = None
    status: Status = "idle"
    reason: str = "no advice to follow"
    plan: Trajectory | None = None
    style: Style = LADDER[0]
    rung: int = 0
    checked: float = -math.inf
    forecast: _Forecast | None = None
    failing_since: float | None = None


class Controller:
    """Drives a robot so that it satisfies a motion formula, within its limits and clear of the task's obstacles.

    Call `observe` and `command` every cycle, and `replan` a few times a second, from another thread if need be:
    `command` never waits for it. Its work is bounded by a count of subproblems, so runs repeat exactly; `deadline`
    (seconds) also stops it on a slow machine. `preference` chooses among plans that all satisfy the formula.
    `safety` is the monitor's settings: plans keep outside its margins, so that it has no cause to step in.
    """

    def __init__(
        self,
        task: Task,
        preference: Preference | None = None,
        deadline: float = 0.15,
        safety: SafetySettings | None = None,
    ) -> None:
        self._task, self._preference, self._deadline = task, preference, deadline
        self._log, self._shapes, self._rules = Log(task), Shapes(task, safety or SafetySettings()), linear_rules(task)
        self._lock = threading.Lock()
        self._asked: tuple[stl.Formula | None, float] = (None, 0.0)
        self._progress = _Progress()
        if deadline < math.inf:
            # Otherwise loading the kernels would use up the first replan's time.
            warm()

    @property
    def status(self) -> Status:
        """`following` from `follow` until the formula is `satisfied` or found `infeasible`; both are final."""
        return self._progress.status

    @property
    def reason(self) -> str:
        """The status in words; when the advice cannot be met, which part of it fails."""
        return self._progress.reason

    @property
    def path(self) -> np.ndarray:
        """The planned positions that are still ahead, (points, 3) in the world frame; empty without a plan."""
        now = self._progress
        if now.plan is None or now.goal is None:
            return np.empty((0, 3))
        times = np.arange(now.checked, min(now.plan.end, now.goal.times[-1] + 0.1), 0.1)
        return np.pad(now.plan.positions(times), ((0, 0), (0, 3 - len(self._task.axes))))

    def observe(self, observation: Observation) -> None:
        """Take in the poses, whether or not there is advice: a formula may look back on them."""
        with self._lock:
            self._log.observe(observation)

    def follow(self, motion: stl.Formula | None, start: float = 0.0) -> None:
        """Follow a formula whose times count from `start`, or none. Asking for the same again changes nothing."""
        if (motion, start) == self._asked:
            return
        progress = _Progress()
        if motion is not None:
            try:
                # The plan in hand bridges the time until the next one.
                goal = Goal.of(self._task, motion, start)
                kept = self._progress if start == self._asked[1] else progress
                progress = _Progress(goal, "following", "planning", kept.plan, rung=-1, checked=kept.checked)
            except TandemError as error:
                progress = _Progress(None, "infeasible", f"the advice cannot be planned: {error}")
        with self._lock:
            self._asked, self._progress = (motion, start), progress

    def command(self, t: float) -> Command | None:
        """The velocity that tracks the plan at time `t`, or None if the controller is not driving."""
        now, tracker = self._progress, self._log.tracker
        if now.plan is None or not -STALE < t - now.checked < STALE or tracker.age(ROBOT, t + 0.1) > STALE:
            return None
        return track(self._task.robot, now.plan, t, tracker.position(ROBOT, t), tracker.pose(ROBOT).yaw)

    def replan(self, t: float) -> None:
        """Judge the formula on what has happened, and keep the plan if it still holds; otherwise make a new one."""
        with self._lock:
            before = self._progress
            if before.status != "following" or self._log.time is None:
                return
            scene = self._log.scene(t)
        after = self._advance(before, scene, time.perf_counter() + _SEARCHING * self._deadline)
        with self._lock:
            if self._progress is before:
                self._progress = after

    def _advance(self, now: _Progress, scene: Scene, deadline: float) -> _Progress:
        assert now.goal is not None
        match now.goal.verdict(scene):
            case stl.Verdict.SATISFIED:
                return _Progress(now.goal, "satisfied", "the advice is satisfied")
            case stl.Verdict.VIOLATED:
                missed = [part for part in now.goal.parts() if part.verdict(scene) == stl.Verdict.VIOLATED]
                return _Progress(now.goal, "infeasible", f"already violated: {(*missed, now.goal)[0].formula}")
        stage = now.goal.stage(scene)
        return replace(self._planned(replace(now, goal=stage), scene, deadline), goal=now.goal)

    def _planned(self, now: _Progress, scene: Scene, deadline: float) -> _Progress:
        goal = now.goal
        assert goal is not None
        if now.plan is not None and math.hypot(*_error(scene, now.plan)) > LOST * self._task.robot.max_speed:
            now = replace(now, plan=None, rung=0)
        around = self._shapes.around(scene)
        if self._still_holds(now, scene, around):
            return replace(now, checked=scene.t, failing_since=None)
        planner = Planner(_steadied(scene, now.plan), around, [goal], self._rules, deadline)
        return self._replanned(now, planner) or self._pursuing(planner) or self._failed(now, planner, around)

    def _replanned(self, now: _Progress, planner: Planner) -> _Progress | None:
        """The first rung of the ladder that has a plan, starting one above the last that had."""
        (goal,), t = planner.goals, planner.scene.t
        ladder = MOVING_LADDER if goal.moving else LADDER
        for rung in range(max(0, now.rung - 1), len(ladder)):
            # The last time of arrival says little about the best one at a region that has moved since.
            if plan := planner.plan(ladder[rung], None if goal.moving else now.plan):
                plan, style = self._preferred(planner, plan, ladder[rung])
                # While a moving region is far away, what it does hardly changes which way to go.
                forecast = None
                if goal.moving:
                    patience = PATIENCE * min(planner.soonest(style), *goal.travel(planner.scene))
                    forecast = _Forecast(planner.scene.velocities, t + patience)
                return _Progress(goal, "following", "following the advice", plan, style, rung, t, forecast)
        return None

    def _pursuing(self, planner: Planner) -> _Progress | None:
        """If only a guess about another body's future rules the advice out, close in, to keep the chance open."""
        (goal,), scene, still = planner.goals, planner.scene, replace(LADDER[1], trust=0.0)
        fastest = max((math.hypot(*scene.velocities[body]) for body in goal.moving), default=0.0)
        if not fastest or planner.soonest(replace(LADDER[-1], trust=0.0), fastest) == math.inf:
            return None
        plan = Planner(scene, planner.surroundings, [goal.pursuit(scene)], [], planner.deadline).plan(still)
        if plan is None or not self._obeys_rules(goal, scene, plan, 0.0):
            return None
        reason = "closing in on a region that is moving out of reach"
        forecast = _Forecast(scene.velocities, scene.t + GRACE)
        return _Progress(goal, "following", reason, plan, LADDER[1], len(MOVING_LADDER), scene.t, forecast)

    def _still_holds(self, now: _Progress, scene: Scene, around: Surroundings) -> bool:
        """Whether the robot is on the plan, and the plan is still right for what the objects are doing."""
        if now.plan is None or now.goal is None or now.rung < 0 or scene.t > now.plan.end - GRACE:
            return False
        error = _error(scene, now.plan)
        off, margin = math.hypot(*error), MARGIN * self._task.robot.max_speed
        if around.spare(now.plan, scene.t, FORESIGHT - 0.5, now.style.clearance / 3) < off / 2:
            return False
        if off > max(0.8 * margin, 0.05):
            return False
        trusted = now.forecast is not None and now.forecast.stands(scene, now.goal)
        if now.goal.meets and not trusted:
            return False
        sure = trusted or (off < 0.5 * now.style.margin * margin and not now.goal.moving)
        if not sure and not now.goal.holds(scene, now.plan, now.style.trust, error):
            return False
        return self._obeys_rules(now.goal, scene, now.plan, error)

    def _obeys_rules(self, goal: Goal, scene: Scene, plan: Trajectory, shift: np.ndarray | float) -> bool:
        rules = (rule_ahead(self._task, rule, goal.start, scene.t, plan.end) for rule in self._rules)
        return all(rule.holds(scene, plan, 1.0, shift) for rule in rules)

    def _preferred(self, planner: Planner, plan: Trajectory, style: Style) -> tuple[Trajectory, Style]:
        """Of this plan and its variations, the one that the preference scores highest."""
        if self._preference is None:
            return plan, style
        scene, goal = planner.scene, planner.goals[0]
        others = ((planner.plan(each), each) for each in variations(style, goal.arrival(scene, plan, style.trust)))
        candidates = [(plan, style), *((other, each) for other, each in others if other)]
        world = scene.signals(self._task.signals, goal.times)
        signals = {name: np.tile(values, (len(candidates), 1)) for name, values in world.items()}
        future = goal.times > scene.t
        for row, (candidate, _) in enumerate(candidates):
            path = candidate.positions(goal.times[future])
            for axis, values in zip(self._task.axes, path.T, strict=True):
                signals[f"{ROBOT}.{axis}"][row, future] = values
        scores = np.nan_to_num(np.asarray(self._preference(signals, goal.times - goal.start), float), nan=-np.inf)
        return candidates[int(np.argmax(scores))]

    def _failed(self, now: _Progress, planner: Planner, around: Surroundings) -> _Progress:
        """Ride out one bad step on the last plan, if that is safe; after that, hand back and say why."""
        t = planner.scene.t
        since = t if now.failing_since is None else now.failing_since
        if t - since < GRACE and (now.plan is None or around.spare(now.plan, t, 2 * GRACE, 0.0) >= 0):
            return replace(now, reason="no new plan yet", checked=t, failing_since=since)
        return _Progress(now.goal, "infeasible", _blame(planner))


def _error(scene: Scene, plan: Trajectory) -> np.ndarray:
    """From where the plan wants the robot to where it is."""
    return scene.poses[0, : len(plan.position)] - plan.at(scene.t)[0]


def _steadied(scene: Scene, plan: Trajectory | None) -> Scene:
    """The scene with the robot's estimated velocity, which lags, corrected by what the plan has just asked for."""
    robot, velocities = scene.task.robot, scene.velocities.copy()
    velocity = velocities[0, : len(scene.task.axes)]
    if plan is not None:
        change, limit = plan.at(scene.t)[1] - velocity, 0.2 * robot.max_acceleration
        if math.hypot(*change) < 2 * limit:
            velocity += change * limit / max(limit, math.hypot(*change))
    if robot.model == "unicycle":
        forward = np.array([math.cos(scene.poses[0, 3]), math.sin(scene.poses[0, 3]), 0.0])
        velocities[0] = forward * (forward @ velocities[0])
    velocity *= robot.max_speed / max(robot.max_speed, math.hypot(*velocity))
    return replace(scene, velocities=velocities)


def _blame(planner: Planner) -> str:
    """The first part of the advice that cannot be met: alone, after the parts before it, or safely."""
    parts = planner.goals[0].parts()
    for count, part in enumerate(parts, 1):
        trials: list[tuple[str, Surroundings | None, list[Goal], Sequence[stl.Formula]]] = [
            ("out of the robot's reach in time", None, [part], []),
            ("not possible together with the parts before it", None, parts[:count], []),
            ("a wall or an obstacle is in the way", planner.surroundings, parts[:count], []),
            ("it would break a safety rule", planner.surroundings, parts[:count], planner.rules),
        ]
        for why, around, goals, rules in trials:
            if not Planner(planner.scene, around, goals, rules, planner.deadline).plan(LADDER[-1]):
                late = time.perf_counter() >= planner.deadline
                return "no plan was found in time" if late else f"{why}: {part.formula}"
    return f"no plan was found: {planner.goals[0].formula}"


@cache
def warm() -> None:
    """Compile or load the kernels, so that the first real plan is as quick as the rest."""
    controller = Controller(Task(objects={"post": Object()}), deadline=math.inf)
    controller.follow(stl.parse("F[0,9] robot.x > 2"))
    for t, y in ((0.0, 0.0), (0.1, 0.2)):
        controller.observe(Observation(t, Pose(0.0, y), {"post": Pose(1.5, 0.0)}))
        controller.replan(t)
