"""Attempts and tasks: what they are, their files, and object-centred frames."""

from tandem.attempts import frames
from tandem.attempts.attempt import FAILURE, SUCCESS, Attempt, require_both_labels
from tandem.attempts.file import read_attempts, write_attempts
from tandem.attempts.fitting import conform
from tandem.attempts.inference import infer_task
from tandem.attempts.task import ROBOT, Box, Fixture, Leg, Object, Robot, Task, read_task

__all__ = [
    "FAILURE",
    "ROBOT",
    "SUCCESS",
    "Attempt",
    "Box",
    "Fixture",
    "Leg",
    "Object",
    "Robot",
    "Task",
    "conform",
    "frames",
    "infer_task",
    "read_attempts",
    "read_task",
    "require_both_labels",
    "write_attempts",
]
