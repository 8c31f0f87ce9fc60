"""A kernel is compiled again when one that it calls, in another file, has changed."""

import os
import subprocess
import sys

from tandem.kernel_cache import drop_outdated

KERNEL = "from numba import njit\n{}\n@njit(cache=True)\ndef {}():\n    return {}\n"


def test_a_changed_callee_reaches_its_cached_caller(tmp_path):
    part = tmp_path / "part"
    part.mkdir()
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def result():
        command = [sys.executable, "-B", "-c", "from outer import outer; print(outer())"]
        return int(subprocess.check_output(command, cwd=part, env=environment))

    (part / "outer.py").write_text(KERNEL.format("from inner import inner", "outer", "inner()"))
    (part / "inner.py").write_text(KERNEL.format("", "inner", 1))
    assert result() == 1
    drop_outdated(tmp_path)
    assert len(list(part.glob("__pycache__/*.nbi"))) == 2
    (part / "inner.py").write_text(KERNEL.format("", "inner", 2))
    drop_outdated(tmp_path)
    assert result() == 2
