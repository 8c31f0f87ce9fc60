"""The game `fetch`: the graph that `tandem up fetch` starts."""

from functools import partial

from launch import LaunchDescription
from tandem_bringup.actions import describe
from tandem_bringup.game import LAUNCH_ARGUMENTS, game_graph


def generate_launch_description() -> LaunchDescription:
    return describe(partial(game_graph, "fetch"), LAUNCH_ARGUMENTS)
