"""Closed-loop planning problems: reach a polygon while boxes close in."""

from collections.abc import Iterator

import numpy as np

from tandem import stl
from tandem.planning import Plan, Problem, double_integrator, plan

HALF_BOX, SIDES = 0.6, 6


def closed_loop(
    seed: int,
    steps: int = 40,
    obstacles: int = 2,
    axes: int = 2,
    objective: str = "effort_l1",
    opens: float = 8.0,
    limit: float = 60.0,
) -> Iterator[tuple[Problem, Plan]]:
    """One scene's problems, each with its plan, until the robot has driven for `steps` steps or has no plan.

    The goal is to be reached from `opens` to 8 s ahead.
    Every problem has the whole horizon. The boxes head for the robot and are predicted to go straight on, and the
    robot's velocity is disturbed, so no plan is the tail of the one before. Each solve is given the last as a guess.
    """
    rng, names = np.random.default_rng(seed), "xyz"[:axes]
    model = double_integrator(8 / steps, axes)
    goal = rng.normal(size=axes)
    goal *= rng.uniform(2.5, 3.3) / np.linalg.norm(goal)
    boxes = np.array([_start(rng, goal, ahead=index < 2) for index in range(obstacles)])
    speeds = np.resize([0.4, 0.2], obstacles)[:, None]
    formula = stl.Eventually(_polygon(rng, goal, names), (opens, 8)) & stl.Always(_clear(obstacles, names), (0, 8))
    bounds = {name: (-4, 4) if name in names else (-1, 1) for name in model.states + model.inputs}
    state, guess = np.zeros(2 * axes), None
    for _ in range(steps):
        towards = state[:axes] - boxes
        velocities = speeds * towards / np.linalg.norm(towards, axis=1, keepdims=True)
        ahead = boxes[..., None] + velocities[..., None] * model.dt * np.arange(steps + 1)
        signals = {f"box{i}.{name}": ahead[i, j] for i in range(obstacles) for j, name in enumerate(names)}
        problem = Problem(
            model, formula, dict(zip(model.states, state, strict=True)), steps, bounds, objective, 0, signals
        )
        found = plan(problem, limit, guess=guess)
        yield problem, found
        if not len(found.inputs):
            return
        state, boxes = found.states[1].copy(), ahead[..., 1]
        state[axes:] = np.clip(state[axes:] + rng.normal(0, 0.01, axes), -1, 1)
        guess = np.vstack([found.inputs[1:], np.zeros((1, axes))])


def _start(rng: np.random.Generator, goal: np.ndarray, ahead: bool) -> np.ndarray:
    """At least 2 m from the robot; if `ahead`, on the goal's side of it."""
    while True:
        place = rng.uniform(-3.3, 3.3, len(goal))
        if np.linalg.norm(place) > 2 and (not ahead or place @ goal > 0):
            return place


def _polygon(rng: np.random.Generator, centre: np.ndarray, names: str) -> stl.Formula:
    angles = rng.uniform(0, np.pi) + np.arange(SIDES) * 2 * np.pi / SIDES
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    if len(names) == 3:
        normals = np.vstack([np.pad(normals, ((0, 0), (0, 1))), [[0, 0, 1], [0, 0, -1]]])
    return stl.Polytope(tuple(names), normals, normals @ centre + 0.4).formula


def _clear(obstacles: int, names: str) -> stl.Formula:
    def outside(box: int) -> stl.Formula:
        return stl.parse(
            " or ".join(f"{a} - box{box}.{a} >= {HALF_BOX} or box{box}.{a} - {a} >= {HALF_BOX}" for a in names)
        )

    return stl.all_of(map(outside, range(obstacles)))
