"""The report of `criteria`: an overview, the effect of definitions, and each criterion in detail."""

from collections.abc import Iterator, Sequence

from labelprobe.commands.criteria.metrics import Scoring, by_criterion, gold_of, injection_pairs
from labelprobe.commands.criteria.page.answer import criteria_answer
from labelprobe.corpus.label_set import LabelSet
from labelprobe.errors import listing
from labelprobe.metrics.checks import Checked
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results, slices
from labelprobe.prompts.criteria import NAMES
from labelprobe.reporting.page import Block, Cell, Page, Prose, Row, Section, Table, cell, count, p_value
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import INTERVALS, about_section, name_of
from labelprobe.reporting.sections.checks import check_sections
from labelprobe.reporting.sections.comparisons import common_cells
from labelprobe.reporting.sections.left_out import left_out
from labelprobe.reporting.sections.scores import confusion_table, prediction_sheet


def present(results: Results, records: Records) -> Page:
    """Add the records of every judge's scores on each criterion, and lay out the report."""
    scoring = Scoring(results.run.info["criteria"]["multiple"])
    checked = Checked.of(by_criterion(results))
    main = checked.main
    for judged in main.judged:
        scoring.add(records, judged)
    scoring.add_injection(records, injection_pairs(main))
    overview: list[Block] = []
    for corpus in main.corpora:
        overview += _overview_blocks(main, records, scoring, corpus)
    sections = [
        Section("Criteria", overview),
        Section("Injected definitions", list(_injection_blocks(main, records, scoring))),
        *check_sections(checked, records, scoring.measure),
        *(_criterion_section(main, records, scoring, criterion) for criterion in NAMES),
        Section("Rows without an answer", list(left_out(main, records))),
        about_section(results),
    ]
    title = f"Hate Speech Criteria: {listing(results.judges, 3)} on {listing(main.corpora, 4)}"
    method = (
        "The judges were asked for the Hate Speech Criteria of each text [@khurana2022criteria; "
        "@xiong2026definition], in labelprobe's own wording."
    )
    asked = Checked.of(results).main

    def gold(judged: Judged) -> list[LabelSet]:
        return list(filter(None, [gold_of(judged)]))

    return Page(
        title,
        criteria_answer(main, records, scoring),
        sections,
        {"predictions": prediction_sheet(results)},
        rows=row_table(asked, gold=gold),
        methods=[method],
    )


def _judged_on(results: Results, criterion: str, corpus: str) -> list[Judged]:
    return [judged for judged in results.judged if judged.task == criterion and judged.corpus.name == corpus]


def _judge_name(judged: Judged) -> str:
    return " / ".join(filter(None, (judged.judge, judged.variant)))


def _score_records(records: Records, judged: Judged) -> Records:
    """The view of the records that score these verdicts against their criterion's gold."""
    return judged.own(records).under(labels=judged.task)


def _overview_blocks(results: Results, records: Records, scoring: Scoring, corpus: str) -> Iterator[Block]:
    judges = [judged for criterion in NAMES for judged in _judged_on(results, criterion, corpus)]
    with_gold = [judged for judged in judges if gold_of(judged)]
    one_label = [judged for judged in with_gold if judged.task not in scoring.multiple]
    several_labels = [judged for judged in with_gold if judged.task in scoring.multiple]
    if one_label:
        yield _score_table(records, scoring, one_label, f"Criteria with one label, on {corpus}")
    if several_labels:
        yield _score_table(records, scoring, several_labels, f"Criteria with several labels, on {corpus}")
    yield from _warnings(judges, corpus)
    shares: list[Row] = [
        [str(judged.task), _judge_name(judged), name, _share_cell(records, judged, name)]
        for judged in judges
        if not gold_of(judged)
        for name in judged.classes
    ]
    title = f"Answers on {corpus} to criteria that it has no gold for"
    yield Table(title, ["criterion", "judge", "label", "share"], shares, headline=True)


def _share_cell(records: Records, judged: Judged, label: str) -> Cell:
    return cell(judged.own(records).get("predicted_share", class_=label))


def _score_table(records: Records, scoring: Scoring, judges: Sequence[Judged], title: str) -> Table:
    """The main scores on criteria that all take one label, or all take several."""
    first, second = scoring.metrics(judges[0])
    columns = [(first, None), ("majority_baseline", first), (second, None)]  # (metric, of)
    if judges[0].task in scoring.multiple:
        columns.append(("majority_baseline", second))
    columns.append(("coverage", None))
    if any(_score_records(records, judged).value("coverage") != 1 for judged in judges):
        columns.append(("strict_accuracy", None))
    rows: list[Row] = []
    for judged in judges:
        scores = _score_records(records, judged)
        first_score = scores.get(first) or {}
        cells = [cell(scores.get(metric, of=of)) for metric, of in columns]
        rows.append([str(judged.task), _judge_name(judged), count(first_score["n"]), *cells])
    header = ["criterion", "judge", "rows", *(name_of(metric) for metric, _ in columns)]
    note = (
        "Coverage is the share of rows with an answer; strict accuracy counts the others as wrong. "
        "Lines with different rows compare by strict accuracy alone. "
        f"The majority baseline always gives the commonest gold answer. {INTERVALS}"
    )
    return Table(title, header, rows, note, headline=True)


