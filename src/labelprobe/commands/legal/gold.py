"""Finding the label sets that answer the final question and each stage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from labelprobe.corpus.types import BINARY, Corpus, LabelSet
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.prompts.legal.packs import TARGET, Pack
from labelprobe.prompts.legal.rules import Rule


@dataclass(frozen=True)
class Gold:
    final: list[LabelSet]
    stages: dict[str, list[LabelSet]]
    """Of each stage and of the target; empty where the corpus does not label it."""
    by_rule: list[LabelSet]
    """What the pack's rule makes of the stages' labels, where every stage has some."""
    sources: dict[str, set[str]]
    """For a label set that a rule made, the corpus's own that went into it."""

    @property
    def used(self) -> dict[str, LabelSet]:
        return {each.name: each for sets in (self.final, *self.stages.values()) for each in sets}


def find_gold(
    corpus: Corpus, pack: Pack, labels: Sequence[str] | None, given: Mapping[str, Sequence[str]]
) -> Gold:
    known = [*pack.stages, TARGET]
    if unknown := [name for name in given if name not in known]:
        raise UserError(f"gold: the pack has no stage '{unknown[0]}'. {suggestion(unknown[0], known)}")
    sources: dict[str, set[str]] = {}
    stages = {name: _named(corpus, patterns, f"gold.{name}") for name, patterns in given.items()}
    binary = {name: [each] for name, each in corpus.labels.items() if each.binary}
    for name, stage in pack.stages.items():
        if name not in stages:
            stages[name] = _by_rule(Rule(stage.gold or name), binary, sources)
    if TARGET not in stages:
        stages[TARGET] = _by_rule(Rule(pack.target), stages, sources)
    if labels is not None:
        final = _named(corpus, labels, "labels")
    else:
        taken = {name for stage, each in pack.stages.items() for name in Rule(each.gold or stage).names}
        taken |= {each.name for sets in stages.values() for each in sets}
        candidates = [each for each in corpus.label_sets() if each.name not in taken]
        final = [each for each in candidates if each.binary] or _binary(candidates, "labels")
    return Gold(final, stages, _by_rule(Rule(pack.rule), stages, sources), sources)


def _named(corpus: Corpus, patterns: Sequence[str], key: str) -> list[LabelSet]:
    for pattern in patterns:
        if not corpus.label_sets([pattern]):
            corpus.label_set(pattern, key)
    return _binary(corpus.label_sets(patterns), key)


def _binary(label_sets: list[LabelSet], key: str) -> list[LabelSet]:
    for each in label_sets:
        if not each.binary:
            raise UserError(
                f"{key}: the label set {each.name} has the classes {listing(each.classes)}. "
                f"Say which mean yes: corpus.labels.{each.name}.positive=VALUE"
            )
    return label_sets


def _by_rule(
    rule: Rule, label_sets: Mapping[str, Sequence[LabelSet]], sources: dict[str, set[str]]
) -> list[LabelSet]:
    """One label set per annotator, who has the same position under each name. None if a name lacks some."""
    columns = [label_sets.get(name, ()) for name in rule.names]
    if rule.source in label_sets:
        return list(label_sets[rule.source])
    if len(set(map(len, columns))) > 1:
        return []
    made = []
    for parts in zip(*columns, strict=True):
        words = [f"({each.name})" if " " in each.name else each.name for each in parts]
        name = rule.spelt_with(dict(zip(rule.names, words, strict=True)))
        facts = zip(
            *([None if code < 0 else bool(code) for code in each.codes()] for each in parts), strict=True
        )
        outcomes = [rule.decide(dict(zip(rule.names, row, strict=True))) for row in facts]
        values = pd.Series([None if each is None else BINARY[each] for each in outcomes], dtype="str")
        made.append(LabelSet(name, values, BINARY, model_labelled=any(each.model_labelled for each in parts)))
        sources[name] = {own for each in parts for own in sources.get(each.name, {each.name})}
    return made
