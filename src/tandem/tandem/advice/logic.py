"""Negation that keeps a formula in the paper's templates."""

from tandem.stl import Always, And, Eventually, Formula, Not, Or, Predicate, Truth, all_of, any_of, normal_form


def negate(formula: Formula) -> Formula:
    """The negation, pushed inwards as far as the regions: not F region is the template G not region."""
    match formula:
        case Truth() | Predicate():
            return normal_form(Not(formula))
        case Not():
            return formula.operand
        case Always():
            return Eventually(negate(formula.operand), formula.interval)
        case Eventually():
            return Always(negate(formula.operand), formula.interval)
        case Or():
            return all_of(map(negate, formula.operands))
        case And() if not all(isinstance(part, Predicate) for part in formula.operands):
            return any_of(map(negate, formula.operands))
    return Not(formula)
