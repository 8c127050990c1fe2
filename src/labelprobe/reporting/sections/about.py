"""The closing section of every report: which rows, which labels, which models."""

from typing import Any

from labelprobe.corpus.types import Corpus
from labelprobe.metrics.results import Judged, Results
from labelprobe.reporting.page import Block, Prose, Section, Table, count

INTERVALS = "Small figures are 95% intervals, from resampling groups of rows."
_NAMES = {
    "f1": "F1 (positive)",
    "macro_f1": "macro-F1",
    "fpr": "FPR",
    "auc": "AUC",
    "brier": "Brier score",
    "positive_calibration_error": "calibration error (positive)",
}
_NOT_SHOWN = (
    "classes",
    "classes_by_task",
    "arm",
    "model_name",
    "mix",
    "seed",
    "baseline",
    "fingerprint",
    "variants",
)


def name_of(metric: str) -> str:
    return _NAMES.get(metric, metric.replace("_", " "))


def which_rows(results: Results, corpus: Corpus) -> str:
    about = results.run.info["corpora"][corpus.name]
    sampled = f", sampled from {about['available']:,}" if about["available"] > len(corpus) else ""
    return f"{'all rows' if about['rows'] == 'all' else about['rows'] + ' rows'} ({len(corpus):,}{sampled})"


def about_judge(results: Results, judged: Judged) -> dict[str, Any]:
    """What the run records of the model or file that gave these verdicts."""
    about = results.judges[judged.judge]
    return dict(about.get("variants", {}).get(judged.variant, about))


def about_section(results: Results) -> Section:
    corpora, info = results.corpora.values(), results.run.info
    rows = [
        [
            corpus.name,
            which_rows(results, corpus),
            "; ".join(f"{reason}: {number:,}" for reason, number in corpus.dropped.items()) or "none",
            corpus.credit,
        ]
        for corpus in corpora
    ]
    label_sets = [
        [
            corpus.name,
            labels.name + " (model-labelled)" * labels.model_labelled,
            count(int(labels.covered.sum())),
            count(int((~labels.covered).sum())),
            labels.describe_mapping(),
        ]
        for corpus in corpora
        for labels in corpus.labels.values()
    ]
    judges = [
        [" / ".join(filter(None, (name, variant))), facts_of(facts)]
        for name, about in results.judges.items()
        for variant, facts in {None: about, **about.get("variants", {})}.items()
        if facts_of(facts)
    ]
    blocks: list[Block] = [
        Table("Corpora", ["corpus", "rows used", "rows of the file dropped", "credit"], rows),
        *(Prose(f"{corpus.name}: {note}") for corpus in corpora for note in corpus.notes),
        Table(
            "Label sets",
            ["corpus", "label set", "labelled", "left out", "raw values and their classes"],
            label_sets,
            folded=len(label_sets) > 12,
        ),
        Table("Judges", ["judge", "details"], judges, folded=len(judges) > 4),
        Prose(f"Made with {', '.join(f'{name} {version}' for name, version in info['packages'].items())}."),
    ]
    return Section("Data and set-up", blocks)


def facts_of(about: dict[str, Any]) -> str:
    facts = {key: value for key, value in about.items() if key not in _NOT_SHOWN and value is not None}
    return "; ".join(f"{key.replace('_', ' ')}: {str(value)[:100]}" for key, value in facts.items())
