"""What the safety monitor costs and what it prevents, and how fast bags import.

`python -m benchmarks safety_trials` runs the same trials at their full size.
"""

import itertools
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.adversary import episode
from benchmarks.measure import SHARED, Row, command, peak_mb, seconds
from tandem.attempts import Task
from tandem.attempts.bags import read_bag
from tandem.autonomy.command import Command
from tandem.autonomy.observation import Pose
from tandem.autonomy.safety import SafetyMonitor, warm
from tandem.autonomy.settings import GAME_SAFETY, SafetySettings
from tandem_sim import simulate

# The settings were chosen on the games' seeds 0 to 9 and on episodes below 2,000.
GAME_SEED, FIRST_EPISODE = 100, 100_000


def trials(episodes: int, scenes: int) -> Iterator[Row]:
    """Contacts under an operator who steers at things, and each game with and without the monitor."""
    warm()
    seeds = range(FIRST_EPISODE, FIRST_EPISODE + episodes)
    gaps, bare = (
        np.array(Parallel(-1)(delayed(episode)(seed, settings) for seed in seeds))
        for settings in (SafetySettings(), None)
    )
    job, note = f"steering at obstacles, {episodes} episodes", f"target 0; least gap {gaps.min():.3f} m"
    yield Row(job, "Python", int((gaps <= 0).sum()), "contacts", None, "no monitor", int((bare <= 0).sum()), note)
    for game in ("fetch", "pursuit"):
        alone, safe = (
            Counter(each.outcome for each in simulate(game, scenes, GAME_SEED, assist, jobs=None))
            for assist in ("none", "safety")
        )
        for outcome, target in (("collision", "at most 1%"), ("success", "at most 3 points lower")):
            rate, peer = 100 * safe[outcome] / scenes, 100 * alone[outcome] / scenes
            job = f"{game} with safety alone, {scenes} scenes: {outcome}"
            yield Row(job, "Python", rate, "%", None, "operator alone", peer, f"target {target}")


def _cycle(obstacles: int, distance: float, settings: SafetySettings, formulas: tuple[str, ...] = ()) -> float:
    """Seconds for one cycle, poses included, with obstacles in a row that begins `distance` ahead."""
    names = [f"cart{index}" for index in range(obstacles)]
    task = Task.model_validate({"objects": {name: {} for name in names}, "safety": formulas})
    monitor, clock = SafetyMonitor(task, settings), itertools.count()
    poses = {"robot": Pose(0.0, 0.0)} | {name: Pose(distance + index, 0.0) for index, name in enumerate(names)}

    def cycle() -> None:
        t = next(clock) / 50
        for name, pose in poses.items():
            monitor.observe(t, name, pose)
        monitor.step(t, Command(0.5))

    return seconds(cycle, 501)


def _imports() -> Iterator[Row]:
    bag = SHARED / "data/bags/turtlebot3_walker"
    if not bag.is_dir():
        yield Row("import a bag", "command", None, note="needs the public bags in ../shared")
        return
    job, read = "import a bag of 6,788 messages", lambda: read_bag(bag, "/odom")
    yield Row(job, "Python", seconds(read), peak_mb=peak_mb(read))
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "a.csv"
        elapsed, peak = command("import", bag, "--robot", "/odom", "--label", "success", "--out", out)
    yield Row(job, "command", elapsed, peak_mb=peak)


def run(quick: bool) -> Iterator[Row]:
    """One cycle at three sizes, a sample of the trials, and a bag."""
    for obstacles in (1, 3, 30):
        yield Row(f"cycle, clear, {obstacles} moving obstacles", "Python", _cycle(obstacles, 20, SafetySettings()))
        yield Row(f"cycle, slowing, {obstacles} moving obstacles", "Python", _cycle(obstacles, 0.9, SafetySettings()))
        yield Row(f"cycle, evading, {obstacles} moving obstacles", "Python", _cycle(obstacles, 0.7, GAME_SAFETY))
    formula = ("G not (x > 5 and x < 6 and y > -1 and y < 1)",)
    yield Row("cycle, clear, one safety formula", "Python", _cycle(3, 20, SafetySettings(), formula))
    yield from trials(*((50, 30) if quick else (1000, 300)))
    yield from _imports()
