"""`cues`: which LIWC-style cues tell two kinds of text apart, ranked by SHAP."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from labelprobe.attribution.cue_model import TREES
from labelprobe.commands.cues import target as targets
from labelprobe.commands.cues.artefacts import Artefacts, find_artefacts
from labelprobe.commands.cues.config import Config
from labelprobe.commands.cues.metrics import (
    cue_table,
    stored_features,
    stored_values,
    words_behind,
)
from labelprobe.commands.cues.page import present
from labelprobe.config.schema import resolved
from labelprobe.corpus.cells import fold
from labelprobe.corpus.cleaning import Cleaning
from labelprobe.corpus.spacing import require_spaces
from labelprobe.corpus.storage import data_hashes
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.files import digest
from labelprobe.lexicon.dimensions import Dimensions, load_dimensions
from labelprobe.lexicon.features import Lexicon
from labelprobe.lexicon.spec import default_lexicons
from labelprobe.runner.asking import ask
from labelprobe.runner.assignments import assign, fingerprints, print_plans
from labelprobe.runner.judge_keys import default_rows
from labelprobe.runner.rows import Selection, choose, hashes, open_corpus, store_rows
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.runner.writer import RunWriter
from labelprobe.store.run import Run

FILES = ("verdicts.jsonl", "features.jsonl", "attributions.jsonl", "searches.jsonl", TREES)
"""What the fits are stored in."""


def run(settings: Config) -> Run:
    """Work out the target, cross-validate the models on it, and write the ranking of cues and the report."""
    from labelprobe.commands.cues.fitting import arms_of, check_size, fit_and_store

    corpus = open_corpus(settings.corpus)
    judges = settings.build(corpus) if settings.specs else {}
    if len(judges) > 1:
        raise UserError(f"cues explains one judge, and has {listing(judges, 4)}. Name one, or one cell.")
    lexicon = settings.open_lexicon(corpus)
    dimensions = load_dimensions(settings.dimensions)
    for cue in settings.exclude:
        if fold(cue) not in lexicon.columns:
            raise UserError(f"exclude: the lexicon has no cue '{cue}'. {suggestion(cue, lexicon.columns)}")
    target = None if judges else targets.of_labels(corpus, settings)
    rows = settings.rows or default_rows(judges.values(), corpus)
    selection = choose(target.corpus if target else corpus, rows, settings.limit)
    for name, judge in judges.items():
        selection = targets.rows_for_judge(selection, name, judge, settings)
    if lexicon.counts_words:
        require_spaces(selection.corpus.rows["text"])
    assignments = assign(judges, [selection.corpus])
    if settings.dry_run:
        print_plans(assignments)
        return Run(settings.folder("cues"))
    data = hashes([corpus], settings.columns) | fingerprints(assignments) | {"lexicon": lexicon.fingerprint()}
    with open_run(RunRequest("cues", settings, data, settings.inputs)) as writer:
        if target is None:
            ask(writer, assignments, file="target")
            target = targets.of_verdicts(assignments[0], writer.lines("target"), settings)
            lost = len(selection.corpus) - len(target.corpus)
            selection = replace(selection, corpus=target.corpus, available=selection.available - lost)
        chosen = selection.corpus
        check_size(chosen, target.title, settings)
        features, artefacts = _count_cues(writer, corpus, selection, target.title, lexicon, settings)
        # A judge's failed calls may succeed on resuming, and so change the target.
        stamp = digest(data_hashes(chosen))
        if not lexicon.counts_as_first_release(chosen.rows["text"]):
            stamp = digest([stamp, lexicon.word_rules])
        if not all(map(writer.holds, FILES)) or writer.info.get("fitted") != stamp:
            vectors = _embed(writer, chosen, settings)
            arms = list(arms_of(chosen, features, vectors, artefacts, settings))
            writer.once(lambda: fit_and_store(writer, chosen, features, arms, stamp))
        writer.once(lambda: _store_table(writer, chosen, lexicon, dimensions, artefacts))
        writer.remove_checkpoints()
        return finish(writer, present)


def _count_cues(
    writer: RunWriter, corpus: Corpus, selection: Selection, title: str, lexicon: Lexicon, settings: Config
) -> tuple[pd.DataFrame, Artefacts]:
    """Count the cues in the selected rows, and find the artefacts among them.

    Stores the rows, and describes the target (by its `title`), the lexicon and the artefacts in `run.json`.
    """
    chosen = selection.corpus
    counted = lexicon.features_of(corpus, chosen.rows["id"])
    features = counted.drop(columns=[fold(cue) for cue in settings.exclude])
    if not (features.nunique() > 1).any():
        raise UserError("No cue differs between these texts. Check `lexicons` and `exclude`.")
    artefacts = find_artefacts(features, chosen.rows["text"], chosen.label_set().codes(), chosen.suite)
    store_rows(writer, [selection])
    lexicon_keys = resolved(settings.lexicons) or default_lexicons(corpus.language, corpus.rows["text"])
    writer.update(
        target={"title": title, "judges": writer.info.get("target_judges", {})},
        lexicon=lexicon.describe(counted) | {"keys": lexicon_keys},
        artefacts={"reasons": artefacts.reasons, "left_out": artefacts.left_out},
    )
    return features, artefacts


def _embed(writer: RunWriter, corpus: Corpus, settings: Config) -> np.ndarray | None:
    """The texts' embeddings; None if no model is to read them."""
    if set(settings.features) == {"lexicon"}:
        return None
    from labelprobe.models.embedding import embed
    from labelprobe.models.loading import revision

    name = settings.encoder.name_for(corpus)
    writer.update(encoder={"model": name, "revision": revision(name)})
    return embed(name, settings.encoder, list(map(Cleaning().apply, corpus.rows["text"])))


def _store_table(
    writer: RunWriter, corpus: Corpus, lexicon: Lexicon, dimensions: Dimensions, artefacts: Artefacts
) -> None:
    """Write `cues.jsonl`, the ranking of each variant, from the stored SHAP values."""
    features = writer.read(stored_features)
    values = writer.read(stored_values)
    words = words_behind(lexicon.matches_in(corpus.rows["text"]))
    lines: list[dict[str, Any]] = []
    for search in writer.lines("searches"):
        variant_values = values[search["variant"]]
        for line in cue_table(features.loc[variant_values.index], variant_values, search["ranks"]):
            cue = line["cue"]
            paper = dimensions.paper_cue(cue)
            details = {
                "dimension": dimensions.dimension_of(cue),
                "artefact": cue in artefacts.reasons,
                "paper_cue": paper.cue if paper else None,
                "words": words.get(cue, []),
            }
            lines.append({"variant": search["variant"], **line, **details})
    writer.write_lines("cues", lines)
    writer.update(
        dimensions=dimensions.names,
        dimension_of={cue: dimensions.dimension_of(cue) for cue in features},
        paper=[asdict(row) for row in dimensions.paper],
    )
