"""`cues`: which LIWC-style cues tell two kinds of text apart, ranked by SHAP."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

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
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.config.schema import resolved
from labelprobe.corpus.cells import fold
from labelprobe.corpus.cleaning import Cleaning
from labelprobe.corpus.storage import data_hashes
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.files import digest
from labelprobe.lexicon.dimensions import Dimensions, load_dimensions
from labelprobe.lexicon.features import Lexicon
from labelprobe.lexicon.spec import default_lexicons
from labelprobe.models.processes import on_main
from labelprobe.runner.asking import default_rows, fingerprints, print_plans
from labelprobe.runner.checkpoints import Pieces
from labelprobe.runner.rows import choose, hashes, open_corpus, store_rows
from labelprobe.runner.running import finish, note, open_run
from labelprobe.store.run import Run, RunWriter

FILES = ("features.jsonl", "attributions.jsonl", "searches.jsonl", "cues.jsonl", TREES)


def cues(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Rank the cues behind a label set, a judge's verdicts or the flips between two label sets."""
    settings = load_config(Config, config, keys)
    from labelprobe.commands.cues.fitting import arms_of, check_size, fit_and_store

    corpus, judges = open_corpus(settings.corpus), settings.build() if settings.specs else {}
    if len(judges) > 1:
        raise UserError(f"cues explains one judge, and has {listing(judges, 4)}. Name one, or one cell.")
    lexicon, dimensions = settings.open_lexicon(corpus), load_dimensions(settings.dimensions)
    for cue in settings.exclude:
        if fold(cue) not in lexicon.columns:
            raise UserError(f"exclude: the lexicon has no cue '{cue}'. {suggestion(cue, lexicon.columns)}")
    target = None if judges else targets.of_labels(corpus, settings)
    rows = settings.rows or default_rows(judges.values(), corpus)
    selection = choose(target.corpus if target else corpus, rows, settings.limit)
    if settings.dry_run:
        print_plans(judges, [selection.corpus])
        return Run(settings.folder("cues"))
    data = hashes([corpus], settings.columns) | fingerprints(judges) | {"lexicon": lexicon.fingerprint()}
    with open_run("cues", settings, data, inputs=settings.inputs) as writer:
        if target is None:
            target = targets.of_judge(selection.corpus, *next(iter(judges.items())), settings)
            lost = len(selection.corpus) - len(target.corpus)
            selection = replace(selection, corpus=target.corpus, available=selection.available - lost)
        chosen = selection.corpus
        check_size(chosen, target.title, settings)
        counted = lexicon.features_of(corpus, chosen.rows["id"])
        features = counted.drop(columns=[fold(cue) for cue in settings.exclude])
        if not (features.nunique() > 1).any():
            raise UserError("No cue differs between these texts. Check `lexicons` and `exclude`.")
        artefacts = find_artefacts(features, chosen.rows["text"], chosen.label_set().codes(), chosen.suite)
        store_rows(writer, [selection])
        named = resolved(settings.lexicons) or default_lexicons(corpus.language, corpus.rows["text"])
        note(
            writer,
            files=FILES,
            target={
                "title": target.title,
                "judges": {name: each.describe() for name, each in judges.items()},
            },
            lexicon=lexicon.describe(counted) | {"keys": named},
            artefacts={"reasons": artefacts.reasons, "left_out": artefacts.left_out},
        )
        # A judge's failed calls may succeed on resuming, and so change the target.
        stamp = digest(data_hashes(chosen))
        whole = on_main(lambda: all((writer.path / name).exists() for name in FILES))
        if not whole or on_main(lambda: writer.info.get("fitted")) != stamp:
            arms = list(arms_of(chosen, features, _embed(writer, chosen, settings), artefacts, settings))
            on_main(lambda: fit_and_store(writer, chosen, features, arms, stamp))
        on_main(lambda: _store_table(writer, chosen, lexicon, dimensions, artefacts))
        Pieces(writer.path).clear()
        return finish(writer, present)


def _embed(writer: RunWriter, corpus: Corpus, settings: Config) -> np.ndarray | None:
    if set(settings.features) == {"lexicon"}:
        return None
    from labelprobe.models.embedding import embed
    from labelprobe.models.loading import revision

    name = settings.encoder.name_for(corpus)
    note(writer, encoder={"model": name, "revision": revision(name)})
    return embed(name, settings.encoder, list(map(Cleaning().apply, corpus.rows["text"])))


def _store_table(
    writer: RunWriter, corpus: Corpus, lexicon: Lexicon, dimensions: Dimensions, artefacts: Artefacts
) -> None:
    run = Run(writer.path)
    features, values = stored_features(run), stored_values(run)
    words = words_behind(lexicon.matches_in(corpus.rows["text"]))
    lines: list[dict[str, Any]] = []
    for search in run.lines("searches"):
        own = values[search["variant"]]
        for line in cue_table(features.loc[own.index], own, search["ranks"]):
            cue, paper = line["cue"], dimensions.paper_cue(line["cue"])
            more = {
                "dimension": dimensions.dimension_of(cue),
                "artefact": cue in artefacts.reasons,
                "paper_cue": paper and paper.cue,
                "words": words.get(cue, []),
            }
            lines.append({"variant": search["variant"], **line, **more})
    writer.write_lines("cues", lines)
    writer.update(
        dimensions=dimensions.names,
        dimension_of={cue: dimensions.dimension_of(cue) for cue in features},
        paper=[asdict(row) for row in dimensions.paper],
    )
