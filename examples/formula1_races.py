"""Formula 1 timing as traces for `formula1.py`: reading a race, deriving its signals, and fetching one with FastF1."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tandem.attempts import Attempt
from tandem.errors import TandemError
from tandem.tables import hold, read_table, write_table

FUEL_KG, SECONDS_PER_KG = 100.0, 0.033
SLOW_FLAGS = set("24567")
MISSED_LAP = 60.0
"""The seconds that a car is taken to lose on a lap that it does not drive."""

_COMMON = "(completion: F laps >= 0) and (pit: F(pit_time > 0 -> pit_time <= pit_limit))"
FORMULAS = {
    "paper": f"{_COMMON} and (grid: G[0,1] position <= position_limit) and (delta: G delta <= delta_limit)"
    " and (lap: G(not safety_car > 0 -> lap_time <= lap_limit))",
    "pace": f"{_COMMON} and (grid: position <= position_limit) and (delta: G delta <= delta_limit)"
    " and (lap: G lap_time <= lap_limit)",
}
"""Limits are signals, since the paper scales each with the signal that it bounds."""


@dataclass(frozen=True)
class Race:
    """Arrays are (cars, laps + 1), with the start at index 0 and the cars in alphabetical order.

    `lap_time` is corrected for fuel and pit stops, and `pit_time` is on the out-lap. `result` is never a signal.
    """

    name: str
    cars: np.ndarray
    teams: np.ndarray
    result: np.ndarray
    classified: np.ndarray
    driven: np.ndarray
    position: np.ndarray
    lap_time: np.ndarray
    pit_time: np.ndarray
    slowed: np.ndarray

    @property
    def laps(self) -> int:
        """The race's length."""
        return self.driven.shape[1] - 1


def read_race(folder: Path, name: str) -> Race:
    """Read NAME_results.csv and NAME_laps.csv."""
    results = read_table(folder / f"{name}_results.csv", having=("Abbreviation",))
    laps = read_table(folder / f"{name}_laps.csv", having=("LapNumber",))
    order = np.argsort(results.texts("Abbreviation"))
    cars, drivers, lap = results.texts("Abbreviation")[order], laps.texts("Driver"), laps.numbers("LapNumber")
    if not len(laps) or not len(results):
        raise TandemError(f"{results.path if len(laps) else laps.path}: there are no rows under the header")
    for row in np.flatnonzero(~np.isin(drivers, cars) | ~(lap >= 1)):
        raise TandemError(f"{laps.where(row)}: needs a LapNumber from 1, and a Driver who is in {results.path}")
    cells, count = (np.searchsorted(cars, drivers), lap.astype(int)), int(lap.max())

    def grid(values: object, missing: float) -> np.ndarray:
        table = np.full((len(cars), count + 1), missing)
        table[cells] = values
        return table

    driven, position = grid(True, False), grid(laps.numbers("Position"), np.nan)
    slots = results.numbers("GridPosition")[order]
    position[:, 0] = np.where(slots > 0, slots, len(cars))
    pit_time = np.roll(np.nan_to_num(grid(laps.numbers("PitDuration"), 0.0)), 1, axis=1) * driven
    fuel = FUEL_KG * (1 - np.arange(count + 1) / count)
    return Race(
        name=name,
        cars=cars,
        teams=results.texts("TeamName")[order] if results.find("TeamName") else cars,
        result=np.nan_to_num(results.numbers("Position")[order], nan=len(cars)),
        classified=np.char.isdigit(np.char.partition(results.texts("ClassifiedPosition")[order], ".")[:, 0]),
        driven=driven,
        position=position,
        lap_time=grid(laps.numbers("LapTime"), np.nan) - fuel * SECONDS_PER_KG - pit_time,
        pit_time=pit_time,
        slowed=grid([bool(SLOW_FLAGS & set(status)) for status in laps.texts("TrackStatus")], False),
    )


