"""Who hears Ctrl-C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tandem.errors import TandemError


@contextmanager
def on_interrupt(handler: Any) -> Iterator[None]:
    """Within this block, Ctrl-C goes to `handler`, unless it is being ignored or this is not the main thread."""
    before = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(before):
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C leaves this block as KeyboardInterrupt, though compiled libraries such as DuckDB raise their own error."""
    heard = []

    def interrupt(*_: object) -> None:
        heard.append(True)
        raise KeyboardInterrupt

    try:
        with on_interrupt(interrupt):
            yield
    except Exception as error:
        if heard and not isinstance(error, TandemError):
            raise KeyboardInterrupt from error
        raise
