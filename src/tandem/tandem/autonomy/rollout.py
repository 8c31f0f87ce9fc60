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

NOW = np.int64(0)  # A path's first row. For a literal 0, numba would compile each callee once more.
UNSAFE = -1e9
STEERING_TIME = 0.2  # Seconds in which a run corrects its heading; any quicker, and a robot that is late would weave.
BEARING_OFF = math.pi / 4  # Radians by which a blocked flight turns at a time.
CORNER = 1.5  # Metres within which two fixed shapes make a corner.
CORNER_ROOM = 0.7  # Metres of extra room that a path must end with for each metre of depth in a corner.
COMFORT = 0.2  # Metres of room beyond which a flight gains nothing by keeping more.
SKID_COST, DISTANT = 5.0, 0.05  # How a skid into something fixed, and a cornered ending, weigh against a lack of room.

# Nothing here allocates, and counting references to the arguments would take most of the time. The kernels share one
# file because numba's cache does not notice a change to a callee in another.
kernel = njit(cache=True, _nrt=False, error_model="numpy")


@kernel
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


@kernel
def roll(model: np.record, times: Array, path: Array, command: Array, first: int, last: int) -> None:
    """Fill the path after row `first`: under `command` as far as row `last`, and braking from there."""
    for row in range(first, len(times) - 1):
        on, dt = 1.0 if row < last else 0.0, times[row + 1] - times[row]
        advance(model, path, row, on * command[0], on * command[1], on * command[2], on * command[3], dt)


@kernel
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


@kernel
def set_floors(model: np.record, times: Array, shapes: Records, path: Array, sent: Array, floors: Array) -> bool:
    """Fill `floors[row, shape]`, the gap that a command must keep: the margin, or the least that braking has kept.

    So a robot that is already too close may do whatever gains room. The path starts under the command last `sent`.
    Returns whether it is late: braking at once would use up more than half the margin to something fixed.
    """
    roll(model, times, path, sent, NOW, model.acting)
    late = False
    for index in range(len(shapes)):
        shape = shapes[index]
        start = gap(model, shape, path, NOW, 0.0)
        least = min(model.margin, start)
        for row in range(len(times)):
            least = min(least, gap(model, shape, path, row, times[row]))
            # Once standing still has been run into, no later gap can be worse. Until it stands, it must brake.
            struck = shape.moving and start > 0 > least and row > model.braking
            floors[row, index] = UNSAFE if struck else least - 1e-9
        if not shape.moving and least < min(model.margin / 2, start - 0.01):
            late = True
    return late


@kernel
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


@kernel
def _room(model: np.record, shapes: Records, path: Array, row: int, t: float) -> float:
    """The least gap to a moving shape, beyond the margin."""
    least = math.inf
    for index in range(len(shapes)):
        if shapes[index].moving:
            least = min(least, gap(model, shapes[index], path, row, t) - model.margin)
    return least


@kernel
def _fixed_room(
    model: np.record, shapes: Records, path: Array, floors: Array, row: int, east: float, north: float
) -> tuple[float, float]:
    """Move a row by an offset. Returns its least gap to a fixed shape, beyond the floor, and its depth in a corner."""
    path[row, X] += east
    path[row, Y] += north
    path[row, TRAVEL] = 0.0
    nearest = second = CORNER
    for index in range(len(shapes)):
        if not shapes[index].moving:
            each = gap(model, shapes[index], path, row, 0.0) - floors[-1, index]
            nearest, second = min(nearest, each), min(second, max(nearest, each))
    return nearest, CORNER - second


@kernel
def _steer(
    model: np.record, times: Array, shapes: Records, path: Array, floors: Array, row: int, heading: float, speed: float
) -> tuple[float, float, float, float]:
    """The vx, vy and wz that run towards a heading at a signed speed. The next row is used as scratch.

    It brakes where its stopping point would be too close to something fixed. The last value is then a heading that
    bears off to the more open side.
    """
    cos, sin, error = math.cos(heading), math.sin(heading), 0.0
    vx, vy, wz = speed * cos, speed * sin, 0.0
    if model.unicycle:
        error = (heading - path[row, YAW] + math.pi) % (2 * math.pi) - math.pi
        vx, vy = speed * max(0.0, math.cos(error)), 0.0
        wz = max(-model.turn_rate, min(model.turn_rate, error / STEERING_TIME))
    ahead = row + 1
    advance(model, path, row, vx, vy, 0.0, wz, times[model.braking])
    east, north = path[ahead, VX], path[ahead, VY]
    coasting = model.response_time + math.sqrt(east * east + north * north) / (2 * model.acceleration)
    if model.unicycle:
        east, north = east * math.cos(path[ahead, YAW]), east * math.sin(path[ahead, YAW])
    if _fixed_room(model, shapes, path, floors, ahead, coasting * east, coasting * north)[0] >= 0:
        return vx, vy, wz, heading
    if abs(error) < BEARING_OFF:
        path[ahead, X], path[ahead, Y] = path[row, X], path[row, Y]
        side = math.copysign(2 * (model.radius + model.margin), speed)
        left = _fixed_room(model, shapes, path, floors, ahead, -side * sin, side * cos)[0]
        right = _fixed_room(model, shapes, path, floors, ahead, 2 * side * sin, -2 * side * cos)[0]
        heading += BEARING_OFF if left > right else -BEARING_OFF
    return 0.0, 0.0, wz, heading


