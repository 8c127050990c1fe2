"""The report of `reshape`."""

from collections.abc import Iterator, Sequence

from labelprobe.commands.reshape.metrics.audit import add_audit
from labelprobe.commands.reshape.metrics.displacement import review_queue
from labelprobe.commands.reshape.metrics.pairs import Pairs, pairs_of
from labelprobe.commands.reshape.page.answer import reshape_answer
from labelprobe.commands.reshape.page.cues import cue_blocks
from labelprobe.commands.reshape.page.flags import flag_blocks
from labelprobe.commands.reshape.page.measures import conversion_blocks, meaning_blocks, toxicity_blocks
from labelprobe.commands.reshape.page.pairs import side_by_side
from labelprobe.commands.reshape.page.summary import rewriter_blocks, summary_blocks
from labelprobe.commands.reshape.page.tables import Audit
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import scorable
from labelprobe.reporting.page import Page, Prose, Section
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.lexicon import CLAUSES_AS_WORDS, unsegmented_warning


def present(results: Results, records: Records) -> Page:
    """Add the figures of a `reshape` run to the records, and lay out its report."""
    (corpus,) = results.corpora.values()
    all_pairs = pairs_of(results)
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    if lexicon := results.run.info["lexicon"]:
        records.add("lexicon_coverage", lexicon["coverage"], lexicon["words"])
    add_audit(records, all_pairs, results.run.info)
    audit = Audit(results, records, all_pairs)
    sections = [
        Section("Summary", [*summary_blocks(audit), *_spacing_warnings(all_pairs)]),
        Section("Side by side", side_by_side(results.run, review_queue(all_pairs))),
        Section("Conversion", conversion_blocks(audit)),
        Section("Toxicity", toxicity_blocks(audit)),
        Section("Meaning", meaning_blocks(audit)),
        Section("Cues", cue_blocks(audit)),
        Section("Flags", flag_blocks(audit)),
        Section("Rewriters", rewriter_blocks(audit)),
        about_section(results),
    ]
    rewriters = listing((pairs.rewriter for pairs in all_pairs), 3)
    rewrites = {pairs.rewriter: pairs.rewrites["rewrite"].reset_index(drop=True) for pairs in all_pairs}
    verdicts = [judged for judged in results.judged if judged.judge == audit.info["roles"].get("judge")]
    return Page(
        f"Rewrites of {corpus.name} by {rewriters}",
        reshape_answer(audit),
        sections,
        rows=row_table(
            results, verdicts, lambda judged: [] if judged.variant else scorable(judged), rewrites=rewrites
        ),
        methods=list(_methods(audit, rewriters)),
    )


def _methods(audit: Audit, rewriters: str) -> Iterator[str]:
    yield f"Each text was compared with its rewrite by {rewriters} [@huang-reshape]."
    models = audit.info["meaning"]["models"]
    if "bertscore" in models:
        yield (
            f"BERTScore [@zhang2020bertscore] used layer {models['bertscore']['layer']} of "
            f"{models['bertscore']['model']}, and is given beside that of shuffled pairs."
        )
    if "entailment" in models:
        yield f"Lost meaning was flagged by entailment, with {models['entailment']['model']}."


def _spacing_warnings(all_pairs: Sequence[Pairs]) -> list[Prose]:
    """Warnings of originals and rewrites without spaces. An LLM drops those that a segmenter put in."""
    consequence = f"{CLAUSES_AS_WORDS} Their lengths in words, cues and flags are wrong."
    warnings = unsegmented_warning(all_pairs[0].corpus.rows["text"], consequence, "originals")
    for pairs in all_pairs:
        rewrites = pairs.rewrites["rewrite"][pairs.written]
        warnings += unsegmented_warning(rewrites, consequence, f"rewrites by {pairs.rewriter}")
    return warnings
