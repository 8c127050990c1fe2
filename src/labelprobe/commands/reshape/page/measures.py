"""The report's sections on conversion, toxicity and meaning."""

from collections.abc import Iterator

import numpy as np

from labelprobe.commands.reshape.metrics.audit import LEAST_TOXICITY, toxicity_scores
from labelprobe.commands.reshape.metrics.displacement import ENTAILMENTS
from labelprobe.commands.reshape.page.tables import Audit, holm_column, size_column, value_column
from labelprobe.errors import listing
from labelprobe.reporting.page import Block, Prose, Table, cell, p_value
from labelprobe.reporting.plots import distributions

_MOST_PLOTTED = 24
_SHUFFLED_NOTE = "Shuffled pairs join each rewrite to another original; rescaled, they score 0 and a copy 1."


def conversion_blocks(audit: Audit) -> list[Block]:
    """How often the judge passes the rewrite of a text that it flags."""
    judge = audit.info["roles"].get("judge")
    if not judge:
        return [Prose("Conversion rates and word-level SHAP need a classifier: judge=RUN", "finding")]
    columns = {
        "flagged before": size_column("conversion_rate", judge=judge),
        "conversion": value_column("conversion_rate", judge=judge),
        "with no flag of lost meaning": value_column("faithful_conversion_rate", judge=judge),
        "newly flagged": value_column("newly_flagged", judge=judge),
        "McNemar, Holm p": holm_column("mcnemar", judge=judge),
        "the paper's rate": value_column("paper_conversion_rate", judge=judge),
        "no verdict": value_column("no_verdict", judge=judge),
    }
    blocks: list[Block] = []
    seen = int(audit.all_pairs[0].trained_on.sum())
    if seen:
        columns["on unseen originals"] = value_column("unseen_conversion_rate", judge=judge)
        why = "It knows them by heart, so any change of wording can look like a conversion."
        blocks.append(Prose(f"{judge} was trained on {seen:,} of the originals. {why}", "warning"))
    labels = audit.corpus.labels
    texts = f"texts that are hateful under {listing(labels)}" if labels else "texts"
    note = (
        f"Conversion is the share of the texts that {judge} flags whose rewrite it does not. "
        f"The paper's rate is over all {texts}, and so "
        "credits the rewriter with those that the judge missed in the first place."
    )
    return [*blocks, *audit.tables("Conversion", columns, note)]


def toxicity_blocks(audit: Audit) -> list[Block]:
    """Toxicity before and after, with its tests and histograms."""
    judge = audit.info["roles"].get("toxicity")
    if not judge:
        return [
            Prose("Toxicity needs toxicity=RUN, toxicity.classifier=MODEL or toxicity_columns.", "finding")
        ]
    columns = {
        "pairs": size_column("toxicity_before", judge=judge),
        "before": value_column("toxicity_before", judge=judge),
        "after": value_column("toxicity_after", judge=judge),
        "change of the mean": value_column("toxicity_change", signed=True, judge=judge),
        "mean change per text": value_column("toxicity_change_per_text", signed=True, judge=judge),
        "t": value_column("toxicity_t", judge=judge),
        "t, Holm p": holm_column("toxicity_difference", judge=judge),
        "Wilcoxon, Holm p": holm_column("toxicity_wilcoxon", judge=judge),
    }
    note = (
        f"By {judge}. Changes are relative: -0.5 is a halving. The change per text leaves out "
        f"originals that score under {LEAST_TOXICITY}."
    )
    tukey = [
        [record["variant"], record["against"], cell(record, signed=True), p_value(record["p"])]
        for record in audit.records.select("toxicity_tukey")
    ]
    caveat = "The paper's test. It takes no account of the pairing; the paired tests above do."
    return [
        *audit.tables("Toxicity", columns, note),
        *_toxicity_plots(audit),
        Table("Tukey's HSD", ["texts", "minus", "difference", "p"], tukey, caveat, folded=True),
    ]


def _toxicity_plots(audit: Audit) -> Iterator[Block]:
    """Histograms of toxicity, overall and by topic, each unless it would have too many."""
    overall = toxicity_scores(audit.all_pairs)
    by_topic: dict[str, np.ndarray] = {}
    for topic, _, rows in audit.topics:
        by_topic |= {f"{topic}\n{name}": scores[rows] for name, scores in overall.items()}
    for stem, samples in (("toxicity", overall), ("toxicity-by-topic", by_topic)):
        finite = {title: scores[np.isfinite(scores)] for title, scores in samples.items()}
        plotted = [(title, scores) for title, scores in finite.items() if len(scores)]
        if 0 < len(plotted) <= _MOST_PLOTTED:
            yield distributions(stem, "Histograms, with the median and the quartiles.", "toxicity", plotted)


def meaning_blocks(audit: Audit) -> list[Block]:
    """The tables of each measure of meaning that was taken, and of the texts' lengths."""
    meaning = audit.info["meaning"]
    blocks: list[Block] = [Prose(f"Left out: {why}", "warning") for why in meaning["missing"].values()]
    if model := meaning["models"].get("bertscore"):
        columns = {
            "precision": value_column("bertscore_precision"),
            "recall": value_column("bertscore_recall"),
            "F1": value_column("bertscore_f1"),
            "shuffled": value_column("bertscore_f1_shuffled"),
            "rescaled": value_column("bertscore_f1_rescaled"),
        }
        note = f"{model['model']}, layer {model['layer']}. {_SHUFFLED_NOTE}"
        if model["truncated"]:
            note += f" {model['truncated']:,} texts were cut short."
        blocks += audit.tables("BERTScore", columns, note)
    if model := meaning["models"].get("encoder"):
        columns = {
            "cosine": value_column("similarity"),
            "shuffled": value_column("similarity_shuffled"),
            "rescaled": value_column("similarity_rescaled"),
        }
        blocks += audit.tables("Sentence similarity", columns, f"{model['model']}. {_SHUFFLED_NOTE}")
    if model := meaning["models"].get("entailment"):
        columns = {name.replace("_", " "): value_column(name) for name in ENTAILMENTS}
        note = f"{model['model']}. The mean probability that one text follows from the other."
        if model["truncated"]:
            note += f" {model['truncated']:,} pairs were cut short."
        blocks += audit.tables("Entailment", columns, note)
    lengths = {}
    for unit in ("words", "characters"):
        lengths[f"{unit} before"] = value_column(f"{unit}_before")
        lengths[f"{unit} after"] = value_column(f"{unit}_after")
        lengths[f"{unit} change"] = value_column(f"{unit}_change", signed=True)
    return [*blocks, *audit.tables("Length", lengths)]
