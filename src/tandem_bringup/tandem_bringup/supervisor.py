"""Running a graph as subprocesses, for `tandem up` and wherever there is no `ros2 launch`."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from tandem.errors import TandemError
from tandem_bringup.domain import SIM_NAMESPACE, private_domain
from tandem_bringup.graph import ONE_THREAD, Graph, NodeSpec, Value
from tandem_ros.availability import require_ros
from tandem_ros.lifetime import BAD_INPUT, SUPERVISOR

_POLL = 0.1
_RESPAWN_PERIOD = 1.0
_GRACE = 10.0


class Supervisor:
    """The processes of a running graph. Make one with `running`."""

    def __init__(self, graph: Graph, environment: Mapping[str, str], output: IO[Any] | None) -> None:
        self.environment = dict(environment)
        """What was added to the nodes' environment: a private domain's variables, if any."""
        self.namespace = SIM_NAMESPACE if graph.simulated else graph.namespace
        self._graph = graph
        self._output = output or sys.__stderr__
        self._parameters = {node.name: graph.start_parameters(node) for node in graph.nodes}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._started: dict[str, float] = {}
        self._respawned: set[str] = set()
        self._failure: Exception | None = None
        self._stopping = False
        # Not `Thread.join`: once Ctrl-C has interrupted that, Python takes the thread for ended.
        self._spawned, self._ended = threading.Event(), threading.Event()
        # The kernel signals a child when the thread that started it ends, so one thread starts them all.
        threading.Thread(target=self._supervise, name="supervisor", daemon=True).start()

    def pid(self, name: str) -> int:
        """The process id of a node's latest start."""
        self._spawned.wait()
        return self._processes[name].pid

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for the graph to end, and say whether it has. Raises if a node's failure ended it."""
        ended = self._ended.wait(timeout)
        if self._failure:
            raise self._failure
        return ended

    def stop(self) -> None:
        """Ask the graph to end, without waiting. Safe in a signal handler."""
        self._stopping = True

    def join(self) -> None:
        """End the graph, and return once no process of it is left."""
        self.stop()
        self._ended.wait()

    def _supervise(self) -> None:
        try:
            for node in self._graph.nodes:
                self._spawn(node)
            self._spawned.set()
            while not self._stopping:
                time.sleep(_POLL)
                for node in self._graph.nodes:
                    self._check(node)
        except (OSError, TandemError) as error:
            self._failure = error
        finally:
            self._spawned.set()
            self._end_all()
            self._ended.set()

    def _spawn(self, node: NodeSpec) -> None:
        environment = {**ONE_THREAD, **os.environ, **self.environment, SUPERVISOR: str(os.getpid())}
        command = [sys.executable, "-P", "-m", "tandem_ros", node.name, *self._ros_arguments(node)]
        self._started[node.name] = time.monotonic()
        # In a session of its own, a node goes on controlling the robot when the terminal sends Ctrl-Z, and a
        # scheduler that shares the cores by session (autogroup) does not let a busy neighbour starve it.
        self._processes[node.name] = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            start_new_session=True,
        )

    def _ros_arguments(self, node: NodeSpec) -> list[str]:
        remappings = {"__ns": "/" + self.namespace.strip("/"), **self._graph.remappings}
        arguments = ["--ros-args"]
        for source, target in remappings.items():
            arguments += ["-r", f"{source}:={target}"]
        for name, value in self._parameters[node.name].items():
            arguments += ["-p", f"{name}:={_yaml(value)}"]
        return arguments

    def _check(self, node: NodeSpec) -> None:
        status = self._processes[node.name].poll()
        if status is None or self._stopping:
            return
        if status == BAD_INPUT and node.name not in self._respawned:
            raise TandemError(f"{node.name} refused its input, for the reason that it printed")
        if node.ends_graph:
            if status != 0:
                raise TandemError(f"{node.name} {_how_it_ended(status)}")
            self.stop()
        elif time.monotonic() - self._started[node.name] >= _RESPAWN_PERIOD:
            with suppress(OSError):  # A closed terminal is no reason to stop supervising.
                print(f"{node.name} {_how_it_ended(status)}; respawning it", file=self._output, flush=True)
            self._respawned.add(node.name)
            self._spawn(node)

    def _end_all(self) -> None:
        for process in self._processes.values():
            process.terminate()
            process.send_signal(signal.SIGCONT)
        deadline = time.monotonic() + _GRACE
        for process in self._processes.values():
            try:
                process.wait(max(0.0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        for parameters in self._parameters.values():
            if "ticket" in parameters:
                Path(str(parameters["ticket"])).unlink(missing_ok=True)


@contextmanager
def running(
    graph: Graph, environment: Mapping[str, str] | None = None, output: IO[Any] | None = None
) -> Iterator[Supervisor]:
    """Run a graph for the length of the block. The nodes print to the text file `output`, or to standard error.

    A simulated graph gets a private domain, unless `environment` is one that the caller has reserved.
    """
    require_ros()
    with ExitStack() as stack:
        if not environment:
            environment = stack.enter_context(private_domain()) if graph.simulated else {}
        supervisor = Supervisor(graph, environment, output)
        stack.callback(supervisor.join)
        yield supervisor


def _yaml(value: Value) -> str:
    """JSON is YAML, and its quotes keep a path such as `1.0` or `a: b` a string."""
    return json.dumps(value, ensure_ascii=False)


def _how_it_ended(status: int) -> str:
    return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
