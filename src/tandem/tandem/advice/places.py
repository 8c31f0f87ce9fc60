"""Regions in words that a driver can use: "the area at least 1 m in front of the bottle"."""

import math

import numpy as np

from tandem import stl
from tandem.advice.primitive import Primitive, corners
from tandem.attempts import ROBOT, Task

# Anticlockwise from a frame's x axis. In the world, x is east and y is north, as in ROS.
_COMPASS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")
_SIDES = (
    *("in front of", "to the front left of", "to the left of", "to the rear left of"),
    *("behind", "to the rear right of", "to the right of", "to the front right of"),
)
_HORIZON = 1e4  # Metres: a region that reaches this far has no bound on that side.


def body_name(body: str, task: Task) -> str:
    """Such as "the bottle", or "the fast obstacle" where there are several obstacles."""
    obstacles = [name for name, thing in task.objects.items() if thing.role == "obstacle"]
    return f"the {body}" + " obstacle" * (body in obstacles and len(obstacles) > 1 and "obstacle" not in body.lower())


def place(primitive: Primitive, task: Task) -> str:
    """A noun phrase for the primitive's region."""
    region, pose = primitive.region, primitive.pose
    if pose is None:
        return f"the range where {_inequalities(region, region.signals)}"
    if pose[1] is None:
        return _in_world(region, task)
    thing = task.objects.get(pose[1])
    return _beside(region, body_name(pose[1], task), pose[1] == ROBOT or bool(thing and thing.oriented))


def _in_world(region: stl.Polytope, task: Task) -> str:
    axes, spans = "xyz"[: len(region.signals)], task.workspace.spans
    low, high = np.array([spans.get(axis, (-_HORIZON, _HORIZON)) for axis in axes]).T
    vertices, part = corners(region.normals, region.offsets, low, high), ""
    if len(vertices) and {"x", "y"} <= set(spans):
        off_centre = ((vertices.mean(axis=0) - low) / (high - low) - 0.5)[:2]
        off_centre[np.abs(off_centre) < 0.13] = 0
        small = (np.ptp(vertices, axis=0) < 0.45 * (high - low))[:2].all()
        if off_centre.any():
            part = _COMPASS[_octant(off_centre)] + " corner" * bool(small and (np.abs(off_centre) > 0.27).all())
        elif small:
            part = "middle"
    if spot := _spot(region):
        point = ", ".join(_metres(each) for each in spot[0])
        return f"the area within about {_metres(spot[1])} m of ({point})" + f" in the {part}" * bool(part)
    return f"the {part} ({_inequalities(region, axes)})" if part else f"the area where {_inequalities(region, axes)}"


def _beside(region: stl.Polytope, name: str, oriented: bool) -> str:
    """Distances from an object, each along one direction of its frame."""

    def towards(direction: np.ndarray) -> str:
        if len(direction) == 3 and abs(direction[2]) > 0.8:
            return "above" if direction[2] > 0 else "below"
        level = _SIDES[_octant(direction)] if oriented else f"{_COMPASS[_octant(direction)]} of"
        askew = abs(math.remainder(math.atan2(direction[1], direction[0]), math.pi / 4)) > 0.1
        level = f"roughly {level}" if askew else level
        slope = direction[2] if len(direction) == 3 else 0
        return f"{'up' if slope > 0 else 'down'} and {level}" if abs(slope) > 0.3 else level

    if spot := _spot(region):
        centre, radius = spot
        steps = [(each, np.sign(each) * axis) for each, axis in zip(centre, np.eye(len(centre)), strict=True)]
        parts = [f"{_metres(abs(each))} m {towards(axis)}" for each, axis in steps if abs(each) > 0.25 * radius]
        return f"the area within about {_metres(radius)} m of " + (f"the point {_of(parts, name)}" if parts else name)
    parts = []
    for normal, low, high in _slabs(region):
        if high <= 0 or (high == math.inf and low < 0):
            normal, low, high = -normal, -high, -low
        if high == math.inf:
            parts.append(f"at least {_metres(low)} m " * (low >= 0.005) + towards(normal))
        elif low == -math.inf:
            parts.append(f"no more than {_metres(high)} m {towards(normal)}")
        elif low >= 0:
            parts.append(f"{_metres(low)} to {_metres(high)} m {towards(normal)}")
        else:
            one_side = f"{_metres(-low)} m {towards(-normal).removesuffix(' of')}"
            parts.append(f"between {one_side} and {_metres(high)} m {towards(normal)}")
    return f"the area {_of(parts, name)}"


def _of(parts: list[str], name: str) -> str:
    return listing([f"{part} {'it' if index else name}" for index, part in enumerate(parts)])


def _inequalities(region: stl.Polytope, names: tuple[str, ...] | str) -> str:
    parts = []
    for normal, low, high in _slabs(region):
        terms = [(value, name) for value, name in zip(normal, names, strict=True) if value]
        total = " ".join(f"{'+' if value > 0 else '-'} {abs(value):.2g} {name}" for value, name in terms)[2:]
        total = total if len(terms) > 1 else terms[0][1]
        lower, upper = f"{low + 0.0:.7g}", f"{high + 0.0:.7g}"
        if len(terms) > 1:
            digits = max(2, *(len(f"{each:.0f}") for each in (low, high) if math.isfinite(each))) + 1
            lower, upper = f"{low + 0.0:.{digits}g}", f"{high + 0.0:.{digits}g}"
        limit = f"below {upper}" if low == -math.inf else f"above {lower}" if high == math.inf else ""
        parts.append(f"{total} is {limit or f'between {lower} and {upper}'}")
    return listing(parts)


def _slabs(region: stl.Polytope) -> list[tuple[np.ndarray, float, float]]:
    """Parallel faces taken together: a unit normal whose first entry is positive, and the bounds along it."""
    slabs: dict[tuple[float, ...], list[float]] = {}
    for normal, offset in zip(region.normals, region.offsets, strict=True):
        scale = math.copysign(math.hypot(*normal), next(filter(None, normal)))
        bounds = slabs.setdefault(tuple(each / scale for each in normal), [-math.inf, math.inf])
        bounds[scale > 0] = (min if scale > 0 else max)(bounds[scale > 0], offset / scale)
    return [(np.array(normal), low, high) for normal, (low, high) in slabs.items()]


def _spot(region: stl.Polytope) -> tuple[np.ndarray, float] | None:
    """The centre and half-width of a region that is bounded and about as wide every way."""
    edge = np.full(len(region.signals), _HORIZON)
    vertices = corners(region.normals, region.offsets, -edge, edge)
    if not len(vertices) or np.abs(vertices).max() > _HORIZON / 2:
        return None
    centre = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    room = (region.offsets - np.array(region.normals) @ centre) / np.linalg.norm(region.normals, axis=1)
    return (centre, float(room.min())) if np.linalg.norm(vertices - centre, axis=1).max() < 1.8 * room.min() else None


def _octant(direction: np.ndarray) -> int:
    return round(math.atan2(direction[1], direction[0]) / (math.pi / 4)) % 8


def _metres(value: float) -> str:
    return f"{round(float(value), 1 if abs(value) >= 0.3 else 2) + 0.0:.10g}"


def listing(parts: list[str], last: str = "and") -> str:
    """The parts with commas between them, and `last` before the last."""
    return f" {last} ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
