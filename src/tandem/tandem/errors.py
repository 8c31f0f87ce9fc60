"""The errors that Tandem raises for bad input."""

from collections.abc import Iterable
from difflib import get_close_matches


class TandemError(Exception):
    """Bad input. The message names the place, the cause and what would be valid."""


class TandemWarning(UserWarning):
    """Input that was usable, but not exactly as given."""


def suggest(name: str, known: Iterable[str]) -> str:
    """End a message about an unknown name: the nearest known one, if any is near, and all of them."""
    names = list(known)
    by_lower_case = {each.lower(): each for each in names}
    near = get_close_matches(name.lower(), by_lower_case, n=1)
    listing = f"Known: {', '.join(names) or 'none'}."
    return f"Did you mean '{by_lower_case[near[0]]}'? {listing}" if near else listing
