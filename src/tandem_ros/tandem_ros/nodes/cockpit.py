"""A window on the graph. It knows the world only through topics, so it serves a real robot as it does a game."""

import time
from collections import deque
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger

from tandem.autonomy.command import Command, Sticks
from tandem_ros import topics
from tandem_ros.cockpit import wording
from tandem_ros.cockpit.controls import HAT, Controls, as_on_the_map
from tandem_ros.cockpit.panel import Keys, Notice, Readout
from tandem_ros.cockpit.window import Window
from tandem_ros.driving import MuxState, SafetyState
from tandem_ros.hand import HAND_SPEED
from tandem_ros.joystick import Layout
from tandem_ros.messages import to_twist_stamped
from tandem_ros.node import LATCHED, OK, run
from tandem_ros.observer import Observer
from tandem_ros.poses import STALE
from tandem_ros.states import Answer, AttemptState, ControllerState, Latch, Prompt, listen
from tandem_ros.watch import Watch

FRAME_RATE = 30


class Cockpit(Observer):
    """Publishes `joy` at every frame, unless it is only there to watch. Its emergency stop always works."""

    def __init__(self) -> None:
        super().__init__("cockpit", period=0.1, slack=0.15)
        self._device = self.parameter(
            "operator", "keyboard", "Who drives; with none it only watches", choices=("keyboard", "joystick", "none")
        )
        self._person = self._device != "none"
        self._layout = Layout.declared(self)
        self._controls = Controls(self._layout, self.parameter("dead_zone", 0.1, "Share of a stick's travel", 0, 0.9))
        self._window = Window(f"Tandem: {self.task.name}")
        self._watch = Watch(self, self.task, self.poses)
        self._mux: MuxState | None = None
        self._safety: tuple[SafetyState, float] | None = None
        self._controller, self._news, self._hand = ControllerState(), "", False
        self._prompt: Prompt | None = None
        self._frames: deque[float] = deque(maxlen=2 * FRAME_RATE)
        self._joy = self.publisher(Joy, topics.JOY) if self._person else None
        self._hand_velocity = self.publisher(TwistStamped, topics.HAND)
        self._estop = self.publisher(Bool, topics.ESTOP)
        self._answer = Latch(self, Answer)
        start, leg, reset = (
            self.create_client(Trigger, it) for it in (topics.START_ATTEMPT, topics.NEXT_LEG, topics.RESET_ESTOP)
        )
        finish = self.create_client(SetBool, topics.FINISH_ATTEMPT)
        self._requests = {
            "start an attempt": (start, Trigger.Request()),
            "next leg": (leg, Trigger.Request()),
            "success": (finish, SetBool.Request(data=True)),
            "failure": (finish, SetBool.Request(data=False)),
            "clear the stop": (reset, Trigger.Request()),
        }
        self.subscribe(DiagnosticStatus, topics.MUX_STATE, self._on_mux, LATCHED)
        self.subscribe(DiagnosticStatus, topics.SAFETY_STATE, self._on_safety)
        listen(self, AttemptState, self.on_attempt)
        listen(self, ControllerState, lambda state: setattr(self, "_controller", state))
        listen(self, Prompt, lambda prompt: setattr(self, "_prompt", prompt))
        self.every(1 / FRAME_RATE, self._frame)

    def close(self) -> None:
        """Let go of the controls, and close the window."""
        if self._joy:
            self._joy.publish(self._layout.joy(Sticks(), self.now()))
        self._window.close()

    def _on_mux(self, message: DiagnosticStatus) -> None:
        self._mux = MuxState.read(message)

    def _on_safety(self, message: DiagnosticStatus) -> None:
        self._safety = SafetyState.read(message), self.now()

    def _frame(self) -> None:
        t = self.now()
        for event in self._window.events():
            if key := self._controls.handle(event):
                self._press(key)
        self.finished |= self._window.closed
        sticks = self._controls.read()
        self._drive(sticks, t)
        self._paint(sticks, t)
        self._frames.append(time.monotonic())
        rate = (len(self._frames) - 1) / max(self._frames[-1] - self._frames[0], 1e-9)
        self.report(OK, self._device_in_use(), frames_per_second=f"{rate:.1f}")

    def _drive(self, sticks: Sticks, t: float) -> None:
        if sticks.stop:
            self._estop.publish(Bool(data=True))
        self._hand &= not sticks.advice_on
        if self._hand or self.task.robot.model == "holonomic":
            sticks = as_on_the_map(sticks)
        if self._hand:
            if sticks.deadman:
                self._hand_velocity.publish(to_twist_stamped(Command(*(HAND_SPEED * it for it in sticks[:3])), t))
            # The base's share of the hand's motion comes to the mux as teleoperation, which a deadman would outrank.
            sticks = Sticks(stop=sticks.stop)
        if self._joy:
            self._joy.publish(self._layout.joy(sticks, t))

    def _press(self, key: str) -> None:
        prompt = self._question()
        choice = (prompt.choices | dict(zip(HAT.values(), prompt.choices.values(), strict=False))).get(key)
        if choice and self._prompt:
            self._answer.set(Answer(serial=prompt.serial, choice=choice))
        elif choice or key == "C":
            self._request(choice or "clear the stop")
        elif key == "H" and self._has_hand():
            self._hand = not self._hand

    def _request(self, choice: str) -> None:
        client, request = self._requests[choice]
        self._news = "" if client.service_is_ready() else f"Nothing serves {client.srv_name}."
        if not self._news:
            client.call_async(request).add_done_callback(self._on_response)

    def _on_response(self, future: Any) -> None:
        self._news = future.result().message

    def _question(self) -> Prompt:
        more_legs = self.attempt.leg != self.task.leg_names[-1]
        return self._prompt or wording.without_session(self.attempt, more_legs, self._news)

    def _has_hand(self) -> bool:
        return self._person and bool(self._watch.game and self._watch.game.has_hand)

    def _device_in_use(self) -> str:
        if not self._person:
            return "watching"
        if self._controls.joystick:
            return f"keyboard and {self._controls.joystick}"
        return "no joystick found: plug one in, or use the keys" if self._device == "joystick" else "keyboard"

    def _keys(self) -> Keys:
        in_world = self._hand or self.task.robot.model == "holonomic"
        keys = self._controls.legend(in_world, lift=self._hand or "z" in self.task.axes)
        if not self._person:
            return keys[-1:]
        return [*keys, ("H", "drive the base" if self._hand else "move the hand")] if self._has_hand() else keys

    def _paint(self, sticks: Sticks, t: float) -> None:
        attempt, game, prompt = self.attempt, self._watch.game, self._question()
        safety = self._safety[0] if self._safety and t - self._safety[1] <= STALE else None
        driver = wording.driver(self._mux, safety, self._person)
        following = bool(self._mux and self._mux.driver == "advice")
        fresh = game is not None and game.phase in ("settling", "ready")
        readout = Readout(
            title=self.task.name,
            score=prompt.score or f"{attempt.successes} of {attempt.finished} won",
            stage=wording.stage(game, attempt),
            elapsed=0.0 if fresh else round(max(0.0, (t if attempt.running else attempt.end) - attempt.began), 1),
            duration=self.task.duration,
            driver=driver,
            advice=wording.advice(self._watch.advice, self._controller, attempt, following),
            device=self._device_in_use().upper(),
            keys=self._keys(),
            deadman=sticks.deadman and self._person,
        )
        hats = [f" / {name}" if self._controls.joystick else "" for name in HAT.values()]
        keys = [(key + hat, choice) for (key, choice), hat in zip(prompt.choices.items(), hats, strict=False)]
        picture = self._watch.picture(t)
        question = Notice(prompt.title, prompt.detail, wording.TONES[prompt.tone], keys)
        self._window.paint(picture.bounds(), picture.shapes(driver.colour), readout, question)


def main() -> None:
    """Run the node."""
    run(Cockpit)
