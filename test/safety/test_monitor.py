import math

import numpy as np
import pytest

from tandem import stl
from tandem.attempts import Task
from tandem.autonomy.command import STOP, Command
from tandem.autonomy.observation import Pose
from tandem.autonomy.safety import SafetyMonitor, warm
from tandem.autonomy.settings import GAME_SAFETY, SafetySettings
from tandem.errors import TandemError

BASE = {"radius": 0.3, "max_speed": 1.0, "max_acceleration": 1.0, "max_turn_rate": 2.0}
DRONE = {"robot": BASE | {"model": "holonomic", "response_time": 0.3}, "workspace": {"x": [-5, 5], "z": [0.2, 3]}}
FORWARD = Command(1.0)


@pytest.fixture
def adversary(root, monkeypatch):
    monkeypatch.syspath_prepend(root)
    from benchmarks import adversary

    return adversary


@pytest.fixture
def rig(adversary):
    class Rig:
        """A monitor in a closed loop with the benchmark's robot. `others` gives each object's pose at a time."""

        def __init__(self, pose=(0.0, 0.0), settings=None, rate=20, others=None, **task):
            self.task = Task.model_validate({"robot": BASE} | task)
            self.monitor, self.dt, self.others = SafetyMonitor(self.task, settings), 1 / rate, others or {}
            self.t, self.pose, self.velocity, self.poses = 0.0, Pose(*pose), (0.0, 0.0, 0.0), []

        def run(self, command, seconds=0.0):
            verdicts = []
            for _ in range(max(1, round(seconds / self.dt))):
                self.monitor.observe(self.t, "robot", self.pose)
                for name, at in self.others.items():
                    self.monitor.observe(self.t, name, at(self.t))
                verdicts.append(self.monitor.step(self.t, command))
                self.poses.append(self.pose)
                for _ in range(5):
                    state = (self.task, self.pose, self.velocity, verdicts[-1].command, self.dt / 5)
                    self.pose, self.velocity = adversary.moved(*state)
                self.t += self.dt
            return verdicts

    return Rig


def test_an_operator_who_steers_at_things_never_touches_them(adversary):
    seeds = range(1000, 1100)
    assert np.mean([adversary.episode(seed, None) <= 0 for seed in seeds]) > 0.8
    gaps = [adversary.episode(seed, SafetySettings()) for seed in seeds]
    assert min(gaps) > 0
    assert np.median(gaps) < 0.2, "it should still get close"


@pytest.mark.parametrize("settings", [None, GAME_SAFETY])
def test_far_from_everything_commands_pass_unchanged(rig, settings):
    cart = {"cart": lambda t: Pose(30 - 0.3 * t, 0)}
    robot = rig(settings=settings, others=cart, objects={"cart": {}}, workspace={"x": [-50, 50]}, safety=["G x < 40"])
    for vx, wz in np.random.default_rng(0).uniform(-1, 1, (60, 2)).tolist():
        assert robot.run(Command(vx, wz=wz))[0] == (Command(vx, wz=wz), "clear", "", False, "")


def test_it_brakes_late_and_alike_at_any_rate(rig):
    stops, brakings = [], []
    for rate in (10, 50):
        robot = rig(rate=rate, workspace={"x": [-5, 5]})
        verdicts = robot.run(FORWARD, 9)
        first = next(index for index, each in enumerate(verdicts) if each.state != "clear")
        assert verdicts[first][1:4] == ("slowing", "too close to the workspace's high x edge", True)
        stops.append(4.7 - robot.pose.x)
        brakings.append(4.7 - robot.poses[first].x)
    # The margin; and before it v²/2a, the delay and one cycle at 1 m/s.
    np.testing.assert_allclose(stops, 0.15, atol=0.02)
    np.testing.assert_allclose(brakings, 0.15 + 0.5 + 0.25, atol=0.1)


