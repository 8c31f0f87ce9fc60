"""Formulas offline, in batches and online, the table reader and `tandem monitor`, beside sentil, tidystl and RTAMT."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import Row, command, peak_mb, seconds
from tandem import stl
from tandem.stl import kernels
from tandem.tables import read_table, write_table

RESPONSE = "always[0,100]((x > 0) implies eventually[0,50](y > 0))"
# RTAMT monitors only the past, and a random trace never decides this formula, so every sample is real work.
PAST = "(x > 0) implies once[0,50](y > 0)"
Work = Callable[[], Any]


def run(quick: bool) -> Iterator[Row]:
    yield from _short()
    yield from _offline([100_000] if quick else [1_000_000, 10_000_000])
    yield from _windows(100_000 if quick else 1_000_000)
    yield from _batches([100] if quick else [100, 1_000, 10_000])
    yield from _online(2_000 if quick else 20_000)
    with tempfile.TemporaryDirectory() as folder:
        yield from _files(Path(folder), [200] if quick else [200, 150_000, 1_500_000])


def _signals(shape: int | tuple[int, int]) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    return {name: rng.normal(size=shape) for name in "xy"}


def _beside(job: str, ours: Work, peer: str, prepare: Callable[[Any], Work], count: int = 1, check: Any = None) -> Row:
    """Time both. Peers' inputs are converted beforehand, and `check` slices the results that must agree."""
    value, memory = seconds(ours) / count, peak_mb(ours)
    try:
        theirs = prepare(import_module(peer))
    except ImportError as error:
        return Row(job, "Python", value, peak_mb=memory, note=f"{peer} skipped: {error}")
    if check is not None:
        np.testing.assert_allclose(np.asarray(theirs())[check], ours()[check], err_msg=f"{peer} disagrees on {job}")
    return Row(job, "Python", value, peak_mb=memory, peer=peer, peer_value=seconds(theirs, 3) / count)


def _sentil(text: str, t: np.ndarray, signals: dict[str, np.ndarray], sentil: Any) -> Work:
    return partial(sentil.Formula.parse(text).robustness_signal, sentil.Trace(t, signals))


def _rtamt(kind: Any, text: str) -> Any:
    specification = kind()
    for name in "xy":
        specification.declare_var(name, "float")
    specification.spec = text
    specification.parse()
    return specification


def _short(n: int = 1_000, calls: int = 200) -> Iterator[Row]:
    """One call is too brief to time. NumPy goes first, since the compiled loops are used whenever they are loaded."""
    signals, t = _signals(n), np.arange(float(n))

    def often(work: Work) -> Work:
        def repeat() -> Any:
            for _ in range(calls - 1):
                work()
            return work()

        return repeat

    ours = often(partial(stl.parse(RESPONSE).robustness, signals, dt=1))
    for way in ("NumPy alone", "after `load_kernels`")[bool(kernels.loaded) :]:
        if way != "NumPy alone":
            stl.load_kernels()
        job = f"Robustness, {n:,} samples, {way}"
        yield _beside(job, ours, "sentil", lambda peer: often(_sentil(RESPONSE, t, signals, peer)), calls, np.s_[:-150])


def _offline(sizes: list[int]) -> Iterator[Row]:
    formula = stl.parse(RESPONSE)
    for n in sizes:
        signals, t = _signals(n), np.arange(float(n))
        ours = partial(formula.robustness, signals, dt=1)
        yield _beside(
            f"Robustness, {n:,} samples", ours, "sentil", partial(_sentil, RESPONSE, t, signals), check=np.s_[:-150]
        )
    signals = _signals(10_000)
    lists = {"time": list(range(10_000))} | {name: values.tolist() for name, values in signals.items()}

    def prepare(rtamt: Any) -> Work:
        specification = _rtamt(rtamt.StlDiscreteTimeOfflineSpecification, RESPONSE)
        return lambda: [value for _, value in specification.evaluate(lists)]

    yield _beside("Robustness, 10,000 samples", partial(formula.robustness, signals), "rtamt", prepare, check=np.s_[:])


