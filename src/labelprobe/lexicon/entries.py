"""Terms with their categories, which is what every reader of a lexicon produces."""

from dataclasses import dataclass
from typing import NamedTuple

import regex

from labelprobe.lexicon.hebrew import medial
from labelprobe.lexicon.tokens import (
    HYPHENS,
    WORD_RULES,
    common_spelling,
    tokenize,
    tokenize_as_first_release,
)

WILD = "\u2e2f"
"""Stands for a wildcard in a parsed term. It is a letter that nobody types, so it stays inside its word."""

# Not the stars of f**k, :* or \*.
_WILDCARD = regex.compile(r"(?<=\w'?)\*(?!\*)|(?<![*\\])\*(?=\w)|(?<=\w )\*(?= \w)")

Parts = tuple[str, ...]
Weights = dict[str, float]


def parse_term(term: str, word_rules: int = WORD_RULES) -> Parts:
    """A term's tokens, in the form in which a text's tokens are looked up."""
    if term.isascii() and term.isalpha():
        return (term.lower(),)
    with_wildcards = _WILDCARD.sub(WILD, term).replace("\\*", "*")
    if word_rules == 1:
        tokens = tokenize_as_first_release(with_wildcards)
    else:
        tokens = [common_spelling(token) for token in tokenize(with_wildcards)]
    return tuple(medial(token) for token in tokens if token not in HYPHENS)


class Guard(NamedTuple):
    """What must stand beside a term for its entry to apply. The neighbours keep their own counts."""

    before: Parts = ()
    after: Parts = ()
    before_in: tuple[str, ...] = ()
    """The word before is in one of these categories."""


class Entry(NamedTuple):
    """A term's tokens, its weight in each of its categories, and the conditions under which it applies."""

    parts: Parts
    weights: Weights
    guards: tuple[Guard, ...] = ()


@dataclass(frozen=True)
class Origin:
    """What a report says about a lexicon."""

    name: str
    licence: str = "the user's own file"
    credit: str = ""
    model_written: bool = False


@dataclass(frozen=True)
class WordList:
    """One lexicon as it was read: where it comes from, its categories and its entries."""

    origin: Origin
    categories: tuple[str, ...]
    entries: list[Entry]


def merged(entries: list[Entry]) -> list[Entry]:
    """One entry per term, with the categories of all its mentions."""
    by_term: dict[tuple[Parts, tuple[Guard, ...]], Weights] = {}
    for entry in entries:
        if entry.parts:
            by_term.setdefault((entry.parts, entry.guards), {}).update(entry.weights)
    return [Entry(parts, weights, guards) for (parts, guards), weights in by_term.items()]
