"""Attempts in a task's own terms."""

from collections.abc import Sequence
from dataclasses import replace

from tandem.attempts.attempt import Attempt
from tandem.attempts.frames import canonical, pose_signal
from tandem.attempts.task import ROBOT, Task
from tandem.errors import TandemError, suggest


def conform(attempts: Sequence[Attempt], task: Task) -> list[Attempt]:
    """The attempts with the task's spelling of every pose and leg, and no pose that the task does not use.

    Signals that are not poses stay, in lower case. A position that the task needs and an attempt lacks is an error.
    """
    wanted = {canonical(name): name for name in task.signals}
    legs = {name.casefold(): name for name in task.leg_names} | {"": task.leg_names[0]}
    optional = {f"{ROBOT}.yaw"} | {f"{ROBOT}.{axis}" for axis in task.axes if axis not in task.workspace.spans}
    renamings: dict[tuple[str, ...], dict[str, str]] = {}
    conformed = []
    for attempt in attempts:
        columns = tuple(attempt.signals)
        if columns not in renamings:
            found = {wanted[canonical(name)]: name for name in columns if canonical(name) in wanted}
            for name in task.signals:
                if name not in found and name not in optional:
                    has = f"It has {', '.join(columns)}"
                    raise TandemError(f"{attempt}: no column '{name}', which the task '{task.name}' needs. {has}")
            renamings[columns] = found | {name.casefold(): name for name in columns if not pose_signal(name)}
        if attempt.leg.casefold() not in legs:
            raise TandemError(f"{attempt}: the task '{task.name}' has no such leg. {suggest(attempt.leg, task.legs)}")
        renaming, leg = renamings[columns], legs[attempt.leg.casefold()]
        if leg != attempt.leg or len(renaming) != len(columns) or any(new != old for new, old in renaming.items()):
            attempt = replace(attempt, leg=leg, signals={new: attempt.signals[old] for new, old in renaming.items()})
        conformed.append(attempt)
    return conformed