def _windows(n: int) -> Iterator[Row]:
    signals, even = _signals(n), np.arange(float(n))
    uneven = np.cumsum(np.random.default_rng(1).uniform(0.5, 1.5, n))
    ours = partial(stl.parse(RESPONSE).robustness, signals, t=uneven)
    peer = partial(_sentil, RESPONSE, uneven, signals)
    yield _beside(f"Uneven times, {n:,} samples", ours, "sentil", peer, check=np.s_[:-500])
    for text in ("always[0,10](x > 0)", "always[0,50000](x > 0)", "(x > 0) until[0,10] (y > 0)"):
        ours = partial(stl.parse(text).robustness, signals)
        yield _beside(f"`{text}`, {n:,} samples", ours, "sentil", partial(_sentil, text, even, signals))
    text = "(x > 0) until[0,50000] (y > 0)"
    yield Row(f"`{text}`, {n:,} samples", "Python", seconds(partial(stl.parse(text).robustness, signals)))


def _batches(sizes: list[int]) -> Iterator[Row]:
    text = "G[0,100]((not (x >= 0)) or F[0,50](y >= 0))"

    def prepare(signals: dict[str, np.ndarray], tidystl: Any) -> Work:
        batch = tidystl.Signal.from_dict(times=np.arange(200.0), values=signals)
        return partial(tidystl.robustness, tidystl.parse(text), batch)

    for count in sizes:
        signals = _signals((count, 200))
        ours = partial(stl.parse(text).robustness, signals, dt=1)
        yield _beside(
            f"{count:,} traces of 200 samples", ours, "tidystl", partial(prepare, signals), check=np.s_[:, :49]
        )
    lengths = np.random.default_rng(1).integers(50, 201, sizes[-1])
    yield Row(f"{sizes[-1]:,} traces of 50 to 200 samples", "Python", seconds(partial(ours, lengths=lengths)))


def _online(n: int) -> Iterator[Row]:
    samples = [{"x": x, "y": y} for x, y in zip(*(each.tolist() for each in _signals(n).values()), strict=True)]
    pairs = [list(sample.items()) for sample in samples]

    def feed(make: Callable[[], Any], inputs: list[Any]) -> None:
        update = make().update
        for t, sample in enumerate(inputs):
            update(t, sample)

    def with_sentil(text: str, sentil: Any) -> Work:
        return partial(feed, partial(sentil.OnlineMonitor, text), samples)

    def with_rtamt(rtamt: Any) -> Work:
        return partial(feed, partial(_rtamt, rtamt.StlDiscreteTimeOnlineSpecification, PAST), pairs)

    future = "(x > 0) implies eventually[0,50](y > 0)"
    jobs = [(future, "sentil", partial(with_sentil, future)), (PAST, "sentil", partial(with_sentil, PAST))]
    for text, peer, prepare in [*jobs, (PAST, "rtamt", with_rtamt)]:
        formula = stl.parse(f"always ({text})")
        lead_in = [{"x": -1.0, "y": 1.0}, *samples[1:]]
        assert formula.verdict({name: [sample[name] for sample in lead_in] for name in "xy"}) == "undecided"
        ours = partial(feed, partial(stl.Monitor, formula), lead_in)
        row = _beside(f"One online sample of `{text}`", ours, peer, prepare, count=n)
        yield replace(row, note=row.note or "Tandem gives the verdict of `always` over it; the peer, its robustness")


def _files(folder: Path, sizes: list[int]) -> Iterator[Row]:
    for n in sizes:
        path, rng = folder / f"{n}.csv", np.random.default_rng(0)
        columns = {name: rng.normal(size=n).round(4) for name in ("x", "y", "a", "b", "c", "d", "e")}
        write_table(path, {"t": np.arange(n)} | columns)

        def read(path: Path = path) -> list[np.ndarray]:
            table = read_table(path)
            return [table.numbers(name) for name in table.names]

        yield Row(f"Read {n:,} rows of 8 numbers", "Python", seconds(read, 1))
        elapsed, megabytes = command("monitor", RESPONSE, path, "--json")
        yield Row(f"`tandem monitor`, {n:,} rows", "command", elapsed, peak_mb=megabytes)
