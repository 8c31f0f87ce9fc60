"""Linear predicates, and the convex regions that they bound (advisory paper, equation 3)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tandem.stl.expression import FUNCTIONS, Constant, Expression, Operation, Signal
from tandem.stl.formula import And, Formula, Predicate
from tandem.stl.node import FormulaError
from tandem.stl.rewrite import all_of, normal_form

Affine = tuple[dict[str, float], float]


class NotLinearError(FormulaError):
    """A predicate or formula that is not linear in the signals."""


def linear(predicate: Predicate) -> Affine:
    """(coefficients by signal, constant), such that robustness = sum(coefficient * signal) + constant."""
    greater, lesser = map(_affine, predicate.sides)
    return _sum(greater, _scaled(lesser, -1))


def _affine(node: Expression) -> Affine:
    if isinstance(node, Signal):
        return {node.name: 1.0}, 0.0
    if isinstance(node, Constant):
        return {}, node.value
    assert isinstance(node, Operation)
    parts = [_affine(each) for each in node.operands]
    try:
        match node.op, parts:
            case _ if not any(coefficients for coefficients, _ in parts):
                return {}, FUNCTIONS[node.op].on_floats(*(constant for _, constant in parts))
            case "neg", [only]:
                return _scaled(only, -1)
            case "+" | "-", [first, second]:
                return _sum(first, _scaled(second, 1 if node.op == "+" else -1))
            case "*", [first, second] if not (first[0] and second[0]):
                return _scaled(first, second[1]) if first[0] else _scaled(second, first[1])
            case "/", [first, second] if not second[0]:
                return _scaled(first, 1 / second[1])
            case "^", [first, second] if second == ({}, 1):
                return first
    except (ArithmeticError, ValueError):
        raise FormulaError(f"'{node}' has no value") from None
    raise NotLinearError(f"'{node}' is not linear: only sums of signals times constants are")


def _scaled(affine: Affine, factor: float) -> Affine:
    return {name: factor * value for name, value in affine[0].items() if factor}, factor * affine[1]


def _sum(first: Affine, second: Affine) -> Affine:
    total = {name: first[0].get(name, 0.0) + second[0].get(name, 0.0) for name in first[0] | second[0]}
    return {name: value for name, value in total.items() if value}, first[1] + second[1]


@dataclass(frozen=True)
class Polytope:
    """The region `normals @ point <= offsets`, where a point lists the values of `signals`.

    `normals` is (faces, signals) and `offsets` is (faces,); arrays are accepted and stored as tuples. With unit
    normals, the robustness inside is the distance to the nearest face.
    """

    signals: tuple[str, ...]
    normals: tuple[tuple[float, ...], ...]
    offsets: tuple[float, ...]

    def __post_init__(self) -> None:
        normals, offsets = np.asarray(self.normals, float), np.asarray(self.offsets, float)
        if offsets.ndim != 1 or (normals.shape != (len(offsets), len(self.signals)) and normals.size + offsets.size):
            raise FormulaError(
                f"a region over {len(self.signals)} signals needs normals of shape (faces, {len(self.signals)}) "
                f"and offsets of shape (faces,), not {normals.shape} and {offsets.shape}"
            )
        rows = tuple(map(tuple, normals.tolist()))
        vars(self).update(signals=tuple(self.signals), normals=rows, offsets=tuple(offsets.tolist()))

    @classmethod
    def box(cls, limits: Mapping[str, Sequence[float]]) -> "Polytope":
        """The box with (low, high) for each signal. An infinite limit gives no face."""
        for name, (low, high) in limits.items():
            if not low <= high:
                raise FormulaError(f"the limits of '{name}' are reversed: {low:g} is not below {high:g}")
        normals = np.kron(np.eye(len(limits)), [[-1], [1]])
        offsets = np.array([(-low, high) for low, high in limits.values()], float).ravel()
        return cls._of_arrays(tuple(limits), normals[offsets < np.inf], offsets[offsets < np.inf])

    @classmethod
    def of(cls, formula: Formula, signals: Sequence[str] | None = None) -> "Polytope":
        """The region that a conjunction of linear predicates describes, over `signals` or else its own."""
        names, faces = tuple(formula.signals if signals is None else signals), []
        for node in normal_form(formula).walk():
            if isinstance(node, Predicate) and set(node.signals) <= set(names):
                faces.append(linear(node))
            elif isinstance(node, Formula) and not isinstance(node, And):
                raise NotLinearError(f"'{formula}' is not a conjunction of linear predicates over {', '.join(names)}")
        normals = [[0.0 - coefficients.get(name, 0.0) for name in names] for coefficients, _ in faces]
        return cls._of_arrays(names, np.array(normals), np.array([constant for _, constant in faces]))

    @classmethod
    def _of_arrays(cls, signals: tuple[str, ...], normals: np.ndarray, offsets: np.ndarray) -> "Polytope":
        return cls(signals, tuple(normals), tuple(offsets))

    @cached_property
    def formula(self) -> Formula:
        """Being inside, as one predicate for each face."""
        return all_of(self._face(normal, offset) for normal, offset in zip(self.normals, self.offsets, strict=True))

    def margin(self, points: ArrayLike) -> np.ndarray:
        """The robustness of being inside, shape (...), at points of shape (..., signals)."""
        normals = np.reshape(self.normals, (-1, len(self.signals)))
        return np.min(np.array(self.offsets) - np.asarray(points) @ normals.T, axis=-1, initial=np.inf)

    def _face(self, normal: tuple[float, ...], offset: float) -> Predicate:
        # A face reads best with a positive first coefficient: `x >= 1`, not `-x <= -1`.
        sign = -1 if next(filter(None, normal), 1) < 0 else 1
        total: Expression | None = None
        for name, value in zip(self.signals, normal, strict=True):
            if value:
                term = Signal(name) if abs(value) == 1 else abs(value) * Signal(name)
                total = term if total is None else total + term if sign * value > 0 else total - term
        return Predicate(total or Constant(0), "<=" if sign > 0 else ">=", Constant(sign * offset))
