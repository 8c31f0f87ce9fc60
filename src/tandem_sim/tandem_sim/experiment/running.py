"""Plays every arm on fresh scenes, in pieces that joblib spreads out and that are kept as they finish."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from joblib import delayed, parallel_config

from tandem import __version__
from tandem.advice import Evidence, write_advice
from tandem.errors import TandemError
from tandem.files import atomic
from tandem_sim.experiment.arms import Arm, arms
from tandem_sim.experiment.protocol import FRESH
from tandem_sim.game import Game
from tandem_sim.parallel import in_parallel
from tandem_sim.simulation import simulate

PIECE = 50
"""Scenes in each piece of work."""


@dataclass(frozen=True)
class Design:
    """All that the numbers depend on. Each of the `seeds` learns in `rounds`, and is judged on `scenes` fresh ones."""

    game: Game
    seeds: Sequence[int]
    rounds: Sequence[int]
    scenes: int
    tables: Sequence[str]
    physics: str = "kinematic"


class Row(NamedTuple):
    """One arm over all seeds. `rates` has each seed's success rate, and `interval` is a 95% one for their mean."""

    table: str
    name: str
    success: float
    interval: tuple[float, float]
    rates: list[float]
    collision: float
    cover: float
    advices: float


class _Piece(NamedTuple):
    seed: int
    arm: Arm
    scenes: range
    file: Path


def learn_arms(design: Design, folder: Path) -> dict[int, list[Arm]]:
    """Each seed's arms. Their advice is written to `folder`, for people to read."""
    jobs = [(seed, table) for seed in design.seeds for table in design.tables]
    found = in_parallel(delayed(arms)(design.game, seed, design.rounds, table) for seed, table in jobs)
    by_seed: dict[int, list[Arm]] = defaultdict(list)
    for (seed, table), rows in zip(jobs, found, strict=True):
        by_seed[seed] += rows
        for number, arm in enumerate(rows):
            if arm.advice:
                write_advice(folder / f"seed-{seed}" / f"{table}-{number}.yaml", arm.advice)
    return by_seed


def judge(design: Design, by_seed: dict[int, list[Arm]], folder: Path, played: Callable[[int], None]) -> list[Row]:
    """Play what `folder` does not hold yet, and sum up. Arms whose advice is the same are played once."""
    pieces = [piece for seed, rows in by_seed.items() for arm in rows for piece in _pieces(design, seed, arm, folder)]
    sizes = Counter[Path]()
    for piece in pieces:
        sizes[piece.file] += len(piece.scenes)
    missing = {piece.file: piece for piece in pieces if not piece.file.exists()}
    played(sum(size for file, size in sizes.items() if file not in missing))
    work = (delayed(_play)(design, piece) for piece in missing.values())
    for file, counts in in_parallel(work, ordered=False):
        with atomic(file) as scratch:
            scratch.write_text(json.dumps(counts))
        played(sizes[file])
    totals: dict[tuple[str, str], dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for piece in pieces:
        total = totals[piece.arm.table, piece.arm.name][piece.seed]
        total.update(json.loads(piece.file.read_text()))
        total["advices"] = len(piece.arm.advice.advices) if piece.arm.advice else 0
    return [_row(*key, list(seeds.values()), design.scenes) for key, seeds in totals.items()]


@contextmanager
def workers(jobs: int | None = None, dask: str | None = None) -> Iterator[None]:
    """Within this block, work goes to `jobs` local processes (None: every core), or to a Dask scheduler."""
    if dask is None:
        with parallel_config("loky", n_jobs=jobs or -1):
            yield
        return
    try:
        from distributed import Client

        client = Client(dask, timeout=10)
    except ImportError:
        raise TandemError("a Dask cluster needs the `cluster` extra: pip install '.[cluster]'") from None
    except (OSError, ValueError) as error:
        raise TandemError(f"no Dask scheduler answers at '{dask}': {error}") from error
    with client, parallel_config("dask", n_jobs=-1):
        yield


def _pieces(design: Design, seed: int, arm: Arm, folder: Path) -> Iterator[_Piece]:
    formulas = [(each.leg, str(each.selection), str(each.motion)) for each in arm.advice.advices] if arm.advice else []
    setting = (__version__, design.game.path.read_bytes(), design.physics, arm.assist, formulas)
    digest = hashlib.blake2b(repr(setting).encode(), digest_size=8).hexdigest()
    for first in range(0, design.scenes, PIECE):
        scenes = range(first, min(first + PIECE, design.scenes))
        yield _Piece(seed, arm, scenes, folder / "pieces" / f"{digest}-{seed}-{scenes.start}-{scenes.stop}.json")


def _play(design: Design, piece: _Piece) -> tuple[Path, dict[str, int]]:
    seed, arm, scenes, file = piece
    counts = Counter[str]()
    first = FRESH + scenes.start
    for result in simulate(design.game, len(scenes), seed, arm.assist, arm.advice, design.physics, first=first):
        counts.update({result.outcome: 1, "covered": int(result.covered)})
    return file, dict(counts)


def _row(table: str, name: str, seeds: list[Counter[str]], scenes: int) -> Row:
    """The interval is Student's over the seeds, and never narrower than Wilson's over all their scenes."""
    from scipy.special import stdtrit

    rates = [each["success"] / scenes for each in seeds]
    low, high = Evidence(scenes * len(seeds), sum(each["success"] for each in seeds)).interval
    half = float(stdtrit(len(rates) - 1, 0.975)) * stdev(rates) / len(rates) ** 0.5 if len(rates) > 1 else 0.0
    interval = max(0.0, min(low, fmean(rates) - half)), min(1.0, max(high, fmean(rates) + half))
    collision, cover, advices = (fmean(each[key] for each in seeds) for key in ("collision", "covered", "advices"))
    return Row(table, name, fmean(rates), interval, rates, collision / scenes, cover / scenes, advices)
