"""The controller in closed loop, on a plant written here, judged by the STL evaluator on what really happened."""

import math
import threading
from dataclasses import dataclass

import numpy as np
import pytest

from tandem import stl
from tandem.attempts import Task, frames
from tandem.autonomy.command import STOP
from tandem.autonomy.controller import Controller, planner
from tandem.autonomy.observation import Observation, Pose
from tandem.autonomy.settings import SafetySettings

BASE = {"model": "unicycle", "radius": 0.3, "max_speed": 1.0, "max_acceleration": 1.0, "max_turn_rate": 2.0}
DRONE = BASE | {"model": "holonomic"}
ROOM = {"x": (-6, 6), "y": (-6, 6)}


def task(robot=BASE, **more):
    return Task.model_validate({"robot": robot, "workspace": ROOM, "duration": 30} | more)


def box(x, y, half=0.25, body="robot"):
    return stl.Polytope.box({f"{body}.x": (x - half, x + half), f"{body}.y": (y - half, y + half)}).formula


@dataclass
class Run:
    controller: Controller
    t: np.ndarray
    signals: dict

    def satisfies(self, formula):
        return formula.verdict(frames.resolve_all(self.signals, formula.signals), t=self.t) == "satisfied"

    def distance_to(self, x, y):
        return np.hypot(self.signals["robot.x"] - x, self.signals["robot.y"] - y).min()


SAFETY = SafetySettings(margin=0.05, margin_growth=0)


def drive(task, formula, yaw=0.0, objects=lambda t: {}, dt=0.1, noise=0.0, push=None, clock=0.0, z=0.0, **options):
    controller, rng = Controller(task, **{"deadline": math.inf, "safety": SAFETY} | options), np.random.default_rng(0)
    position, velocity, rows, limits = np.array([0.0, 0.0, z]), np.zeros(3), [], task.robot
    for step in range(round(30 / dt)):
        t = round(step * dt, 6)
        if push and t == push[0]:
            position += push[1]
        rows.append(Observation(t, Pose(*position, yaw), objects(t)).signals(task))
        controller.observe(Observation(clock + t, Pose(*position + rng.normal(0, noise, 3), yaw), objects(t)))
        controller.follow(formula, clock)
        if step % round(0.2 / dt) == 0:
            controller.replan(clock + t)
        command = controller.command(clock + t)
        if controller.status != "following":
            assert command is None
            break
        command = command or STOP
        assert command == pytest.approx(command.limited(limits))
        change = np.array(command[:3]) - velocity
        change *= min(1.0, limits.max_acceleration * dt / max(np.linalg.norm(change), 1e-12))
        travel, velocity = (velocity + change / 2) * dt, velocity + change
        if limits.model == "unicycle":
            travel = travel[0] * np.array([math.cos(yaw + command.wz * dt / 2), math.sin(yaw + command.wz * dt / 2), 0])
        position, yaw = position + travel, yaw + command.wz * dt
    return Run(controller, dt * np.arange(len(rows)), {name: np.array([row[name] for row in rows]) for name in rows[0]})


@pytest.mark.parametrize("angle", np.arange(0, 6.2, 0.8))
@pytest.mark.parametrize("robot", [BASE, DRONE])
def test_it_uses_nearly_all_its_speed_in_any_direction_from_any_heading(robot, angle):
    turning = max(0.0, abs(math.remainder(angle, math.tau)) - 0.8) / 2 if robot is BASE else 0.0
    fastest = 5 + 0.5 + turning
    formula = stl.Eventually(box(5 * math.cos(angle), 5 * math.sin(angle), 0.1), (0, round(fastest + 0.2, 1)))
    run = drive(task(robot), formula)
    assert run.satisfies(formula)
    assert run.controller.status == "satisfied"


def test_it_flies_diagonally_in_three_dimensions():
    formula = stl.Eventually(box(2, -2, 0.1) & stl.parse("robot.z > 2.9 and robot.z < 3.1"), (0, 4.1))
    assert drive(task(DRONE, workspace=ROOM | {"z": (0, 4)}), formula, z=1.0).satisfies(formula)


@pytest.mark.parametrize("robot", [BASE, DRONE])
@pytest.mark.parametrize(
    "formula",
    [
        stl.Always(box(2, 1), (5, 8)),
        stl.Eventually(stl.Always(box(-2, 1, 0.15), (0, 2)), (0.2, 7)),
        stl.Eventually(box(4, 0), (0, 9)) & stl.Always(~box(2, 0, 0.8), (0, 9)),
        stl.Eventually(box(2, 2), (0, 8)) & stl.Always(box(-1, 3), (12, 14)) & stl.Eventually(box(0, 0), (16, 24)),
        stl.Until(stl.parse("robot.x < 1"), box(0, 3), (0, 6)) & stl.Eventually(box(3, 0), (0, 15)),
        stl.Eventually(box(3, 1, 0.04), (0, 8)),
        stl.Eventually(box(3, 1), (5.02, 5.07)),
        stl.Eventually(box(3, 1)),
    ],
    ids=range(8),
)
def test_it_satisfies_each_kind_of_advice(robot, formula):
    assert drive(task(robot), formula, yaw=2.0, dt=0.05).satisfies(formula)


