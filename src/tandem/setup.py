"""For colcon. `pip` uses the repository's `pyproject.toml`, which makes one wheel of all five packages."""

from setuptools import find_packages, setup

NAME = "tandem"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["py.typed", "*.css", "*.html", "*.j2", "*.jinja", "*.js", "*.lark", "templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    zip_safe=False,
)
