"""The Hate Speech Criteria: an overview, the effect of definitions, and each criterion in detail."""

from collections.abc import Iterator, Sequence

from labelprobe.commands.criteria.metrics import (
    Scoring,
    by_criterion,
    gold_of,
    injection_pairs,
)
from labelprobe.errors import listing
from labelprobe.metrics.checks import Checked
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results, slices
from labelprobe.prompts.criteria import NAMES
from labelprobe.reporting.page import (
    Block,
    Cell,
    Page,
    Prose,
    Section,
    Table,
    cell,
    count,
    p_value,
)
from labelprobe.reporting.sections.about import INTERVALS, about_section, name_of
from labelprobe.reporting.sections.checks import check_sections
from labelprobe.reporting.sections.comparisons import common_cells
from labelprobe.reporting.sections.left_out import left_out
from labelprobe.reporting.sections.scores import confusion_table, prediction_sheet

Row = list[Cell | str]


def criteria_sections(results: Results, records: Records, scoring: Scoring) -> list[Section]:
    overview = [block for name in results.corpora for block in _overview(results, records, scoring, name)]
    return [
        Section("Criteria", overview),
        Section("Injected definitions", list(_injection(results, records, scoring))),
    ]


def detail_sections(results: Results, records: Records, scoring: Scoring) -> list[Section]:
    sections = []
    for name in NAMES:
        blocks: list[Block] = []
        for corpus in results.corpora:
            if judges := [e for e in results.judged if e.task == name and e.corpus.name == corpus]:
                blocks += _detail(records, scoring, judges)
        sections.append(Section(name, blocks))
    return [*sections, Section("Rows without an answer", list(left_out(results, records)))]


def _who(judged: Judged) -> str:
    return " / ".join(filter(None, (judged.judge, judged.variant)))


def _view(records: Records, judged: Judged) -> Records:
    return judged.own(records).under(labels=judged.task)


def _overview(results: Results, records: Records, scoring: Scoring, corpus: str) -> Iterator[Block]:
    judges = [e for name in NAMES for e in results.judged if e.task == name and e.corpus.name == corpus]
    scored = [each for each in judges if gold_of(each)]
    note = "Coverage is the share of rows with an answer; strict accuracy counts the others as wrong. "
    note += "Lines with different rows compare by strict accuracy alone. "
    note += f"The majority baseline always gives the commonest gold answer. {INTERVALS}"
    for multiple, kind in ((False, "one label"), (True, "several labels")):
        if chosen := [each for each in scored if (each.task in scoring.multiple) == multiple]:
            first, second = scoring.metrics(chosen[0])
            columns = [(first, None), ("majority_baseline", first), (second, None)]
            columns += [("majority_baseline", second)] * multiple + [("coverage", None)]
            if any(_view(records, each).value("coverage") != 1 for each in chosen):
                columns.append(("strict_accuracy", None))
            rows: list[Row] = [
                [
                    str(each.task),
                    _who(each),
                    count((_view(records, each).get(first) or {})["n"]),
                    *(cell(_view(records, each).get(metric, of=of)) for metric, of in columns),
                ]
                for each in chosen
            ]
            header = ["criterion", "judge", "rows", *(name_of(metric) for metric, _ in columns)]
            yield Table(f"Criteria with {kind}, on {corpus}", header, rows, note, headline=True)
    yield from _warnings(judges, corpus)
    shares: list[Row] = [
        [str(each.task), _who(each), name, cell(each.own(records).get("predicted_share", class_=name))]
        for each in judges
        if not gold_of(each)
        for name in each.classes
    ]
    title = f"Answers on {corpus} to criteria that it has no gold for"
    yield Table(title, ["criterion", "judge", "label", "share"], shares, headline=True)


def _warnings(judges: Sequence[Judged], corpus: str) -> Iterator[Prose]:
    constant = {e.task: None for e in judges if (gold := gold_of(e)) and gold.values.nunique() == 1}
    if constant:
        yield Prose(
            f"On {corpus} the gold has one class for {listing(constant)}: a judge that always gives "
            "that answer is always right, so accuracy shows no skill there and kappa is undefined.",
            "warning",
        )
    labels = {each.title: each.verdicts["label"] for each in judges}
    if same := [title for title, given in labels.items() if given.count() > 1 and given.nunique() == 1]:
        yield Prose(f"On {corpus}, every answer is the same from {listing(same)}.", "warning")
    if few := [title for title, given in labels.items() if given.notna().mean() < 0.5]:
        yield Prose(
            f"On {corpus}, most rows have no answer from {listing(few)}. Read the replies in verdicts.jsonl; "
            "a small model may need ask=separately",
            "warning",
        )


