"""The wheeled robot's physics, against odometry, geometry and PyBullet's own kinematics."""

import math
from dataclasses import replace

import numpy as np
import pybullet
import pytest

from tandem.autonomy.command import STOP, Command
from tandem.autonomy.observation import Pose
from tandem.errors import TandemError
from tandem_sim import Match, load_game, simulate
from tandem_sim.games.fetch import Fetch
from tandem_sim.worlds.arm import JOINTS


def room(robot):
    """`deliver` with the shelf at +x, the table at -x, and the chasers standing in corners."""

    class Quiet(Fetch):
        def deal(self, random):
            furniture = {"bottle": Pose(3.7, 0, 0, math.pi), "target": Pose(-3.7, 0)}
            return {"robot": robot, "fast": Pose(-3, 3), "slow": Pose(-3, -3), **furniture}

        def move(self, now):
            return {}

    return replace(load_game("deliver"), rules_class=Quiet)


def angles(world, names):
    return np.array([world.bullet.getJointState(world.body, world.links[name])[0] for name in names])


def hold(match, command, seconds):
    for _ in range(round(seconds / 0.02)):
        match.step(command)


def steer(match, velocity, seconds):
    for _ in range(round(seconds / 0.02)):
        match.step(match.move_hand(velocity))
        yield match.world


def test_wheel_odometry_gives_the_path_of_the_base():
    with Match(room(Pose(0, 0)), physics="pybullet") as match:
        x = y = yaw = 0.0
        wheels, arm = angles(match.world, ["left_wheel", "right_wheel"]), angles(match.world, JOINTS)
        for k in range(300):
            match.step(Command(vx=0.7, wz=0.4 + math.sin(k / 40)))
            before, wheels = wheels, angles(match.world, ["left_wheel", "right_wheel"])
            left, right = 0.145 * (wheels - before)
            turn = (right - left) / 0.55
            x, y = x + (left + right) / 2 * math.cos(yaw + turn / 2), y + (left + right) / 2 * math.sin(yaw + turn / 2)
            yaw += turn
        robot = match.observation.robot
        assert math.hypot(x, y) > 2
        assert robot[:2] == pytest.approx((x, y), abs=0.05)
        assert math.remainder(robot.yaw - yaw, math.tau) == pytest.approx(0, abs=0.03)
        assert angles(match.world, JOINTS) == pytest.approx(arm, abs=0.01)


@pytest.mark.parametrize("physics", ["kinematic", "pybullet"])
def test_the_base_accelerates_at_its_limit_and_walls_and_furniture_block_it(physics):
    with Match(room(Pose(0, 0, 0, math.pi / 2)), physics=physics) as match:
        hold(match, Command(vx=5), 2)
        assert match.observation.robot.y == pytest.approx(0.5 + 1, abs=0.03)
        hold(match, Command(vx=1), 3)
        assert (match.observation.robot.y, match.outcome) == (pytest.approx(4 - 0.35, abs=0.02), None)
    with Match(room(Pose(-2, 0, 0, math.pi)), physics=physics) as match:
        hold(match, Command(vx=0.5), 4)
        assert match.observation.robot.x == pytest.approx(-4 + 0.35 + 0.35, abs=0.02)


@pytest.mark.parametrize(
    "robot", [Pose(2.71, 0), Pose(3.29, 0), Pose(3.0, 0.6, 0, 1.0), Pose(2.9, 0, 0, math.pi), Pose(3.6, 0.9, 0, 2.0)]
)
def test_the_arm_lifts_the_bottle_in_time_from_anywhere_in_reach(robot):
    with Match(room(robot), physics="pybullet") as match:
        world = match.world
        hold(match, STOP, 3.04)
        assert match.leg == "place"
        assert world.pose(world.bottle).z > 0.85
        touching = {point[4] for point in world.bullet.getContactPoints(world.bottle) if point[9] > 0}
        assert touching == {world.links["left_finger"], world.links["right_finger"]}
        assert world.bullet.getNumConstraints() == 0


