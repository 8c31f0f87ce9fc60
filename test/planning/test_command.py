"""`tandem plan`, and what it says about bad files."""

import numpy as np
import pytest
import yaml
from PIL import Image

PROBLEM = {
    "model": {"states": ["x", "v"], "inputs": ["u"], "dt": 1, "A": [[1, 1], [0, 1]], "B": [[0], [1]]},
    "start": {"x": 0, "v": 0},
    "bounds": {"x": [-1, 10], "u": [-1, 1]},
    "horizon": 5,
    "formula": "F[0,5] (x >= 3 and x <= 4)",
}


def written(tmp_path, **changes):
    path = tmp_path / "problem.yaml"
    path.write_text(yaml.safe_dump(PROBLEM | changes))
    return path


def test_the_result_as_json(cli, tmp_path):
    found = cli("plan", written(tmp_path), "--json").json
    assert (found["status"], found["robustness"], found["cost"]) == ("optimal", pytest.approx(0.5), pytest.approx(-0.5))
    assert (np.shape(found["states"]), np.shape(found["inputs"])) == ((6, 2), (5, 1))
    assert found["seconds"] > 0


def test_an_infeasible_problem_is_a_result(cli, tmp_path):
    path = written(tmp_path, formula="F[0,2] x >= 3")
    found = cli("plan", path, "--json", "--plot", tmp_path / "none.png").json
    assert (found["status"], found["robustness"], found["states"]) == ("infeasible", None, [])
    assert "F[0,2]" in cli("plan", path).out


def test_a_time_limit_that_is_too_short_is_a_timeout(cli, tmp_path):
    assert cli("plan", written(tmp_path), "--time-limit", "1e-9", "--json").json["status"] == "timeout"


def test_the_example_is_drawn_and_its_trace_satisfies_the_monitor(cli, root, tmp_path):
    picture, trace = tmp_path / "plan.png", tmp_path / "plan.csv"
    run = cli("plan", root / "examples/planning/crossing.yaml", "--plot", picture, "--out", trace)
    assert "optimal: robustness 0.1" in run.out
    assert len(Image.open(picture).getcolors(10**6)) > 100
    assert cli("monitor", "F[0,15] (x >= 8 and x + y <= 11)", trace, "--json").json["verdict"] == "satisfied"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"formula": "F[0,5] x * v >= 3"}, ["formula", "x * v", "not linear"]),
        ({"bounds": {}}, ["'x' needs bounds"]),
        ({"bounds": {}, "formula": "G[1,5] v >= 1"}, ["'v' needs bounds"]),
        ({"horizon": 4}, ["horizon", "at least 5"]),
        ({"formula": "F[0,4] G[0,3] x > 1"}, ["horizon", "at least 7"]),
        ({"horizon": 10**9}, ["horizon", "too many"]),
        ({"model": PROBLEM["model"] | {"B": [[0, 1]]}}, ["model.B", "1 x 2", "2 x 1"]),
        ({"model": PROBLEM["model"] | {"A": [[1, 1], [1]]}}, ["model.A", "2 x 2"]),
        ({"model": PROBLEM["model"] | {"dt": 0}}, ["model.dt", "positive"]),
        ({"model": PROBLEM["model"] | {"A": [[99, 1], [0, 99]]}, "horizon": 40}, ["model.A", "unstable"]),
        ({"model": {"name": "hovre", "dt": 1}}, ["model.name", "'hover'"]),
        ({"model": {"name": "hover", "dt": 1, "dimensions": 2}}, ["model.dimensions"]),
        ({"start": {"x": 11, "v": 0}}, ["start.x", "11", "[-1, 10]"]),
        ({"start": {"x": 0}}, ["start", "'v'"]),
        ({"bounds": {"u": [1, -1]}}, ["bounds.u", "low <= high"]),
        ({"bounds": {"uu": [-1, 1]}}, ["bounds", "'uu'", "'u'"]),
        ({"formula": "F[0,5] y > 1"}, ["formula", "'y'"]),
        ({"formula": "F[0,5 x > 1"}, ["formula"]),
        ({"signals": {"gate": [1, 2]}}, ["signals.gate", "needs 6"]),
        ({"past": {"v": [1]}}, ["past", "'x'"]),
        ({"objective": "effort"}, ["objective", "effort_l1"]),
        ({"horizn": 5}, ["'horizon'"]),
    ],
)
def test_bad_input_is_named(cli, tmp_path, changes, words):
    run = cli("plan", written(tmp_path, **changes), "--json")
    assert (run.code, run.out) == (2, "")
    for word in ("problem.yaml", *words):
        assert word in " ".join(run.err.split())


@pytest.mark.parametrize(
    ("option", "value", "word"),
    [
        ("--solver", "milq", "'milp'"),
        ("--time-limit", "0", "positive"),
        ("--plot", "a.doc", ".png"),
        ("--export", "a", ".lp"),
    ],
)
def test_bad_options_are_named(cli, tmp_path, option, value, word):
    run = cli("plan", written(tmp_path), option, value)
    assert run.code == 2
    assert word in run.err
