import os
import subprocess
import sys

import pytest

VARIABLE = "FASTDDS_BUILTIN_TRANSPORTS"


@pytest.mark.parametrize(("chosen", "used"), [({}, "UDPv4"), ({VARIABLE: "DEFAULT"}, "DEFAULT")])
def test_nodes_avoid_shared_memory_unless_the_user_chooses_a_transport(chosen, used):
    pytest.importorskip("rclpy")
    code = f"import os; from tandem_ros.node import start_ros; start_ros(['node']); print(os.environ['{VARIABLE}'])"
    environment = {name: value for name, value in os.environ.items() if name != VARIABLE} | chosen
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == used
