"""Declaring a ROS parameter with its description and range, and checking what the user gave for it."""

from collections.abc import Sequence
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node

from tandem.errors import TandemError, suggest

T = TypeVar("T")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", list: "a list of whole numbers"}


def declare(node: Node, name: str, default: T, description: str, low: Any, high: Any, choices: Sequence[str]) -> T:
    """The value of a read-only parameter, as the type of `default`: `50` serves for `50.0`, and the reverse."""
    if not node.has_parameter(name):
        try:
            node.declare_parameter(name, default, _descriptor(default, description, low, high, choices))
        except InvalidParameterValueException:
            raise TandemError(f"parameter '{name}' must be between {low} and {high}") from None
    value = _as_kind(name, node.get_parameter(name).value, type(default))
    if low is not None and not low <= value <= high:
        raise TandemError(f"parameter '{name}' must be between {low} and {high}, not {value}")
    if choices and value not in choices:
        raise TandemError(f"parameter '{name}' cannot be '{value}'. {suggest(value, choices)}")
    return value


def _descriptor(default: Any, description: str, low: Any, high: Any, choices: Sequence[str]) -> ParameterDescriptor:
    # With static typing, rclpy refuses `50` for a float before this module could convert it.
    descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
    if choices:
        descriptor.additional_constraints = f"One of: {', '.join(choices)}"
    if low is not None and isinstance(default, float):
        descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
    elif low is not None:
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    return descriptor


def _as_kind(name: str, value: Any, kind: type) -> Any:
    given = type(value)
    if kind is list and given is int:
        return [value]
    if kind is list and isinstance(value, Sequence) and all(type(each) is int for each in value):
        return list(value)
    widens = given is int and kind in (float, str)
    narrows = given is float and kind is int and value.is_integer()
    if (given is kind and kind is not list) or widens or narrows:
        return kind(value)
    raise TandemError(f"parameter '{name}' must be {_KINDS[kind]}, not {value!r}")
