import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ros_graphs import compile_kernels

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]


def test_a_base_with_no_timeout_of_its_own_stops_when_the_link_to_the_joystick_is_cut():
    if not (shutil.which("unshare") and shutil.which("ip")):
        pytest.skip("needs unshare and ip (util-linux and iproute2)")
    trial = "ip link add one type veth peer name two && mount -t tmpfs tmpfs /dev/shm"
    refusal = subprocess.run([*UNSHARE, "sh", "-c", trial], capture_output=True, text=True)
    if refusal.returncode:
        pytest.skip(f"network namespaces are not permitted here: {refusal.stderr.strip()}")
    compile_kernels()
    here = Path(__file__).parent
    path = os.pathsep.join(filter(None, [str(here.parent), os.environ.get("PYTHONPATH")]))
    line = [*UNSHARE, sys.executable, here / "two_hosts.py", "robot"]
    done = subprocess.run(line, env=os.environ | {"PYTHONPATH": path}, stdout=subprocess.PIPE, text=True, timeout=250)
    assert done.stdout.split() == ["drove", "stopped", "drove"]
