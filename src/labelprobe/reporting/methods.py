"""A paragraph on a run's methods, written from what it stored. `[@KEY]` cites a work."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from labelprobe.corpus.label_set import LabelSet
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.reporting.page import Page
from labelprobe.reporting.references import cited_for
from labelprobe.stats.bootstrap import RESAMPLES
from labelprobe.terminal import printable

_MEASURES = {
    "kappa": "Cohen's kappa [@cohen1960kappa]",
    "fleiss_kappa": "Fleiss's kappa [@fleiss1971kappa]",
    "alpha": "Krippendorff's alpha [@krippendorff2004content]",
    "winning_rate": "the alternative annotator test [@calderon2025alternative]",
}


def methods_of(page: Page, records: Records, results: Results) -> str:
    """The data, the command's own method, the judges and the statistics."""
    sentences = [
        *_data(results),
        *page.methods,
        *_judges(results),
        *_lexicons(results),
        *_statistics(records),
    ]
    sentences.append(f"All figures are from labelprobe {results.run.info['packages']['labelprobe']}.")
    return printable(" ".join(sentences))


def joined(names: Sequence[str], most: int = 6) -> str:
    """Names as a sentence lists them."""
    if len(names) > most:
        return listing(names, most, longest=300)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _data(results: Results) -> Iterator[str]:
    corpora = []
    for name, corpus in results.corpora.items():
        info = results.run.info["corpora"][name]
        kind = "rows" if info["rows"] == "all" else f"{info['rows']} rows"
        size = (
            f"{len(corpus):,} of the {info['available']:,}"
            if info["available"] > len(corpus)
            else f"{len(corpus):,}"
        )
        label_sets = [_label_set(labels) for labels in corpus.labels.values() if not labels.part_of]
        labelled = f", with the labels {joined(label_sets)}" if label_sets else ""
        corpora.append(f"{size} {kind} of {name}{cited_for(corpus.credit)}{labelled}")
    yield f"We report on {'; and on '.join(corpora)}."
    for name in results.corpora:
        on_corpus = [judged for judged in results.judged if judged.corpus.name == name]
        if lacking := max((int(judged.verdicts["label"].isna().sum()) for judged in on_corpus), default=0):
            yield (
                f"A judge has no verdict on up to {lacking:,} of the rows of {name}, as it was trained on "
                "them, was not asked or gave no class; unless said otherwise, those count in none of its "
                "scores."
            )
    all_labels = (labels for corpus in results.corpora.values() for labels in corpus.labels.values())
    if any(labels.aggregate == "dawid-skene" for labels in all_labels):
        yield "Where so marked, votes were turned into labels by the Dawid-Skene model [@dawid1979maximum]."


def _label_set(labels: LabelSet) -> str:
    facts = []
    if labels.model_labelled:
        facts.append("model-labelled")
    if labels.is_sample:
        facts.append(f"a stratified random sample of {labels.covered.sum():,} rows")
    elif not labels.covered.all():
        facts.append(f"on {labels.covered.sum():,} rows")
    if labels.votes is not None:
        facts.append("Dawid-Skene" if labels.aggregate == "dawid-skene" else "the majority of the votes")
    return f"{labels.name} ({'; '.join(facts)})" if facts else labels.name


def _judges(results: Results) -> Iterator[str]:
    if results.run.info["command"] == "train":
        return
    arms: dict[str, list[dict[str, Any]]] = {}
    for name, info in results.judges.items():
        arms.setdefault(info.get("arm", name), []).append(info)
    described = [_judge(name, seeds[0], len(seeds)) for name, seeds in arms.items() if seeds[0].get("model")]
    if described:
        yield f"Verdicts came from {joined(described)}."


def _judge(name: str, info: Mapping[str, Any], seeds: int) -> str:
    facts = [] if info["model"] == name else [str(info["model"])]
    if "mode" in info:
        facts.append("scoring each allowed answer" if info["mode"] == "score" else "writing its answer")
    if info.get("calibration"):
        facts.append(f"with {info['calibration'].replace('_', '-')} calibration")
    if info.get("threshold") is not None:
        facts.append(f"at a threshold of {float(info['threshold']):.3g}")
    if seeds > 1:
        facts.append(f"over {seeds} seeds")
    return f"{name} ({', '.join(facts)})" if facts else name


def _lexicons(results: Results) -> Iterator[str]:
    if used := results.run.info.get("lexicon"):
        names = [f"{lexicon['name']}{cited_for(lexicon['credit'] or '')}" for lexicon in used["lexicons"]]
        yield f"Words were counted by the categories of {joined(names)}. {used['notice']}".strip()


def _statistics(records: Records) -> Iterator[str]:
    measures = [words for metric, words in _MEASURES.items() if records.select(metric)]
    if measures:
        yield f"The tables include {joined(measures)}."
    if any(record["low"] is not None for record in records):
        yield (
            "Intervals are 95% intervals, based on a Bayesian bootstrap [@rubin1981bayesian] with "
            f"{RESAMPLES:,} resamples unless a table says otherwise; rows of one group and repeats of one "
            "text count as "
            "one unit."
        )
    if any(record["p_adjusted"] is not None for record in records):
        yield "Unless a table says otherwise, each family of tests has Holm's correction [@holm1979simple]."
