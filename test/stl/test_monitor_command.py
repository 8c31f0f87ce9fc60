import subprocess
import sys

import pytest
from PIL import Image

RULE = "G[0,3] (x > 0 -> F[0,1] y > 0)"
CLEAN = "t,x,y\n0,1,-1\n1,-1,2\n2,3,-0.5\n3,-1,-2\n4,1,1\n"


@pytest.fixture
def monitor(cli, tmp_path):
    def run(formula, text, *options):
        (tmp_path / "trace.csv").write_text(text)
        return cli("monitor", formula, tmp_path / "trace.csv", *options)

    return run


def test_it_says_what_and_why(monitor):
    result = monitor(RULE, CLEAN, "--json").json
    assert (result["robustness"], result["verdict"], result["decided_at"]) == (-0.5, "violated", 3)
    assert result["causes"][-1] == {"formula": "y > 0", "time": 2, "robustness": -0.5}
    assert [each["robustness"] for each in result["subformulas"]] == [-0.5, -0.5, 3, -0.5, -0.5]
    assert "certain from t = 3, because x > 0 -> F[0,1] (y > 0) fails at t = 2" in monitor(RULE, CLEAN).out


def test_infinite_robustness_and_constant_formulas(monitor):
    assert monitor("G[9,10] x > 0", CLEAN, "--json").json["robustness"] == "inf"
    assert monitor("false", CLEAN, "--json").json["robustness"] == "-inf"
    assert monitor("G x > 0", "t,x\n0,inf\n1,2\n", "--json").json["robustness"] == 2


def test_unix_times_and_other_spellings(monitor):
    rows = "".join(f"{1790000000.1 + 0.1 * k:.1f};{k}\n" for k in range(9)).replace(".", ",")
    result = monitor("F[0.3,0.3] x > 0", "Run 7\n\nTime; Robot.X\n" + rows, "--json").json
    assert (result["robustness"], result["decided_at"]) == (3, 0.3)


def test_signals_logged_in_turn(monitor):
    run = monitor("G x > y", "t,x,y\n0,5,\n0,,1\n1,4,\n2,,3.5\n3,6,\n", "--json")
    assert run.json["robustness"] == 0.5
    assert "3 empty cell(s)" in run.err


def test_an_attempt_in_an_objects_frame(monitor):
    text = "attempt,t,x,y,cup.x,cup.y\na,0,1,0,0,0\nb,0,5,0,2,0\n"
    assert monitor("robot@cup.x > 0", text, "--attempt", "b", "--json").json["robustness"] == 3


@pytest.mark.parametrize(
    ("formula", "text", "message"),
    [
        ("G (x > ", CLEAN, "character 8"),
        ("G[2,1] x > 0", CLEAN, "reversed"),
        ("G z > 0", CLEAN, "trace.csv: unknown signal 'z'. Known: t, x, y"),
        ("x > 0", "t,x\n0,1\n\n1,high\n", "line 4, column 'x': 'high'"),
        ("x > 0", "t,x\n0,1\n1,NaN\n", "line 3, column 'x': 'NaN'"),
        ("x > 0", "t,x\n0,1\n,1\n", "line 3, column 't'"),
        ("x > 0", "t,x\n1,1\n0,1\n", "line 3, column 't': the time goes backwards"),
        ("x > 0", "t,x\n1,1\n1,2\n", "line 2, column 'x': a later row has the same time"),
        ("x > 0", "t,x\n0,\n", "every cell is empty"),
        ("x > 0", "t,x\n", "no rows"),
        ("x > 0", "when,x\n0,1\n", "no column 't'"),
        ("x > 0", "attempt,t,x\na,0,1\nb,0,1\n", "choose one with --attempt"),
        ("sqrt(x) > 0", CLEAN, "trace.csv: 'sqrt(x)' has no value at sample 1"),
    ],
)
def test_bad_input(monitor, formula, text, message):
    run = monitor(formula, text, "--json")
    assert (run.code, run.out) == (2, "")
    assert message in run.err


def test_the_plot_takes_any_name_as_text(monitor, tmp_path):
    run = monitor(
        r"G[0,9] `$\a{$` > 0 or F[8,9] _y > 0", CLEAN.replace("x,y", r"$\a{$,_y"), "--plot", tmp_path / "why.png"
    )
    assert run.code == 0, run.err
    assert len(Image.open(tmp_path / "why.png").getcolors(100_000)) > 20
    assert monitor(RULE, CLEAN, "--plot", tmp_path / "why.doc").code == 2


def test_a_small_file_loads_no_heavy_library(tmp_path):
    (tmp_path / "trace.csv").write_text("t,x,y\n" + "".join(f"{k},1,{k % 3}\n" for k in range(5000)))
    code = (
        "import sys; from tandem_cli.main import main; assert not main(sys.argv[1:]);"
        "assert not {'numba', 'matplotlib', 'scipy', 'pandas'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, "monitor", "G (x > 0 U[1,9] y > 1)", tmp_path / "trace.csv"])
    assert done.returncode == 0
