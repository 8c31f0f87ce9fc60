"""Files as each released format stored them. Add a sample for a new version; never edit an old one."""

from pathlib import Path

import numpy as np
import pytest

from tandem import stl
from tandem.advice import read_advice
from tandem.attempts import Attempt, read_attempts, read_task
from tandem.errors import TandemError
from tandem.planning import read_problem
from tandem.preferences import read_pairs, read_weights

SAMPLES = Path(__file__).with_name("formats")


def check_attempts(path):
    attempts = read_attempts([path])
    assert [(each.id, each.leg, each.label, list(each.t)) for each in attempts] == [
        ("monday", "out", 1, [0, 0.5]),
        ("monday", "back", -1, [0, 1]),
        ("tuesday", "out", -1, [0, 0.25]),
    ]
    assert {name: list(np.concatenate([each.signal(name) for each in attempts])) for name in attempts[0].signals} == {
        "robot.x": [0, 0.25, 0.25, 0, 1, 1.5],
        "robot.y": [0.5, 0.75, 0.75, 1, -1, -1.25],
        "robot.yaw": [0, 0.1, 3, 3.1, -0.5, -0.25],
        "nurse.x": [3, 3, 3, 3, 2, 2.5],
        "nurse.y": [1, 0.5, 0.5, 0, -1, -1.5],
        "battery": [0.9, 0.8, 0.8, 0.7, 0.6, 0.5],
    }


def check_pairs(path):
    pairs = [(each.preferred, each.other) for each in read_pairs(path)]
    assert pairs == [("monday/out", "tuesday/out"), ("tuesday/out", "monday/back")]


def check_task(path):
    task = read_task(path)
    assert (task.name, task.duration, task.periods, task.selection_window) == ("ward", 40, 2, 0.5)
    assert (task.workspace.x, task.workspace.y) == ((0, 12), (-3, 3))
    robot = task.robot
    assert (robot.model, robot.radius, robot.response_time) == ("holonomic", 0.45, 0.1)
    assert (robot.max_speed, robot.max_acceleration, robot.max_turn_rate) == (0.8, 0.6, 1.5)
    assert {name: (each.role, each.radius, each.moving, each.oriented) for name, each in task.objects.items()} == {
        "nurse": ("obstacle", 0.35, True, False),
        "bed": ("goal", 0.3, False, True),
        "door": ("landmark", 0.3, False, False),
    }
    footprint, pillar, desk = task.objects["bed"].footprint, task.fixtures["pillar"], task.fixtures["desk"].box
    assert (footprint.x, footprint.y, desk.x, desk.y) == ((-2, 0), (-0.5, 0.5), (2, 4), (2, 3))
    assert (pillar.position, pillar.radius) == ((6, 0), 0.3)
    assert list(task.safety) == ["G (robot.x < 9 or robot.y > -2)"]
    legs = [(name, each.duration, each.periods, each.goal) for name, each in task.legs.items()]
    assert legs == [("out", 25, 4, "bed"), ("back", 15, 1, "door")]


def check_warehouse(advice):
    north, south = "F[3,9] (robot.x > 12 and robot.y > 8)", "F[3,9] (robot.x > 12 and robot.y < 4)"
    tree = advice.trees[""]
    assert [each.path for each in advice.advices] == ["L", "RL"]
    assert (tree.selection, tree.motion) == (stl.parse("G[0,0.2] forklift.y < 6"), stl.parse(north))
    assert (tree.right.selection, tree.right.motion) == (stl.TRUE, stl.parse(south))
    assert advice.criteria == {"": "paper"}
    task = advice.task
    assert (task.name, task.duration, task.workspace.x, task.workspace.y) == ("warehouse", 30, (0, 20), (0, 12))
    assert task.objects["forklift"].radius == 0.8


def counts(evidence):
    return evidence.successes, evidence.attempts


def check_advice(path):
    check_warehouse(advice := read_advice(path))
    assert counts(advice.overall[""]) == (22, 40)
    assert advice.fingerprints == {"0f3a9c0d11aa42b7"}


def check_refined_advice(path):
    check_warehouse(advice := read_advice(path))
    assert counts(advice.overall[""]) == (5, 8)
    assert [(counts(each.evidence), counts(each.scenes)) for each in advice.advices] == [
        ((3, 3), (3, 5)),
        ((2, 2), (2, 3)),
    ]
    assert (advice.notes, advice.previous, len(advice.fingerprints)) == ({"": "A note."}, advice.trees, 8)


def check_weights(path):
    weights = read_weights(path)
    assert weights.formula == stl.parse("G gap > 0 and G speed < 2")
    # Each attempt is close to one limit at one moment, so its score is 0.1 times the weights above that sample.
    near = 0.1 + 99 * (1 - np.eye(4))
    attempts = [Attempt("close", np.arange(4), {"gap": gap, "speed": np.full(4, -99)}) for gap in near]
    attempts.append(Attempt("fast", np.arange(4), {"gap": np.full(4, 99), "speed": 2 - near[2]}))
    assert weights.scores(attempts) == pytest.approx([0.05, 0.02, 0.15, 0.15, 0.3])


def check_problem(path):
    problem = read_problem(path)
    model = problem.model
    assert (problem.names, model.dt) == (("x", "v", "u"), 0.5)
    assert (model.A.tolist(), model.B.tolist()) == ([[1, 0.5], [0, 1]], [[0.125], [0.5]])
    assert (problem.start, problem.horizon) == ({"x": 1, "v": 0}, 6)
    assert (problem.objective, problem.margin) == ("effort_l1", 0.1)
    assert problem.bounds == {"x": (0, 10), "v": (None, 2), "u": (-1, 1)}
    assert (problem.history.tolist(), set(problem.known["gate"])) == ([[0.5, 1, -1]], {2.5})
    assert problem.formula == stl.parse("F[0,3] through", define={"through": "x >= gate"})


CHECKS = {
    "attempts_v1.csv": check_attempts,
    "pairs_v1.csv": check_pairs,
    "task_v1.yaml": check_task,
    "advice_v1.yaml": check_advice,
    "advice_refined_v1.yaml": check_refined_advice,
    "weights_v1.yaml": check_weights,
    "problem_v1.yaml": check_problem,
}
DOCUMENTS = [name for name in CHECKS if name.endswith(".yaml")]


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_each_sample_opens_whole(sample):
    CHECKS[sample.name](sample)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", CHECKS)
def test_a_sample_saved_on_windows_reads_the_same(name, encoding, tmp_path):
    (tmp_path / name).write_text((SAMPLES / name).read_text(), encoding=encoding, newline="\r\n")
    CHECKS[name](tmp_path / name)


def test_a_number_padded_with_zeros_is_decimal(tmp_path):
    (tmp_path / "task.yaml").write_text("duration: 040\nworkspace: {x: [-010, 012], y: [0, 09]}")
    task = read_task(tmp_path / "task.yaml")
    assert (task.duration, task.workspace.x, task.workspace.y) == (40, (-10, 12), (0, 9))


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("version: 2\nnovelty: 1", "version 2 is newer"),
        ("version: '2'", "version 2 is newer"),
        ("verison: 1", "Did you mean 'version'"),
        ("version:\t1", "line 2.*a tab; use spaces"),
    ],
)
@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_newer_version_or_a_slip_is_named(name, new, message, tmp_path):
    (tmp_path / name).write_text((SAMPLES / name).read_text().replace("version: 1", new, 1))
    with pytest.raises(TandemError, match=f"{name}.*{message}"):
        CHECKS[name](tmp_path / name)
