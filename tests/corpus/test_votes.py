"""Label sets that rest on votes."""

import numpy as np
import pandas as pd
import pytest

import labelprobe
from labelprobe import UserError
from labelprobe.config.schema import validate
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.metrics.results import Results

WIDE = pd.DataFrame(
    {
        "id": ["t1", "t2", "t3", "t4"],
        "text": ["first text", "second text", "third text", "fourth text"],
        "ann": ["1", "0", "1", ""],
        "bo": ["1", "0", "0", ""],
        "cy": ["0", "0", "", ""],
    }
)
PEOPLE = ["ann", "bo", "cy"]
LONG = WIDE.melt(["id", "text"], var_name="who", value_name="answer")
VOTES = [
    [["ann", "positive"], ["bo", "positive"], ["cy", "negative"]],
    [["ann", "negative"], ["bo", "negative"], ["cy", "negative"]],
    [["ann", "positive"], ["bo", "negative"]],
    [],
]


def load(frame, rule, **keys):
    frame.to_csv("c.csv", index=False)
    return load_corpus(validate(CorpusSpec, {"path": "c.csv", "labels": {"l": rule}, **keys}))


def side(frame, **rule):
    frame.to_csv("side.csv", index=False)
    return load(WIDE[["id", "text"]], {"path": "side.csv", **rule})


def labels_of(corpus):
    return corpus.labels["l"].values.to_numpy(object, na_value=None).tolist()


IN_CELLS = WIDE.assign(answers=WIDE[PEOPLE].agg(",".join, axis=1), who="ann,bo,cy")
LAYOUTS = {
    "rows": lambda: load(LONG, {"column": "answer"}, annotator="who"),
    "rows by text": lambda: load(LONG.drop(columns="id"), {"column": "answer"}, annotator="who"),
    "rows with their own ids": lambda: load(LONG.assign(id=range(12)), {"column": "answer"}, annotator="who"),
    "rows with the text once": lambda: load(
        LONG.assign(text=LONG["text"].mask(LONG["who"] != "bo")), {"column": "answer"}, annotator="who"
    ),
    "columns": lambda: load(WIDE, {"column": PEOPLE}),
    "a pattern": lambda: load(WIDE, {"column": ["a*", "?o", "cy"]}),
    "cells": lambda: load(IN_CELLS, {"column": "answers", "annotator": "who"}),
    "rows of another file": lambda: side(LONG.drop(columns="text"), column="answer", annotator="who"),
    "rows of another file, by text": lambda: side(LONG.drop(columns="id"), column="answer", annotator="who"),
    "columns of another file": lambda: side(WIDE[2::-1], column=PEOPLE),
    "cells of another file": lambda: side(IN_CELLS, column="answers", annotator="who", votes=True),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_votes_and_a_tie_has_no_label(layout):
    corpus = LAYOUTS[layout]()
    assert corpus.rows["text"].tolist() == WIDE["text"].tolist()
    assert corpus.labels["l"].votes.tolist() == VOTES
    assert (labels_of(corpus), corpus.warnings) == (["positive", "negative", None, None], ())
    np.testing.assert_allclose(corpus.labels["l"].shares()[:, 1], [2 / 3, 0, 0.5, np.nan])


def test_where_takes_some_of_the_votes():
    expected = ["negative", "negative", None, None]
    assert labels_of(load(LONG, {"column": "answer", "where": {"who": "cy"}}, annotator="who")) == expected
    assert (
        labels_of(load(IN_CELLS, {"column": "answers", "annotator": "who", "where": {"who": "cy"}}))
        == expected
    )
    assert labels_of(side(LONG, column="answer", annotator="who", where={"who": "cy"})) == expected
    with pytest.raises(UserError, match="no row with 'di'"):
        load(LONG, {"column": "answer", "where": {"who": "di"}}, annotator="who")


def test_a_repeated_vote_counts_once_and_a_contradiction_not_at_all():
    again = pd.DataFrame(
        [["t3", "third text", "Ann ", "1"], ["t1", "first text", "bo", "0"]], columns=LONG.columns
    )
    corpus = load(pd.concat([LONG, again]), {"column": "answer"}, annotator="who")
    assert labels_of(corpus) == [None, "negative", None, None]
    assert "count once" in corpus.notes[0]
    assert "neither counts" in corpus.warnings[0]


def test_rows_of_votes_that_are_read_as_texts_get_a_warning():
    corpus = load(LONG.rename(columns={"who": "annotator"}), {"column": "answer"})
    assert "corpus.annotator=annotator" in corpus.warnings[0]
    with pytest.raises(UserError, match=r"corpus\.annotator=COLUMN"):
        load(LONG, {"column": "answer"}, id="id")


def test_a_label_that_is_repeated_on_each_row_is_no_vote():
    rows = [(f"text {number}", who, number % 2) for number in range(30) for who in PEOPLE]
    frame = pd.DataFrame(rows, columns=["text", "who", "gold"])
    assert "votes=false" in load(frame, {"column": "gold"}, annotator="who").warnings[0]
    corpus = load(frame, {"column": "gold", "votes": False}, annotator="who")
    assert (corpus.labels["l"].votes, labels_of(corpus)[:2], corpus.warnings) == (
        None,
        ["negative", "positive"],
        (),
    )


@pytest.mark.parametrize(
    ("frame", "rule", "keys", "cause"),
    [
        (LONG.assign(id="t1"), {}, {"id": "id"}, "row 3 has another text"),
        (LONG.assign(who=LONG["who"].replace("bo", "")), {}, {}, "does not say whose"),
        (LONG, {}, {"group": "who"}, "one value for each text"),
        (LONG, {"votes": False}, {}, "one value for each text"),
        (
            IN_CELLS.assign(who="ann,bo"),
            {"column": "answers", "annotator": "who"},
            {"annotator": None},
            "3 votes",
        ),
        (
            IN_CELLS,
            {"column": "answers", "votes": True, "aggregate": "dawid-skene"},
            {"annotator": None},
            "who cast",
        ),
        (WIDE, {"column": "ann", "aggregate": "dawid-skene"}, {"annotator": None}, "needs votes"),
        (WIDE, {"column": "rater_*"}, {"annotator": None}, r"no column 'rater_\*'"),
    ],
)
def test_votes_that_can_not_be_read(frame, rule, keys, cause):
    with pytest.raises(UserError, match=cause):
        load(frame, {"column": "answer", **rule}, **{"annotator": "who", **keys})


def test_a_column_of_the_votes_is_no_slice_of_the_texts():
    with pytest.raises(UserError, match=r"where\.who=VALUE"):
        load(LONG, {"column": "answer"}, annotator="who").column("who")


def test_dawid_skene_outweighs_people_who_guess():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=400)
    skills = {"a": 0.95, "b": 0.95, "c": 0.5, "d": 0.5, "e": 0.5}
    votes = {name: np.where(rng.random(400) < skill, truth, 1 - truth) for name, skill in skills.items()}
    frame = pd.DataFrame({"text": [f"text {row}" for row in range(400)], **votes})
    majority, modelled = (
        np.mean(load(frame, {"column": list(skills), "aggregate": way}).labels["l"].codes() == truth)
        for way in ("majority", "dawid-skene")
    )
    assert majority < 0.9 < 0.93 < modelled


