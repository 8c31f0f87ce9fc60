"""Running a graph for a test, with a probe beside it. Importing this skips the test module where there is no ROS."""

from contextlib import contextmanager
from functools import cache

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2 (the 'ros' extra, or a sourced install)")

from ros_probe import probing

from tandem_bringup.domain import private_domain
from tandem_bringup.supervisor import running


@cache
def compile_kernels():
    """Fill numba's cache on disk, so that no test's patience has to cover a fresh clone's compilation."""
    from tandem.autonomy import controller, safety

    safety.warm()
    controller.warm()


@contextmanager
def live(graph):
    """Yields (supervisor, probe) on a private localhost domain, whatever the graph. The probe is in its namespace."""
    compile_kernels()
    with (
        private_domain() as environment,
        running(graph, environment) as supervisor,
        probing(environment, supervisor.namespace or "/") as probe,
    ):
        yield supervisor, probe
