"""How fast the games play without ROS, and how often the operator wins them alone."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, command, seconds
from tandem_sim import Match, load_game, simulate

REFERENCE = {"fetch": 0.57, "pursuit": 0.55}
PYBULLET_SCENES = {"fetch": 30, "deliver": 10, "pursuit": 100}
TARGET_SPEED = {"kinematic": 200, "pybullet": 10}


def _played(game: str, attempts: int, physics: str = "kinematic", assist: str = "none") -> tuple[float, list[bool]]:
    """How many times faster than real time the scenes were played, and which were won."""
    next(simulate(game, 1, physics=physics, assist=assist))
    start = time.perf_counter()
    results = list(simulate(game, attempts, seed=1, physics=physics, assist=assist))
    speed = sum(leg.duration for each in results for leg in each.attempts) / (time.perf_counter() - start)
    return speed, [each.outcome == "success" for each in results]


def run(quick: bool) -> Iterator[Row]:
    """Speeds and success rates in both worlds, then the commands at three sizes."""
    many = 100 if quick else 1000
    for game, scenes in PYBULLET_SCENES.items():
        few = 3 if quick else scenes
        played = {"kinematic": _played(game, many), "pybullet": _played(game, few, "pybullet")}
        for physics, (speed, _) in played.items():
            yield Row(f"{game}, {physics}", "Python", speed, "x real time", note=f"target {TARGET_SPEED[physics]}")
        plain, rigid = played["kinematic"][1], played["pybullet"][1]
        note = f"reference {REFERENCE[game]}" if game in REFERENCE else ""
        yield Row(f"{game}, operator alone, {many} scenes", "Python", sum(plain) / many, "success", note=note)
        note = f"kinematic on the same scenes: {sum(plain[:few]) / few:.2f}"
        yield Row(f"{game}, operator alone in PyBullet, {few} scenes", "Python", sum(rigid) / few, "success", note=note)
    yield Row(
        "fetch, kinematic, with safety", "Python", _played("fetch", many // 25, assist="safety")[0], "x real time"
    )
    with Match(load_game("fetch"), physics="pybullet") as match:
        yield Row("arm-and-base QP", "Python", 1e3 * seconds(lambda: match.move_hand((0.3, 0.1, -0.1)), 101), "ms")
    with tempfile.TemporaryDirectory() as folder:
        for attempts in (10, 100) if quick else (10, 100, 1000):
            elapsed, peak = command("simulate", "fetch", "--attempts", attempts, "--out", Path(folder) / "a.csv")
            yield Row(f"simulate fetch, {attempts} attempts, to a file", "command", elapsed, peak_mb=peak)
        elapsed, peak = command("render", "fetch", "--out", Path(folder) / "a.gif")
        yield Row("render fetch", "command", elapsed, peak_mb=peak)
