"""`explain`: SHAP values per word, for any judge that gives probabilities."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from labelprobe.attribution.words import WordExplainer
from labelprobe.commands.explain.config import Config
from labelprobe.commands.explain.page import present
from labelprobe.commands.explain.rationales.reading import Rationales, read_rationales
from labelprobe.corpus.cells import fold
from labelprobe.corpus.spacing import are_too_many, is_written_in_signs, refuse_many, unsegmented
from labelprobe.corpus.types import Corpus
from labelprobe.corpus.words import word_key
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.judges.base import Judge
from labelprobe.judges.outputs import with_outputs_apart
from labelprobe.lexicon.features import Lexicon
from labelprobe.metrics.verdicts import Verdict
from labelprobe.runner.asking import ask
from labelprobe.runner.assignments import assign, fingerprints, print_plans
from labelprobe.runner.judge_keys import default_rows
from labelprobe.runner.rows import choose, hashes, open_corpus, store_rows
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.runner.writer import RunWriter
from labelprobe.store.run import Run
from labelprobe.terminal import say, show


def run(settings: Config) -> Run:
    """Ask each judge about the texts, store each word's share of its probability, and report them."""
    corpus = open_corpus(settings.corpus)
    judges = with_outputs_apart(settings.build_with_outputs(corpus))
    target = fold(settings.target) if settings.target else None
    _check_judges(judges, target)
    selection = choose(corpus, settings.rows or default_rows(judges.values(), corpus), settings.limit)
    chosen = selection.corpus
    lexicon = _lexicon_for_words(settings, corpus, chosen.rows["text"].tolist())
    lexicon_info = lexicon.describe(lexicon.features(chosen.rows["text"])) if lexicon else None
    rationales = _rationales(settings, corpus, chosen)
    assignments = assign(judges, [chosen])
    if settings.dry_run:
        print_plans(assignments)
        show(f"Each text then takes up to {settings.max_evals:,} further calls of the same kind.")
        return Run(settings.folder("explain"))
    data = hashes([corpus], settings.columns) | fingerprints(assignments)
    with open_run(RunRequest("explain", settings, data, settings.inputs)) as writer:
        writer.update(lexicon=lexicon_info)
        store_rows(writer, [selection])
        ask(writer, assignments)
        if not writer.holds("attributions.jsonl"):
            lines = []
            for name, judge in judges.items():
                explainer = WordExplainer(judge, settings.max_evals, target, check=True)
                lines += _explain(writer, chosen, name, explainer)
            writer.write_lines("attributions", lines)
        _store_categories(writer, lexicon, corpus.language)
        _store_rationales(writer, rationales, chosen)
        writer.remove_checkpoints()
        return finish(writer, present)


def _check_judges(judges: Mapping[str, Judge], target: str | None) -> None:
    """Refuse judges that give no probabilities, lack the target class, or differ in their classes."""
    for name, judge in judges.items():
        if reason := judge.why_no_scores():
            raise UserError(f"{name} {reason}")
        if target and target not in judge.classes:
            raise UserError(f"target: {name} has no class '{target}'. {suggestion(target, judge.classes)}")
    if len({judge.classes for judge in judges.values()}) > 1:
        classes = listing(f"{name}: {'/'.join(judge.classes)}" for name, judge in judges.items())
        raise UserError(f"Judges must have the same classes to be compared ({classes}). Explain each alone.")


def _lexicon_for_words(settings: Config, corpus: Corpus, texts: list[str]) -> Lexicon | None:
    """The lexicon, if any, after refusing texts in which too few words can be found.

    Chinese and Japanese can be explained sign by sign, but no lexicon can be looked up that way.
    """
    lacks_spaces = unsegmented(texts)
    if settings.lexicons:
        refuse_many(lacks_spaces, "corpus")
    refuse_many(lacks_spaces & ~np.array(list(map(is_written_in_signs, texts))), "corpus")
    return None if are_too_many(lacks_spaces) else settings.lexicon_if_any(corpus)


def _rationales(settings: Config, corpus: Corpus, chosen: Corpus) -> Rationales | None:
    """People's marks, if a column is named. All rows help to tell how it is written, not just the chosen."""
    if not settings.rationales:
        return None
    if settings.corpus.annotator and not corpus.has_column(settings.rationales.column):
        raise UserError(
            f"rationales: {corpus.name} has no column '{settings.rationales.column}' with one value for each "
            "text. If annotators marked different words, choose one with corpus.where."
            f"{settings.corpus.annotator}=NAME, or put a list for each of them in one cell."
        )
    rationales = read_rationales(corpus, settings.rationales)
    if not any(map(rationales.stretches.get, chosen.ids)):
        raise UserError(
            f"rationales: nothing is marked in '{settings.rationales.column}' for the {len(chosen):,} rows "
            "to be explained. Check `rows` and `limit`."
        )
    return rationales


def _store_rationales(writer: RunWriter, rationales: Rationales | None, corpus: Corpus) -> None:
    """Write rationales.jsonl, or remove the one that an earlier command left in the folder."""
    if rationales:
        spans = rationales.stretches
        lines = [{"id": row_id, "spans": spans[row_id]} for row_id in corpus.ids if row_id in spans]
        writer.write_lines("rationales", lines)
        writer.update(rationales=rationales.account)
    elif writer.info.get("rationales"):
        writer.remove("rationales.jsonl")
        writer.update(rationales=None)


def _explain(writer: RunWriter, corpus: Corpus, name: str, explainer: WordExplainer) -> list[dict[str, Any]]:
    """One judge's lines of attributions.jsonl, for the rows that have a verdict's probabilities.

    Rows that the judge was trained on have none.
    """
    judge = explainer.judge
    items = dict(zip(corpus.ids, judge.items(corpus), strict=True))
    verdicts = {
        line["id"]: Verdict(line["label"], line.get("scores"), line["status"], details=line.get("details"))
        for line in writer.lines("verdicts")
        if line["judge"] == name and line["status"] in ("ok", "undecided")
    }
    say(f"Explaining {len(verdicts):,} texts for {name}")
    known = {items[row_id]: verdict for row_id, verdict in verdicts.items()}
    attributions = explainer.explain(known, lambda key, work: writer.checkpoint([name, key], work))
    judge.release()
    return [
        {"corpus": corpus.name, "id": row_id, "judge": name, **attributions[items[row_id]].line()}
        for row_id in verdicts
    ]


def _store_categories(writer: RunWriter, lexicon: Lexicon | None, language: str | None) -> None:
    """Write words.jsonl, which has the lexicon's categories of each explained word.

    Each word is looked up alone, so a lexicon's phrases match nothing here.
    """
    written = {word for line in writer.lines("attributions") for word in line["words"]}
    lines = []
    if lexicon:
        words = sorted({word_key(word, language) for word in written})
        for word, matches in zip(words, lexicon.matches_in(words), strict=True):
            if matches:
                categories = dict.fromkeys(name for match in matches for name in match.categories)
                lines.append({"word": word, "categories": list(categories)})
    writer.write_lines("words", lines)
