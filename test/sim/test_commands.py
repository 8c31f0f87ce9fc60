"""`tandem simulate` and `tandem render`."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tandem import stl
from tandem.advice import AdviceSet, Leaf, Node, write_advice
from tandem.attempts import read_attempts
from tandem_sim import load_game, simulate, simulation


@pytest.fixture
def advice(tmp_path):
    """Go to the square round (1, 1) early on."""
    motion = stl.parse("F[1,5] (robot.x >= 0.5 and robot.x <= 1.5 and robot.y >= 0.5 and robot.y <= 1.5)")
    advice = AdviceSet(load_game("fetch").task, {"": Node(motion, stl.TRUE, Leaf(True), Leaf(False))})
    write_advice(tmp_path / "advice.yaml", advice)
    return tmp_path / "advice.yaml"


def starts(path):
    return [{name: values[0] for name, values in each.signals.items()} for each in read_attempts([path])]


def test_the_figures_describe_the_file(cli, tmp_path):
    figures = cli("simulate", "fetch", "--attempts", 20, "--seed", 2, "--out", tmp_path / "a.csv", "--json").json
    attempts = read_attempts([tmp_path / "a.csv"])
    assert figures["attempts"] == len(attempts) == figures["successes"] + figures["collisions"] + figures["timeouts"]
    assert 0 < figures["successes"] == sum(each.succeeded for each in attempts) < 20
    assert figures["cover_rate"] == 0


def test_a_scene_depends_only_on_the_seed_and_its_index():
    whole, tail, other = (list(simulate("fetch", n, s, first=f)) for n, s, f in ((5, 1, 0), (2, 1, 3), (5, 2, 0)))
    prints = [[each.attempts[0].fingerprint for each in run] for run in (whole, tail, other)]
    assert prints[0][3:] == prints[1]
    assert not set(prints[0]) & set(prints[2])


def test_every_mode_plays_the_same_scenes_and_advice_is_followed(cli, tmp_path, advice):
    modes = {"none": [], "safety": ["--assist", "safety"], "advice": ["--assist", "advice", "--advice", advice]}
    for mode, arguments in modes.items():
        figures = cli(
            "simulate", "fetch", "--attempts", 5, *arguments, "--out", tmp_path / f"{mode}.csv", "--json"
        ).json
        assert figures["cover_rate"] == (mode == "advice")
    assert starts(tmp_path / "none.csv") == starts(tmp_path / "safety.csv") == starts(tmp_path / "advice.csv")

    def visits(mode):
        tracks = [np.c_[a.signal("robot.x"), a.signal("robot.y")] for a in read_attempts([tmp_path / f"{mode}.csv"])]
        return sum(np.abs(track[:51] - 1).max(axis=1).min() <= 0.5 for track in tracks)

    assert visits("advice") >= 4 > visits("none")


def test_weights_reach_the_controller(cli, tmp_path, advice):
    def play(formula):
        weights = {"formula": formula, "operators": [{"part": formula, "step": 1.0, "weights": [2, 1, 1, 0.5]}]}
        (tmp_path / "weights.yaml").write_text(json.dumps(weights))
        options = ["--advice", advice, "--weights", tmp_path / "weights.yaml", "--out", tmp_path / "a.csv"]
        return cli("simulate", "fetch", "--attempts", 2, *options)

    assert play("F[0,3] (robot.y > -9)").code == 0
    refused = play("G[0,3] (fuel > 0)")
    assert refused.code == 2
    assert "fuel" in refused.err


def test_pybullet_prints_nothing_beside_the_json():
    line = [sys.executable, "-m", "tandem_cli", "simulate", "fetch", "--attempts=1", "--physics=pybullet", "--json"]
    assert json.loads(subprocess.run(line, capture_output=True, check=True).stdout)["attempts"] == 1


def test_ctrl_c_keeps_the_finished_attempts(cli, tmp_path, monkeypatch):
    play = simulation.Setup.play

    def interrupted(setup, index):
        if index == 3:
            raise KeyboardInterrupt
        return play(setup, index)

    monkeypatch.setattr(simulation.Setup, "play", interrupted)
    run = cli("simulate", "fetch", "--out", tmp_path / "a.csv")
    assert (run.code, len(read_attempts([tmp_path / "a.csv"]))) == (130, 3)
    assert "--first 3" in run.err


def test_options_that_do_not_fit_are_refused(cli, advice, tmp_path):
    for arguments, message in [
        (["simulate", "fech"], "Did you mean 'fetch'"),
        (["simulate", "fetch", "--assist", "advice"], "needs advice"),
        (["simulate", "fetch", "--assist", "none", "--advice", advice], "would not be used"),
        (["simulate", "pursuit", "--advice", advice], "advice.yaml: "),
        (["simulate", "deliver", "--advice", advice], "advice.yaml: "),
        (["simulate", "fetch", "--out", tmp_path], "cannot write"),
        (["render", "fetch", "--out", tmp_path / "a.png"], "must end in .gif"),
    ]:
        run = cli(*arguments)
        assert (run.code, run.out) == (2, "")
        assert message in run.err


def test_a_gif_shows_the_robot_where_the_recording_has_it_and_the_advices_region(cli, tmp_path, advice):
    data, gif = tmp_path / "a.csv", tmp_path / "a.gif"
    cli("simulate", "fetch", "--attempts", 2, "--out", data)
    attempt = read_attempts([data])[1]
    options = ["--attempt", attempt.id, "--advice", advice, "--out", gif, "--width", 336, "--speed", 10]
    assert cli("render", "fetch", data, *options, "--json").json["frames"] == attempt.duration // 0.5 + 2

    def centre(frame, chosen):
        with Image.open(gif) as image:
            image.seek(frame % image.n_frames)
            rows, columns = np.nonzero(chosen(*np.array(image.convert("RGB"), int)[24:].transpose(2, 0, 1)))
        return np.median(columns) / 40 - 4.2, 4.2 - np.median(rows) / 40

    end = (attempt.signal("robot.x")[-1], attempt.signal("robot.y")[-1])
    assert centre(-1, lambda r, g, b: (r < 70) & (b > 200)) == pytest.approx(end, abs=0.1)
    assert centre(1, lambda r, g, b: (g > r + 10) & (g > b + 5) & (r > 180)) == pytest.approx((1, 1), abs=0.1)
    assert "no attempt '7'" in cli("render", "fetch", data, "--attempt", 7, "--out", gif).err


def test_compare_draws_two_panels(cli, tmp_path):
    options = ["--assist", "safety", "--compare", "--width", 200, "--speed", 20, "--out", tmp_path / "a.gif"]
    assert cli("render", "pursuit", *options).code == 0
    with Image.open(tmp_path / "a.gif") as image:
        assert (image.width, image.is_animated) == (400, True)
