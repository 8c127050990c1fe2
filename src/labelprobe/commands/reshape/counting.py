"""What is counted in each text without a model: lengths, cues, their SHAP values, and saved toxicity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from labelprobe.attribution.cue_model import SavedCues
from labelprobe.commands.reshape.config import ORIGINAL, Config
from labelprobe.commands.reshape.metrics.displacement import lengths, word_counts
from labelprobe.commands.reshape.rewriting import Rewrites
from labelprobe.config.schema import validate
from labelprobe.corpus.cells import as_number, fold
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.lexicon.dimensions import load_dimensions
from labelprobe.lexicon.features import Lexicon
from labelprobe.lexicon.keys import LexiconKeys
from labelprobe.store.record import RunInfo

_KEPT = ("cue", "rank", "direction", "dimension", "artefact")


@dataclass(frozen=True)
class TextMeasurer:
    lexicon: Lexicon | None
    """For the cue table."""
    open_lexicon: Lexicon | None
    """For the rules of displacement."""
    cues: list[dict[str, Any]]
    saved: SavedCues | None

    @classmethod
    def of(cls, corpus: Corpus, settings: Config) -> "TextMeasurer":
        saved, plain = (
            SavedCues.open(settings.cues) if settings.cues else None,
            LexiconKeys().lexicon_if_any(corpus),
        )
        lexicon = (validate(LexiconKeys, saved.lexicon_keys, "cues") if saved else settings).lexicon_if_any(
            corpus
        )
        if lexicon is None:
            return cls(None, plain, [], None)
        lexicon.need_words()
        if plain and plain.fingerprint() == lexicon.fingerprint():
            plain = lexicon  # Each text is then counted once.
        if saved:
            if lexicon.fingerprint() != saved.fingerprint:
                raise UserError(
                    f"cues: the lexicon has changed since {settings.cues} was made. Run cues again."
                )
            return cls(lexicon, plain, [{key: line[key] for key in _KEPT} for line in saved.table], saved)
        dimensions = load_dimensions(settings.dimensions)
        # Each of the paper's cues is stood for by the lexicon's own of that name, else by its first alias.
        columns = sorted(lexicon.columns, key=lambda name: name not in {row.cue for row in dimensions.paper})
        own = {dimensions.paper_cue(name): name for name in reversed(columns)}
        cues = [
            {key: getattr(row, key) for key in _KEPT} | {"cue": own[row]}
            for row in dimensions.paper
            if row in own
        ]
        return cls(lexicon, plain, cues, None)

    def about(self, texts: Sequence[str]) -> RunInfo:
        """For run.json."""
        return {
            "lexicon": self.lexicon and self.lexicon.describe(self.lexicon.features(texts)),
            "cues": self.cues,
            "cue_target": self.saved.target if self.saved else None,
        }

    def hashes(self) -> dict[str, str]:
        saved = (
            {"run of cues": digest([self.saved.run.info["fitted"], self.saved.table])} if self.saved else {}
        )
        return saved | ({"lexicon": self.lexicon.fingerprint()} if self.lexicon else {})

    def lines(
        self, corpus: Corpus, rewrites: Rewrites, toxicity: dict[str, list[Any]]
    ) -> Iterator[dict[str, Any]]:
        """For `measures.jsonl`: the originals, under no rewriter, and every rewrite that has a text."""
        ids, originals = corpus.rows["id"].tolist(), corpus.rows["text"].tolist()
        versions: dict[str | None, dict[int, str]] = {None: dict(enumerate(originals))}
        for name, own in rewrites.items():
            versions[name] = {row: each.rewrite for row, each in enumerate(own) if each.rewrite}
        for rewriter, texts in versions.items():
            tables = {
                name: table.to_dict("records") for name, table in self._tables(list(texts.values())).items()
            }
            scores = toxicity.get(fold(rewriter or ORIGINAL))
            for place, (row, text) in enumerate(texts.items()):
                line = {"id": ids[row], "rewriter": rewriter, **lengths(text, originals[row])}
                line |= {name: table[place] for name, table in tables.items()}
                yield line | ({"toxicity": scores[row]} if scores else {})

    def _tables(self, texts: list[str]) -> dict[str, pd.DataFrame]:
        tables = {}
        plain = self.open_lexicon.features(texts) if self.open_lexicon else None
        if plain is not None:
            tables["counts"] = word_counts(plain)
        if self.lexicon and self.cues:
            features = (
                plain
                if plain is not None and self.lexicon is self.open_lexicon
                else self.lexicon.features(texts)
            )
            tables["cues"] = features[[line["cue"] for line in self.cues]].round(4)
            if self.saved:
                dimensions = self.saved.run.info["dimension_of"]
                tables["shap"] = self.saved.contributions(features).T.groupby(dimensions, sort=False).sum().T
        return tables


def saved_toxicity(corpus: Corpus, settings: Config) -> dict[str, list[float | None]]:
    """By folded name. A blank cell is a text without a score."""
    found = {}
    for name, column in settings.toxicity_columns.items():
        cells = corpus.column(column, f"toxicity_columns.{name}")
        found[fold(name)] = scores = [as_number(cell) for cell in cells]
        for row, cell, score in zip(corpus.rows["id"], cells, scores, strict=True):
            if cell.strip() and (score is None or not 0 <= score <= 1):
                raise UserError(
                    f"toxicity_columns.{name}: '{cell[:40]}' in the column {column} (id {row}) is no score "
                    "from 0 to 1. Correct it, or leave it blank."
                )
    return found
