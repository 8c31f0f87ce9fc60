"""Numba's cache of compiled kernels: somewhere to keep it, and nothing outdated in it."""

import os
import sys
from contextlib import suppress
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


def drop_outdated(package: str) -> None:
    """Forget the kernels that were compiled before a neighbouring file of kernels changed, as it may in a `git pull`.

    Numba looks only at a kernel's own file, though it stores the kernels that it calls too. A stale one can crash.
    """
    for cache in Path(package).glob("*/__pycache__"):
        indexes = list(cache.glob("*.nbi"))
        sources = {cache.with_name(index.name.partition(".")[0] + ".py") for index in indexes}
        changed = max((source.stat().st_mtime for source in sources if source.exists()), default=0.0)
        for index in indexes:
            with suppress(OSError):  # Another process may have removed it.
                if index.stat().st_mtime < changed:
                    index.unlink()
