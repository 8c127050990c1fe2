"""The editable file that groups cues into Huang et al.'s four dimensions and the rest."""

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


class _Cue(Schema):
    rank: int | None = None
    importance: float | None = None
    direction: Literal["positive", "negative"] | None = None
    artefact: bool = False
    aliases: Many[str] = ()


class _File(Schema):
    rest: str = "Uncategorised"
    dimensions: dict[str, dict[str, _Cue | None] | Many[str] | None]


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
    names: tuple[str, ...]
    """In the file's order, with `rest` last."""
    rest: str
    paper: tuple[PaperCue, ...]
    """By rank."""
    members: dict[str, tuple[str, str]]
    """The cue and dimension of each name and alias."""

    def dimension_of(self, cue: str) -> str:
        """The dimension of a feature column; `rest` for one that the file does not name."""
        return self._member(cue)[1]

    def paper_cue(self, cue: str) -> PaperCue | None:
        """The paper's cue that a feature column stands for, if any."""
        return next((row for row in self.paper if row.cue == self._member(cue)[0]), None)

    def _member(self, cue: str) -> tuple[str, str]:
        name = fold(cue)
        return self.members.get(name) or self.members.get(name.partition(":")[2], (name, self.rest))


def load_dimensions(path: str | Path | None = None) -> Dimensions:
    """The shipped grouping, or the user's. A file that ranks no cue keeps the paper's 25 to compare with."""
    file = Path(path).expanduser() if path else SHIPPED
    content = validate(_File, read_yaml(file), str(file))
    members: dict[str, tuple[str, str]] = {}
    paper = []
    for dimension, cues in content.dimensions.items():
        for cue, keys in (cues if isinstance(cues, dict) else dict.fromkeys(cues or ())).items():
            own = keys or _Cue()
            for name in map(fold, (cue, *own.aliases)):
                if members.setdefault(name, (fold(cue), dimension)) != (fold(cue), dimension):
                    raise UserError(
                        f"{file}: '{name}' stands twice, first under {members[name][1]}. Keep one."
                    )
            if own.rank is not None and own.importance is not None and own.direction:
                paper.append(
                    PaperCue(fold(cue), dimension, own.rank, own.importance, own.direction, own.artefact)
                )
            elif own.rank is not None or own.importance is not None or own.direction:
                raise UserError(f"{file}: give '{cue}' all of rank, importance and direction, or none.")
    names = (*(name for name in content.dimensions if name != content.rest), content.rest)
    ranked = tuple(sorted(paper, key=lambda row: row.rank)) or load_dimensions().paper
    return Dimensions(names, content.rest, ranked, members)
