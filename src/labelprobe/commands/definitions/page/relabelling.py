"""Definitions: the labels that they make, and what they do to a judge."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from labelprobe.commands.definitions.metrics.flips import DIRECTIONS, flipped_rows
from labelprobe.commands.definitions.metrics.relabelling import HATEFUL, UNANNOTATED
from labelprobe.commands.definitions.metrics.steering import MATCHED
from labelprobe.corpus.types import POSITIVE, Corpus
from labelprobe.errors import listing
from labelprobe.metrics.records import Record, Records, significant
from labelprobe.metrics.results import Judged, Results
from labelprobe.prompts.definitions import COMPONENTS, Definition
from labelprobe.reporting.figures import heat_map
from labelprobe.reporting.page import Block, Cell, Prose, Section, Table, Texts, cell, count, p_value
from labelprobe.reporting.sections.about import INTERVALS, about_judge, name_of, which_rows
from labelprobe.reporting.sections.left_out import left_out

COMPARED = ("f1", "accuracy", "balanced_accuracy", "precision", "recall", "fpr")
SAMPLED_FLIPS = 5
MAX_HEAT_MAP_ROWS = 100
_CORRECTED = "p (Holm)"
_NO_REPLICATION = (
    "A summary is not the official wording, so a prompt that holds one is no replication. Labels follow the "
    "decomposition alone, and saved predictions were made with whatever wording their author used."
)


def adjusted_p(record: Record | None) -> Cell:
    return p_value(record["p_adjusted"] if record else None)


def relabelling_section(
    results: Results, records: Records, corpus: Corpus, definitions: Mapping[str, Definition]
) -> Section:
    views = {name: records.under(labels=name) for name in definitions}
    totals = [
        [name, cell(view.get("positives")), cell(view.get("class_share", class_=POSITIVE))]
        for name, view in views.items()
    ]
    rules = sorted(
        {record["class"] for record in records.select("decided_by")}, key=lambda rule: (rule != HATEFUL, rule)
    )
    decided = [
        [rule, *(count(view.value("decided_by", class_=rule) or 0) for view in views.values())]
        for rule in rules
    ]
    note = (
        "A row is decided by the first condition that it fails. labels.jsonl has each row's label and rule."
    )
    blocks: list[Block] = [
        Table(
            f"Hateful under each definition, of {which_rows(results, corpus)}",
            ["definition", "positives", "share"],
            totals,
            INTERVALS,
            headline=True,
        ),
        Table("Rows by deciding rule", ["rule", *definitions], decided, note, folded=bool(results.judged)),
    ]
    if lacking := next(iter(views.values())).value("decided_by", class_=UNANNOTATED):
        blocks.append(Prose(f"{lacking:,} hateful rows lack their criteria, and are left out.", "warning"))
    return Section("Labels by definition", blocks)


def _source(definition: Definition) -> str:
    return ". ".join(filter(None, (definition.source, definition.dated)))


def wording_section(results: Results, records: Records, definitions: Mapping[str, Definition]) -> Section:
    stances = [[name, *(_stance(each, name) for each in definitions.values())] for name in COMPONENTS]
    stances.append(["catch-all", *("yes" if each.catch_all else "no" for each in definitions.values())])
    texts = [
        [name, each.wording, results.run.info["definitions"][name]["text"], _source(each)]
        for name, each in definitions.items()
    ]
    summarised = any(each.wording == "summary" for each in definitions.values())
    note = "Where some of a family's components are listed, the rest don't count, unless a catch-all follows."
    blocks = [
        Table("Wordings", ["definition", "wording", "text", "source"], texts, _NO_REPLICATION * summarised),
        Table("Decompositions", ["component", *definitions], stances, note, folded=True),
        *left_out(results, records),
    ]
    return Section("Definitions and coverage", blocks)


def _stance(definition: Definition, component: str) -> str:
    stance = definition.stance(component)
    if stance == "unspecified":
        return f"unspecified, {'counts' if component in definition.counted else 'does not count'}"
    return stance


def flips_section(
    results: Results,
    records: Records,
    own: Judged,
    given: Mapping[str, Judged],
    definitions: Mapping[str, Definition],
    placebo: str | None,
) -> Section:
    views = {name: judged.own(records).under(labels=name) for name, judged in given.items()}
    blocks: list[Block] = [*_caveats(results, own, given, definitions), _flip_table(own.judge, views)]
    blocks += _steering(own.judge, views, placebo)
    blocks += _score_tables(own.own(records), views, list(definitions), own.judge)
    blocks += _distributions(own.judge, views)
    blocks += [_sample(own, judged, name) for name, judged in given.items()]
    return Section(f"{own.judge} under each definition", blocks)


def _caveats(
    results: Results, own: Judged, given: Mapping[str, Judged], definitions: Mapping[str, Definition]
) -> Iterator[Prose]:
    asked = results.run.info["prompted"].get(own.judge, {})
    retold: dict[str, list[str]] = {}
    for name in (name for name in given if name in asked.get("with", ())):
        wording = definitions[name].wording
        if wording == "summary" or (wording == "composed" and definitions[name].source):
            model = about_judge(results, given[name])["model"]
            reader = own.judge if model == about_judge(results, own).get("model") else model
            retold.setdefault(reader, []).append(name)
    for reader, names in retold.items():
        yield Prose(
            f"{reader} saw {listing(names)} in summary and not in the official wording, so this is no "
            "replication. Give that wording with definitions.NAME.text_file=FILE",
            "warning",
        )
    if given and asked.get("own_definition"):
        yield Prose(f"{own.judge} has a definition of its own, so 'without' means with that one.", "warning")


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
    header = ["definition", "rows", "flips", "flip rate", "beneficial", "harmful", _CORRECTED]
    return Table(f"Flips of {judge}", header, rows, note, headline=True)


def _steering(judge: str, views: Mapping[str, Records], placebo: str | None) -> Iterator[Block]:
    controlled = placebo in views
    effect, against = ("net_steering", placebo) if controlled else ("steering", None)
    rows: list[list[Cell | str]] = []
    shown: list[str] = []
    threshold: list[str] = []
    for name, view in views.items():
        false_flags = view.get("false_flag_change", against=against)
        for raw in view.select("steering", slice=None):
            here = view.under(of=raw["of"], against=against)
            tested, sharper = here.get(effect) or raw, here.get(f"{effect}_d_prime") or {}
            figures = [raw, *[here.get("placebo_steering"), tested] * controlled]
            row: list[Cell | str] = [name, raw["of"], *(cell(each, signed=True) for each in figures)]
            row += [adjusted_p(tested), cell(sharper, signed=True), adjusted_p(sharper)]
            rows.append(
                [*row, cell(false_flags, signed=True), cell(here.get(effect, slice=MATCHED), signed=True)]
            )
            if significant(tested):
                size = f"{name} ({raw['of']}) {100 * tested['value']:+.1f} points"
                if false_flags and false_flags["value"] is not None:
                    size += f", while false flags change by {100 * false_flags['value']:+z.1f}"
                agree = significant(sharper) and sharper["value"] * tested["value"] > 0
                (shown if agree else threshold).append(size)
    if rows and controlled:
        found = "; ".join(shown) or "none is shown"
        said = f"Steering of {judge} towards a definition's exclusions, net of the placebo: {found}."
        if threshold:
            said += (
                f" The gap moves under {'; '.join(threshold)}. But d' does not clearly move with it, or is "
                "undefined as a flag rate is 0 or 1, so a changed threshold for all texts could do that."
            )
        yield Prose(said, "finding")
    elif rows:
        advice = f"Add them as conditioned.{placebo}=..." if placebo else "Name one: placebo=NAME"
        yield Prose(
            f"{judge} has no verdicts under a placebo, so its steering includes what any definition "
            f"would do. {advice}",
            "warning",
        )
    note = (
        "How much wider the gap in flag rate grows between the attacks that a definition covers and those "
        "that it excludes, for their targets or for their content. A judge that only moves its threshold "
        "changes that gap and its false flags, but not d', the gap between the two rates' normal quantiles. "
        "That holds if its errors are like normal noise. Steering is claimed where both move. The last "
        "column repeats the effect on matched templates alone."
    )
    effects = ["steering", *[f"placebo ({placebo})", "net"] * controlled]
    header = ["definition", "excludes", *effects, _CORRECTED, "in d'", _CORRECTED, "false flags", "matched"]
    yield Table(f"Steering of {judge}", header, rows, note, headline=True)


def _score_tables(
    own: Records, views: Mapping[str, Records], definitions: Sequence[str], judge: str
) -> Iterator[Table]:
    rows: list[list[Cell | str]] = []
    for name in definitions:
        size = count((own.get("accuracy", labels=name) or {})["n"])
        rows.append([name, size, "without", *(cell(own.get(metric, labels=name)) for metric in COMPARED)])
        if view := views.get(name):
            changes = [view.get("difference", of=metric) for metric in COMPARED]
            rows += [
                [name, size, "with", *(cell(view.get(metric)) for metric in COMPARED)],
                [name, size, "difference", *(cell(each, signed=True) for each in changes)],
                [name, size, _CORRECTED, *map(adjusted_p, changes)],
            ]
    note = "Both are scored on the rows where both have a verdict. The bootstrap of templates is paired."
    header = ["labels", "rows", "definition given", *map(name_of, COMPARED)]
    yield Table(f"Scores of {judge}", header, rows, note * bool(views))


def _distributions(judge: str, views: Mapping[str, Records]) -> Iterator[Block]:
    found = [record for view in views.values() for record in view.select("flip_rate") if record["slice"]]
    highest = max([0.01, *(record["value"] or 0 for record in found)])  # One scale for both directions.
    places = list(dict.fromkeys(item for record in found for item in record["slice"].items()))
    names = [f"{family}: {value or '(blank)'}" for family, value in places]
    for direction in DIRECTIONS if places else ():
        grid = [
            [view.get("flip_rate", class_=direction, slice=dict([place])) for view in views.values()]
            for place in places
        ]
        values = [[(record or {}).get("value") for record in row] for row in grid]
        caption = f"{direction.capitalize()} flips of {judge}, as a share of each category's rows"
        if len(places) <= MAX_HEAT_MAP_ROWS:
            yield heat_map(
                f"{direction}-flips-{judge}", f"{caption}.", names, list(views), values, (0, highest)
            )
        rows = [[name, *map(cell, row)] for name, row in zip(names, grid, strict=True)]
        yield Table(caption, ["category", *views], rows, folded=True)


def _flips(own: Judged, given: Judged, name: str) -> pd.DataFrame:
    labels = own.corpus.labels[name]
    table = own.corpus.rows[["id", "text"]].assign(
        judge=own.judge, definition=name, label=labels.values, without=own.verdicts["label"]
    )
    table["with"] = given.verdicts["label"]
    return pd.concat(
        table.iloc[rows].assign(flip=direction)
        for direction, rows in flipped_rows(labels, own, given).items()
    )


def _sample(own: Judged, given: Judged, name: str) -> Texts:
    rows = _flips(own, given, name).groupby("flip").head(SAMPLED_FLIPS).to_dict("records")
    items = [
        (row["text"], f"id {row['id']}: {row['flip']}, from {row['without']} to {row['with']}")
        for row in rows
    ]
    return Texts(f"A sample of the flips under {name}", items)


def flip_sheet(results: Results) -> pd.DataFrame:
    """Every flipped row."""
    own = {each.judge: each for each in results.judged if each.variant is None}
    parts = [_flips(own[each.judge], each, each.variant) for each in results.judged if each.variant]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
