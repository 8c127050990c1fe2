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
from labelprobe.commands.cues.page.answer import cues_answer
from labelprobe.errors import listing
from labelprobe.lexicon.dimensions import TOP
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.variants import (
    WITHOUT_BLOCK,
    WITHOUT_CUES,
)
from labelprobe.reporting.figures import BLUE, ORANGE, PALE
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
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import INTERVALS, about_section, which_rows
from labelprobe.reporting.sections.left_out import one_class_warning
from labelprobe.reporting.sections.lexicon import (
    CLAUSES_AS_WORDS,
    coverage_note,
    lexicon_table,
    unsegmented_warning,
)

Tables = Mapping[str | None, Sequence[Line]]
"""The cue table of each variant."""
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
_COLOURS = {"positive": ORANGE, "negative": BLUE, "mixed": PALE}


def cue_sections(
    results: Results,
    records: Records,
    tables: Tables,
    features: pd.DataFrame,
    values: Mapping[str | None, pd.DataFrame],
) -> list[Section]:
    """The sections on the models, on each variant's ranking, on the paper's cues and on the search."""
    info = results.run.info
    rankings = []
    for variant, table in tables.items():
        title = f"Cues: {_TITLES[variant]}" if len(tables) > 1 else "Cues"
        variant_records = records.under(judge="xgboost", variant=variant)
        blocks = _ranking(variant_records, variant, table, features, values[variant], info["dimensions"])
        rankings.append(Section(title, blocks))
    return [
        Section("Models", _models(results, records)),
        *rankings,
        Section("Beside the paper", _beside_paper(info, tables)),
        Section("Search", [_searches(results), lexicon_table(info["lexicon"])]),
    ]


def _models(results: Results, records: Records) -> list[Block]:
    """The target, its artefacts, and how well each model predicts it."""
    (corpus,) = results.corpora.values()
    info = results.run.info
    positives = int(corpus.label_set().codes().sum())
    blocks: list[Block] = [
        Prose(
            f"The target is {info['target']['title']}: {positives:,} of {which_rows(results, corpus)}.",
            "finding",
        ),
        coverage_note(info["lexicon"]),
    ]
    if any(lexicon["entries"] is not None for lexicon in info["lexicon"]["lexicons"]):  # Not LIWC-22's alone.
        blocks += unsegmented_warning(corpus.rows["text"], CLAUSES_AS_WORDS)
    for cue, reason in info["artefacts"]["reasons"].items():
        blocks.append(Prose(f"The cue {cue} looks like an artefact of the corpus: {reason}.", "warning"))
    majority = max(positives, len(corpus) - positives) / len(corpus)
    blocks.append(_score_table(results, records, majority))
    auc = records.get("auc", judge="xgboost")
    if auc and auc["low"] is not None and auc["low"] <= 0.5:
        blocks.append(Prose("XGBoost can't be told from chance here, so don't rely on its cues.", "warning"))
    return [*blocks, *one_class_warning(results.judged)]


def _score_table(results: Results, records: Records, majority: float) -> Table:
    """Each model's held-out scores. `majority` is the share of the commoner class."""
    rows = []
    for judged in sorted(results.judged, key=lambda judged: (judged.variant or "", judged.task or "")):
        features = judged.task or "lexicon"
        if judged.variant:
            features += f", {_TITLES[judged.variant]}"
        model_records = judged.own(records)
        scores = [cell(model_records.get(metric)) for metric in _SCORES]
        rows.append([judged.judge, features, count(int(judged.asked.sum())), *scores])
    note = (
        "Each row is scored by the model of the fold that held it out; duplicates share a fold. "
        f"The majority class has accuracy {majority:.3f}. {INTERVALS}"
    )
    info = results.run.info
    left_out = info["artefacts"]["left_out"]
    if left_out:
        note += f" Without the artefacts means without {listing(left_out)}."
    if "encoder" in info:
        note += f" The embeddings are {info['encoder']['model']}'s."
    header = ["model", "features", "rows", *_SCORES.values()]
    return Table("Held-out scores", header, rows, note, headline=True)


def _ranking(
    records: Records,
    variant: str | None,
    table: Sequence[Line],
    features: pd.DataFrame,
    values: pd.DataFrame,
    dimensions: Sequence[str],
) -> list[Block]:
    """The tables and plots of one variant's cues. `values` are its held-out SHAP values."""
    if not table:
        return [Prose("The trees found no cue worth using.", "warning")]
    top = table[:TOP]
    order = {name: place for place, name in enumerate(dimensions)}
    by_dimension = sorted(top, key=lambda line: order[line["dimension"]])
    top_rows = [[line["dimension"], *_cue_row(records, line)] for line in by_dimension]
    other_rows = [_cue_row(records, line) for line in table[TOP:]]
    header = ["rank", "cue", "importance", "direction", "stability"]
    note = (
        "Importance is the mean absolute SHAP value on held-out rows, in log-odds; its interval takes the "
        "trees as given. A positive cue goes with the target. Stability is the share of refits on random "
        f"halves that put the cue among the first {stable_places(values.shape[1])}, "
        "over its best and worst rank in them."
    )
    suffix = f", {_TITLES[variant]}" if variant else ""
    title = f"The first {len(top)} cues{suffix}"
    return [
        Table(title, ["dimension", *header], top_rows, note, headline=variant is None),
        *_plots(records, variant, top, features, values),
        _dimension_table(records, f"Dimensions{suffix}", list(order)),
        Table(f"The other cues{suffix}", header, other_rows, folded=True),
        Table(
            f"The words behind the cues{suffix}",
            ["cue", "its commonest words"],
            [[line["cue"], ", ".join(line["words"])] for line in table if line["words"]],
            sensitive=True,
        ),
    ]