def traces(race: Race, reading: str, length: int, seen: int | None = None) -> list[Attempt]:
    """Each car's signals over `length` laps, from the first `seen` laps alone. Later laps hold the last value."""
    laps = race.laps if seen is None else seen
    driven, position, lap_time, pit_time, slowed = (
        each[:, : laps + 1] for each in (race.driven, race.position, race.lap_time, race.pit_time, race.slowed)
    )
    if reading == "pace":
        lap_time = _pace(lap_time, driven, slowed)
    else:
        first = np.nan_to_num(lap_time[:, 1], nan=np.nanmax(lap_time))
        lap_time, slowed = np.column_stack([first, lap_time[:, 1:]]), np.column_stack([slowed[:, 1], slowed[:, 1:]])
    signals = {
        "laps": driven.cumsum(axis=1) / laps,
        "position": _held(position),
        "delta": _held(_to_car_ahead(lap_time, position)),
        "lap_time": _held(lap_time),
        "pit_time": pit_time,
        "safety_car": slowed - 0.5,
    }
    # The paper scales by each race's range; fixed units keep a weight's meaning from one year to the next.
    cars = len(race.cars)
    limits = {"paper": (cars, 20, 150, 30), "pace": (cars + 1, 150, 90, 30)}[reading]
    for name, limit in zip(("position", "delta", "lap_time", "pit_time"), limits, strict=True):
        unit = (np.ptp(signals[name]) or 1.0) if reading == "paper" else limit
        signals[name] = signals[name] / unit
        signals[f"{name.removesuffix('_time')}_limit"] = np.full(driven.shape, limit / unit)
    padded = {name: np.pad(values, ((0, 0), (0, length - laps)), "edge") for name, values in signals.items()}
    return [
        Attempt(f"{race.name} {car}", np.arange(length + 1.0), {name: values[k] for name, values in padded.items()})
        for k, car in enumerate(race.cars)
    ]


def _pace(lap_time: np.ndarray, driven: np.ndarray, slowed: np.ndarray) -> np.ndarray:
    """The mean seconds a lap lost so far to the median car, without laps under a flag."""
    timed, missed = ~np.isnan(lap_time) & ~slowed, ~driven & (np.arange(driven.shape[1]) > 0)
    median = np.ma.median(np.ma.masked_invalid(lap_time), axis=0).filled(0.0)
    lost = np.where(timed, (lap_time - median).clip(-MISSED_LAP, MISSED_LAP), MISSED_LAP * missed)
    return lost.cumsum(axis=1) / np.maximum((timed | missed).cumsum(axis=1), 1)


def _to_car_ahead(lap_time: np.ndarray, position: np.ndarray) -> np.ndarray:
    delta = np.where(np.arange(position.shape[1]) > 0, np.nan, np.zeros(position.shape))
    for lap in range(1, position.shape[1]):
        running = [car for car in np.argsort(position[:, lap]) if not np.isnan(position[car, lap])]
        delta[running, lap] = np.diff(lap_time[running, lap], prepend=lap_time[running[:1], lap])
    return delta


def _held(values: np.ndarray) -> np.ndarray:
    flat = values.flatten()
    hold(flat, np.arange(0, values.size, values.shape[1]))
    return flat.reshape(values.shape)


def download(folder: Path, name: str) -> None:
    """Write the two files of a race named like monza_2024, from Formula 1's timing service."""
    circuit, _, year = name.rpartition("_")
    if not circuit or not year.isdecimal():
        raise TandemError(f"'{name}' does not name a race; write CIRCUIT_YEAR, such as monza_2024")
    try:
        import fastf1
    except ImportError as error:
        raise TandemError("downloading needs FastF1: pip install 'tandem-autonomy[formula1]'") from error
    try:
        session = fastf1.get_session(int(year), circuit.replace("_", " "), "R")
        session.load(telemetry=False, weather=False, messages=False)
        rows, results = list(session.laps.itertuples()), list(session.results.itertuples())
    except Exception as error:
        # FastF1's failures share no base class.
        raise TandemError(f"{name}: FastF1 could not load this race: {error}") from error
    exits = {(row.Driver, row.LapNumber - 1): row.PitOutTime.total_seconds() for row in rows}
    rows = [row for row in rows if not (math.isnan(row.Position) and math.isnan(row.LapTime.total_seconds()))]
    laps = {key: [getattr(row, key) for row in rows] for key in ("Driver", "LapNumber", "Position", "TrackStatus")}
    laps["LapTime"] = [row.LapTime.total_seconds() for row in rows]
    laps["PitDuration"] = [exits.get((r.Driver, r.LapNumber), math.nan) - r.PitInTime.total_seconds() for r in rows]
    write_table(folder / f"{name}_laps.csv", laps)
    keys = ("Abbreviation", "TeamName", "GridPosition", "Position", "ClassifiedPosition")
    write_table(folder / f"{name}_results.csv", {key: [getattr(row, key) for row in results] for key in keys})