def test_a_base_that_ignores_its_acceleration_limit_is_stopped_too():
    monitor, x, sent = SafetyMonitor(Task(robot=BASE, workspace={"x": [-5, 0.6]})), 0.0, [0.0] * 5
    for step in range(200):
        monitor.observe(step / 50, "robot", Pose(x, 0))
        sent.append(monitor.step(step / 50, FORWARD).command.vx)
        x += sent[step] / 50
    assert 0.1 < x < 0.2


def test_a_clock_that_is_reset_does_not_mislead_it(rig):
    robot = rig(workspace={"x": [-5, 8]})
    robot.t = 100.0
    robot.run(FORWARD, 3)
    robot.t = 0.0
    robot.run(FORWARD, 8)
    assert robot.pose.x == pytest.approx(8 - 0.3 - 0.15, abs=0.02)


def test_at_a_wall_the_robot_may_turn_and_leave(rig):
    robot = rig(workspace={"x": [-5, 1]})
    robot.run(FORWARD, 4)
    assert robot.run(Command(1.0, wz=1.0), 0.5)[-1].command.wz == 1.0
    assert robot.run(Command(-0.5), 1.5)[-1][:2] == (Command(-0.5), "clear")


def test_letting_go_while_being_slowed_is_zero_at_once(rig):
    robot = rig(workspace={"x": [-5, 2]})
    while robot.run(FORWARD)[0].state == "clear":
        pass
    assert robot.run(STOP)[0].command == STOP


@pytest.mark.parametrize(
    "zone",
    [
        {"fixtures": {"pit": {"position": [0.3, 0], "radius": 0.5}}},
        {"fixtures": {"pit": {"box": {"x": [-0.1, 2], "y": [-2, 2]}}}},
        {"workspace": {"x": [-9, -0.2]}},
        {"safety": ["G robot.x < -0.3"]},
        {"safety": ["x < -0.3"]},
    ],
)
def test_inside_a_keep_out_zone_only_motion_that_gains_clearance_passes(rig, zone):
    robot = rig(**zone)
    assert {each.command for each in robot.run(FORWARD, 1)} == {STOP}
    robot.run(Command(-0.5), 3)
    assert robot.pose.x < -1.2


def test_a_footprint_turns_with_its_object(rig):
    shelf = {"role": "goal", "moving": False, "oriented": True, "footprint": {"x": [-0.1, 0.1], "y": [0, 2]}}
    robot = rig(objects={"shelf": shelf}, others={"shelf": lambda t: Pose(4, 0, 0, math.pi / 2)})
    robot.run(FORWARD, 6)
    assert robot.pose.x == pytest.approx(2 - 0.3 - 0.15, abs=0.02)


def test_it_gives_way_to_something_that_crosses(rig):
    def walker(t):
        return Pose(3, t - 3.5)

    robot = rig(objects={"walker": {}}, others={"walker": walker})
    robot.run(FORWARD, 8)
    assert min(math.dist(pose[:2], walker(i * robot.dt)[:2]) for i, pose in enumerate(robot.poses)) > 0.6
    assert robot.pose.x > 4


@pytest.mark.parametrize("asked", [STOP, Command(0.6, wz=0.2)])
def test_by_default_it_makes_no_move_that_was_not_asked_for(rig, asked):
    robot = rig(objects={"cart": {}}, others={"cart": lambda t: Pose(3 - 0.5 * t, 0.1)})
    for command, *_ in robot.run(asked, 8):
        assert 0 <= command.vx <= asked.vx and 0 <= command.wz <= asked.wz


def test_a_standing_robot_is_alerted_to_what_will_hit_it(rig):
    robot = rig(objects={"cart": {}}, others={"cart": lambda t: Pose(3 - 0.5 * t, 0.0)})
    assert not any(each.alert for each in robot.run(STOP, 2.5))
    assert robot.run(STOP, 1.5)[-1][:4] == (STOP, "clear", "cart is closing in", True)


def test_it_does_not_drive_into_what_will_hit_it_anyway_but_may_be_driven_away(rig):
    for speed, allowed in ((1.0, False), (-1.0, True)):
        robot = rig(objects={"cart": {}}, others={"cart": lambda t: Pose(1.5 - 0.6 * t, 0)})
        robot.run(STOP, 0.5)
        assert (robot.run(Command(speed), 0.2)[-1].command.vx == speed) == allowed


