"""`tandem import`: a bag as an attempt."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tandem.errors import TandemError
from tandem_cli import output
from tandem_cli.options import Json


class Label(StrEnum):
    """How the attempt ended."""

    SUCCESS = "success"
    FAILURE = "failure"


def command(
    bag: Annotated[Path, typer.Argument(metavar="BAG", help="A ROS 2 bag's folder, or a .mcap, .db3 or .bag file.")],
    robot: Annotated[str | None, typer.Option(metavar="TOPIC", help="The robot's poses.")] = None,
    objects: Annotated[
        list[str] | None, typer.Option("--object", metavar="NAME=TOPIC", help="An object's poses. Repeat for each.")
    ] = None,
    label: Annotated[Label | None, typer.Option(case_sensitive=False, help="How the attempt ended.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The .csv or .csv.gz file to write.")] = None,
    leg: Annotated[str, typer.Option(metavar="NAME", help="The leg of the task that the bag shows.")] = "",
    max_gap: Annotated[float, typer.Option(min=0, help="The most seconds without a pose to accept.")] = 1.0,
    as_json: Json = False,
) -> None:
    """Turn a bag into an attempt. With no topic named, list the topics that hold poses."""
    from tandem.attempts import FAILURE, SUCCESS, write_attempts
    from tandem.attempts.bags import read_bag

    if robot is None:
        return _list(bag, as_json, importing=bool(objects or label or out))
    if label is None or out is None:
        raise TandemError(f"{bag}: to import it, give --label success or --label failure, and --out FILE.csv")
    if not out.name.lower().endswith((".csv", ".csv.gz")):
        raise TandemError(f"{out}: --out must name a .csv or .csv.gz file")
    attempt = read_bag(bag, robot, _named(objects or []), SUCCESS if label == "success" else FAILURE, leg, max_gap)
    replaced = out.exists()
    write_attempts(out, [attempt])
    if replaced:
        output.remark(f"warning: {out} was replaced, not added to; give each bag a file of its own, in one folder")
    start, end = ([float(attempt.signals[f"robot.{axis}"][row]) for axis in "xyz"] for row in (0, -1))
    values = {"out": out, "samples": len(attempt.t), "duration": attempt.duration, "start": start, "end": end}
    points = " to ".join("({:.3f}, {:.3f}, {:.3f})".format(*point) for point in (start, end))
    text = f"Wrote {out}: a {label} of {attempt.duration:.1f} s in {len(attempt.t)} samples, from {points}."
    return output.result(as_json, values, text)


def _named(pairs: list[str]) -> dict[str, str]:
    objects: dict[str, str] = {}
    for pair in pairs:
        name, _, topic = (part.strip() for part in pair.partition("="))
        if not name or not topic or name in objects:
            raise TandemError(f"--object '{pair}': write NAME=TOPIC, such as cart=/cart/pose, with each name once")
        objects[name] = topic
    return objects


def _list(bag: Path, as_json: bool, importing: bool) -> None:
    from tandem.attempts.bag_topics import candidates

    found = candidates(bag)
    rows = [(each.topic, each.type, each.messages or "0 (empty)") for each in found]
    listing = output.table(("Topic", "Type", "Messages"), rows)
    if not found:
        raise TandemError(f"{bag}: no topic holds poses; record Odometry, PoseStamped or TF messages")
    if not any(each.messages for each in found):
        raise TandemError(f"{bag}: every topic that could hold poses is empty; no message was recorded on\n{listing}")
    if importing:
        raise TandemError(f"{bag}: name the robot's topic with --robot. The candidates are\n{listing}")
    text = f"{listing}\nImport one with --robot TOPIC --label success|failure --out FILE.csv"
    output.result(as_json, {"candidates": [each._asdict() for each in found]}, text)
