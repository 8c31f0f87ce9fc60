"""Kernels that predict the robot under a command, and measure how close it comes to everything else.

A path has one row for each time of the schedule: x, y, z, yaw, three velocities and the distance travelled. The
velocities are in the frame of the commands, so a unicycle has only the first. A command is vx, vy, vz, wz.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[np.float64]
Records = NDArray[np.void]

X, Y, Z, YAW, VX, VY, VZ, TRAVEL = range(8)
MODEL = np.dtype(
    [(name, "f8") for name in ("speed", "acceleration", "turn_rate", "response_time", "radius", "margin", "drift")]
    + [("unicycle", "i8"), ("evade", "i8"), ("acting", "i8"), ("braking", "i8")]
)
"""The robot's limits, and the rows of a path at which a new command starts `acting` and gives way to `braking`."""

SHAPE = np.dtype(
    [(name, "f8") for name in ("x", "y", "z", "cos", "sin", "vx", "vy", "growth", "hx", "hy", "hz", "radius", "moving")]
)
"""A box of half-sizes hx, hy, hz, rounded by a radius. It moves at vx, vy, and its radius grows at `growth` m/s."""

ESCAPE_HEADINGS = 16
UNSAFE = -1e9
# Seconds in which a run's heading is corrected; any quicker and a robot that reacts late would weave.
STEERING_TIME = 0.2
# Metres of final room that a flight gives up for each metre more at its closest.
CAUTION = 5.0


@njit(cache=True)
def advance(model: np.record, path: Array, row: int, vx: float, vy: float, vz: float, wz: float, dt: float) -> None:
    """Fill the next row: the velocity nears the command with the robot's lag, within its acceleration limit."""
    dx, dy, dz = vx - path[row, VX], vy - path[row, VY], vz - path[row, VZ]
    change = math.sqrt(dx * dx + dy * dy + dz * dz)
    share = 1.0 - math.exp(-dt / model.response_time) if model.response_time > 0 else 1.0
    if share * change > model.acceleration * dt:
        share = model.acceleration * dt / change
    path[row + 1, VX] = path[row, VX] + share * dx
    path[row + 1, VY] = path[row, VY] + share * dy
    path[row + 1, VZ] = path[row, VZ] + share * dz
    east, north = (path[row, VX] + share * dx / 2) * dt, (path[row, VY] + share * dy / 2) * dt
    travel = 0.0
    if model.unicycle:
        heading, travel = path[row, YAW] + wz * dt / 2, abs(east)
        east, north = east * math.cos(heading), east * math.sin(heading)
    path[row + 1, X] = path[row, X] + east
    path[row + 1, Y] = path[row, Y] + north
    path[row + 1, Z] = path[row, Z] + (path[row, VZ] + share * dz / 2) * dt
    path[row + 1, YAW] = path[row, YAW] + wz * dt
    path[row + 1, TRAVEL] = path[row, TRAVEL] + travel


@njit(cache=True)
def roll(model: np.record, times: Array, path: Array, command: Array, first: int, last: int) -> None:
    """Fill the path after row `first`: under `command` as far as row `last`, and braking from there."""
    for row in range(first, len(times) - 1):
        on, dt = 1.0 if row < last else 0.0, times[row + 1] - times[row]
        advance(model, path, row, on * command[0], on * command[1], on * command[2], on * command[3], dt)


@njit(cache=True)
def gap(model: np.record, shape: np.record, path: Array, row: int, t: float) -> float:
    """The signed distance from the robot's body to a shape at time `t`, less what a wrong heading could cost."""
    east, north = path[row, X] - shape.x - shape.vx * t, path[row, Y] - shape.y - shape.vy * t
    dx = abs(shape.cos * east + shape.sin * north) - shape.hx
    dy = abs(shape.cos * north - shape.sin * east) - shape.hy
    dz = abs(path[row, Z] - shape.z) - shape.hz
    distance = max(dx, dy, dz)
    if distance > 0:
        distance = math.sqrt(max(dx, 0.0) ** 2 + max(dy, 0.0) ** 2 + max(dz, 0.0) ** 2)
    distance -= shape.radius + model.radius
    return distance - shape.growth * t if shape.moving else distance - model.drift * path[row, TRAVEL]


@njit(cache=True)
def set_floors(model: np.record, times: Array, shapes: Records, path: Array, sent: Array, floors: Array) -> bool:
    """Fill `floors[row, shape]`, the gap that a command must keep: the margin, or the least that braking has kept.

    So a robot that is already too close may do whatever gains room. The path starts under the command last `sent`.
    Returns whether it is late: braking at once would use up more than half the margin to something fixed.
    """
    roll(model, times, path, sent, 0, model.acting)
    late = False
    for index in range(len(shapes)):
        shape = shapes[index]
        start = gap(model, shape, path, 0, 0.0)
        least = min(model.margin, start)
        for row in range(len(times)):
            least = min(least, gap(model, shape, path, row, times[row]))
            # Once standing still has been run into, no later gap can be worse than it.
            struck = shape.moving and start > 0 > least
            floors[row, index] = UNSAFE if struck else least - 1e-9
        if not shape.moving and least < min(model.margin / 2, start - 0.01):
            late = True
    return late


@njit(cache=True)
def obstruction(model: np.record, times: Array, shapes: Records, path: Array, floors: Array, command: Array) -> int:
    """The first shape that the robot comes too close to if it obeys `command` and then brakes, or -1.

    It is tried twice: as a robot that takes up the command at once, since a driver may not limit acceleration, and
    as modelled. The second is left in `path`. With `evade`, moving shapes are left to `escape`.
    """
    row = model.acting
    vx, vy, vz = path[row, VX], path[row, VY], path[row, VZ]
    found = -1
    for at_once in (True, False):
        path[row, VX] = command[0] if at_once else vx
        path[row, VY] = command[1] if at_once else vy
        path[row, VZ] = command[2] if at_once else vz
        roll(model, times, path, command, row, model.braking)
        for index in range(len(shapes)):
            if found < 0 and not (model.evade and shapes[index].moving):
                for later in range(row + 1, len(times)):
                    if gap(model, shapes[index], path, later, times[later]) < floors[later, index]:
                        found = index
    return found


