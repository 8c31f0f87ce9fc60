"""Plans to satisfy the selected advice, and streams the plan's commands on `cmd_vel_advice`."""

import math
import sys
from concurrent.futures import Future, ThreadPoolExecutor

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Path

from tandem import stl
from tandem.attempts import Task
from tandem.autonomy.command import STOP
from tandem.autonomy.controller import Controller, Preference, warm
from tandem.autonomy.loop import REPLAN_PERIOD
from tandem.autonomy.observation import Observation, Pose
from tandem.autonomy.settings import SafetySettings
from tandem.errors import TandemError
from tandem_ros import topics
from tandem_ros.inputs import load_settings
from tandem_ros.messages import to_pose_stamped, to_stamp, to_twist_stamped
from tandem_ros.node import LATCHED, OK, WARN, run
from tandem_ros.observer import Observer
from tandem_ros.pacing import ROUNDING
from tandem_ros.states import AdviceState, AttemptState, ControllerState, Latch, listen

PERIOD = 0.05
_SLACK = 0.06  # simulated seconds by which a cycle or a solve may be late before a simulator waits for it
_FIRST_PLAN = 1.0  # seconds for which the robot is held still while new advice is being planned


class MpcController(Observer):
    """A worker thread solves, and a timer publishes from the last plan, so a slow solve never delays a command.

    It plans whether or not advice is switched on, so that a person can see the plan before handing over.
    """

    def __init__(self) -> None:
        super().__init__("mpc_controller", PERIOD, _SLACK)
        self._preference = _preference(
            self.parameter("weights", "", "A weights file; empty: no preferences"), self.task
        )
        # A simulator's clock waits for a solve, so there a busy computer need not cut one short.
        usual = 10.0 if self.get_parameter("use_sim_time").value else 0.15
        self._deadline = self.parameter("solve_deadline", usual, "Real seconds that one solve may take", 0.001, 60)
        self._safety = load_settings(self, SafetySettings())
        warm()
        # The timer needs the interpreter back from the solver in less than Python's usual 5 ms.
        sys.setswitchinterval(0.001)
        self._controller = Controller(self.task, self._preference, self._deadline, self._safety)
        self._worker = ThreadPoolExecutor(1, "solver")
        self._solve: Future[object] | None = None
        self._solve_began = self._changed = -math.inf
        self._advice, self._solved_for, self._planned_for = AdviceState(), "", ""
        self._failure = ""
        self._commands = self.publisher(TwistStamped, topics.ADVICE)
        self._plans = self.publisher(Path, topics.PLAN, LATCHED)
        self._state, self._shown = Latch(self, ControllerState), False
        listen(self, AttemptState, self.on_attempt)
        listen(self, AdviceState, self._on_advice)
        self.every(PERIOD, self._stream)

    def cycle(self, observation: Observation) -> None:
        """Take in the scene, and start a solve if one is due."""
        self._controller.observe(observation)
        self._replan(observation.t)

    def horizon(self) -> float:
        """A simulator waits for a solve too, so that the plans do not depend on how busy the computer is."""
        return min(super().horizon(), self._solve_began + 2 * _SLACK if self._solve else math.inf)

    def on_clock_jump(self) -> None:
        """The plan and the observed speeds belong to the old clock."""
        super().on_clock_jump()
        self._controller, self._advice = (
            Controller(self.task, self._preference, self._deadline, self._safety),
            AdviceState(),
        )
        self._solve_began = -math.inf

    def close(self) -> None:
        """Start no further solve."""
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _on_advice(self, advice: AdviceState) -> None:
        now = self.now()
        try:
            self._controller.follow(stl.parse(advice.motion) if advice.motion else None, advice.start)
            self._failure = ""
        except TandemError as error:
            self._controller.follow(None, advice.start)
            self._failure = str(error)
        self._advice, self._changed = advice, now
        self._replan(now)

    def _replan(self, t: float) -> None:
        motion = self._advice.motion
        due = motion != self._planned_for or t - self._solve_began + ROUNDING >= REPLAN_PERIOD
        if motion and due and not self._solve and not self.poses.problem(t):
            self._solve_began, self._solved_for = t, motion
            self._solve = self._worker.submit(self._controller.replan, t)

    def _stream(self) -> None:
        t = self.now()
        if self._solve and self._solve.done():
            self._collect(self._solve, t)
        advice, problem = self._advice, self._failure or self.poses.problem(t)
        command = self._controller.command(t) if advice.motion and not problem else None
        awaited = advice.motion not in ("", self._planned_for) and t - self._changed < _FIRST_PLAN
        if command is None and not problem and (advice.pending or awaited):
            # The next decision is moments away, so the controls are kept rather than handed back and forth.
            command = STOP
        if command is not None:
            self._commands.publish(to_twist_stamped(command, t))
        if not advice.motion:
            self._planned_for = ""
            self._publish_plan([], t)
        self._describe(problem)
        self.grant_time()

    def _collect(self, solve: Future[object], t: float) -> None:
        self._solve, self._planned_for = None, self._solved_for
        error = solve.exception()
        # With nothing to follow a solve cannot fail, and must not clear the reason why the advice was refused.
        if error or self._controller.status != "idle":
            self._failure = f"the solve failed: {error}" if error else ""
        self._publish_plan([] if error else [Pose(*point) for point in self._controller.path], t)

    def _publish_plan(self, poses: list[Pose], t: float) -> None:
        if poses or self._shown:
            self._shown = bool(poses)
            plan = Path(poses=[to_pose_stamped(pose, t, self.poses.frame) for pose in poses])
            plan.header.stamp, plan.header.frame_id = to_stamp(t), self.poses.frame
            self._plans.publish(plan)

    def _describe(self, problem: str) -> None:
        status, reason = str(self._controller.status), self._controller.reason
        if not self._advice.motion:
            status, reason = "idle", "no advice is selected"
        elif problem:
            status, reason = "failed", problem
        self._state.set(ControllerState(status=status, reason=reason))
        self.report(WARN if status in ("infeasible", "failed") else OK, f"{status}: {reason}" if reason else status)


def _preference(weights: str, task: Task) -> Preference | None:
    if not weights:
        return None
    from tandem.autonomy import preference
    from tandem.preferences import read_weights

    return preference.Preference(read_weights(weights), task)


def main() -> None:
    """Run the node."""
    run(MpcController)
