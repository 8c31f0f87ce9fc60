"""The same scenes through the ROS graph and through `simulate`. Opt-in: the graph plays in real time, for minutes."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.graph import SEED, learned_advice
from benchmarks.measure import Row
from tandem.advice import read_advice
from tandem_bringup.game_live import play_scenes
from tandem_sim import simulate


def run(quick: bool) -> Iterator[Row]:
    count = 3 if quick else 10
    for game in ("fetch", "pursuit"):
        with tempfile.TemporaryDirectory() as folder:
            advice = learned_advice(game, Path(folder))
            played = play_scenes(game, range(count), folder, seed=SEED, advice=advice, headless=True)
            simulated = simulate(game, count, SEED, "advice", read_advice(advice), "pybullet")
        live, fast = [each.outcome for each in played], [each.outcome for each in simulated]
        differing = [
            f"{k}: {one}, not {other}" for k, (one, other) in enumerate(zip(live, fast, strict=True)) if one != other
        ]
        yield Row(
            f"{game}: {count} scenes with advice, in PyBullet",
            "ROS",
            live.count("success"),
            "won",
            peer="simulate",
            peer_value=fast.count("success"),
            note=f"{count - len(differing)} end alike" + "".join(f"; scene {each}" for each in differing),
        )
