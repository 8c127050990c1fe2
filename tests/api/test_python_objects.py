"""DataFrames, data sets, functions and models, wherever a corpus or a judge goes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from every_command import figures
from planted import FAST, planted_rows, write_csv
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import labelprobe
from labelprobe import Run, UserError
from labelprobe.cli import main

FRAME = pd.DataFrame(planted_rows(60))


def walrus(texts):
    return [0.9 if "walrus" in text else 0.1 for text in texts]


class Walrus(labelprobe.Judge):
    def predict_proba(self, texts):
        return [[1 - p, p] for p in walrus(texts)]


class Backwards(Walrus):
    classes = ("yes", "no")

    def predict_proba(self, texts):
        return np.array(super().predict_proba(texts))[:, ::-1]


def fitted(column):
    return make_pipeline(CountVectorizer(), LogisticRegression(C=100)).fit(FRAME["text"], column)


def test_a_frame_and_a_dataset_give_the_figures_of_their_file():
    from datasets import Dataset

    odd = (
        FRAME.astype({"label": "Int64", "animal": "category"})
        .set_index("id")
        .rename(columns={"text": "Text "})
    )
    odd.loc[odd.index[0], "label"] = pd.NA
    odd.to_csv("data.csv")
    keys = {"judge": walrus, "by": "animal"}
    expected = labelprobe.evaluate(corpus="data.csv", **keys)
    for corpus in (
        odd,
        Dataset.from_pandas(odd),
        {"data": odd.rename(columns={"Text ": "body"}), "text": "body"},
    ):
        run = labelprobe.evaluate(corpus=corpus, **keys)
        assert figures(run) == figures(expected)
        assert run.rows["id"].tolist() == FRAME["id"].tolist()
    assert expected.metrics.query("metric == 'accuracy'")["n"].max() == 59


def test_a_dataset_dict_keeps_its_splits_and_a_run_is_a_judge():
    from datasets import Dataset, DatasetDict

    splits = DatasetDict(train=Dataset.from_pandas(FRAME[:45]), test=Dataset.from_pandas(FRAME[45:]))
    run = labelprobe.train(model="svm", train=splits)
    assert run.rows["id"].tolist() == FRAME["id"][45:].tolist()
    scored = labelprobe.evaluate(corpus=FRAME, judge=run, rows="all")
    assert (scored.value("macro_f1"), scored.value("trained_on")) == (run.value("macro_f1"), 45)


def test_two_frames_in_one_call_are_two_corpora():
    other = pd.DataFrame(planted_rows(30, 1))
    run = labelprobe.train(model="majority", train=FRAME, test=[other, FRAME], rows="all")
    assert run.rows["corpus"].value_counts().to_dict() == {"train": 60, "test": 30}


def test_data_is_hashed_so_the_same_resumes_and_other_data_does_not():
    first = labelprobe.audit(corpus=FRAME)
    changed = FRAME.assign(label=FRAME["wide"])
    assert labelprobe.audit(corpus=FRAME.copy()).path == first.path != labelprobe.audit(corpus=changed).path
    with pytest.raises(UserError, match="holds a different run"):
        labelprobe.audit(corpus=changed, out=first)
    with pytest.raises(UserError, match=r"stands for a Python object \(data: DataFrame of 60 rows"):
        labelprobe.audit(first.path / "config.yaml")


def test_a_list_is_texts_only_under_corpus_and_only_in_python(capsys):
    for texts in (["a walrus", "a heron"], pd.Series(["a walrus", "a heron"], index=[7, 3])):
        assert labelprobe.evaluate(corpus=texts, judge=walrus).verdicts["label"].tolist() == [
            "positive",
            "negative",
        ]
    write_csv("a.csv", planted_rows(9))
    with pytest.raises(UserError, match="names a file or a corpus"):
        labelprobe.audit(corpus=["a.csv", "sample"])
    with pytest.raises(UserError, match="item 1 is not a text"):
        labelprobe.audit(corpus=["a walrus", None])
    assert main(["audit", "corpus=[one text,another]"]) == 2


def test_every_form_of_judge_gives_the_same_verdicts():
    judges = {
        "function": walrus,
        "array": lambda texts: np.array(walrus(texts), dtype=np.float32)[:, None],
        "mappings": lambda texts: [{"Positive": p, "negative": 1 - p} for p in walrus(texts)],
        "columns": lambda texts: {0: [1 - p for p in walrus(texts)], 1: walrus(texts)},
        "named": {
            "python": lambda texts: [{"hate": p, "ok": 1 - p} for p in walrus(texts)],
            "positive": "hate",
        },
        "by lookup": lambda texts: FRAME.set_index("text")["label"][texts],
        "instance": Walrus(),
        "subclass": Walrus,
        "backwards": Backwards(),
        "sklearn": fitted(FRAME["label"] == 1),
    }
    for name, judge in judges.items():
        run = labelprobe.evaluate(corpus=FRAME, judge=judge, limit=12)
        assert (run.value("macro_f1"), run.value("auc")) == (1, 1), name


def test_a_model_of_several_classes_keeps_their_names():
    corpus = {"data": FRAME, "labels": {"original": {"column": "animal"}}}
    run = labelprobe.evaluate(corpus=corpus, judge=fitted(FRAME["animal"]))
    assert (run.value("macro_f1"), run.value("f1", class_="otter")) == (1, 1)


def test_a_pipeline_gives_the_verdicts_of_its_model(tiny_encoder, zoo):
    from transformers import pipeline

    trained = labelprobe.train(model=tiny_encoder, train=zoo, **FAST)
    pipe = pipeline("text-classification", model=str(trained.path / "model"))
    pipe.model.train()  # As a training loop leaves it.
    scored = labelprobe.evaluate(corpus=zoo, judge=pipe)
    assert pipe.model.training
    assert scored.verdicts["id"].tolist() == trained.verdicts["id"].tolist()
    assert scored.verdicts["scores.positive"].tolist() == pytest.approx(
        trained.verdicts["scores.positive"].tolist(), abs=1e-5
    )
    long = labelprobe.evaluate(corpus=["walrus " * 99], judge=pipe)
    assert long.value("truncated") == 1
    pipe.model.config.name_or_path = "somebody/sentiment"
    with pytest.raises(UserError, match='"positive": NAME'):
        labelprobe.evaluate(corpus=zoo, judge=pipe)


def test_shift_audit_definitions_explain_and_reshape_take_objects(tiny_encoder):
    wide = {"data": FRAME, "labels": {"wide": {"column": "wide"}}}
    target = {"corpus": wide, "labels": "wide", "aligned": "original"}
    drop = labelprobe.shift(judge=walrus, source=pd.DataFrame(planted_rows(60, 1)), target=target, rows="all")
    assert drop.value("labels_effect", of="balanced_accuracy") == pytest.approx(0.25)
    assert labelprobe.audit(corpus=wide, judge=walrus).value("disputed", labels="wide") == 20
    probed = labelprobe.definitions(
        corpus="hatecheck-novel", definitions="reddit", judge=lambda texts: [1] * len(texts)
    )
    assert probed.value("false_flag_rate") == 1
    (words,) = labelprobe.explain(corpus=["the walrus walks"], judge=Walrus()).lines("attributions")
    assert words["values"] == pytest.approx([0, 0.8, 0])
    pairs = FRAME[:12].assign(new=FRAME["text"].str.replace("walrus", "heron"))
    quick = {"encoder": tiny_encoder, "bertscore": None, "entailment": None, "explained": 1}
    judges = {"judge": lambda texts: walrus(texts), "toxicity": lambda texts: [0.5] * len(texts)}
    audit = labelprobe.reshape(corpus=pairs, rewrites="new", **judges, **quick)
    assert (audit.value("conversion_rate"), audit.value("toxicity_change")) == (1, 0)


def test_an_objects_verdicts_are_never_resumed():
    answers = [0.9]
    keys = {"corpus": FRAME, "limit": 9, "judge": lambda texts: answers * len(texts)}
    first = labelprobe.evaluate(**keys)
    labelprobe.evaluate(**keys, out="run")
    answers[0] = 0.1
    second = labelprobe.evaluate(**keys)
    again = labelprobe.evaluate(**keys, out="run")
    assert [run.value("recall") for run in (first, second, again)] == [1, 0, 0]
    assert "<lambda>" in Run("run").config["judge"]["python"]


@pytest.mark.parametrize(
    ("judge", "message"),
    [
        (lambda texts: [0.5] * (len(texts) + 1), "wrong length: 3 answers for 2 texts"),
        (lambda texts: [0.5, 0.5], "wrong length: 2 answers for 60 texts"),
        (
            lambda texts: [np.nan if i == 30 else 0.5 for i, _ in enumerate(texts)],
            "returned NaN for the text",
        ),
        (lambda texts: [None] * len(texts), "returned NaN"),
        (lambda texts: [1.5] * len(texts), "1.5, which is outside 0 to 1"),
        (lambda texts: [-2] * len(texts), "-2, which is outside 0 to 1"),
        (lambda texts: ["1"] * len(texts), "which are no probabilities"),
        (lambda texts: 0.5, "a single number"),
        (lambda texts: None, "returned None"),
        (lambda texts: [[0.9, 0.9]] * len(texts), "add up to 1.8"),
        (lambda texts: [[0.2, 0.3, 0.5]] * len(texts), "names no classes"),
        (lambda texts: [{"label": "a", "score": 0.9}] * len(texts), "only the likeliest label"),
        (lambda texts: [{"a": 0.5, text: 0.5} for text in texts], "for one text, and"),
        (lambda texts: pd.Series(walrus(texts)).sort_values(), "index is out of order"),
        (FRAME, "found a table of texts"),
    ],
)
def test_a_wrong_answer_gets_an_error_that_says_so_and_leaves_no_run(judge, message):
    with pytest.raises(UserError, match=message):
        labelprobe.evaluate(corpus=FRAME, judge=judge, out="run")
    assert not Path("run").exists()


def test_the_classes_of_a_model_hold_however_it_is_handed_over(capsys):
    model = fitted(FRAME["label"].map({1: "hate", 0: "normal"}))

    class Wrapping(labelprobe.Judge):
        classes_ = model.classes_
        predict_proba = staticmethod(model.predict_proba)

    class OneKey(labelprobe.Judge):
        def predict_proba(self, texts):
            return [{"negative": 1 - p} for p in walrus(texts)]

    class PositiveFirst(labelprobe.Judge):
        classes = ("positive", "negative")
        predict_proba = staticmethod(walrus)

    for judge in (model.predict_proba, Wrapping()):
        with pytest.raises(UserError, match="has the classes hate, normal"):
            labelprobe.evaluate(corpus=FRAME, judge=judge)
    renumbered = {"python": fitted(FRAME["label"] + 1), "map": {1: 0, 2: 1}}
    for judge in ({"python": model.predict_proba, "positive": "hate"}, OneKey, PositiveFirst, renumbered):
        assert labelprobe.evaluate(corpus=FRAME, judge=judge, limit=9).value("accuracy") == 1
    assert "Warning" not in capsys.readouterr().err
    labelprobe.evaluate(corpus=FRAME, judge=lambda texts: model.predict_proba(texts), limit=9)
    assert "second column counts as positive" in capsys.readouterr().err


def test_cells_read_alike_from_every_container():
    from datasets import Dataset

    frame = FRAME[:9].assign(share=np.float32([0.7, 0.2, 0.2] * 3), meta=[{"a": [1, 2]}] * 9)
    frame.assign(text=frame["text"].str.encode("utf-8")).to_parquet("c.parquet")
    labels = {"original": {"column": "share", "threshold": 0.7}}
    tables = [
        frame,
        frame.astype({"share": "float32[pyarrow]"}),
        Dataset.from_pandas(frame),
        pd.read_parquet("c.parquet"),
    ]
    for source in [{"path": "c.parquet"}, *({"data": table} for table in tables)]:
        run = labelprobe.evaluate(corpus=source | {"labels": labels}, judge=walrus, by="wide")
        assert (run.value("accuracy", slice={"wide": 1}), run.rows["text"].tolist()) == (
            1,
            frame["text"].tolist(),
        )


def test_a_run_that_was_replaced_gives_no_figure_of_the_new_one():
    first, second = (
        labelprobe.evaluate(corpus=FRAME, judge=lambda t, p=p: [p] * len(t), out="run") for p in (0, 1)
    )
    assert second.value("recall") == Run("run").value("recall") == 1
    for read in (
        lambda: first.value("recall"),
        lambda: labelprobe.evaluate(corpus=FRAME, judge={"saved": first}),
    ):
        with pytest.raises(UserError, match="Another run has replaced this one"):
            read()
