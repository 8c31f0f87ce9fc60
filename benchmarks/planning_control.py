"""The controller: how often it satisfies advice that is known to be feasible, and its slowest replans."""

import math
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.measure import Row, peak_mb
from tandem import stl
from tandem.attempts import Attempt, Task
from tandem.autonomy.command import STOP
from tandem.autonomy.controller import Controller, warm
from tandem.autonomy.observation import Observation, Pose, to_attempt
from tandem.autonomy.settings import GAME_SAFETY
from tandem_sim import load_game, simulate
from tandem_sim.match import Match

SEED = 4100


def controller_rows(quick: bool) -> Iterator[Row]:
    """Success at following an operator's own timing, then the deadline at three sizes."""
    warm()
    for game, body, half in (("fetch", "robot", 0.25), ("fetch", "robot@slow", 0.25), ("pursuit", "robot", 0.12)):
        yield from _following(game, body, half, 10 if quick else 200)
    for horizon, obstacles, axes in ((8, 2, 2), (10, 10, 2), (100, 10, 3)):
        size = (horizon, obstacles, axes)
        times = [each for seed in range(1 if quick else 5) for each in _crowd(seed, *size)]
        memory = peak_mb(lambda size=size: _crowd(0, *size))
        job = f"slowest replan, {horizon} s ahead, {obstacles} obstacles, {axes}D"
        yield Row(job, "Python", max(times), peak_mb=memory, note=f"of {len(times)}; the deadline is 150 ms")


def _advice(attempt: Attempt, body: str, half: float, rng: np.random.Generator) -> stl.Formula:
    """Be where the operator was, when the operator was: by then, for a second from then, or a second by then."""
    k = int(rng.integers(20, min(80, len(attempt.t) - 11)))

    def box(samples: int) -> stl.Formula:
        paths = {f"{body}.{axis}": attempt.signal(f"{body}.{axis}")[k : k + samples] for axis in "xy"}
        return stl.Polytope.box({name: (path.min() - half, path.max() + half) for name, path in paths.items()}).formula

    kinds = (
        stl.Eventually(box(1), (0.2, k / 10)),
        stl.Always(box(11), (k / 10, k / 10 + 1)),
        stl.Eventually(stl.Always(box(11), (0, 1)), (0.2, k / 10)),
    )
    return kinds[rng.integers(3)]


def _following(name: str, body: str, half: float, count: int) -> Iterator[Row]:
    """With no safety monitor. As in a game, the advice comes 0.2 s after the operator would have set off."""
    game, rng, satisfied, times = load_game(name), np.random.default_rng(SEED), [], []
    results = (each for each in simulate(game, 3 * count, SEED, "none") if each.outcome == "success")
    for result in [each for each in results if len(each.attempts[0].t) > 35][:count]:
        advice, match = _advice(result.attempts[0], body, half, rng), Match(game, SEED, result.index)
        controller, seen, spent = Controller(game.task, None, math.inf, GAME_SAFETY), [], 0.0
        while match.outcome is None and controller.status in ("idle", "following"):
            seen.append(now := match.observation)
            began = time.perf_counter()
            controller.observe(now)
            controller.follow(advice if now.t > 0.15 else None, 0.0)
            if len(seen) % 2:
                controller.replan(now.t)
            command = controller.command(now.t)
            spent += time.perf_counter() - began
            match.step(command or STOP, 0.1)
        times.append((spent, len(seen) / 2))
        # A game that is won before the advice is due says nothing either way.
        if match.outcome != "success":
            attempt = to_attempt(seen, game.task, "")
            satisfied.append(advice.verdict(attempt.select(advice.signals), t=attempt.t) == "satisfied")
    (spent, replans), job = np.sum(times, axis=0), f"controller, {name}, a box of ±{half} m round `{body}`"
    yield Row(f"{job}: advice satisfied", "Python", 100 * float(np.mean(satisfied)), "%", note=f"of {len(satisfied)}")
    yield Row(f"{job}: per attempt", "Python", spent / len(times), note=f"{1e3 * spent / replans:.2f} ms per replan")


def _crowd(seed: int, horizon: float, obstacles: int, axes: int) -> list[float]:
    """The seconds of each replan, on the way through obstacles that chase the robot, to two regions in turn."""
    rng, names = np.random.default_rng(seed), [f"box{index}" for index in range(obstacles)]
    robot = {"model": "holonomic", "radius": 0.2, "max_speed": 1.5, "max_acceleration": 1.5}
    space, objects = dict.fromkeys("xyz"[:axes], (-6, 6)), {name: {"radius": 0.2} for name in names}
    controller = Controller(Task.model_validate({"robot": robot, "workspace": space, "objects": objects}))
    there, back = (stl.Polytope.box({f"robot.{a}": (c - 0.5, c + 0.5) for a in space}).formula for c in (3, 0))
    controller.follow(stl.Eventually(there, (0, horizon / 2 + 1)) & stl.Eventually(back, (horizon - 1, horizon + 2)), 0)
    position, places, times = np.zeros(3), rng.uniform(1, 5, (obstacles, 3)) * (np.arange(3) < axes), []
    for t in np.arange(0, 10, 0.1).tolist():
        controller.observe(Observation(t, Pose(*position), {n: Pose(*p) for n, p in zip(names, places, strict=True)}))
        began = time.perf_counter()
        controller.replan(t)
        times.append(time.perf_counter() - began)
        if controller.status != "following":
            break
        position = position + 0.1 * np.array((controller.command(t) or STOP)[:3])
        places += 0.02 * (position - places) / np.linalg.norm(position - places, axis=1, keepdims=True)
    return times
