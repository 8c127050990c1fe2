"""The report's section on what each definition does to a judge's verdicts."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from labelprobe.commands.definitions.metrics.flips import DIRECTIONS, flipped_rows
from labelprobe.commands.definitions.page.cells import CORRECTED_P, adjusted_p
from labelprobe.commands.definitions.page.steering import steering_blocks
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results
from labelprobe.prompts.definitions import Definition
from labelprobe.reporting.figures import heat_map
from labelprobe.reporting.page import Block, Cell, Prose, Section, Table, Texts, cell, count
from labelprobe.reporting.sections.about import about_judge, name_of

COMPARED = ("f1", "accuracy", "balanced_accuracy", "precision", "recall", "fpr")
SAMPLED_FLIPS = 5
MAX_HEAT_MAP_ROWS = 100


def flips_section(
    results: Results,
    records: Records,
    plain: Judged,
    conditioned: Mapping[str, Judged],
    definitions: Mapping[str, Definition],
    placebo: str | None,
) -> Section:
    """One judge's flips, steering and scores under each definition."""
    judge = plain.judge
    views = {name: judged.own(records).under(labels=name) for name, judged in conditioned.items()}
    blocks: list[Block] = [
        *_caveats(results, plain, conditioned, definitions),
        _flip_table(judge, views),
        *steering_blocks(judge, views, placebo),
        _score_table(plain.own(records), views, list(definitions), judge),
        *_flips_by_category(judge, views),
        *(_sample_of_flips(plain, judged, name) for name, judged in conditioned.items()),
    ]
    return Section(f"{judge} under each definition", blocks)


def _caveats(
    results: Results, plain: Judged, conditioned: Mapping[str, Judged], definitions: Mapping[str, Definition]
) -> Iterator[Prose]:
    """Warnings about the wordings that the judge was prompted with."""
    prompted = results.run.info["prompted"].get(plain.judge, {})
    summarised_for: dict[str, list[str]] = {}
    for name in conditioned:
        if name not in prompted.get("with", ()):
            continue
        wording = definitions[name].wording
        if wording == "summary" or (wording == "composed" and definitions[name].source):
            model = about_judge(results, conditioned[name])["model"]
            reader = plain.judge if model == about_judge(results, plain).get("model") else model
            summarised_for.setdefault(reader, []).append(name)
    for reader, names in summarised_for.items():
        yield Prose(
            f"{reader} saw {listing(names)} in summary and not in the official wording, so this is no "
            "replication. Give that wording with definitions.NAME.text_file=FILE",
            "warning",
        )
    if conditioned and prompted.get("own_definition"):
        yield Prose(
            f"{plain.judge} has a definition of its own, so 'without' means with that one.", "warning"
        )


def _flip_table(judge: str, views: Mapping[str, Records]) -> Table:
    metrics = ("flips", "flip_rate", "beneficial_flip_rate", "harmful_flip_rate")
    rows = [
        [
            name,
            count((view.get("flips") or {})["n"]),
            *(cell(view.get(metric)) for metric in metrics),
            adjusted_p(view.get("difference", of="accuracy")),
        ]
        for name, view in views.items()
    ]
    note = (
        "A flip is beneficial if it brings the verdict into line with the definition's label. The flip rate "
        "is per row, and the two shares are per flip. The p tests whether the two kinds are equally many."
    )
    header = ["definition", "rows", "flips", "flip rate", "beneficial", "harmful", CORRECTED_P]
    return Table(f"Flips of {judge}", header, rows, note, headline=True)


def _score_table(
    plain: Records, views: Mapping[str, Records], definitions: Sequence[str], judge: str
) -> Table:
    rows: list[list[Cell | str]] = []
    for name in definitions:
        size = count((plain.get("accuracy", labels=name) or {})["n"])
        rows.append([name, size, "without", *(cell(plain.get(metric, labels=name)) for metric in COMPARED)])
        if view := views.get(name):
            changes = [view.get("difference", of=metric) for metric in COMPARED]
            rows += [
                [name, size, "with", *(cell(view.get(metric)) for metric in COMPARED)],
                [name, size, "difference", *(cell(change, signed=True) for change in changes)],
                [name, size, CORRECTED_P, *map(adjusted_p, changes)],
            ]
    note = "Both are scored on the rows where both have a verdict. The bootstrap of templates is paired."
    header = ["labels", "rows", "definition given", *map(name_of, COMPARED)]
    return Table(f"Scores of {judge}", header, rows, note if views else "")


def _flips_by_category(judge: str, views: Mapping[str, Records]) -> Iterator[Block]:
    rates = [record for view in views.values() for record in view.select("flip_rate") if record["slice"]]
    categories = list(dict.fromkeys(item for record in rates for item in record["slice"].items()))
    if not categories:
        return
    highest = max([0.01, *(record["value"] or 0 for record in rates)])  # One scale for both directions.
    names = [f"{family}: {value or '(blank)'}" for family, value in categories]
    for direction in DIRECTIONS:
        grid = [
            [view.get("flip_rate", class_=direction, slice={family: value}) for view in views.values()]
            for family, value in categories
        ]
        values = [[(record or {}).get("value") for record in row] for row in grid]
        caption = f"{direction.capitalize()} flips of {judge}, as a share of each category's rows"
        if len(categories) <= MAX_HEAT_MAP_ROWS:
            yield heat_map(
                f"{direction}-flips-{judge}", f"{caption}.", names, list(views), values, (0, highest)
            )
        rows = [[name, *map(cell, row)] for name, row in zip(names, grid, strict=True)]
        yield Table(caption, ["category", *views], rows, folded=True)


def _flip_rows(plain: Judged, conditioned: Judged, name: str) -> pd.DataFrame:
    """The rows that flip under the definition `name`, with their label and both verdicts."""
    labels = plain.corpus.labels[name]
    table = plain.corpus.rows[["id", "text"]].assign(
        judge=plain.judge, definition=name, label=labels.values, without=plain.verdicts["label"]
    )
    table["with"] = conditioned.verdicts["label"]
    return pd.concat(
        table.iloc[rows].assign(flip=direction)
        for direction, rows in flipped_rows(labels, plain, conditioned).items()
    )


def _sample_of_flips(plain: Judged, conditioned: Judged, name: str) -> Texts:
    rows = _flip_rows(plain, conditioned, name).groupby("flip").head(SAMPLED_FLIPS).to_dict("records")
    items = [
        (row["text"], f"id {row['id']}: {row['flip']}, from {row['without']} to {row['with']}")
        for row in rows
    ]
    return Texts(f"A sample of the flips under {name}", items)


def flip_sheet(results: Results) -> pd.DataFrame:
    """The sheet of every flipped row, for all judges and definitions."""
    plain = {judged.judge: judged for judged in results.judged if judged.variant is None}
    parts = [
        _flip_rows(plain[judged.judge], judged, judged.variant) for judged in results.judged if judged.variant
    ]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
