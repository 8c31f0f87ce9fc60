"""The times that the advisory paper reads off a formula, counted from when it is evaluated.

The paper has only G and F. Until counts both operands, and a past operator reaches back from now.
"""

from tandem.stl import formula as f


def necessary_length(formula: f.Formula) -> float:
    """How long a trace must last for every window to be complete (section II)."""
    return max(0.0, end_effect(formula))


def start_effect(formula: f.Formula) -> float:
    """The earliest time whose sample can matter (equation 4). Past operators can make it negative."""
    starts = [start_effect(child) for child in formula.children]
    if isinstance(formula, f.Window | f.Span):
        shift = -formula.interval.end if formula.past else formula.interval.start
        starts = [start + shift if formula.past or k == len(starts) - 1 else start for k, start in enumerate(starts)]
    return min(starts, default=0.0)


def end_effect(formula: f.Formula) -> float:
    """The latest time whose sample can matter (equation 4)."""
    ends = [end_effect(child) for child in formula.children]
    if isinstance(formula, f.Window | f.Span):
        shift = -formula.interval.start if formula.past else formula.interval.end
        ends = [end + shift if not formula.past or k == len(ends) - 1 else end for k, end in enumerate(ends)]
    return max(ends, default=0.0)


def tau(formula: f.Formula, label: int) -> float:
    """No shorter prefix can strongly satisfy the formula (label 1) or strongly violate it (-1): Proposition 1."""
    satisfy = label > 0
    match formula:
        case f.Not(operand):
            return tau(operand, -1 if satisfy else 1)
        case f.Named(_, operand):
            return tau(operand, label)
        case f.Implies(left, right):
            return tau(f.Or((f.Not(left), right)), label)
        case f.Junction(operands):
            return (max if formula.universal == satisfy else min)([tau(each, label) for each in operands], default=0.0)
        case f.Window() | f.Span() if not formula.past:
            needs_all = formula.universal == satisfy
            time = tau(formula.children[-1], label) + (formula.interval.end if needs_all else formula.interval.start)
            return min(time, tau(formula.left, label)) if needs_all and isinstance(formula, f.Span) else time
    return 0.0