@pytest.mark.parametrize("rate", [10, 50])
@pytest.mark.parametrize("model", ["unicycle", "holonomic"])
def test_with_evade_it_flees_a_chaser_late_and_is_never_caught(rig, rate, model):
    chaser, gaps = np.array([3.0, 0.5]), []
    room = {"robot": BASE | {"model": model}, "workspace": {"x": [-4, 4], "y": [-4, 4]}, "objects": {"dog": {}}}
    robot = rig(settings=GAME_SAFETY, rate=rate, others={"dog": lambda t: Pose(*chaser.tolist())}, **room)
    while robot.t < 30:
        towards = np.array(robot.pose[:2]) - chaser
        gaps.append((np.hypot(*towards) - 0.6, robot.run(STOP)[0].state))
        chaser += 0.4 * robot.dt * towards / np.hypot(*towards)
    assert min(gaps)[0] > 0
    assert next(gap for gap, state in gaps if state != "clear") < 0.6


def test_a_drone_takes_off_is_fenced_and_lands_only_when_let(rig):
    drone = rig(**DRONE)
    assert drone.run(Command(vz=0.5))[0].state == "clear"
    drone.run(Command(vz=1.0), 6)
    assert drone.pose.z == pytest.approx(3 - 0.3 - 0.15, abs=0.03)
    assert drone.run(Command(0.5, 0.0, 0.5), 2)[-1].command[:3] == pytest.approx((0.5, 0, 0), abs=0.02)
    drone.run(Command(vz=-1.0), 6)
    assert drone.pose.z == pytest.approx(0.2 + 0.3 + 0.15, abs=0.03)
    drone.monitor.landing(True)
    drone.run(Command(vz=-0.3), 3)
    assert drone.pose.z < 0.05


@pytest.mark.parametrize("lost", ["robot", "cart"])
@pytest.mark.parametrize("pose", [None, Pose(math.nan, 0), Pose(0, math.inf)])
def test_a_lost_pose_stops_the_robot_until_it_is_back(lost, pose):
    monitor = SafetyMonitor(Task(robot=BASE, objects={"cart": {}, "dock": {"role": "goal"}}))
    assert monitor.step(0.0, FORWARD)[:2] == (STOP, "stopped")
    verdicts = []
    for step in range(40):
        poses = {"robot": Pose(0, 0), "cart": Pose(20, 0, 0, math.nan)} | ({lost: pose} if 5 < step < 20 else {})
        for name in (name for name in poses if poses[name]):
            monitor.observe(step / 10, name, poses[name])
        verdicts.append(monitor.step(step / 10, FORWARD))
    assert verdicts[9].command == verdicts[-1].command == FORWARD
    assert all((each.command, each.missing, each.stopped) == (STOP, lost, True) for each in verdicts[10:20])
    assert np.diff([each.command.vx for each in verdicts[19:]]).max() <= 0.1 + 1e-9


def test_a_unicycle_needs_its_heading_and_a_pose_from_the_future_is_not_fresh():
    monitor = SafetyMonitor(Task())
    monitor.observe(0.0, "robot", Pose(0, 0, 0, math.nan))
    assert monitor.step(0.0, FORWARD).reason == "the pose of robot is not finite"
    monitor.observe(9.0, "robot", Pose(0, 0))
    assert monitor.step(1.0, FORWARD).stopped


@pytest.mark.parametrize("command", [None, Command(math.nan), Command(0.2, wz=math.inf), Command(0.2, math.nan)])
def test_a_command_that_is_absent_or_not_finite_is_a_stop(rig, command):
    assert rig().run(command)[0][:2] == (STOP, "stopped")


def test_absurd_speeds_are_clamped(rig):
    assert rig().run(Command(1e300, 5.0, 5.0, -99.0))[0].command == Command(1.0, wz=-2.0)


