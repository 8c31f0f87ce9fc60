"""A game's whole graph with the cockpit, while learned advice drives: does it hold real time, and at what cost?"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import psutil

from benchmarks.measure import Row
from tandem.advice import learn, write_advice
from tandem_bringup.game import game_graph
from tandem_ros.cockpit.display import has_display
from tandem_sim import load_game, simulate

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

SEED = 7
_LONGEST = 15.0  # real seconds of play that are measured


def learned_advice(game: str, folder: Path) -> Path:
    """A file of advice from 30 of the simulated operator's attempts, on other scenes than those of `SEED`."""
    attempts = [leg for result in simulate(game, 30, SEED + 1) for leg in result.attempts]
    write_advice(folder / f"{game}.yaml", learn(attempts, load_game(game).task))
    return folder / f"{game}.yaml"


def _measure(game: str, folder: Path) -> Iterator[Row]:
    from ros_graphs import live
    from rosgraph_msgs.msg import Clock
    from std_msgs.msg import String

    from tandem_ros.messages import from_stamp
    from tandem_ros.node import LATCHED

    advice = learned_advice(game, folder)
    graph = game_graph(game, operator="simulated", view="cockpit", advice=advice, seed=SEED, record=folder / game)
    launched = time.monotonic()
    with live(graph) as (supervisor, probe):
        states, clock = probe.listen(String, "game/state", LATCHED), probe.listen(Clock, "/clock")

        def playing() -> bool:
            return bool(states and clock) and '"playing"' in states[-1][1].data

        probe.until(playing, "the attempt to start", 200)
        nodes = [psutil.Process(supervisor.pid(node.name)) for node in graph.nodes]

        def reading() -> tuple[float, float, float]:
            return clock[-1][0], from_stamp(clock[-1][1].clock), sum(sum(each.cpu_times()[:2]) for each in nodes)

        before, rates = reading(), []
        while playing() and time.monotonic() - before[0] < _LONGEST:
            time.sleep(0.5)
            rates += [float(each.value) for each in probe.diagnostics["cockpit"].values if "frames" in each.key]
        wall, simulated, processor = (after - start for after, start in zip(reading(), before, strict=True))
        memory = sum(each.memory_full_info().pss for each in nodes) / 2**20
    yield Row(f"{game}: from launch to the first attempt", "ROS", before[0] - launched, note=f"{len(nodes)} nodes")
    yield Row(f"{game}: simulated over real time", "ROS", simulated / wall, "x", note="it is paced to 1")
    yield Row(f"{game}: cockpit", "ROS", sum(rates) / len(rates), "frames/s", note=f"slowest 2 s: {min(rates):.1f}")
    yield Row(f"{game}: processor time for a simulated second", "ROS", processor / simulated, "cores", memory)


def run(quick: bool) -> Iterator[Row]:
    if not find_spec("rclpy") or not (has_display() or shutil.which("Xvfb")):
        yield Row("a game's graph", "ROS", None, note="needs ROS 2, and a display or Xvfb")
        return
    with ExitStack() as stack:
        if not has_display():
            from virtual_screen import virtual_screen

            os.environ["DISPLAY"] = stack.enter_context(virtual_screen())
            stack.callback(os.environ.pop, "DISPLAY")
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for game in ("fetch",) if quick else ("fetch", "pursuit"):
            yield from _measure(game, folder)
