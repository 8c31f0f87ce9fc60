"""Who is driving and why, as the mux and the safety monitor publish it, each in a `DiagnosticStatus`."""

from typing import NamedTuple, Self

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue


class MuxState(NamedTuple):
    """On `mux/state`, latched, at every change. `driver` is nobody, joy, teleop or advice."""

    driver: str
    reason: str
    advice_on: bool

    def message(self) -> DiagnosticStatus:
        """The state as a message."""
        return _message(self.driver, self.reason, "advice_on", self.advice_on)

    @classmethod
    def read(cls, message: DiagnosticStatus) -> Self:
        """The state in a message."""
        return cls(message.name, message.message, _flag(message))


class SafetyState(NamedTuple):
    """On `safety/state`, every cycle, so that it is also the monitor's heartbeat.

    `state` is clear, slowing, swerving, paused (simulated time stands still), stopped (data is missing) or estop.
    """

    state: str
    reason: str
    alert: bool

    @property
    def stopped(self) -> bool:
        """Whether this is a fault or an emergency stop, either of which switches advice off."""
        return self.state in ("stopped", "estop")

    def message(self) -> DiagnosticStatus:
        """The state as a message."""
        return _message(self.state, self.reason, "alert", self.alert)

    @classmethod
    def read(cls, message: DiagnosticStatus) -> Self:
        """The state in a message."""
        return cls(message.name, message.message, _flag(message))


def _message(name: str, reason: str, key: str, flag: bool) -> DiagnosticStatus:
    return DiagnosticStatus(name=name, message=reason, values=[KeyValue(key=key, value=str(bool(flag)))])


def _flag(message: DiagnosticStatus) -> bool:
    return any(pair.value == "True" for pair in message.values)
