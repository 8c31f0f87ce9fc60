"""Advice in plain sentences. They round distances; the formulas are what the robot follows."""

import math
from dataclasses import replace

from tandem import stl
from tandem.advice.logic import negate
from tandem.advice.places import body_name, listing, place
from tandem.advice.primitive import Primitive
from tandem.advice.tree import Advice, AdviceSet
from tandem.attempts import Task

NO_ADVICE = "These attempts support no advice that does better than the operator alone."


def instructions(motion: stl.Formula, task: Task) -> str:
    """A motion as sentences in order of time: "Reach ... between 4 and 8 s. Then ..."."""
    steps = sorted(conjuncts(motion), key=lambda step: (stl.start_effect(step), stl.end_effect(step)))
    told = [motion_words(step, task) for step in steps] or ["drive as you usually would"]
    text = f"{told[0][0].upper()}{told[0][1:]}."
    for before, step, words in zip(steps, steps[1:], told[1:], strict=False):
        text += f" {'Then' if stl.start_effect(step) >= stl.end_effect(before) else 'Also'} {words}."
    return text


def sentences(advice: Advice, task: Task, otherwise: bool = False) -> str:
    """One advice by itself: "If the fast obstacle starts in ..., reach ... between 4 and 8 s"."""
    if advice.selection == stl.TRUE:
        condition = "Otherwise" if otherwise else "In any scene"
    else:
        condition = f"{'Otherwise, if' if otherwise else 'If'} {selection_words(advice.selection, task)}"
    text = instructions(advice.motion, task)
    return f"{condition}, {text[0].lower()}{text[1:]}"


def shortened(advice: AdviceSet) -> list[tuple[Advice, bool]]:
    """Each advice without the conditions that those before it rule out, and whether it had any such."""
    short = []
    for leg in advice.task.leg_names:
        ruled_out: set[stl.Formula] = set()
        for each in (each for each in advice.advices if each.leg == leg):
            parts = conjuncts(each.selection)
            otherwise = bool(ruled_out) and ruled_out <= set(parts)
            own = stl.all_of(part for part in parts if not (otherwise and part in ruled_out))
            short.append((replace(each, selection=own), otherwise))
            ruled_out |= set(conjuncts(negate(own)))
    return short


def in_order(advice: AdviceSet) -> list[str]:
    """The sentences of each of `advice.advices`, to be read from the top: "If ...", "Otherwise, if ..."."""
    return [sentences(each, advice.task, otherwise) for each, otherwise in shortened(advice)]


def summary(advice: AdviceSet, formulas: bool = False) -> str:
    """Every advice with its evidence, and perhaps its formulas, leg by leg, as plain text."""
    blocks, told = [], in_order(advice)
    for leg in advice.trees:
        lines = [f"Leg {leg}"] if leg else []
        if leg in advice.overall:
            lines.append(f"All attempts: {advice.overall[leg]}.")
        numbered = [(number, each) for number, each in enumerate(advice.advices, 1) if each.leg == leg]
        if note := advice.notes.get(leg) or ("" if numbered else NO_ADVICE):
            lines.append(note)
        for number, each in numbered:
            lines += ["", f"{number}. {told[number - 1]}", f"   {evidence_words(each)}"]
            if untracked := each.untracked:
                lines.append(f"   It is for a person to follow: the controller tracks poses, not {listing(untracked)}.")
            lines += [f"   selection: {each.selection}", f"   motion: {each.motion}"] * formulas
        blocks.append("\n".join(lines).strip())
    return "\n\n".join(blocks)


def evidence_words(advice: Advice) -> str:
    """What stands behind one advice."""
    if advice.evidence is None:
        return "Written or edited by hand; give `tandem explain` the attempts to count those that follow it."
    scenes = advice.scenes if advice.scenes and advice.scenes.attempts > advice.evidence.attempts else None
    others = f" Of all attempts in these scenes, {scenes}." if scenes else ""
    if not advice.evidence.attempts:
        return f"No recorded attempt has followed it exactly.{others}"
    return f"Of the attempts that did so, {advice.evidence}.{others}"


def motion_words(formula: stl.Formula, task: Task) -> str:
    """An instruction: "reach the north-east corner (...) between 4 and 8 s"."""
    return _joined(formula, task, motion=True)


def selection_words(formula: stl.Formula, task: Task) -> str:
    """A statement: "the fast obstacle starts in the area ..."."""
    return _joined(formula, task, motion=False)


def conjuncts(formula: stl.Formula) -> tuple[stl.Formula, ...]:
    """The primitives or other parts that a formula joins by `and`; none for `true`."""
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
    where, inside, dwell = place(primitive, task), primitive.inside, f"{_time(primitive.dwell)} s"
    if _brief(primitive):
        return f"be {'in' if inside else 'outside'} {where} at {_time(primitive.end)} s"
    if primitive.always and primitive.dwell:
        return f"never stay {'out of' if inside else 'in'} {where} for more than {dwell} {_during(primitive)}"
    if primitive.always:
        return f"{'stay in' if inside else 'keep out of'} {where} {_during(primitive)}"
    stay = f", and stay {'there' if inside else 'out'} for {dwell}" if primitive.dwell else ""
    return f"{f'reach {where}' if inside else f'be outside {where} at some moment'} {_sometime(primitive)}{stay}"


def _statement(primitive: Primitive, task: Task) -> str:
    who = body_name(primitive.pose[0], task) if primitive.pose else "the scene"
    where = f"{'in' if primitive.inside else 'outside'} {place(primitive, task)}"
    if _brief(primitive):
        return f"{who} starts {where}" if primitive.start < 0.25 else f"at {_time(primitive.start)} s {who} is {where}"
    if primitive.always:
        often = f" at least every {_time(primitive.dwell)} s" if primitive.dwell else ""
        return f"{who} is {where}{often} {_during(primitive)}"
    stay = f" for {_time(primitive.dwell)} s, beginning" if primitive.dwell else ""
    return f"{who} is {where}{stay} {_sometime(primitive)}"


def _during(primitive: Primitive) -> str:
    end = primitive.end + primitive.dwell
    return (
        f"from {_time(primitive.start)} to {_time(end)} s"
        if math.isfinite(end)
        else f"from {_time(primitive.start)} s on"
    )


def _sometime(primitive: Primitive) -> str:
    start, end = primitive.start, primitive.end
    return f"between {_time(start)} and {_time(end)} s" if math.isfinite(end) else f"after {_time(start)} s"


def _time(seconds: float) -> str:
    return f"{round(seconds, 2):g}"
