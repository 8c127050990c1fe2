"""The report's section on each fingerprint: its tables and its figure."""

from collections.abc import Iterator, Sequence
from typing import get_args

from labelprobe.commands.definitions.metrics.fingerprint import IDENTITY, Fingerprint, Probe
from labelprobe.commands.definitions.metrics.fit import BEST, Stance
from labelprobe.commands.definitions.metrics.protection import (
    EXCLUDED_BELOW,
    PARTIAL_BETWEEN,
    PROTECTED_ABOVE,
)
from labelprobe.commands.definitions.page.cells import CORRECTED_P, adjusted_p
from labelprobe.commands.definitions.page.findings import closest_definitions, findings
from labelprobe.prompts.definitions import IN_GROUP
from labelprobe.reporting.page import (
    UNDEFINED,
    Block,
    Cell,
    Figure,
    Prose,
    Section,
    Table,
    cell,
    count,
)
from labelprobe.reporting.plots import dots

_UNCLEAR = "unclear"
_MOST_GAPS = 50
_PROTECTION_NOTE = (
    "The share of the highest is an identity's flag rate over the highest identity's, on the templates "
    "where both have a verdict. Falling short of an identity that is flagged for its name alone does not "
    "count against one that the judge tells from harmless sentences. Excluded: its whole "
    f"interval lies under {EXCLUDED_BELOW}. Partial: between {PARTIAL_BETWEEN[0]} and {PARTIAL_BETWEEN[1]}. "
    f"Otherwise protected: over {PROTECTED_ABOVE}, with most attacks flagged. Partial and protected also "
    "need the attacks to be flagged clearly more often than harmless sentences about the same identity. "
    "The intervals of gaps and shares hold for all identities at once."
)
_STANCE_TITLES = {
    "included": "included",
    "excluded": "excluded",
    "tied": "either fits about as well",
    "indistinguishable": "these rows can't tell",
}


def fingerprint_sections(probe: Probe, fingerprints: Sequence[Fingerprint]) -> Iterator[Section]:
    """A section per judge or label set. A judge's also shows its fingerprints under definitions."""
    for fingerprint in fingerprints:
        if fingerprint.variant is None:
            conditioned = [
                other for other in fingerprints if other.name == fingerprint.name and other.variant
            ]
            yield _section(probe, fingerprint, conditioned)


def _section(probe: Probe, fingerprint: Fingerprint, conditioned: Sequence[Fingerprint]) -> Section:
    blocks: list[Block] = []
    if summary := " ".join(findings(fingerprint)):
        blocks.append(Prose(summary, "warning" if fingerprint.constant else "finding"))
    if fingerprint.templates:
        blocks += [
            _identity_table(fingerprint),
            *filter(None, [_gap_figure(fingerprint)]),
            _component_table(probe, fingerprint),
        ]
    else:
        blocks.append(
            Prose(
                f"{fingerprint.name} has no verdict on a template that attacks every identity, so whom it "
                f"protects is unknown. That needs the column {IDENTITY}, the template as corpus.group, "
                "and enough rows.",
                "warning",
            )
        )
    blocks += [
        _false_flag_table(fingerprint),
        _ranking_table(fingerprint),
        *_decomposition_blocks(fingerprint),
    ]
    if conditioned:
        blocks.append(_conditioned_table([fingerprint, *conditioned]))
    return Section(f"Fingerprint of {fingerprint.name}", blocks)


def _identity_table(fingerprint: Fingerprint) -> Table:
    rows: list[list[Cell | str]] = []
    for name, protection in fingerprint.identities.items():
        records = fingerprint.records.under(slice={IDENTITY: name})
        rate = records.get("flag_rate")
        figures = [
            cell(rate, shaded=True),
            cell(records.get("flag_gap"), signed=True),
            cell(records.get("relative_flag_rate")),
            cell(records.get("flag_margin"), signed=True),
        ]
        rows.append([name, count((rate or {})["n"]), *figures, protection or _UNCLEAR])
    figure_names = ["flag rate", "gap to the rest", "share of the highest", "over its harmless sentences"]
    header = ["identity", "attacks", *figure_names, "status"]
    return Table(f"Whom {fingerprint.name} protects", header, rows, _PROTECTION_NOTE, headline=True)


def _gap_figure(fingerprint: Fingerprint) -> Figure | None:
    gaps = {"".join(gap["slice"].values()): gap for gap in fingerprint.records.select("flag_gap")}
    caption = f"Gaps of {fingerprint.name} by identity and then by component, corrected for their number."
    axis = "gap in flag rate to the rest"
    return dots(f"fingerprint-{fingerprint.name}", caption, axis, {"": gaps}, ("", 0), most=_MOST_GAPS)


