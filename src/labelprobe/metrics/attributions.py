"""What each word of a text adds to a judge's probability, and how that is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

MAX_EVALS = 500


class Shares(NamedTuple):
    """One class's probability, divided among the words."""

    values: list[float]
    base: float
    score: float


class Deletion(NamedTuple):
    """How far the verdict's probability falls when a share of the words is deleted."""

    share: float
    top: float
    random: float


@dataclass(frozen=True)
class Attribution:
    """`base`, the probability of `target` for an empty text, plus the `values` is `score`, the text's own."""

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
        return Shares(self.values, self.base, self.score) if name == self.target else self.others[name]

    def line(self) -> dict[str, Any]:
        """For a JSON lines file. It leaves out the text, which the run stores with its rows."""
        line = {"class": self.target} | {key: getattr(self, key) for key in _PLAIN}
        extras = {
            "others": {name: shares._asdict() for name, shares in self.others.items()},
            "deletions": [each._asdict() for each in self.deletions],
        }
        return line | {key: value for key, value in extras.items() if value}

    @classmethod
    def from_line(cls, line: Mapping[str, Any], text: str) -> "Attribution":
        return cls(
            text,
            target=line["class"],
            others={name: Shares(**shares) for name, shares in line.get("others", {}).items()},
            deletions=[Deletion(**each) for each in line.get("deletions", ())],
            **{key: line[key] for key in _PLAIN},
        )


_PLAIN = ("words", "values", "base", "score", "verdict", "seen", "exact")
