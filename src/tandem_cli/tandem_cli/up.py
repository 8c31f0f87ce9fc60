"""`tandem up`: start the node graph of a game, a base or a drone."""

import signal
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tandem.errors import TandemError, suggest
from tandem_cli import output
from tandem_cli.options import TaskName

if TYPE_CHECKING:
    from tandem_bringup.graph import Graph


def command(
    name: Annotated[str, typer.Argument(metavar="GRAPH", help="base, drone, a game's name, or a game file.")],
    task: TaskName = None,
    advice: Annotated[Path | None, typer.Option(metavar="FILE", help="Advice to drive by.")] = None,
    weights: Annotated[Path | None, typer.Option(metavar="FILE", help="A person's preferences.")] = None,
    preset: Annotated[str, typer.Option(metavar="NAME|FILE", help="The kind of base or drone.")] = "",
    record: Annotated[Path, typer.Option(metavar="DIR", help="Where attempts are saved.")] = Path("attempts"),
    namespace: Annotated[str, typer.Option(help="The namespace of a base's or drone's nodes.")] = "",
    remap: Annotated[
        list[str] | None, typer.Option("--remap", "-r", metavar="FROM:=TO", help="Rename a topic.")
    ] = None,
    param: Annotated[
        list[str] | None, typer.Option("--param", "-p", metavar="[NODE.]NAME:=VALUE", help="Set a parameter.")
    ] = None,
    params: Annotated[Path | None, typer.Option(metavar="FILE", help="A ROS parameter file.")] = None,
) -> None:
    """Start a graph, respawn any node that dies, and end them all on Ctrl-C.

    A game runs on a private domain. A base or a drone runs on yours, and can move a real robot.
    """
    from tandem_ros.availability import require_ros

    require_ros()
    from tandem_bringup.overrides import overridden
    from tandem_bringup.robot import VEHICLES, robot_graph

    if name in VEHICLES:
        graph = robot_graph(name, preset, task or "", advice, weights, record, namespace)
    elif preset or namespace:
        raise TandemError(f"--preset and --namespace are for {' and '.join(VEHICLES)}, not for the game '{name}'")
    else:
        graph = _game_graph(name, task, advice, weights, record)
    _supervise(overridden(replace(graph, parameter_file=params), param or (), remap or ()))


def _game_graph(name: str, task: str | None, advice: Path | None, weights: Path | None, record: Path) -> "Graph":
    from tandem_bringup.game import game_graph
    from tandem_bringup.robot import VEHICLES
    from tandem_sim.share import games

    if name.lower() not in games() and not Path(name).is_file():
        raise TandemError(f"no graph '{name}', and no such game file. {suggest(name, [*VEHICLES, *games()])}")
    return game_graph(task or name, advice=advice, weights=weights, record=record)


def _supervise(graph: "Graph") -> None:
    from tandem_bringup.domain import exports
    from tandem_bringup.supervisor import running

    with running(graph) as supervisor:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: supervisor.stop())
        names = ", ".join(node.name for node in graph.nodes)
        output.remark(f"Starting {names} under {supervisor.namespace or '/'}. Ctrl-C ends them.")
        if supervisor.environment:
            output.remark(f"To watch from another terminal: {exports(supervisor.environment)}")
        supervisor.wait()
