"""Object-centred frames (advisory paper, equation 18), and the signals named after them.

`robot.x` is in the world frame, and `robot@bottle.x` is the robot's x in the bottle's frame. A frame turns with its
object where there is a `bottle.yaw`; otherwise its axes are the world's.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from tandem.errors import TandemError, suggest

POSE_PARTS = ("x", "y", "z", "yaw")


class PoseSignal(NamedTuple):
    """The parts of a name such as `robot@bottle.x`; `frame` is None for the world."""

    body: str
    frame: str | None
    axis: str

    def __str__(self) -> str:
        return f"{self.body}@{self.frame}.{self.axis}" if self.frame else f"{self.body}.{self.axis}"


def pose_signal(name: str) -> PoseSignal | None:
    """Split a signal's name, or None if it is no part of a pose. A plain `x` belongs to the robot."""
    owner, _, axis = name.rpartition(".")
    if axis.lower() not in POSE_PARTS:
        return None
    body, _, frame = owner.partition("@")
    return PoseSignal(body or "robot", frame or None, axis.lower())


def to_frame(x: Any, y: Any, origin_x: Any, origin_y: Any, yaw: Any) -> tuple[Any, Any]:
    """World coordinates as seen from a frame: R(yaw)ᵀ (p - origin). Takes numbers or arrays."""
    cos, sin, dx, dy = np.cos(yaw), np.sin(yaw), x - origin_x, y - origin_y
    return cos * dx + sin * dy, cos * dy - sin * dx


def to_world(x: Any, y: Any, origin_x: Any, origin_y: Any, yaw: Any) -> tuple[Any, Any]:
    """The inverse of `to_frame`."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    return origin_x + cos * x - sin * y, origin_y + sin * x + cos * y


def canonical(name: str) -> str:
    """What two spellings of one signal share: `X`, `x` and `Robot.x` are the same column."""
    return str(pose_signal(name) or name).casefold()


def resolve(signals: Mapping[str, Any], name: str) -> Any:
    """One signal by any of its spellings, or in an object's frame. Values are numbers or arrays of one shape."""
    if name in signals:
        return signals[name]
    pose = pose_signal(name)
    if pose and pose.frame and pose.axis != "yaw":
        return _in_frame(signals, pose)
    wanted = canonical(name)
    for known, values in signals.items():
        if canonical(known) == wanted:
            return values
    raise TandemError(f"no signal '{name}'. {suggest(name, signals)}")


def resolve_all(signals: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """`resolve` for each name, ready for `Formula.robustness`."""
    return {name: resolve(signals, name) for name in names}


def _in_frame(signals: Mapping[str, Any], pose: PoseSignal) -> Any:
    yaw = signals.get(f"{pose.frame}.yaw")
    if yaw is None or pose.axis == "z":
        return resolve(signals, f"{pose.body}.{pose.axis}") - resolve(signals, f"{pose.frame}.{pose.axis}")
    x, y, origin_x, origin_y = (resolve(signals, f"{body}.{axis}") for body in pose[:2] for axis in "xy")
    return to_frame(x, y, origin_x, origin_y, yaw)["xy".index(pose.axis)]
