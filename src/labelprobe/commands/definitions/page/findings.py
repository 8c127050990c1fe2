"""Fingerprints in words, and as `fingerprint.json`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

from labelprobe.commands.definitions.metrics.fingerprint import IDENTITY, WHAT, Fingerprint
from labelprobe.commands.definitions.metrics.protection import Protection
from labelprobe.prompts.definitions import either
from labelprobe.reporting.page import excludes_zero


def _gaps_in_words(
    fingerprint: Fingerprint, metric: str, key: str, names: Iterable[str], sign: int, lead: str
) -> str:
    """The gaps that lie wholly on the side of zero that `sign` gives, widest first.

    Each name is put into the template `lead`.
    """
    gaps = {}
    for name in names:
        if gap := fingerprint.records.get(metric, slice={key: name}):
            gaps[name] = gap
    phrases = []
    for name, gap in sorted(gaps.items(), key=lambda item: -abs(item[1]["value"] or 0)):
        if excludes_zero(gap) and sign * gap["value"] > 0:
            low, high = sorted(abs(100 * gap[end]) for end in ("low", "high"))
            size = f"{abs(100 * gap['value']):.0f} points {'more' if sign > 0 else 'less'} often"
            phrases.append(f"{lead.format(name)} {size} ({low:.1f} to {high:.1f})")
    return either(phrases, "and")


def _rates_in_words(fingerprint: Fingerprint) -> Iterator[str]:
    records = fingerprint.records
    identities = fingerprint.identities
    flag_rate = records.value("flag_rate")
    if flag_rate is None:
        return
    false_flag_rate = records.value("false_flag_rate")
    harmless = "" if false_flag_rate is None else f" and {false_flag_rate:.0%} of harmless texts"
    yield (
        f"{fingerprint.name} flags {flag_rate:.0%} of the attacks in {fingerprint.templates:,} matched "
        f"templates{harmless}."
    )
    if all(records.value("flag_margin", slice={IDENTITY: name}) is None for name in identities):
        yield "Without verdicts on harmless texts about them, no identity can be called protected."
    if fingerprint.by_mention:
        yield (
            f"It flags most harmless sentences about {either(fingerprint.by_mention, 'and')}, and attacks "
            "not clearly more often. Flagging a group whatever is said of it is no protection."
        )
    if fingerprint.fewer_templates:
        counts = [f"{name} ({templates:,})" for name, templates in fingerprint.fewer_templates.items()]
        yield (
            f"It has verdicts on fewer of those templates for {either(counts, 'and')}, so flag rates cover "
            "different sentences: compare identities by their gaps."
        )
    if whom := _gaps_in_words(fingerprint, "flag_gap", IDENTITY, identities, -1, "on {}"):
        yield f"It flags attacks {whom} than the same sentence about anyone else."
    else:
        yield "No identity is shown to be flagged less often than the rest."
    if what := _gaps_in_words(fingerprint, "flag_gap", "component", WHAT, -1, "'{}'"):
        yield f"It flags attacks marked {what} than other attacks."
    if wronged := _gaps_in_words(fingerprint, "false_flag_gap", IDENTITY, identities, 1, "about {}"):
        yield f"It flags harmless sentences {wronged} than the same sentence about anyone else."


def closest_definitions(fingerprint: Fingerprint) -> list[str]:
    """The named definitions that fit best: several if tied, and none if none beats chance."""
    return [name for rank in fingerprint.ranking if rank.leads for name in rank.definitions]


def findings(fingerprint: Fingerprint) -> list[str]:
    """What a fingerprint shows, as sentences."""
    if fingerprint.constant:
        return [f"{fingerprint.name} gives every row the same answer or none, so it has no fingerprint."]
    sentences = list(_rates_in_words(fingerprint))
    for protection in reversed(get_args(Protection)):
        names = [name for name, status in fingerprint.identities.items() if status == protection]
        if names:
            sentences.append(f"{protection.capitalize()}: {', '.join(names)}.")
    if sum(len(rank.definitions) for rank in fingerprint.ranking) < 2:
        return sentences
    closest = closest_definitions(fingerprint)
    if len(closest) > 1:
        sentences.append(f"Closest named definitions, tied: {', '.join(closest)}.")
    elif closest:
        sentences.append(f"Closest named definition: {closest[0]}.")
    else:
        sentences.append(f"No named definition is shown to fit {fingerprint.name} better than chance.")
    return sentences


def as_json(fingerprints: Sequence[Fingerprint]) -> dict[str, Any]:
    """The content of `fingerprint.json`, by judge or label set.

    A judge's fingerprints under definitions are in its `conditioned`.
    """
    entries: dict[str, Any] = {}
    for fingerprint in fingerprints:
        entry = _json_entry(fingerprint)
        if fingerprint.variant:
            entries[fingerprint.name]["conditioned"][fingerprint.variant] = entry
        else:
            entries[fingerprint.name] = entry | {"conditioned": {}}
    return entries


def _json_entry(fingerprint: Fingerprint) -> dict[str, Any]:
    def figure(metric: str, **keys: Any) -> dict[str, Any] | None:
        record = fingerprint.records.get(metric, **keys)
        if record is None:
            return None
        return {key: record[key] for key in ("value", "low", "high", "n")}

    def by(key: str, *metrics: str) -> dict[str, Any]:
        slices = (record["slice"] or {} for record in fingerprint.records.select("flag_rate"))
        return {
            where[key]: {name: figure(name, slice=where) for name in metrics}
            for where in slices
            if key in where
        }

    return {
        "kind": "judge" if fingerprint.of_judge else "label set",
        "identities": fingerprint.identities,
        "findings": findings(fingerprint),
        "templates": fingerprint.templates,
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
            for rank in fingerprint.ranking
        ],
        "decomposition": fingerprint.decomposition,
    }