def _importance(records: Records, **where: str) -> Any:
    """The record of a `cue`'s or a `dimension`'s importance, if there is one."""
    return records.get("importance", slice=where)


def _cue_row(records: Records, line: Line) -> list[object]:
    name = f"{line['cue']} (artefact)" if line["artefact"] else line["cue"]
    importance = cell(_importance(records, cue=line["cue"]))
    rank_range = f"{line['best_rank']} to {line['worst_rank']}"
    stability_cell = Cell(f"{line['stability']:.2f}", line["stability"], rank_range)
    return [count(line["rank"]), name, importance, line["direction"], stability_cell]


def _plots(
    records: Records, variant: str | None, top: Sequence[Line], features: pd.DataFrame, values: pd.DataFrame
) -> list[Block]:
    """The bars and the beeswarm of the first cues."""
    stem = f"cues-{variant}" if variant else "cues"
    names = [line["cue"] for line in top]
    items = [(line["cue"], _importance(records, cue=line["cue"]), line["direction"]) for line in top]
    return [
        bars(f"{stem}-bars", "Importance and direction.", "mean |SHAP| (log-odds)", items, _COLOURS),
        beeswarm(f"{stem}-beeswarm", "A dot is a held-out text.", features.loc[values.index], values[names]),
    ]


def _dimension_table(records: Records, title: str, dimensions: Sequence[str]) -> Table:
    rows = []
    for name in dimensions:
        importance = _importance(records, dimension=name)
        if importance:
            rows.append([name, cell(importance)])
    note = "The mean size of the summed values of all of a dimension's cues."
    return Table(title, ["dimension", "importance"], rows, note)


def _beside_paper(info: Mapping[str, Any], tables: Tables) -> list[Block]:
    """The paper's cues, each with its rank and direction there and in this run."""
    header = [("", "cue"), *(("Huang et al.", name) for name in ("rank", "importance", "direction"))]
    for variant in tables:
        header += [(_TITLES[variant], "rank"), (_TITLES[variant], "direction")]
    rows = []
    for paper in info["paper"]:
        importance = Cell(number(paper["importance"]), paper["importance"])
        row = [paper["cue"], count(paper["rank"]), importance, paper["direction"]]
        for table in tables.values():
            row += _rank_and_direction(table, paper["cue"])
        rows.append(row)
    note = (
        "The paper's are LIWC-22's cues of implicit hate in Latent Hatred. A dash is a cue that no fold used."
    )
    return [Table("The paper's cues", header, rows, note)]


def _rank_and_direction(table: Sequence[Line], paper_cue: str) -> list[object]:
    """The cells of the best cue that stands for one of the paper's."""
    for line in table:
        if line["paper_cue"] == paper_cue:
            return [count(line["rank"]), line["direction"]]
    return [Cell(UNDEFINED), ""]


def _searches(results: Results) -> Table:
    """The table of the cues and settings that each fold chose."""
    rows = []
    for search in results.run.lines("searches"):
        for fold_number, fold in enumerate(search["folds"], 1):
            cue_counts = (len(search["ranks"]), fold["filtered"], len(fold["cues"]))
            counts = (fold_number, *cue_counts, fold["max_depth"], fold["rounds"])
            rows.append([_TITLES[search["variant"]], *map(count, counts)])
    header = ["ranking", "fold", "cues", "after filtering", "after selection", "depth", "trees"]
    note = f"search={results.run.config['search']}. Each fold chose on its own training rows."
    return Table("What each fold chose", header, rows, note, folded=True)


def present(results: Results, records: Records) -> Page:
    """Add the figures of a `cues` run to the records, and lay out its report."""
    (corpus,) = results.corpora.values()
    run = results.run
    for judged in results.judged:
        add_held_out_scores(records, judged)
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    records.add("lexicon_coverage", run.info["lexicon"]["coverage"], run.info["lexicon"]["words"])
    records = records.under(labels=corpus.label_set().name)
    values = stored_values(run)
    ranks = {search["variant"]: search["ranks"] for search in run.lines("searches")}
    # The first release stored a stability that was always 1 with few cues.
    lines: list[dict[str, Any]] = [
        line | {"stability": stability(ranks[line["variant"]], line["cue"])} for line in run.lines("cues")
    ]
    tables = {}
    for variant in values:
        table = [line for line in lines if line["variant"] == variant]
        tables[variant] = table
        add_cues(records.under(judge="xgboost", variant=variant), corpus, table, values[variant])
    sections = cue_sections(results, records, tables, stored_features(run), values)
    sheet = pd.DataFrame([line | {"words": ", ".join(line["words"])} for line in lines])
    target = run.info["target"]["title"]
    method = (
        f"XGBoost [@chen2016xgboost] predicted {target} from word-category features in "
        f"{run.config['folds']}-fold cross-validation, with features and settings chosen within each fold "
        "[@huang-reshape]. Cues are ranked by their mean absolute SHAP value [@lundberg2017shap] on "
        "held-out rows."
    )
    trees = [judged for judged in results.judged if judged.title == "xgboost"]
    return Page(
        f"Cues in {corpus.name}",
        cues_answer(target, records.under(judge="xgboost"), tables.get(None, []), run.info["lexicon"]),
        [*sections, about_section(results)],
        {"cues": sheet},
        rows=row_table(results, trees),
        methods=[method],
    )