def _warnings(judges: Sequence[Judged], corpus: str) -> Iterator[Prose]:
    """Warnings of gold with one class, and of judges that always say the same or seldom answer."""
    constant_criteria = []
    for judged in judges:
        gold = gold_of(judged)
        if gold and gold.values.nunique() == 1 and judged.task not in constant_criteria:
            constant_criteria.append(judged.task)
    if constant_criteria:
        yield Prose(
            f"On {corpus} the gold has one class for {listing(constant_criteria)}: a judge that always gives "
            "that answer is always right, so accuracy shows no skill there and kappa is undefined.",
            "warning",
        )
    answers = {judged.title: judged.verdicts["label"] for judged in judges}
    unvarying = [title for title, given in answers.items() if given.count() > 1 and given.nunique() == 1]
    if unvarying:
        yield Prose(f"On {corpus}, every answer is the same from {listing(unvarying)}.", "warning")
    silent = [title for title, given in answers.items() if given.notna().mean() < 0.5]
    if silent:
        yield Prose(
            f"On {corpus}, most rows have no answer from {listing(silent)}. Read the replies in "
            "verdicts.jsonl; a small model may need ask=separately",
            "warning",
        )


def _injection_blocks(results: Results, records: Records, scoring: Scoring) -> Iterator[Block]:
    rows: list[Row] = []
    for before, after in injection_pairs(results):
        rows += _injection_rows(records, scoring, before, after)
    if not rows:
        return
    title = "The vocabulary only, against definitions injected"
    injected = listing(results.run.info["criteria"]["injected"])
    if injected != "none":
        title += f" for {injected}"
    header = [
        "corpus",
        "judge",
        "criterion",
        "score",
        "rows",
        "vocabulary only",
        "injected",
        "difference",
        "p (Holm)",
    ]
    note = f"Scores and their paired differences are on the rows answered both times. {INTERVALS}"
    yield Table(title, header, rows, note, headline=True)


def _injection_rows(records: Records, scoring: Scoring, before: Judged, after: Judged) -> Iterator[Row]:
    """A row for each score, if the criterion has gold, and one for the share of answers that changed."""
    lead: Row = [after.corpus.name, after.judge, str(after.task)]
    if gold_of(after):
        for metric in scoring.metrics(after):
            effect = _score_records(records, after).get("injection_effect", of=metric) or {}
            sides = common_cells(records.under(labels=after.task), before, after, metric)
            test = [cell(effect, signed=True), p_value(effect["p_adjusted"])]
            yield [*lead, name_of(metric), count(effect["n"]), *sides, *test]
    blank = Cell("")
    changed = after.own(records).get("flip_rate") or {}
    yield [*lead, "answers changed", count(changed["n"]), blank, blank, cell(changed), blank]


def _criterion_section(results: Results, records: Records, scoring: Scoring, criterion: str) -> Section:
    """One criterion in detail, on each corpus that has gold for it."""
    blocks: list[Block] = []
    for corpus in results.corpora:
        judges = [judged for judged in _judged_on(results, criterion, corpus) if gold_of(judged)]
        if judges:
            blocks += _criterion_blocks(records, scoring, judges)
    return Section(criterion, blocks)


def _criterion_blocks(records: Records, scoring: Scoring, judges: Sequence[Judged]) -> Iterator[Block]:
    first = judges[0]
    multiple = first.task in scoring.multiple
    subject = f"{first.task} on {first.corpus.name}"
    yield _label_table(records, judges, multiple, f"{subject}, by label")
    if not multiple:
        for judged in judges:
            yield confusion_table(
                f"Confusion: {_judge_name(judged)}, {subject}",
                _score_records(records, judged),
                ("gold", judged.classes),
                ("answered", judged.classes),
                folded=len(judges) > 2,
            )
    by_answered_rows: dict[bytes, list[Judged]] = {}
    for judged in judges:
        answered = judged.verdicts["label"].notna().to_numpy()
        by_answered_rows.setdefault(answered.tobytes(), []).append(judged)
    for column in first.corpus.columns:
        for comparable in by_answered_rows.values():
            yield _slice_table(records, scoring, comparable, column, f"{subject}, by {column}")


def _label_table(records: Records, judges: Sequence[Judged], multiple: bool, title: str) -> Table:
    counts = ["tp", "fp", "fn"] if multiple else []
    scores = ["precision", "recall", "f1"]
    rows: list[Row] = []
    for label in judges[0].classes:
        for judged in judges:
            label_records = _score_records(records, judged).under(class_=label)
            cells = [cell(label_records.get(metric)) for metric in (*counts, *scores)]
            rows.append([label, _judge_name(judged), _share_cell(records, judged, label), *cells])
    header = ["label", "judge", "share of answers", *map(str.upper, counts), "precision", "recall", "F1"]
    return Table(title, header, rows)


def _slice_table(
    records: Records, scoring: Scoring, judges: Sequence[Judged], column: str, title: str
) -> Table:
    first, second = scoring.metrics(judges[0])
    columns = ((first, None), ("majority_baseline", first), (second, None))  # (metric, of)
    rows = []
    for where, _ in slices(judges[0].corpus):
        if where and column in where:
            row: Row = [where[column] or "(blank)"]
            for judged in judges:
                scores = _score_records(records, judged).under(slice=where)
                first_score = scores.get(first) or {}
                row.append(count(first_score.get("n")))
                row += [cell(scores.get(metric, of=of), shaded=metric == first) for metric, of in columns]
            rows.append(row)
    names = ("rows", *(name_of(metric) for metric, _ in columns))
    header = [column, *((_judge_name(judged), name) for judged in judges for name in names)]
    return Table(title, header, rows, folded=True)
