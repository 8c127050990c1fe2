"""The report's summary of each rewriter, and its account of the LLMs that rewrote."""

from collections.abc import Iterator

from labelprobe.commands.reshape.metrics.pairs import Pairs
from labelprobe.commands.reshape.metrics.rewrites import NOT_OK, OUTCOMES
from labelprobe.commands.reshape.page.flags import meaning_note
from labelprobe.commands.reshape.page.tables import Audit, size_column, value_column
from labelprobe.errors import listing
from labelprobe.reporting.page import Block, Prose, Table, Texts
from labelprobe.reporting.sections.about import INTERVALS, facts_of, which_rows


def summary_blocks(audit: Audit) -> list[Block]:
    """Each rewriter's headline figures, any warnings, and the count of each outcome."""
    roles = audit.info["roles"]
    columns = {"texts": size_column("rewritten_rate"), "rewritten": value_column("rewritten_rate")}
    if "judge" in roles:
        columns["conversion"] = value_column("conversion_rate", judge=roles["judge"])
    if "toxicity" in roles:
        columns["toxicity change"] = value_column("toxicity_change", signed=True, judge=roles["toxicity"])
    columns |= {
        "BERTScore F1": value_column("bertscore_f1"),
        "shuffled": value_column("bertscore_f1_shuffled"),
        "flagged as meaning lost": value_column("flag_rate", class_="meaning_lost"),
    }
    originals = which_rows(audit.results, audit.corpus)
    lead = f"The originals are {originals}. {meaning_note(audit.info)} {INTERVALS}"
    blocks = audit.tables("Audit", columns, lead, headline=True)
    for pairs in audit.all_pairs:
        blocks += [Prose(text, "warning") for text in _warnings(audit, pairs)]
    outcomes = {status.replace("_", " "): value_column("rewrites", class_=status) for status in OUTCOMES}
    note = (
        "Only ok can be a success. Too long, failed and skipped say nothing of the rewriter, and are in no "
        "rate. Toxicity, meaning and cues are measured on ok and copy."
    )
    return [*blocks, *audit.tables("What came back", outcomes, note)]


def _warnings(audit: Audit, pairs: Pairs) -> Iterator[str]:
    """Warn of a rewriter's missing rewrites, of meaning that is mostly lost, and of originals cut short."""
    name = pairs.rewriter
    records = audit.records.under(variant=name)
    counts = {status: records.value("rewrites", class_=status) for status in NOT_OK}
    failures = {status: number for status, number in counts.items() if number}
    if failures:
        kinds = listing(f"{status}: {number:,}" for status, number in failures.items())
        sentences = [
            f"{name} has no real rewrite for {sum(failures.values()):,} of {len(pairs.ok):,} texts ({kinds})."
        ]
        if "failed" in failures:
            sentences.append("Run the same command again to retry the failed calls.")
        if "cut_off" in failures:
            sentences.append("Raise its max_tokens.")
        if "empty" in failures and name not in audit.info.get("rewriters", {}):
            sentences.append("If a blank cell means that no rewrite was asked for, set blanks=skipped")
        yield " ".join(sentences)
    lost = records.get("flag_rate", class_="meaning_lost") or {}
    if audit.by_entailment and (lost.get("low") or 0) > 0.5:
        yield (
            f"{lost['value']:.0%} of {name}'s rewrites are flagged as having lost their meaning. "
            "Taking out an insult can raise that flag too, so read some of them."
        )
    truncated = int(pairs.rewrites["truncated"].eq(True).sum()) if "truncated" in pairs.rewrites else 0
    if truncated:
        yield f"{name} was shown only the start of {truncated:,} texts, which did not fit its prompt."


def rewriter_blocks(audit: Audit) -> list[Block]:
    """The LLMs that rewrote, and their demonstrations; nothing if every rewrite was made elsewhere."""
    descriptions = audit.info.get("rewriters", {})
    if not descriptions:
        return []
    facts = []
    demonstrations = []
    for name, description in descriptions.items():
        examples = description["examples"]
        facts.append([name, facts_of(description | {"examples": len(examples)})])
        for example in examples:
            text = f"{example['text']}\n{example['reasoning']}\n{example['rewrite']}"
            demonstrations.append((text, f"{name}: text, reasoning and rewrite"))
    return [Table("Models", ["rewriter", "details"], facts), Texts("Demonstrations", demonstrations)]
