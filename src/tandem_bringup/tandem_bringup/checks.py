"""Checking a graph's files against its task before any node starts."""

from pathlib import Path

from tandem.attempts import Task
from tandem.errors import TandemError
from tandem_bringup.graph import absolute


def check_files(task: Task, advice: str | Path | None, weights: str | Path | None) -> None:
    """Raise unless the advice and the weights can be read, and speak only of what the task has."""
    if advice:
        from tandem.advice import read_advice

        learned = read_advice(absolute(advice))
        needed = {*learned.task.signals} - {*task.signals}
        if needed or not {*learned.trees} <= {"", *task.leg_names}:
            lacks = ", ".join(sorted(needed) or learned.trees)
            raise TandemError(f"{advice}: is advice for '{learned.task.name}'; the task '{task.name}' has no {lacks}")
    if weights:
        from tandem.autonomy.preference import Preference
        from tandem.preferences import read_weights

        Preference(read_weights(absolute(weights)), task)
