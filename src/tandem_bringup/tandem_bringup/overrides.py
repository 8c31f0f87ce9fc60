"""A user's own parameters and remappings, laid over a graph. What ROS would silently ignore is refused."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from tandem.autonomy.settings import SafetySettings
from tandem.errors import TandemError, suggest
from tandem.records import read_yaml
from tandem_bringup.graph import Graph, NodeSpec, Value

SHARED = ("use_sim_time", "stamped", "command_frame", "robot_topic", *SafetySettings.model_fields)
"""Set for every node at once: a watchdog with another message type than the monitor's would cover for nothing,
and a controller with other margins would plan paths that the monitor refuses."""

_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
_EVERY_NODE = ("**", "*")


def overridden(
    graph: Graph, parameters: Iterable[str] = (), remappings: Iterable[str] = (), file: str | Path | None = None
) -> Graph:
    """The graph with a ROS parameter file, then each `[NODE.]NAME:=VALUE` and each `FROM:=TO`, applied."""
    if file:
        graph = _with_file(graph, file)
    for text in parameters:
        target, value = _split(text, "[NODE.]NAME:=VALUE")
        node, _, name = target.rpartition(".")
        if not node and name not in SHARED:
            raise TandemError(
                f"'{text}': name the node, as in safety_monitor.{name}; only {', '.join(SHARED)} need none"
            )
        graph = _with_parameter(graph, node, name, _value(value))
    graph = replace(graph, remappings={**graph.remappings, **dict(_split(text, "FROM:=TO") for text in remappings)})
    for name in (*graph.remappings, *graph.remappings.values(), graph.namespace.strip("/") or "root"):
        _check_name(name)
    return graph


def _with_file(graph: Graph, file: str | Path) -> Graph:
    """Sections are matched by the node's name alone, so one file serves in any namespace."""
    names = [node.name for node in graph.nodes]
    for node, values in sorted(_sections(read_yaml(file), file), key=lambda section: section[0] not in _EVERY_NODE):
        if node in names or node in _EVERY_NODE:
            for name, value in values.items():
                if not isinstance(value, Value):
                    raise TandemError(f"{file}: {node}: {name}: expected a number, true, false or text, not {value!r}")
                graph = _with_parameter(graph, node if node in names else "", str(name), value)
        elif get_close_matches(node, names, cutoff=0.85):
            raise TandemError(f"{file}: the graph has no node '{node}'. {suggest(node, names)}")
    return graph


def _sections(mapping: dict[Any, Any], file: str | Path) -> Iterator[tuple[str, dict[Any, Any]]]:
    for key, section in mapping.items():
        if not isinstance(section, dict):
            raise TandemError(f"{file}: {key}: expected a node's name or '/**', with `ros__parameters:` under it")
        if isinstance(values := section.get("ros__parameters"), dict):
            yield str(key).rpartition("/")[2], values
        else:
            yield from _sections(section, file)


def _with_parameter(graph: Graph, owner: str, name: str, value: Value) -> Graph:
    _check_name(name)
    chosen = graph.only(owner).nodes if owner else graph.nodes
    if name in SHARED:
        owner, chosen = "", graph.nodes

    def given(node: NodeSpec) -> NodeSpec:
        expected = f"{node.parameters.get('expected', '')} {name if owner else ''}".strip()
        return replace(node, parameters={**node.parameters, name: value, "expected": expected})

    return replace(graph, nodes=tuple(given(node) if node in chosen else node for node in graph.nodes))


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