def test_it_lets_go_as_soon_as_the_formula_is_satisfied():
    run = drive(task(), stl.Eventually(box(2, 0), (0, 20)))
    assert run.t[-1] - run.t[np.argmax(run.signals["robot.x"] >= 1.75)] <= 0.21
    assert run.t[-1] < 3
    assert not len(run.controller.path)


def test_it_copes_with_noise_a_push_and_a_clock_since_1970():
    formula = stl.Always(box(3, 2), (7, 9))
    run = drive(task(), formula, dt=0.02, noise=0.005, push=(2.0, [0.1, -0.3, 0]), clock=1.8e9 + 0.123)
    assert run.satisfies(formula)


def test_regions_follow_a_turned_frame_and_a_moving_one():
    objects = {"shelf": {"role": "goal", "moving": False, "oriented": True}, "cart": {"role": "goal"}}
    formula = stl.Eventually(box(1, 0, 0.2, "robot@shelf"), (0, 6)) & stl.Always(box(-1, 0, 0.3, "robot@cart"), (9, 12))
    run = drive(
        task(objects=objects), formula, objects=lambda t: {"shelf": Pose(3, 0, 0, 2), "cart": Pose(3, 0.4 * t - 2)}
    )
    assert run.satisfies(formula)


def test_it_intercepts_a_region_as_fast_as_itself():
    formula = stl.Eventually(box(0, 0, 0.2, "robot@cart"), (0, 20))
    run = drive(task(DRONE, objects={"cart": {"role": "goal"}}), formula, objects=lambda t: {"cart": Pose(t - 4, 3)})
    assert run.satisfies(formula)
    assert run.t[-1] < 4.5


def test_it_does_not_zigzag_after_a_region_that_goes_to_and_fro():
    formula = stl.Eventually(box(0, 0, 0.3, "robot@cart"), (0, 30))
    slow = task(DRONE | {"max_speed": 0.4}, objects={"cart": {"role": "goal"}})
    run = drive(slow, formula, objects=lambda t: {"cart": Pose(5.5, 0.12 * math.sin(3 * t))})
    assert run.satisfies(formula)
    sideways = np.abs(np.diff(run.signals["robot.y"][run.t > 4])).sum()
    assert sideways < 0.6


def test_a_later_meeting_does_not_bend_the_way_to_a_waypoint():
    waypoint = stl.Eventually(box(0, 2, 0.8), (5, 6))
    formula = waypoint & stl.Eventually(box(0, 0, 0.3, "robot@cart"), (6, 30))
    scene = {"task": task(DRONE, objects={"cart": {"role": "goal"}}), "objects": lambda t: {"cart": Pose(4, 0.2 * t)}}
    run, alone = drive(formula=formula, **scene), drive(formula=waypoint, **scene)
    assert run.satisfies(formula)
    for name in ("robot.x", "robot.y"):
        assert run.signals[name][:50] == pytest.approx(alone.signals[name][:50])


@pytest.mark.parametrize("robot", [BASE, DRONE])
def test_it_keeps_clear_of_posts_boxes_and_a_crossing_obstacle_between_samples(robot):
    fixtures = {"post": {"position": (1.5, 0), "radius": 0.05}, "desk": {"box": {"x": (3, 3.2), "y": (-1, 0.5)}}}
    formula = stl.Eventually(box(5, 0), (0, 12))
    scene = task(robot, fixtures=fixtures, objects={"cart": {"radius": 0.3}})
    run = drive(scene, formula, objects=lambda t: {"cart": Pose(2.3, 2.5 - 0.6 * t)}, dt=0.02)
    x, y = run.signals["robot.x"], run.signals["robot.y"]
    assert run.satisfies(formula)
    assert run.distance_to(1.5, 0) > 0.35
    assert run.distance_to(run.signals["cart.x"], run.signals["cart.y"]) > 0.6
    assert run.distance_to(np.clip(x, 3, 3.2), np.clip(y, -1, 0.5)) > 0.3


def test_it_obeys_the_tasks_linear_safety_formulas():
    rule = "G not (robot.x > 1 and robot.x < 2 and robot.y > -2 and robot.y < 1)"
    formula = stl.Eventually(box(4, 0), (0, 10))
    run = drive(task(safety=[rule, "G robot.x ^ 2 < 100"]), formula)
    assert run.satisfies(formula)
    assert stl.parse(rule).robustness(run.signals, t=run.t)[0] > 0


