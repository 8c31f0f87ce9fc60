"""Equation (13) from the measured state: the most cautious kind of plan that exists, found with bounded work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tandem.autonomy.controller import guards
from tandem.autonomy.controller.goal import Goal
from tandem.autonomy.controller.scene import Scene
from tandem.autonomy.controller.trajectory import Knots, Trajectory
from tandem.planning.program import Program, combine, commit, condense, distances, unmarked
from tandem.planning.quadratic import Quadratic
from tandem.planning.search import Budget, Search
from tandem.planning.tree import Tree, conjoin

Preference = Callable[[Mapping[str, np.ndarray], np.ndarray], np.ndarray]
"""Scores candidates, given the task's signals (candidates, samples) and their times; higher is better."""

MARGIN = 0.1
"""How far inside a region a plan aims: this many seconds at the robot's top speed."""
SETTLING = 0.7
"""Seconds over which the margin builds up, since the robot cannot gain it at once."""


@dataclass(frozen=True)
class Style:
    """A kind of plan: shares of the margin, of the gap to obstacles and of the robot's limits, how much of a moving
    region's velocity is believed, whether to arrive as soon as possible or with least effort, and the work allowed."""

    margin: float = 1.0
    clearance: float = 1.0
    speed: float = 0.96
    acceleration: float = 0.9
    trust: float = 1.0
    prompt: bool = True
    turns: bool = True
    nodes: int = 30


LADDER = (
    Style(),
    Style(margin=0.35, clearance=0.6, speed=0.98, acceleration=0.98),
    # The last gives the robot the benefit of the doubt: the model understates how sharply a moving base can turn.
    Style(margin=0.03, clearance=0.2, speed=1.02, acceleration=1.2, turns=False, nodes=60),
)
SLOWING = replace(LADDER[1], trust=0.4)
"""Tried last for a moving region: one that would outrun the robot may yet turn or stop."""


def variations(style: Style) -> list[Style]:
    """Plans for a preference to choose from, none less cautious than `style`."""
    wide, wider = (replace(style, clearance=factor * style.clearance) for factor in (2.5, 5.0))
    gentle = [replace(each, speed=0.7 * style.speed, acceleration=0.6 * style.acceleration) for each in (style, wider)]
    return [wide, wider, *gentle, replace(style, prompt=False), replace(wide, prompt=False, margin=2 * style.margin)]


