"""The simulated operator, who stands in for the paper's demonstrators."""

import math
from collections import deque

from tandem.autonomy.command import Sticks
from tandem.autonomy.observation import Observation, Pose
from tandem_sim.game import Game, generator

NOISE_PERIOD = 0.1
HAND_OVER = 0.3
"""Seconds for which it holds the advice button with its hands off, waiting to see whether advice takes the controls."""
SETTLING = 1.0
"""A holonomic robot is flown at the speed that would cover the distance left in this many seconds, at most."""


class Operator:
    """Plays attempt `index` of `seed` from poses alone, at whatever rate it is stepped. Its numbers are `Habits`.

    In each leg it goes `straight` for the goal, or first to a random point, until it is within `arrive` of it or has
    lost `patience`. It sees objects `delay` late, and its aim has correlated `noise`. If `assisted`, it hands over to
    advice at the start of each leg, takes the controls back when in reach, and makes no detour of its own.
    """

    def __init__(self, game: Game, seed: int = 0, index: int = 0, assisted: bool = False) -> None:
        self._rules, self._habits, self._limits = game.rules(), game.settings.operator, game.task.robot
        self._assisted = assisted
        self._choices = generator(seed, index, "detours")
        self._tremor = generator(seed, index, "aim")
        self._error = self._habits.noise * self._tremor.standard_normal()
        self._history: deque[Observation] = deque()
        self._leg: str | None = None
        self._leg_start = self._error_time = 0.0
        self.detour: Pose | None = None

    def step(self, observation: Observation, leg: str = "", advising: bool = False) -> Sticks:
        """The joystick now. `advising` says that advice drives, or is about to."""
        if leg != self._leg:
            self._begin(observation, leg)
        seen, elapsed = self._see(observation), observation.t - self._leg_start + 1e-9
        self._tremble(observation.t)
        if self._assisted and elapsed < HAND_OVER:
            return Sticks(deadman=True, advice_on=True)
        if self.detour and (
            elapsed >= self._habits.patience or math.dist(seen.robot[:2], self.detour[:2]) < self._habits.arrive
        ):
            self.detour = None
        if not self.detour and self._rules.in_reach(seen, leg):
            return Sticks(deadman=True, advice_off=self._assisted, grasp=True)
        if advising:
            return Sticks(deadman=True)
        return self._drive(seen, self.detour or self._rules.goal(seen, leg))

    def _begin(self, observation: Observation, leg: str) -> None:
        self._leg, self._leg_start, self._error_time = leg, observation.t, observation.t
        straight = self._choices.random() < self._habits.straight
        self.detour = None if straight or self._assisted else self._rules.anywhere(self._choices, z=observation.robot.z)

    def _see(self, observation: Observation) -> Observation:
        history, then = self._history, observation.t - self._habits.delay + 1e-9
        history.append(observation)
        while len(history) > 1 and history[1].t <= then:
            history.popleft()
        return Observation(observation.t, observation.robot, history[0].objects)

    def _tremble(self, t: float) -> None:
        noise, kept = self._habits.noise, self._habits.correlation
        while t - self._error_time >= NOISE_PERIOD - 1e-9:
            self._error_time += NOISE_PERIOD
            self._error = kept * self._error + math.sqrt(1 - kept * kept) * noise * self._tremor.standard_normal()

    def _drive(self, seen: Observation, goal: Pose) -> Sticks:
        robot, habits, limits = seen.robot, self._habits, self._limits
        distance = math.hypot(goal.x - robot.x, goal.y - robot.y)
        aim = self._aim(seen, goal, distance) + self._error
        if limits.model == "unicycle":
            error = math.remainder(aim - robot.yaw, math.tau)
            push = min(1.0, math.sqrt(habits.braking * distance) / limits.max_speed) * max(0.0, math.cos(error))
            return Sticks(push, 0.0, 0.0, max(-1.0, min(1.0, habits.turn_gain * error / limits.max_turn_rate)), True)
        climb = goal.z - robot.z
        scale = 1 / max(SETTLING * limits.max_speed, math.hypot(distance, climb))
        return Sticks(distance * scale * math.cos(aim), distance * scale * math.sin(aim), climb * scale, 0.0, True)

    def _aim(self, seen: Observation, goal: Pose, distance: float) -> float:
        """The bearing of e + sum of w (2 n - o) over the hazards that lie ahead and no farther than the goal.

        e and o are the unit vectors to the goal and the hazard, n is the normal of o on e's side, and
        w = max(0, 1 - gap / range), where the gap is the distance left before contact.
        """
        robot, habits, rules = seen.robot, self._habits, self._rules
        x, y = ex, ey = (goal.x - robot.x) / (distance or 1.0), (goal.y - robot.y) / (distance or 1.0)
        hazards = [(seen.objects[name][:2], contact, habits.obstacle_range) for name, contact in rules.obstacles]
        hazards += [(position, contact, habits.post_range) for position, contact in rules.posts]
        for (hazard_x, hazard_y), contact, within in hazards:
            ox, oy = hazard_x - robot.x, hazard_y - robot.y
            away = math.hypot(ox, oy)
            weight = 1 - (away - contact) / within
            if weight > 0 and ox * ex + oy * ey > 0 and away <= distance + contact:
                ox, oy = ox / away, oy / away
                nx, ny = (-oy, ox) if ox * ey - oy * ex >= 0 else (oy, -ox)
                x, y = x + weight * (2 * nx - ox), y + weight * (2 * ny - oy)
        return math.atan2(y, x)
