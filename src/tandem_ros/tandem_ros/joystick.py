"""Which axis and button of a `Joy` message does what. The defaults are an Xbox pad under ROS's `joy_node`."""

from dataclasses import dataclass, fields
from typing import Self

from sensor_msgs.msg import Joy

from tandem.autonomy.command import Sticks
from tandem_ros.messages import to_stamp
from tandem_ros.node import TandemNode

_AXES, _BUTTONS = 8, 11


@dataclass(frozen=True)
class Layout:
    """Indices into `Joy.axes` and `Joy.buttons`; -1 leaves a function out. Left and up are positive."""

    axis_forward: int = 1
    axis_turn: int = 0
    axis_left: int = 3
    axis_up: int = 4
    button_deadman: int = 4
    button_advice_on: int = 0
    button_advice_off: int = 2
    button_stop: int = 1
    button_grasp: int = 3

    @classmethod
    def declared(cls, node: TandemNode) -> Self:
        """The layout that the node's parameters give."""
        indices = {}
        for field in fields(cls):
            kind, function = field.name.split("_", 1)
            description = f"Index of the joystick {kind} for '{function}'; -1: none"
            indices[field.name] = node.parameter(field.name, getattr(cls, field.name), description, -1, 63)
        return cls(**indices)

    def sticks(self, joy: Joy) -> Sticks:
        """What a message says. An axis or button that the device lacks is at rest."""
        axes, buttons = joy.axes, joy.buttons
        return Sticks._make(
            [axes[index] if 0 <= index < len(axes) else 0.0 for index in self._axes]
            + [0 <= index < len(buttons) and buttons[index] > 0 for index in self._buttons]
        )

    def joy(self, sticks: Sticks, t: float = 0.0) -> Joy:
        """The message that a pad in this state would send at time `t`."""
        axes = dict(zip(self._axes, sticks[:4], strict=True))
        buttons = dict(zip(self._buttons, sticks[4:], strict=True))
        message = Joy(
            axes=[float(axes.get(index, 0.0)) for index in range(max(_AXES, max(axes) + 1))],
            buttons=[int(buttons.get(index, 0)) for index in range(max(_BUTTONS, max(buttons) + 1))],
        )
        message.header.stamp = to_stamp(t)
        return message

    @property
    def _axes(self) -> tuple[int, ...]:
        return self.axis_forward, self.axis_left, self.axis_up, self.axis_turn

    @property
    def _buttons(self) -> tuple[int, ...]:
        return self.button_deadman, self.button_advice_on, self.button_advice_off, self.button_stop, self.button_grasp
