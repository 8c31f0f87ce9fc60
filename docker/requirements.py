"""Print the dependencies of a pyproject.toml, one to a line, for a colcon build, which installs none itself."""

import sys
import tomllib
from pathlib import Path

print(*tomllib.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["project"]["dependencies"], sep="\n")
