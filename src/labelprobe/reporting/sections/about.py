"""The closing section of every report: which rows, which labels, which models."""

from dataclasses import replace
from typing import Any

from labelprobe.corpus.types import Corpus
from labelprobe.metrics.results import Judged, Results
from labelprobe.reporting.page import Block, Page, Prose, Section, Table, count

INTERVALS = "Small figures are 95% intervals, from resampling groups of rows."
_METRIC_NAMES = {
    "f1": "F1 (positive)",
    "macro_f1": "macro-F1",
    "fpr": "FPR",
    "auc": "AUC",
    "brier": "Brier score",
    "cross_entropy": "cross-entropy",
    "positive_calibration_error": "calibration error (positive)",
}
_HIDDEN_FACTS = (
    "classes",
    "classes_by_task",
    "arm",
    "model_name",
    "mix",
    "seed",
    "baseline",
    "is_fine_tuned",
    "fingerprint",
    "origin",
    "variants",
)


def name_of(metric: str) -> str:
    """A metric's name as a report prints it."""
    return _METRIC_NAMES.get(metric, metric.replace("_", " "))


def which_rows(results: Results, corpus: Corpus) -> str:
    """The rows of a corpus that the run used, in words: "test rows (100, sampled from 860)"."""
    info = results.run.info["corpora"][corpus.name]
    size = f"{len(corpus):,}"
    if info["available"] > len(corpus):
        size += f", sampled from {info['available']:,}"
    return f"{info['rows']} rows ({size})"


def about_judge(results: Results, judged: Judged) -> dict[str, Any]:
    """What the run records of the model or file that gave these verdicts."""
    judge_info = results.judges[judged.judge]
    variants = judge_info.get("variants", {})
    return dict(variants.get(judged.variant, judge_info))


def with_corpus_warnings(page: Page, results: Results) -> Page:
    """The page with what was suspect in its corpora's files before everything else."""
    corpora = results.corpora.values()
    warnings = [Prose(f"{corpus.name}: {text}", "warning") for corpus in corpora for text in corpus.warnings]
    if not warnings:
        return page
    return replace(page, sections=[Section("Check the data first", warnings), *page.sections])


def about_section(results: Results) -> Section:
    """The section "Data and set-up": the run's corpora, label sets, judges and package versions."""
    corpora = results.corpora.values()
    packages = ", ".join(f"{name} {version}" for name, version in results.run.info["packages"].items())
    blocks: list[Block] = [
        _corpus_table(results),
        *(Prose(f"{corpus.name}: {note}") for corpus in corpora for note in corpus.notes),
        _label_set_table(results),
        _judge_table(results),
        Prose(f"Made with {packages}."),
    ]
    return Section("Data and set-up", blocks)


def _corpus_table(results: Results) -> Table:
    rows = []
    for corpus in results.corpora.values():
        dropped = "; ".join(f"{reason}: {number:,}" for reason, number in corpus.dropped.items())
        rows.append([corpus.name, which_rows(results, corpus), dropped or "none", corpus.credit])
    return Table("Corpora", ["corpus", "rows used", "rows of the file dropped", "credit"], rows)


def _label_set_table(results: Results) -> Table:
    rows = []
    for corpus in results.corpora.values():
        for labels in corpus.labels.values():
            name = f"{labels.name} (model-labelled)" if labels.model_labelled else labels.name
            labelled = count(int(labels.covered.sum()))
            left_out = count(int((~labels.covered).sum()))
            mapping = labels.describe_mapping()
            if labels.votes is not None:
                mapping += f". {labels.describe_votes()}"
            rows.append([corpus.name, name, labelled, left_out, mapping])
    header = ["corpus", "label set", "labelled", "left out", "raw values and their classes"]
    return Table("Label sets", header, rows, folded=len(rows) > 12)


def _judge_table(results: Results) -> Table:
    rows = []
    for name, judge_info in results.judges.items():
        for variant, info in {None: judge_info, **judge_info.get("variants", {})}.items():
            facts = facts_of(info)
            if facts:
                rows.append([" / ".join(filter(None, (name, variant))), facts])
    return Table("Judges", ["judge", "details"], rows, folded=len(rows) > 4)


def facts_of(info: dict[str, Any]) -> str:
    """What the run records of a model, as one line of "key: value" pairs."""
    facts = {key: value for key, value in info.items() if key not in _HIDDEN_FACTS and value is not None}
    return "; ".join(f"{key.replace('_', ' ')}: {str(value)[:100]}" for key, value in facts.items())
