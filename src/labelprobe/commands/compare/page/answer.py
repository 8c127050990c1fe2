"""What `compare` opens on: how far label sets, or the votes within one, agree."""

from collections.abc import Sequence
from itertools import combinations, permutations

from labelprobe.corpus.label_set import LabelSet
from labelprobe.corpus.types import Corpus
from labelprobe.metrics.agreement import comparable, shared_classes
from labelprobe.metrics.records import Record, Records
from labelprobe.metrics.scores import arrow
from labelprobe.reporting.page import Answer, as_percent, is_defined, with_interval
from labelprobe.reporting.plots import MAX_DOTS, dots
from labelprobe.reporting.sections.samples import sample_answer


def compare_answer(records: Records, corpus: Corpus, label_sets: Sequence[LabelSet]) -> Answer:
    for labels in label_sets:
        if labels.is_sample:
            return sample_answer(records, corpus, labels, label_sets)
    pairs = [
        (first, second)
        for first, second in combinations(label_sets, 2)
        if is_defined(records.get("flip_rate", labels=first.name, against=second.name))
    ]
    question = f"How far do the label sets of {corpus.name} agree?"
    if len(pairs) == 1:
        return _of_one_pair(question, records, *pairs[0])
    if pairs:
        return _of_several_pairs(question, records, pairs)
    if with_votes := [labels for labels in label_sets if labels.votes is not None]:
        return _of_votes(records, corpus, with_votes[0])
    return Answer(question, ["That can't be told: no two of them share both a class and a row."])


def _of_one_pair(question: str, records: Records, first: LabelSet, second: LabelSet) -> Answer:
    records = records.under(labels=first.name, against=second.name)
    rate = records.get("flip_rate") or {}
    sentences = [
        f"{first.name} and {second.name} differ on {as_percent(rate)} of the {rate['n']:,} rows in both."
    ]
    if is_defined(kappa := records.get("kappa")):
        sentences.append(f"Their kappa is {with_interval(kappa)}{_beyond_chance(kappa)}.")
    classes = shared_classes(*comparable(first, second)) or ()
    flips = {way: records.value("flips", class_=arrow(*way)) or 0 for way in permutations(classes, 2)}
    ways = sorted(flips, key=lambda way: -flips[way])
    if ways and flips[ways[0]]:
        old, new = ways[0]
        sentences.append(
            f"{flips[old, new]:,} rows flip from {old} under {first.name} to {new} under {second.name}, and "
            f"{flips[new, old]:,} the other way."
        )
    rates = {f"{old} to {new}": records.get("flip_rate", class_=arrow(old, new)) for old, new in ways}
    caption = f"Flips from {first.name} to {second.name}, as a share of the class that they leave."
    return Answer(question, sentences, dots("flips", caption, "share that flips", {"": rates}, ("", 0)))


def _beyond_chance(agreement: Record) -> str:
    return (
        ", which can't be told from chance"
        if agreement["low"] is not None and agreement["low"] <= 0 <= agreement["high"]
        else ""
    )


def _of_several_pairs(question: str, records: Records, pairs: Sequence[tuple[LabelSet, LabelSet]]) -> Answer:
    kappas = {
        f"{first.name} and {second.name}": kappa
        for first, second in pairs
        if is_defined(kappa := records.get("kappa", labels=first.name, against=second.name))
    }
    if not kappas:
        return Answer(question, ["That can't be told: on the rows that they share, all give one class."])
    ranked = dict(sorted(kappas.items(), key=lambda item: item[1]["value"]))
    names = list(ranked)
    sentences = [
        f"Of {len(names):,} pairs, {names[0]} have the lowest kappa, {with_interval(ranked[names[0]])}"
        f"{_beyond_chance(ranked[names[0]])}.",
        f"{names[-1]} have the highest, {with_interval(ranked[names[-1]])}.",
    ]
    return Answer(
        question, sentences, dots("pairs", "Each pair's kappa, the lowest first.", "kappa", {"": ranked})
    )


def _of_votes(records: Records, corpus: Corpus, labels: LabelSet) -> Answer:
    question = f"How far do the annotators of {corpus.name} agree?"
    records = records.under(labels=labels.name)
    alpha = records.get("alpha")
    if not is_defined(alpha):
        return Answer(
            question, ["That can't be told: it needs texts with two votes or more, and two classes."]
        )
    sentences = [
        f"On the {alpha['n']:,} texts with two votes or more in {labels.name}, Krippendorff's alpha is "
        f"{with_interval(alpha)}{_beyond_chance(alpha)}."
    ]
    kappas = sorted(filter(is_defined, records.select("annotator_kappa")), key=lambda kappa: kappa["value"])
    if 2 < len(kappas) <= MAX_DOTS:
        sentences.append(
            f"An annotator's kappa with the others runs from {with_interval(kappas[0])} to "
            f"{with_interval(kappas[-1])}."
        )
        by_name = {kappa["of"]: kappa for kappa in kappas}
        return Answer(
            question,
            sentences,
            dots("annotators", "Each annotator against the others.", "kappa", {"": by_name}),
        )
    shares = {share["class"]: share for share in records.select("vote_share", slice=None, against=None)}
    if known := [name for name in shares if is_defined(shares[name])]:
        sentences.append(f"On average, {as_percent(shares[known[0]])} of a text's votes are {known[0]}.")
    figures = {"alpha": alpha, "Fleiss's kappa": records.get("fleiss_kappa")}
    return Answer(
        question,
        sentences,
        dots(
            "votes", f"Agreement among the votes in {labels.name}.", "agreement", {"": figures}, ("chance", 0)
        ),
    )
