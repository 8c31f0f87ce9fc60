import numpy as np
import pytest

from tandem import stl
from tandem.advice.classifier import classify, cross_validate
from tandem.attempts import Attempt, read_attempts, write_attempts
from tandem.errors import TandemError
from tandem.tables import read_table


def traces(count, seed, names, rule, lengths=(30, 31)):
    random, made = np.random.default_rng(seed), []
    for index in range(count):
        t = np.arange(random.integers(*lengths)) / 2
        signals = {name: np.interp(t, np.linspace(0, 15, 5), random.normal(size=5)) for name in names}
        made.append(Attempt(index, t, signals, 1 if rule.robustness(signals, t=t)[0] > 0 else -1))
    return made


def error(formula, attempts):
    return np.mean([(formula.robustness(each.signals, t=each.t)[0] > 0) != each.succeeded for each in attempts])


def test_the_command_prints_a_formula_over_the_files_own_columns(cli, tmp_path):
    names, rule = ["Fx", "oil temp", "robot.y"], stl.parse("F[2,9] Fx > 0.8 or G[5,12] `oil temp` < 0")
    training, test = traces(300, 0, names, rule), traces(200, 1, names, rule)
    write_attempts(tmp_path / "train.csv", training)
    write_attempts(tmp_path / "test.csv", test)
    found = cli("classify", tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--json").json
    formula = stl.parse(found["formula"])
    assert set(formula.signals) == {"Fx", "oil temp"}
    assert found["train_error"] == error(formula, training)
    assert found["test_error"] == error(formula, test) <= 0.05


def test_a_slanted_rule_among_many_signals():
    names, rule = [f"s{index}" for index in range(12)], stl.parse("G[4,8] s3 - s9 < 0.6")
    assert error(classify(traces(250, 2, names, rule)), traces(300, 3, names, rule)) <= 0.05


def test_traces_of_unequal_length_are_judged_with_windows_cut():
    rule = stl.parse("F[6,15] x > 0.3")
    assert error(classify(traces(300, 4, "x", rule, (5, 31))), traces(300, 5, "x", rule, (5, 31))) <= 0.03


def test_traces_that_cannot_be_told_apart_give_the_commoner_label():
    same = [Attempt(index, [0, 1], {"x": [1, 1]}, 1 if index else -1) for index in range(5)]
    assert classify(same) == stl.TRUE


def test_cross_validation_does_not_flatter_random_labels():
    attempts = traces(120, 6, "xy", stl.parse("y > 0"))
    assert cross_validate(attempts, 3, ["y"]) <= 0.05
    assert cross_validate(attempts, 3, ["x"]) >= 0.35
    with pytest.raises(TandemError, match="cannot make 100 folds"):
        cross_validate(attempts, 100)


def test_the_naval_split_of_tlinet(shared):
    attempts, table = (
        read(shared / "data/inference" / name)
        for read, name in ((read_attempts, "naval.csv.gz"), (read_table, "naval_tlinet_split.csv"))
    )
    held = set(table.numbers("attempt")[table.texts("split") == "test"])
    formula = classify([each for each in attempts if int(each.id) not in held])
    assert len(held) == 400
    assert error(formula, [each for each in attempts if int(each.id) in held]) <= 0.0025