@pytest.mark.parametrize(
    ("text", "more", "why"),
    [
        ("F[0,9] robot.y > 1 and F[0,2] robot.x > 4", {}, "out of the robot's reach in time: F[0,2]"),
        ("F[0,4] robot.x > 3 and F[0,4] robot.x < -3", {}, "together with the parts before it: F[0,4]"),
        ("F[0,20] robot.x > 5.9", {}, "a wall or an obstacle"),
        ("F[0,9] robot.x > 3", {"safety": ["G robot.x < 2"]}, "safety rule"),
        ("G[0,5] robot.x > 1", {}, "already violated"),
        ("F[0,5] robot.x * robot.y > 1", {}, "not linear"),
        ("F[0,5] robot@ghost.x > 1", {}, "no signal 'robot@ghost.x'"),
    ],
)
def test_it_hands_back_and_says_why(text, more, why):
    run = drive(task(**more), stl.parse(text))
    assert run.controller.status == "infeasible"
    assert why in run.controller.reason
    assert run.t[-1] < 1


def test_constant_formulas_are_decided_at_once():
    assert [drive(task(), each).controller.status for each in (stl.TRUE, stl.FALSE)] == ["satisfied", "infeasible"]


def started(**options):
    controller = Controller(task(), **{"deadline": math.inf} | options)
    controller.observe(Observation(0.0, Pose(0, 0), {}))
    controller.follow(stl.Eventually(box(3, 0), (0, 8)), 0.0)
    controller.replan(0.0)
    return controller


def test_one_failed_replan_is_ridden_out(monkeypatch):
    controller = started()
    monkeypatch.setattr(planner.Planner, "plan", lambda *_: None)
    for t, drives in ((0.2, True), (0.4, True), (0.8, False)):
        controller.observe(Observation(t, Pose(0, 0.2), {}))
        controller.replan(t)
        assert (controller.command(t) is not None) == drives


def test_a_missed_deadline_is_not_called_out_of_reach():
    controller = started(deadline=0.0)
    controller.replan(0.6)
    assert (controller.command(0.6), controller.reason) == (None, "no plan was found in time")


def test_there_is_no_command_from_stale_poses_or_without_a_formula():
    controller = started()
    assert controller.command(0.1).vx > 0
    assert controller.path[0] == pytest.approx([0, 0, 0])
    assert controller.command(2.0) is None
    controller.follow(None, 0.0)
    assert (controller.command(0.1), controller.status) == (None, "idle")


def test_commands_flow_while_a_solve_is_stuck_and_its_late_result_is_dropped(monkeypatch):
    controller, inside, release, real = started(), threading.Event(), threading.Event(), planner.Planner.plan

    def stuck(*arguments):
        inside.set()
        release.wait(60)
        return real(*arguments)

    monkeypatch.setattr(planner.Planner, "plan", stuck)
    controller.observe(Observation(0.2, Pose(0, 0.2), {}))
    worker = threading.Thread(target=controller.replan, args=(0.2,))
    worker.start()
    assert inside.wait(60)
    controller.observe(Observation(0.3, Pose(0, 0.2), {}))
    assert controller.command(0.3) is not None
    controller.follow(None, 0.0)
    release.set()
    worker.join()
    assert controller.command(0.3) is None


def test_a_plan_that_the_evaluator_rejects_is_never_used(monkeypatch):
    monkeypatch.setattr(planner.Planner, "_solve", lambda self, program, *_: np.zeros(len(program.lower)))
    assert started().command(0.0) is None


def test_a_preference_chooses_among_plans_that_all_satisfy_the_advice():
    scene, formula = task(fixtures={"post": {"position": (2, 0.1), "radius": 0.2}}), stl.Eventually(box(4, 0), (0, 10))

    def clearance(signals, t):
        assert t[0] == 0
        assert (formula.robustness(signals, t=t)[:, 0] >= 0).all()
        return np.hypot(signals["robot.x"] - 2, signals["robot.y"] - 0.1).min(axis=1)

    plain, wide = drive(scene, formula), drive(scene, formula, preference=clearance)
    late = drive(scene, formula, preference=lambda signals, t: np.argmax(signals["robot.x"] > 3.75, axis=1))
    assert wide.satisfies(formula)
    assert late.satisfies(formula)
    assert wide.distance_to(2, 0.1) > plain.distance_to(2, 0.1) + 0.15
    # Even a taste for lateness leaves most of the spare time to the rest of the task.
    assert plain.t[-1] + 0.3 < late.t[-1] < 1.4 * plain.t[-1]
