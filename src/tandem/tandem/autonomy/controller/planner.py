"""Equation (13) from the measured state: the most cautious kind of plan that exists, found with bounded work."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tandem import stl
from tandem.autonomy.controller import guards
from tandem.autonomy.controller.goal import Goal, rule_ahead
from tandem.autonomy.controller.reach import within_reach
from tandem.autonomy.controller.scene import Scene
from tandem.autonomy.controller.trajectory import Knots, Trajectory
from tandem.planning.program import Program, commit, condense, distances, unmarked
from tandem.planning.quadratic import Quadratic
from tandem.planning.search import Budget, Search
from tandem.planning.tree import Tree, conjoin

Preference = Callable[[Mapping[str, np.ndarray], np.ndarray], np.ndarray]
"""Scores candidates, given the task's signals (candidates, samples) and their times; higher is better."""

MARGIN = 0.1
"""How far inside a region a plan aims: this many seconds at the robot's top speed."""

DELAY = 0.2
"""The share by which a preference may put off satisfying the advice: the rest of the task needs the time left over."""

_QUICK = 16


@dataclass(frozen=True)
class Style:
    """A kind of plan.

    Attributes:
        margin, clearance, speed, acceleration: Shares of `MARGIN`, of the gap to obstacles and of the robot's limits.
        trust: A share of the time for which a moving region is believed to keep its velocity.
        prompt: Arrive as soon as possible, rather than with the least effort.
        thorough: Go on to every time of arrival, and let a base set off in any direction.
        nodes: The subproblems allowed.
        within: The seconds from now by which the advice must be satisfied, if that is before its own end.
    """

    margin: float = 1.0
    clearance: float = 1.0
    speed: float = 0.97
    acceleration: float = 0.9
    trust: float = 1.0
    prompt: bool = True
    thorough: bool = False
    nodes: int = 80
    within: float = math.inf


LADDER = (
    Style(),
    Style(margin=0.35, clearance=0.6, speed=0.99, acceleration=0.98),
    # The last gives the robot the benefit of the doubt: the model understates how sharply a moving base can turn.
    Style(margin=0.03, clearance=0.2, speed=1.02, acceleration=1.2, thorough=True),
)
MOVING_LADDER = (*(replace(style, speed=max(style.speed, 1.0)) for style in LADDER), replace(LADDER[1], trust=0.4))
"""A moving region may be as fast as the robot, so no speed is held back. One that outruns it may yet turn or stop."""


def variations(style: Style, arrival: float) -> list[Style]:
    """Plans for a preference to choose from, none less cautious than `style`, whose plan takes `arrival` seconds."""
    style = replace(style, within=(1 + DELAY) * arrival)
    wide, wider = (replace(style, clearance=factor * style.clearance) for factor in (2.5, 5.0))
    gentle = [replace(each, speed=0.7 * style.speed, acceleration=0.6 * style.acceleration) for each in (style, wider)]
    return [wide, wider, *gentle, replace(style, prompt=False), replace(wide, prompt=False, margin=2 * style.margin)]


