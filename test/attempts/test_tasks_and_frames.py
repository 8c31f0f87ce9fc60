import numpy as np
import pytest
from transforms3d.euler import euler2mat

from tandem.attempts import Attempt, conform, infer_task, read_task
from tandem.errors import TandemError
from tandem.files import atomic
from tandem.records import save
from tandem_sim import simulate
from tandem_sim.share import find_task


def test_frames_agree_with_rotation_matrices():
    x, y, door_x, door_y, yaw = np.random.default_rng(1).uniform(-3, 3, (5, 20))
    attempt = Attempt("a", np.arange(20), {"X": x, "Y": y, "door.x": door_x, "door.y": door_y, "door.yaw": yaw})
    expected = [euler2mat(0, 0, yaw[k])[:2, :2].T @ [x[k] - door_x[k], y[k] - door_y[k]] for k in range(20)]
    assert np.allclose(np.column_stack([attempt.signal("robot@door.x"), attempt.signal("robot@door.y")]), expected)


def test_a_task_survives_saving_without_its_game(tmp_path):
    task = find_task("deliver")
    save(tmp_path / "task.yaml", task)
    again = read_task(tmp_path / "task.yaml")
    assert again.game is None
    assert again.model_dump() == task.model_dump()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("robot: {max_sped: 1}", "robot: unknown key 'max_sped'. Did you mean 'max_speed'"),
        ("version: 2\nnovelty: 1", "version 2 is newer"),
        ("format: tandem-advice", "'tandem-task' is needed"),
        ("duration: 5\nduration: 6", "line 2.*given twice"),
        ("duration: -1", "duration: .*greater than 0"),
        ("workspace: {x: [4, -4]}", "workspace.x: .*low < high"),
        ("safety: [G robt.x > 0]", "unknown signal 'robt.x'. Did you mean 'robot.x'"),
        ("", "is empty"),
    ],
)
def test_bad_tasks_are_refused_with_the_place(tmp_path, text, message):
    (tmp_path / "task.yaml").write_text(text)
    with pytest.raises(TandemError, match=message):
        read_task(tmp_path / "task.yaml")


def test_a_missing_column_is_named():
    attempt = Attempt("a", [0, 1], {"x": [0, 1], "y": [0, 1]}, source="runs.csv")
    with pytest.raises(TandemError, match=r"runs.csv, attempt a: no column 'bottle.x'"):
        conform([attempt], find_task("fetch"))


@pytest.mark.parametrize("game", ["fetch", "pursuit"])
def test_the_inferred_task_resembles_the_real_one(game):
    real = find_task(game)
    inferred = infer_task([each for result in simulate(game, 40, 3) for each in result.attempts])
    described = [
        {name: (o.role, o.moving, o.oriented) for name, o in task.objects.items()} for task in (real, inferred)
    ]
    assert described[0] == described[1]
    assert inferred.robot.max_speed == pytest.approx(real.robot.max_speed, rel=0.1)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "advice.yaml").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "advice.yaml") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("advice.yaml", "old")]


def test_a_task_pasted_from_a_web_page_reads_as_it_looks(tmp_path):
    text = "duration: 12\nrobot:\n  radius: 0.2\n".replace(" ", "\N{NO-BREAK SPACE}")
    (tmp_path / "task.yaml").write_text(text, encoding="utf-8")
    task = read_task(tmp_path / "task.yaml")
    assert (task.duration, task.robot.radius) == (12, 0.2)


def test_a_key_with_nothing_after_it_is_named(tmp_path):
    (tmp_path / "task.yaml").write_text("robot:\n  radius:\n")
    with pytest.raises(TandemError, match=r"robot\.radius: has no value"):
        read_task(tmp_path / "task.yaml")