@dataclass(frozen=True)
class Planner:
    """Plans at one instant. `goals` are the advice, then the safety rules."""

    scene: Scene
    surroundings: guards.Surroundings | None
    goals: Sequence[Goal]
    knots: Knots
    deadline: float

    def plan(self, style: Style, previous: Trajectory | None = None) -> Trajectory | None:
        """A plan that the STL evaluator has checked, with the choices of `previous` if they still work."""
        program = self._program(style)
        search = Search(
            program,
            Quadratic(program),
            Budget(style.nodes, self.deadline),
            arrange=_Prompt(program.tree, thorough=not style.turns) if style.prompt else _nearest_first,
        )
        found = None
        if previous is not None:
            marks, inputs = unmarked(program.tree), previous.resampled(self.scene.t, self.knots, self._state[1])
            commit(program.tree, distances(program, inputs.ravel()), marks, style.prompt)
            found = search.within(marks)
        found = found or next(search.solutions(), None)
        if found is None:
            return None
        plan = Trajectory(self.scene.t, self.knots, *self._state, found.inputs.reshape(len(self.knots.lengths), -1))
        return plan if all(goal.holds(self.scene, plan, self._trust(goal, style)) for goal in self.goals) else None

    def within_hope(self) -> bool:
        """Whether each face of the advice could be reached in time if what moves came to meet the robot."""
        goal, robot = self.goals[0], self.scene.task.robot
        fastest = float(np.linalg.norm(self.scene.velocities[1:], axis=1).max())
        bound = _Bound(self.scene, *goal.bind(self.scene, 0.0), goal.times)
        tree = bound.tree(0.0, robot.max_speed, robot.max_acceleration, fastest)
        combine(tree, tree.constant)
        return bool(tree.constant[-1] > -np.inf)

    @staticmethod
    def _trust(goal: Goal, style: Style) -> float:
        return 1.0 if goal.open_end else style.trust

    @cached_property
    def _state(self) -> tuple[np.ndarray, np.ndarray]:
        axes = len(self.scene.task.axes)
        return self.scene.poses[0, :axes], self.scene.velocities[0, :axes]

    @cached_property
    def _gain(self) -> np.ndarray:
        """The guards' rows, then each goal's samples: (rows, axes, intervals * axes)."""
        ahead = [
            self.knots.position_gain(goal.times - self.scene.t - 1e-6 * (goal.times <= self.scene.t + 1e-6))
            for goal in self.goals
        ]
        scalar, axes = np.vstack([guards.layout(self.knots).gain, *ahead]), len(self.scene.task.axes)
        gain = np.zeros((len(scalar), axes, scalar.shape[1], axes))
        for axis in range(axes):
            gain[:, axis, :, axis] = scalar
        return gain.reshape(len(scalar), axes, -1)

    @cached_property
    def _bound(self) -> dict[tuple[Goal, float], "_Bound"]:
        return {}

    def _program(self, style: Style) -> Program:
        robot, (position, velocity), rows = self.scene.task.robot, self._state, guards.layout(self.knots)
        speed, acceleration = style.speed * robot.max_speed, style.acceleration * robot.max_acceleration
        trees, free = [guards.limits(rows, len(position), speed, acceleration)], [rows.free(position, velocity)]
        if robot.model == "unicycle" and style.turns:
            trees.append(guards.heading(rows, len(position), self.scene.poses[0, 3], robot.max_turn_rate))
        if self.surroundings:
            trees += self.surroundings.trees(rows, position, style.clearance)
        for goal in self.goals:
            key = goal, self._trust(goal, style)
            if key not in self._bound:
                self._bound[key] = _Bound(self.scene, *goal.bind(self.scene, key[1]), goal.times)
            tree = self._bound[key].tree(style.margin * MARGIN * robot.max_speed, 1.04 * speed, 1.04 * acceleration)
            trees.append(tree._replace(step=tree.step + sum(map(len, free))))
            free.append(self._bound[key].coasting)
        unbounded = np.full(self._gain.shape[2], 1e30)
        return condense(conjoin(trees), np.concatenate(free), self._gain, -unbounded, unbounded)


class _Bound:
    """A goal's tree in one scene."""

    def __init__(self, scene: Scene, tree: Tree, coasting: np.ndarray, times: np.ndarray) -> None:
        self._tree, self.coasting, axes = tree, coasting, coasting.shape[1]
        self._ahead = np.where(times > scene.t + 1e-6, times - scene.t, 0.0)[tree.step]
        self._norms = np.sqrt(np.einsum("nd,nd->n", tree.coefficients, tree.coefficients))
        self._closing = tree.coefficients @ scene.velocities[0, :axes] / np.maximum(self._norms, 1e-300)
        self._slack = tree.constant + np.einsum("nd,nd->n", tree.coefficients, coasting[tree.step])

    def tree(self, margin: float, speed: float, acceleration: float, approach: float = 0.0) -> Tree:
        """With the margin, and with each face that the robot cannot reach in time made false, even if the face
        comes towards it at the speed `approach`."""
        inset = self._norms * margin * np.minimum(self._ahead / SETTLING, 1.0) ** 2
        speeding = np.minimum(np.maximum(speed - self._closing, 0.0) / acceleration, self._ahead)
        reach = self._norms * (acceleration * speeding * (self._ahead - speeding / 2) + approach * self._ahead)
        return self._tree._replace(
            constant=np.where(self._slack + reach - inset < -1e-7, -np.inf, self._tree.constant - inset)
        )


def _nearest_first(alternatives: np.ndarray, values: np.ndarray) -> np.ndarray:
    return alternatives[np.argsort(-values[alternatives], kind="stable")]


@dataclass(frozen=True)
class _Prompt:
    """Orders alternatives by time. A long run of times is tried in growing strides, and only then, if at all, whole."""

    tree: Tree
    thorough: bool

    def __call__(self, alternatives: np.ndarray, values: np.ndarray) -> np.ndarray:
        steps = self.tree.step[alternatives]
        order = np.lexsort((-values[alternatives], steps))
        times = np.unique(steps)
        if len(times) < 4:
            return alternatives[order]
        strides = np.arange(1, len(times))
        tried = np.isin(steps[order], times[np.minimum(strides * (strides + 1) // 2 + strides - 2, len(times) - 1)])
        return alternatives[np.concatenate([order[tried], order[~tried]]) if self.thorough else order[tried]]
