"""`tandem doctor`: listen to a live graph, and say what is wrong with it."""

from typing import TYPE_CHECKING, Annotated

import typer

from tandem_cli import output
from tandem_cli.options import Json, TaskName

if TYPE_CHECKING:
    from tandem_ros.doctor.evidence import Evidence, Topic


def command(
    task: TaskName = None,
    preset: Annotated[str, typer.Option(metavar="NAME|FILE", help="The kind of base or drone.")] = "",
    namespace: Annotated[
        str | None, typer.Option(help="Where the graph runs; found by itself if only one does.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=1, max=600, help="How long to listen.")] = 3.0,
    as_json: Json = False,
) -> None:
    """Say which topic is silent, late, or of the wrong type, frame or QoS, and who else publishes cmd_vel.

    A running graph tells the doctor its topics. Give --task and --preset to check a robot before starting one.
    """
    from tandem_ros.availability import require_ros

    require_ros()
    from tandem_ros.doctor.findings import findings
    from tandem_ros.doctor.listening import examine
    from tandem_ros.preset import find_preset
    from tandem_ros.tasks import given_task

    evidence = examine(given_task(task or "", ""), find_preset(preset), namespace, seconds)
    found = findings(evidence)
    rows = [_row(topic, evidence) for topic in evidence.topics.values() if topic.publishers]
    values = {
        "healthy": all(finding.level != "error" for finding in found),
        "findings": [finding._asdict() for finding in found],
        "topics": rows,
        "nodes": {name: message for name, (_, message) in evidence.nodes.items()},
    }
    cells = [(row["topic"], row["rate"], row["frame"], row["publishers"]) for row in rows]
    table = output.table(("Topic", "Hz", "Frame", "Published by"), cells) + "\n\n" if rows else ""
    lines = [f"{finding.level}: {finding.subject}: {finding.text}" for finding in found]
    output.result(as_json, values, table + ("\n".join(lines) or "Nothing is wrong."))


def _row(topic: "Topic", evidence: "Evidence") -> dict[str, object]:
    count = sum(sample.arrival > evidence.start for sample in topic.samples)
    return {
        "topic": topic.name,
        "rate": round(count / (evidence.end - evidence.start), 1),
        "frame": topic.samples[-1].frame if topic.samples else "",
        "publishers": ", ".join(sorted({end.node for end in topic.publishers})),
    }
