"""The advice report: one HTML file that needs nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2

from tandem import stl
from tandem.advice import Advice, AdviceSet, Evidence, Node, assess, words
from tandem.advice.assessment import by_leg
from tandem.advice.changes import changes
from tandem.advice.places import body_name
from tandem.advice.primitive import primitives
from tandem.advice.traces import Traces
from tandem.attempts import Attempt, Task
from tandem.files import atomic
from tandem.report import advice_regions


@dataclass(frozen=True)
class _Picture:
    source: str
    title: str
    caption: str


@dataclass(frozen=True)
class _Card:
    number: int
    advice: Advice
    says: str
    pictures: list[_Picture]


def write_report(
    path: str | Path, advice: AdviceSet, attempts: Sequence[Attempt] = (), rates: Mapping[str, Evidence] | None = None
) -> None:
    """Write the report, whole or not at all. Given attempts, it draws them and counts on them, not on the file's.

    `rates` are measured success rates to show first, by their titles.
    """
    task, legs = advice.task, by_leg(attempts, advice.task)
    assessment = assess(advice, attempts) if attempts else None
    counted = assessment.advices if assessment else advice.advices
    cards = [
        _Card(number, each, words.sentences(short, task, otherwise), _pictures(each, short, legs[each.leg], task))
        for number, (each, (short, otherwise)) in enumerate(zip(counted, words.shortened(advice), strict=True), 1)
    ]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {
        "percent": lambda share: "n/a" if share is None else f"{share:.0%}",
        "motion": lambda formula: words.instructions(formula, task),
        "selection": lambda formula: words.selection_words(formula, task),
    }
    environment.tests["node"] = lambda tree: isinstance(tree, Node)
    page = environment.from_string(files(__package__).joinpath("advice.html").read_text("utf-8")).render(
        advice=advice,
        assessment=assessment,
        rates=rates or {},
        cards=cards,
        numbers={(card.advice.leg, card.advice.path): card.number for card in cards},
        changes=changes(advice),
        words=words,
        colours=advice_regions,
        always=stl.TRUE,
    )
    with atomic(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _pictures(whole: Advice, short: Advice, attempts: list[Attempt], task: Task) -> list[_Picture]:
    """The selection's regions over all of the leg's attempts, then the motion's over those that it selects."""
    selected = Traces(attempts).verdicts(whole.selection)[0]
    chosen = [each for each, keep in zip(attempts, selected, strict=True) if keep]
    pictures = []
    for formula, shown, motion in ((short.selection, attempts, False), (whole.motion, chosen, True)):
        for primitive in sorted(dict.fromkeys(primitives(formula)), key=lambda each: each.start):
            if source := advice_regions.picture(primitive, shown, task, motion):
                frame = primitive.pose and (body_name(primitive.pose[1], task) if primitive.pose[1] else "the world")
                title = ("Motion" if motion else "Scene") + f", in the frame of {frame}" * bool(frame)
                caption = (words.motion_words if motion else words.selection_words)(primitive.formula, task)
                pictures.append(_Picture(source, title, caption))
    return pictures
