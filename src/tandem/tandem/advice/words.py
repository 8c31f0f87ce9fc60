"""Advice in plain sentences. They round distances; the formulas are what the robot follows."""

import math
from dataclasses import replace

from tandem import stl
from tandem.advice.logic import negate
from tandem.advice.places import body_name, place
from tandem.advice.primitive import Primitive
from tandem.advice.tree import Advice, AdviceSet
from tandem.attempts import Task

NO_ADVICE = "These attempts support no advice that does better than the operator alone."


def sentences(advice: Advice, task: Task) -> str:
    """ "If the fast obstacle starts in ..., reach ... between 4 and 8 s. Then ..."."""
    steps = sorted(_conjuncts(advice.motion), key=lambda step: (stl.start_effect(step), stl.end_effect(step)))
    told = [motion_words(step, task) for step in steps] or ["drive as you usually would"]
    condition = "In any scene" if advice.selection == stl.TRUE else f"If {selection_words(advice.selection, task)}"
    text = f"{condition}, {told[0]}."
    for before, step, words in zip(steps, steps[1:], told[1:], strict=False):
        text += f" {'Then' if stl.start_effect(step) >= stl.end_effect(before) else 'Also'} {words}."
    return text


def summary(advice: AdviceSet) -> str:
    """Every advice with its evidence, leg by leg, as plain text."""
    blocks = []
    for leg in advice.trees:
        lines = [f"Leg {leg}"] if leg else []
        if leg in advice.overall:
            lines.append(f"All attempts: {advice.overall[leg]}.")
        numbered = [(number, each) for number, each in enumerate(advice.advices, 1) if each.leg == leg]
        if note := advice.notes.get(leg) or ("" if numbered else NO_ADVICE):
            lines.append(note)
        for number, each in numbered:
            lines += ["", f"{number}. {sentences(each, advice.task)}", f"   {evidence_words(each)}"]
        blocks.append("\n".join(lines).strip())
    return "\n\n".join(blocks)


def evidence_words(advice: Advice) -> str:
    """What stands behind one advice."""
    if advice.evidence is None:
        return "Written or edited by hand; `tandem assess` counts the attempts that follow it."
    if not advice.evidence.attempts:
        return "No recorded attempt has followed it yet."
    return f"Of the attempts that did so, {advice.evidence}."


def motion_words(formula: stl.Formula, task: Task) -> str:
    """An instruction: "reach the north-east corner (...) between 4 and 8 s"."""
    return _joined(formula, task, motion=True)


def selection_words(formula: stl.Formula, task: Task) -> str:
    """A statement: "the fast obstacle starts in the area ..."."""
    return _joined(formula, task, motion=False)


def _conjuncts(formula: stl.Formula) -> tuple[stl.Formula, ...]:
    if isinstance(formula, stl.And) and not Primitive.of(formula):
        return formula.operands
    return () if formula == stl.TRUE else (formula,)


def _joined(formula: stl.Formula, task: Task, motion: bool, nested: bool = False) -> str:
    if primitive := Primitive.of(formula):
        return _instruction(primitive, task) if motion else _statement(primitive, task)
    if isinstance(formula, stl.Not) and not isinstance(pushed := negate(formula.operand), stl.Not):
        return _joined(pushed, task, motion, nested)
    if isinstance(formula, stl.Junction):
        parts = _merged(formula) if isinstance(formula, stl.And) else formula.operands
        words = (", and " if formula.universal else ", or ").join(_joined(each, task, motion, True) for each in parts)
        if len(parts) == 1:
            return words
        words = words if formula.universal else f"either {words}"
        return f"({words})" if nested else words
    if isinstance(formula, stl.Truth):
        return ("do anything" if motion else "in any scene") if formula.value else "never"
    return f"move so that {formula}" if motion else f"{formula} holds"


def _merged(formula: stl.And) -> list[stl.Formula]:
    """The operands, with regions that one body must stay in during one window made into one region."""
    parts: dict[object, stl.Formula] = {}
    for part in formula.operands:
        new = Primitive.of(part)
        if new is None or not new.inside or new.dwell or not (new.always or _brief(new)):
            parts[part] = part
            continue
        key = (new.region.signals, new.start, new.end)
        if key in parts and (old := Primitive.of(parts[key])):
            faces = (old.region.normals + new.region.normals, old.region.offsets + new.region.offsets)
            part = replace(new, region=stl.Polytope(new.region.signals, *faces)).formula
        parts[key] = part
    return list(parts.values())


def _brief(primitive: Primitive) -> bool:
    """Whether a person would take its window for an instant."""
    return primitive.end + primitive.dwell - primitive.start <= 0.25


def _instruction(primitive: Primitive, task: Task) -> str:
    where, inside, dwell = place(primitive, task), primitive.inside, f"{primitive.dwell:g} s"
    if _brief(primitive):
        return f"be {'in' if inside else 'outside'} {where} at {primitive.end:g} s"
    if primitive.always and primitive.dwell:
        return f"never stay {'out of' if inside else 'in'} {where} for more than {dwell} {_during(primitive)}"
    if primitive.always:
        return f"{'stay in' if inside else 'keep out of'} {where} {_during(primitive)}"
    stay = f", and stay {'there' if inside else 'out'} for {dwell}" if primitive.dwell else ""
    return f"{'reach' if inside else 'get out of'} {where} {_sometime(primitive)}{stay}"


def _statement(primitive: Primitive, task: Task) -> str:
    who = body_name(primitive.pose[0], task) if primitive.pose else "the scene"
    where = f"{'in' if primitive.inside else 'outside'} {place(primitive, task)}"
    if _brief(primitive):
        return f"{who} starts {where}" if primitive.start < 0.25 else f"at {primitive.start:g} s {who} is {where}"
    if primitive.always:
        often = f" at least every {primitive.dwell:g} s" if primitive.dwell else ""
        return f"{who} is {where}{often} {_during(primitive)}"
    stay = f" for {primitive.dwell:g} s, beginning" if primitive.dwell else ""
    return f"{who} is {where}{stay} {_sometime(primitive)}"


def _during(primitive: Primitive) -> str:
    end = primitive.end + primitive.dwell
    return f"from {primitive.start:g} to {end:g} s" if math.isfinite(end) else f"from {primitive.start:g} s on"


def _sometime(primitive: Primitive) -> str:
    start, end = primitive.start, primitive.end
    return f"between {start:g} and {end:g} s" if math.isfinite(end) else f"after {start:g} s"
