"""The controller behind the monitor, both with a real robot's settings: its plans give the monitor no cause to act."""

import math

import numpy as np
import pytest

from tandem import stl
from tandem.attempts import ROBOT, Task
from tandem.autonomy.command import STOP
from tandem.autonomy.controller import Controller
from tandem.autonomy.observation import Observation, Pose
from tandem.autonomy.safety import SafetyMonitor

DT = 0.05
CRATE = {"x": [1.6, 2.4], "y": [-0.4, 0.4], "z": [0, 0.5]}


@pytest.mark.parametrize(("aside", "zone"), [(0.1, None), (0.55, None), (-1.5, 0.4)])
@pytest.mark.parametrize(("top", "acceleration"), [(0.3, 0.5), (1.0, 0.8), (1.5, 0.5)])
def test_advice_passes_a_standing_person_and_a_keep_out_zone(top, acceleration, aside, zone):
    robot = {"model": "unicycle", "radius": 0.2, "max_speed": top, "max_acceleration": acceleration}
    rules = [f"G not (robot.x > 2.5 and robot.x < 3.5 and robot.y < {zone})"] if zone else []
    task = Task(robot=robot, workspace={"x": [-1, 8], "y": [-2, 2]}, objects={"person": {"radius": 0.4}}, safety=rules)
    controller, monitor, rng = Controller(task, deadline=math.inf), SafetyMonitor(task), np.random.default_rng(0)
    controller.follow(stl.parse(f"F[0,{round(8 / top + 4)}] (robot.x >= 6 and robot.y <= 0.3 and robot.y >= -0.3)"))
    place, yaw, speed, step = np.zeros(2), 0.0, 0.0, 0
    while controller.status == "following":
        t, noise = step * DT, rng.normal(0, 0.003, (2, 2))
        poses = {ROBOT: Pose(*place + noise[0], 0.0, yaw), "person": Pose(*noise[1] + (3, aside))}
        controller.observe(Observation(t, poses[ROBOT], {"person": poses["person"]}))
        for name, pose in poses.items():
            monitor.observe(t, name, pose)
        if step % 4 == 0:
            controller.replan(t)
        verdict = monitor.step(t, controller.command(t) or STOP)
        assert verdict.state == "clear", (t, verdict.reason)
        speed += np.clip(verdict.command.vx - speed, -acceleration * DT, acceleration * DT)
        yaw, step = yaw + verdict.command.wz * DT, step + 1
        place += speed * DT * np.array([math.cos(yaw), math.sin(yaw)])
    assert controller.status == "satisfied", controller.reason


@pytest.mark.parametrize("solid", [{"objects": {"person": {"radius": 0.4}}}, {"fixtures": {"crate": {"box": CRATE}}}])
def test_a_drone_plans_round_what_the_monitor_will_not_let_it_fly_over(solid):
    robot = {"model": "holonomic", "radius": 0.2, "max_speed": 1.0}
    task = Task(robot=robot, workspace={"x": [-1, 5], "y": [-2, 2], "z": [0, 3]}, **solid)
    controller = Controller(task, deadline=math.inf)
    controller.follow(stl.parse("F[0,12] (robot.x >= 4 and robot.y <= 0.3 and robot.y >= -0.3)"))
    controller.observe(Observation(0.0, Pose(0.0, 0.0, 2.0), dict.fromkeys(task.objects, Pose(2.0, 0.0))))
    controller.replan(0.0)
    assert controller.path[:, 0].max() >= 4
    assert np.hypot(controller.path[:, 0] - 2, controller.path[:, 1]).min() > 0.4 + 0.2 + 0.15
