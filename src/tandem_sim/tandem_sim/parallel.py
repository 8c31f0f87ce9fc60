"""Work on other processes."""

import signal
from collections.abc import Iterable, Iterator
from typing import Any

from joblib import Parallel

from tandem.interrupts import on_interrupt


def in_parallel(work: Iterable[Any], jobs: int | None = None, ordered: bool = True) -> Iterator[Any]:
    """The results of joblib's `delayed` calls, as they come. With no `jobs`, joblib's configuration decides."""
    # Workers inherit the deafness, so Ctrl-C prints no traceback from each; this process hears it and ends them.
    with on_interrupt(signal.SIG_IGN):
        return Parallel(jobs, return_as="generator" if ordered else "generator_unordered", batch_size=1)(work)
