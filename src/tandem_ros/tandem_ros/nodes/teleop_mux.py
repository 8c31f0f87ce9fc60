"""`joy`, `cmd_vel_teleop` and `cmd_vel_advice` in; `cmd_vel_shared` out."""

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from tandem.autonomy.command import STOP
from tandem.autonomy.mux import Mux
from tandem.autonomy.settings import MuxSettings
from tandem_ros import topics
from tandem_ros.driving import MuxState, SafetyState
from tandem_ros.inputs import load_settings, load_task
from tandem_ros.joystick import Layout
from tandem_ros.messages import from_twist, to_twist_stamped
from tandem_ros.mismatches import Mismatches
from tandem_ros.node import EVERY, LATCHED, LATEST, OK, WARN, TandemNode, run, waiting
from tandem_ros.poses import STALE
from tandem_ros.states import AdviceState, AttemptState, listen

_SOURCES = {"joy": topics.JOY, "teleop": topics.TELEOP}


class TeleopMux(TandemNode):
    """Runs a cycle on each command that arrives, and on a timer when none does."""

    def __init__(self) -> None:
        super().__init__("teleop_mux", hang_timeout=3.0)
        self._task, self._settings = load_task(self), load_settings(self, MuxSettings())
        self._layout = Layout.declared(self)
        self._mux = Mux(self._task, self._settings)
        self._state: MuxState | None = None
        self._verdict: SafetyState | None = None
        self._verdict_time, self._selected = 0.0, False
        self._shared = self.publisher(TwistStamped, topics.SHARED)
        self._states = self.publisher(DiagnosticStatus, topics.MUX_STATE, LATCHED)
        self._estop = self.publisher(Bool, topics.ESTOP)
        self._joys = self.subscribe(Joy, topics.JOY, self._on_joy, EVERY)
        # A key press is one message, and a best-effort subscription alone can lose a new publisher's first.
        for qos in (LATEST, QoSProfile(depth=1)):
            self.subscribe(Twist, topics.TELEOP, self._on_teleop, qos)
        self.subscribe(TwistStamped, topics.ADVICE, self._on_advice)
        self._verdicts = self.subscribe(DiagnosticStatus, topics.SAFETY_STATE, self._on_verdict, EVERY)
        listen(self, AttemptState, lambda _: self._mux.rearm())
        listen(self, AdviceState, self._on_selection)
        self.service(SetBool, topics.ENABLE_ADVICE, self._enable)
        self._mismatches = Mismatches(self)
        rate = self.parameter("rate", 30.0, "Least rate of this node's commands, in Hz", 10, 200)
        self._timer = self.every(1 / rate, self._cycle)

    def on_clock_jump(self) -> None:
        self._mux, self._verdict = Mux(self._task, self._settings), None

    def close(self) -> None:
        self._shared.publish(to_twist_stamped(STOP, self.now()))

    def _on_joy(self, first: Joy) -> None:
        t = self.now()
        for message in (first, *waiting(self._joys)):
            sticks = self._layout.sticks(message)
            if sticks.stop:
                self._estop.publish(Bool(data=True))
            self._mux.joy(t, sticks)
        self._cycle()

    def _on_teleop(self, message: Twist) -> None:
        t = self.now()
        self._mux.teleop(t, from_twist(message))
        self._cycle()

    def _on_advice(self, message: TwistStamped) -> None:
        t = self.now()
        self._mux.advice(t, from_twist(message.twist))
        if self._mux.advice_on:
            self._cycle()

    def _on_verdict(self, message: DiagnosticStatus) -> None:
        self._verdict_time = t = self.now()
        self._verdict = SafetyState.read(message)
        self._mux.verdict(t, self._verdict.stopped, self._verdict.alert and self._selected)

    def _on_selection(self, advice: AdviceState) -> None:
        self._selected = bool(advice.motion)

    def _enable(self, request: SetBool.Request) -> tuple[bool, str]:
        t = self.now()
        on = self._mux.enable(t, request.data)
        self._cycle()
        if on != request.data:
            return False, f"advice stays off during a stop: {self._verdict and self._verdict.reason}"
        return True, "advice is on, and drives while the deadman is held" if on else "advice is off"

    def _cycle(self) -> None:
        for message in waiting(self._verdicts):
            self._on_verdict(message)
        t = self.now()
        if self._verdict and t - self._verdict_time > STALE:
            self._verdict = SafetyState("stopped", "the safety monitor is silent", False)
            self._mux.verdict(t, True, False)
        choice = self._mux.step(t)
        state = MuxState(choice.driver, choice.reason, choice.advice_on)
        if state != self._state:
            self._state = state
            self._states.publish(state.message())
        self._shared.publish(to_twist_stamped(choice.command, t))
        self._timer.reset()
        lost = f" ({self.resolve_topic_name(_SOURCES[choice.missing])})" if choice.missing else ""
        level = WARN if lost or "not finite" in choice.reason else OK
        self._mismatches.report(level, choice.reason + lost, driver=choice.driver, advice_on=choice.advice_on)


def main() -> None:
    """The executable."""
    run(TeleopMux)