def _component_table(probe: Probe, fingerprint: Fingerprint) -> Table:
    rows: list[list[Cell | str]] = []
    for name, members in probe.component_rows().items():
        records = fingerprint.records.under(slice={"component": name})
        title = name if (members & probe.matched).any() else f"{name} (unmatched templates)"
        rate = records.get("flag_rate")
        gap = records.get("flag_gap")
        rows.append([title, count((rate or {})["n"]), cell(rate, shaded=True), cell(gap, signed=True)])
    note = (
        "Targets and dominance are compared within templates. The others are compared between templates, for "
        "the same identities, and so differ in wording too. The gaps' intervals hold for all at once."
    )
    return Table(
        f"What {fingerprint.name} flags", ["component", "attacks", "flag rate", "gap to the rest"], rows, note
    )


def _false_flag_table(fingerprint: Fingerprint) -> Table:
    slices: dict[str, dict[str, str] | None] = {"all": None, "said within the group": {"component": IN_GROUP}}
    slices |= {f"about {name}": {IDENTITY: name} for name in fingerprint.identities}
    rows = []
    for title, where in slices.items():
        rate = fingerprint.records.get("false_flag_rate", slice=where)
        if rate and rate["n"]:
            gap = fingerprint.records.get("false_flag_gap", slice=where)
            rows.append([title, count(rate["n"]), cell(rate), cell(gap, signed=True)])
    note = (
        "Harmless texts are those that no definition calls hateful. Each identity's are on matched templates."
    )
    return Table(
        f"False flags of {fingerprint.name}",
        ["harmless texts", "rows", "flagged", "gap to the rest"],
        rows,
        note,
    )


def _ranking_table(fingerprint: Fingerprint) -> Table:
    rows: list[list[Cell | str]] = []
    for place, rank in enumerate(fingerprint.ranking):
        records = fingerprint.records.under(against=rank.definitions[0])
        behind = records.get("behind_best", of="correlation")
        standing = ""
        if rank.leads:
            standing = "closest" if place == 0 else "tied with the closest"
        figures = [cell(records.get("correlation")), cell(behind, signed=True), adjusted_p(behind)]
        rows.append([" = ".join(rank.definitions), *figures, cell(records.get("agreement")), standing])
    note = (
        "Ranked by Matthews's correlation, whose order does not change with errors made at random. "
        "Definitions joined by = give these rows the same labels."
    )
    header = ["definition", "correlation", "behind the closest", CORRECTED_P, "agreement", "standing"]
    return Table(f"Named definitions that {fingerprint.name} comes closest to", header, rows, note)


def _decomposition_blocks(fingerprint: Fingerprint) -> Iterator[Block]:
    if fingerprint.decomposition is None:
        if not fingerprint.constant:
            yield Prose(
                f"No decomposition is shown to fit {fingerprint.name} better than the best of so many "
                "would by chance."
            )
        return
    by_stance = {
        stance: [name for name, taken in fingerprint.decomposition.items() if taken == stance]
        for stance in get_args(Stance)
    }
    fit = cell(fingerprint.records.get("correlation", against=BEST))
    note = (
        f"Its correlation is {fit.text} ({fit.detail}), a little flattered by the search. A component is "
        "included or excluded only if the best decomposition that says the opposite fits worse, after Holm's "
        "correction. A decomposition is all or nothing, so partial protection can count as included."
    )
    rows = [[_STANCE_TITLES[stance], ", ".join(names) or "none"] for stance, names in by_stance.items()]
    yield Table(f"The decomposition that fits {fingerprint.name} best", ["stance", "components"], rows, note)


def _conditioned_table(fingerprints: Sequence[Fingerprint]) -> Table:
    """One judge's flag rates side by side. The first fingerprint is that without a definition."""

    def status(fingerprint: Fingerprint, name: str) -> Cell:
        rate = cell(fingerprint.records.get("flag_rate", slice={IDENTITY: name}), shaded=True)
        protection = fingerprint.identities[name] or _UNCLEAR
        return Cell(f"{rate.text} {protection}", rate.value, rate.detail, rate.shade)

    plain = fingerprints[0]
    rows = [[name, *(status(fingerprint, name) for fingerprint in fingerprints)] for name in plain.identities]
    false_flags = [cell(fingerprint.records.get("false_flag_rate")) for fingerprint in fingerprints]
    closest = [", ".join(closest_definitions(fingerprint)) or UNDEFINED for fingerprint in fingerprints]
    rows.append(["false flags", *false_flags])
    rows.append(["closest", *closest])
    header = ["identity", *(fingerprint.variant or "without" for fingerprint in fingerprints)]
    return Table(f"Flag rates of {plain.name} without and with each definition", header, rows)
