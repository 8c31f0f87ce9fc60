"""A graph of nodes as data. `supervisor` runs one as subprocesses, and `actions` hands one to `ros2 launch`."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from tandem.autonomy.settings import GAME_MUX, GAME_SAFETY
from tandem.errors import TandemError, suggest

Value = bool | int | float | str

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
"""Every node's environment: the arrays are tiny, and idle BLAS threads spin."""


@dataclass(frozen=True)
class NodeSpec:
    """One executable of `tandem_ros`, which is also the node's name."""

    name: str
    parameters: Mapping[str, Value] = field(default_factory=dict)
    ends_graph: bool = False
    """When this node ends, so does the graph. Any other node is respawned."""
    ticket: bool = False
    """The node needs to tell a respawn from its first start."""


@dataclass(frozen=True)
class Graph:
    """Nodes, and what applies to all of them."""

    nodes: tuple[NodeSpec, ...]
    parameters: Mapping[str, Value] = field(default_factory=dict)
    """Given to every node; a node's own parameters win."""
    simulated: bool = False
    """Run on a private localhost domain, under `/tandem_sim`, where it cannot reach a robot."""
    namespace: str = ""
    remappings: Mapping[str, str] = field(default_factory=dict)

    def only(self, *names: str) -> Self:
        """The same graph with just these nodes."""
        known = [node.name for node in self.nodes]
        for name in names:
            if name not in known:
                raise TandemError(f"the graph has no node '{name}'. {suggest(name, known)}")
        return replace(self, nodes=tuple(node for node in self.nodes if node.name in names))

    def start_parameters(self, node: NodeSpec) -> dict[str, Value]:
        """All of a node's parameters. Call it once for each run of the graph, since it issues the node's ticket."""
        parameters = {**self.parameters, **node.parameters}
        if node.ticket:
            handle, parameters["ticket"] = tempfile.mkstemp(prefix="tandem-ticket-")
            os.close(handle)
        return parameters


def core(
    weights: str | Path | None = None, folder: str | Path = "attempts", *, game: bool = False
) -> tuple[NodeSpec, ...]:
    """The nodes that games and real robots share. They take `task`, `advice` and `preset` from the graph's parameters.

    In a `game` the monitor may swerve and its alert engages the controller; on hardware both are opt-in.
    """
    safety = GAME_SAFETY.model_dump(exclude_unset=True) if game else {}
    return (
        NodeSpec("safety_monitor", {**safety, "latch_after_stall": False} if game else {}, ticket=True),
        NodeSpec("teleop_mux", GAME_MUX.model_dump(exclude_unset=True) if game else {}),
        NodeSpec("recorder", {"folder": absolute(folder)}),
        NodeSpec("advice_selector"),
        NodeSpec("mpc_controller", {**safety, "weights": absolute(weights)}),
        NodeSpec("markers"),
    )


def absolute(path: str | Path | None) -> str:
    """A path as a parameter, where the empty string means none."""
    return str(Path(path).expanduser().absolute()) if path else ""
