"""Deals a game's scenes and starts its attempts: one after another, or as a person in the cockpit chooses."""

import itertools
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from std_srvs.srv import Trigger

from tandem.errors import TandemError
from tandem_ros import topics
from tandem_ros.node import TandemNode, run
from tandem_ros.protocol import Notebook, Played, Session, Tone, play_unattended
from tandem_ros.states import AdviceFile, AdviceState, Answer, Deal, GameState, Latch, Prompt, State, listen
from tandem_sim.game import load_game

_PATIENCE = 180.0  # real seconds; a first start compiles kernels


class SessionNode(TandemNode):
    """The protocol's `Stage`. The protocol is a plain script, so it has a thread of its own, which waits for states."""

    def __init__(self) -> None:
        super().__init__("session", hang_timeout=0.0)
        self._game = load_game(self.parameter("task", "fetch", "A game's name or file"))
        self._seed = self.parameter("seed", 0, "The same seed gives the same scenes", 0, 2**63 - 1)
        self._attended = self.parameter("attended", False, "A person plays, and answers in the cockpit")
        self._folder = Path(self.parameter("folder", "attempts", "The recorder's folder"))
        self._advice = self.parameter("advice", "", "The advice file that the selector starts with")
        self._scenes = _scenes(self.parameter("scenes", "", "Unattended: the scenes to play, as 0,1,2; empty: no end"))
        self._results = self.parameter("results", "", "Unattended: a JSON file for the outcomes")
        self._heard: dict[type[State], State] = {}
        self._changed = threading.Condition()
        self._serials = itertools.count(1)
        self._failure: Exception | None = None
        self._dealt = Deal(serial=0, seed=self._seed, scene=0)
        self._deal, self._prompt, self._file = Latch(self, Deal), Latch(self, Prompt), Latch(self, AdviceFile)
        self._start = self.create_client(Trigger, topics.START_ATTEMPT)
        for kind in (GameState, AdviceState, Answer):
            listen(self, kind, self._hear)
        threading.Thread(target=self._run_script, name="protocol", daemon=True).start()

    def deal(self, scene: int) -> None:
        """Set up a scene, and wait until every node has seen it."""
        self._dealt = Deal(serial=next(self._serials), seed=self._seed, scene=scene)
        self._deal.set(self._dealt)
        if not self._wait(lambda: self._phase() not in ("", "settling"), _PATIENCE):
            game = self._heard.get(GameState)
            missing = ", ".join(game.waiting_for) if isinstance(game, GameState) else "simulator"
            raise TandemError(f"the game did not start within {_PATIENCE:g} s; not ready: {missing}")

    def play(self) -> Played:
        """Start the attempt, and wait for its end. A recorder that is respawning is asked again."""
        while self._phase() not in ("playing", "over"):
            if self._phase() == "ready":
                self._start.call_async(Trigger.Request())
            self._wait(lambda: self._phase() in ("playing", "over"), 2.0)
        self._wait(lambda: self._phase() == "over")
        game = self._heard[GameState]
        assert isinstance(game, GameState)
        self.get_logger().info(f"scene {self._dealt.scene}: {game.outcome}; {game.file or 'not recorded'}")
        return Played(self._dealt.scene, game.outcome, Path(game.file) if game.file else None)

    def advise(self, advice: Path) -> None:
        """Have the selector load a file."""
        self._file.set(AdviceFile(file=str(advice)))
        if not self._wait(lambda: getattr(self._heard.get(AdviceState), "file", "") == str(advice), _PATIENCE):
            raise TandemError(f"the selector did not load {advice}")

    def announce(self, title: str, detail: str, score: str) -> None:
        """Show a notice in the cockpit."""
        self._prompt.set(Prompt(title=title, detail=detail, score=score))

    def ask(self, title: str, detail: str, score: str, choices: Mapping[str, str], tone: Tone) -> str:
        """Show a question in the cockpit, and wait for its answer."""
        serial = next(self._serials)
        self._prompt.set(Prompt(serial=serial, title=title, detail=detail, score=score, choices={**choices}, tone=tone))
        answers = {Answer(serial=serial, choice=choice): choice for choice in choices.values()}
        self._wait(lambda: self._heard.get(Answer) in answers)
        return next(choice for answer, choice in answers.items() if answer == self._heard[Answer])

    def close(self) -> None:
        """End with the script's error, if it had one."""
        if self._failure:
            raise self._failure

    def _run_script(self) -> None:
        try:
            if self._attended:
                advice = Path(self._advice) if self._advice else None
                Session(self, self._game, Notebook(self._folder), advice).run()
            else:
                play_unattended(self, self._scenes, Path(self._results) if self._results else None)
        except Exception as error:
            self._failure = error
        self.finished = True

    def _hear(self, state: State) -> None:
        with self._changed:
            self._heard[type(state)] = state
            self._changed.notify_all()

    def _wait(self, condition: Callable[[], bool], timeout: float | None = None) -> bool:
        with self._changed:
            return self._changed.wait_for(condition, timeout)

    def _phase(self) -> str:
        game = self._heard.get(GameState)
        return game.phase if isinstance(game, GameState) and game.deal == self._dealt else ""


def _scenes(listing: str) -> Iterable[int]:
    numbers = [each.strip() for each in listing.split(",")]
    if listing and not all(each.isdecimal() for each in numbers):
        raise TandemError(f"parameter 'scenes' must be whole numbers with commas between, as 0,1,2, not '{listing}'")
    return [int(each) for each in numbers] if listing else itertools.count()


def main() -> None:
    """Run the node."""
    run(SessionNode)
