import gzip

import numpy as np
import pytest

from tandem.attempts import Attempt, read_attempts, write_attempts
from tandem.errors import TandemError, TandemWarning

CLEAN = "attempt,t,label,robot.x,robot.y\na,0,1,0.5,1\na,0.1,1,0.6,1\nb,0,-1,2.5,3\nb,0.1,-1,2.25,3\nb,0.2,-1,2,3\n"


def read(tmp_path, text):
    (tmp_path / "data.csv").write_text(text, encoding="utf-8")
    return read_attempts(tmp_path / "data.csv")


def test_rows_become_attempts(tmp_path):
    first, second = read(tmp_path, CLEAN)
    assert (first.id, first.label, second.id, second.label) == ("a", 1, "b", -1)
    assert second.t.tolist() == [0, 0.1, 0.2]
    assert second.signal("robot.x").tolist() == [2.5, 2.25, 2]


@pytest.mark.parametrize(
    "text",
    [
        "Monday's runs\n\n" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("attempt,t,label,robot.x,robot.y", " Trajectory , T ,LABEL,Robot.X, robot.y"),
        CLEAN.replace("robot.", ""),
        CLEAN.replace(",1,0.", ",Success,0.").replace(",-1,", ",FALSE,"),
        "attempt;t;label;robot.x;robot.y\na;0;1;0,5;1\na;0,1;1;0,6;1\nb;0;-1;2,5;3\nb;0,1;-1;2,25;3\nb;0,2;-1;2;3\n",
        "attempt,t,label,y,x,note\na,1700000000,,1,0.5,\nb,5,,3,2.5,wet floor\na,1700000000.1,1,1,0.6,\n"
        "b,5.1,,3,2.25,\nb,5.2,-1,3,2,\n",
        CLEAN.replace("a,0.", ",0.").replace("b,0.", ",0."),
    ],
    ids=["title", "headers", "plain columns", "words", "decimal commas", "interleaved", "merged id cells"],
)
def test_other_spellings_give_the_same_attempts(tmp_path, text):
    clean = [each.fingerprint for each in read(tmp_path, CLEAN)]
    assert [each.fingerprint for each in read(tmp_path, text)] == clean


def test_signals_logged_in_turn_hold_their_last_value(tmp_path):
    with pytest.warns(TandemWarning, match="2 empty cell"):
        (trace,) = read(tmp_path, "t,a,b\n0,1,\n0,,5\n1,2,\n2,,6\n")
    assert (trace.t.tolist(), trace.signal("a").tolist(), trace.signal("b").tolist()) == (
        [0, 1, 2],
        [1, 2, 2],
        [5, 5, 6],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN.replace(",t,", ",when,"), "no column 't'"),
        (CLEAN.replace("b,0.2", "b,0.05"), "line 6, column 't': the time goes backwards"),
        (CLEAN.replace("b,0.2", "b,0.1"), "line 5, column 'robot.x': a later row has the same time"),
        ("t,x,y\n0,1,0\n0,,0\n0,2,0\n", "line 2, column 'x': a later row has the same time"),
        (CLEAN.replace("a,0,1", ",0,1"), "line 2: 'attempt' is empty"),
        (CLEAN.replace("b,0.2,-1", "b,0.2,1"), "line 6: the label changes"),
        (CLEAN.replace("a,0,1", "a,0,maybe"), "line 2: the label is 'maybe'"),
        (CLEAN.replace("2.25", "n/a"), "line 5, column 'robot.x'"),
        (CLEAN.replace("robot.y", "x"), "are one signal"),
    ],
)
def test_bad_tables_are_refused_with_the_place(tmp_path, text, message):
    with pytest.raises(TandemError, match=message):
        read(tmp_path, text)


def test_folders_hold_files_whose_ids_are_their_own(tmp_path):
    (tmp_path / "discarded").mkdir()
    for name in ("one.csv", "discarded/bad.csv"):
        (tmp_path / name).write_text(CLEAN)
    (tmp_path / "TWO.CSV.GZ").write_bytes(gzip.compress(CLEAN.encode()))
    with pytest.warns(TandemWarning, match=r"2 attempt.* count twice: .*one.csv, attempt a is the same as .*TWO"):
        assert len(read_attempts([tmp_path, tmp_path / "one.csv"])) == 4


def test_written_attempts_read_back_exactly(tmp_path):
    random = np.random.default_rng(0)
    attempts = [
        Attempt('a, "b"', np.cumsum(random.random(9)), {"x": random.normal(size=9)}, label, leg)
        for leg, label in (("grasp", 1), ("place", -1))
    ]
    write_attempts(tmp_path / "out.csv.gz", attempts)
    for before, after in zip(attempts, read_attempts(tmp_path / "out.csv.gz"), strict=True):
        assert (after.id, after.leg, after.fingerprint) == (before.id, before.leg, before.fingerprint)
        assert np.array_equal(after.signal("x"), before.signal("x"))
