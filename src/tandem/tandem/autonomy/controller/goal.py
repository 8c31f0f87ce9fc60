"""A motion formula on a grid of samples, and what is left of it once the past is fixed (advisory paper, section IV)."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from tandem import stl
from tandem.attempts import ROBOT, Task, frames
from tandem.autonomy.controller.scene import Scene
from tandem.autonomy.controller.trajectory import Trajectory
from tandem.errors import TandemError, suggest
from tandem.planning.lowering import conjuncts, lower
from tandem.planning.program import TOLERANCE, combine
from tandem.planning.tree import Tree

_PERIODS = (1.0, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01)
_MOST_SAMPLES = 640


_unweighted = lru_cache(maxsize=256)(stl.unweighted)


@dataclass(frozen=True, eq=False)
class Goal:
    """`formula`, evaluated from time `start`. With `open_end` it need only not be violated by `span` seconds later."""

    task: Task
    formula: stl.Formula
    start: float
    span: float
    open_end: bool = False

    @staticmethod
    def of(task: Task, motion: stl.Formula, start: float) -> "Goal":
        """Advice. One with no end lasts as long as the task."""
        span = stl.necessary_length(motion)
        goal = Goal(task, motion, start, span if span < math.inf else task.duration)
        _ = goal.sources, goal.lowered
        return goal

    @cached_property
    def period(self) -> float:
        """Seconds between samples: those of a recording, unless the formula is very long or has a narrower window."""
        intervals = [node.interval for node in self.formula.walk() if isinstance(node, stl.Window | stl.Span)]
        usual = min((each for each in _PERIODS if each >= 0.1 and self.span <= _MOST_SAMPLES * each), default=1.0)
        fitting = (p for p in _PERIODS if p <= usual and all(a <= b for a, b in (i.steps(p) for i in intervals)))
        return next(fitting, usual)

    @cached_property
    def times(self) -> np.ndarray:
        """Of the samples."""
        return self.start + self.period * np.arange(math.ceil(self.span / self.period - 1e-6) + 1)

    @cached_property
    def lowered(self) -> Tree:
        """Over the formula's own signals. Weights change no sign, and without them a margin is a distance."""
        return lower(_unweighted(self.formula), self.formula.signals, len(self.times), self.period, self.open_end)

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The world-frame signals from which the formula's are computed."""
        task, found = self.task, dict.fromkeys(f"{ROBOT}.{axis}" for axis in self.task.axes)
        for name in self.formula.signals:
            pose = frames.pose_signal(name)
            bodies = [body for body in pose[:2] if body not in (None, ROBOT)] if pose else []
            if pose is None or any(body not in task.objects for body in bodies):
                raise TandemError(f"the task has no signal '{name}'. {suggest(name, task.signals)}")
            if pose.frame == ROBOT or (pose.body, pose.axis) == (ROBOT, "yaw"):
                raise stl.NotLinearError(f"'{name}' depends on the robot's heading; only its position is planned")
            if pose.axis == "z" and "z" not in task.axes:
                raise TandemError(f"'{name}' needs a task whose workspace has a z span")
            found |= dict.fromkeys(each for each in task.signals if each.rpartition(".")[0] in bodies)
        return tuple(found)

    @cached_property
    def moving(self) -> list[int]:
        """The moving objects that the formula mentions, numbered as in a `Scene`."""
        owners, objects = {name.rpartition(".")[0] for name in self.sources}, self.task.objects.items()
        return [body for body, (name, thing) in enumerate(objects, 1) if thing.moving and name in owners]

    @cached_property
    def meets(self) -> bool:
        """Whether it leaves open when to meet something that moves. A plan that still satisfies it may then be a
        poor one: it may rest on a late meeting, which only the forecast promises."""
        return bool(self.moving) and stl.tau(self.formula, 1) < self.span - 1.0

    def stage(self, scene: Scene) -> "Goal":
        """What to plan for now: the `_prelude` until that is satisfied, and then the whole."""
        return self._prelude if self._prelude and self._prelude.verdict(scene) != stl.Verdict.SATISFIED else self

    @cached_property
    def _prelude(self) -> "Goal | None":
        """The fixed parts, if they are over before a meeting that has at least as long. Planning both at once would
        bend them towards a distant forecast, and graze their regions."""
        moving = [part.formula for part in self.parts() if part.moving]
        fixed = stl.all_of(part.formula for part in self.parts() if not part.moving)
        if not self.meets or fixed == stl.TRUE:
            return None
        over = stl.necessary_length(fixed)
        early = over <= min(self.span / 2, *map(stl.start_effect, moving)) + 1e-6
        return Goal(self.task, fixed, self.start, over) if early else None

    def travel(self, scene: Scene) -> list[float]:
        """The seconds that the robot would take to get to where each of those is now."""
        places, robot = scene.poses[:, : len(self.task.axes)].tolist(), self.task.robot
        return [math.dist(places[0], places[body]) / robot.max_speed + robot.response_time for body in self.moving]

    def _forecast(self, scene: Scene, trust: float) -> dict[str, np.ndarray]:
        """The sources at each sample. A velocity says little about the far future, so a body is taken to stop after
        `trust` times the time that matters: for the robot to get there and stay as long as it is asked to. One that
        has been going to and fro is taken to stop sooner."""
        if self.open_end or not self.moving:
            return scene.signals(self.sources, self.times)
        opens, soonest = self._opens_and_soonest
        belief = max(self.start + soonest - scene.t, max(self.travel(scene)) + soonest - opens)
        return scene.signals(self.sources, self.times, trust * belief * min(map(scene.steadiness, self.moving)))

    @cached_property
    def _opens_and_soonest(self) -> tuple[float, float]:
        return max(stl.start_effect(self.formula), 0.0), min(stl.tau(self.formula, 1), self.span)

    @cached_property
    def _decidable_from(self) -> float:
        return self.start + min(stl.tau(self.formula, 1), stl.tau(self.formula, -1)) - 1e-6

    def verdict(self, scene: Scene) -> stl.Verdict:
        """What the samples so far say. When they have run out, a formula with no end is judged on them."""
        seen = int(np.searchsorted(self.times, scene.t + 1e-6))
        if not seen or (scene.t < self._decidable_from and seen < len(self.times)):
            return stl.Verdict.UNDECIDED
        signals = frames.resolve_all(scene.signals(self.sources, self.times[:seen]), self.formula.signals)
        # The tree is already built, and one pass over it costs a fraction of evaluating the formula.
        tree, samples = self.lowered, np.zeros((len(self.times), len(signals)))
        for column, values in enumerate(signals.values()):
            samples[:seen, column] = values
        known = tree.leaves(samples)
        worst, best = (np.where(tree.step < seen, known, unseen) for unseen in (-np.inf, np.inf))
        combine(tree, worst)
        combine(tree, best)
        return (
            stl.Verdict.SATISFIED if worst[-1] >= 0 else stl.Verdict.VIOLATED if best[-1] < 0 else stl.Verdict.UNDECIDED
        )

    def bind(self, scene: Scene, trust: float) -> tuple[Tree, np.ndarray]:
        """The tree over the robot's position at each sample, and that position (samples, axes) if it coasts."""
        world, axes = self._forecast(scene, trust), len(self.task.axes)
        robot = self.sources[:axes]
        coasting = np.stack([world[name] for name in robot], axis=1)
        future = self.times > scene.t + 1e-6
        coasting[future] = scene.poses[0, :axes] + (self.times[future, None] - scene.t) * scene.velocities[0, :axes]
        # Every signal is affine in the position, so its values at the origin and at unit steps from there give it.
        world |= dict(zip(robot, np.eye(axes + 1)[1:, :, None], strict=True))
        probes = np.empty((len(self.times), len(self.formula.signals), axes + 1))
        for column, name in enumerate(self.formula.signals):
            probes[:, column] = np.transpose(frames.resolve(world, name))
        return self.lowered.substitute(probes[..., 1:] - probes[..., :1], probes[..., 0]), coasting

    def holds(self, scene: Scene, plan: Trajectory, trust: float, shift: np.ndarray | float = 0.0) -> bool:
        """Whether, by the STL evaluator, the past and then `plan`, moved by `shift`, satisfy the formula."""
        return self._robustness(self._along(scene, plan, trust, shift)) >= -10 * TOLERANCE

    def arrival(self, scene: Scene, plan: Trajectory, trust: float) -> float:
        """The seconds from now after which a plan that `holds` has satisfied the formula, whatever follows."""
        signals = self._along(scene, plan, trust, 0.0) or {"t": self.times}

        def settled(last: int) -> bool:
            prefix = {name: values[: last + 1] for name, values in signals.items()}
            return self.formula.bounds(prefix, self.period)[0][0] >= -10 * TOLERANCE

        return self.times[bisect_left(range(len(self.times) - 1), True, key=settled)] - scene.t

    def _along(self, scene: Scene, plan: Trajectory, trust: float, shift: np.ndarray | float) -> dict[str, np.ndarray]:
        world = self._forecast(scene, trust)
        seen = int(np.searchsorted(self.times, scene.t + 1e-6))
        for name, values in zip(self.sources, (plan.positions(self.times[seen:]) + shift).T, strict=False):
            world[name][seen:] = values
        return frames.resolve_all(world, self.formula.signals)

    def _robustness(self, signals: dict[str, np.ndarray]) -> float:
        signals = signals or {"t": self.times}
        if self.open_end:
            return float(self.formula.bounds(signals, self.period)[1][0])
        return float(self.formula.robustness(signals, self.period)[0])

    def pursuit(self, scene: Scene) -> "Goal":
        """The next region that the formula is waiting for, from now and with time to spare."""
        waiting = [part for part in self.parts() if part.verdict(scene) == stl.Verdict.UNDECIDED] or [self]
        region = min((part.formula for part in waiting), key=stl.end_effect)
        while isinstance(region, stl.Window | stl.Span):
            region = region.children[-1]
        span = 2 * max(self.span, 1.0)
        return Goal(self.task, stl.Eventually(region, stl.Interval(span / 40, span)), scene.t, span)

    def parts(self) -> list["Goal"]:
        """A goal for each conjunct."""
        return [replace(self, formula=part) for part in conjuncts(self.formula)]


