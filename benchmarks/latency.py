"""Joystick to `cmd_vel` while the planner works, the watchdog's reaction, and memory over a long run.

`python -m benchmarks latency` times the first two. `python -m benchmarks.latency MINUTES` is the long run.
"""

import argparse
import math
import os
import random
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil

from benchmarks.measure import Row
from tandem import stl
from tandem.advice import AdviceSet, Leaf, Node, write_advice
from tandem.attempts import Task
from tandem_bringup.robot import robot_graph

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

MOTION = "F[0,10] robot.x >= 0.8 and F[10,20] robot.x <= -0.8"
MAX_SPEED = 0.5


@contextmanager
def _robot(walkers: int) -> Iterator[tuple]:
    """`tandem up base` with advice, a base that obeys it, and people who keep changing direction around it."""
    from ros_drivers import TurtleBot3
    from ros_graphs import live
    from ros_rig import Rig, pose

    task = Task.model_validate(
        {
            "duration": 20,
            "periods": 1,
            "workspace": {"x": [-12, 12], "y": [-12, 12]},
            "robot": {"max_speed": MAX_SPEED},
            "objects": {f"walker{index}": {} for index in range(walkers)},
            "safety": ["G robot.y <= 11"],
        }
    )

    def walker(index: int):
        angle, reach = 2.4 * index + 0.05 * time.monotonic(), 6 + math.sin(0.6 * time.monotonic() + index)
        return pose(reach * math.cos(angle), reach * math.sin(angle))

    with tempfile.TemporaryDirectory() as folder:
        advice, started = Path(folder, "advice.yaml"), time.monotonic()
        write_advice(advice, AdviceSet(task, {"": Node(stl.parse(MOTION), stl.TRUE, Leaf(True), Leaf(False))}))
        graph = robot_graph("base", advice=advice, record=Path(folder, "attempts"))
        with live(graph) as (supervisor, probe):
            rig, base = Rig(supervisor, probe), TurtleBot3(probe)
            for index in range(walkers):
                probe.stream(f"objects/walker{index}/pose", lambda index=index: walker(index))
            probe.until(lambda: rig.state == "clear" and len(probe.diagnostics) == len(graph.nodes), "every node")
            ready = time.monotonic() - started
            yield rig, base, {node.name: psutil.Process(supervisor.pid(node.name)) for node in graph.nodes}, ready


def _new_attempt(rig) -> None:
    from std_srvs.srv import SetBool, Trigger

    rig.release()
    rig.probe.call(SetBool, "attempt/finish", data=True)
    rig.probe.call(Trigger, "attempt/start")


def _latencies(rig, count: int) -> list[float]:
    """Seconds from each `Joy` to the first command at its speed, which no other has, or at a later message's.

    The operator dithers and never follows the plan, so the controller must keep making new ones.
    """
    from ros_rig import joy, parts

    publisher, pauses, sent = rig.probe.publisher(type(joy()), "joy"), random.Random(0), {}
    for index in range(-20, count):
        message = joy(forward=0.02 * (index % 2 - 0.5) + 1e-5 * index)
        if index >= 0:
            sent[round(message.axes[1] * MAX_SPEED, 7)] = time.monotonic()
        publisher.publish(message)
        time.sleep(pauses.uniform(0.02, 0.04))
    time.sleep(0.3)
    arrived = {round(parts(message)[0], 7): t for t, message in reversed(rig.commands)}
    shown = np.minimum.accumulate([arrived.get(speed, math.inf) for speed in reversed(sent)])[::-1]
    return (shown - list(sent.values())).tolist()


def _watchdog_delay(rig, monitor: psutil.Process, blow: signal.Signals) -> float:
    """Seconds from the blow to the first zero."""
    from ros_rig import parts

    rig.hold(forward=0.2)
    rig.probe.until(lambda: rig.release() or rig.speed > 0, "the robot to drive")
    first, struck = len(rig.commands), time.monotonic()
    os.kill(monitor.pid, blow)
    delay = rig.probe.until(lambda: [t - struck for t, sent in rig.commands[first:] if not any(parts(sent))])[0]
    if blow == signal.SIGSTOP:
        monitor.resume()
        time.sleep(1.0)
    return delay


def _cpu(processes: dict[str, psutil.Process]) -> dict[str, float]:
    return {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}


def run(quick: bool) -> Iterator[Row]:
    if find_spec("rclpy") is None:
        yield Row("joystick to cmd_vel", "ROS", None, note="needs ROS 2")
        return
    from nav_msgs.msg import Path as Plan

    sys.setswitchinterval(0.0005)  # The probe listens in another thread, whose wait for the interpreter would count.
    for walkers in (2,) if quick else (0, 2, 20):
        with _robot(walkers) as (rig, _, processes, ready):
            plans = rig.probe.listen(Plan, "advice/plan")
            _new_attempt(rig)
            rig.probe.until(lambda plans=plans: plans, "a first plan")
            before, began = _cpu(processes), time.monotonic()
            times = _latencies(rig, 100 if quick else 300)
            load = {name: (now - before[name]) / (time.monotonic() - began) for name, now in _cpu(processes).items()}
            megabytes = sum(process.memory_info().rss for process in processes.values()) / 2**20
            planned = sum(bool(plan.poses) for _, plan in plans)
            job = f"joystick to cmd_vel, {walkers} moving obstacles"
            note = f"{len(times)} messages; {planned} plans, {load['mpc_controller']:.0%} of a core in the controller"
            yield Row(f"{job}, median", "ROS", float(np.median(times)), note=note)
            yield Row(f"{job}, p99", "ROS", float(np.quantile(times, 0.99, method="inverted_cdf")))
            yield Row(f"up base, {walkers} moving obstacles, load", "ROS", sum(load.values()), "cores", megabytes)
            if walkers == 2:
                yield Row("up base, until every node reports", "ROS", ready)
                for blow in (signal.SIGSTOP, signal.SIGKILL):
                    delay = _watchdog_delay(rig, processes["safety_monitor"], blow)
                    yield Row(f"{blow.name} of the safety monitor to the first zero", "ROS", delay)


def soak(minutes: float) -> None:
    """Drive by advice through one 20 s attempt after another, and print each node's resident memory."""
    from std_srvs.srv import SetBool

    with _robot(2) as (rig, base, processes, _):
        rig.hold()
        began, times, sizes, advised = time.monotonic(), [], [], 0
        while time.monotonic() - began < 60 * minutes:
            _new_attempt(rig)
            for _ in range(20):
                rig.probe.call(SetBool, "advice/enable", data=True)
                time.sleep(1.0)
                advised += rig.value("teleop_mux", "driver") == "advice" and base.speed > 0
            times.append((time.monotonic() - began) / 60)
            sizes.append([process.memory_info().rss / 2**20 for process in processes.values()])
            for heard in rig.probe.heard.values():
                del heard[:-1]
    settled = len(times) // 4
    slopes = np.polyfit(times[settled:], sizes[settled:], 1)[0]
    print(f"{len(times)} attempts in {times[-1]:.1f} minutes; advice was moving the base in {advised} of the seconds\n")
    print(f"| Node | MB after {times[settled]:.0f} min | MB at the end | Trend, MB per hour |\n|---|---|---|---|")
    for name, early, late, slope in zip(processes, sizes[settled], sizes[-1], slopes, strict=True):
        print(f"| {name} | {early:.1f} | {late:.1f} | {60 * slope:+.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=soak.__doc__)
    parser.add_argument("minutes", type=float, nargs="?", default=20.0, help="at least 1")
    soak(max(1.0, parser.parse_args().minutes))
