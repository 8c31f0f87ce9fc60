"""`python -m tandem_ros NODE --ros-args ...` runs a node where colcon has installed no executables."""

import sys
from importlib import import_module

from tandem_ros.lifetime import end_with_supervisor

end_with_supervisor()
import_module(f"tandem_ros.nodes.{sys.argv.pop(1)}").main()
