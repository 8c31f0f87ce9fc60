"""The paper's two experiments."""

import json
import math
import sys
from dataclasses import replace
from datetime import timedelta
from importlib import import_module
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

from tandem.preferences import Settings, learn, ranked


@pytest.fixture
def example(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "examples")
    return import_module


def test_navigation_gives_three_different_safe_plans(example, tmp_path, capsys):
    example("navigation").run(0, tmp_path / "figure.png", as_json=True)
    found = json.loads(capsys.readouterr().out)
    paths = [np.array([each["x"], each["y"]]).T for each in found.values()]
    assert [(each["accuracy"], each["optimal"]) for each in found.values()] == [(1, True)] * 3
    for path in paths:
        assert not ((path > 3) & (path < 6)).all(axis=1).any()
        assert any((np.abs(path[:11] - centre) <= 1).all(axis=1).any() for centre in ((8, 2), (2, 8)))
        assert (np.abs(path[-1] - 8) <= 1).all()
    assert min(np.abs(a - b).max() for a, b in combinations(paths, 2)) > 0.2


@pytest.mark.parametrize("reading", ["paper", "pace"])
def test_a_prediction_uses_neither_later_laps_nor_the_result(example, shared, reading):
    races = example("formula1_races")
    race, rng = races.read_race(shared / "data" / "formula1", "monza_2021"), np.random.default_rng(0)
    changed = {name: getattr(race, name).copy() for name in ("driven", "position", "lap_time", "pit_time", "slowed")}
    for values in changed.values():
        values[:, 21:] = rng.permutation(values[:, 21:]) * 3
    other = replace(race, result=race.result[::-1], classified=~race.classified, **changed)
    for ours, theirs in zip(*(races.traces(each, reading, 53, seen=20) for each in (race, other)), strict=True):
        assert all(np.array_equal(values, theirs.signals[name]) for name, values in ours.signals.items())


@pytest.mark.parametrize(("finishers_only", "count", "paper"), [(True, 396, 344), (False, 570, 480)])
def test_monza_passes_the_papers_training_accuracy_on_its_signals(example, shared, finishers_only, count, paper):
    formula1 = example("formula1")
    study = formula1.Study("paper", 53, finishers_only)
    races = (formula1.read_race(shared / "data" / "formula1", f"monza_{year}") for year in (2021, 2022, 2024))
    fields = [study.attempts(race) for race in races]
    pairs = [pair for field in fields for pair in ranked(each.id for each in field)]
    fit = learn(formula1.FORMULAS["paper"], [a for field in fields for a in field], pairs, Settings(0, effort=0.05))
    assert len(pairs) == count and fit.objective >= paper
    assert formula1.accuracy(*map(fit.weights.scores, fields)) == fit.accuracy


def test_a_download_reads_back(example, tmp_path, monkeypatch):
    missing = SimpleNamespace(total_seconds=lambda: math.nan)

    def lap(number, seconds, position=1.0, pit_in=None, pit_out=None):
        times = {"LapTime": seconds, "PitInTime": pit_in, "PitOutTime": pit_out}
        spans = {key: missing if value is None else timedelta(seconds=value) for key, value in times.items()}
        return SimpleNamespace(Driver="AAA", LapNumber=float(number), Position=position, TrackStatus="14", **spans)

    laps = [lap(1, 90, pit_in=88), lap(2, 110, pit_out=112), lap(3, None, math.nan)]
    result = SimpleNamespace(Abbreviation="AAA", TeamName="A", GridPosition=1.0, Position=1.0, ClassifiedPosition="1")
    frames = {"laps": SimpleNamespace(itertuples=lambda: laps), "results": SimpleNamespace(itertuples=lambda: [result])}
    session = SimpleNamespace(load=lambda **_: None, **frames)
    monkeypatch.setitem(sys.modules, "fastf1", SimpleNamespace(get_session=lambda *_: session))
    races = example("formula1_races")
    races.download(tmp_path, "monza_2024")
    race = races.read_race(tmp_path, "monza_2024")
    assert race.pit_time.tolist() == [[0, 0, 24]] and race.slowed[0, 1] and race.classified[0]
    assert race.lap_time[0, 1:] == pytest.approx([90 - 50 * 0.033, 86])
