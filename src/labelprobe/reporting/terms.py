"""The one-line explanations of the terms that reports use."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from labelprobe.config.yamltext import read_yaml
from labelprobe.reporting.page import Block, Figure, Prose, Table, Texts


class Term(NamedTuple):
    name: str
    means: str
    pattern: re.Pattern[str]


@cache
def terms() -> list[Term]:
    found = []
    for name, entry in read_yaml(Path(__file__).parent / "data" / "terms.yaml").items():
        pattern = re.compile(rf"(?:(?<!\w)|(?=\d))(?:{entry.get('match', name)})(?!\w)", re.IGNORECASE)
        found.append(Term(name, entry["means"], pattern))
    return found


class Glossary:
    """Remembers which terms a page has explained so far."""

    def __init__(self) -> None:
        self._left = list(terms())

    def new_in(self, texts: Iterable[str]) -> list[Term]:
        """The terms that appear here for the first time, in their order."""
        text = "\n".join(texts)
        places = {term: found.start() for term in self._left if (found := term.pattern.search(text))}
        self._left = [term for term in self._left if term not in places]
        return sorted(places, key=places.__getitem__)

    def new_in_block(self, block: Block) -> list[Term]:
        """The same for labelprobe's own words in a block. The texts of a corpus use no terms."""
        if isinstance(block, Table):
            headings = dict.fromkeys(name for path in block.paths() for name in path)
            names = (
                [] if block.sensitive else [str(row[0]) for row in block.rows[:40] if isinstance(row[0], str)]
            )
            return self.new_in([block.title, *headings, *names, block.note])
        if isinstance(block, Prose):
            return self.new_in([block.text])
        if isinstance(block, Figure):
            return self.new_in([block.caption])
        return self.new_in([block.title]) if isinstance(block, Texts) else []
