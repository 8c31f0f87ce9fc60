"""A joystick, plugged in and out through SDL's own virtual device."""

import ctypes
import re
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

import pygame

from tandem.autonomy.command import Sticks
from tandem_ros.cockpit.controls import Controls, as_on_the_map
from tandem_ros.joystick import Layout


@pytest.fixture
def sdl(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    pygame.display.init()
    pygame.joystick.init()
    library = ctypes.CDLL(re.search(r"/\S*libSDL2-2\S*", Path("/proc/self/maps").read_text())[0])
    library.SDL_JoystickOpen.restype = ctypes.c_void_p
    yield library
    pygame.quit()


def test_a_joystick_is_hot_plugged_has_a_dead_zone_and_lets_go_when_unplugged(sdl):
    if pygame.joystick.get_count():
        pytest.skip("a real joystick is plugged in")
    controls = Controls(Layout(), dead_zone=0.2)

    def read():
        keys = [controls.handle(event) for event in pygame.event.get()]
        return controls.read(), [key for key in keys if key]

    assert (read(), controls.joystick) == ((Sticks(), []), "")
    index = sdl.SDL_JoystickAttachVirtual(0, 6, 11, 1)
    pad = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
    read()
    assert controls.joystick

    sdl.SDL_JoystickSetVirtualAxis(pad, 1, round(-0.6 * 32768))
    sdl.SDL_JoystickSetVirtualAxis(pad, 0, round(0.15 * 32768))
    assert read()[0] == Sticks()
    sdl.SDL_JoystickSetVirtualButton(pad, 4, 1)
    sdl.SDL_JoystickSetVirtualHat(pad, 0, 1)
    sticks, keys = read()
    assert (sticks.forward, sticks.turn, sticks.deadman, keys) == (pytest.approx(0.5, abs=1e-3), 0, True, ["Pad ↑"])

    sdl.SDL_JoystickDetachVirtual(index)
    assert (read()[0], controls.joystick) == (Sticks(), "")


def test_in_the_world_frame_up_is_north_and_right_is_east():
    assert as_on_the_map(Sticks(forward=1.0))[:2] == (0, 1)
    assert as_on_the_map(Sticks(turn=-1.0))[:2] == (1, 0)