class Planner:
    """Plans at one instant, for `goals` (the advice) and the task's safety `rules`, until the `deadline`.

    Without `surroundings`, nothing is in the way.
    """

    def __init__(
        self,
        scene: Scene,
        surroundings: guards.Surroundings | None,
        goals: Sequence[Goal],
        rules: Sequence[stl.Formula],
        deadline: float,
    ) -> None:
        self.scene, self.surroundings, self.goals, self.rules, self.deadline = (
            scene,
            surroundings,
            goals,
            rules,
            deadline,
        )
        self._robot, axes = scene.task.robot, len(scene.task.axes)
        self._position, self._velocity = scene.poses[0, :axes], scene.velocities[0, :axes]
        self._bound: dict[tuple[Goal, float], tuple[Tree, np.ndarray]] = {}

    def plan(self, style: Style, previous: Trajectory | None = None) -> Trajectory | None:
        """A plan that the STL evaluator has checked, with the choices of `previous` if they still work."""
        if (soonest := self.soonest(style)) == math.inf or soonest > style.within:
            return None
        for horizon, prompt, nodes in self._tries(style, soonest):
            if time.perf_counter() >= self.deadline:
                break
            if plan := self._plan(replace(style, prompt=prompt, nodes=nodes), horizon, soonest, previous):
                return plan
            previous = None
        return None

    def _tries(self, style: Style, soonest: float) -> list[tuple[float, bool, int]]:
        """Horizons, whether to arrive promptly within each, and the subproblems allowed. Showing that obstacles rule
        out an early arrival can take long, so the least effort over ever longer horizons is soon tried instead."""
        whole = min(max(goal.times[-1] for goal in self.goals) - self.scene.t, style.within)
        if not style.prompt:
            return [(whole, False, style.nodes)]
        turning = math.pi / self._robot.max_turn_rate * self._turns
        near = 1.3 * soonest + turning + 1.0
        shorter = [(1.15 * soonest + turning / 2 + 0.5, 2 * _QUICK), (near, style.nodes), (2 * near, style.nodes)]
        later = [(horizon, False, nodes) for horizon, nodes in shorter if horizon < whole]
        return [(min(near, whole), True, _QUICK), *later, (whole, False, style.nodes)]

    def _plan(self, style: Style, horizon: float, soonest: float, previous: Trajectory | None) -> Trajectory | None:
        # The plan runs on past the horizon, so that the operator gets back a robot that can stop.
        knots = Knots.covering(max(horizon, 0.0) + self._robot.max_speed / self._robot.max_acceleration)
        task, t, start = self.scene.task, self.scene.t, self.goals[0].start
        goals = [*self.goals, *(rule_ahead(task, rule, start, t, t + knots.times[-1]) for rule in self.rules)]
        program, nominal = self._program(style, knots, goals, horizon), self._nominal(style, knots, soonest)
        program = program._replace(free=program.free + program.gain @ nominal)
        hint = None if previous is None else previous.resampled(t, knots, self._velocity).ravel() - nominal
        if (change := self._solve(program, style, hint)) is None:
            return None
        plan = Trajectory(t, knots, self._position, self._velocity, (nominal + change).reshape(len(knots.lengths), -1))
        return plan if all(goal.holds(self.scene, plan, style.trust) for goal in goals) else None

    def soonest(self, style: Style, approach: float = 0.0) -> float:
        """About the fewest seconds in which the advice can be satisfied, if its regions also `approach` at a speed."""
        return max(self._reachable(goal, style, math.inf, approach)[2] for goal in self.goals)

    @property
    def _turns(self) -> bool:
        return self._robot.model == "unicycle"

    def _nominal(self, style: Style, knots: Knots, soonest: float) -> np.ndarray:
        """The inputs that a plan departs from as little as it can. They are zero, except when the robot is to meet
        something: then they go at full speed for the middle of the region, where it will be after `soonest` seconds.
        The least effort would aim at its edge and arrive just in time, and lose a target that turns away."""
        goal, robot = self.goals[0], self._robot
        velocities = np.tile(self._velocity, (len(knots.times), 1))
        if goal.meets:
            tree, _ = self._bound[goal, style.trust]
            faces = tree.step == np.searchsorted(goal.times, self.scene.t + soonest - 1e-6)
            normals = tree.coefficients[faces]
            way = np.linalg.lstsq(normals, -tree.constant[faces], rcond=None)[0] - self._position
            if (length := math.hypot(*way)) > 1e-9:
                change = way * (style.speed * robot.max_speed / length) - self._velocity
                seconds = max(math.hypot(*change) / (style.acceleration * robot.max_acceleration), 1e-9)
                velocities += np.minimum(knots.times / seconds, 1.0)[:, None] * change
                velocities[1:][knots.times[:-1] > max(soonest, length / robot.max_speed)] = 0.0
        return knots.inputs(velocities).ravel()

    def _solve(self, program: Program, style: Style, hint: np.ndarray | None) -> np.ndarray | None:
        arrange = partial(_some_times, program.tree, style.prompt, style.thorough)
        search = Search(program, Quadratic(program), Budget(style.nodes, self.deadline), None, arrange, style.prompt)
        found = None
        if hint is not None:
            marks = unmarked(program.tree)
            commit(program.tree, distances(program, hint), marks, style.prompt)
            found = search.within(marks, hint)
        found = found or next(search.solutions(), None)
        return found.inputs if found else None

    def _reachable(
        self, goal: Goal, style: Style, horizon: float, approach: float = 0.0
    ) -> tuple[Tree, np.ndarray, float]:
        """A goal's tree with the style's margin, where the robot coasts to, and the seconds that it needs at least."""
        if (key := (goal, style.trust)) not in self._bound:
            self._bound[key] = goal.bind(self.scene, style.trust)
        (tree, coasting), robot, ahead = self._bound[key], self._robot, goal.times - self.scene.t
        ahead = np.where(ahead > horizon + 1e-6, np.inf, np.where(ahead > 1e-6, ahead, 0.0))
        # A thorough search drops only what is surely out of reach; a quick one, also what is very nearly.
        slack = 1.04 if style.thorough else 0.99
        limits = [slack * style.speed * robot.max_speed, slack * style.acceleration * robot.max_acceleration, approach]
        margin = style.margin * MARGIN * robot.max_speed
        if goal.open_end and self.surroundings:
            # The monitor keeps a safety rule by its own margin. Only the last resort counts on less, as from inside it.
            margin += min(1.0, 3 * style.margin) * self.surroundings.safety.margin
        constant, soonest = within_reach(tree, coasting, ahead, self._velocity, margin, np.array(limits))
        return tree._replace(constant=constant), coasting, soonest

    def _program(self, style: Style, knots: Knots, goals: Sequence[Goal], horizon: float) -> Program:
        robot, rows, axes = self._robot, guards.layout(knots), len(self._position)
        speed, acceleration = style.speed * robot.max_speed, style.acceleration * robot.max_acceleration
        trees = [guards.limits(rows, axes, speed, acceleration)]
        free, gain = [rows.free(self._position, self._velocity)], [rows.gain]
        if self._turns and not style.thorough:
            trees.append(guards.heading(rows, axes, self.scene.poses[0, 3], robot.max_turn_rate))
        if self.surroundings:
            trees += self.surroundings.trees(rows, self._position, style.clearance)
        for goal in goals:
            tree, coasting, _ = self._reachable(goal, style, math.inf if goal.open_end else horizon)
            # Samples after the horizon are false, so they need no rows of their own.
            ahead = goal.times[: np.searchsorted(goal.times, self.scene.t + knots.times[-1]) + 1] - self.scene.t
            trees.append(tree._replace(step=np.minimum(tree.step, len(ahead) - 1) + sum(map(len, free))))
            free.append(coasting[: len(ahead)])
            gain.append(knots.position_gain(np.where(ahead > 1e-6, ahead, 0.0)))
        unbounded = np.full(axes * len(knots.lengths), 1e30)
        return condense(
            conjoin(trees), np.concatenate(free), _on_each_axis(np.vstack(gain), axes), -unbounded, unbounded
        )


