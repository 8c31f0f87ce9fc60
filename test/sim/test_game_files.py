"""A user's own game, and what a broken game file says."""

import shutil

import pytest

from tandem.errors import TandemError
from tandem_sim import load_game, simulate


@pytest.fixture
def tag(root, tmp_path):
    return shutil.copytree(root / "examples" / "own_game", tmp_path / "my game") / "tag.yaml"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_example_game_is_won_and_lost_in_both_worlds(tag):
    results = list(simulate(tag, 30, 1))
    assert {each.outcome for each in results} == {"success", "collision"}
    won = next(each for each in results if each.outcome == "success")
    (again,) = simulate(tag, 1, 1, physics="pybullet", first=won.index)
    assert again.outcome == "success"
    assert again.attempts[0].duration == pytest.approx(won.attempts[0].duration, abs=0.5)


def test_a_holonomic_robot_in_the_plane_plays_in_both_worlds(tag):
    edit(tag, "model: unicycle", "model: holonomic, response_time: 0.5")
    edit(tag, "guard: {role: obstacle", "guard: {role: landmark")
    (plain,), (flown,) = (simulate(tag, 1, physics=physics) for physics in ("kinematic", "pybullet"))
    assert plain.outcome == flown.outcome == "success"
    assert flown.attempts[0].duration == pytest.approx(plain.attempts[0].duration, abs=0.5)


def test_other_processes_give_the_same_attempts(tag):
    alone, shared = ([r.attempts[0].fingerprint for r in simulate(tag, 14, 3, jobs=jobs)] for jobs in (1, 2))
    assert alone == shared
    assert len(set(alone)) == 14


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("guard_speed:", "gaurd_speed:", "game: unknown key 'gaurd_speed'. Did you mean 'guard_speed'"),
        ("guard_speed: 0.5", "guard_speed: fast", "game: guard_speed: .*number"),
        ("tag.py:Tag", "tag.py:Tog", "game.rules: .*Did you mean 'Tag'"),
        ("tag.py:Tag", "gone.py:Tag", "game.rules: cannot load 'gone.py'"),
        ("tag.py:Tag", "Tag", "must be FILE.py:CLASS"),
        ("  rules: tag.py:Tag\n", "", "a task but not a game"),
        ("  guard: {role", "  sentry: {role", "deal poses for robot, dock, guard, but the task has"),
        ("role: goal", "role: landmark", "no goal"),
        (", y: [-3, 3]}", "}", "workspace: a game needs bounds"),
        ("x: [-4, 4]", "x: [-0.2, 0.2]", "workspace.x: .*robot"),
        ('"#e5484d"', "reddish", "colours.guard"),
    ],
)
def test_a_broken_game_file_names_the_file_and_the_fault(tag, old, new, message):
    edit(tag, old, new)
    with pytest.raises(TandemError, match=f"tag.yaml: .*{message}"):
        load_game(tag)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("def achieved", "def achived", "Tag must define achieved"), ("class Tag(Rules):", "class Tag(", "SyntaxError")],
)
def test_broken_rules_are_reported(tag, old, new, message):
    edit(tag.with_suffix(".py"), old, new)
    with pytest.raises(TandemError, match=message):
        load_game(tag)


def test_a_start_area_with_no_room_is_reported(root, tmp_path):
    path = shutil.copy(root / "config" / "games" / "fetch.yaml", tmp_path / "tight.yaml")
    edit(path, "from_robot: 2.0", "from_robot: 20")
    with pytest.raises(TandemError, match=r"tight\.yaml: .*start_area"):
        load_game(path)
