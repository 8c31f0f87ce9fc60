"""The slips that people make at the command line: each is named, and no file is lost to one."""

import shlex
import shutil
import signal

import pytest
from joblib import delayed

from tandem import planning
from tandem_cli import assess
from tandem_sim.parallel import in_parallel


@pytest.fixture
def folder(cli, root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(root / "test/formats/advice_v1.yaml", "advice.yaml")
    shutil.copy(root / "test/formats/problem_v1.yaml", "problem.yaml")
    shutil.copy(root / "config/games/fetch.yaml", "game.yaml")
    cli("simulate", "fetch", "--attempts", 4, "--seed", 1, "--out", "runs/a.csv")
    return tmp_path


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn runs --out runs/a.csv", "would overwrite this input"),
        ("refine advice.yaml runs --out runs/a.csv", "would overwrite this input"),
        ("explain advice.yaml runs --html runs/a.csv", "would overwrite this input"),
        ("prefer ask runs --out runs/a.csv", "would overwrite this input"),
        ("plan problem.yaml --out problem.yaml", "would overwrite this input"),
        ("simulate game.yaml --out game.yaml", "names a YAML file, but a table (.csv) is needed"),
        ("explain advice.yaml --html report.pdf", "names a picture, but a web page (.html) is needed"),
        ("learn advice.yaml --out new.yaml", "names a YAML file, but a table (.csv) is needed"),
        ("assess runs/a.csv advice.yaml", "names a table, but a YAML file (.yaml) is needed"),
        ("refine runs advice.yaml --out new.yaml", "names a folder, but a YAML file (.yaml) is needed"),
        ("monitor runs/a.csv x>0", "the formula comes first"),
        ("learn runs --task pursuit --out new.yaml", "no column 'robot.z', which the task 'pursuit' needs. It has"),
        ("experiment fetch --out runs/a.csv", "give the name of a folder"),
    ],
)
def test_a_slip_is_named_and_changes_no_file(cli, folder, line, message):
    def contents():
        return {each: each.read_bytes() for each in folder.rglob("*.*")}

    before, run = contents(), cli(*shlex.split(line))
    assert (run.code, run.out, contents()) == (2, "", before)
    assert message in run.err


def test_a_robot_does_not_start_with_nowhere_to_record(cli, folder):
    pytest.importorskip("rclpy")
    run = cli("up", "base", "--record", "runs/a.csv")
    assert run.code == 2
    assert "give the name of a folder" in run.err


@pytest.fixture
def terminal():
    """Ctrl-C as at a terminal; a test run in the background ignores it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_exits_130_even_if_a_library_makes_an_error_of_it(cli, monkeypatch, terminal):
    def as_duckdb_does():
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise RuntimeError("Query interrupted") from None

    monkeypatch.setattr(assess, "command", as_duckdb_does)
    run = cli("assess")
    assert (run.code, run.err) == (130, "")


def test_workers_leave_ctrl_c_to_their_parent(terminal):
    heard = in_parallel([delayed(signal.getsignal)(signal.SIGINT)] * 2, jobs=2)
    assert signal.getsignal(signal.SIGINT) == signal.default_int_handler
    assert list(heard) == [signal.SIG_IGN] * 2


def test_ctrl_c_does_not_wait_for_a_solver(cli, folder, monkeypatch, terminal):
    solve, handlers = planning.plan, []

    def watched(*arguments):
        handlers.append(signal.getsignal(signal.SIGINT))
        return solve(*arguments)

    monkeypatch.setattr(planning, "plan", watched)
    assert (cli("plan", "problem.yaml").code, handlers) == (0, [signal.SIG_DFL])
