"""Everything that training will read, loaded and checked before any model is."""

from dataclasses import dataclass, replace
from typing import Any

from labelprobe.commands.train.config import Config, Part, ShiftSpec
from labelprobe.config.schema import validate
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.files import digest
from labelprobe.lexicon.keys import load_lexicon
from labelprobe.metrics.results import fits
from labelprobe.runner.judge_keys import check_classes
from labelprobe.runner.rows import Selection, check_names, choose, hashes, held_out_rows, open_corpus
from labelprobe.runner.scoring import load_metrics
from labelprobe.terminal import say
from labelprobe.training.data import MixPart, TrainingData, assemble
from labelprobe.training.shortcuts import shortcut_warnings


@dataclass(frozen=True)
class Plan:
    mixes: dict[str, TrainingData]
    """A single run's one mix has the empty name."""
    tests: list[Selection]
    test_refs: tuple[CorpusSpec | str, ...]
    shifts: list[dict[str, Any]]
    hashes: dict[str, str]
    metrics: dict[str, Any]
    warnings: dict[str, list[str]]
    """By mix."""


class _Corpora:
    """Loads each corpus that a config refers to once."""

    def __init__(self, named: dict[str, CorpusSpec]) -> None:
        self.named = named
        self.loaded: dict[str, tuple[CorpusSpec, Corpus]] = {}

    def get(self, ref: CorpusSpec | str, key: str) -> Corpus:
        if isinstance(ref, str) and ref in self.named:
            name, spec, key = ref, self.named[ref], f"corpora.{ref}"
        else:
            try:
                spec = validate(CorpusSpec, ref, key)
            except UserError as error:
                raise UserError(
                    f"{error} Under `corpora`: {listing(self.named)}." if self.named else str(error)
                ) from None
            name = spec.title
        if name not in self.loaded:
            self.loaded[name] = spec, open_corpus(spec, name, key)
        if self.loaded[name][0] != spec:
            raise UserError(
                f"{key}: two different corpora are called '{name}'. Give each its own name under `corpora`."
            )
        return self.loaded[name][1]

    def mix_part(self, part: Part, key: str) -> MixPart:
        corpus = self.get(part.corpus, f"{key}.corpus")
        covering = tuple(corpus.label_set(name, f"{key}.covered_by") for name in part.covered_by)
        return MixPart(corpus, corpus.label_set(part.labels, f"{key}.labels"), covering, part.limit)


def make_plan(config: Config) -> Plan:
    corpora, mixes, warnings = _Corpora(config.corpora), {}, {}
    parts = config.mixes or {"": config.train or ()}
    for name, mix in parts.items():
        key = f"mixes.{name}" if name else "train"
        mixes[name] = assemble(
            [corpora.mix_part(part, f"{key}.{i}") for i, part in enumerate(mix)], config, key
        )
        for count in mixes[name].counts:
            dropped = {
                "unlabelled": "have no label",
                "repeat_held_out": "repeat a held-out row",
                "over_limit": "are over the limit",
            }
            reasons = "".join(
                f"; {count[reason]:,} {why}" for reason, why in dropped.items() if count[reason]
            )
            say(
                f"{key}: {count['train']:,} training and {count['validation']:,} validation "
                f"rows of {count['corpus']} under {count['labels']}{reasons}"
            )
        warnings[name] = shortcut_warnings(mixes[name])
        for warning in warnings[name]:
            say(f"Warning: {key}: {warning}")
    refs = (
        [part.corpus for mix in parts.values() for part in mix] if config.test is None else list(config.test)
    )
    refs += [side.corpus for shift in config.shift for side in (shift.source, shift.target)]
    tested = {corpora.get(ref, f"test.{i}").name: ref for i, ref in enumerate(refs)}
    if not tested:
        raise UserError("test: name at least one corpus, or leave the key out.")
    tests = [corpora.loaded[name][1] for name in tested]
    check_names(tests, config.by, config.labels)
    sources = {source for data in mixes.values() for source in data.sources}
    trained = [count["labels"] for data in mixes.values() for count in data.counts]
    selections = []
    for corpus in tests:
        main = [
            labels.name
            for labels in corpus.labels.values()
            if not labels.on_request or labels.name in trained
        ]
        rows = config.rows or held_out_rows(corpus, corpus.source in sources)
        if (
            corpus.file
            and config.rows is None
            and corpus.source not in sources
            and (corpus.rows["split"] != rows).any()
            and rows == "test"
        ):
            remark = (
                f"Only its test split is scored, not all {len(corpus):,} "
                "rows. To score them all, set rows=all"
            )
            say(f"{corpus.name}: {remark}")
            corpus = replace(corpus, notes=(*corpus.notes, remark))
        selections.append(choose(corpus, rows, config.limit, config.by, config.labels or main))
        for name, data in mixes.items():
            check_classes(f"A model trained on {name or 'these labels'}", data.classes, selections[-1].corpus)
    chosen = {selection.corpus.name: selection.corpus for selection in selections}
    for column in config.columns:
        if column.corpus not in chosen:
            raise UserError(
                f"columns: '{column.corpus}' is not a test corpus. {suggestion(column.corpus, chosen)}"
            )
        chosen[column.corpus].label_set(column.labels, "columns")
    shifts = [_shift(spec, f"shift.{i}", corpora, chosen, mixes) for i, spec in enumerate(config.shift)]
    hashed = hashes((corpus for _, corpus in corpora.loaded.values()), config.by)
    if config.lexicons:
        lexicon = load_lexicon(*config.lexicons)
        lexicon.need_words()
        hashed["lexicon"] = lexicon.fingerprint()
    for name, data in mixes.items():
        # Another first label set changes what a mix trains on, though no key of the mix does.
        under = [count["labels"] for count in data.counts]
        hashed[f"training rows or labels of {name or 'the run'}"] = digest([data.digest, under])
    return Plan(
        mixes, selections, tuple(tested.values()), shifts, hashed, load_metrics(config.metrics), warnings
    )


def _shift(
    spec: ShiftSpec, key: str, corpora: _Corpora, chosen: dict[str, Corpus], mixes: dict[str, TrainingData]
) -> dict[str, Any]:
    """A shift applies to the mixes that train on its source under those labels, and not on its target."""
    source, target = (corpora.get(side.corpus, key) for side in (spec.source, spec.target))
    label_sets = {
        "source_labels": source.label_set(spec.source.labels, f"{key}.source.labels"),
        "labels": target.label_set(spec.target.labels, f"{key}.target.labels"),
        "aligned": target.label_set(spec.target.aligned, f"{key}.target.aligned"),
    }
    for corpus, labels in zip((source, target, target), label_sets.values(), strict=True):
        if labels.name not in chosen[corpus.name].labels:
            raise UserError(f"{key} needs the label set {labels.name} of {corpus.name}. Add it to `labels`.")
    names = {role: labels.name for role, labels in label_sets.items()}
    fitting = [
        name
        for name, data in mixes.items()
        if any(
            (count["corpus"], count["labels"]) == (source.name, names["source_labels"])
            for count in data.counts
        )
        and (target is source or all(count["corpus"] != target.name for count in data.counts))
        and all(fits(data.classes, labels) for labels in label_sets.values())
    ]
    if not fitting:
        raise UserError(
            f"{key}: no mix with these classes trains on {source.name} under "
            f"{names['source_labels']} without also training on {target.name}."
        )
    return {"source": source.name, "target": target.name, **names, "mixes": fitting}
