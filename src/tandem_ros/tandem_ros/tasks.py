"""Which task a graph runs."""

from tandem.attempts import Task
from tandem_sim.share import find_task


def given_task(name: str, advice: str) -> Task:
    """The task of a game or file; without one, the task in the advice file; without that, open floor."""
    if name or not advice:
        return find_task(name) if name else Task()
    from tandem.advice import read_advice

    return read_advice(advice).task
