"""`legal`: the ladder of legal conditioning and its controls."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from typing import Any

from labelprobe.commands.legal.config import Config
from labelprobe.commands.legal.gold import Gold, find_gold
from labelprobe.commands.legal.metrics import Setup
from labelprobe.commands.legal.page import present
from labelprobe.commands.legal.references import (
    Source,
    ask_all,
    baselines,
    list_reference,
    rule_reference,
)
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.corpus.cleaning import text_key
from labelprobe.corpus.types import BINARY, Corpus
from labelprobe.errors import UserError, listing
from labelprobe.files import digest
from labelprobe.judges.chain.judge import Ladder
from labelprobe.prompts.legal.ladder import BY_STATUTE, EXTRACTION
from labelprobe.prompts.legal.pack_files import other_law, wording_used
from labelprobe.prompts.legal.packs import TARGET, Pack
from labelprobe.prompts.legal.rules import Rule
from labelprobe.runner.asking import fingerprints, print_plans, was_trained_on
from labelprobe.runner.rows import choose, hashes, open_corpus, store_rows
from labelprobe.runner.running import finish, note, open_run
from labelprobe.store.run import Run
from labelprobe.terminal import say


def legal(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Measure how an LLM applies an offence, from a right's title down to case law. No legal advice."""
    settings = load_config(Config, config, keys)
    pack = settings.load_pack()
    whole = open_corpus(settings.corpus)
    corpus = _without_examples(whole, pack)
    ladders, others = settings.build_all(pack)
    for name, judge in others.items():
        if judge.classes != BINARY:
            raise UserError(
                f"{name} has the classes {listing(judge.classes)}. Say which are punishable with `positive`."
            )
    rows = settings.rows or ("test" if corpus.labels and was_trained_on(others.values(), corpus) else "all")
    selection = choose(corpus, rows, settings.limit, labels=["*"])
    gold = find_gold(selection.corpus, pack, settings.labels, settings.gold)
    chosen = replace(selection.corpus, labels=gold.used)
    judges = {**ladders, **others}
    sources = {name: Source.of(ladder, chosen) for name, ladder in ladders.items()}
    sources |= _references(settings, pack, chosen, gold, judges)
    if not sources and not others:
        raise UserError(
            "Name a judge: judge.llm=MODEL climbs the ladder, and any other kind is scored beside it."
        )
    if settings.dry_run:
        print_plans(judges, [chosen])
        return Run(settings.folder("legal"))
    data = hashes([whole], settings.columns) | {"pack": digest(pack.model_dump())} | fingerprints(judges)
    with open_run("legal", settings, data, inputs=settings.inputs) as writer:
        store_rows(writer, [replace(selection, corpus=chosen)])
        note(writer, legal=asdict(_setup(settings, pack, chosen, gold, ladders)))
        ask_all(writer, chosen, others, sources)
        return finish(writer, present)


def _without_examples(corpus: Corpus, pack: Pack) -> Corpus:
    """A row whose answer is in a prompt is left out under every approach, so that all have the same rows."""
    shown = corpus.rows["key"].isin(set(map(text_key, pack.example_texts)))
    if shown.all():
        raise UserError(f"Every row of {corpus.name} is one of the pack's examples. Score other rows.")
    if not shown.any():
        return corpus
    say(f"{corpus.name}: {shown.sum():,} rows are left out, since they are examples in the pack.")
    return replace(
        corpus.take(~shown), dropped={**corpus.dropped, "an example in the pack": int(shown.sum())}
    )


def _references(
    settings: Config, pack: Pack, corpus: Corpus, gold: Gold, taken: Collection[str]
) -> dict[str, Source]:
    found = dict(baselines(corpus, gold.final)) if settings.baselines else {}
    if gold.final and gold.by_rule:
        found["rule"] = rule_reference(gold.by_rule)
    if gold.stages[TARGET] and EXTRACTION in settings.approaches:
        found["list"] = list_reference(corpus, pack)
    return {f"{name} (reference)" if name in taken else name: source for name, source in found.items()}


def _setup(settings: Config, pack: Pack, corpus: Corpus, gold: Gold, ladders: Mapping[str, Ladder]) -> Setup:
    decoys = settings.chosen_decoys(pack) if ladders and set(BY_STATUTE) & set(settings.approaches) else []
    # The label sets that a user adds to a catalog corpus follow whatever law the user had in mind.
    foreign = [name for name in gold.used if gold.sources.get(name, {name}) - set(settings.corpus.labels)]
    law = other_law(pack, corpus.source) if foreign else None
    return Setup(
        law=pack.name,
        language=pack.language,
        credit=pack.credit,
        rule=pack.rule,
        stages={name: stage.title for name, stage in pack.stages.items()},
        target_stages=list(Rule(pack.target).names),
        norms={
            name: {"title": norm.title, "wording": wording_used(norm), "link": norm.link}
            for name, norm in pack.norms.items()
            if name in decoys or name not in pack.decoys
        },
        invented=[name for name in decoys if not pack.decoys[name].text],
        ladders=list(ladders),
        labels=[each.name for each in gold.final],
        gold={name: [each.name for each in sets] for name, sets in gold.stages.items()},
        other_law=law,
        other_law_labels=foreign if law else [],
    )
