"""For colcon. `pip` uses the repository's `pyproject.toml`, which makes one wheel of all five packages."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = "tandem_bringup"

# These three are links to the folders at the top of the repository: colcon takes data only from inside a package.
SHARED = [
    (f"share/{NAME}/{path.parent}", [str(path)])
    for folder in ("config", "launch", "sim")
    for path in sorted(Path(folder).rglob("*"))
    if path.is_file() and "__pycache__" not in path.parts
]

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["py.typed", "*.css", "*.html", "*.j2", "*.jinja", "*.js", "*.lark", "templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *SHARED,
    ],
    extras_require={"test": ["pytest"]},
    zip_safe=False,
)
