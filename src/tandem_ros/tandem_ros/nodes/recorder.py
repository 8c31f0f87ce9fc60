"""Keeps the task's clock, and records each attempt in a file that `tandem learn` reads."""

from pathlib import Path
from typing import Any

from std_srvs.srv import SetBool, Trigger

from tandem.attempts import FAILURE, SUCCESS
from tandem.autonomy.observation import Observation
from tandem.errors import TandemError
from tandem_ros import topics
from tandem_ros.node import ERROR, OK, WARN, run
from tandem_ros.observer import Observer
from tandem_ros.recording import Archive, Recording
from tandem_ros.states import AttemptState, Latch

PERIOD = 0.1
_NOT_RUNNING = (False, f"no attempt is being recorded; call {topics.START_ATTEMPT} first")


class Recorder(Observer):
    """Serves `attempt/start`, `attempt/next_leg` and `attempt/finish`, whose answer is the file's path."""

    def __init__(self) -> None:
        super().__init__("recorder", PERIOD)
        self._archive = Archive(Path(self.parameter("folder", "attempts", "Where attempts are kept, a file each")))
        self._recording: Recording | None = None
        self._trouble = ""
        # Nothing is published before the first call, so a respawn does not end the attempt that others are following.
        self._state = Latch(self, AttemptState)
        self.service(Trigger, topics.START_ATTEMPT, self._start)
        self.service(Trigger, topics.NEXT_LEG, self._next_leg)
        self.service(SetBool, topics.FINISH_ATTEMPT, self._finish)
        self.every(1.0, self._check)

    def cycle(self, observation: Observation) -> None:
        """Add a sample."""
        if self._recording:
            self._recording.observe(observation)

    def on_clock_jump(self) -> None:
        """What follows is no part of the same attempt."""
        super().on_clock_jump()
        self._end(None)

    def close(self) -> None:
        """Keep the open attempt, with no label."""
        self._end(None)
        self._flush()
        if self._trouble:
            self.get_logger().error(f"{len(self._archive.waiting)} attempts are lost: {self._trouble}")

    def _start(self, _: Any) -> tuple[bool, str]:
        now = self.now()
        if self._recording:
            return False, f"an attempt is already running; call {topics.FINISH_ATTEMPT} first"
        self._recording = Recording(self.task, now)
        self._announce_leg(self._recording)
        problem = self.poses.problem(now)
        return True, f"started, but there is nothing to record while {problem}" if problem else "started"

    def _next_leg(self, _: Any) -> tuple[bool, str]:
        now = self._sample_now()
        if not self._recording:
            return _NOT_RUNNING
        try:
            self._recording.next_leg(now)
        except TandemError as error:
            return False, str(error)
        self._announce_leg(self._recording)
        return True, self._recording.leg

    def _finish(self, request: Any) -> tuple[bool, str]:
        now = self._sample_now()
        if not self._recording:
            self._announce(running=False)
            return _NOT_RUNNING
        self._announce(finished=self.attempt.finished + 1, successes=self.attempt.successes + request.data)
        files = self._end(SUCCESS if request.data else FAILURE)
        if not files:
            return False, f"nothing was recorded: {self.poses.problem(now)}"
        return (False, self._trouble) if files[0] in self._archive.waiting else (True, str(files[0]))

    def _sample_now(self) -> float:
        """The last instant shows how a leg ended, so it is kept even between two cycles."""
        now = self.now()
        if observation := self.poses.observation(now):
            self.cycle(observation)
        return now

    def _end(self, label: int | None) -> list[Path]:
        recording, self._recording = self._recording, None
        if recording is None:
            return []
        files = self._archive.add(recording.legs(label))
        self._announce(running=False, end=self.now())
        self._flush()
        if label is None and files and not self._trouble:
            self.get_logger().info(f"the open attempt is kept, with no label, in {files[-1]}")
        return files

    def _announce_leg(self, now: Recording) -> None:
        self._announce(id=now.id, running=True, leg=now.leg, began=now.began, start=now.start)

    def _announce(self, **changes: object) -> None:
        attempt = self.attempt.model_copy(update=changes)
        self._state.set(attempt)
        self.on_attempt(attempt)

    def _flush(self) -> None:
        try:
            self._archive.flush()
            self._trouble = ""
        except TandemError as error:
            self._trouble = f"{error}; it is held in memory, and tried again every second"

    def _check(self) -> None:
        self._flush()
        if self._trouble:
            self.report(ERROR, self._trouble)
        elif self._recording and (problem := self.poses.problem(self.now())):
            self.report(WARN, f"the recording has a gap: {problem}")
        else:
            self.report(OK, "recording" if self._recording else "idle", folder=self._archive.folder)


def main() -> None:
    """Run the node."""
    run(Recorder)
