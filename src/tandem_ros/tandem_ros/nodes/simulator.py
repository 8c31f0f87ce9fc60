"""Plays a game's world and referees it. It publishes `/clock` and the poses, and obeys `cmd_vel`."""

import math
import time
from functools import partial
from typing import Any

from geometry_msgs.msg import TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger

from tandem.attempts import ROBOT
from tandem.autonomy.command import STOP
from tandem_ros import topics
from tandem_ros.hand import HandControl
from tandem_ros.messages import from_stamp, from_twist
from tandem_ros.node import OK, WARN, TandemNode, run
from tandem_ros.pacing import Pacer
from tandem_ros.sensors import Sensors
from tandem_ros.shapes import Polygon, from_hex
from tandem_ros.states import AttemptState, Deal, GameState, Latch, listen
from tandem_sim.game import load_game
from tandem_sim.match import PHYSICS, Match
from tandem_sim.viewer import Viewer

STEP = 0.02
"""The simulated seconds that every world's control period divides."""
RATE = 30
"""Poses a simulated second, each at a whole number of steps. Every message costs every node processor time."""
SETTLING = 1.0
"""Simulated seconds for which a new scene stands still, so that no node takes the change of scene for a speed."""
_COMMAND_LIFE = 0.5  # simulated seconds; a real base has such a timeout too
_STREAM_LAG = 0.1  # simulated seconds by which the mux and the monitor may be behind
_CATCH_UP = 0.2  # real seconds of delay that are made up for; more than that is simply slow motion
_REPEAT = 0.1  # real seconds between repeats of the poses while the clock is held
_STANDING = 0.4  # real seconds without a step; the monitor takes 0.5 for a pause
_GRANTS = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Simulator(TandemNode):
    """Sets up what `game/deal` asks for, plays it once an attempt starts, and labels the attempt when it ends."""

    def __init__(self) -> None:
        super().__init__("simulator")
        self._game = load_game(self.parameter("task", "fetch", "A game's name or file"))
        self._physics = self.parameter("physics", "pybullet", "The world", choices=PHYSICS)
        names = self.parameter("wait_for", "", "Nodes that the clock waits for, with commas between")
        self._patience = self.parameter("patience", 15.0, "Real seconds to wait for a silent node", 0.1, 600.0)
        self._pacer = Pacer(filter(None, names.split(",")), self._patience)
        self._frames, self._settled = RATE, math.inf  # A stamp of 0 would mean "not stamped".
        self._due = self._sent = self._stepped = time.monotonic()
        self._command, self._commanded = STOP, -math.inf
        self._attempt, self._played = AttemptState(), ""
        self._call: tuple[Any, float] | None = None
        self._sensors, self._latch = Sensors(self, self._game.task), Latch(self, GameState)
        self._hand = HandControl(self)
        self._viewer = Viewer(self._game) if self.parameter("view_3d", False, "Also open a 3D window") else None
        self._finish = self.create_client(SetBool, topics.FINISH_ATTEMPT)
        self._next_leg = self.create_client(Trigger, topics.NEXT_LEG)
        self._match, self._state = self._set_up(Deal(serial=0, seed=0, scene=0))
        self.subscribe(TwistStamped, topics.CMD_VEL, self._on_command)
        self.subscribe(TwistStamped, topics.SHARED, partial(self._on_stream, "teleop_mux"))
        self.subscribe(Header, topics.PROGRESS, lambda it: self._grant(it.frame_id, from_stamp(it.stamp)), _GRANTS)
        listen(self, Deal, self._on_deal)
        listen(self, AttemptState, self._on_attempt)
        self.every(0.5 / RATE, self._tick)

    @property
    def t(self) -> float:
        """The simulated time, which never goes back."""
        return _time_of(self._frames)

    def close(self) -> None:
        """Release the world, and close its window."""
        if self._viewer:
            self._viewer.close()
        self._match.close()

    def _set_up(self, deal: Deal) -> tuple[Match, GameState]:
        game, match = self._game, Match(self._game, deal.seed, deal.scene, self._physics)
        markings = [each for each in match.scenery if each.kind in ("region", "gate")]
        self._settled = self.t + SETTLING
        self._sensors.publish_fixed(self.t, match)
        return match, GameState(
            deal=deal,
            leg=match.leg,
            has_hand=self._physics == "pybullet" and game.task.robot.model == "unicycle",
            colours={name: from_hex(game.colour(name)) for name in (ROBOT, *game.task.objects)},
            markings=tuple(Polygon("scene", from_hex(it.colour), 0.3, corners=it.polygon) for it in markings),
        )

    def _on_deal(self, deal: Deal) -> None:
        self._match.close()
        self._match, self._state = self._set_up(deal)

    def _on_attempt(self, attempt: AttemptState) -> None:
        self._attempt = attempt

    def _on_command(self, message: TwistStamped) -> None:
        # While the clock stands the monitor turns to zeros, which must not brake a robot that is only being waited for.
        if time.monotonic() - self._stepped < _STANDING:
            self._command, self._commanded = from_twist(message.twist), self.t
        self._on_stream("safety_monitor", message)

    def _on_stream(self, name: str, message: TwistStamped) -> None:
        if stamp := from_stamp(message.header.stamp):
            self._grant(name, stamp + _STREAM_LAG)

    def _grant(self, name: str, until: float) -> None:
        self._pacer.grant(name, until, time.monotonic())

    def _tick(self) -> None:
        wall = time.monotonic()
        if wall < self._due:
            return
        if self._awaits_recorder(wall) or self._pacer.holds(self.t, wall):
            if wall - self._sent < _REPEAT:
                return
        else:
            self._due = max(self._due + 1 / RATE, wall - _CATCH_UP)
            self._step(wall)
        self._sent = wall
        self._sensors.publish(self.t, self._match)
        self._referee(wall)
        self._latch.set(self._state)

    def _step(self, wall: float) -> None:
        absent, phase = self._pacer.absent(wall), self._state.phase
        self.report(*((WARN, f"not heard from: {', '.join(absent)}") if absent else (OK, phase)))
        if phase in ("settling", "ready"):
            if absent or not self._finish.service_is_ready():
                self._settled = self.t + SETTLING
            phase = "ready" if self.t >= self._settled else "settling"
            if phase == "ready" and self._attempt.running and self._attempt.id != self._played:
                phase, self._played = "playing", self._attempt.id
        if phase == "playing":
            dt = round(_time_of(self._frames + 1) - self.t, 6)
            self._hand.step(self.t, self._match if self._state.has_hand else None)
            self._match.step(self._command if self.t - self._commanded < _COMMAND_LIFE else STOP, dt)
        self._frames, self._stepped = self._frames + 1, wall
        if self._viewer:
            self._viewer.show(self._match)
        self._update(phase=phase, waiting_for=absent, work=round(self._match.progress, 1))

    def _referee(self, wall: float) -> None:
        match, state = self._match, self._state
        if match.outcome and not state.outcome:
            self._call = self._finish.call_async(SetBool.Request(data=match.outcome == "success")), wall
            self._update(outcome=match.outcome)
        elif match.leg != state.leg:
            self._call = self._next_leg.call_async(Trigger.Request()), wall
            self._update(leg=match.leg)

    def _awaits_recorder(self, wall: float) -> bool:
        """The clock stands at the end of a leg until the recorder has marked it."""
        if self._call is None:
            return False
        future, asked = self._call
        if not future.done() and wall - asked < self._patience:
            return True
        self._call = None
        if self._state.outcome:
            self._update(
                phase="over", file=future.result().message if future.done() and future.result().success else ""
            )
        return False

    def _update(self, **changes: object) -> None:
        self._state = self._state.model_copy(update=changes)


def _time_of(frame: int) -> float:
    return round(frame / RATE / STEP) * STEP


def main() -> None:
    """Run the node."""
    run(Simulator)