def test_votes_are_stored_with_the_run_and_a_changed_one_is_noticed():
    corpus = {"path": "c.csv", "labels": {"l": {"column": PEOPLE}}}
    WIDE.to_csv("c.csv", index=False)
    run = labelprobe.compare(corpus=corpus, out="run")
    assert Results.of(run).corpora["c"].labels["l"].votes.tolist() == VOTES
    WIDE.assign(cy=["1", "0", "", ""]).to_csv("c.csv", index=False)  # No majority changes.
    with pytest.raises(UserError, match="votes of the labels l of c changed"):
        labelprobe.compare(corpus=corpus, out="run")


def test_probabilities_come_from_a_column_or_from_a_judges_run():
    frame = WIDE.assign(chance=[0.9, 0.2, 0.5, None], stars=[5, 1, 3, 2])
    for rule in ({"column": "chance", "threshold": 0.5}, {"column": "ann", "score": "chance"}):
        np.testing.assert_allclose(load(frame, rule).labels["l"].shares()[:, 1], [0.9, 0.2, 0.5, np.nan])
    assert not load(frame, {"column": "stars", "threshold": 3}).labels["l"].is_soft
    run = labelprobe.evaluate(corpus="c.csv", judge=lambda texts: [len(text) / 20 for text in texts])
    labels = load(frame, {"path": run.path}).labels["l"]
    np.testing.assert_allclose(labels.shares()[:, 1], [0.5, 0.55, 0.5, 0.55])
    assert labels.model_labelled


def test_votes_in_one_cell_are_not_merged_into_classes_unnoticed():
    frame = WIDE.assign(all=["1,1,0", "0,0,1", "0,0,0", "1,0,1"])
    corpus = load(frame, {"column": "all"})
    assert len(set(labels_of(corpus))) == 3
    assert "corpus.labels.l.votes=true" in corpus.warnings[0]
    for keys in ({"positive": 1}, {"positive": 1, "negative": 0}):
        with pytest.raises(UserError, match=r"corpus\.labels\.l\.votes=true"):
            load(frame, {"column": "all", **keys})
    followed = load(frame, {"column": "all", "votes": True})
    assert (labels_of(followed), followed.warnings) == (["positive", "negative", "negative", "positive"], ())
    assert not load(WIDE.assign(all=["a,b", "b,a", "a", "b"]), {"column": "all"}).warnings


def test_prodigys_annotators_are_noticed():
    frame = LONG.drop(columns="id").rename(columns={"who": "_annotator_id"})
    assert "corpus.annotator=_annotator_id" in load(frame, {"column": "answer"}).warnings[0]