def _injection(results: Results, records: Records, scoring: Scoring) -> Iterator[Block]:
    rows: list[Row] = []
    for before, after in injection_pairs(results):
        lead: Row = [after.corpus.name, after.judge, str(after.task)]
        for metric in scoring.metrics(after) if gold_of(after) else ():
            effect = _view(records, after).get("injection_effect", of=metric) or {}
            sides = [
                count(effect["n"]),
                *common_cells(records.under(labels=after.task), before, after, metric),
            ]
            rows.append(
                [*lead, name_of(metric), *sides, cell(effect, signed=True), p_value(effect["p_adjusted"])]
            )
        blank = Cell("")
        changed = after.own(records).get("flip_rate") or {}
        rows.append([*lead, "answers changed", count(changed["n"]), blank, blank, cell(changed), blank])
    if rows:
        injected = listing(results.run.info["criteria"]["injected"])
        yield Table(
            "The vocabulary only, against definitions injected" + f" for {injected}" * (injected != "none"),
            [
                "corpus",
                "judge",
                "criterion",
                "score",
                "rows",
                "vocabulary only",
                "injected",
                "difference",
                "p (Holm)",
            ],
            rows,
            f"Scores and their paired differences are on the rows answered both times. {INTERVALS}",
            headline=True,
        )


def _detail(records: Records, scoring: Scoring, judges: Sequence[Judged]) -> Iterator[Block]:
    judges = [each for each in judges if gold_of(each)]
    if not judges:
        return
    first, multiple = judges[0], judges[0].task in scoring.multiple
    metrics = (*(("tp", "fp", "fn") * multiple), "precision", "recall", "f1")
    rows: list[Row] = [
        [
            name,
            _who(each),
            cell(each.own(records).get("predicted_share", class_=name)),
            *(cell(_view(records, each).get(metric, class_=name)) for metric in metrics),
        ]
        for name in first.classes
        for each in judges
    ]
    names = [metric.upper() if len(metric) == 2 else metric for metric in metrics]
    place = f"{first.task} on {first.corpus.name}"
    yield Table(f"{place}, by label", ["label", "judge", "share of answers", *names], rows)
    for each in () if multiple else judges:
        sides = ("gold", each.classes), ("answered", each.classes)
        title = f"Confusion: {_who(each)}, {place}"
        yield confusion_table(title, _view(records, each), *sides, folded=len(judges) > 2)
    on_same_rows: dict[bytes, list[Judged]] = {}
    for each in judges:
        on_same_rows.setdefault(each.verdicts["label"].notna().to_numpy().tobytes(), []).append(each)
    for column in first.corpus.columns:
        for alike in on_same_rows.values():
            yield _slice_table(records, scoring, alike, column, f"{place}, by {column}")


def _slice_table(
    records: Records, scoring: Scoring, judges: Sequence[Judged], column: str, title: str
) -> Table:
    first, second = scoring.metrics(judges[0])
    columns = ((first, None), ("majority_baseline", first), (second, None))
    rows = []
    for where, _ in slices(judges[0].corpus):
        if where and column in where:
            row: Row = [where[column] or "(blank)"]
            for view in (_view(records, each).under(slice=where) for each in judges):
                row.append(count((view.get(first) or {}).get("n")))
                row += [cell(view.get(metric, of=of), shaded=metric == first) for metric, of in columns]
            rows.append(row)
    names = ("rows", *(name_of(metric) for metric, _ in columns))
    return Table(
        title, [column, *((_who(each), name) for each in judges for name in names)], rows, folded=True
    )


def present(results: Results, records: Records) -> Page:
    about = results.run.info["criteria"]
    scoring, checked = Scoring(about["multiple"]), Checked.of(by_criterion(results))
    main = checked.main
    for judged in main.judged:
        scoring.add(records, judged)
    scoring.add_injection(records, injection_pairs(main))
    sections = [
        *criteria_sections(main, records, scoring),
        *check_sections(checked, records, scoring.measure),
        *detail_sections(main, records, scoring),
        about_section(results),
    ]
    title = f"Hate Speech Criteria: {listing(results.judges, 3)} on {listing(main.corpora, 4)}"
    return Page(title, sections, {"predictions": prediction_sheet(results)})
