"""The dialogue of `tandem prefer ask`, in a window or in the terminal."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tandem.attempts import Attempt
from tandem.preferences import Interviewer, Pair, names_of
from tandem.preferences.feedback import pairs_in
from tandem.report.preferences_pair import draw_pair, pair_text
from tandem.tables import read_table, write_table
from tandem_cli import output

LEFT, RIGHT, SKIP, UNDO, QUIT = "1", "2", "s", "u", "q"
_KEYS = {"a": LEFT, "l": LEFT, "left": LEFT, "b": RIGHT, "r": RIGHT, "right": RIGHT, "skip": SKIP, "undo": UNDO}
_KEYS |= {"quit": QUIT, "escape": QUIT} | {key: key for key in (LEFT, RIGHT, SKIP, UNDO, QUIT)}
_PROMPT = "Which do you prefer? 1 left, 2 right, s skip, u undo, q quit"


def interview(interviewer: Interviewer, path: Path, questions: int, window: bool) -> tuple[int, int]:
    """Ask until there are `questions` new answers, saving each at once. Returns the counts of new and all answers."""
    columns, answers = _resume(path)
    names, before = names_of(interviewer.attempts), len(answers)
    skipped: list[tuple[int, int]] = []
    choose = _Window.open() if window else None
    while len(answers) - before < questions:
        if (shown := interviewer.ask(answers, skipped)) is None:
            output.remark("No pair is left that could teach anything.")
            break
        title = f"Question {len(answers) - before + 1} of {questions}"
        key = (choose or _in_terminal)(title, [names[k] for k in shown], [interviewer.attempts[k] for k in shown])
        if key == QUIT:
            break
        if key == SKIP:
            skipped.append(shown)
        elif key != UNDO:
            answers.append(Pair(*(names[k] for k in (shown if key == LEFT else shown[::-1]))))
            _save(path, columns, answers[before:])
        elif len(answers) > before:
            answers.pop()
            _save(path, columns, answers[before:])
    return len(answers) - before, len(answers)


def _resume(path: Path) -> tuple[dict[str, list[str]], list[Pair]]:
    """The columns of an earlier session's file, the person's own included, and its answers."""
    if not path.exists() or not path.stat().st_size:
        return {"preferred": [], "other": []}, []
    table = read_table(path, having=("preferred", "other"))
    own = {table.require(name): name for name in ("preferred", "other")}
    return {own.get(name, name): table.texts(name).tolist() for name in table.names}, pairs_in(table)


def _save(path: Path, columns: dict[str, list[str]], new: Sequence[Pair]) -> None:
    added = {"preferred": [each.preferred for each in new], "other": [each.other for each in new]}
    write_table(path, {name: cells + added.get(name, [""] * len(new)) for name, cells in columns.items()})


def _in_terminal(title: str, names: Sequence[str], attempts: Sequence[Attempt]) -> str:
    output.remark(f"\n{title}\n{pair_text(names, attempts, shutil.get_terminal_size().columns)}")
    while True:
        output.remark(f"{_PROMPT}, then Enter:")
        line = sys.stdin.readline()
        if key := _KEYS.get(line.strip().lower() if line else QUIT):
            return key


class _Window:
    """Shows each pair as a picture, and waits for a key or a click on one side."""

    SIZE = (1100, 800)

    def __init__(self, pygame: Any) -> None:
        self._pygame, self._screen = pygame, pygame.display.set_mode(self.SIZE)

    @classmethod
    def open(cls) -> "_Window | None":
        """None where there is no display, or answers are piped in."""
        display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        if not (display and sys.stdin.isatty()):
            return None
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        import pygame

        try:
            pygame.display.init()
            return None if pygame.display.get_driver() in ("offscreen", "dummy") else cls(pygame)
        except pygame.error:
            return None

    def __call__(self, title: str, names: Sequence[str], attempts: Sequence[Attempt]) -> str:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        pygame, figure = self._pygame, Figure((self.SIZE[0] / 100, self.SIZE[1] / 100), 100, layout="constrained")
        draw_pair(figure, names, attempts)
        figure.suptitle(f"{title}. {_PROMPT}")
        picture = pygame.image.frombuffer(*FigureCanvasAgg(figure).print_to_buffer(), "RGBA")
        pygame.display.set_caption("Tandem: which do you prefer?")
        # A key pressed before the pair was on the screen is no answer to it.
        pygame.event.clear((pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN))
        while True:
            self._screen.blit(picture, (0, 0))
            pygame.display.flip()
            event = pygame.event.wait(200)
            if event.type == pygame.QUIT:
                return QUIT
            if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
                return LEFT if event.pos[0] < self.SIZE[0] / 2 else RIGHT
            if event.type == pygame.KEYDOWN and (
                key := _KEYS.get(event.unicode.lower()) or _KEYS.get(pygame.key.name(event.key))
            ):
                return key
