"""The advisory paper's protocol for a person: play, keep or discard, learn, play with the advice, refine."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from pydantic import TypeAdapter

from tandem.attempts import Task, read_attempts
from tandem.attempts.file import SET_ASIDE
from tandem.errors import TandemError
from tandem.files import atomic
from tandem_sim.game import Game

Tone = Literal["plain", "good", "bad"]
_DISCARDED, _ = SET_ASIDE
_ENDINGS = {"success": "Success", "collision": "Collision", "timeout": "Out of time"}


@dataclass(frozen=True)
class Played:
    """How a scene ended: `success`, `collision` or `timeout`. `file` is None if it could not be recorded."""

    scene: int
    outcome: str
    file: Path | None


RESULTS = TypeAdapter(list[Played])
"""Reads and writes the outcomes of an unattended session as JSON."""


class Stage(Protocol):
    """The game and the person, as the protocol sees them. Each call returns when it is done."""

    def deal(self, scene: int) -> None:
        """Set up a scene, at rest."""

    def play(self) -> Played:
        """Play the scene that was dealt."""

    def advise(self, advice: Path) -> None:
        """Put an advice file in force."""

    def announce(self, title: str, detail: str, score: str) -> None:
        """Say something that needs no answer."""

    def ask(self, title: str, detail: str, score: str, choices: Mapping[str, str], tone: Tone) -> str:
        """Ask, and return one of the values of `choices`, whose keys are those of the keyboard."""


def play_unattended(stage: Stage, scenes: Iterable[int], results: Path | None) -> None:
    """Play scenes one after another and keep them all. `results` is rewritten after each."""
    played: list[Played] = []
    score = ""
    for scene in scenes:
        last = f"The last one: {_ENDINGS[played[-1].outcome].lower()}." if played else ""
        stage.announce(f"Scene {scene}", f"The simulated operator is playing. {last}", score)
        stage.deal(scene)
        played.append(stage.play())
        score = f"{sum(each.outcome == 'success' for each in played)} of {len(played)} won"
        if results:
            with atomic(results) as scratch:
                scratch.write_bytes(RESULTS.dump_json(played))


class Notebook:
    """A person's folder: the kept attempts, `discarded/`, and `advice-1.yaml`, `advice-2.yaml` and so on."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.discarded = folder / _DISCARDED

    @property
    def kept(self) -> list[Path]:
        """The files of the attempts that were kept."""
        return sorted(self.folder.glob("[!.]*.csv"))

    @property
    def played(self) -> int:
        """How many attempts were finished, kept or not."""
        return len(self.kept) + len(list(self.discarded.glob("*.csv")))

    @property
    def advice(self) -> Path | None:
        """The newest advice."""
        rounds = self._rounds()
        return rounds[max(rounds)] if rounds else None

    def discard(self, file: Path) -> None:
        """Move an attempt out of the way of learning."""
        try:
            self.discarded.mkdir(exist_ok=True)
            file.rename(self.discarded / file.name)
        except OSError as error:
            raise TandemError(f"{file}: cannot move it to {self.discarded}: {error.strerror}") from error

    def learn(self, task: Task, earlier: Path | None) -> tuple[Path, int]:
        """Learn from the kept attempts, or refine `earlier` with them: a new file, and its count of advices."""
        from tandem.advice import learn, read_advice, refine, write_advice

        if not self.kept:
            raise TandemError("no attempt has been kept yet")
        attempts = read_attempts(self.kept)
        advice = refine(read_advice(earlier), attempts) if earlier else learn(attempts, task)
        file = self.folder / f"advice-{max(self._rounds(), default=0) + 1}.yaml"
        write_advice(file, advice)
        return file, len(advice.advices)

    def _rounds(self) -> dict[int, Path]:
        numbers = {file.stem.removeprefix("advice-"): file for file in self.folder.glob("advice-*.yaml")}
        return {int(number): file for number, file in numbers.items() if number.isdecimal()}


class Session:
    """Leads a person through the protocol, from where their notebook left off, until they quit."""

    def __init__(self, stage: Stage, game: Game, notebook: Notebook, advice: Path | None = None) -> None:
        self._stage, self._task, self._notebook = stage, game.task, notebook
        self._aim = game.rules().aim()
        self._advice = advice
        self._wins: list[bool] = []
        self._news: tuple[str, Tone] = (self._aim, "plain")

    def run(self) -> None:
        """Deal one scene after another."""
        scene = self._notebook.played
        while self._prepare(scene):
            how = "Hold the deadman and drive" + (", or hand over to the advice." if self._advice else ".")
            self._stage.announce("Go", f"{self._aim} {how}".strip(), self._score())
            self._judge(self._stage.play())
            scene += 1

    def _prepare(self, scene: int) -> bool:
        """Offer to learn until the person chooses to play (True) or to quit."""
        self._stage.announce("Setting up", "", self._score())
        self._stage.deal(scene)
        while True:
            kept = len(self._notebook.kept)
            choices = {"Enter": "play"}
            if kept:
                choices |= {"R": "refine", "L": "learn afresh"} if self._advice else {"L": "learn"}
            hint = "Try a different approach each time." if not self._advice else "Play with the advice, then refine."
            (news, tone), self._news = self._news, ("", "plain")
            detail = news or f"{kept} kept so far. {hint}"
            choice = self._stage.ask(f"Attempt {scene + 1}", detail, self._score(), choices | {"Esc": "quit"}, tone)
            if choice in ("play", "quit"):
                return choice == "play"
            self._learn(self._advice if choice == "refine" else None, kept)

    def _learn(self, earlier: Path | None, kept: int) -> None:
        self._stage.announce("Refining" if earlier else "Learning", f"From {kept} attempts.", self._score())
        try:
            advice, count = self._notebook.learn(self._task, earlier)
            self._stage.advise(advice)
        except TandemError as error:
            self._news = (f"Nothing was learned: {str(error).rpartition('.csv: ')[2]}", "bad")
        else:
            self._advice, self._wins = advice, []
            found: tuple[str, Tone] = (f"{advice.name} is in force, from {kept} attempts.", "good")
            self._news = found if count else ("These attempts support no advice yet. Play more, and vary.", "plain")

    def _judge(self, played: Played) -> None:
        won = played.outcome == "success"
        self._wins.append(won)
        if played.file is None:
            self._news = (f"The last attempt could not be written to {self._notebook.folder}.", "bad")
            return
        detail = "Keep a clear success or failure. Discard a near thing, or a slip of the hand."
        choices = {"Enter": "keep", "Backspace": "discard"}
        choice = self._stage.ask(_ENDINGS[played.outcome], detail, self._score(), choices, "good" if won else "bad")
        if choice == "discard":
            self._notebook.discard(played.file)

    def _score(self) -> str:
        return f"{sum(self._wins)} of {len(self._wins)} won {'with advice' if self._advice else 'alone'}"
