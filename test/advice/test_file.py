from pathlib import Path

import pytest
from known_rules import warehouse

from tandem.advice import read_advice, write_advice
from tandem.advice.assessment import with_evidence
from tandem.errors import TandemError

SAMPLE = Path(__file__).parents[1] / "formats" / "advice_v1.yaml"


@pytest.fixture
def learned():
    old = read_advice(SAMPLE)
    return with_evidence(old.task, old.trees, warehouse("by_scene", 30, 0), {"": "paper"}, {"": "A note."}, old)


def test_everything_survives_a_round_trip(learned, tmp_path):
    write_advice(tmp_path / "a.yaml", learned)
    again = read_advice(tmp_path / "a.yaml")
    for part in ("trees", "advices", "fingerprints", "overall", "criteria", "notes", "previous"):
        assert getattr(again, part) == getattr(learned, part)
    assert len(again.fingerprints) == 30
    assert again.task.objects == learned.task.objects


def test_an_edited_advice_loses_its_evidence_and_the_other_keeps_it(learned, tmp_path):
    write_advice(path := tmp_path / "a.yaml", learned)
    path.write_text(path.read_text().replace("robot.y < 4", "robot.y < 3"))
    first, second = read_advice(path).advices
    assert first.evidence == learned.advices[0].evidence is not None
    assert second.evidence is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 9", "newer"),
        ("tandem-advice", "tandem-task", "'tandem-advice' is needed"),
        ("    motion: F[3,9] (robot.x > 12 and robot.y > 8)", "    moton: x > 1", "Did you mean 'motion'"),
        ("robot.y < 4)", "robot.y < 4", r"tree\.otherwise\.motion"),
        ("forklift.y", "forklfit.y", "Did you mean 'forklift'"),
        ("robot.y > 8", "forklift.y > 8", "a motion is about the robot"),
        ("otherwise: no advice", "otherwise: nothing", "expected 'advise', 'no advice'"),
        ("successes: 22", "successes: 41", "41 successes"),
        ("- criterion", "- name: second\n  criterion", "no leg 'second'"),
    ],
)
def test_a_bad_edit_is_named(tmp_path, old, new, message):
    (path := tmp_path / "a.yaml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(TandemError, match=message) as error:
        read_advice(path)
    assert str(path) in str(error.value)
