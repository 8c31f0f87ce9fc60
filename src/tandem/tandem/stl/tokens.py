"""The words and symbols of the formula language, and how tightly each operator binds."""

import re
from typing import NamedTuple

from tandem.stl.node import FormulaError

MAX_CHARACTERS = 2_000_000
NAME = r"[^\W\d][\w.@]*"

_ALIASES = {
    "not": "not ! ~ ¬ NOT",
    "and": "and & && ∧ AND",
    "or": "or | || \N{LOGICAL OR} OR",
    "implies": "implies -> => →",
    "always": "always G □",
    "eventually": "eventually F ◇",
    "historically": "historically H",
    "once": "once O",
    "until": "until U",
    "since": "since S",
    "release": "release",
    "trigger": "trigger",
    "true": "true True TRUE",
    "false": "false False FALSE",
    "<=": "≤",
    ">=": "≥",
    "^": "**",
    "-": "\N{MINUS SIGN}",
}
SPELLINGS = {spelling: kind for kind, spellings in _ALIASES.items() for spelling in spellings.split()}

# The order of the logical operators is RTAMT's.
_LOOSEST_FIRST = [
    "implies",
    "or",
    "and",
    "since trigger",
    "until release",
    "not",
    "< <= > >=",
    "+ -",
    "* /",
    "neg",
    "^",
]
POWER = {kind: power for power, kinds in enumerate(_LOOSEST_FIRST, 1) for kind in kinds.split()}

_TOKEN = re.compile(
    rf"""(?:\s+|(?:\#|//)[^\n]*)*+
    (?: (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<word>{NAME})
      | (?P<quoted>`(?:[^`]|``)++`)
      | (?P<symbol>->|=>|<=|>=|!?==|!=|&&|\|\||\*\*|.)
      | (?P<end>\Z) )""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """`kind` is "number", "name", "end" or an operator's usual spelling. `name` is set if it can serve as one."""

    kind: str
    text: str
    position: int
    name: str = ""


class FormulaSyntaxError(FormulaError):
    """Text that is not a formula. The message points at the character, whose index is `position`."""

    position: int = 0


def syntax_error(source: str, position: int, cause: str) -> FormulaSyntaxError:
    """An error that shows the text round `position` with a caret under it."""
    start = source.rfind("\n", 0, position) + 1
    place = f"line {source.count(chr(10), 0, position) + 1}, " if "\n" in source.strip() else ""
    left = max(start, position - 50)
    excerpt = "".join(each if each.isprintable() else " " for each in source[left : position + 25].split("\n")[0])
    where = f"{place}character {position - start + 1} of the formula"
    error = FormulaSyntaxError(f"{where}: {cause}\n  {excerpt}\n  {' ' * (position - left)}^")
    error.position = position
    return error


def token_at(source: str, position: int) -> Token:
    """The first token at or after `position`."""
    found = _TOKEN.match(source, position)
    assert found and found.lastgroup
    group = found.lastgroup
    text, start = found[group], found.start(group)
    if group == "word":
        return Token(SPELLINGS.get(text, "name"), text, start, text)
    if group == "quoted":
        return Token("name", text, start, text[1:-1].replace("``", "`"))
    return Token(SPELLINGS.get(text, text) if group == "symbol" else group, text, start)
