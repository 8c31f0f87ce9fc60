"""The protocol, with a scripted person who plays as the simulated operator does."""

import pytest

from tandem.advice import read_advice
from tandem.attempts import read_attempts, write_attempts
from tandem_ros.pacing import Pacer
from tandem_ros.protocol import Notebook, Played, Session
from tandem_sim import load_game, simulate

GAME = load_game("fetch")


class Script:
    def __init__(self, folder, answers):
        self.folder, self.answers = folder, iter(answers)
        self.dealt, self.advised, self.asked = [], [], []

    def deal(self, scene):
        self.dealt.append(scene)

    def play(self):
        [result] = simulate(GAME, 1, seed=2, first=self.dealt[-1])
        file = self.folder / f"{result.index:03}.csv"
        write_attempts(file, result.attempts)
        return Played(result.index, result.outcome, file)

    def advise(self, advice):
        self.advised.append(advice.name)

    def announce(self, title, detail, score):
        pass

    def ask(self, title, detail, score, choices, tone):
        self.asked.append((detail, score, list(choices.values())))
        answer = next(self.answers)
        assert answer in choices.values()
        return answer


def play(folder, answers):
    script, notebook = Script(folder, [*answers, "quit"]), Notebook(folder)
    Session(script, GAME, notebook, notebook.advice).run()
    return script


def test_advice_is_learned_from_the_kept_attempts_and_refined_after_a_break(tmp_path):
    first = play(tmp_path, ["play", "discard", *["play", "keep"] * 10, "learn"])
    kept = {each.fingerprint for each in read_attempts([tmp_path])}
    assert first.advised == ["advice-1.yaml"]
    assert len(kept) == 10
    assert read_advice(tmp_path / "advice-1.yaml").fingerprints == kept
    assert [each.name for each in (tmp_path / "discarded").iterdir()] == ["000.csv"]
    assert first.asked[-1][1:] == ("0 of 0 won with advice", ["play", "refine", "learn afresh", "quit"])

    second = play(tmp_path, [*["play", "keep"] * 3, "refine"])
    assert (second.dealt[0], second.advised) == (11, ["advice-2.yaml"])
    assert len(read_advice(tmp_path / "advice-2.yaml").fingerprints) == 13


def test_learning_from_one_label_says_why_and_the_session_goes_on(tmp_path):
    script = play(tmp_path, ["play", "keep", "learn"])
    assert script.asked[0][::2] == (
        "Stand still for 3 s within 1 m of the bottle. Touch neither chaser.",
        ["play", "quit"],
    )
    assert script.asked[-1][0].startswith("Nothing was learned: only one label")
    assert not script.advised


@pytest.mark.parametrize(("t", "wall", "held"), [(1.9, 10.0, False), (2.0, 10.0, True), (2.0, 15.0, False)])
def test_the_clock_waits_for_a_slow_node_but_not_for_a_dead_one(t, wall, held):
    pacer = Pacer(["slow", "quick", "unborn"], patience=5.0)
    pacer.grant("slow", 2.0, wall=9.0)
    pacer.grant("quick", 3.0, wall=14.0)
    assert pacer.holds(t, wall) == held
    assert "unborn" in pacer.absent(wall)
