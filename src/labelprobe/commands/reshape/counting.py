"""What is counted in each text without a model: lengths, cues, their SHAP values, and saved toxicity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from labelprobe.attribution.cue_model import SavedCues
from labelprobe.commands.reshape.config import ORIGINAL, Config
from labelprobe.commands.reshape.metrics.displacement import lengths, word_counts
from labelprobe.commands.reshape.rewriting import Rewrites, texts_by_row
from labelprobe.config.schema import validate
from labelprobe.corpus.cells import as_number, fold
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.lexicon.dimensions import Dimensions, PaperCue, load_dimensions
from labelprobe.lexicon.features import Lexicon
from labelprobe.lexicon.keys import LexiconKeys
from labelprobe.store.record import RunInfo

_CUE_KEYS = ("cue", "rank", "direction", "dimension", "artefact")
"""What is kept of each line of a cue table."""


@dataclass(frozen=True)
class TextMeasurer:
    """Measures originals and rewrites with lexicons and, given a run of `cues`, with its trees."""

    lexicon: Lexicon | None
    """For the cue table."""
    open_lexicon: Lexicon | None
    """For the rules of displacement."""
    cues: list[dict[str, Any]]
    """The cues to follow: those of the run of `cues`, or else the paper's."""
    saved: SavedCues | None

    @classmethod
    def of(cls, corpus: Corpus, settings: Config) -> "TextMeasurer":
        """Open the lexicons, and the run of `cues` if the settings name one."""
        saved = SavedCues.open(settings.cues) if settings.cues else None
        open_lexicon = LexiconKeys().lexicon_if_any(corpus)
        if saved:
            lexicon_keys = validate(LexiconKeys, saved.lexicon_keys, "cues")
            lexicon = lexicon_keys.lexicon_if_any(corpus, saved.word_rules)
        else:
            lexicon = settings.lexicon_if_any(corpus)
        if lexicon is None:
            return cls(None, open_lexicon, [], None)
        lexicon.need_words()
        if open_lexicon and open_lexicon.counts_like(lexicon):
            open_lexicon = lexicon  # Each text is then counted once.
        if not saved:
            cues = _paper_cues(lexicon, load_dimensions(settings.dimensions))
            return cls(lexicon, open_lexicon, cues, None)
        if lexicon.fingerprint() != saved.fingerprint:
            raise UserError(f"cues: the lexicon has changed since {settings.cues} was made. Run cues again.")
        cues = [{key: line[key] for key in _CUE_KEYS} for line in saved.table]
        return cls(lexicon, open_lexicon, cues, saved)

    def describe(self, texts: Sequence[str]) -> RunInfo:
        """The lexicon as it fits these texts, the cues and their target, for `run.json`."""
        return {
            "lexicon": self.lexicon.describe(self.lexicon.features(texts)) if self.lexicon else None,
            "cues": self.cues,
            "cue_target": self.saved.target if self.saved else None,
        }

    def hashes(self) -> dict[str, str]:
        """Hashes of the run of `cues` and of the lexicon, for `open_run`."""
        digests = {}
        if self.saved:
            digests["run of cues"] = digest([self.saved.run.info["fitted"], self.saved.table])
        if self.lexicon:
            digests["lexicon"] = self.lexicon.fingerprint()
        return digests

    def lines(
        self, corpus: Corpus, rewrites: Rewrites, toxicity: dict[str, list[Any]]
    ) -> Iterator[dict[str, Any]]:
        """The lines of `measures.jsonl`: the originals, under no rewriter, and each rewrite with a text."""
        ids = corpus.rows["id"].tolist()
        originals = corpus.rows["text"].tolist()
        versions: dict[str | None, dict[int, str]] = {None: dict(enumerate(originals))}
        for name, results in rewrites.items():
            versions[name] = texts_by_row(results)
        for rewriter, texts in versions.items():
            tables = self._tables(list(texts.values()))
            table_rows = {name: table.to_dict("records") for name, table in tables.items()}
            scores = toxicity.get(fold(rewriter or ORIGINAL))
            for place, (row, text) in enumerate(texts.items()):
                line = {"id": ids[row], "rewriter": rewriter, **lengths(text, originals[row])}
                line |= {name: rows[place] for name, rows in table_rows.items()}
                if scores:
                    line["toxicity"] = scores[row]
                yield line

    def _tables(self, texts: list[str]) -> dict[str, pd.DataFrame]:
        """Whichever can be had of the texts' word `counts`, their `cues`, and their `shap` by dimension."""
        tables = {}
        open_features = self.open_lexicon.features(texts) if self.open_lexicon else None
        if open_features is not None:
            tables["counts"] = word_counts(open_features)
        if self.lexicon and self.cues:
            if open_features is not None and self.lexicon is self.open_lexicon:
                features = open_features
            else:
                features = self.lexicon.features(texts)
            tables["cues"] = features[[line["cue"] for line in self.cues]].round(4)
            if self.saved:
                dimensions = self.saved.run.info["dimension_of"]
                tables["shap"] = self.saved.contributions(features).T.groupby(dimensions, sort=False).sum().T
        return tables


def _paper_cues(lexicon: Lexicon, dimensions: Dimensions) -> list[dict[str, Any]]:
    """Those of the paper's cues that the lexicon has, under its names for them.

    Each is stood for by the lexicon's own cue of that name, else by its first alias.
    """
    paper_names = {row.cue for row in dimensions.paper}
    exact_names_first = sorted(lexicon.columns, key=lambda name: name not in paper_names)
    column_of: dict[PaperCue | None, str] = {}
    for name in exact_names_first:
        column_of.setdefault(dimensions.paper_cue(name), name)
    cues = []
    for row in dimensions.paper:
        if row in column_of:
            line = {key: getattr(row, key) for key in _CUE_KEYS}
            cues.append(line | {"cue": column_of[row]})
    return cues


def saved_toxicity(corpus: Corpus, settings: Config) -> dict[str, list[float | None]]:
    """Read the scores in `toxicity_columns`, by folded name. A blank cell is a text without a score."""
    scores_by_name = {}
    for name, column in settings.toxicity_columns.items():
        cells = corpus.column(column, f"toxicity_columns.{name}")
        scores = [as_number(cell) for cell in cells]
        scores_by_name[fold(name)] = scores
        for row, cell, score in zip(corpus.rows["id"], cells, scores, strict=True):
            if cell.strip() and (score is None or not 0 <= score <= 1):
                raise UserError(
                    f"toxicity_columns.{name}: '{cell[:40]}' in the column {column} (id {row}) is no score "
                    "from 0 to 1. Correct it, or leave it blank."
                )
    return scores_by_name
