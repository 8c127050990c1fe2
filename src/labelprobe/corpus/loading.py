"""From a corpus's settings to its rows, label sets and split."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd

from labelprobe.config.schema import validate
from labelprobe.corpus.builders import BUILDERS
from labelprobe.corpus.catalog import Entry, catalog
from labelprobe.corpus.cells import INVISIBLE, as_number, fold, tidy
from labelprobe.corpus.cleaning import text_key
from labelprobe.corpus.joining import join, read_side_file, unique_ids
from labelprobe.corpus.labels import make_labels
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.readers.hub import Parts, read_hub, read_saved
from labelprobe.corpus.readers.objects import given_tables
from labelprobe.corpus.readers.table import Table, map_distinct, place
from labelprobe.corpus.spec import CorpusSpec, LabelSpec
from labelprobe.corpus.splits import hold_out, hold_out_templates
from labelprobe.corpus.types import Corpus, LabelSet
from labelprobe.errors import UserError, listing
from labelprobe.files import short_hash
from labelprobe.store.run import Run

MAX_TEXT_CHARACTERS = 100_000
_GIVEN_SPLIT = "(split)"
_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def load_corpus(spec: CorpusSpec, name: str | None = None, key: str = "corpus") -> Corpus:
    """Read a corpus. `key` is where its settings stand in the config, for messages."""
    entry = catalog()[spec.name] if spec.name else None
    table = BUILDERS[entry.builder](entry) if entry else _read(spec, key)
    full = _with_defaults(spec, entry, table)
    table.keep(full.where, key)
    texts = _texts(table, full, key)
    notes: list[str] = []
    rows = pd.DataFrame({"id": _ids(table, texts, full, key, notes), "text": texts})
    rows["key"] = map_distinct(texts, text_key)
    rows["group"] = rows["id"]
    if full.group:
        groups = map_distinct(table.column(full.group, f"{key}.group"), tidy)
        rows["group"] = groups.where(groups != "", "(row) " + rows["id"])
    rows = rows.reset_index(drop=True)
    corpus = Corpus(
        name or spec.title,
        rows,
        table.cells.drop(columns=_GIVEN_SPLIT, errors="ignore").reset_index(drop=True),
        {},
        source=_source(spec, entry, rows),
        file=None if entry else table.name,
        id_column=full.id,
        text_column=full.text,
        language=full.language,
        suite=bool(entry and entry.suite),
        credit=f"{entry.credit} Licence: {entry.licence}." if entry else "",
        dropped=table.dropped,
    )
    labels = {
        title: replace(
            _label_set(title, rule, table, corpus, f"{key}.labels.{title}", notes),
            on_request=entry is not None and title not in spec.labels and entry.is_on_request(title),
        )
        for title, rule in full.labels.items()
        if rule is not None
    }
    rows["split"] = _split(replace(corpus, labels=_stratifier(labels, full, table)), table, full, key, notes)
    kept = [title for title in labels if spec.labels.get(title, True) is not None]
    return replace(corpus, labels={title: labels[title] for title in kept}, notes=tuple(notes))


def _source(spec: CorpusSpec, entry: Entry | None, rows: pd.DataFrame) -> str:
    """A user's corpus goes by its texts, so a moved copy is the same corpus and another sheet is not."""
    if entry:
        return "hatecheck suites" if entry.suite else str(spec.name)
    return "texts:" + short_hash("".join(rows["key"].sort_values().tolist()))


def _stratifier(labels: dict[str, LabelSet], spec: CorpusSpec, table: Table) -> dict[str, LabelSet]:
    """The first label set, or the raw column `label`, so that mapping that anew does not move the split."""
    rules = [rule for rule in spec.labels.values() if rule and not rule.path and rule.threshold is None]
    if not spec.name and any(fold(rule.column) == "label" for rule in rules):
        values = map_distinct(table.column("label", ""), fold).reset_index(drop=True)
        return {"label": LabelSet("label", values, ())}
    return labels