def test_the_bottle_ends_upright_on_the_target():
    with Match(room(Pose(2.9, 0)), physics="pybullet") as match:
        hold(match, STOP, 3.1)
        while match.observation.robot.x > -2.4:
            match.step(Command(vx=-1))
        hold(match, STOP, 5)
        position, orientation = match.world.bullet.getBasePositionAndOrientation(match.world.bottle)
        assert match.outcome == "success"
        assert position == pytest.approx((-3.7, 0, 0.75), abs=0.02)
        assert pybullet.getMatrixFromQuaternion(orientation)[8] > 0.999


def test_waiting_is_no_grasp_once_the_bottle_has_fallen():
    with Match(room(Pose(2.9, 0)), physics="pybullet") as match:
        match.world.bullet.resetBasePositionAndOrientation(match.world.bottle, (3.8, 1.5, 0.1), (0, 0, 0, 1))
        hold(match, STOP, 4)
        assert (match.progress, match.leg) == (1.0, "grasp")


@pytest.mark.parametrize("pause", [0.6, 1.0, 1.4, 1.8])
def test_a_grasp_that_is_broken_off_can_be_done_again(pause):
    with Match(room(Pose(2.9, 0)), physics="pybullet") as match:
        hold(match, STOP, pause)
        hold(match, Command(vx=-0.5), 1.5)
        hold(match, Command(vx=0.5), 2)
        hold(match, STOP, 3.6)
        assert match.leg == "place"


@pytest.mark.parametrize("velocity", [(0.4, 0, 0), (0, 0.2, 0), (0.2, -0.1, -0.05)])
def test_the_hand_moves_as_asked_and_keeps_its_orientation(velocity):
    with Match(room(Pose(0, 0, 0, 0.5)), physics="pybullet") as match:
        states = [w.bullet.getLinkState(w.body, w.links["hand"]) for w in steer(match, velocity, 4)]
        assert np.subtract(states[-1][0], states[-101][0]) / 2 == pytest.approx(velocity, abs=0.02)
        assert 2 * math.acos(min(1, abs(np.dot(states[0][1], states[-1][1])))) < 0.05
        assert math.hypot(*match.observation.robot[:2]) > 0.4


def test_the_hand_is_kept_inside_the_joint_limits_and_clear_of_the_base():
    with Match(room(Pose(0, 0)), physics="pybullet") as match:
        world, random = match.world, np.random.default_rng(0)
        lower, upper = np.array([world.bullet.getJointInfo(world.body, world.links[n])[8:10] for n in JOINTS]).T
        room_left, distances = [], []
        for velocity in [(-0.5, 0, 0), (0, 0, 0.5), (0, 0, 0.5), (0, 0, -0.5), *random.uniform(-2, 2, (4, 3))]:
            for _ in range(100):
                match.move_hand(velocity)
                match.step(STOP)  # As if the safety monitor held the base: the arm must cope alone.
                now = angles(world, JOINTS)
                room_left.append(min((now - lower).min(), (upper - now).min()))
                distances.append(math.dist(world.hand[:2], match.observation.robot[:2]))
        # PyBullet's own stops would leave no room at all; the QP stays 0.05 short of them.
        assert 0.04 < min(room_left) < 0.1
        assert min(distances) > 0.29


def test_the_kinematic_world_says_that_it_has_no_hand():
    with pytest.raises(TandemError, match="pybullet"):
        Match(load_game("fetch")).move_hand((0.1, 0, 0))


def test_pybullet_and_the_kinematic_world_agree_on_the_same_scenes():
    outcomes = [[each.outcome for each in simulate("fetch", 12, 1, physics=p)] for p in ("kinematic", "pybullet")]
    assert set(outcomes[1]) == {"success", "collision"}
    assert np.equal(*outcomes).sum() >= 10
