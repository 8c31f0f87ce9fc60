"""The game `pursuit`: the graph that `tandem up pursuit` starts."""

from functools import partial

from launch import LaunchDescription
from tandem_bringup.actions import describe
from tandem_bringup.game import LAUNCH_ARGUMENTS, game_graph


def generate_launch_description() -> LaunchDescription:
    return describe(partial(game_graph, "pursuit"), LAUNCH_ARGUMENTS)