@kernel
def _run(
    model: np.record, times: Array, shapes: Records, path: Array, floors: Array, run: Array, first: int, beat: float
) -> tuple[float, float]:
    """The least room on a run (heading, speed), and how free it leaves the robot. It ends if it cannot `beat` a room.

    From the row `acting` it is a flight, which may bend at walls. From `braking` it is an escape, which is not counted
    on to. A lack of room counts for more the sooner it comes.
    """
    heading, room, total, now = run[0], math.inf, 0.0, 0.0
    for row in range(first, len(times) - 1):
        vx, vy, wz, bent = _steer(model, times, shapes, path, floors, row, heading, run[1])
        heading = bent if first == model.acting else heading
        advance(model, path, row, vx, vy, 0.0, wz, times[row + 1] - times[row])
        least = now = _room(model, shapes, path, row + 1, times[row + 1])
        total += now
        if vx == 0 and vy == 0:
            short = _fixed_room(model, shapes, path, floors, row + 1, 0.0, 0.0)[0]
            least = min(now, SKID_COST * short) if short < 0 else now
        room = min(room, least if least > 0 else least / times[row + 1])
        if room <= beat:
            return room, 0.0
    cornered = _fixed_room(model, shapes, path, floors, len(times) - 1, 0.0, 0.0)[1]
    last = now - CORNER_ROOM * cornered
    return min(room, last if last > 0 else last * DISTANT), total / len(times) + now - 2 * cornered


@kernel
def escape(
    model: np.record, times: Array, shapes: Records, path: Array, floors: Array, runs: Array, beat: float
) -> float:
    """The most room to moving shapes that the robot can keep after the command in `path`, by stopping or by a run.

    The search drops runs that cannot `beat` a given room, and ends at the first that keeps the margin.
    """
    first, end = model.braking, len(times) - 1
    before = _room(model, shapes, path, first, times[first])
    cornered = _fixed_room(model, shapes, path, floors, end, 0.0, 0.0)[1]
    best = min(before, _room(model, shapes, path, end, times[end]) - CORNER_ROOM * cornered)
    for row in range(first, end):
        best = min(best, _room(model, shapes, path, row, times[row]))
    for index in range(len(runs)):
        if best >= min(0.0, before) or before <= beat:
            break
        best = max(best, min(before, _run(model, times, shapes, path, floors, runs[index], first, max(best, beat))[0]))
    return best


@kernel
def flight(
    model: np.record, times: Array, shapes: Records, path: Array, floors: Array, runs: Array, course: Array
) -> tuple[tuple[float, float, float], float]:
    """The command of the run that keeps the margin and ends most free, and the room that there is now.

    `course` is the run being flown (at speed 0, none), and is updated. It is favoured, or the robot would dither.
    """
    best = UNSAFE
    for index in range(-1 if course[1] else 0, len(runs)):
        run = course if index < 0 else runs[index]
        room, freedom = _run(model, times, shapes, path, floors, run, model.acting, min(best, 0.0))
        if room > 0:
            score = max(0.0, 2 * CORNER + freedom) + min(room / COMFORT, 1.0) + (index < 0)
        else:
            score = room * 0.7 + 0.01 if index < 0 else room
        if score > best:
            course[0], course[1], best = run[0], run[1], score
    vx, vy, wz, course[0] = _steer(model, times, shapes, path, floors, model.acting, course[0], course[1])
    return (vx, vy, wz), _room(model, shapes, path, NOW, 0.0)


@kernel
def first_safe(
    model: np.record, times: Array, shapes: Records, path: Array, floors: Array, runs: Array, commands: Array
) -> tuple[int, float]:
    """The first of `commands` that is unobstructed and leaves room to escape, or else the one that leaves most.

    Returns its index and its room; the index is -1 if all are obstructed.
    """
    choice, best = -1, UNSAFE
    for index in range(len(commands)):
        if obstruction(model, times, shapes, path, floors, commands[index]) < 0:
            room = escape(model, times, shapes, path, floors, runs, best) if model.evade else math.inf
            if room > best:
                choice, best = index, room
            if best >= 0:
                break
    return choice, best
