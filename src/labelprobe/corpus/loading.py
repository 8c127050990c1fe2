"""From a corpus's settings to its rows, label sets and split."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from labelprobe.config.schema import validate
from labelprobe.corpus.builders import BUILDERS
from labelprobe.corpus.catalog import Entry, catalog
from labelprobe.corpus.cells import INVISIBLE, fold, tidy
from labelprobe.corpus.cleaning import text_key
from labelprobe.corpus.joining import unique_ids
from labelprobe.corpus.label_loading import load_label_set
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.readers.hub import Parts, read_hub, read_saved
from labelprobe.corpus.readers.objects import given_tables
from labelprobe.corpus.readers.table import Table, Wanted, map_distinct, place
from labelprobe.corpus.spec import CorpusSpec, LabelSpec
from labelprobe.corpus.splits import hold_out, hold_out_templates
from labelprobe.corpus.types import Corpus, LabelSet
from labelprobe.errors import UserError, listing
from labelprobe.files import short_hash

MAX_TEXT_CHARACTERS = 100_000
_FILE_SPLIT_COLUMN = "(split)"
_SPLIT_SPELLINGS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def load_corpus(spec: CorpusSpec, name: str | None = None, key: str = "corpus") -> Corpus:
    """Read a corpus. `key` is where its settings stand in the config, for messages."""
    entry = catalog()[spec.name] if spec.name else None
    table = BUILDERS[entry.builder](entry) if entry else _read_table(spec, key)
    full_spec = _with_defaults(spec, entry, table)
    table.keep(full_spec.where, key)
    notes: list[str] = []
    rows = _rows(table, full_spec, key, notes)
    corpus = Corpus(
        name or spec.title,
        rows,
        columns=table.cells.drop(columns=_FILE_SPLIT_COLUMN, errors="ignore").reset_index(drop=True),
        labels={},
        source=_source(spec, entry, rows),
        file=None if entry else table.name,
        id_column=full_spec.id,
        text_column=full_spec.text,
        language=full_spec.language,
        suite=bool(entry and entry.suite),
        credit=f"{entry.credit} Licence: {entry.licence}." if entry else "",
        dropped=table.dropped,
    )
    label_sets = {}
    for title, rule in full_spec.labels.items():
        if rule is not None:
            labels = load_label_set(title, rule, table, corpus, f"{key}.labels.{title}", notes)
            on_request = entry is not None and title not in spec.labels and entry.is_on_request(title)
            label_sets[title] = replace(labels, on_request=on_request)
    stratified = replace(corpus, labels=_stratifying_labels(label_sets, full_spec, table))
    rows["split"] = _split(stratified, table, full_spec, key, notes)
    removed = {title for title, rule in spec.labels.items() if rule is None}
    kept = {title: labels for title, labels in label_sets.items() if title not in removed}
    return replace(corpus, labels=kept, notes=tuple(notes))


def _rows(table: Table, spec: CorpusSpec, key: str, notes: list[str]) -> pd.DataFrame:
    """The id, text, key and group of each row. Rows without a text are dropped from the table."""
    texts = _texts(table, spec, key)
    rows = pd.DataFrame({"id": _ids(table, texts, spec, key, notes), "text": texts})
    rows["key"] = map_distinct(texts, text_key)
    rows["group"] = rows["id"]
    if spec.group:
        groups = map_distinct(table.column(spec.group, f"{key}.group"), tidy)
        rows["group"] = groups.where(groups != "", "(row) " + rows["id"])
    return rows.reset_index(drop=True)


def _source(spec: CorpusSpec, entry: Entry | None, rows: pd.DataFrame) -> str:
    """What identifies the corpus: its name in the catalog, or else a hash of its texts.

    So a moved copy of a user's file is the same corpus, and another sheet of it is not.
    """
    if entry:
        return "hatecheck suites" if entry.suite else str(spec.name)
    return "texts:" + short_hash("".join(rows["key"].sort_values().tolist()))


def _stratifying_labels(labels: dict[str, LabelSet], spec: CorpusSpec, table: Table) -> dict[str, LabelSet]:
    """The label sets of which the first stratifies the split.

    A user's raw column `label` takes their place, so that mapping it anew does not move the split.
    """
    rules = [rule for rule in spec.labels.values() if rule and not rule.path and rule.threshold is None]
    if not spec.name and any(fold(rule.column) == "label" for rule in rules):
        values = map_distinct(table.column("label", ""), fold).reset_index(drop=True)
        return {"label": LabelSet("label", values, ())}
    return labels


def _read_table(spec: CorpusSpec, key: str) -> Table:
    """The corpus's files as one table."""
    columns = {"text": spec.text or "text", "id": spec.id, "group": spec.group, "split": spec.split}
    wanted = {column: f"{key}.{setting}" for setting, column in columns.items() if column}
    parts = _read_parts(spec, wanted, key)
    tables = [table for _, table in parts]
    label_columns = {title: rule.column for title, rule in spec.labels.items() if rule and not rule.path}
    if "original" not in spec.labels and any("label" in table for table in tables):
        label_columns["original"] = "label"
    wanted |= {column: f"{key}.labels.{title}.column" for title, column in label_columns.items()}
    dropped = Counter[str]()
    for split, table in parts:
        table.require(wanted)
        if split is not None and not spec.split:
            table.cells[_FILE_SPLIT_COLUMN] = split
        dropped += Counter(table.dropped)
    cells = pd.concat([table.cells for table in tables]).fillna("")
    return Table(" + ".join(table.name for table in tables), cells, dict(dropped))