def _read(spec: CorpusSpec, key: str) -> Table:
    """The corpus's files as one table."""
    named = {"text": spec.text or "text", "id": spec.id, "group": spec.group, "split": spec.split}
    wanted = {column: f"{key}.{part}" for part, column in named.items() if column}
    parts: Parts = read_hub(spec, key) if spec.hub else []
    if spec.data:
        parts = given_tables(spec.data, key)
    for split, path in spec.files:
        found = read_saved(path, key) if path.is_dir() else [(None, read_table(path, wanted, spec, key))]
        parts += [(split or own, table) for own, table in found]
    own_labels = {title: rule.column for title, rule in spec.labels.items() if rule and not rule.path}
    if "original" not in spec.labels and any("label" in table for _, table in parts):
        own_labels["original"] = "label"
    wanted |= {column: f"{key}.labels.{title}.column" for title, column in own_labels.items()}
    for split, table in parts:
        for column, column_key in wanted.items():
            table.column(column, column_key)
        if split is not None and not spec.split:
            table.cells[_GIVEN_SPLIT] = split
    dropped = sum((Counter(table.dropped) for _, table in parts), Counter[str]())
    cells = pd.concat([table.cells for _, table in parts]).fillna("")
    return Table(" + ".join(table.name for _, table in parts), cells, dict(dropped))


def _with_defaults(spec: CorpusSpec, entry: Entry | None, table: Table) -> CorpusSpec:
    """The user's keys over the catalog's, with a column `label` as the first label set, `original`."""
    own = validate(CorpusSpec, {"name": spec.name, **entry.spec}) if entry else spec
    labels = dict(own.labels) if entry else {}
    claimed = any(rule and not rule.path and fold(rule.column) == "label" for rule in own.labels.values())
    if "label" in table and not claimed and "original" not in own.labels:
        labels = {"original": LabelSpec(), **labels}
    # A catalog's label set that the user removes is still read, as it may stratify the split.
    labels |= {title: rule for title, rule in spec.labels.items() if rule is not None}
    changed = spec.model_dump(exclude_defaults=True, exclude={"labels", "where", "path"})
    return own.model_copy(update={**changed, "labels": labels, "where": own.where | spec.where})


def _texts(table: Table, spec: CorpusSpec, key: str) -> pd.Series:
    column = spec.text or "text"
    visible = table.column(column, f"{key}.text").str.replace(INVISIBLE.pattern, "", regex=True)
    table.drop(visible.str.strip() == "", "blank text")
    texts = table.column(column, f"{key}.text")
    if texts.empty:
        raise UserError(f"{table.name} has no row with a text in column '{column}'. Check {key}.text")
    if (long := texts.str.len() > MAX_TEXT_CHARACTERS).any():
        raise UserError(
            f"{place(texts, long)}: the text is over the limit of {MAX_TEXT_CHARACTERS:,} characters."
        )
    return texts


def _ids(table: Table, texts: pd.Series, spec: CorpusSpec, key: str, notes: list[str]) -> pd.Series:
    if spec.id:
        advice = f"Name a unique column in {key}.id, or use hashes of the texts with {key}.id=null"
        return unique_ids(table.column(spec.id, f"{key}.id"), advice)
    if "id" in table:
        try:
            return unique_ids(table.column("id", f"{key}.id"), "")
        except UserError as fault:
            notes.append(f"{fault}So the ids are hashes of the texts; {key}.id=NAME names another column.")
    hashes = map_distinct(texts, lambda text: short_hash(text.strip()))
    return hashes + "-" + (hashes.groupby(hashes.to_numpy()).cumcount() + 1).astype("str")


