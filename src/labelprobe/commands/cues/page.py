"""The report of `cues`."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from labelprobe.commands.cues.metrics import (
    Line,
    add_cues,
    add_held_out_scores,
    stability,
    stable_places,
    stored_features,
    stored_values,
)
from labelprobe.errors import listing
from labelprobe.lexicon.dimensions import TOP
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.variants import (
    WITHOUT_BLOCK,
    WITHOUT_CUES,
)
from labelprobe.reporting.figures import BLUE, GREY, ORANGE
from labelprobe.reporting.page import (
    UNDEFINED,
    Block,
    Cell,
    Page,
    Prose,
    Section,
    Table,
    cell,
    count,
    number,
)
from labelprobe.reporting.plots import bars, beeswarm
from labelprobe.reporting.sections.about import INTERVALS, about_section, which_rows
from labelprobe.reporting.sections.left_out import one_class_warning
from labelprobe.reporting.sections.lexicon import coverage_note, lexicon_table

Tables = Mapping[str | None, Sequence[Line]]
_TITLES: dict[str | None, str] = {
    None: "all cues and rows",
    WITHOUT_CUES: "without the artefacts",
    WITHOUT_BLOCK: "without their rows too",
}
_SCORES = {
    "auc": "AUC",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
}
_COLOURS = {"positive": ORANGE, "negative": BLUE, "mixed": GREY}


def cue_sections(
    results: Results,
    records: Records,
    tables: Tables,
    features: pd.DataFrame,
    values: Mapping[str | None, pd.DataFrame],
) -> list[Section]:
    info = results.run.info
    rankings = [
        Section(
            f"Cues: {_TITLES[variant]}" if len(tables) > 1 else "Cues",
            _ranking(records.under(judge="xgboost", variant=variant), variant, table, features, values, info),
        )
        for variant, table in tables.items()
    ]
    return [
        Section("Models", _models(results, records)),
        *rankings,
        Section("Beside the paper", _beside_paper(info, tables)),
        Section("Search", [_searches(results), lexicon_table(info["lexicon"])]),
    ]


def _models(results: Results, records: Records) -> list[Block]:
    (corpus,), info = results.corpora.values(), results.run.info
    positives = int(corpus.label_set().codes().sum())
    blocks: list[Block] = [
        Prose(
            f"The target is {info['target']['title']}: {positives:,} of {which_rows(results, corpus)}.",
            "finding",
        ),
        coverage_note(info["lexicon"]),
    ]
    for cue, reason in info["artefacts"]["reasons"].items():
        blocks.append(Prose(f"The cue {cue} looks like an artefact of the corpus: {reason}.", "warning"))
    rows = []
    for judged in sorted(results.judged, key=lambda each: (each.variant or "", each.task or "")):
        own = judged.own(records)
        reads = ", ".join(
            filter(None, (judged.task or "lexicon", judged.variant and _TITLES[judged.variant]))
        )
        rows.append(
            [judged.judge, reads, count(int(judged.asked.sum())), *(cell(own.get(s)) for s in _SCORES)]
        )
    majority = max(positives, len(corpus) - positives) / len(corpus)
    left_out = info["artefacts"]["left_out"]
    note = (
        f"Each row is scored by the model of the fold that held it out; duplicates share a fold. "
        f"The majority "
        f"class has accuracy {majority:.3f}. {INTERVALS}"
        + (f" Without the artefacts means without {listing(left_out)}." if left_out else "")
        + (f" The embeddings are {info['encoder']['model']}'s." if "encoder" in info else "")
    )
    blocks.append(
        Table("Held-out scores", ["model", "features", "rows", *_SCORES.values()], rows, note, True)
    )
    area = records.get("auc", judge="xgboost")
    if area and area["low"] is not None and area["low"] <= 0.5:
        blocks.append(Prose("XGBoost can't be told from chance here, so don't rely on its cues.", "warning"))
    return [*blocks, *one_class_warning(results.judged)]


def _ranking(
    records: Records,
    variant: str | None,
    table: Sequence[Line],
    features: pd.DataFrame,
    values: Mapping[str | None, pd.DataFrame],
    info: Mapping[str, Any],
) -> list[Block]:
    if not table:
        return [Prose("The trees found no cue worth using.", "warning")]

    def importance(**where: str) -> Any:
        return records.get("importance", slice=where)

    def row(line: Line) -> list[object]:
        stability = Cell(
            f"{line['stability']:.2f}", line["stability"], f"{line['best_rank']} to {line['worst_rank']}"
        )
        name = line["cue"] + " (artefact)" * line["artefact"]
        return [count(line["rank"]), name, cell(importance(cue=line["cue"])), line["direction"], stability]

    top, header = table[:TOP], ["rank", "cue", "importance", "direction", "stability"]
    order = {name: place for place, name in enumerate(info["dimensions"])}
    grouped = [
        [line["dimension"], *row(line)] for line in sorted(top, key=lambda line: order[line["dimension"]])
    ]
    note = (
        "Importance is the mean absolute SHAP value on held-out rows, in log-odds; its interval "
        "takes the trees as given. A positive cue goes with "
        f"the target. Stability is the share of refits on random halves that put the cue among the "
        f"first {stable_places(values[variant].shape[1])}, "
        "over its best and worst rank in them."
    )
    stem, names = "-".join(filter(None, ("cues", variant))), [line["cue"] for line in top]
    items = [(line["cue"], importance(cue=line["cue"]), line["direction"]) for line in top]
    own, suffix = values[variant], f", {_TITLES[variant]}" * bool(variant)
    return [
        Table(f"The first {len(top)} cues{suffix}", ["dimension", *header], grouped, note, variant is None),
        bars(f"{stem}-bars", "Importance and direction.", "mean |SHAP| (log-odds)", items, _COLOURS),
        beeswarm(f"{stem}-beeswarm", "A dot is a held-out text.", features.loc[own.index], own[names]),
        Table(
            f"Dimensions{suffix}",
            ["dimension", "importance"],
            [[name, cell(found)] for name in order if (found := importance(dimension=name))],
            "The mean size of the summed values of all of a dimension's cues.",
        ),
        Table(f"The other cues{suffix}", header, [row(line) for line in table[TOP:]], folded=True),
        Table(
            f"The words behind the cues{suffix}",
            ["cue", "its commonest words"],
            [[line["cue"], ", ".join(line["words"])] for line in table if line["words"]],
            sensitive=True,
        ),
    ]


def _beside_paper(info: Mapping[str, Any], tables: Tables) -> list[Block]:
    def ours(table: Sequence[Line], cue: str) -> list[object]:
        line = next((line for line in table if line["paper_cue"] == cue), None)
        return [count(line["rank"]), line["direction"]] if line else [Cell(UNDEFINED), ""]

    header = [
        ("", "cue"),
        *(("Huang et al.", name) for name in ("rank", "importance", "direction")),
        *((_TITLES[variant], name) for variant in tables for name in ("rank", "direction")),
    ]
    rows = [
        [
            row["cue"],
            count(row["rank"]),
            Cell(number(row["importance"]), row["importance"]),
            row["direction"],
            *(each for table in tables.values() for each in ours(table, row["cue"])),
        ]
        for row in info["paper"]
    ]
    note = (
        "The paper's are LIWC-22's cues of implicit hate in Latent Hatred. A dash is a cue that no fold used."
    )
    return [Table("The paper's cues", header, rows, note)]


def _searches(results: Results) -> Table:
    rows = [
        [
            _TITLES[search["variant"]],
            *map(count, (number, len(search["ranks"]), fold["filtered"], len(fold["cues"]))),
            *map(count, (fold["max_depth"], fold["rounds"])),
        ]
        for search in results.run.lines("searches")
        for number, fold in enumerate(search["folds"], 1)
    ]
    header = ["ranking", "fold", "cues", "after filtering", "after selection", "depth", "trees"]
    note = f"search={results.run.config['search']}. Each fold chose on its own training rows."
    return Table("What each fold chose", header, rows, note, folded=True)


def present(results: Results, records: Records) -> Page:
    (corpus,), run = results.corpora.values(), results.run
    for judged in results.judged:
        add_held_out_scores(records, judged)
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    records.add("lexicon_coverage", run.info["lexicon"]["coverage"], run.info["lexicon"]["words"])
    records, values = records.under(labels=corpus.label_set().name), stored_values(run)
    ranks = {search["variant"]: search["ranks"] for search in run.lines("searches")}
    # The first release stored a stability that was always 1 with few cues.
    lines: list[dict[str, Any]] = [
        line | {"stability": stability(ranks[line["variant"]], line["cue"])} for line in run.lines("cues")
    ]
    tables = {variant: [line for line in lines if line["variant"] == variant] for variant in values}
    for variant, table in tables.items():
        add_cues(records.under(judge="xgboost", variant=variant), corpus, table, values[variant])
    sections = cue_sections(results, records, tables, stored_features(run), values)
    sheet = pd.DataFrame([line | {"words": ", ".join(line["words"])} for line in lines])
    about = about_section(results)
    return Page(f"Cues in {corpus.name}", [*sections, about], {"cues": sheet})
