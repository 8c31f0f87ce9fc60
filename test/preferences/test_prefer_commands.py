"""`tandem prefer`, and the files that it reads and writes."""

import io
import os
import pty
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from virtual_screen import virtual_screen

from tandem.attempts import Attempt, write_attempts
from tandem.preferences import Pair, read_pairs, read_ranking, read_weights

FORMULA = "G x > 0 and G y > 0"
# A file as the first release wrote it, which later ones must still read.
VERSION_1 = """\
format: tandem-weights
version: 1
formula: G (x > 0) and G (y > 0)
operators:
- {part: G (x > 0) and G (y > 0), weights: [1, 10]}
- {part: G (x > 0), step: 1, weights: [2, 1, 0.5]}
- {part: G (y > 0), step: 1, weights: [1]}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = {"007": ([1, 2, 3], [3, 3, 3]), "b": ([3, 2, 1], [2, 2, 4]), "$c_$": ([2, 3, 2], [1, 1, 1])}
    paths["crash"] = ([1, -1, 1], [5, 5, 5])
    write_attempts("data.csv", [Attempt(name, np.arange(3), {"x": x, "y": y}) for name, (x, y) in paths.items()])
    return tmp_path


def learn(cli, folder, text, option="--pairs"):
    (folder / "said.csv").write_text(text)
    return cli("prefer", "learn", FORMULA, "data.csv", option, "said.csv", "--out", "w.yaml", "--json")


def test_learn_reports_faulty_answers_and_rank_agrees_with_the_rest(cli, folder):
    run = learn(cli, folder, "note;Preferred;Other\n;7.0;b\n;b;$c_$\n;crash;b\n;b;7\n;7;b\n")
    found, scores = run.json, cli("prefer", "rank", "w.yaml", "data.csv", "--json").json["scores"]
    assert scores["007"] > scores["b"] > scores["$c_$"] > 0 > scores["crash"]
    assert (found["accuracy"], found["optimal"]) == (0.6, True)
    assert [each["reason"] for each in found["unhonoured"]] == ["unsafe", "contradictory"]
    assert "said.csv, line 4" in run.err and "violates" in run.err and "contradict" in run.err
    assert (folder / "w.png").stat().st_size > 5000


@pytest.mark.parametrize("text", ["attempt\n$c_$\nb\n007\n", "Rank,ID\n3,007\n1,$c_$\n2,b\n"])
def test_a_ranking(cli, folder, text):
    assert learn(cli, folder, text, "--ranking").json["accuracy"] == 1
    assert cli("prefer", "rank", "w.yaml", "data.csv", "--json").json["ranking"] == ["$c_$", "b", "007", "crash"]


def test_ties_and_groups_in_a_ranking_imply_nothing(folder):
    (folder / "r.csv").write_text("group,attempt,rank\n1,a,1\n1,b,1\n1,c,2\n2,d,5\n2,e,4\n")
    assert read_ranking("r.csv") == [Pair("a", "c"), Pair("b", "c"), Pair("e", "d")]


def test_demonstrations_in_words(cli, folder):
    run = cli("prefer", "learn", FORMULA, "data.csv", "--demonstrations", "--out", "w.yaml")
    assert "proved optimal" in run.out and "crash: it violates" in run.out and "of the scores" in run.out
    assert np.prod(read_weights("w.yaml").values) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "option", "message"),
    [
        ("preferred,other\nb,007\nb,crsh\n", "--pairs", "said.csv, line 3: unknown id 'crsh'"),
        ("preferred,other\nb,b\n", "--pairs", "said.csv, line 2: 'b' is compared with itself"),
        ("preferred,other\nb,\n", "--pairs", "line 2: 'other' is empty"),
        ("preferred,other\n", "--pairs", "holds no preference"),
        ("prefered,other\nb,007\n", "--pairs", "Did you mean 'prefered'"),
        ("attempt\nb\n007\nb\n", "--ranking", "line 4: 'b' is ranked twice"),
    ],
)
def test_bad_answers(cli, folder, text, option, message):
    run = learn(cli, folder, text, option)
    assert (run.code, run.out) == (2, "") and message in run.err
    assert not (folder / "w.yaml").exists()


def test_ids_that_two_files_share_need_the_file(cli, folder):
    shutil.copy("data.csv", "more.csv")
    (folder / "said.csv").write_text("preferred,other\nmore.csv:b,007\n")
    run = cli("prefer", "learn", FORMULA, "data.csv", "more.csv", "--pairs", "said.csv", "--out", "w.yaml")
    assert run.code == 2 and "write 'data.csv:007' or 'more.csv:007'" in run.err


def test_the_first_format_still_reads(cli, folder):
    (folder / "w.yaml").write_text(VERSION_1)
    scores = cli("prefer", "rank", "w.yaml", "data.csv", "--json").json["scores"]
    assert scores == {"007": 1.5, "b": 0.5, "$c_$": 1, "crash": -1}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[1, 10]", "[1, -10]", "operators.0.weights.1"),
        ("[1, 10]", "[1]", "needs 2 weights"),
        ("step: 1, weights: [1]", "stp: 1, weights: [1]", "Did you mean 'step'"),
        ("formula: G (x > 0)", "formula: F (x > 0)", "the formula's next operator is"),
        ("version: 1", "version: 2", "newer"),
    ],
)
def test_a_badly_edited_weights_file(cli, folder, old, new, message):
    (folder / "w.yaml").write_text(VERSION_1.replace(old, new))
    run = cli("prefer", "rank", "w.yaml", "data.csv")
    assert run.code == 2 and "w.yaml" in run.err and message in run.err


def test_ask_saves_each_answer_at_once_and_resumes(cli, folder, monkeypatch):
    (folder / "pairs.csv").write_text("who,preferred,other\nme,b,007\n")
    saved = []

    class Keyboard(io.StringIO):
        def readline(self):
            saved.append(read_pairs("pairs.csv"))
            return super().readline()

    monkeypatch.setattr(sys, "stdin", Keyboard("1\nwhat\ns\n2\nu\n1\n"))
    run = cli("prefer", "ask", "data.csv", "--out", "pairs.csv", "--json")
    assert [len(each) for each in saved] == [1, 2, 2, 2, 3, 2, 3]
    assert saved[6][2] == Pair(saved[4][2].other, saved[4][2].preferred)
    assert f"[1] {saved[1][1].preferred} " in run.err.split("Question 2")[0]
    assert (run.json["answers"], run.json["new"]) == (3, 2)
    assert (folder / "pairs.csv").read_text().startswith("who,preferred,other\nme,b,007\n,")


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_ask_in_a_window(folder):
    keyboard, terminal = pty.openpty()
    line = [sys.executable, "-m", "tandem_cli", "prefer", "ask", "data.csv", "--out", "pairs.csv", "--questions", "1"]
    with virtual_screen() as display:
        environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        with subprocess.Popen(line, stdin=terminal, env=environment) as asking:
            try:
                deadline = time.monotonic() + 200
                while asking.poll() is None and time.monotonic() < deadline:
                    subprocess.run(
                        ["xdotool", "mousemove", "300", "400", "click", "1", "sleep", "0.3"], env=environment
                    )
            finally:
                asking.kill()
                os.close(keyboard)
                os.close(terminal)
    assert len(read_pairs("pairs.csv")) == 1
