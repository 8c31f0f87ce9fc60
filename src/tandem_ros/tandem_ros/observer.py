"""A node that works in cycles on the observed scene, in step with the attempt's clock and with a simulator."""

import math

from std_msgs.msg import Header

from tandem.attempts import ROBOT
from tandem.autonomy.observation import Observation, Pose
from tandem_ros import topics
from tandem_ros.inputs import load_task
from tandem_ros.messages import to_stamp
from tandem_ros.node import LATCHED, TandemNode
from tandem_ros.pacing import ROUNDING
from tandem_ros.poses import PoseFeed
from tandem_ros.states import AttemptState


class Observer(TandemNode):
    """Calls `cycle` at the robot's first pose in each `period`, counted from the start of the leg.

    Under simulated time it then tells the simulator how far the clock may run: to the next cycle, and `slack` beyond.
    """

    def __init__(self, name: str, period: float, slack: float = 0.0) -> None:
        super().__init__(name)
        self.task = load_task(self)
        self.poses = PoseFeed(self, self.task, self._on_pose)
        self.attempt = AttemptState()
        self._period, self._slack = period, slack
        self._due = self._granted = -math.inf
        simulated = self.get_parameter("use_sim_time").value
        self._progress = self.publisher(Header, topics.PROGRESS, LATCHED) if simulated else None

    def cycle(self, observation: Observation) -> None:
        """Do one cycle's work."""

    def on_attempt(self, attempt: AttemptState) -> None:
        """Take in the attempt's state. A leg that has just begun gets its first cycle at once."""
        begun = attempt.running and (attempt.id, attempt.leg) != (self.attempt.id, self.attempt.leg)
        self.attempt = attempt
        if begun:
            self.begin_leg()
            self._cycle_at(max(attempt.start, self.now()))

    def begin_leg(self) -> None:
        """Prepare for `self.attempt.leg`."""

    def horizon(self) -> float:
        """The simulated time up to which this node can keep up; -inf while it is not ready."""
        return self._due + self._slack

    def grant_time(self) -> None:
        """Tell the simulator if the horizon has moved."""
        until = self.horizon()
        if self._progress and math.isfinite(until) and until != self._granted:
            self._granted = until
            self._progress.publish(Header(stamp=to_stamp(until), frame_id=self.get_name()))

    def on_clock_jump(self) -> None:
        """Poses and cycles were timed by the old clock."""
        self._due = -math.inf
        self.poses.clear()

    def _on_pose(self, t: float, name: str, _: Pose) -> None:
        if name == ROBOT and t + ROUNDING >= self._due:
            self._cycle_at(t)

    def _cycle_at(self, t: float) -> None:
        observation = self.poses.observation(t)
        if observation is not None:
            cycles = math.floor((t - self.attempt.start + ROUNDING) / self._period) + 1
            self._due = self.attempt.start + cycles * self._period
            self.cycle(observation)
            self.grant_time()
