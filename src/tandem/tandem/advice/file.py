"""The advice file: YAML that a person can read and edit, with all that is needed to use it."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from tandem import stl
from tandem.advice.evidence import Evidence
from tandem.advice.tree import AdviceSet, Leaf, Node, Tree
from tandem.advice.words import in_order
from tandem.attempts import ROBOT, Task, frames
from tandem.errors import TandemError, suggest
from tandem.records import Document, Record, check, load, save

_ADVISE, _NONE = "advise", "no advice"


class _Node(Record):
    selection: str = "true"
    motion: str = "true"
    exclusive: bool = True
    then: Any = _ADVISE
    otherwise: Any = _NONE

    @field_validator("selection", "motion", mode="before")
    @classmethod
    def _truth_as_text(cls, value: Any) -> Any:
        """YAML reads an unquoted `true` as a Boolean."""
        return str(value).lower() if isinstance(value, bool) else value


class _Counts(Record):
    """The rate and its interval are there for the reader, and are worked out again from the counts."""

    attempts: NonNegativeInt
    successes: NonNegativeInt
    success_rate: float | None = None
    interval: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.successes > self.attempts:
            raise ValueError(f"{self.successes} successes cannot come from {self.attempts} attempts")
        return self


class _Summary(Record):
    says: str = ""
    followed: _Counts | None = None
    in_these_scenes: _Counts | None = None
    key: str = ""


class _Leg(Record):
    name: str | None = None
    criterion: str | None = None
    note: str | None = None
    overall: _Counts | None = None
    advices: tuple[_Summary, ...] = ()
    tree: Any
    before_refinement: Any = None


class _File(Document):
    KIND = "advice"

    legs: tuple[_Leg, ...] = Field(min_length=1)
    task: Task
    fingerprints: tuple[str, ...] = ()


def read_advice(path: str | Path) -> AdviceSet:
    """Read and check an advice file. The trees are what counts: an edited advice loses its evidence."""
    file = load(path, _File)
    legs = {leg.name or "": leg for leg in file.legs}
    if len(legs) < len(file.legs):
        raise TandemError(f"{path}: legs: two legs have the same name; give each leg one tree")
    trees, previous = {}, {}
    for index, (name, leg) in enumerate(legs.items()):
        place = f"{path}: legs.{index}"
        if name not in file.task.leg_names:
            raise TandemError(f"{place}.name: the task has no leg '{name}'. {suggest(name, file.task.legs)}")
        trees[name] = _read_tree(leg.tree, file.task, f"{place}.tree")
        if leg.before_refinement is not None:
            previous[name] = _read_tree(leg.before_refinement, file.task, f"{place}.before_refinement")
    summaries = [each for leg in file.legs for each in leg.advices]
    return AdviceSet(
        file.task,
        trees,
        frozenset(file.fingerprints),
        evidence={each.key: _evidence(each.followed) for each in summaries if each.followed},
        scenes={each.key: _evidence(each.in_these_scenes) for each in summaries if each.in_these_scenes},
        overall={name: _evidence(leg.overall) for name, leg in legs.items() if leg.overall},
        criteria={name: leg.criterion for name, leg in legs.items() if leg.criterion},
        notes={name: leg.note for name, leg in legs.items() if leg.note},
        previous=previous,
    )


def write_advice(path: str | Path, advice: AdviceSet) -> None:
    """Write an advice file, whole or not at all."""
    legs = [
        _Leg(
            name=name or None,
            criterion=advice.criteria.get(name),
            note=advice.notes.get(name) or None,
            overall=_counts(advice.overall.get(name)),
            advices=tuple(
                _Summary(says=says, followed=_counts(each.evidence), in_these_scenes=_counts(each.scenes), key=each.key)
                for each, says in zip(advice.advices, in_order(advice), strict=True)
                if each.leg == name
            ),
            tree=_write_tree(tree),
            before_refinement=_write_tree(advice.previous[name]) if name in advice.previous else None,
        )
        for name, tree in advice.trees.items()
    ]
    save(path, _File(legs=tuple(legs), task=advice.task, fingerprints=tuple(sorted(advice.fingerprints))))


def _read_tree(data: Any, task: Task, place: str, depth: int = 0) -> Tree:
    if data in (_ADVISE, _NONE):
        return Leaf(data == _ADVISE)
    if not isinstance(data, dict) or depth > 100:
        raise TandemError(
            f"{place}: expected '{_ADVISE}', '{_NONE}', or a node with selection, motion, then and otherwise, "
            f"at most 100 deep; found {data!r:.60}"
        )
    node = check(data, _Node, place)
    return Node(
        _read_formula(node.motion, task, f"{place}.motion", motion=True),
        _read_formula(node.selection, task, f"{place}.selection", motion=False),
        _read_tree(node.then, task, f"{place}.then", depth + 1),
        _read_tree(node.otherwise, task, f"{place}.otherwise", depth + 1),
        node.exclusive,
    )


def _read_formula(text: str, task: Task, place: str, motion: bool) -> stl.Formula:
    try:
        formula = stl.parse(text)
    except TandemError as error:
        raise TandemError(f"{place}: {error}") from error
    bodies = (ROBOT, *task.objects)
    for name in sorted(formula.signals):
        if pose := frames.pose_signal(name):
            for body in {pose.body, pose.frame or ROBOT} - set(bodies):
                raise TandemError(f"{place}: '{name}': the task has no object '{body}'. {suggest(body, bodies)}")
            if motion and pose.body != ROBOT:
                raise TandemError(f"{place}: a motion is about the robot, but '{name}' is not; use it in `selection`")
    return formula


def _write_tree(tree: Tree) -> Any:
    if isinstance(tree, Leaf):
        return _ADVISE if tree.success else _NONE
    formulas = {"selection": str(tree.selection), "motion": str(tree.motion), "exclusive": tree.exclusive}
    return formulas | {"then": _write_tree(tree.left), "otherwise": _write_tree(tree.right)}


def _evidence(counts: _Counts) -> Evidence:
    return Evidence(counts.attempts, counts.successes)


def _counts(evidence: Evidence | None) -> _Counts | None:
    return None if evidence is None else _Counts.model_validate(evidence.figures)
