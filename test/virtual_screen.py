"""An X screen in memory, for tests and benchmarks of windows."""

import os
import subprocess
from contextlib import contextmanager


@contextmanager
def virtual_screen():
    """Starts Xvfb on a free display, and yields the value for DISPLAY."""
    reader, writer = os.pipe()
    line = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(line, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        try:
            with os.fdopen(reader) as number:
                display = f":{number.readline().strip()}"
            yield display
        finally:
            server.terminate()
