"""The part of `explain`'s report that holds the judges' values against people's marks."""

from collections.abc import Iterator, Mapping, Sequence

from labelprobe.commands.explain.metrics import Explained, is_above_zero
from labelprobe.commands.explain.rationales.metrics import add_rationale_scores, score_texts
from labelprobe.commands.explain.rationales.placing import Stretch
from labelprobe.commands.explain.rationales.reading import FORMATS, UNITS, USUAL_CUTTING, Account, cuts_words
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.reporting.page import Block, Prose, Table, cell, count, p_value
from labelprobe.reporting.row_table import MAX_SHOWN_CHARACTERS
from labelprobe.reporting.sections.about import INTERVALS
from labelprobe.store.run import Run

TITLES = {"plausibility": "plausibility", "span_f1": "span F1", "span_f1_all": "span F1, unmarked texts too"}


def stored_stretches(run: Run) -> dict[str, list[Stretch]]:
    """What people marked in each annotated text, by id; nothing for a run without `rationales`."""
    return {line["id"]: list(map(tuple, line["spans"])) for line in run.lines("rationales")}


def marked_pieces(text: str, stretches: Sequence[Stretch]) -> list[tuple[str, bool]]:
    """The part of a text that is shown, in pieces, and whether people marked each."""
    shown = text[:MAX_SHOWN_CHARACTERS]
    pieces = []
    position = 0
    for start, end in stretches:
        pieces += [(shown[position:start], False), (shown[start:end], True)]
        position = end
    return [piece for piece in [*pieces, (shown[position:], False)] if piece[0]]


def rationale_blocks(
    run: Run, records: Records, explanations: Sequence[Explained], stretches: Mapping[str, list[Stretch]]
) -> Iterator[Block]:
    """Add the records of agreement with people's marks, and lay them out."""
    corpus = explanations[0].corpus
    account = run.info["rationales"]
    verdicts: dict[str, dict[str, str | None]] = {explained.judge: {} for explained in explanations}
    for line in run.lines("verdicts"):
        verdicts[line["judge"]][line["id"]] = line["label"]
    scores = {
        explained.judge: score_texts(explained, stretches, verdicts[explained.judge])
        for explained in explanations
    }
    add_rationale_scores(records, scores, corpus.units)
    yield Prose(_how_read(account))
    yield Prose(_how_many(stretches, len(corpus)))
    yield from _reading_warnings(account)
    for explained in explanations:
        yield from _judge_warnings(records, explained.judge)
    yield _score_table(records, explanations)
    yield _difference_table(records)


def _how_read(account: Account) -> str:
    sentences = [f"People's marks are in '{account['column']}', read as {FORMATS[account['format']]}."]
    if counting := account["counting"]:
        sentences.append(f"Offsets count {UNITS[counting['units']]} from 0, in the text as the file has it.")
        if account["format"] == "spans":
            end = "its last character" if counting["inclusive"] else "the first character after it"
            sentences.append(f"A span's end is {end}.")
    if account["crlf"]:
        sentences.append(
            f"In {account['crlf']:,} text(s) of the corpus a line break counts as two (CRLF), as the "
            "marks fit the words better that way."
        )
    if account["several_annotators"]:
        sentences.append("Where a cell has several annotators, what at least half of them marked counts.")
    return " ".join(sentences)


def _how_many(stretches: Mapping[str, list[Stretch]], texts: int) -> str:
    marked = sum(map(bool, stretches.values()))
    sentences = [f"Of the {texts:,} texts, {marked:,} have marks."]
    if unmarked := len(stretches) - marked:
        sentences.append(
            f"{unmarked:,} have none, which is taken to mean that people looked and found nothing to mark. "
            f"They count only in '{TITLES['span_f1_all']}'."
        )
    if missing := texts - len(stretches):
        sentences.append(f"{missing:,} count nowhere: they were not annotated, or their marks don't fit.")
    return " ".join(sentences)


def _reading_warnings(account: Account) -> Iterator[Prose]:
    if account["misfits"]:
        yield Prose(
            f"The marks of {account['misfits']:,} row(s) of the corpus don't fit their text, and are left "
            f"out (first, {account['first_misfit']}).",
            "warning",
        )
    if account["counting"] and cuts_words(account, USUAL_CUTTING):
        yield Prose(
            f"{account['counting']['cutting']:,} of the corpus's {account['counting']['spans']:,} spans "
            "start or end inside a word. If they refer to another copy of the texts, the figures are wrong.",
            "warning",
        )


def _judge_warnings(records: Records, judge: str) -> Iterator[Prose]:
    gain = records.get("plausibility_gain", judge=judge)
    if gain is None:
        yield Prose(f"None of the texts explained for {judge} has a marked word.", "warning")
    elif not is_above_zero(gain):
        doubt = "these texts don't show that its top words match people's marks better than random ones."
        yield Prose(f"For {judge}, {doubt}", "warning")


def _score_table(records: Records, explanations: Sequence[Explained]) -> Table:
    rows = []
    for explained in explanations:
        judge_records = records.under(judge=explained.judge)
        for name, title in TITLES.items():
            if gain := judge_records.get(f"{name}_gain"):
                sides = [cell(judge_records.get(metric)) for metric in (name, f"random_{name}")]
                figures = [count(gain["n"]), *sides, cell(gain, signed=True), p_value(gain["p"])]
                rows.append([explained.judge, title, *figures])
    targets = sorted({target for explained in explanations for target in explained.targets})
    toward = listing(targets) if len(targets) == 1 else "each text's likeliest class"
    note = (
        f"Means over texts, for the values toward {toward}. Plausibility is the average precision of the "
        "words, ranked by value and without punctuation. Span F1 compares characters: people's, and those "
        "of the words with at least half the text's largest value, or none if the verdict is another class. "
        "Both need a marked word. In an unmarked text, picking nothing scores 1. Random words are the "
        f"judge's own values, shuffled. {INTERVALS}"
    )
    header = ["judge", "score", "texts", "judge's words", "random words", "difference", "p"]
    return Table("Agreement with people's marks", header, rows, note, headline=True)


def _difference_table(records: Records) -> Table:
    rows = [
        [
            f"{gap['judge']} minus {gap['against']}",
            TITLES[gap["of"]],
            count(gap["n"]),
            cell(gap, signed=True),
            p_value(gap["p_adjusted"]),
        ]
        for gap in records.select("difference")
    ]
    header = ["judges", "score", "texts", "difference", "Holm p"]
    return Table("Differences in that agreement", header, rows, "On the texts that both have.")
