import pytest
from distributed import LocalCluster
from known_rules import warehouse

from tandem.advice import read_advice
from tandem.attempts import read_attempts, write_attempts
from tandem_cli.main import COMMANDS

EXPERIMENT = ("experiment", "fetch", "--seeds", 2, "--scenes", 4, "--round", 12, "--round", 3, "--json")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_explains_itself(cli, name):
    run = cli(name, "--help")
    assert run.code == 0
    assert f"tandem {name}" in run.out


def test_warm_runs_a_job_in_each_part(cli):
    assert cli("warm", "--json").json["compiled"] == ["planning", "preferences", "safety", "advice", "formulas"]


def test_a_misspelt_command_names_the_right_one(cli):
    run = cli("lern")
    assert run.code == 2
    assert "Did you mean 'learn'" in run.err


def test_simulate_learn_refine_assess(cli, tmp_path):
    data, first, second = tmp_path / "data", tmp_path / "first.yaml", tmp_path / "second.yaml"
    cli("simulate", "deliver", "--attempts", 30, "--seed", 1, "--out", data / "alone.csv")
    assert cli("learn", data, "--task", "deliver", "--out", first, "--json").json["advices"] >= 1
    cli("simulate", "deliver", "--attempts", 6, "--seed", 2, "--advice", first, "--out", data / "advised.csv")
    assert cli("refine", first, data, "--out", second, "--json").json["seconds"] > 0
    assert len(read_advice(second).fingerprints) == len(read_attempts(data))
    assert cli("assess", second, data, "--json").json["uniqueness"] == 1


def test_naval_is_learned_without_a_task(cli, shared, tmp_path):
    naval = shared / "data" / "inference" / "naval.csv.gz"
    cli("learn", naval, "--out", tmp_path / "advice.yaml")
    found = cli("assess", tmp_path / "advice.yaml", naval, "--json").json
    assert min(found["coverage"], found["soundness"]) >= 0.95


@pytest.mark.parametrize("rule", ["door", "by_scene", "hazard"])
def test_a_known_rule_holds_on_fresh_attempts(cli, tmp_path, rule):
    for name, seed in (("old.csv", 1), ("fresh.csv", 2)):
        write_attempts(tmp_path / name, warehouse(rule, 200, seed))
    cli("learn", tmp_path / "old.csv", "--out", tmp_path / "advice.yaml")
    found = cli("assess", tmp_path / "advice.yaml", tmp_path / "fresh.csv", "--json").json
    assert min(found["coverage"], found["soundness"]) >= 0.9


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("attempt,t,label,x,y\na,0,1,0,0\na,1,1,1,1\n", "only one label"),
        ("attempt,t,x,y\na,0,0,0\na,1,1,1\n", "no label"),
        ("attempt,t,label,x,y\n", "no rows"),
        ("attempt,t,label,robot.x,cat.x,cat.y\na,0,1,0,0,0\na,1,1,1,1,1\nb,0,-1,0,0,0\n", "no column 'robot.y'"),
        ("attempt,t,label,x,y\na,1,1,0,0\na,0,1,1,1\n", "backwards"),
    ],
)
def test_bad_attempts_exit_2_and_leave_the_old_advice(cli, tmp_path, rows, message):
    (tmp_path / "data.csv").write_text(rows)
    (tmp_path / "advice.yaml").write_text("old")
    run = cli("learn", tmp_path / "data.csv", "--out", tmp_path / "advice.yaml", "--json")
    assert (run.code, run.out, (tmp_path / "advice.yaml").read_text()) == (2, "", "old")
    assert message in run.err
    assert "data.csv" in run.err


def test_learn_never_writes_over_its_data(cli, tmp_path):
    (tmp_path / "data.csv").write_text("t,x\n0,0\n")
    assert "overwrite" in cli("learn", tmp_path / "data.csv", "--out", tmp_path / "data.csv").err


def test_an_experiment_resumes_and_is_the_same_on_dask(cli, tmp_path):
    arguments = (*EXPERIMENT, "--table", "stages")
    rows = cli(*arguments, "--jobs", 1, "--out", tmp_path / "here").json["rows"]
    assert [row["name"] for row in rows] == ["operator alone", "training: 12", "refinement 1: 12 + 3"]
    assert all(row["interval"][0] <= row["success"] <= row["interval"][1] for row in rows)

    lost, *kept = sorted((tmp_path / "here").rglob("*.json"))
    lost.unlink()
    stamps = [each.stat().st_mtime_ns for each in kept]
    assert cli(*arguments, "--jobs", 1, "--out", tmp_path / "here").json["rows"] == rows
    assert [each.stat().st_mtime_ns for each in kept] == stamps

    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert cli(*arguments, "--dask", cluster.scheduler_address, "--out", tmp_path / "there").json["rows"] == rows


def test_an_experiment_prints_the_lambda_table_and_the_controls(cli, tmp_path):
    tables = ("--table", "lambda", "--table", "controls")
    run = cli(*EXPERIMENT[:-1], *tables, "--seeds", 1, "--jobs", 1, "--out", tmp_path)
    for name in ("λ = 0", "λ = 8", "safety alone", "no selection", "shuffled labels", "the paper's criterion"):
        assert name in run.out
