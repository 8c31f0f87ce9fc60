"""A graph as the actions of the real `ros2 launch`. Only the files in `launch/` import this."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnShutdown
from launch.substitutions import TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription
from tandem_bringup.domain import SIM_NAMESPACE, exports, private_domain
from tandem_bringup.graph import ONE_THREAD, Graph, NodeSpec, Value


def describe(build: Callable[..., Graph], arguments: Mapping[str, tuple[str, str]]) -> LaunchDescription:
    """A launch description that calls `build` with each launch argument, as text, by name.

    `arguments` maps a name to its default and its description.
    """

    def start(context: LaunchContext) -> list[Action]:
        return actions(build(**{name: context.launch_configurations[name] for name in arguments}))

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def actions(graph: Graph) -> list[Action]:
    """One `Node` action for each node, and for a simulated graph the holding of its private domain."""
    if not graph.simulated:
        return [_node(graph, node, graph.namespace, {}) for node in graph.nodes]
    reservation = ExitStack()
    environment = reservation.enter_context(private_domain())
    return [
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: reservation.close())),
        LogInfo(msg=f"To watch this graph, under {SIM_NAMESPACE}: {exports(environment)}"),
        *(_node(graph, node, SIM_NAMESPACE, environment) for node in graph.nodes),
    ]


def _node(graph: Graph, node: NodeSpec, namespace: str, environment: Mapping[str, str]) -> Node:
    return Node(
        package="tandem_ros",
        executable=node.name,
        namespace=namespace or None,
        parameters=[{name: _typed(value) for name, value in graph.start_parameters(node).items()}],
        remappings=list(graph.remappings.items()),
        additional_env={**ONE_THREAD, **environment},
        output="screen",
        respawn=not node.ends_graph,
        respawn_delay=0.5,
        on_exit=[Shutdown(reason=f"{node.name} ended")] if node.ends_graph else None,
    )


def _typed(value: Value) -> Any:
    """Launch would read a bare string as YAML, and so turn a folder named `1` into a number."""
    return ParameterValue([TextSubstitution(text=value)], value_type=str) if isinstance(value, str) else value
