"""Watches the scene during an attempt, and publishes the motion formula that the advice gives for it."""

from std_msgs.msg import String

from tandem.advice import read_advice
from tandem.advice.words import in_order
from tandem.autonomy.observation import Observation
from tandem.autonomy.selector import Selection, Selector
from tandem.errors import TandemError
from tandem_ros import topics
from tandem_ros.node import ERROR, LATCHED, OK, WARN, run
from tandem_ros.observer import Observer
from tandem_ros.states import AdviceFile, AdviceState, AttemptState, Latch, listen

PERIOD = 0.1
_TOO_LATE = 1.0  # seconds into a leg, as after a respawn, when the scene is no longer the one that it started with


class AdviceSelector(Observer):
    """Publishes `advice/selected`, and the same with its clock and words on `advice/state`."""

    def __init__(self) -> None:
        super().__init__("advice_selector", PERIOD)
        self._state = Latch(self, AdviceState)
        self._selected = self.publisher(String, topics.SELECTED, LATCHED)
        self._motion: str | None = None
        self._selector: Selector | None = None
        self._selection: Selection | None = None
        self._file = self._offered = self._contents = ""
        self._live = False
        self._load(self.parameter("advice", "", "An advice file; empty: wait for one on advice/file"))
        self._publish(AdviceState(file=self._file, contents=self._contents))
        listen(self, AttemptState, self.on_attempt)
        listen(self, AdviceFile, self._offer)

    def begin_leg(self) -> None:
        """Start the advice's clock, unless the selection window has passed unseen."""
        self._live = False
        if self._selector is None:
            return
        if self.now() - self.attempt.start > _TOO_LATE:
            self.report(WARN, "no advice for this leg: its start was not seen")
            return
        try:
            # Advice from a task with no legs serves for the first leg of one that has some.
            leg = "" if self.attempt.leg == self.task.leg_names[0] else self.attempt.leg
            self._selector.start(self.attempt.start, leg)
        except TandemError as error:
            self.report(WARN, f"no advice for this leg: {error}")
        else:
            self._live = True
            self.report(OK, f"advice from {self._file}")

    def cycle(self, observation: Observation) -> None:
        """Step the selection during an attempt, and take up another advice file between two."""
        if not self.attempt.running:
            self._take_offer()
        if self._selector and self._live and self.attempt.running:
            selection = self._selector.step(observation)
            if selection != self._selection:
                self._selection = selection
                self._publish(self._describe(selection))
        else:
            self._selection = None
            self._publish(AdviceState(file=self._file, contents=self._contents))

    def on_clock_jump(self) -> None:
        """The advice's clock means nothing now."""
        super().on_clock_jump()
        self._live = False

    def _describe(self, selection: Selection) -> AdviceState:
        motion = "" if selection.motion is None else str(selection.motion)
        return AdviceState(
            file=self._file, motion=motion, start=selection.start, words=selection.words, pending=selection.pending
        )

    def _offer(self, offer: AdviceFile) -> None:
        self._offered = offer.file

    def _take_offer(self) -> None:
        offered, self._offered = self._offered, ""
        try:
            self._load(offered)
        except TandemError as error:
            self.report(ERROR, str(error))

    def _load(self, file: str) -> None:
        if file:
            advice = read_advice(file)
            self._selector, self._file = Selector(advice), file
            self._contents = "\n\n".join([*in_order(advice), *advice.notes])
            self.report(OK, f"advice from {file}")

    def _publish(self, state: AdviceState) -> None:
        self._state.set(state)
        if state.motion != self._motion:
            self._motion = state.motion
            self._selected.publish(String(data=state.motion))


def main() -> None:
    """Run the node."""
    run(AdviceSelector)
