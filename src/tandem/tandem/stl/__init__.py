"""Weighted signal temporal logic: formulas, their robustness and verdicts, offline and online."""

from tandem.stl.explanation import Explanation, Finding, explain
from tandem.stl.expression import Constant, Expression, Operation, Signal, maximum, minimum, sqrt
from tandem.stl.formula import (
    FALSE,
    TRUE,
    Always,
    And,
    Eventually,
    Formula,
    Historically,
    Implies,
    Junction,
    Named,
    Not,
    Once,
    Or,
    Predicate,
    Release,
    Since,
    Span,
    Trigger,
    Truth,
    Until,
    Verdict,
    Window,
)
from tandem.stl.interval import ENDLESS, Interval
from tandem.stl.node import FormulaError
from tandem.stl.online.monitor import Monitor, remainder
from tandem.stl.parser import parse
from tandem.stl.printing import text
from tandem.stl.recording import read_trace
from tandem.stl.regions import NotLinearError, Polytope, linear
from tandem.stl.rewrite import all_of, any_of, normal_form, substitute, unweighted
from tandem.stl.separation import InseparableError, separate
from tandem.stl.times import end_effect, necessary_length, start_effect, tau
from tandem.stl.tokens import FormulaSyntaxError
from tandem.stl.trace import SignalError
from tandem.stl.windows import load_kernels
from tandem.stl.wording import english

__all__ = [
    "ENDLESS",
    "FALSE",
    "TRUE",
    "Always",
    "And",
    "Constant",
    "Eventually",
    "Explanation",
    "Expression",
    "Finding",
    "Formula",
    "FormulaError",
    "FormulaSyntaxError",
    "Historically",
    "Implies",
    "InseparableError",
    "Interval",
    "Junction",
    "Monitor",
    "Named",
    "Not",
    "NotLinearError",
    "Once",
    "Operation",
    "Or",
    "Polytope",
    "Predicate",
    "Release",
    "Signal",
    "SignalError",
    "Since",
    "Span",
    "Trigger",
    "Truth",
    "Until",
    "Verdict",
    "Window",
    "all_of",
    "any_of",
    "end_effect",
    "english",
    "explain",
    "linear",
    "load_kernels",
    "maximum",
    "minimum",
    "necessary_length",
    "normal_form",
    "parse",
    "read_trace",
    "remainder",
    "separate",
    "sqrt",
    "start_effect",
    "substitute",
    "tau",
    "text",
    "unweighted",
]
