"""A user's own parameters and remappings, laid over a graph and checked before any node starts."""

import re
from collections.abc import Iterable
from dataclasses import replace

import yaml

from tandem.errors import TandemError
from tandem.records import read_yaml
from tandem_bringup.graph import Graph, Value

_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


def overridden(graph: Graph, parameters: Iterable[str] = (), remappings: Iterable[str] = ()) -> Graph:
    """The graph with each `[NODE.]NAME:=VALUE` and `FROM:=TO` applied. Raises for what ROS would refuse or ignore."""
    for text in parameters:
        name, value = _split(text, "[NODE.]NAME:=VALUE")
        graph = _with_parameter(graph, name, _value(value))
    graph = replace(graph, remappings={**graph.remappings, **dict(_split(text, "FROM:=TO") for text in remappings)})
    for name in (*graph.remappings, *graph.remappings.values(), graph.namespace.strip("/") or "root"):
        _check_name(name)
    if graph.parameter_file:
        _check_parameter_file(graph)
    return graph


def _with_parameter(graph: Graph, name: str, value: Value) -> Graph:
    owner, _, name = name.rpartition(".")
    _check_name(name)
    chosen = graph.only(owner).nodes if owner else graph.nodes
    nodes = (
        replace(node, parameters={**node.parameters, name: value}) if node in chosen else node for node in graph.nodes
    )
    return replace(graph, nodes=tuple(nodes))


def _split(text: str, form: str) -> tuple[str, str]:
    name, separator, value = text.partition(":=")
    if not (name and separator):
        raise TandemError(f"'{text}' is not of the form {form}")
    return name, value


def _value(text: str) -> Value:
    try:
        value = yaml.safe_load(text)
    except yaml.YAMLError:
        return text
    return value if isinstance(value, Value) else text


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise TandemError(
            f"'{name}' is not a ROS name: use letters, digits and '_' between slashes, and no digit first"
        )


def _check_parameter_file(graph: Graph) -> None:
    path = graph.parameter_file
    assert path is not None
    for key, section in read_yaml(path).items():
        if not isinstance(section, dict) or "ros__parameters" not in str(section):
            raise TandemError(f"{path}: {key}: expected a node's name or '/**', with `ros__parameters:` under it")
