import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem.attempts import Robot, Task
from tandem.autonomy.command import STOP, Command, Sticks
from tandem.autonomy.mux import Mux
from tandem.autonomy.settings import MuxSettings

TASK = Task(robot=Robot(max_speed=1.0, max_acceleration=2.0, max_turn_rate=2.0))
HELD, ADVICE, DT = Sticks(deadman=True), Command(0.8, wz=0.5), 0.02


class Rig:
    def __init__(self, **settings):
        self.mux, self.t = Mux(TASK, MuxSettings(**settings)), 0.0

    def run(self, seconds=DT, sticks=HELD, advice=ADVICE, teleop=None):
        """The choice of each cycle. A source that is None is silent."""
        choices = []
        for _ in range(round(seconds / DT)):
            self.t += DT
            for take, value in ((self.mux.joy, sticks), (self.mux.advice, advice), (self.mux.teleop, teleop)):
                if value is not None:
                    take(self.t, value)
            choices.append(self.mux.step(self.t))
        return choices

    def advised(self):
        self.run(sticks=HELD._replace(advice_on=True))
        assert self.run(1.0)[-1][:2] == (ADVICE, "advice")
        return self


def test_the_sticks_drive_at_once_and_only_under_the_deadman():
    rig = Rig()
    assert rig.run(sticks=Sticks(0.5, turn=-1))[0].command == STOP
    assert rig.run(sticks=Sticks(0.5, turn=-1, deadman=True))[0].command == Command(0.5, wz=-2.0)
    assert rig.run(sticks=Sticks(0.5, turn=-1))[0].command == STOP


@pytest.mark.parametrize("source", ["joy", "teleop"])
def test_a_silent_source_stops_the_robot_is_named_and_may_return(source):
    rig, silent = Rig(), {"sticks": None}
    live = {"sticks": Sticks(0.3, deadman=True)} if source == "joy" else silent | {"teleop": Command(0.3)}
    rig.run(**live)
    after = rig.run(0.6, **silent)
    assert after[22].command == Command(0.3)
    assert all((each.command, each.missing) == (STOP, source) for each in after[25:])
    assert rig.run(**live)[0]._replace(reason="") == (Command(0.3), source, "", False, "")


def test_a_message_from_the_future_is_not_fresh():
    mux = Mux(TASK)
    mux.teleop(10.0, Command(0.3))
    mux.joy(10.0, Sticks(1.0, deadman=True))
    assert mux.step(5.0).command == STOP


@pytest.mark.parametrize(("priority", "driver"), [(10, "joy"), (20, "joy"), (30, "teleop")])
def test_the_higher_priority_drives(priority, driver):
    assert Rig(teleop_priority=priority).run(teleop=Command(0.3))[0].driver == driver


def test_advice_needs_switching_on_and_the_deadman():
    rig = Rig()
    assert rig.run(1.0)[-1].command == STOP
    rig.run(sticks=Sticks())
    rig.mux.enable(rig.t, True)
    assert rig.run(1.0, sticks=Sticks())[-1].command == STOP
    assert rig.run(1.0)[-1].command == ADVICE


def test_advice_that_waited_too_long_does_not_take_the_rider_by_surprise():
    rig = Rig(advice_patience=2)
    rig.mux.enable(rig.t, True)
    rig.run(2.1, advice=None)
    assert rig.run(1.0)[-1].command == STOP


ENDINGS = {
    "off button": lambda rig: rig.run(sticks=HELD._replace(advice_off=True)),
    "stop button": lambda rig: rig.run(sticks=HELD._replace(stop=True)),
    "firm push": lambda rig: rig.run(sticks=HELD._replace(turn=-0.6)),
    "deadman": lambda rig: rig.run(sticks=Sticks()),
    "zero from teleoperation": lambda rig: rig.run(teleop=STOP),
    "service": lambda rig: rig.mux.enable(rig.t, False) or rig.run(),
    "stop": lambda rig: rig.mux.verdict(rig.t, True, False) or rig.run(),
    "NaN": lambda rig: rig.run(advice=Command(math.nan)),
    "letting go": lambda rig: rig.mux.advice(rig.t, None) or rig.run(advice=None),
    "silent controller": lambda rig: rig.run(0.32, advice=None),
    "silent joystick": lambda rig: rig.run(0.52, sticks=None),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_advice_ends_within_a_cycle_and_stays_off_until_enabled(ending):
    rig = Rig().advised()
    ended = ENDINGS[ending](rig)[-1]
    assert ended.driver != "advice"
    assert "advice is off" in ended.reason
    rig.mux.verdict(rig.t, False, False)
    assert not any(each.advice_on for each in rig.run(2.0))
    rig.advised()


def test_a_held_on_button_does_not_undo_a_take_over_and_a_light_touch_is_none():
    rig, pressed = Rig(), HELD._replace(advice_on=True)
    assert rig.run(sticks=pressed._replace(forward=0.2))[0].driver == "advice"
    rig.run(sticks=pressed._replace(forward=0.9))
    assert rig.run(1.0, sticks=pressed)[-1].driver == "joy"


def test_advice_cannot_be_switched_on_during_a_stop():
    rig = Rig()
    rig.mux.verdict(0.0, True, False)
    assert not rig.mux.enable(0.0, True)


def test_hand_overs_keep_to_the_acceleration_limit():
    rig = Rig()
    choices = rig.run(0.1) + rig.run(1.0, sticks=HELD._replace(advice_on=True))
    choices += rig.run(1.5, sticks=HELD._replace(forward=-1.0))
    speeds = np.array([each.command.vx for each in choices])
    assert (speeds.max(), speeds[-1]) == (0.8, -1.0)
    assert np.abs(np.diff(speeds)).max() <= 2.0 * DT + 1e-9


@pytest.mark.parametrize("auto_engage", [False, True])
def test_the_alert_engages_advice_only_where_that_was_asked_for(auto_engage):
    rig, pushing = Rig(auto_engage=auto_engage), HELD._replace(forward=1.0)
    rig.run(sticks=pushing)
    rig.mux.verdict(rig.t, False, True)
    assert rig.run(0.5, sticks=pushing)[-1].driver == ("advice" if auto_engage else "joy")
    assert rig.run(sticks=pushing._replace(turn=1.0))[0].driver == "joy"


def test_the_alert_does_not_overrule_an_operator_who_took_over_in_this_attempt():
    rig = Rig(auto_engage=True).advised()
    rig.run(sticks=HELD._replace(advice_off=True))
    for rearmed in (False, True):
        rig.mux.verdict(rig.t, False, False)
        rig.mux.verdict(rig.t, False, True)
        assert rig.run()[0].advice_on == rearmed
        rig.mux.rearm()


numbers = st.floats() | st.floats(-1, 1)
commands = st.none() | st.builds(Command, numbers, numbers, numbers, numbers)
sticks = st.none() | st.builds(Sticks, *[numbers] * 4, *[st.booleans()] * 4)


@given(st.lists(st.tuples(st.sampled_from([DT, 0.2, 0.6]), sticks, commands, commands), max_size=12))
def test_whatever_comes_in_what_goes_out_is_within_limits_and_asked_for(events):
    rig, held_at, typed_at = Rig(), -1.0, -1.0
    for seconds, pad, advice, teleop in events:
        command = rig.run(seconds, pad, advice, teleop)[-1].command
        held_at = held_at if pad is None else rig.t if pad.deadman else -1.0
        typed_at = typed_at if teleop is None else rig.t
        assert abs(command.vx) <= 1 and abs(command.wz) <= 2 and command.vy == command.vz == 0
        assert command == STOP or rig.t - max(held_at, typed_at) <= 0.5
