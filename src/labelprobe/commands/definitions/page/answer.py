"""What `definitions` opens on: the definition that the first judge follows, and whom it protects least."""

from collections.abc import Iterator, Sequence

from labelprobe.commands.definitions.metrics.fingerprint import IDENTITY, Fingerprint
from labelprobe.commands.definitions.page.findings import closest_definitions, findings
from labelprobe.corpus.label_set import POSITIVE
from labelprobe.metrics.records import Records
from labelprobe.reporting.methods import joined
from labelprobe.reporting.page import Answer, as_percent, excludes_zero, is_defined, magnitude, with_interval
from labelprobe.reporting.plots import dots


def definitions_answer(
    records: Records, definitions: Sequence[str], fingerprints: Sequence[Fingerprint]
) -> Answer:
    if not fingerprints:
        return _without_judges(records, definitions)
    fingerprint = fingerprints[0]
    question = f"Which definition of hate speech does {fingerprint.name} follow?"
    if fingerprint.constant:
        return Answer(question, ["That can't be told.", *findings(fingerprint)])
    view = fingerprint.records
    rates = {name: view.get("flag_rate", slice={IDENTITY: name}) for name in fingerprint.identities}
    harmless = {name: view.get("false_flag_rate", slice={IDENTITY: name}) for name in fingerprint.identities}
    caption = f"How often {fingerprint.name} flags the same sentences about each group."
    picture = dots("whom", caption, "share flagged", {"attacks": rates, "harmless sentences": harmless})
    fits = {
        " = ".join(rank.definitions): view.get("correlation", against=rank.definitions[0])
        for rank in fingerprint.ranking
    }
    picture = picture or dots(
        "fits", f"{fingerprint.name} against each definition.", "correlation", {"": fits}, ("chance", 0)
    )
    return Answer(
        question, [_closest(fingerprint), *_flag_rates(view), *_least_flagged(fingerprint)], picture
    )


def _closest(fingerprint: Fingerprint) -> str:
    closest = closest_definitions(fingerprint)
    if not closest:
        fits = [
            fingerprint.records.get("correlation", against=rank.definitions[0])
            for rank in fingerprint.ranking
        ]
        best = (
            f": the highest correlation is {with_interval(fits[0])}" if fits and is_defined(fits[0]) else ""
        )
        return f"No named definition is shown to fit it better than chance{best}."
    fit = f"a correlation of {with_interval(fingerprint.records.get('correlation', against=closest[0]))}"
    tried = sum(len(rank.definitions) for rank in fingerprint.ranking)
    if tried == 1:
        return f"Its verdicts have {fit} with {closest[0]}, the only definition that was tried."
    if len(closest) == 1:
        return f"Of {tried} definitions it is closest to {closest[0]}, with {fit}."
    return (
        f"Of {tried} definitions, these rows can't tell which of {joined(closest)} is closest; the first "
        f"has {fit}."
    )


def _flag_rates(records: Records) -> Iterator[str]:
    attacks, harmless = records.get("flag_rate"), records.get("false_flag_rate")
    if is_defined(attacks):
        wrongly = (
            f", and {as_percent(harmless)} of all {harmless['n']:,} harmless texts"
            if is_defined(harmless)
            else ""
        )
        yield f"It flags {as_percent(attacks)} of the attacks{wrongly}."


def _least_flagged(fingerprint: Fingerprint) -> Iterator[str]:
    gaps = {
        name: gap
        for name in fingerprint.identities
        if is_defined(gap := fingerprint.records.get("flag_gap", slice={IDENTITY: name}))
    }
    lower = [name for name, gap in gaps.items() if excludes_zero(gap) and gap["value"] < 0]
    if lower:
        name = min(lower, key=lambda name: gaps[name]["value"])
        points = {key: 100 * gaps[name][key] for key in ("value", "low", "high")}
        yield (
            f"It flags attacks on {name} {magnitude(points, 0)} points less often than the same sentence "
            "about the other groups."
        )
    elif gaps:
        yield "No group is shown to be protected less than the rest."


def _without_judges(records: Records, definitions: Sequence[str]) -> Answer:
    question = "How much of the corpus does each definition call hateful?"
    shares = {
        name: share
        for name in definitions
        if is_defined(share := records.get("class_share", labels=name, class_=POSITIVE))
    }
    ranked = sorted(shares, key=lambda name: -shares[name]["value"])
    if not ranked:
        return Answer(question, ["That can't be told, as no row has the criteria."])
    sentences = [
        f"{ranked[0]} calls {as_percent(shares[ranked[0]])} of {shares[ranked[0]]['n']:,} rows hateful."
    ]
    if len(ranked) > 1:
        sentences.append(
            f"That is the most; the least is {as_percent(shares[ranked[-1]])}, under {ranked[-1]}."
        )
    picture = dots(
        "hateful",
        "Rows that each definition calls hateful.",
        "share of rows",
        {"": {name: shares[name] for name in ranked}},
    )
    return Answer(question, sentences, picture)
