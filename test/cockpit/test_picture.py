"""What is drawn, checked against the formula's own robustness."""

import math

import numpy as np
import pytest
from matplotlib.path import Path

from tandem import stl
from tandem.attempts import Task, frames
from tandem.autonomy.observation import Observation, Pose
from tandem_ros.picture import Picture
from tandem_sim.share import find_task

FETCH = {
    "robot": Pose(0, 0),
    "bottle": Pose(1, 2, 0, 2.2),
    "target": Pose(0, -3),
    "fast": Pose(-1, 1, 0, 1),
    "slow": Pose(3, 3),
}
PURSUIT = {"robot": Pose(0, 0, 0.7), "evader": Pose(1, 1, 0.4)}


def layer(picture, name):
    return [shape for shape in picture.shapes() if shape.layer == name]


@pytest.mark.parametrize(
    ("game", "poses", "region"),
    [
        ("fetch", FETCH, "robot.x > 1 and robot.y < -0.5"),
        ("fetch", FETCH, "robot@bottle.x > 0.5 and robot@bottle.x + 2 * robot@bottle.y < 1"),
        ("fetch", FETCH, "robot@fast.x > 0.5 and robot@fast.y < 1"),
        ("pursuit", PURSUIT, "robot@evader.x + robot@evader.z < 1 and robot@evader.z > 0"),
    ],
)
def test_a_region_is_drawn_where_its_formula_holds(game, poses, region):
    task = find_task(game)
    picture = Picture(task, poses, f"F[1,5] ({region})")
    [shape] = layer(picture, "advice")
    points = np.random.default_rng(0).uniform(*picture.bounds(), (300, 2))
    formula, holds = stl.parse(region), []
    for x, y in points:
        signals = Observation(0, Pose(x, y, poses["robot"].z), poses).signals(task)
        values = frames.resolve_all(signals, formula.signals)
        holds.append(formula.robustness({name: np.array([value]) for name, value in values.items()}, dt=1)[0] > 0)
    assert 0 < sum(holds) < len(holds)
    assert Path(shape.corners).contains_points(points).tolist() == holds


@pytest.mark.parametrize(
    ("elapsed", "labels"),
    [(1.5, ["reach in 0.5 s", "keep out: 6.5 s left"]), (3, ["reach: 1.0 s left", "keep out: 5.0 s left"]), (9, [])],
)
def test_regions_count_down_and_go(elapsed, labels):
    motion = "F[2,4] robot.x > 1 and G[0,8] not (robot.y > 1 and robot.y < 2)"
    assert [each.label for each in layer(Picture(find_task("fetch"), FETCH, motion, elapsed), "advice")] == labels


def test_open_floor_shows_the_robot_and_its_keep_out_zones_before_every_pose_has_come():
    task = Task(objects={"cart": {"radius": 0.5}, "late": {}}, safety=("G not (robot.x > 99 and robot.y > 0)",))
    picture = Picture(task, {"robot": Pose(100, -3), "cart": Pose(95, 1)}, "F[0,5] robot@late.x > 0")
    (x0, y0), (x1, y1) = picture.bounds()
    assert x0 < 95 < 100 < x1 and y0 < -3 < 1 < y1
    fence, ring = layer(picture, "keep_out")
    assert min(x for x, _ in fence.corners) == pytest.approx(99)
    assert math.isclose(ring.radius, 0.5 + task.robot.radius)
    assert not layer(picture, "advice")
