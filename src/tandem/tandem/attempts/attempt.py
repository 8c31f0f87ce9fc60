"""One recorded try at a task."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tandem.attempts import frames
from tandem.errors import TandemError

Array = NDArray[np.float64]
SUCCESS, FAILURE = 1, -1


@dataclass(frozen=True, eq=False)
class Attempt:
    """The samples of one attempt, or of one leg of it: the paper's prefix with its label.

    `t` is in seconds, rising, and is shifted to start at 0. `label` is 1, -1, or None for an unlabelled trace.
    `source` is the file that it came from.
    """

    id: str
    t: Array
    signals: Mapping[str, Array]
    label: int | None = None
    leg: str = ""
    source: str = ""

    def __post_init__(self) -> None:
        t = np.asarray(self.t, dtype=float)
        signals = {name: np.asarray(values, dtype=float) for name, values in self.signals.items()}
        if t.ndim != 1 or not len(t) or not np.isfinite(t).all() or (t[1:] <= t[:-1]).any():
            raise TandemError(f"{self}: t must hold at least one time, each later than the one before")
        if self.label not in (SUCCESS, FAILURE, None):
            raise TandemError(f"{self}: the label is {self.label!r}; it must be 1, -1 or None")
        for name, values in signals.items():
            if values.shape != t.shape or not np.isfinite(values).all():
                raise TandemError(f"{self}: '{name}' must hold one finite number for each of the {len(t)} times")
        # Unix seconds are good to a microsecond; finer digits of a difference are rounding noise.
        object.__setattr__(self, "t", (t - t[0]).round(6 if abs(t[0]) > 1e6 else 9))
        object.__setattr__(self, "signals", signals)
        object.__setattr__(self, "id", str(self.id))

    def __str__(self) -> str:
        parts = (self.source, f"attempt {self.id}", self.leg and f"leg {self.leg}")
        return ", ".join(filter(None, parts))

    @property
    def duration(self) -> float:
        """The prefix's length H, in seconds."""
        return float(self.t[-1])

    @property
    def succeeded(self) -> bool:
        """Whether the label is 1."""
        return self.label == SUCCESS

    def signal(self, name: str) -> Array:
        """A column in any letter case, or a position in an object's frame (`robot@bottle.x`)."""
        try:
            return frames.resolve(self.signals, name)
        except TandemError as error:
            raise TandemError(f"{self}: {error}") from None

    def select(self, names: Iterable[str]) -> dict[str, Array]:
        """The named signals, ready for `Formula.robustness` with `t=attempt.t`."""
        return {name: self.signal(name) for name in names}

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the content, whatever the file, the id, or the order and spelling of the columns."""
        digest = hashlib.blake2b(f"{self.label} {self.leg}".encode(), digest_size=8)
        for values in (self.t, *(self.signals[name] for name in sorted(self.signals, key=frames.canonical))):
            digest.update((values.round(6) + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()


def require_both_labels(attempts: Sequence[Attempt]) -> None:
    """Refuse attempts from which nothing can be learned: none, unlabelled, or all with one label."""
    if not attempts:
        raise TandemError("there are no attempts to learn from")
    for attempt in attempts:
        if attempt.label is None:
            raise TandemError(f"{attempt}: has no label; add a `label` column of 1 or -1 (or success or failure)")
    if len({attempt.label for attempt in attempts}) == 1:
        have, need = ("successes", "failed") if attempts[0].succeeded else ("failures", "successful")
        sources = list(dict.fromkeys(attempt.source for attempt in attempts if attempt.source))
        place = f"{', '.join(sources[:3])}{', ...' * (len(sources) > 3)}: " if sources else ""
        raise TandemError(
            f"{place}only one label: all {len(attempts)} attempts are {have}; learning needs {need} attempts too"
        )
