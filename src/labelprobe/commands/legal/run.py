"""`legal`: the ladder of legal conditioning and its controls."""

from collections.abc import Collection
from dataclasses import asdict, replace

from labelprobe.commands.legal.config import Config
from labelprobe.commands.legal.gold import Gold, find_gold
from labelprobe.commands.legal.metrics import Setup
from labelprobe.commands.legal.page import present
from labelprobe.commands.legal.references import references
from labelprobe.corpus.cleaning import text_key
from labelprobe.corpus.types import BINARY, Corpus
from labelprobe.errors import UserError, listing
from labelprobe.files import digest
from labelprobe.metrics.records import unused_name
from labelprobe.prompts.legal.ladder import BY_STATUTE, EXTRACTION
from labelprobe.prompts.legal.pack_files import other_law, wording_used
from labelprobe.prompts.legal.packs import Pack
from labelprobe.prompts.legal.rules import Rule
from labelprobe.runner.asking import ask
from labelprobe.runner.assignments import assign, fingerprints, print_plans
from labelprobe.runner.judge_keys import default_rows
from labelprobe.runner.rows import choose, hashes, open_corpus, store_rows
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.store.run import Run
from labelprobe.terminal import say


def run(settings: Config) -> Run:
    pack = settings.load_pack()
    whole = open_corpus(settings.corpus)
    corpus = _without_examples(whole, pack)
    ladders, others = settings.build_all(pack, corpus)
    for name, judge in others.items():
        if judge.classes != BINARY:
            raise UserError(
                f"{name} has the classes {listing(judge.classes)}. Say which are punishable with `positive`."
            )
    rows = settings.rows or default_rows(others.values(), corpus)
    selection = choose(corpus, rows, settings.limit, labels=["*"])
    gold = find_gold(selection.corpus, pack, settings.labels, settings.gold)
    chosen = replace(selection.corpus, labels=gold.used)
    given = ladders | others
    found = references(chosen, pack, gold, settings.baselines, EXTRACTION in settings.approaches)
    found = {unused_name(name, "reference", given): judge for name, judge in found.items()}
    if not given and not found:
        raise UserError(
            "Name a judge: judge.llm=MODEL climbs the ladder, and any other kind is scored beside it."
        )
    if settings.dry_run:
        print_plans(assign(given, [chosen]))
        return Run(settings.folder("legal"))
    data = hashes([whole], settings.columns) | {"pack": digest(pack.model_dump())}
    assignments = assign(ladders | found | others, [chosen])
    with open_run(RunRequest("legal", settings, data | fingerprints(assignments), settings.inputs)) as writer:
        store_rows(writer, [replace(selection, corpus=chosen)])
        writer.update(legal=asdict(_setup(settings, pack, chosen, gold, ladders)))
        ask(writer, assignments)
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


def _setup(settings: Config, pack: Pack, corpus: Corpus, gold: Gold, ladders: Collection[str]) -> Setup:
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
