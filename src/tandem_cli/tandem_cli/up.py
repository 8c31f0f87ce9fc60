"""`tandem up`: start the node graph of a game, a base or a drone."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tandem.errors import TandemError, suggest
from tandem.files import check_folder
from tandem_cli import output
from tandem_cli.options import TaskName

if TYPE_CHECKING:
    from tandem_bringup.graph import Graph


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def command(
    name: Annotated[str, typer.Argument(metavar="GRAPH", help="base, drone, a game's name, or a game file.")],
    task: TaskName = None,
    advice: Annotated[Path | None, _text("FILE", "Advice to drive by.")] = None,
    weights: Annotated[Path | None, _text("FILE", "A person's preferences.")] = None,
    record: Annotated[Path | None, _text("DIR", "Where attempts are saved; by default under ./attempts.")] = None,
    preset: Annotated[str | None, _text("NAME|FILE", "Robots: the kind of base or drone.")] = None,
    namespace: Annotated[str | None, _text("NAME", "Robots: the namespace of every node and topic.")] = None,
    cockpit: Annotated[str | None, _text("INPUT", "Robots: open the window, with keyboard, joystick or none.")] = None,
    operator: Annotated[str | None, _text("WHO", "Games: keyboard, joystick or simulated.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Games: the same seed gives the same scenes.")] = None,
    view: Annotated[str | None, _text("VIEW", "Games: cockpit, 3d or none.")] = None,
    physics: Annotated[str | None, _text("WORLD", "Games: pybullet or kinematic.")] = None,
    remap: Annotated[
        list[str] | None, typer.Option("--remap", "-r", metavar="FROM:=TO", help="Rename a topic.")
    ] = None,
    param: Annotated[
        list[str] | None, typer.Option("--param", "-p", metavar="NODE.NAME:=VALUE", help="Set a parameter.")
    ] = None,
    params: Annotated[Path | None, _text("FILE", "A ROS parameter file.")] = None,
) -> None:
    """Start a graph, respawn any node that dies, and end them all on Ctrl-C.

    A game runs on a private domain. A base or a drone runs on yours, and can move a real robot.
    """
    from tandem_ros.availability import require_ros

    require_ros()
    from tandem_bringup.overrides import overridden
    from tandem_bringup.robot import VEHICLES, robot_graph

    if record:
        check_folder(record)
    files = _given(advice=advice, weights=weights, record=record)
    for_robots = _given(preset=preset, namespace=namespace, cockpit=cockpit)
    for_games = _given(operator=operator, seed=seed, view=view, physics=physics)
    for option in for_games if name in VEHICLES else for_robots:
        raise TandemError(f"--{option} is for {'games' if name in VEHICLES else 'base and drone'}, not for '{name}'")
    if name in VEHICLES:
        graph = robot_graph(name, task=task or "", **files, **for_robots)
    else:
        graph = _game_graph(name, task, files | for_games)
    _supervise(overridden(graph, param or (), remap or (), params))


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _game_graph(name: str, task: str | None, options: dict[str, Any]) -> "Graph":
    from tandem_bringup.game import game_graph
    from tandem_bringup.robot import VEHICLES
    from tandem_sim.share import games

    if name.lower() not in games() and not Path(name).is_file():
        raise TandemError(f"no graph '{name}', and no such game file. {suggest(name, [*VEHICLES, *games()])}")
    return game_graph(task or name, **options)


def _supervise(graph: "Graph") -> None:
    from tandem_bringup.domain import exports
    from tandem_bringup.supervisor import running
    from tandem_ros.lifetime import ending_signals

    with running(graph) as supervisor:
        for number in ending_signals():
            signal.signal(number, lambda *_: supervisor.stop())
        names = ", ".join(node.name for node in graph.nodes)
        output.remark(f"Starting {names} under {supervisor.namespace or '/'}. Ctrl-C ends them.")
        if supervisor.environment:
            output.remark(f"To watch from another terminal: {exports(supervisor.environment)}")
        supervisor.wait()