def _on_each_axis(gain: np.ndarray, axes: int) -> np.ndarray:
    """From (rows, intervals) to (rows, axes, intervals * axes)."""
    spread = np.zeros((len(gain), axes, gain.shape[1], axes))
    for axis in range(axes):
        spread[:, axis, :, axis] = gain
    return spread.reshape(len(gain), axes, -1)


def _some_times(tree: Tree, prompt: bool, thorough: bool, alternatives: np.ndarray) -> np.ndarray:
    """Of a long run of times, a few: the earliest and then on in growing strides, or else the easiest and others
    spread evenly. A `thorough` search goes on to the rest."""
    steps = tree.step[alternatives]
    times = list(dict.fromkeys(steps.tolist()))
    if len(times) == 1:
        return alternatives
    if prompt:
        times.sort()
        tried = [times[min(k * (k + 3) // 2 - 2, len(times) - 1)] for k in range(1, math.isqrt(2 * len(times)) + 3)]
    else:
        tried = times[:: math.ceil(len(times) / 5)]
    order = dict.fromkeys(tried + times if thorough or len(times) < 4 else tried)
    rank = np.array([*map({step: place for place, step in enumerate(order)}.get, steps.tolist())], float)
    return alternatives[np.argsort(rank, kind="stable")[: np.isfinite(rank).sum()]]
