"""Rules made of names, `and`, `or`, `not` and brackets. They are parsed, and never run as code."""

import ast
import re
from collections.abc import Mapping
from itertools import product

MAX_CHARACTERS = 500
MAX_NAMES = 12
_NAME = r"[A-Za-z_][A-Za-z0-9_]*"


class Rule:
    """A Boolean rule over named facts, such as `group and (incites or insults)`.

    A source that holds anything but names, `and`, `or`, `not` and brackets raises a ValueError.
    """

    def __init__(self, source: str) -> None:
        single_spaced = " ".join(source.split())
        self.source = re.sub(r"(?i)\b(and|or|not)\b", lambda word: word[0].lower(), single_spaced)
        self._tree = _parse(self.source)
        mentions = [node for node in ast.walk(self._tree) if isinstance(node, ast.Name)]
        mentions.sort(key=lambda node: node.col_offset)
        self.names = tuple(dict.fromkeys(node.id for node in mentions))
        if len(self.names) > MAX_NAMES:
            raise ValueError(f"the rule is over the limit of {MAX_NAMES} names")
        self._decided: dict[tuple[bool | None, ...], bool | None] = {}

    def decide(self, facts: Mapping[str, bool | None]) -> bool | None:
        """The outcome if it is the same however the unknown facts turn out, and otherwise None."""
        known = tuple(facts[name] for name in self.names)
        if known not in self._decided:
            possible_values = [(False, True) if fact is None else (fact,) for fact in known]
            worlds = product(*possible_values)
            outcomes = {_holds(self._tree, dict(zip(self.names, world, strict=True))) for world in worlds}
            self._decided[known] = outcomes.pop() if len(outcomes) == 1 else None
        return self._decided[known]

    def spelt_with(self, words: Mapping[str, str]) -> str:
        """The source, with other words in place of its names."""
        return re.sub(_NAME, lambda name: words[name[0]] if name[0] in self.names else name[0], self.source)


def _parse(source: str) -> ast.expr:
    if len(source) > MAX_CHARACTERS:
        raise ValueError(f"the rule is over the limit of {MAX_CHARACTERS} characters")
    fault = f"expected names joined by and, or, not and brackets; found '{source[:80]}'"
    if not re.fullmatch(rf"(?:{_NAME}\b|[ ()])+", source):
        raise ValueError(fault)
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise ValueError(fault) from None
    allowed = ast.BoolOp | ast.boolop | ast.UnaryOp | ast.Not | ast.Name | ast.Load
    if not all(isinstance(node, allowed) for node in ast.walk(tree)):
        raise ValueError(fault)
    return tree


def _holds(node: ast.expr, facts: Mapping[str, bool]) -> bool:
    if isinstance(node, ast.BoolOp):
        operands = (_holds(operand, facts) for operand in node.values)
        return all(operands) if isinstance(node.op, ast.And) else any(operands)
    if isinstance(node, ast.UnaryOp):
        return not _holds(node.operand, facts)
    assert isinstance(node, ast.Name)
    return facts[node.id]
