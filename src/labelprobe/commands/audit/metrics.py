"""What is in a corpus, and what is wrong with it."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
import pandas as pd
import regex

from labelprobe.commands.audit.duplicates import near_clusters
from labelprobe.corpus.cleaning import HANDLE, URL
from labelprobe.corpus.types import POSITIVE, Corpus, LabelSet
from labelprobe.metrics.label_runs import runs_of, suspect_runs
from labelprobe.metrics.marks import find_marks, first_of_each, lopsided_marks
from labelprobe.metrics.records import Records
from labelprobe.stats.bootstrap import Codes
from labelprobe.stats.intervals import share

SPLITS = ("train", "validation", "test")
_SCRIPTS = ("Latin", "Hebrew", "Arabic", "Cyrillic", "Greek", "Han", "Devanagari")


def add_audit(records: Records, corpora: Sequence[Corpus]) -> None:
    clusters = _clusters(corpora)
    for corpus in corpora:
        here = records.under(corpus=corpus.name)
        _add_sizes(here, corpus)
        _add_duplicates(here, corpus, clusters[corpus.name])
        marks = find_marks(corpus.rows["text"]) if corpus.labels else {}
        for labels in corpus.labels.values():
            under = here.under(labels=labels.name)
            _add_classes(under, corpus, labels)
            _add_longest_run(under, corpus, labels)
            _add_marks(under, corpus, labels, marks)
    for one, other in permutations(corpora, 2):
        pair = records.under(corpus=one.name, against=other.name)
        pair.add("overlap", int(one.rows["key"].isin(other.rows["key"]).sum()), len(one))
        pair.add("near_overlap", int(np.isin(clusters[one.name], clusters[other.name]).sum()), len(one))


def _clusters(corpora: Sequence[Corpus]) -> dict[str, Codes]:
    """Each row's cluster of near duplicates, numbered across all the corpora."""
    distinct = pd.concat(corpus.rows[["key", "text"]] for corpus in corpora).drop_duplicates("key")
    numbers, index = near_clusters(distinct["text"].tolist()), pd.Index(distinct["key"])
    return {corpus.name: numbers[index.get_indexer(corpus.rows["key"])] for corpus in corpora}


def _add_sizes(records: Records, corpus: Corpus) -> None:
    count, texts = len(corpus), corpus.rows["text"].tolist()
    records.add("rows", count, count)
    records.add("groups", corpus.rows["group"].nunique(), count)
    for split in SPLITS:
        records.add("split_rows", int((corpus.rows["split"] == split).sum()), count, slice={"split": split})
    for reason, dropped in corpus.dropped.items():
        records.add("dropped", dropped, class_=reason)
    for unit, lengths in (
        ("characters", list(map(len, texts))),
        ("words", [len(text.split()) for text in texts]),
    ):
        for name, value in zip(
            ("min", "median", "p95", "max"), np.quantile(lengths, [0, 0.5, 0.95, 1]), strict=True
        ):
            records.add(f"{name}_length", value, count, of=unit)
    for script, rows in pd.Series(map(_script, texts)).value_counts().items():
        records.add("script_share", rows / count, count, class_=script)


_LETTERS = regex.compile("|".join(rf"(?P<{name}>\p{{{name}}}+)" for name in _SCRIPTS) + r"|(?P<other>\p{L})")


def _script(text: str) -> str:
    """The script of most of the text's letters, handles and addresses aside."""
    text = HANDLE.sub("", URL.sub("", text))
    if text.isascii():
        return "Latin" if text.lower() != text.upper() else "no letters"
    letters: dict[str, int] = {}
    for match in _LETTERS.finditer(text):
        letters[match.lastgroup] = letters.get(match.lastgroup, 0) + len(match[0])
    return max(letters, key=lambda name: letters[name], default="no letters")


def _add_duplicates(records: Records, corpus: Corpus, clusters: Codes) -> None:
    """Each count of duplicates is of rows beyond the first, and includes the stricter kinds."""
    rows = corpus.rows.assign(cluster=clusters)
    records.add("duplicates", int(rows["text"].str.strip().duplicated().sum()), len(rows))
    records.add("cleaned_duplicates", int(rows["key"].duplicated().sum()), len(rows))
    records.add("near_duplicates", int(rows["cluster"].duplicated().sum()), len(rows))
    train = rows[rows["split"] == "train"]
    for split in SPLITS[1:]:
        if len(held := rows[rows["split"] == split]):
            for metric, column in (
                ("split_overlap", "key"),
                ("near_split_overlap", "cluster"),
                ("group_overlap", "group"),
            ):
                records.add(
                    metric, int(held[column].isin(train[column]).sum()), len(held), slice={"split": split}
                )


def conflicts(corpus: Corpus, labels: LabelSet) -> pd.DataFrame:
    """The rows whose text stands again under another class."""
    rows = corpus.rows.assign(label=labels.values)[labels.covered]
    rows = rows[rows["key"].duplicated(keep=False)]
    return rows[rows.groupby("key")["label"].transform("nunique") > 1]


def _add_classes(records: Records, corpus: Corpus, labels: LabelSet) -> None:
    codes, groups = labels.codes()[labels.covered], corpus.units[labels.covered]
    records.add("labelled", len(codes), len(corpus))
    if labels.binary:
        records.add("positives", int((labels.values == POSITIVE).sum()), len(codes))
    for code, name in enumerate(labels.classes):
        records.add("class_share", share(codes == code, groups), class_=name)
    records.add("conflicts", conflicts(corpus, labels)["key"].nunique(), len(codes))


def _add_longest_run(records: Records, corpus: Corpus, labels: LabelSet) -> None:
    positions = np.flatnonzero(labels.covered)
    codes, count = labels.codes()[positions], len(positions)
    if count == 0:
        return
    records.add("longest_run", int(runs_of(codes)[1].max()), count)
    suspect = suspect_runs(codes, first_of_each(corpus.rows["text"].iloc[positions], codes), corpus.suite)
    records.add("suspect_runs", len(suspect), count)
    for start, length in suspect:
        first = {"first_id": corpus.rows["id"].iloc[positions[start]], "position": str(positions[start] + 1)}
        records.add("suspect_run", length, count, class_=labels.classes[codes[start]], slice=first)


def _add_marks(records: Records, corpus: Corpus, labels: LabelSet, marks: dict[str, np.ndarray]) -> None:
    """The marks whose rate in one class most exceeds their rate in the others."""
    codes = labels.codes()
    found = lopsided_marks(marks, codes, labels.classes, first_of_each(corpus.rows["text"], codes))
    suspect = [each for each in found if each.gives_away]
    records.add("suspect_marks", len(suspect), int(labels.covered.sum()))
    for each in dict.fromkeys([*found[:3], *suspect]):
        under = records.under(class_=each.class_name, slice={"mark": each.mark})
        under.add("mark_ratio", each.ratio, each.count)
        under.add("suspect_mark", int(each.gives_away), each.count)
        under.add("mark_rate", each.count / each.size, each.size)
        under.add("mark_rate_elsewhere", each.others_count / each.others, each.others)
