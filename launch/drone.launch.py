"""Shared autonomy on a real drone, as `tandem up drone` starts it."""

from functools import partial

from launch import LaunchDescription
from tandem_bringup.actions import describe
from tandem_bringup.robot import LAUNCH_ARGUMENTS, robot_graph


def generate_launch_description() -> LaunchDescription:
    """The graph, with the arguments that `--show-args` lists."""
    return describe(partial(robot_graph, "drone"), LAUNCH_ARGUMENTS)
