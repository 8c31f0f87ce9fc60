"""Publishes zeros on `cmd_vel` while the safety monitor is silent, and nothing otherwise."""

import time

from diagnostic_msgs.msg import DiagnosticStatus

from tandem_ros import topics
from tandem_ros.drive import FAILSAFES, Drive
from tandem_ros.lifetime import is_respawn
from tandem_ros.node import ERROR, OK, WARN, TandemNode, run, waiting

_PERIOD = 0.04


class Watchdog(TandemNode):
    """Counts real time, since a monitor can die while simulated time stands still."""

    def __init__(self) -> None:
        super().__init__("watchdog", hang_timeout=3.0)
        self._timeout = self.parameter("timeout", 0.18, "Seconds of the monitor's silence before zeros go out", 0.1, 2)
        ticket = self.parameter("ticket", "", "A file that exists only at the first start; set by the launcher")
        # At the first start nothing has been commanded yet. After a respawn the robot may be moving.
        self._heard = time.monotonic() if is_respawn(ticket) else None
        self._halt: str | None = None
        self._drive = Drive(self)
        self._heartbeats = self.subscribe(DiagnosticStatus, topics.SAFETY_STATE, self._on_heartbeat)
        self._alarm = self.every(self._timeout, self._on_silence)
        self._zeros = self.every(_PERIOD, self._cover)
        self._zeros.cancel()
        self.report(WARN, "waiting for the safety monitor to start")

    def close(self) -> None:
        # The monitor may have died a moment ago, too recently for the alarm.
        if self._halt or self._drive.preset.on_pose_loss != "autopilot":
            self._drive.leave(self._halt or "stop")

    def _on_heartbeat(self, _: DiagnosticStatus) -> None:
        self._heard, self._halt = time.monotonic(), None
        self._alarm.reset()
        self._zeros.cancel()
        self.report(OK, "the safety monitor is alive")

    def _on_silence(self) -> None:
        self._alarm.cancel()
        if queued := list(waiting(self._heartbeats)):
            self._on_heartbeat(queued[-1])
        elif self._heard is not None:
            self._zeros.reset()
            self._cover()

    def _cover(self) -> None:
        preset = self._drive.preset
        long = self._heard is not None and time.monotonic() - self._heard > preset.pose_loss_after
        self._halt = preset.on_pose_loss if long else "stop"
        self._drive.halt(self._halt, self.now())
        heartbeat = self.resolve_topic_name(topics.SAFETY_STATE)
        self.report(ERROR, f"the safety monitor is silent ({heartbeat}); {FAILSAFES[self._halt]}")


def main() -> None:
    """The executable."""
    run(Watchdog)
