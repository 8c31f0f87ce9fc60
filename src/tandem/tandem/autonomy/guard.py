"""The safe command nearest to the one that was asked for."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tandem.attempts import Robot
from tandem.autonomy import rollout
from tandem.autonomy.command import STOP, Command
from tandem.autonomy.rollout import Array, Records
from tandem.autonomy.settings import SafetySettings

Permits = Callable[[Array], NDArray[np.bool_]]
"""Which of some commands, shaped (n, 4), the safety formulas allow."""

# Turning on the spot touches nothing and ends no grasp, so a change of turn rate counts for less than one of speed.
TURN_COST = 0.1
HEADINGS = 16
SHARES = (1.0, 0.75, 0.5, 0.25, 0.0)
# Shares of the way from a safe candidate back to the wanted command, tried nearest first.
REFINEMENT = np.linspace(0.9, 0.0, 10)[:, None]


def schedule(robot: Robot, settings: SafetySettings) -> tuple[Array, int, int]:
    """The times of a path, and the rows at which a new command acts and at which it gives way to braking.

    Steps are short enough that the robot cannot pass through the thinnest obstacle between two of them.
    """
    step = min(0.1, max(0.01, (robot.radius + settings.margin) / (2 * robot.max_speed)))
    braking = settings.delay + settings.hold
    edges = (0.0, settings.delay, braking, settings.horizon(robot))
    counts = [math.ceil((edges[i + 1] - edges[i]) / step - 1e-9) for i in range(3)]
    pieces = [np.linspace(edges[i], edges[i + 1], counts[i], endpoint=False) for i in range(3)]
    return np.concatenate([*pieces, edges[-1:]]), counts[0], counts[0] + counts[1]


class Guard:
    """A command is safe if the robot can obey it for one cycle and still stop short of everything.

    With `evade`, it is enough that the robot could then outrun whatever moves. Call `prepare` once the first row of
    `path` holds the robot's state; nothing here depends on how often that happens.
    """

    def __init__(self, robot: Robot, settings: SafetySettings) -> None:
        self._robot, self._evade = robot, settings.evade
        self._unicycle = robot.model == "unicycle"
        self.times, acting, braking = schedule(robot, settings)
        limits = (robot.max_speed, robot.max_acceleration, robot.max_turn_rate, robot.response_time, robot.radius)
        flags = (self._unicycle, settings.evade, acting, braking)
        self.model = np.array([(*limits, settings.margin, settings.heading_error, *flags)], rollout.MODEL)[0]
        self.path = np.zeros((len(self.times), 8))
        self._floors = np.zeros((len(self.times), 0))
        self._shapes = np.zeros(0, rollout.SHAPE)
        self._late = False
        turn = math.sqrt(TURN_COST) / robot.max_turn_rate
        self._weights = np.array([1 / robot.max_speed] * 3 + [turn]) ** 2
        self._scales = np.array([(a, a, b, b if self._unicycle else 1.0) for a in SHARES for b in SHARES[::2]])
        self._swerves = self._grid()
        # A stride of 7 visits each heading, and distant ones early.
        headings, signs = np.arange(HEADINGS) * 7 * math.tau / HEADINGS, (1, -1) if self._unicycle else (1,)
        self._runs = np.array([(heading, sign * robot.max_speed) for sign in signs for heading in headings])
        self._course = np.zeros(2)

    def prepare(self, shapes: Records, sent: Command) -> None:
        """Work out what braking at once would achieve; `sent` is the command that the robot is still acting on."""
        if len(shapes) != len(self._shapes):
            self._floors = np.zeros((len(self.times), len(shapes)))
        self._shapes = shapes
        self._late = rollout.set_floors(self.model, self.times, shapes, self.path, np.array(sent), self._floors)

    def safe(self, command: Command) -> bool:
        """Whether the command keeps the robot clear of every shape."""
        return self._first_safe(np.array([command]))[1] >= 0

    def flight(self, begun: bool) -> tuple[Command, float]:
        """The command that gets farthest from what moves, and the metres beyond the margin that there are now.

        A flight that has `begun` tends to keep its course.
        """
        # An escape is counted on only if it keeps the whole margin, so that there is some to spare in flying it.
        floors = np.minimum(self._floors, self.model["margin"] / 3)
        self._course *= begun
        scene = (self.model, self.times, self._shapes, self.path, floors)
        (vx, vy, wz), room = rollout.flight(*scene, self._runs, self._course)
        return Command(vx, vy, 0.0, wz), room

    def culprit(self, command: Command) -> int:
        """The index of the shape that makes an unsafe command so."""
        index = rollout.obstruction(self.model, self.times, self._shapes, self.path, self._floors, np.array(command))
        return int(index) if index >= 0 else self.threat()

    def struck(self) -> bool:
        """Whether something that moves would run into the robot if it stopped."""
        return bool((self._floors[-1] * self._shapes["moving"]).min() < 0)

    def threat(self) -> int:
        """The index of the moving shape that would be nearest in a second, if the robot stayed where it is."""
        moving = np.flatnonzero(self._shapes["moving"])
        return int(min(moving, key=lambda each: rollout.gap(self.model, self._shapes[each], self.path, 0, 1.0)))

    def paths(self, commands: Array) -> Array:
        """The path of braking now, then for each command the two that `rollout.obstruction` tries."""
        acting, braking = self.model["acting"], self.model["braking"]
        each = np.vstack([STOP, np.repeat(commands, 2, axis=0)])
        paths = np.repeat(self.path[None], len(each), axis=0)
        paths[1::2, acting, rollout.VX : rollout.TRAVEL] = commands[:, :3]
        for path, command in zip(paths, each, strict=True):
            rollout.roll(self.model, self.times, path, command, acting, braking)
        return paths

    def held(self, command: Command) -> Array:
        """The path if the command never changes."""
        path = self.path.copy()
        rollout.roll(self.model, self.times, path, np.array(command), self.model["acting"], len(path))
        return path

    def nearest(self, wanted: Command, permits: Permits | None) -> Command:
        """The safe command nearest to an unsafe one, or failing that the one that keeps most room, or a stop."""
        target = np.array(wanted)
        commands = self._candidates(target)
        commands = commands[np.argsort((commands - target) ** 2 @ self._weights, kind="stable")]
        chosen, room = self._pick(commands, permits)
        if chosen is None:
            return STOP
        if room >= 0 and not self._late:
            nearer, room = self._pick(chosen + REFINEMENT * (target - chosen), permits)
            chosen = nearer if nearer is not None and room >= 0 else chosen
        return Command(*(chosen + 0.0).tolist())

    def _pick(self, commands: Array, permits: Permits | None) -> tuple[Array | None, float]:
        if permits:
            commands = commands[permits(commands)]
        index, room = self._first_safe(commands)
        return (commands[index] if index >= 0 else None), room

    def _first_safe(self, commands: Array) -> tuple[int, float]:
        return rollout.first_safe(self.model, self.times, self._shapes, self.path, self._floors, self._runs, commands)

    def _candidates(self, wanted: Array) -> Array:
        # When the robot is late, every slower command predicts the same braking; only zero is sure to get it.
        slower = (self._scales[self._scales[:, 0] % 1 == 0] if self._late else self._scales) * wanted
        if not self._evade:
            return slower
        swerves = np.where(np.isnan(self._swerves), wanted, self._swerves)
        if not self._unicycle:
            speed = self._robot.max_speed
            swerves[:, :3] *= speed / np.maximum(speed, np.linalg.norm(swerves[:, :3], axis=1, keepdims=True))
        return np.concatenate([slower, swerves])

    def _grid(self) -> Array:
        """Commands spread over what the robot can do. NaN stands for the wanted command's own value."""
        speed, turn, same = self._robot.max_speed, self._robot.max_turn_rate, math.nan
        if self._unicycle:
            shares = (same, -1.0, -0.5, 0.0, 0.5, 1.0)
            return np.array([(a * speed, 0.0, 0.0, b * turn) for a in shares for b in shares])
        headings = np.linspace(0, math.tau, HEADINGS, endpoint=False)
        planar = [(r * speed * math.cos(a), r * speed * math.sin(a)) for r in (1.0, 0.5) for a in headings]
        return np.array([(*each, vz, same) for each in [*planar, (same, 0.0), (0.0, same)] for vz in (same, 0.0)])