@njit(cache=True)
def _room(model: np.record, shapes: Records, path: Array, row: int, t: float) -> float:
    """The least gap to a moving shape, beyond the margin."""
    least = math.inf
    for index in range(len(shapes)):
        if shapes[index].moving:
            least = min(least, gap(model, shapes[index], path, row, t) - model.margin)
    return least


@njit(cache=True)
def _fixed_room(model: np.record, shapes: Records, path: Array, row: int, floors: Array) -> float:
    """The least gap to a fixed shape, beyond the gap that must be kept."""
    least = math.inf
    for index in range(len(shapes)):
        if not shapes[index].moving:
            least = min(least, gap(model, shapes[index], path, row, 0.0) - floors[-1, index])
    return least


@njit(cache=True)
def _run_command(
    model: np.record, times: Array, shapes: Records, path: Array, floors: Array, row: int, run: int
) -> tuple[float, float, float]:
    """The vx, vy and wz of a run: full speed towards one heading, and for a unicycle forwards or backwards.

    It brakes whenever its stopping point would be too close to something fixed. The next row is used as scratch.
    """
    # A stride of 7 visits every heading, and distant ones early.
    heading = run * 7 * 2 * math.pi / ESCAPE_HEADINGS
    speed = model.speed if run < ESCAPE_HEADINGS else -model.speed
    if model.unicycle:
        error = (heading - path[row, YAW] + math.pi) % (2 * math.pi) - math.pi
        vx, vy = speed * max(0.0, math.cos(error)), 0.0
        wz = max(-model.turn_rate, min(model.turn_rate, error / STEERING_TIME))
    else:
        vx, vy, wz = speed * math.cos(heading), speed * math.sin(heading), 0.0
    ahead = row + 1
    advance(model, path, row, vx, vy, 0.0, wz, times[model.braking])
    east, north = path[ahead, VX], path[ahead, VY]
    coasting = model.response_time + math.sqrt(east * east + north * north) / (2 * model.acceleration)
    if model.unicycle:
        east, north = east * math.cos(path[ahead, YAW]), east * math.sin(path[ahead, YAW])
    path[ahead, X] += coasting * east
    path[ahead, Y] += coasting * north
    path[ahead, TRAVEL] = 0.0
    return (vx, vy, wz) if _fixed_room(model, shapes, path, ahead, floors) >= 0 else (0.0, 0.0, wz)


@njit(cache=True)
def _run(
    model: np.record, times: Array, shapes: Records, path: Array, floors: Array, first: int, run: int, beat: float
) -> float:
    """The least room on one run from row `first`, given up once it cannot `beat` a given room."""
    room = math.inf
    for row in range(first, len(times) - 1):
        vx, vy, wz = _run_command(model, times, shapes, path, floors, row, run)
        advance(model, path, row, vx, vy, 0.0, wz, times[row + 1] - times[row])
        path[row + 1, TRAVEL] = 0.0
        room = min(room, _room(model, shapes, path, row + 1, times[row + 1]))
        short = _fixed_room(model, shapes, path, row + 1, floors) if vx == vy == 0 else 0.0
        if short < 0:
            room = min(room, short)
        if room <= beat:
            break
    return room


@njit(cache=True)
def escape(model: np.record, times: Array, shapes: Records, path: Array, floors: Array, beat: float) -> float:
    """The most room to moving shapes that the robot can keep after the command in `path`, by stopping or running.

    The search drops runs that cannot `beat` a given room, and ends at the first that keeps the margin.
    """
    first = model.braking
    before = best = _room(model, shapes, path, first, times[first])
    for row in range(first, len(times)):
        best = min(best, _room(model, shapes, path, row, times[row]))
    for run in range(ESCAPE_HEADINGS * (2 if model.unicycle else 1)):
        if best >= min(0.0, before) or before <= beat:
            break
        best = max(best, min(before, _run(model, times, shapes, path, floors, first, run, max(best, beat))))
    return best


@njit(cache=True)
def flight(
    model: np.record, times: Array, shapes: Records, path: Array, floors: Array
) -> tuple[tuple[float, float, float], float]:
    """The command of the run that keeps the margin and ends with most room, and the room that there is now."""
    first, end = model.acting, len(times) - 1
    choice, best = 0, UNSAFE
    for run in range(ESCAPE_HEADINGS * (2 if model.unicycle else 1)):
        room = _run(model, times, shapes, path, floors, first, run, min(best, 0.0))
        if room > 0:
            room = _room(model, shapes, path, end, times[end]) + CAUTION * min(room, 0.2)
        if room > best:
            choice, best = run, room
    return _run_command(model, times, shapes, path, floors, first, choice), _room(model, shapes, path, 0, 0.0)


@njit(cache=True)
def first_safe(
    model: np.record, times: Array, shapes: Records, path: Array, floors: Array, commands: Array
) -> tuple[int, float]:
    """The first of `commands` that is unobstructed and leaves room to escape, or else the one that leaves most.

    Returns its index and its room; the index is -1 if all are obstructed.
    """
    choice, best = -1, UNSAFE
    for index in range(len(commands)):
        if obstruction(model, times, shapes, path, floors, commands[index]) < 0:
            room = escape(model, times, shapes, path, floors, best) if model.evade else math.inf
            if room > best:
                choice, best = index, room
            if best >= 0:
                break
    return choice, best
