import json
import os
import subprocess
import sys

import psutil
import pytest

from tandem.advice import read_advice
from tandem.attempts import read_attempts

pytest.importorskip("rclpy")


def test_the_demo_improves_on_the_operator_and_leaves_nothing_running(tmp_path):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    line = [sys.executable, "-m", "tandem_cli", "demo", "--scenes", "50", "--json"]
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["after"] >= result["before"] + 0.15
    assert read_advice(tmp_path / result["advice"]).advices
    assert (
        "<svg" in (tmp_path / result["report"]).read_text() or "data:image" in (tmp_path / result["report"]).read_text()
    )
    (live,) = read_attempts(tmp_path / "tandem-demo" / "live")
    assert live.succeeded == (result["live_outcome"] == "success")
    assert [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(tmp_path)] == []
