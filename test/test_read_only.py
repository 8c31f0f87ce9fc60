import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tandem


@pytest.mark.parametrize("first", ["os", "numba"])
def test_kernels_load_when_neither_the_install_nor_home_can_be_written(first, tmp_path):
    copy = shutil.copytree(Path(tandem.__file__).parent, tmp_path / "tandem", ignore=lambda *_: ["__pycache__"])
    # A file in a folder's place stops even root, whom permissions do not.
    for blocked in (tmp_path / "home", *(each.with_name("__pycache__") for each in list(copy.rglob("__init__.py")))):
        blocked.touch()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))}
    code = f"import {first}, os, tandem.stl.kernels; print(tandem.__file__); print(os.environ['NUMBA_CACHE_DIR'])"
    environment |= {"HOME": str(tmp_path / "home"), "PYTHONPATH": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    loaded, cache = map(Path, printed.splitlines())
    assert loaded.parent == copy
    assert not cache.exists()


def test_ros_starts_when_its_log_folder_cannot_be_written(tmp_path):
    pytest.importorskip("rclpy")
    (tmp_path / "home").touch()
    code = "import rclpy; from tandem_ros.node import start_ros; start_ros(['node', '--ros-args']); print(rclpy.ok())"
    environment = os.environ | {"ROS_LOG_DIR": str(tmp_path / "home" / "log")}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == "True"
