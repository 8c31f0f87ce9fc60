"""What expressions and formulas share: immutable trees of limited size, compared by value."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar

from tandem.errors import TandemError

MAX_DEPTH = 100
MAX_SIZE = 200_000


class FormulaError(TandemError):
    """A formula that cannot be built, parsed or used as asked."""


class Node:
    """A tree node. `size` counts the nodes below it as if written out in full, and `depth` their nesting."""

    __match_args__: ClassVar[tuple[str, ...]]
    __array_ufunc__ = None  # NumPy scalars then defer to our reflected operators.
    size: int
    depth: int
    _hash: int

    @property
    def parts(self) -> tuple["Node", ...]:
        """The nodes directly below this one, formulas and expressions alike."""
        return ()

    @cached_property
    def signals(self) -> tuple[str, ...]:
        """The names of the signals used, in order of first appearance."""
        return tuple(dict.fromkeys(name for part in self.parts for name in part.signals))

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, parents first."""
        stack: list[Node] = [self]
        while stack:
            yield (node := stack.pop())
            stack.extend(reversed(node.parts))

    def _seal(self, kind: type["Node"], **cleaned: object) -> None:
        """Store the cleaned fields, check that the parts are of `kind`, and hold the limits."""
        vars(self).update(cleaned)
        size, depth = 1, 0
        for part in self.parts:
            if not isinstance(part, kind):
                raise FormulaError(f"{type(self).__name__} takes {kind.__name__.lower()}s, not {part!r}")
            size, depth = size + part.size, max(depth, part.depth)
        if depth >= MAX_DEPTH:
            raise FormulaError(f"the formula is nested more than {MAX_DEPTH} deep, which is the limit")
        if size > MAX_SIZE:
            raise FormulaError(f"written out, the formula has more than {MAX_SIZE:,} terms, which is the limit")
        vars(self).update(size=size, depth=depth + 1, _hash=hash((type(self), self._fields())))

    def _fields(self) -> tuple[Any, ...]:
        return tuple([getattr(self, name) for name in self.__match_args__])

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        return type(other) is type(self) and self._hash == other._hash and self._fields() == other._fields()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        # Strings hash differently in each process, so a copy sent to a worker is built anew.
        return type(self), self._fields()

    def __str__(self) -> str:
        from tandem.stl.printing import text

        return text(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"