def test_the_emergency_stop_latches(rig):
    robot = rig()
    robot.monitor.estop()
    assert {each[:2] for each in robot.run(FORWARD, 3)} == {(STOP, "estop")}
    robot.monitor.reset()
    assert robot.run(FORWARD, 1.5)[-1].command == FORWARD


@pytest.mark.parametrize(
    ("formula", "low", "high"),
    [
        ("G robot.x < 2", 1.8, 2),
        ("G not (x > 2 and x < 3 and y > -1 and y < 1)", 1.8, 2),
        ("G robot@dock.y > 1", 2.8, 3),
        ("G[0,4] x < 2", 4, 6),
        ("G (x > 2 -> once[0,1] y > 1)", 1.8, 2),
        ("G (x > 2 -> once y > 1)", 1.8, 2),
        ("G (x > 2 -> once x < 0.5)", 7, 8),
        ("x < 2 U y > 1", 1.8, 2),
        ("G (x > 1 -> G x < 2)", 1.8, 2),
        ("F[0,20] x > 50", 7, 8),
    ],
)
def test_the_tasks_formulas_are_kept_and_no_more(rig, formula, low, high):
    dock = {"dock": {"role": "landmark", "moving": False, "oriented": True}}
    robot = rig(safety=[formula], objects=dock, others={"dock": lambda t: Pose(4, 0, 0, math.pi / 2)})
    robot.run(FORWARD, 8)
    x, zero = np.array([pose.x for pose in robot.poses]), np.zeros(len(robot.poses))
    assert stl.parse(formula).verdict({"x": x, "robot.x": x, "y": zero, "robot@dock.y": 4 - x}, 0.05) != "violated"
    assert low < robot.pose.x < high


def test_an_endless_past_is_remembered_in_little_memory(rig):
    robot = rig(pose=(-1.0, 0.0), safety=["G (x > 2 -> once x < -0.5)"])
    robot.run(FORWARD, 1)
    robot.run(STOP, 30)
    assert len(robot.monitor._lookout.binding[0]._past) < 250
    robot.run(FORWARD, 5)
    assert robot.pose.x > 3


def test_a_formula_whose_arithmetic_fails_is_a_stop(rig):
    verdict = rig(safety=["G sqrt(x - 5) > 1"]).run(FORWARD)[0]
    assert verdict[:2] == (STOP, "stopped")
    assert "cannot be evaluated" in verdict.reason


def test_a_formula_that_cannot_be_checked_ahead_is_refused():
    with pytest.raises(TandemError, match="past operators"):
        SafetyMonitor(Task(safety=("G (x > 1 -> G once y > 2)",)))


REGION = "(robot.x > 3 and robot.x < 4 and robot.y > -1 and robot.y < 1)"


@pytest.mark.parametrize(
    ("motion", "alerts"),
    [
        (f"G[0,8] not {REGION} and F[0,8] robot.y > 5", (2.5, 4.5)),
        (f"G[0,8] F[0,0.5] not {REGION}", (3.0, 4.5)),
        (f"G[0,2] not {REGION}", None),
        ("G[0,8] battery > 0.2 and G[0,8] robot@nothing.x < 1", None),
        (f"G[0,8] {REGION}", None),
    ],
)
def test_an_advices_safety_formulas_raise_an_alert_that_clears_and_change_nothing(rig, motion, alerts):
    robot = rig()
    robot.monitor.follow(stl.parse(motion), 0.0)
    verdicts = robot.run(FORWARD, 7)
    assert {each.command for each in verdicts} == {FORWARD}
    times = [index * robot.dt for index, each in enumerate(verdicts) if each.alert]
    # The robot is in the region from 3.5 s to 4.5 s, and the alert looks 1 s ahead.
    assert (times[0], times[-1]) == pytest.approx(alerts, abs=0.2) if alerts else not times


def test_warming_compiles_every_kernel():
    from tandem.autonomy import rollout

    warm()
    assert all(
        kernel.signatures for kernel in (rollout.advance, rollout.set_floors, rollout.first_safe, rollout.flight)
    )
