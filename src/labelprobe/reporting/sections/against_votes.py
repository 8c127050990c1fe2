"""Judges against people's votes: cross-entropy, agreement, and whether a judge may replace an annotator."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from labelprobe.errors import listing
from labelprobe.metrics.against_votes import (
    AGREEMENT_LEVELS,
    AgainstVotes,
    add_loss_differences,
    add_replacement_test,
    add_vote_scores,
    against_votes,
)
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results
from labelprobe.reporting.page import Block, Prose, Row, Section, Table, cell, count, p_value
from labelprobe.reporting.sections.about import INTERVALS
from labelprobe.stats.annotators import FEWEST_PEOPLE, FEWEST_TEXTS, PASSING_RATE

CROSS_ENTROPY_TITLE = "Cross-entropy against the shares of the votes"
CROSS_ENTROPY_NOTE = (
    "Lower is better. Tied texts count. The constant guess gives every text these rows' mean shares, and "
    f"the least possible gives each its own. Lines with different rows can't be compared. {INTERVALS}"
)
_MOST_HEADLINE_ROWS = 8


def vote_sections(results: Results, records: Records, epsilon: float | None = None) -> list[Section]:
    """Add the figures against votes to the records, and lay them out. Only `epsilon` brings the test."""
    pairs = list(against_votes(results.judged))
    if not pairs:
        return []
    for pair in pairs:
        add_vote_scores(records, pair)
    add_loss_differences(records, pairs)
    blocks: list[Block] = [
        *(remark for pair in pairs for remark in own_vote_remarks(pair)),
        *_cross_entropy_blocks(records, pairs),
        _agreement_table(records, pairs),
        _level_table(records, pairs),
    ]
    sections = [Section("Against the votes", blocks)]
    if epsilon is not None:
        for pair in pairs:
            add_replacement_test(records, pair, epsilon)
        sections.append(
            Section("May a judge replace an annotator?", list(_test_blocks(records, pairs, epsilon)))
        )
    return sections


def _names(pair: AgainstVotes) -> Row:
    return [pair.judged.title, f"{pair.judged.corpus.name}: {pair.labels.name}"]


def _subject(pair: AgainstVotes) -> str:
    return f"{pair.labels.name} of {pair.judged.corpus.name}"


def own_vote_remarks(pair: AgainstVotes) -> Iterator[Prose]:
    """That a judge is an annotator of a label set and was taken out of it, or that it may still be in it."""
    judge = pair.judged.title
    names = pair.own_annotators
    advice = "Leave those votes out of the label set, with its `column` or `where`."
    if names:
        yield Prose(
            f"{judge} is the votes of {listing(names)}. It is scored under {_subject(pair)} as the other "
            "annotators' votes give it, so its scores can't be set against those under all the votes.",
            "finding",
        )
    elif names is None:
        yield Prose(
            f"{judge} is read from the file and the column that {_subject(pair)} rests on. If it is among "
            f"those votes, it is part of its own reference, and its scores are too high. {advice}",
            "warning",
        )
    elif lookalikes := pair.lookalikes:
        yield Prose(
            f"{judge} gives exactly the votes of {listing(lookalikes)} in {_subject(pair)}. If that is the "
            f"same annotator, it is part of its own reference, and its scores are too high. {advice}",
            "warning",
        )


def _cross_entropy_blocks(records: Records, pairs: Sequence[AgainstVotes]) -> Iterator[Block]:
    metrics = ("cross_entropy", "constant_cross_entropy", "least_cross_entropy")
    rows: list[Row] = []
    differences: list[Row] = []
    for pair in pairs:
        view = pair.view_of(records)
        if loss := view.get("cross_entropy"):
            rows.append([*_names(pair), count(loss["n"]), *(cell(view.get(metric)) for metric in metrics)])
        for gap in view.select("difference", of="cross_entropy"):
            figures = [count(gap["n"]), cell(gap, signed=True), p_value(gap["p_adjusted"])]
            differences.append([*_names(pair), gap["against"], *figures])
    header = ["judge", "votes", "rows", "cross-entropy", "constant guess", "least possible"]
    yield Table(
        CROSS_ENTROPY_TITLE, header, rows, CROSS_ENTROPY_NOTE, headline=len(rows) <= _MOST_HEADLINE_ROWS
    )
    header = ["judge", "votes", "against", "rows in both", "difference", "p (Holm)"]
    yield Table("Differences in cross-entropy", header, differences, folded=len(differences) > 12)
    if without := [pair.judged.title for pair in pairs if not pair.view_of(records).get("cross_entropy")]:
        yield Prose(
            f"Cross-entropy needs probabilities, which are missing for {listing(dict.fromkeys(without))}."
        )
    for pair in pairs:
        if misses := pair.certain_misses():
            yield Prose(
                f"On {misses:,} rows, {pair.judged.title} gives a probability of 0 to a class that somebody "
                f"voted for in {_subject(pair)}. That would make its cross-entropy infinite; the figure "
                "shown takes 0 as 1e-12, and rests on that choice.",
                "warning",
            )


def _agreement_table(records: Records, pairs: Sequence[AgainstVotes]) -> Table:
    rows = []
    for pair in pairs:
        view = pair.view_of(records)
        gap = view.get("agreement_gap") or {}
        figures = [cell(view.get(metric)) for metric in ("judge_agreement", "people_agreement")]
        rows.append([*_names(pair), count(gap["n"]), *figures, cell(gap, signed=True)])
    note = (
        "The chance that one vote on a text is matched by the judge, or by another person's vote. Where one "
        f"class is rare, always giving the other agrees well too. {INTERVALS}"
    )
    header = ["judge", "votes", "rows", "the judge", "another person", "difference"]
    return Table(
        "Agreement with a person's vote", header, rows, note, headline=len(rows) <= _MOST_HEADLINE_ROWS
    )


def _level_table(records: Records, pairs: Sequence[AgainstVotes]) -> Table:
    rows = []
    for pair in pairs:
        for level in AGREEMENT_LEVELS:
            view = pair.view_of(records).under(slice=pair.level(level))
            if accuracy := view.get("accuracy"):
                scores = [cell(view.get(score)) for score in ("accuracy", "balanced_accuracy", "macro_f1")]
                rows.append([*_names(pair), level, count(accuracy["n"]), *scores])
    header = ["judge", "votes", "votes for the label", "rows", "accuracy", "balanced accuracy", "macro-F1"]
    note = "Texts with two votes or more. Where people are divided, the label itself is less sure."
    return Table(
        "Scores by how much people agreed", header, rows, note, headline=len(rows) <= _MOST_HEADLINE_ROWS
    )


def _test_blocks(records: Records, pairs: Sequence[AgainstVotes], epsilon: float) -> Iterator[Block]:
    rows = []
    for pair in pairs:
        view = pair.view_of(records)
        yield from _test_findings(view, pair, epsilon)
        rate = view.get("winning_rate") or {}
        if rate["value"] is not None:
            constant = max(view.select("constant_winning_rate"), key=lambda record: record["value"])
            rows.append(
                [*_names(pair), count(rate["n"]), cell(rate), cell(view.get("advantage")), cell(constant)]
            )
    note = (
        "The test of Calderon, Reichart and Dror (2025). Each person in turn is left out, and they and the "
        "judge are scored by their agreement with the rest. The winning rate is the share of people whom the "
        "judge is shown to trail by less than epsilon (one-sided t-tests, Benjamini-Yekutieli at 5%), and "
        "0.5 passes. The advantage is the share of texts on which it does at least as well. The authors "
        "suggest an epsilon of 0.2 for experts, 0.15 for trained annotators and 0.1 for crowd workers."
    )
    header = ["judge", "votes", "people", "winning rate", "advantage", "best constant's rate"]
    yield Table(f"The alternative annotator test, at epsilon {epsilon:g}", header, rows, note)
    for pair in pairs:
        people = [
            [record["of"], count(record["n"]), cell(record), p_value(record["p_adjusted"])]
            for record in pair.view_of(records).select("annotator_advantage")
        ]
        title = f"{pair.judged.title} against each annotator of {_subject(pair)}"
        yield Table(title, ["annotator", "texts", "advantage", "corrected p"], people, folded=True)


def replacement_sentences(
    records: Records, judged: Judged, labels: str, config: Mapping[str, Any]
) -> Iterator[str]:
    """The outcome of the alternative annotator test in one sentence, if that was run and could tell."""
    for pair in against_votes([judged]):
        view = pair.view_of(records)
        rate = view.get("winning_rate")
        if pair.labels.name == labels and rate and rate["n"] >= FEWEST_PEOPLE:
            outcome = "passes" if rate["value"] >= PASSING_RATE else "does not pass"
            yield (
                f"It {outcome} the alternative annotator test at epsilon {config['epsilon']}: it wins "
                f"against {round(rate['value'] * rate['n']):,} of {rate['n']:,} people and needs half."
            )


def _test_findings(view: Records, pair: AgainstVotes, epsilon: float) -> Iterator[Prose]:
    judge = pair.judged.title
    test = "the alternative annotator test"
    record = view.get("winning_rate") or {}
    people = record["n"]
    if people < FEWEST_PEOPLE:
        cause = f"{people:,} have them" if pair.votes.are_named else "it is not known who voted"
        yield Prose(
            f"Whether {judge} may replace an annotator of {_subject(pair)} can't be told: {test} needs "
            f"{FEWEST_PEOPLE} people with {FEWEST_TEXTS} distinct texts each, and {cause}.",
            "finding",
        )
        return
    passes = record["value"] >= PASSING_RATE
    constants = [own["class"] for own in view.select("constant_winning_rate") if own["value"] >= PASSING_RATE]
    sentences = [
        f"{judge} {'passes' if passes else 'does not pass'} {test} on {_subject(pair)}: at epsilon "
        f"{epsilon:g} it wins against {round(record['value'] * people):,} of {people:,} people, and needs "
        "half."
    ]
    texts = sorted(own["n"] for own in view.select("annotator_advantage"))
    if not passes:
        sentences.append(
            f"That does not show it to be worse: the test has only {texts[len(texts) // 2]:,} texts of a "
            "typical person to show otherwise."
            if texts[len(texts) // 2] < 100
            else "So it is not shown that it may replace an annotator."
        )
    elif pair.may_be_own_reference:
        sentences.append("That shows nothing if it is one of those people.")
    elif not constants:
        sentences.append("By that test it may replace an annotator on such texts.")
    if left_out := len(pair.votes.voters) - people:
        sentences.append(f"{left_out:,} more have under {FEWEST_TEXTS} of these texts, and are not tested.")
    has_votes = pair.votes.voted_on()
    if unanswered := int((has_votes & pair.judged.asked & (pair.predicted < 0)).sum()):
        sentences.append(
            f"The {unanswered:,} texts on which it gave no verdict are left out, which may flatter it."
        )
    yield Prose(" ".join(sentences), "finding")
    if constants:
        yield Prose(
            f"A judge that always says {constants[0]} would pass {test} on {_subject(pair)}, so no pass "
            "there shows anything. That happens where one class is rare, or people agree little.",
            "warning",
        )
