"""The simulated operator, who sees the poses and acts through `joy` as a person would."""

import math

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import Joy

from tandem.autonomy.command import Sticks
from tandem.autonomy.observation import Observation
from tandem_ros import topics
from tandem_ros.driving import MuxState
from tandem_ros.joystick import Layout
from tandem_ros.node import LATCHED, run
from tandem_ros.observer import Observer
from tandem_ros.states import AdviceState, AttemptState, ControllerState, Deal, listen
from tandem_sim.game import load_game
from tandem_sim.operator import Operator
from tandem_sim.simulation import PERIOD


class OperatorNode(Observer):
    """Plays each attempt as `tandem simulate` would play that scene. It hands over if the selector has advice."""

    def __init__(self) -> None:
        super().__init__("operator", PERIOD)
        self._game = load_game(self.get_parameter("task").value)
        self._layout = Layout.declared(self)
        self._joy = self.publisher(Joy, topics.JOY)
        self._deal: Deal | None = None
        self._advice: AdviceState | None = None
        self._mux = MuxState("nobody", "", False)
        self._controller = ControllerState()
        self._operator: Operator | None = None
        self.subscribe(DiagnosticStatus, topics.MUX_STATE, self._on_mux, LATCHED)
        listen(self, Deal, self._on_deal)
        listen(self, AdviceState, self._on_advice)
        listen(self, ControllerState, lambda state: setattr(self, "_controller", state))
        listen(self, AttemptState, self.on_attempt)

    def cycle(self, observation: Observation) -> None:
        """Move the sticks; between attempts the hands are off."""
        sticks = Sticks()
        if not self.attempt.running:
            self._operator = None
        elif self._deal and self._advice:
            if self._operator is None:
                self._operator = Operator(self._game, self._deal.seed, self._deal.scene, bool(self._advice.file))
            # The first command crosses three nodes, and on a busy computer may come after the operator's patience ends.
            coming = bool(self._advice.motion) and self._controller.status in ("idle", "following")
            advising = self._mux.advice_on and (self._mux.driver == "advice" or self._advice.pending or coming)
            sticks = self._operator.step(observation, self.attempt.leg, advising)
        self._joy.publish(self._layout.joy(sticks, observation.t))

    def horizon(self) -> float:
        """It is not ready until the mux listens, and it knows the scene and whether there is advice."""
        return super().horizon() if self._deal and self._advice and self._joy.get_subscription_count() else -math.inf

    def _on_mux(self, message: DiagnosticStatus) -> None:
        self._mux = MuxState.read(message)

    def _on_deal(self, deal: Deal) -> None:
        self._deal = deal

    def _on_advice(self, advice: AdviceState) -> None:
        self._advice = advice


def main() -> None:
    """Run the node."""
    run(OperatorNode)
