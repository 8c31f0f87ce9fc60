"""The graph for a real base or drone: the shared core and a watchdog, on the user's own ROS domain."""

from pathlib import Path

from tandem.errors import TandemError
from tandem_bringup.checks import check_files
from tandem_bringup.graph import Graph, NodeSpec, absolute, core
from tandem_bringup.overrides import overridden
from tandem_ros.preset import find_preset, preset_file
from tandem_ros.tasks import given_task
from tandem_ros.topics import object_pose
from tandem_sim.share import task_file

VEHICLES = ("base", "drone")

LAUNCH_ARGUMENTS = {
    "preset": ("", "A preset's name or file; empty: the generic one"),
    "task": ("", "A game or a task file; empty: the advice's task, or else open floor"),
    "advice": ("", "An advice file; empty: safe teleoperation that records"),
    "weights": ("", "A weights file, to drive by a person's preferences"),
    "record": ("attempts", "The folder for recorded attempts"),
    "namespace": ("", "The namespace of every node and topic"),
    "params": ("", "A ROS parameter file, which wins over the defaults"),
    "remap": ("", "Topics to rename, as 'FROM:=TO FROM:=TO'"),
    "cockpit": ("", "Open the cockpit window, with this input: keyboard, joystick or none"),
}
"""The default and the description of each argument of `robot_graph` after the first."""


def robot_graph(
    vehicle: str,
    preset: str = "",
    task: str = "",
    advice: str | Path | None = None,
    weights: str | Path | None = None,
    record: str | Path = "attempts",
    namespace: str = "",
    params: str | Path | None = None,
    remap: str = "",
    cockpit: str = "",
) -> Graph:
    """The graph for a "base" or a "drone". The preset and the task are checked here, before any node starts."""
    preset = preset or vehicle
    robot = find_preset(preset)
    if robot.vehicle != vehicle:
        raise TandemError(f"the preset '{preset}' is for a {robot.vehicle}, not a {vehicle}")
    fitted = robot.fit(given_task(task, absolute(advice)))
    check_files(fitted, advice, weights)
    for name in fitted.objects:
        object_pose(name)
    window = (NodeSpec("cockpit", {"operator": cockpit}),) if cockpit else ()
    graph = Graph(
        nodes=(NodeSpec("watchdog", ticket=True), *core(weights, record), *window),
        parameters={
            "preset": absolute(preset_file(preset)),
            "task": absolute(task and task_file(task)),
            "advice": absolute(advice),
        },
        namespace=namespace,
        remappings=robot.remap,
    )
    return overridden(graph, remappings=remap.split(), file=params)