def linear_rules(task: Task) -> list[stl.Formula]:
    """The conjuncts of the task's safety formulas that a plan can take in. The safety monitor enforces them all."""
    rules = []
    for rule in (part for formula in task.safety_formulas for part in conjuncts(formula)):
        try:
            goal = Goal(task, rule, 0.0, 0.0, open_end=True)
            _ = goal.sources, goal.lowered, [stl.linear(n) for n in rule.walk() if isinstance(n, stl.Predicate)]
        except stl.NotLinearError:
            continue
        rules.append(rule)
    return rules


def rule_ahead(task: Task, rule: stl.Formula, start: float, t: float, until: float) -> Goal:
    """A safety rule as it binds a plan made at `t`. A breach of `G ...` that is wholly in the past is left out."""
    goal = Goal(task, rule, start, until - start, open_end=True)
    if not isinstance(rule, stl.Always) or stl.necessary_length(rule.operand) == math.inf:
        return goal
    first = goal.period * (math.floor((t - start - stl.necessary_length(rule.operand)) / goal.period + 1e-6) + 1)
    first = max(first, rule.interval.start)
    left = stl.Always(rule.operand, stl.Interval(first, rule.interval.end)) if first <= rule.interval.end else stl.TRUE
    return replace(goal, formula=left)
