"""The game `deliver`: the graph that `tandem up deliver` starts."""

from functools import partial

from launch import LaunchDescription
from tandem_bringup.actions import describe
from tandem_bringup.game import LAUNCH_ARGUMENTS, game_graph


def generate_launch_description() -> LaunchDescription:
    return describe(partial(game_graph, "deliver"), LAUNCH_ARGUMENTS)
