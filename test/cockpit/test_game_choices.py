"""Bad choices and missing devices are met before any node starts."""

import pytest

from tandem.errors import TandemError, TandemWarning
from tandem_bringup.game import LAUNCH_ARGUMENTS, game_graph


def names(graph):
    return {node.name for node in graph.nodes}


def test_with_no_display_the_simulated_operator_plays_and_says_so(no_display):
    with pytest.warns(TandemWarning, match="no window can be opened"):
        graph = game_graph("pursuit", operator="keyboard")
    assert names(graph) & {"operator", "cockpit"} == {"operator"}
    assert graph.simulated


def test_with_a_display_the_launch_defaults_give_a_person_the_cockpit(xvfb):
    graph = game_graph("fetch", **{name: default for name, (default, _) in LAUNCH_ARGUMENTS.items()})
    assert names(graph) & {"operator", "cockpit"} == {"cockpit"}


def test_play_with_no_display_says_what_works_instead(no_display, cli):
    pytest.importorskip("rclpy")
    run = cli("play", "fetch")
    assert (run.code, "tandem up fetch" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"operator": "keybord"}, "Did you mean 'keyboard'"),
        ({"operator": "joystick", "view": "none"}, "plays in the cockpit"),
        ({"seed": "-1"}, "whole number"),
        ({"advice": "missing.yaml"}, "cannot read"),
    ],
)
def test_a_bad_choice_is_named(no_display, options, message):
    with pytest.raises(TandemError, match=message):
        game_graph("fetch", **options)


def test_another_games_advice_is_refused(no_display, advice_file):
    with pytest.raises(TandemError, match=r"advice for 'fetch'; the task 'pursuit' has no bottle\.x"):
        game_graph("pursuit", advice=advice_file)
