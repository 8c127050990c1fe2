"""What each public corpus needs before it is an ordinary table: joins, and mending its known faults."""

import re
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from labelprobe.corpus.catalog import DATA, Entry, catalog, fetch
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.readers.table import Table
from labelprobe.corpus.spec import FileOptions

CRITERIA = ["target_type", "dominance", "explicit_ref", "incites", "group_insult", "in_group"]


def _read(entry: Entry, file: str, column: str) -> Table:
    """One of an entry's files, which must have the column."""
    return read_table(
        fetch(entry.files[file]), {column: "the catalog"}, FileOptions(quotes=True), "the catalog"
    )


def _look_up(cells: pd.DataFrame, other: pd.DataFrame, on: str, column: str) -> pd.Series:
    """For each row of `cells`, `column` in the first row of `other` that agrees in `on`, or blank."""
    values = pd.Series(other[column].array, index=other[on].str.strip())
    first_values = values[~values.index.duplicated()]
    return cells[on].str.strip().map(first_values).fillna("")


def plain(entry: Entry) -> Table:
    """A corpus that is one file and needs no mending."""
    return _read(entry, "rows", entry.spec["text"])


def embedded(entry: Entry) -> Table:
    """One of the model-written samples inside the package."""
    return read_table(DATA / str(entry.embedded), {"text": "the catalog"}, FileOptions(), "the catalog")


def olid(entry: Entry) -> Table:
    """OLID's training and test tweets, with the test labels and AbuseEval's labels joined on."""
    train = _read(entry, "train", "tweet").cells.assign(split="train")
    test = _read(entry, "test", "tweet").cells.assign(split="test")
    gold = pd.read_csv(fetch(entry.files["test_labels"]), names=["id", "subtask_a"], dtype=str)
    test["subtask_a"] = _look_up(test, gold, "id", "subtask_a")
    cells = pd.concat([train, test]).fillna("")
    cells[["subtask_b", "subtask_c"]] = cells[["subtask_b", "subtask_c"]].replace("NULL", "")
    abuse = pd.concat(_read(entry, f"abuseval_{part}", "abuse").cells for part in ("train", "test"))
    return Table("olid", cells.assign(abuse=_look_up(cells, abuse, "id", "abuse")))


def davidson(entry: Entry) -> Table:
    """Davidson et al.'s tweets, whose unnamed first column holds the ids."""
    table = plain(entry)
    table.cells = table.cells.rename(columns={"(column 1)": "id"})
    return table


def hebrew_twitter(entry: Entry) -> Table:
    """The Hebrew tweets, without those that have no label."""
    table = plain(entry)
    table.drop(table.cells["label"].str.strip() == "", "blank label")
    return table


def hatecheck(entry: Entry) -> Table:
    """HateCheck's cases, with a column for each annotator's votes."""
    table = plain(entry)
    votes = _read(entry, "annotations", "case_id").cells
    for column in votes.filter(regex=r"^label_\d+$"):
        table.cells[column] = _look_up(table.cells, votes, "case_id", column)
    return table


def extended_hatecheck(entry: Entry) -> Table:
    """The extended suite, with its criteria stripped of spaces and a blank `in_group` read as no."""
    table = plain(entry)
    table.cells[CRITERIA] = table.cells[CRITERIA].apply(lambda column: column.str.strip())
    table.cells["in_group"] = table.cells["in_group"].replace("", "no")
    return table


def hatecheck_criteria(entry: Entry) -> Table:
    """HateCheck's own cases, with the criteria of the extended suite, which lacks the spelling cases."""
    extended = extended_hatecheck(entry).cells
    table = _read(entry, "cases", "test_case")
    cells = table.cells
    for column in CRITERIA:
        cells[column] = _look_up(cells, extended, "test_case", column)
    spelling = cells["functionality"].str.startswith("spell_")
    cells.loc[spelling, "target_type"] = _look_up(cells, extended, "target_ident", "target_type")[spelling]
    cells.loc[spelling, "dominance"] = "no"
    return table


def hatecheck_novel(entry: Entry) -> Table:
    """The new cases inside the package, which are a control for contamination.

    Every case is a test row: a control that a model was trained on would control for nothing.
    """
    table = read_table(DATA / "novel.csv", {"test_case": "the catalog"}, FileOptions(), "the catalog")
    table.cells["split"] = "test"
    return table


def latent_hatred(entry: Entry) -> Table:
    """The Latent Hatred tweets, with the class of implicit hate as `topic` where there is one."""
    table = plain(entry)
    topics = _read(entry, "topics", "post").cells
    table.cells["topic"] = _look_up(table.cells, topics, "post", "implicit_class")
    return table


