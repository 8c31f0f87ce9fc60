"""Somewhere for numba to keep compiled kernels when neither the install nor the home folder can be written."""

import os
import sys
from pathlib import Path

from tandem.files import can_write_in


def provide() -> None:
    """Give this process and its children a temporary cache, if numba would otherwise refuse to load a kernel."""
    usual = (
        os.environ.get("NUMBA_CACHE_DIR"),
        Path(__file__).with_name("__pycache__"),
        Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "numba"),
    )
    if any(can_write_in(folder) for folder in usual if folder):
        return
    import atexit
    import shutil
    import tempfile

    # Numba runs what it finds in its cache, so the folder must be private, with a name that nobody can guess.
    os.environ["NUMBA_CACHE_DIR"] = scratch = tempfile.mkdtemp(prefix="tandem-kernels-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    if "numba" in sys.modules:
        sys.modules["numba"].config.reload_config()
