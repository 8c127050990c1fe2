"""What each word of a text adds to a judge's probability, and how that is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

MAX_EVALS = 500
"""The default budget of model evaluations for explaining one text."""
_STORED_AS_IS = ("words", "values", "base", "score", "verdict", "seen", "exact")


class Shares(NamedTuple):
    """One class's probability, divided among the words."""

    values: list[float]
    base: float
    score: float


class Deletion(NamedTuple):
    """How far the verdict's probability falls when a share of the words is deleted."""

    share: float
    top: float
    """The fall without the words that most support the verdict."""
    random: float
    """The mean fall without as many random words."""


@dataclass(frozen=True)
class Attribution:
    """What each word of one text adds to the probability of the class `target`.

    `base`, the probability for an empty text, plus the `values` is `score`, the probability for this text.
    """

    text: str
    words: list[str]
    values: list[float]
    base: float
    score: float
    target: str
    verdict: str
    """The likeliest class."""
    seen: int
    """How many words the model reads. The others have the value 0."""
    exact: bool = True
    """False if the budget ended while some neighbouring words still shared a value."""
    others: dict[str, Shares] = field(default_factory=dict)
    """The other classes of a judge that is not binary."""
    deletions: list[Deletion] = field(default_factory=list)

    def of_class(self, name: str) -> Shares:
        """The words' shares in the probability of this class."""
        if name == self.target:
            return Shares(self.values, self.base, self.score)
        return self.others[name]

    def places(self) -> list[tuple[int, int]]:
        """Where each word starts and ends in the text."""
        places = []
        end = 0
        for word in self.words:
            start = self.text.index(word, end)
            end = start + len(word)
            places.append((start, end))
        return places

    def line(self) -> dict[str, Any]:
        """The attribution as a line of a JSON lines file.

        It leaves out the text, which the run stores with its rows.
        """
        line: dict[str, Any] = {"class": self.target}
        line |= {key: getattr(self, key) for key in _STORED_AS_IS}
        if self.others:
            line["others"] = {name: shares._asdict() for name, shares in self.others.items()}
        if self.deletions:
            line["deletions"] = [deletion._asdict() for deletion in self.deletions]
        return line

    @classmethod
    def from_line(cls, line: Mapping[str, Any], text: str) -> "Attribution":
        """Rebuild an attribution from its stored line and its text."""
        return cls(
            text,
            target=line["class"],
            others={name: Shares(**shares) for name, shares in line.get("others", {}).items()},
            deletions=[Deletion(**deletion) for deletion in line.get("deletions", ())],
            **{key: line[key] for key in _STORED_AS_IS},
        )
