"""The files and settings that a node's parameters name."""

from typing import TypeVar

from tandem.attempts import Task
from tandem.records import Record, check
from tandem_ros.node import TandemNode
from tandem_ros.preset import Preset, find_preset
from tandem_ros.tasks import given_task

R = TypeVar("R", bound=Record)


def load_preset(node: TandemNode) -> Preset:
    """The preset that the parameter `preset` names."""
    return find_preset(node.parameter("preset", "", "A preset's name or file; empty: a generic base"))


def load_task(node: TandemNode) -> Task:
    """The task that the parameter `task` names, within the preset's limits."""
    name = node.parameter("task", "", "A game or a task file; empty: the advice's task, or else open floor")
    return load_preset(node).fit(given_task(name, node.parameter("advice", "", "An advice file; empty: none")))


def load_settings(node: TandemNode, defaults: R) -> R:
    """Declare each field of a flat record as a parameter, with its description and bounds, and return the values."""
    values = {}
    for name, field in type(defaults).model_fields.items():
        bounds = [getattr(rule, key) for rule in field.metadata for key in ("gt", "ge", "le") if hasattr(rule, key)]
        low, high = sorted(bounds) if len(bounds) == 2 else (None, None)
        values[name] = node.parameter(name, getattr(defaults, name), field.description or "", low, high)
    return check(values, type(defaults), f"parameters of {node.get_name()}")