def _read_parts(spec: CorpusSpec, wanted: Wanted, key: str) -> Parts:
    """The tables of the corpus's one source: the Hub, a Python object, or files and folders."""
    if spec.hub:
        return read_hub(spec, key)
    if spec.data:
        return given_tables(spec.data, key)
    parts: Parts = []
    for split, path in spec.files:
        if path.is_dir():
            parts += [(split or saved_split, table) for saved_split, table in read_saved(path, key)]
        else:
            parts.append((split, read_table(path, wanted, spec, key)))
    return parts


def _with_defaults(spec: CorpusSpec, entry: Entry | None, table: Table) -> CorpusSpec:
    """The user's keys over the catalog's, with a column `label` as the first label set, `original`."""
    base = validate(CorpusSpec, {"name": spec.name, **entry.spec}) if entry else spec
    labels = dict(base.labels) if entry else {}
    label_column_used = any(
        rule and not rule.path and fold(rule.column) == "label" for rule in base.labels.values()
    )
    if "label" in table and not label_column_used and "original" not in base.labels:
        labels = {"original": LabelSpec(), **labels}
    # A catalog's label set that the user removes is still read, as it may stratify the split.
    labels |= {title: rule for title, rule in spec.labels.items() if rule is not None}
    changed = spec.model_dump(exclude_defaults=True, exclude={"labels", "where", "path"})
    return base.model_copy(update={**changed, "labels": labels, "where": base.where | spec.where})


def _texts(table: Table, spec: CorpusSpec, key: str) -> pd.Series:
    """The column of texts, after dropping from the table the rows in which it is blank."""
    column = spec.text or "text"
    visible = table.column(column, f"{key}.text").str.replace(INVISIBLE.pattern, "", regex=True)
    table.drop(visible.str.strip() == "", "blank text")
    texts = table.column(column, f"{key}.text")
    if texts.empty:
        raise UserError(f"{table.name} has no row with a text in column '{column}'. Check {key}.text")
    too_long = texts.str.len() > MAX_TEXT_CHARACTERS
    if too_long.any():
        raise UserError(
            f"{place(texts, too_long)}: the text is over the limit of {MAX_TEXT_CHARACTERS:,} characters."
        )
    return texts


def _ids(table: Table, texts: pd.Series, spec: CorpusSpec, key: str, notes: list[str]) -> pd.Series:
    """The named column of ids; else the column `id` if it is unique; else hashes of the texts."""
    if spec.id:
        advice = f"Name a unique column in {key}.id, or use hashes of the texts with {key}.id=null"
        return unique_ids(table.column(spec.id, f"{key}.id"), advice)
    if "id" in table:
        try:
            return unique_ids(table.column("id", f"{key}.id"), "")
        except UserError as fault:
            notes.append(f"{fault}So the ids are hashes of the texts; {key}.id=NAME names another column.")
    hashes = map_distinct(texts, lambda text: short_hash(text.strip()))
    occurrences = hashes.groupby(hashes.to_numpy()).cumcount() + 1
    return hashes + "-" + occurrences.astype("str")


def _split(corpus: Corpus, table: Table, spec: CorpusSpec, key: str, notes: list[str]) -> pd.Series:
    """The corpus's own split; where that has no test rows, they are drawn from its training rows."""
    split = pd.Series("train", index=corpus.rows.index)
    if spec.split or _FILE_SPLIT_COLUMN in table:
        split = _split_names(table.column(spec.split or _FILE_SPLIT_COLUMN, f"{key}.split"), key)
    elif "split" in table:
        notes.append(f"The column 'split' is not used. To split by it, set {key}.split=split")
    is_train = (split == "train").to_numpy()
    if is_train.any() and not (split == "test").any():
        seed = f"test:{spec.split_seed}"
        if corpus.suite:
            held_out = hold_out_templates(corpus.column("templ_id")[is_train], spec.test_share, seed)
        else:
            held_out = hold_out(corpus.take(is_train), spec.test_share, seed)
        split[split.index[is_train][held_out]] = "test"
    return split


def _split_names(cells: pd.Series, key: str) -> pd.Series:
    """A column's cells as train, validation or test. Any other value is an error."""
    split = map_distinct(cells, lambda value: _SPLIT_SPELLINGS.get(fold(value)))
    unknown = split.isna()
    if unknown.any():
        raise UserError(
            f"{place(cells, unknown)}: a split is train, validation or test, not "
            f"{listing(repr(value) for value in cells[unknown].unique())}. "
            f"Correct it, or choose rows with {key}.where"
        )
    return split.reset_index(drop=True)