def _label_set(
    name: str, spec: LabelSpec, own: Table, corpus: Corpus, key: str, notes: list[str]
) -> LabelSet:
    table, by_model = own, spec.model_labelled
    if spec.path is not None:
        path = Path(spec.path).expanduser()
        if path.is_dir():
            run = Run(path).finished()
            path, classes = run.path / "labels.jsonl", run.info.get("label_classes")
            if classes and spec.column == "label" and not (spec.positive or spec.map or spec.threshold):
                spec = spec.model_copy(update={"map": {each: each for each in classes}})
        elif not path.exists() and str(spec.path) in own:
            raise UserError(f"{key}: '{spec.path}' is a column, not a file. Try {key}.column={spec.path}")
        table = read_side_file(path, spec, key)
        by_model = by_model or ("model_labelled" in table and (table.cells["model_labelled"] == "true").any())
    elif spec.where:
        raise UserError(
            f"{key}.where chooses rows of a separate file. Give {key}.path, or move it to the corpus."
        )
    labels = make_labels(name, table.column(spec.column, f"{key}.column"), spec, key)
    values = labels.values.reset_index(drop=True)
    if spec.map is None and _are_shares(labels.classes):
        notes.append(
            f"{name} takes {listing(labels.classes)} as classes. If these are shares of votes or scores, "
            f"write them as decimals and cut them in two with {key}.threshold=0.5"
        )
    if flips_only := table is not own and _holds_reviewed_flips(table, Path(str(spec.path)).expanduser()):
        notes.append(
            f"{name} holds reviewed flips alone. Those are the disputed rows, so a score against it says "
            "nothing of the corpus as a whole."
        )
    reviewed = flips_only or ("reviewed" in table and table is not own and "model_labelled" in table)
    if table is not own:
        match = join(corpus, table, spec, key)
        values = match.take(labels.values)
        if match.unmatched:
            notes.append(f"{match.unmatched:,} rows of {table.name} match no row of the corpus.")
    stratifies = table is own or bool(values.notna().all() and not Path(str(spec.path)).is_dir())
    return replace(
        labels,
        values=values,
        model_labelled=bool(by_model),
        stratifies=stratifies,
        flips_only=flips_only,
        reviewed=reviewed,
    )


def _are_shares(classes: tuple[str, ...]) -> bool:
    """Whether they are all numbers or fractions such as 2/3, and not all whole."""
    numbers = [0.5 if re.fullmatch(r"\d+/\d+", each) else as_number(each) for each in classes]
    return None not in numbers and any((number or 0) % 1 for number in numbers)


def _holds_reviewed_flips(table: Table, path: Path) -> bool:
    """Whether the rows are a review's answers: those in its labels, or a sheet of them, wherever it lies."""
    if "reviewed" in table and "model_labelled" in table:
        return bool((table.cells["reviewed"] == "true").all())
    if all(column in table for column in ("code", "state", "answer")):
        return True
    return path.is_file() and path.name == "review.xlsx"


def _split(corpus: Corpus, table: Table, spec: CorpusSpec, key: str, notes: list[str]) -> pd.Series:
    """The corpus's own split; where that has no test rows, they are drawn from its training rows."""
    split = pd.Series("train", index=corpus.rows.index)
    if spec.split or _GIVEN_SPLIT in table:
        given = table.column(spec.split or _GIVEN_SPLIT, f"{key}.split")
        split = map_distinct(given, lambda value: _SPLITS.get(fold(value)))
        if (unknown := split.isna()).any():
            raise UserError(
                f"{place(given, unknown)}: a split is train, validation or test, not "
                f"{listing(repr(value) for value in given[unknown].unique())}. "
                f"Correct it, or choose rows with {key}.where"
            )
        split = split.reset_index(drop=True)
    elif "split" in table:
        notes.append(f"The column 'split' is not used. To split by it, set {key}.split=split")
    pool, seed = (split == "train").to_numpy(), f"test:{spec.split_seed}"
    if pool.any() and not (split == "test").any():
        if corpus.suite:
            held = hold_out_templates(corpus.column("templ_id")[pool], spec.test_share, seed)
        else:
            held = hold_out(corpus.take(pool), spec.test_share, seed)
        split[split.index[pool][held]] = "test"
    return split
