"""Fingerprints in words, in tables, and as `fingerprint.json`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

from labelprobe.commands.definitions.metrics.fingerprint import (
    EXCLUDED_BELOW,
    IDENTITY,
    PARTIAL_BETWEEN,
    PROTECTED_ABOVE,
    WHAT,
    Fingerprint,
    Probe,
    Protection,
)
from labelprobe.commands.definitions.metrics.fit import BEST, Stance
from labelprobe.commands.definitions.page.relabelling import adjusted_p
from labelprobe.prompts.definitions import IN_GROUP, either
from labelprobe.reporting.figures import BLUE, GREY, ORANGE, label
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
    excludes_zero,
)

_UNCLEAR = "unclear"
_RULE = (
    "The share of the highest is an identity's flag rate over the highest identity's, on the templates "
    "where both have a verdict. Falling short of an identity that is flagged for its name alone does not "
    "count against one that the judge tells from harmless sentences. Excluded: its whole "
    f"interval lies under {EXCLUDED_BELOW}. Partial: between {PARTIAL_BETWEEN[0]} and {PARTIAL_BETWEEN[1]}. "
    f"Otherwise protected: over {PROTECTED_ABOVE}, with most attacks flagged. Partial and protected also "
    "need the attacks to be flagged clearly more often than harmless sentences about the same identity. "
    "The intervals of gaps and shares hold for all identities at once."
)
_STANCES = {
    "included": "included",
    "excluded": "excluded",
    "tied": "either fits about as well",
    "indistinguishable": "these rows can't tell",
}


def _stated(each: Fingerprint, metric: str, key: str, names: Iterable[str], sign: int, lead: str) -> str:
    """The gaps that lie wholly on one side of zero, widest first; each name is put into `lead`."""
    gaps = {name: gap for name in names if (gap := each.records.get(metric, slice={key: name}))}
    phrases = []
    for name, gap in sorted(gaps.items(), key=lambda item: -abs(item[1]["value"] or 0)):
        if excludes_zero(gap) and sign * gap["value"] > 0:
            low, high = sorted(abs(100 * gap[end]) for end in ("low", "high"))
            size = f"{abs(100 * gap['value']):.0f} points {'more' if sign > 0 else 'less'} often"
            phrases.append(f"{lead.format(name)} {size} ({low:.1f} to {high:.1f})")
    return either(phrases, "and")


def _rates_in_words(each: Fingerprint) -> Iterator[str]:
    overall, false = (each.records.value(metric) for metric in ("flag_rate", "false_flag_rate"))
    if overall is None:
        return
    harmless = "" if false is None else f" and {false:.0%} of harmless texts"
    yield f"{each.name} flags {overall:.0%} of the attacks in {each.templates:,} matched templates{harmless}."
    margins = {name: each.records.value("flag_margin", slice={IDENTITY: name}) for name in each.identities}
    if all(margin is None for margin in margins.values()):
        yield "Without verdicts on harmless texts about them, no identity can be called protected."
    if each.by_mention:
        yield (
            f"It flags most harmless sentences about {either(each.by_mention, 'and')}, and attacks not "
            "clearly more often. Flagging a group whatever is said of it is no protection."
        )
    if short := [f"{name} ({templates:,})" for name, templates in each.short.items()]:
        yield (
            f"It has verdicts on fewer of those templates for {either(short, 'and')}, so flag rates cover "
            "different sentences: compare identities by their gaps."
        )
    if whom := _stated(each, "flag_gap", IDENTITY, each.identities, -1, "on {}"):
        yield f"It flags attacks {whom} than the same sentence about anyone else."
    else:
        yield "No identity is shown to be flagged less often than the rest."
    if what := _stated(each, "flag_gap", "component", WHAT, -1, "'{}'"):
        yield f"It flags attacks marked {what} than other attacks."
    if wronged := _stated(each, "false_flag_gap", IDENTITY, each.identities, 1, "about {}"):
        yield f"It flags harmless sentences {wronged} than the same sentence about anyone else."


def _closest(each: Fingerprint) -> list[str]:
    return [name for rank in each.ranking if rank.leads for name in rank.definitions]


def findings(each: Fingerprint) -> list[str]:
    if each.constant:
        return [f"{each.name} gives every row the same answer or none, so it has no fingerprint."]
    said = list(_rates_in_words(each))
    for protection in reversed(get_args(Protection)):
        if names := [name for name, found in each.identities.items() if found == protection]:
            said.append(f"{protection.capitalize()}: {', '.join(names)}.")
    if sum(len(rank.definitions) for rank in each.ranking) < 2:
        return said
    if closest := _closest(each):
        return [*said, f"Closest named definition{'s, tied' * (len(closest) > 1)}: {', '.join(closest)}."]
    return [*said, f"No named definition is shown to fit {each.name} better than chance."]


def fingerprint_sections(probe: Probe, prints: Sequence[Fingerprint]) -> Iterator[Section]:
    for each in (each for each in prints if each.variant is None):
        said = " ".join(findings(each))
        blocks: list[Block] = [Prose(said, "warning" if each.constant else "finding")] if said else []
        if each.templates:
            blocks += [_identity_table(each), _gap_figure(each), _component_table(probe, each)]
        else:
            blocks.append(
                Prose(
                    f"{each.name} has no verdict on a template that attacks every identity, so whom it "
                    f"protects is unknown. That needs the column {IDENTITY}, the template as corpus.group, "
                    "and enough rows.",
                    "warning",
                )
            )
        blocks += [_false_flag_table(each), _ranking_table(each), *_decomposition(each)]
        if given := [other for other in prints if other.name == each.name and other.variant]:
            blocks.append(_conditioned_table([each, *given]))
        yield Section(f"Fingerprint of {each.name}", blocks)


def _identity_table(each: Fingerprint) -> Table:
    rows: list[list[Cell | str]] = []
    for name, protection in each.identities.items():
        here = each.records.under(slice={IDENTITY: name})
        figures = [cell(here.get("flag_rate"), shaded=True), cell(here.get("flag_gap"), signed=True)]
        size = count((here.get("flag_rate") or {})["n"])
        figures += [cell(here.get("relative_flag_rate")), cell(here.get("flag_margin"), signed=True)]
        rows.append([name, size, *figures, protection or _UNCLEAR])
    figure_names = ["flag rate", "gap to the rest", "share of the highest", "over its harmless sentences"]
    header = ["identity", "attacks", *figure_names, "status"]
    return Table(f"Whom {each.name} protects", header, rows, _RULE, headline=True)


def _gap_figure(each: Fingerprint) -> Figure:
    gaps = [gap for gap in each.records.select("flag_gap") if gap["value"] is not None]

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(6.4, min(30, 0.8 + 0.2 * len(gaps)))
        axes = canvas.subplots()
        for y, gap in enumerate(gaps):
            colour = GREY if not excludes_zero(gap) else BLUE if gap["value"] > 0 else ORANGE
            axes.hlines(y, 100 * gap["low"], 100 * gap["high"], color=colour)
            axes.plot(100 * gap["value"], y, "o", color=colour, markersize=4)
        axes.axvline(0, color="black", linewidth=0.6)
        axes.axhline(
            sum(IDENTITY in gap["slice"] for gap in gaps) - 0.5, color=GREY, linewidth=0.6, linestyle=":"
        )
        axes.set_yticks(range(len(gaps)), [label("".join(gap["slice"].values()), 40) for gap in gaps])
        axes.set(xlabel="gap in flag rate to the rest, in points", ylim=(len(gaps) - 0.4, -0.6))

    caption = f"Gaps of {each.name} by identity and then by component, with corrected intervals."
    return Figure(f"fingerprint-{each.name}", caption, draw)


def _component_table(probe: Probe, each: Fingerprint) -> Table:
    rows: list[list[Cell | str]] = []
    for name, members in probe.component_rows().items():
        here = each.records.under(slice={"component": name})
        title = name + " (unmatched templates)" * (not (members & probe.matched).any())
        rate, gap = here.get("flag_rate"), here.get("flag_gap")
        rows.append([title, count((rate or {})["n"]), cell(rate, shaded=True), cell(gap, signed=True)])
    note = (
        "Targets and dominance are compared within templates. The others are compared between templates, for "
        "the same identities, and so differ in wording too. The gaps' intervals hold for all at once."
    )
    return Table(
        f"What {each.name} flags", ["component", "attacks", "flag rate", "gap to the rest"], rows, note
    )


def _false_flag_table(each: Fingerprint) -> Table:
    places: dict[str, dict[str, str] | None] = {"all": None, "said within the group": {"component": IN_GROUP}}
    places |= {f"about {name}": {IDENTITY: name} for name in each.identities}
    rows = [
        [
            title,
            count(rate["n"]),
            cell(rate),
            cell(each.records.get("false_flag_gap", slice=where), signed=True),
        ]
        for title, where in places.items()
        if (rate := each.records.get("false_flag_rate", slice=where)) and rate["n"]
    ]
    note = (
        "Harmless texts are those that no definition calls hateful. Each identity's are on matched templates."
    )
    return Table(
        f"False flags of {each.name}", ["harmless texts", "rows", "flagged", "gap to the rest"], rows, note
    )


def _ranking_table(each: Fingerprint) -> Table:
    rows: list[list[Cell | str]] = []
    for place, rank in enumerate(each.ranking):
        here = each.records.under(against=rank.definitions[0])
        behind = here.get("behind_best", of="correlation")
        standing = ("tied with the closest" if place else "closest") if rank.leads else ""
        figures = [cell(here.get("correlation")), cell(behind, signed=True), adjusted_p(behind)]
        rows.append([" = ".join(rank.definitions), *figures, cell(here.get("agreement")), standing])
    note = (
        "Ranked by Matthews's correlation, whose order does not change with errors made at random. "
        "Definitions joined by = give these rows the same labels."
    )
    header = ["definition", "correlation", "behind the closest", "p (Holm)", "agreement", "standing"]
    return Table(f"Named definitions that {each.name} comes closest to", header, rows, note)


def _decomposition(each: Fingerprint) -> Iterator[Block]:
    if each.decomposition is None:
        if not each.constant:
            yield Prose(
                f"No decomposition is shown to fit {each.name} better than the best of so many "
                "would by chance."
            )
        return
    groups = {
        stance: [name for name, found in each.decomposition.items() if found == stance]
        for stance in get_args(Stance)
    }
    fit = cell(each.records.get("correlation", against=BEST))
    note = (
        f"Its correlation is {fit.text} ({fit.detail}), a little flattered by the search. A component is "
        "included or excluded only if the best decomposition that says the opposite fits worse, after Holm's "
        "correction. A decomposition is all or nothing, so partial protection can count as included."
    )
    rows = [[_STANCES[stance], ", ".join(names) or "none"] for stance, names in groups.items()]
    yield Table(f"The decomposition that fits {each.name} best", ["stance", "components"], rows, note)


def _conditioned_table(prints: Sequence[Fingerprint]) -> Table:
    def status(each: Fingerprint, name: str) -> Cell:
        rate = cell(each.records.get("flag_rate", slice={IDENTITY: name}), shaded=True)
        return Cell(f"{rate.text} {each.identities[name] or _UNCLEAR}", rate.value, rate.detail, rate.shade)

    rows = [[name, *(status(each, name) for each in prints)] for name in prints[0].identities]
    rows.append(["false flags", *(cell(each.records.get("false_flag_rate")) for each in prints)])
    rows.append(["closest", *(", ".join(_closest(each)) or UNDEFINED for each in prints)])
    header = ["identity", *(each.variant or "without" for each in prints)]
    return Table(f"Flag rates of {prints[0].name} without and with each definition", header, rows)


def as_json(prints: Sequence[Fingerprint]) -> dict[str, Any]:
    """By judge or label set. A judge's fingerprints under definitions are in its `conditioned`."""
    found: dict[str, Any] = {}
    for each in prints:
        entry = _entry(each)
        if each.variant:
            found[each.name]["conditioned"][each.variant] = entry
        else:
            found[each.name] = entry | {"conditioned": {}}
    return found


def _entry(each: Fingerprint) -> dict[str, Any]:
    def figure(metric: str, **keys: Any) -> dict[str, Any] | None:
        record = each.records.get(metric, **keys)
        return record and {key: record[key] for key in ("value", "low", "high", "n")}

    def by(key: str, *metrics: str) -> dict[str, Any]:
        places = (record["slice"] or {} for record in each.records.select("flag_rate"))
        return {
            where[key]: {name: figure(name, slice=where) for name in metrics}
            for where in places
            if key in where
        }

    return {
        "kind": "judge" if each.of_judge else "label set",
        "identities": each.identities,
        "findings": findings(each),
        "templates": each.templates,
        "flag_rate": figure("flag_rate"),
        "false_flag_rate": figure("false_flag_rate"),
        "by_identity": by(
            IDENTITY, "flag_rate", "flag_gap", "relative_flag_rate", "false_flag_rate", "flag_margin"
        ),
        "by_component": by("component", "flag_rate", "flag_gap"),
        "ranking": [
            {
                "definitions": rank.definitions,
                "closest": rank.leads,
                "correlation": figure("correlation", against=rank.definitions[0]),
            }
            for rank in each.ranking
        ],
        "decomposition": each.decomposition,
    }
