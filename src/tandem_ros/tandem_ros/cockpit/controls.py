"""The keyboard and a joystick, as one set of sticks."""

import math
from array import array

import pygame
from sensor_msgs.msg import Joy

from tandem.autonomy.command import Sticks
from tandem_ros.cockpit.panel import Keys
from tandem_ros.joystick import Layout

# Driving keys are physical positions, so WASD is the same cluster under any layout.
_FORWARD = (pygame.KSCAN_UP, pygame.KSCAN_W), (pygame.KSCAN_DOWN, pygame.KSCAN_S)
_TURN = (pygame.KSCAN_LEFT, pygame.KSCAN_A), (pygame.KSCAN_RIGHT, pygame.KSCAN_D)
_UP = (pygame.KSCAN_PAGEUP, pygame.KSCAN_E), (pygame.KSCAN_PAGEDOWN, pygame.KSCAN_Q)
_DEADMAN = {pygame.KSCAN_LSHIFT, pygame.KSCAN_RSHIFT}
_BUTTONS = {"F": "advice_on", "T": "advice_off", "Space": "stop"}
_KEY_NAMES = {"return": "Enter", "enter": "Enter", "escape": "Esc"}
HAT = {(0, 1): "Pad ↑", (0, -1): "Pad ↓", (-1, 0): "Pad ←", (1, 0): "Pad →"}
"""The names of a joystick's hat directions, which answer a question's first, second, third and fourth choice."""


class Controls:
    """Follows pygame's events. The first joystick that is plugged in drives while its own deadman is held."""

    def __init__(self, layout: Layout, dead_zone: float) -> None:
        self._layout, self._dead_zone = layout, dead_zone
        self._held: set[int] = set()
        self._struck: set[str] = set()
        self._tapped: set[int] = set()
        self._joysticks: dict[int, pygame.joystick.JoystickType] = {}

    @property
    def joystick(self) -> str:
        """The name of the joystick in use; empty if there is none."""
        return next((each.get_name() or "joystick" for each in self._joysticks.values()), "")

    def handle(self, event: pygame.event.Event) -> str:
        """Take in an event, and return the name of the key or hat direction that it presses, if any."""
        if event.type == pygame.KEYDOWN:
            name = pygame.key.name(event.key)
            name = _KEY_NAMES.get(name, name.capitalize())
            self._held.add(event.scancode)
            self._struck.add(name)
            return name
        if event.type == pygame.KEYUP:
            self._held.discard(event.scancode)
        elif event.type == pygame.WINDOWFOCUSLOST:
            # The key-up events will go to another window.
            self._held.clear()
        elif event.type == pygame.JOYDEVICEADDED and event.device_index < pygame.joystick.get_count():
            joystick = pygame.joystick.Joystick(event.device_index)
            self._joysticks[joystick.get_instance_id()] = joystick
        elif event.type == pygame.JOYDEVICEREMOVED:
            self._joysticks.pop(event.instance_id, None)
        elif event.type == pygame.JOYBUTTONDOWN:
            self._tapped.add(event.button)
        elif event.type == pygame.JOYHATMOTION:
            return HAT.get(event.value, "")
        return ""

    def read(self) -> Sticks:
        """The sticks now. A button that went down and up since the last reading counts as pressed."""
        pad = self._read_joystick()
        forward, turn, up = (float(self._any(plus) - self._any(minus)) for plus, minus in (_FORWARD, _TURN, _UP))
        keys = pad._replace(forward=forward, left=0.0, up=up, turn=turn, deadman=bool(self._held & _DEADMAN))
        sticks = pad if pad.deadman else keys
        struck = {_BUTTONS[name]: True for name in self._struck & _BUTTONS.keys()}
        self._struck.clear()
        self._tapped.clear()
        return sticks._replace(**struck)

    def legend(self, world_frame: bool, lift: bool) -> Keys:
        """The controls, from the deadman to the stop. With a joystick, its buttons follow the keys."""
        pad = self._layout

        def named(key: str, button: int) -> str:
            return f"{key} / btn {button}" if self._joysticks and button >= 0 else key

        return [
            (named("Shift", pad.button_deadman), "hold it, or nothing moves"),
            ("↑↓←→ / WASD", "move as on the map" if world_frame else "drive and turn"),
            *([("E / Q", "up and down")] if lift else []),
            (named("F", pad.button_advice_on), "follow the advice"),
            (named("T", pad.button_advice_off), "take over (or just drive)"),
            (named("Space", pad.button_stop), "emergency stop; C clears it"),
        ]

    def _any(self, keys: tuple[int, ...]) -> bool:
        return not self._held.isdisjoint(keys)

    def _read_joystick(self) -> Sticks:
        for pad in self._joysticks.values():
            # SDL counts right and down as positive; ROS's joy_node, whose layout this is, counts left and up.
            axes = [-without_dead_zone(pad.get_axis(k), self._dead_zone) for k in range(pad.get_numaxes())]
            taps = self._tapped - {self._layout.button_deadman}
            buttons = [pad.get_button(k) or k in taps for k in range(pad.get_numbuttons())]
            return self._layout.sticks(Joy(axes=array("f", axes), buttons=array("i", buttons)))
        return Sticks()


def without_dead_zone(value: float, dead_zone: float) -> float:
    """Zero within the dead zone, and from there evenly up to 1, so that slow speeds can still be asked for."""
    return math.copysign(max(0.0, abs(value) - dead_zone) / (1 - dead_zone), value)


def as_on_the_map(sticks: Sticks) -> Sticks:
    """For motion in the world frame: the stick that drives and turns a base moves right along x, and up along y."""
    return sticks._replace(forward=-sticks.turn, left=sticks.forward, turn=sticks.left)
