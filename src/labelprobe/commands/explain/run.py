"""`explain`: SHAP values per word, for any judge that gives probabilities."""

from collections.abc import Mapping
from typing import Any

from labelprobe.attribution.scoring import Item, contexts_of, why_not_explainable
from labelprobe.attribution.words import WordExplainer
from labelprobe.commands.explain.config import Config
from labelprobe.commands.explain.metrics import word_key
from labelprobe.commands.explain.page import present
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.corpus.cells import fold
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.judges.base import Judge
from labelprobe.lexicon.features import Lexicon
from labelprobe.metrics.verdicts import Verdict
from labelprobe.models.processes import on_main
from labelprobe.runner.asking import (
    ask_judges,
    default_rows,
    fingerprints,
    print_plans,
)
from labelprobe.runner.checkpoints import Pieces
from labelprobe.runner.rows import choose, hashes, open_corpus, store_rows
from labelprobe.runner.running import finish, note, open_run
from labelprobe.store.run import Run, RunWriter
from labelprobe.terminal import say, show


def explain(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Divide each judge's probability among a text's words; with two judges, show where they differ."""
    settings = load_config(Config, config, keys)
    corpus, judges = open_corpus(settings.corpus), settings.build()
    target = fold(settings.target) if settings.target else None
    _check(judges, target)
    selection = choose(corpus, settings.rows or default_rows(judges.values(), corpus), settings.limit)
    chosen, lexicon = selection.corpus, settings.lexicon_if_any(corpus)
    about = lexicon.describe(lexicon.features(chosen.rows["text"])) if lexicon else None
    if settings.dry_run:
        print_plans(judges, [chosen])
        show(f"Each text then takes up to {settings.max_evals:,} further calls of the same kind.")
        return Run(settings.folder("explain"))
    data = hashes([corpus], settings.columns) | fingerprints(judges)
    with open_run("explain", settings, data, inputs=settings.inputs) as writer:
        note(writer, files=["attributions.jsonl", "words.jsonl"], lexicon=about)
        store_rows(writer, [selection])
        ask_judges(writer, judges, [chosen])
        if not on_main((writer.path / "attributions.jsonl").exists):
            lines = [
                line
                for name, judge in judges.items()
                for line in _explain(
                    writer, chosen, name, WordExplainer(judge, settings.max_evals, target, True)
                )
            ]
            on_main(lambda: writer.write_lines("attributions", lines))
        on_main(lambda: _store_categories(writer, lexicon))
        Pieces(writer.path).clear()
        return finish(writer, present)


def _check(judges: Mapping[str, Judge], target: str | None) -> None:
    for name, judge in judges.items():
        if reason := why_not_explainable(judge):
            raise UserError(f"{name} {reason}")
        if target and target not in judge.classes:
            raise UserError(f"target: {name} has no class '{target}'. {suggestion(target, judge.classes)}")
    if len({judge.classes for judge in judges.values()}) > 1:
        classes = listing(f"{name}: {'/'.join(judge.classes)}" for name, judge in judges.items())
        raise UserError(f"Judges must have the same classes to be compared ({classes}). Explain each alone.")


def _explain(writer: RunWriter, corpus: Corpus, name: str, explainer: WordExplainer) -> list[dict[str, Any]]:
    """The rows that have a verdict's probabilities. Those that the judge was trained on have none."""
    judge = explainer.judge
    items = dict(
        zip(corpus.rows["id"], map(Item, corpus.rows["text"], contexts_of(judge, corpus)), strict=True)
    )
    verdicts = {
        line["id"]: Verdict(line["label"], line.get("scores"), line["status"], details=line.get("details"))
        for line in on_main(lambda: list(Run(writer.path).lines("verdicts")))
        if line["judge"] == name and line["status"] in ("ok", "undecided")
    }
    say(f"Explaining {len(verdicts):,} texts for {name}")
    known = {items[row]: verdict for row, verdict in verdicts.items()}
    found = explainer.explain(known, lambda key, work: Pieces(writer.path).together([name, key], work))
    judge.release()
    return [{"corpus": corpus.name, "id": row, "judge": name, **found[items[row]].line()} for row in verdicts]


def _store_categories(writer: RunWriter, lexicon: Lexicon | None) -> None:
    """Each word is looked up alone, so a lexicon's phrases match nothing here."""
    written = {word for line in Run(writer.path).lines("attributions") for word in line["words"]}
    words = sorted(set(map(word_key, written))) if lexicon else []
    lines = (
        {"word": word, "categories": list(dict.fromkeys(name for each in found for name in each.categories))}
        for word, found in zip(words, lexicon.matches_in(words) if lexicon else (), strict=True)
        if found
    )
    writer.write_lines("words", lines)
