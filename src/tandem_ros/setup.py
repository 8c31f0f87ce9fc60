"""For colcon. `pip` uses the repository's `pyproject.toml`, which makes one wheel of all five packages."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = "tandem_ros"
NODES = sorted(path.stem for path in (Path(__file__).parent / NAME / "nodes").glob("[!_]*.py"))

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["py.typed", "*.css", "*.html", "*.j2", "*.jinja", "*.js", "*.lark", "templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={"console_scripts": [f"{node} = {NAME}.nodes.{node}:main" for node in NODES]},
    extras_require={"test": ["pytest"]},
    zip_safe=False,
)
