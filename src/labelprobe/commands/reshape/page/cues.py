"""The report's section on how the rewrites changed each cue."""

from collections.abc import Mapping, Sequence
from typing import Any

from labelprobe.commands.reshape.page.tables import Audit, holm_column, value_column
from labelprobe.lexicon.dimensions import TOP
from labelprobe.metrics.records import Records
from labelprobe.reporting.page import Block, Prose, Table, cell, count
from labelprobe.reporting.sections.lexicon import coverage_note, lexicon_table

_RISKS = {1: "risk added", -1: "risk removed", 0: "no clear change"}


def cue_blocks(audit: Audit) -> list[Block]:
    """The change in each cue, overall and by topic, and the shift in SHAP contribution."""
    lexicon = audit.info["lexicon"]
    if not lexicon:
        return [Prose("No open lexicon fits these texts. For the cues, add lexicons=FILE.dic", "finding")]
    cues = audit.info["cues"]
    target = audit.info["cue_target"]
    header = [("", name) for name in ("dimension", "rank", "cue", "direction")]
    for pairs in audit.all_pairs:
        header += [(pairs.rewriter, name) for name in ("before", "after", "change", "Holm p", "effect")]
    source = (
        f"A positive cue goes with {target}." if target else "The cues and directions are Huang et al.'s."
    )
    note = f"Rates per 100 words. {source} The change is relative, and a dash where the originals have none."
    blocks: list[Block] = [
        coverage_note(lexicon),
        Table("Change in each cue", header, _cue_rows(audit, cues[:TOP]), note),
        Table("The other cues", header, _cue_rows(audit, cues[TOP:]), folded=True),
    ]
    for topic, where, _ in audit.topics:
        blocks.append(Table(f"Cues in {topic}", header, _cue_rows(audit, cues[:TOP], where), folded=True))
    return [*blocks, *_shap_shift(audit, target), lexicon_table(lexicon)]


def _cue_rows(
    audit: Audit, cues: Sequence[Mapping[str, Any]], where: dict[str, str] | None = None
) -> list[list[object]]:
    """A row for each cue, grouped by dimension, for the whole corpus or for the slice `where`."""
    order = list(dict.fromkeys(line["dimension"] for line in cues))
    rows = []
    for line in sorted(cues, key=lambda line: order.index(line["dimension"])):
        row: list[object] = [line["dimension"], count(line["rank"]), line["cue"], line["direction"]]
        for pairs in audit.all_pairs:
            cue_records = audit.records.under(variant=pairs.rewriter, class_=line["cue"], slice=where)
            row += _change_cells(cue_records, line["artefact"])
        rows.append(row)
    return rows


def _change_cells(records: Records, is_artefact: bool) -> list[object]:
    """One rewriter's cells for one cue: before, after, change, Holm p and effect."""
    no_interval = {"low": None, "high": None}
    means = [cell((records.get(metric) or {}) | no_interval) for metric in ("cue_before", "cue_after")]
    change = cell(records.get("cue_change"), signed=True)
    p = holm_column("cue_difference")(records)
    effect = "an artefact" if is_artefact else _RISKS.get(records.value("cue_risk"), "")
    return [*means, change, p, effect]


def _shap_shift(audit: Audit, target: str | None) -> list[Block]:
    """The tables of how far each dimension's SHAP contribution moved."""
    dimensions = dict.fromkeys(record["class"] for record in audit.records.select("shap_shift"))
    if not dimensions:
        return [Prose("The shift in SHAP contribution needs a run of cues: cues=RUN", "finding")]
    columns = {name: value_column("shap_shift", signed=True, class_=name) for name in dimensions}
    note = f"After minus before, in log-odds of {target}. Above zero, the rewrites gained risk there."
    return audit.tables("Shift in SHAP contribution", columns, note)
