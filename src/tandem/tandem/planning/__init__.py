"""Trajectory synthesis for temporal-logic formulas (advisory paper, equation 13)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tandem.planning.models import Model, double_integrator, hover, single_integrator, steer, wheelchair
from tandem.planning.problem import Plan, Problem

if TYPE_CHECKING:
    from tandem.planning.file import read_problem
    from tandem.planning.solve import export, plan

__all__ = [
    "Model",
    "Plan",
    "Problem",
    "double_integrator",
    "export",
    "hover",
    "plan",
    "read_problem",
    "single_integrator",
    "steer",
    "wheelchair",
]

_LAZY = {"read_problem": "file", "export": "solve", "plan": "solve"}


def __getattr__(name: str) -> Any:
    # The solvers load on first use, since the controller and the simulator need only parts of this package.
    if name not in _LAZY:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
