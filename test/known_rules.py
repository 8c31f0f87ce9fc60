"""Attempts whose labels come from a known rule, in a warehouse that is nothing like the games."""

import numpy as np

from tandem.attempts import Attempt

NORTH, SOUTH, MIDDLE = np.array([14.0, 10.0]), np.array([14.0, 2.0]), np.array([10.0, 6.0])


def _near(t, path, point, radius, start, end):
    return np.linalg.norm(path - point, axis=1)[(t >= start) & (t <= end)] < radius


# Each rule takes the times, the robot's path and the forklift's start.
RULES = {
    "door": lambda t, path, _: _near(t, path, NORTH, 2.0, 3, 9).any(),
    "either_door": lambda t, path, _: any(_near(t, path, door, 2.0, 3, 9).any() for door in (NORTH, SOUTH)),
    "by_scene": lambda t, path, lift: _near(t, path, NORTH if lift[1] < 6 else SOUTH, 2.0, 3, 9).any(),
    "slanted": lambda t, path, lift: _near(t, path, NORTH if lift[0] + lift[1] < 16 else SOUTH, 2.0, 3, 9).any(),
    "hazard": lambda t, path, _: not _near(t, path, MIDDLE, 1.5, 0, 30).any(),
    "late": lambda t, path, _: path[-1, 0] > 12,
    "two_steps": lambda t, path, _: _near(t, path, NORTH, 2.0, 3, 9).any() and path[-1, 0] < 12,
    "follow": lambda t, path, lift: np.linalg.norm(path[-1] - lift) < 6,
}


def warehouse(rule, count, seed, ragged=False, doors_only=False):
    """A robot drives from the west wall by way of a door or a random point. `ragged` mixes rates and lengths."""
    random, attempts = np.random.default_rng(seed), []
    for index in range(count):
        rate, end = (random.choice([4, 10, 25]), random.uniform(20, 30)) if ragged else (5, 30)
        t = np.arange(int(end * rate) + 1) / rate
        t[1:] += random.uniform(-0.2, 0.2, len(t) - 1) / rate * ragged
        lift, wander, rest = random.uniform((1, 1), (19, 11), (3, 2))
        via = (NORTH, SOUTH, wander)[random.integers(2 if doors_only else 3)] + random.normal(0, 0.4, 2)
        knots = np.array([random.normal((1, 6), 0.2), via, via, rest, rest])
        arrival = random.uniform(5, 7)
        path = np.c_[tuple(np.interp(t, [0, arrival, arrival + 3, 19, 30], each) for each in knots.T)]
        path += random.normal(0, 0.03, path.shape)
        signals = {"robot.x": path[:, 0], "robot.y": path[:, 1]}
        signals |= {"forklift.x": lift[0] + 0.02 * t, "forklift.y": np.full(len(t), lift[1])}
        attempts.append(Attempt(str(index), t, signals, 1 if RULES[rule](t, path, lift) else -1))
    return attempts