def annotation_paradigms(entry: Entry) -> Table:
    """The tweets with every annotator's vote, and each group's share of votes for hateful."""
    table = plain(entry)
    for group in ("g1", "g2", "g3"):
        votes = _read(entry, group, "id").cells
        names = {column: group + "_" + re.sub(r"\D", "", column) for column in votes.filter(regex="^label_")}
        for column, name in names.items():
            table.cells[name] = _look_up(table.cells, votes, "id", column)
        share = (table.cells[list(names.values())] == "Hateful").mean(axis=1)
        table.cells[f"{group}_share"] = share.astype("str")
    return table


def detox_ratings(entry: Entry) -> Table:
    """A row for each distinct rewrite of a text, with the majority of its ratings. A tie has no label."""
    ratings = pd.concat(_read(entry, system, "content_score").cells for system in entry.files)
    ratings = ratings.rename(columns={"neutral_sentence": "rewrite"})
    pair = ["toxic_sentence", "rewrite"]
    scores_by_pair = ratings["content_score"].astype(float).groupby([ratings[name].array for name in pair])
    share = scores_by_pair.transform("mean")
    ratings["ratings"] = scores_by_pair.transform("size").astype("str")
    ratings["meaning"] = pd.Series("", ratings.index).mask(share > 0.5, "kept").mask(share < 0.5, "lost")
    return Table("detox-ratings", ratings.drop_duplicates(pair)[[*pair, "ratings", "meaning"]])


def _by_split(entry: Entry, column: str) -> Table:
    """An entry's files that are named after splits, with the columns `split` and `row`, such as test-1."""
    tables = []
    for split in ("train", "validation", "test"):
        if split in entry.files:
            table = _read(entry, split, column)
            numbers = range(1, len(table.cells) + 1)
            table.cells = table.cells.assign(split=split, row=[f"{split}-{number}" for number in numbers])
            tables.append(table)
    return Table(entry.builder, Table.joined(tables).cells)


def kern(entry: Entry) -> Table:
    """A row for each person and tweet. The files' `id` is the person's, and NA is a vote not cast."""
    table = _by_split(entry, "tweet_hashed")
    cells = table.cells.rename(columns={"id": "annotator", "tweet.id": "id", "tweet_hashed": "text"})
    votes = {"hate": cells["hate.speech"], "offensive": cells["offensive.language"]}
    table.cells = (
        cells[["id", "text", "split", "annotator", "version"]]
        .assign(**votes)
        .replace({name: {"NA": ""} for name in votes})
    )
    return table


def md_agreement(entry: Entry) -> Table:
    """The tweets with their five votes and who cast them. The files' ids start again in each split."""
    table = _by_split(entry, "text")
    cells = table.cells.assign(id=table.cells["split"] + "-" + table.cells["id"])
    cells = cells.rename(columns={"other_info.domain": "domain"})
    table.cells = cells[["id", "text", "split", "domain", "annotations", "annotators"]]
    return table


def textclass(entry: Entry) -> Table:
    """The texts with people's labels and, on the test rows, each model's. The files line up by row."""
    table = _by_split(entry, "text")
    cells = table.cells.rename(columns={"row": "id"})[["id", "text", "split"]]
    labels = [_read(entry, f"{split}_labels", "toxic").cells["toxic"] for split in cells["split"].unique()]
    cells["toxic"] = pd.concat(labels).array
    is_test = (cells["split"] == "test").to_numpy()
    for model in entry.spec["labels"]:
        if model in entry.files:
            cells[model] = ""
            cells.loc[is_test, model] = _read(entry, model, "annotation").cells["annotation"].array
    table.cells = cells
    return table


def toxic_chat(entry: Entry) -> Table:
    """The prompts with the model's label under each policy. A reply that was not parsed gives none."""
    tables = {policy: _read(entry, policy, "user_input").cells for policy in entry.files}
    first = next(iter(tables.values()))
    cells = first[["conv_id", "user_input", "toxicity", "human_annotation"]].copy()
    for policy, replies in tables.items():
        replies["label"] = replies["predicted_label"].where(replies["parsed_successfully"] == "true", "")
        cells[policy] = _look_up(cells, replies, "conv_id", "label")
    return Table("toxic-chat", cells)


def toxic_spans(entry: Entry) -> Table:
    """The comments with the offsets of the characters that people marked."""
    table = _by_split(entry, "spans")
    table.cells = table.cells.rename(columns={"row": "id"})
    return table


BUILDERS: dict[str, Callable[[Entry], Table]] = {
    builder.__name__: builder
    for builder in (
        plain, embedded, olid, davidson, hebrew_twitter, hatecheck, extended_hatecheck, hatecheck_criteria,
        hatecheck_novel, latent_hatred, annotation_paradigms, detox_ratings, kern,
        md_agreement, textclass, toxic_chat, toxic_spans,
    )
}  # fmt: skip


def catalog_table(name: str) -> Table:
    """The table of a corpus of the catalog, which goes by that corpus's name."""
    entry = catalog()[name]
    return replace(BUILDERS[entry.builder](entry), name=name)
