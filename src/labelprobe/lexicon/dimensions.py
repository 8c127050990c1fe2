"""The editable file that groups cues into Huang et al.'s four dimensions and the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from labelprobe.config.schema import Many, Schema, validate
from labelprobe.config.yamltext import read_yaml
from labelprobe.corpus.cells import fold
from labelprobe.errors import UserError

TOP = 25
"""The paper's number of cues."""

SHIPPED = Path(__file__).parent / "data" / "dimensions.yaml"


class _CueKeys(Schema):
    """What the file may say about one cue."""

    rank: int | None = None
    importance: float | None = None
    direction: Literal["positive", "negative"] | None = None
    artefact: bool = False
    aliases: Many[str] = ()


class _DimensionsFile(Schema):
    """The file's content. A dimension holds its cues with their keys, or just lists them."""

    rest: str = "Uncategorised"
    dimensions: dict[str, dict[str, _CueKeys | None] | Many[str] | None]


@dataclass(frozen=True)
class PaperCue:
    """A row of the paper's Table 6. `positive` means that more of the cue goes with implicit hate."""

    cue: str
    dimension: str
    rank: int
    importance: float
    direction: str
    artefact: bool


@dataclass(frozen=True)
class Dimensions:
    """A grouping of cues into dimensions, with the paper's ranking of cues to compare with."""

    names: tuple[str, ...]
    """In the file's order, with `rest` last."""
    rest: str
    """The dimension of the cues that the file does not name."""
    paper: tuple[PaperCue, ...]
    """By rank."""
    members: dict[str, tuple[str, str]]
    """The cue and dimension of each name and alias."""

    def dimension_of(self, cue: str) -> str:
        """The dimension of a feature column; `rest` for one that the file does not name."""
        return self._member(cue)[1]

    def paper_cue(self, cue: str) -> PaperCue | None:
        """The paper's cue that a feature column stands for, if any."""
        name, _ = self._member(cue)
        return next((row for row in self.paper if row.cue == name), None)

    def _member(self, cue: str) -> tuple[str, str]:
        """The cue and dimension of a column, which may be named `LEXICON:category`."""
        name = fold(cue)
        if name in self.members:
            return self.members[name]
        _, _, category = name.partition(":")
        return self.members.get(category, (name, self.rest))


def load_dimensions(path: str | Path | None = None) -> Dimensions:
    """The shipped grouping, or the user's. A file that ranks no cue keeps the paper's 25 to compare with."""
    file = Path(path).expanduser() if path else SHIPPED
    content = validate(_DimensionsFile, read_yaml(file), str(file))
    members: dict[str, tuple[str, str]] = {}
    paper = []
    for dimension, cue, keys in _cues(content):
        member = (fold(cue), dimension)
        for name in map(fold, (cue, *keys.aliases)):
            if name in members and members[name] != member:
                raise UserError(f"{file}: '{name}' stands twice, first under {members[name][1]}. Keep one.")
            members[name] = member
        if keys.rank is not None and keys.importance is not None and keys.direction:
            paper.append(
                PaperCue(fold(cue), dimension, keys.rank, keys.importance, keys.direction, keys.artefact)
            )
        elif keys.rank is not None or keys.importance is not None or keys.direction:
            raise UserError(f"{file}: give '{cue}' all of rank, importance and direction, or none.")
    names = [name for name in content.dimensions if name != content.rest]
    ranked = tuple(sorted(paper, key=lambda row: row.rank)) or load_dimensions().paper
    return Dimensions((*names, content.rest), content.rest, ranked, members)


def _cues(content: _DimensionsFile) -> Iterator[tuple[str, str, _CueKeys]]:
    """The dimension, name and keys of each cue in the file."""
    for dimension, cues in content.dimensions.items():
        keys_by_cue = cues if isinstance(cues, dict) else dict.fromkeys(cues or ())
        for cue, keys in keys_by_cue.items():
            yield dimension, cue, keys or _CueKeys()
