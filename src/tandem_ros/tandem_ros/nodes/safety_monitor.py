"""`cmd_vel_shared`, poses and `estop` in; `cmd_vel` out. The last node before the robot."""

import math
import time

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger

from tandem import stl
from tandem.attempts import ROBOT
from tandem.autonomy.command import STOP, Command
from tandem.autonomy.observation import Pose
from tandem.autonomy.safety import SafetyMonitor, warm
from tandem.autonomy.settings import SafetySettings
from tandem.autonomy.tracker import Tracker
from tandem.errors import TandemError
from tandem_ros import topics
from tandem_ros.drive import FAILSAFES, Drive, for_driver
from tandem_ros.driving import MuxState, SafetyState
from tandem_ros.inputs import load_settings, load_task
from tandem_ros.lifetime import is_respawn
from tandem_ros.messages import from_twist
from tandem_ros.mismatches import Mismatches
from tandem_ros.node import ERROR, EVERY, LATCHED, OK, RELIABLE, WARN, TandemNode, run, waiting
from tandem_ros.poses import STALE, PoseFeed
from tandem_ros.states import AdviceState, AttemptState, listen


class SafetyNode(TandemNode):
    """Runs a cycle on each command from the mux, and on a timer when none comes."""

    def __init__(self) -> None:
        super().__init__("safety_monitor", hang_timeout=3.0)
        self._task, self._settings = load_task(self), load_settings(self, SafetySettings())
        warm()
        self._monitor, self._tracker = SafetyMonitor(self._task, self._settings), Tracker()
        self._mux_timeout = self.parameter(
            "mux_timeout", 0.25, "Seconds of silence after which the mux is lost", 0.05, 2
        )
        self._stall_latches = self.parameter("latch_after_stall", True, "Latch the stop if this node stalls for 0.5 s")
        self._latched = ""
        if is_respawn(self.parameter("ticket", "", "A file that exists only at the first start; set by the launcher")):
            self._latch("the safety monitor was restarted")
        self._command, self._command_time = STOP, -math.inf
        self._clock_reading = self._listening_since = self.now()
        self._clock_moved = time.monotonic()
        self._cycled = math.inf
        self._halt, self._attended = "stop", False
        self._drive = Drive(self)
        self._states = self.publisher(DiagnosticStatus, topics.SAFETY_STATE)
        self._poses = PoseFeed(self, self._task, self._on_pose)
        # The executor serves subscriptions in this order, so a command is judged knowing who gave it.
        self.subscribe(DiagnosticStatus, topics.MUX_STATE, self._on_mux, LATCHED)
        self._commands = self.subscribe(TwistStamped, topics.SHARED, self._on_command)
        # No one QoS hears every kind of publisher without loss, and a stop must never be missed.
        for qos in (RELIABLE, EVERY, LATCHED):
            self.subscribe(Bool, topics.ESTOP, self._on_estop, qos)
        listen(self, AttemptState, self._on_attempt)
        listen(self, AdviceState, self._on_advice)
        self.service(Trigger, topics.RESET_ESTOP, self._reset)
        if self._drive.preset.vehicle == "drone":
            self.service(SetBool, topics.LANDING, self._landing)
        self._mismatches = Mismatches(self)
        rate = self.parameter("rate", 25.0, "Least rate of this node's commands, in Hz", 10, 200)
        self._timer = self.every(1 / rate, self._on_timer)

    def on_clock_jump(self) -> None:
        self._monitor, self._tracker = SafetyMonitor(self._task, self._settings), Tracker()
        self._command_time, self._listening_since = -math.inf, self.now()
        self._poses.clear(self._listening_since)
        if self._latched:
            self._monitor.estop()

    def close(self) -> None:
        # Nothing will watch a drone from now on, so one that lands by topic is told to.
        self._drive.leave("land" if self._drive.preset.on_pose_loss == "land" else self._halt)

    def _on_pose(self, t: float, name: str, pose: Pose) -> None:
        self._monitor.observe(t, name, pose)
        if name == ROBOT and self._drive.preset.sticks:
            self._tracker.update(t, name, pose)

    def _on_command(self, message: TwistStamped) -> None:
        self._command_time = self.now()
        self._command = from_twist(message.twist)
        self._cycle()

    def _on_timer(self) -> None:
        if queued := list(waiting(self._commands)):
            self._on_command(queued[-1])
        else:
            self._cycle()

    def _on_mux(self, message: DiagnosticStatus) -> None:
        self._attended = MuxState.read(message).driver != "nobody"

    def _on_attempt(self, attempt: AttemptState) -> None:
        if attempt.running and attempt.start == attempt.began:
            self._monitor.start(attempt.began)

    def _on_advice(self, advice: AdviceState) -> None:
        try:
            self._monitor.follow(stl.parse(advice.motion) if advice.motion else None, advice.start)
        except TandemError as error:
            # Advice only raises the alert, so no fault in it may take the monitor down.
            self._monitor.follow(None, advice.start)
            self.log_writer.submit(self.get_logger().warning, f"no alert for this advice: {error}")

    def _on_estop(self, message: Bool) -> None:
        if message.data and not self._latched:
            self._latch(f"true on {self.resolve_topic_name(topics.ESTOP)}")
            self._cycle()

    def _latch(self, cause: str) -> None:
        self._latched = self._latched or f"emergency stop ({cause}); {topics.RESET_ESTOP} releases it"
        self._monitor.estop()

    def _reset(self, _: Trigger.Request) -> tuple[bool, str]:
        was_latched, self._latched = self._latched, ""
        self._monitor.reset()
        return True, "released" if was_latched else "the stop was not latched"

    def _landing(self, request: SetBool.Request) -> tuple[bool, str]:
        self._monitor.landing(request.data)
        return True, "the geofence's floor is open" if request.data else "the geofence's floor is closed"

    def _cycle(self) -> None:
        t, real = self.now(), time.monotonic()
        self.fuse.wind(self.hang_timeout)
        if self._stall_latches and real - self._cycled > STALE:
            self._latch("the safety monitor stalled")
        self._cycled = real
        if t != self._clock_reading:
            self._clock_reading, self._clock_moved = t, real
        command, state = self._judge(t, paused=real - self._clock_moved > STALE)
        state = self._act(t, command, state)
        self._states.publish(state.message())
        self._timer.reset()
        level = ERROR if state.stopped else OK if state.state == "clear" and not state.alert else WARN
        self._mismatches.report(level, state.reason or state.state, state=state.state, alert=state.alert)

    def _judge(self, t: float, paused: bool) -> tuple[Command, SafetyState]:
        if paused and not self._latched:
            return STOP, SafetyState("paused", "simulated time stands still (/clock)", False)
        conflict = self._poses.frame_conflict(t)
        heard = t - self._command_time <= self._mux_timeout
        verdict = self._monitor.step(t, self._command if heard and not conflict else None, self._attended)
        if self._latched:
            return STOP, SafetyState("estop", self._latched, False)
        fault = conflict or (verdict.missing and self._poses.missing(verdict.missing))
        if fault or not heard:
            return STOP, SafetyState("stopped", fault or f"{self.resolve_topic_name(topics.SHARED)} is silent", False)
        return verdict.command, SafetyState(verdict.state, verdict.reason, verdict.alert)

    def _act(self, t: float, command: Command, state: SafetyState) -> SafetyState:
        """Publish the command, or halt as the preset says. Returns the state, with what a drone was told."""
        preset, pose = self._drive.preset, self._poses.pose(ROBOT)
        blind = min(self._poses.age(ROBOT, t), t - self._listening_since) > preset.pose_loss_after
        self._halt = preset.on_pose_loss if blind else preset.on_estop if self._latched else "stop"
        if self._halt == "stop" and pose:
            velocity = self._tracker.velocity(ROBOT) if preset.sticks else (0.0, 0.0, 0.0)
            self._drive.send(for_driver(command, preset, self._task.robot, pose.yaw, velocity), t)
        else:
            self._drive.halt(self._halt, t)
        return state if self._halt == "stop" else state._replace(reason=f"{state.reason}; {FAILSAFES[self._halt]}")


def main() -> None:
    """The executable."""
    run(SafetyNode)
