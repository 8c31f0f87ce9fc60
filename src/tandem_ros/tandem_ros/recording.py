"""Attempts as they are recorded: cut into legs, and kept in a file each."""

from datetime import datetime
from pathlib import Path

from tandem.attempts import SUCCESS, Attempt, Task, write_attempts
from tandem.attempts.file import SET_ASIDE
from tandem.autonomy.observation import Observation, to_attempt
from tandem.errors import TandemError

_, UNFINISHED = SET_ASIDE
_SAME_INSTANT = 1e-3  # seconds


class Recording:
    """One attempt of `task`. It `began` at the time given, and its present `leg` at `start`."""

    def __init__(self, task: Task, start: float) -> None:
        self.id = datetime.now().strftime("%Y%m%d-%H%M%S-%f")
        self.leg = task.leg_names[0]
        self.began = self.start = start
        self._task = task
        self._done: list[Attempt] = []
        self._samples: list[Observation] = []

    def observe(self, observation: Observation) -> None:
        """Add a sample, unless it is no later than the last."""
        if not self._samples or observation.t - self._samples[-1].t >= _SAME_INSTANT:
            self._samples.append(observation)

    def next_leg(self, t: float) -> None:
        """End the present leg as a success, and begin the next at time `t`."""
        names = self._task.leg_names
        if self.leg == names[-1]:
            raise TandemError(f"the task '{self._task.name}' has no further leg; call attempt/finish")
        self._done = self.legs(SUCCESS)
        self.leg, self.start, self._samples = names[names.index(self.leg) + 1], t, []

    def legs(self, label: int | None) -> list[Attempt]:
        """All that has been recorded, with this label on the present leg."""
        present = [to_attempt(self._samples, self._task, self.id, label, self.leg)] if self._samples else []
        return self._done + present


class Archive:
    """A folder of attempts. One that cannot be written waits in memory for the next `flush`.

    Each is a file of its own, written atomically, so neither a kill nor a full disk can harm an earlier one. A leg
    with no label goes to the subfolder `unfinished`, where learning from the folder does not meet it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().resolve()
        self.waiting: dict[Path, list[Attempt]] = {}

    def add(self, legs: list[Attempt]) -> list[Path]:
        """Queue an attempt's legs, and return the files that they will be in."""
        files = [self.folder / (UNFINISHED if leg.label is None else "") / f"{leg.id}.csv" for leg in legs]
        for file, leg in zip(files, legs, strict=True):
            self.waiting.setdefault(file, []).append(leg)
        return list(dict.fromkeys(files))

    def flush(self) -> None:
        """Write all that waits, or raise why not."""
        for file in list(self.waiting):
            write_attempts(file, self.waiting[file])
            del self.waiting[file]
