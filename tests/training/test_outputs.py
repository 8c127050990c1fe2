"""One model with an output for each of several label sets: its training, and its use as a judge."""

import json

import pandas as pd
import pytest
import torch
from every_command import ANIMALS, commands
from planted import FAST, card_code, planted_rows, record, value, write_csv
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import labelprobe
from labelprobe import UserError

BOTH = ["label", "wide"]
ANSWERS = {"label": "walrus", "wide": "walrus otter"}


def with_gaps(rows):
    """Two rows in three lack one label. Were a gap read as negative, most positives would be too."""
    for number, row in enumerate(rows):
        if gap := (None, "label", "wide")[number // 3 % 3]:
            row[gap] = ""
    return rows


@pytest.fixture(scope="module")
def gappy(tmp_path_factory):
    path = tmp_path_factory.mktemp("gappy") / "gappy.csv"
    return {"path": write_csv(path, with_gaps(planted_rows(300))), "labels": ANIMALS}


@pytest.fixture(scope="module")
def svm(gappy, tmp_path_factory):
    out = tmp_path_factory.mktemp("outputs") / "two"
    return labelprobe.train(model="svm", train={"corpus": gappy, "labels": BOTH}, out=out)


@pytest.fixture
def fresh():
    return {"path": write_csv("fresh.csv", planted_rows(30, 8)), "labels": ANIMALS}


@pytest.mark.parametrize("lora", [None, {"rank": 8}], ids=["whole", "lora"])
def test_each_output_learns_from_its_own_rows_and_loads_without_labelprobe(keen_encoder, gappy, lora):
    keys = FAST | {"epochs": 8, "learning_rate": 5e-3, "best_epoch_by": "cross_entropy"}
    run = labelprobe.train(model=keen_encoder, train={"corpus": gappy, "labels": BOTH}, lora=lora, **keys)
    rows = planted_rows(30, 8)
    texts = [row["text"] for row in rows]
    found = run.predict(texts)
    ours = found[[f"probability.{name}" for name in BOTH]].to_numpy()
    # A loss that took the gaps for negatives would leave the positives at two thirds.
    assert ours == pytest.approx(torch.tensor([[row[name] for name in BOTH] for row in rows]), abs=0.2)

    names = card_code(run)
    if lora:
        model, tokenizer = names["model"], names["tokenizer"]
    else:
        model = AutoModelForSequenceClassification.from_pretrained(run.path / "model")
        tokenizer = AutoTokenizer.from_pretrained(run.path / "model")
        piped = {each["label"]: each["score"] for each in names["classify"](texts[1], top_k=None)}
        assert piped == pytest.approx(dict(zip(BOTH, ours[1], strict=True)), abs=1e-5)
    assert model.config.problem_type == "multi_label_classification"
    assert list(model.config.id2label.values()) == BOTH
    with torch.no_grad():
        theirs = model(**tokenizer(texts, padding=True, return_tensors="pt")).logits.sigmoid()
    assert theirs.numpy() == pytest.approx(ours, abs=1e-5)


def test_an_output_is_scored_only_under_its_label_set_on_the_rows_that_have_it(svm):
    scored = svm.metrics.query("metric == 'macro_f1'")
    assert sorted(zip(scored["task"], scored["labels"], scored["value"], strict=True)) == [
        ("label", "label", 1),
        ("wide", "wide", 1),
    ]
    by_id = {row["id"]: row for row in with_gaps(planted_rows(300))}
    for name in BOTH:
        labelled = sum(by_id[row][name] != "" for row in svm.rows["id"])
        assert record(svm, "macro_f1", labels=name)["n"] == labelled < len(svm.rows)
        assert svm.value("macro_f1", labels=name) == 1


def test_each_corpus_may_teach_its_own_output(fresh):
    parts = []
    for seed, name in enumerate(BOTH):
        path = write_csv(f"{name}.csv", planted_rows(90, seed))
        parts.append({"corpus": {"path": path, "labels": {name: ANIMALS[name]}}, "labels": [name]})
    run = labelprobe.train(model="svm", train=parts, test=fresh, rows="all")
    assert [value(run, "accuracy", labels=name) for name in BOTH] == [1, 1]


def test_evaluate_keeps_the_outputs_apart_also_from_saved_verdicts(svm, fresh):
    live = labelprobe.evaluate(corpus=fresh, judge=svm)
    saved = labelprobe.evaluate(corpus=fresh, judge={"saved": live.path})
    for run in (live, saved):
        assert [value(run, "accuracy", labels=name) for name in BOTH] == [1, 1]
    for judge in ({"run": svm.path, "positive": "label"}, {"saved": live.path, "where": {"task": "label"}}):
        assert value(labelprobe.evaluate(corpus=fresh, judge=judge), "recall", labels="wide") == 0.5


def test_a_label_set_that_no_output_is_named_after_is_never_scored_silently(svm, fresh):
    other = {"path": fresh["path"], "labels": {"mine": {"column": "wide"}}}
    with pytest.raises(UserError, match=r"outputs label, wide.*judge\.positive=label"):
        labelprobe.evaluate(corpus=other, judge=svm)
    run = labelprobe.evaluate(corpus=other | {"labels": other["labels"] | ANIMALS}, judge=svm)
    assert "mine" not in set(run.metrics["labels"])
    assert "is scored under mine" in (run.path / "report.html").read_text()


@pytest.fixture
def keys_of(svm, scripted_server, tiny_encoder, tmp_path):
    every = commands(tmp_path, scripted_server.url, svm.path, tiny_encoder, rows=45)
    every["explain"] |= {"limit": 3}
    every["reshape"] |= {"bertscore": None, "explained": 0}

    def keys(command, judge):
        if command == "annotate":
            return every[command] | {"judges": every[command]["judges"] | {"b": judge}}
        return every[command] | {"judge": judge}

    return keys


def assert_are_of(output, judge, run):
    """A judge's verdicts on planted rows are those of this output, and so not those of the other."""
    stored = pd.DataFrame(run.lines("target" if run.info["command"] == "cues" else "verdicts"))
    verdicts = stored[stored["judge"] == judge].drop_duplicates("id")
    texts = run.rows.drop_duplicates("id").set_index("id")["text"][verdicts["id"]]
    expected = [bool(set(text.split()) & set(ANSWERS[output].split())) for text in texts]
    assert expected
    assert (verdicts["label"] == "positive").tolist() == expected


@pytest.mark.parametrize("command", ["legal", "cues", "reshape", "annotate"])
def test_a_command_that_needs_one_output_names_the_key_that_chooses_it(command, svm, keys_of):
    with pytest.raises(UserError, match=r"several outputs \(label, wide\).*judge(s\.b)?\.positive=label"):
        getattr(labelprobe, command)(**keys_of(command, svm.path))
    run = getattr(labelprobe, command)(**keys_of(command, {"run": svm.path, "positive": "wide"}))
    assert_are_of("wide", "b" if command == "annotate" else "two (wide)", run)


def test_explain_and_definitions_take_each_output_as_a_judge(svm, keys_of):
    run = labelprobe.explain(**keys_of("explain", svm.path))
    for name in BOTH:
        assert_are_of(name, f"two ({name})", run)
    run = labelprobe.definitions(**keys_of("definitions", svm.path))
    assert set(run.verdicts["judge"]) == {"two (label)", "two (wide)"}


def test_audit_disputes_a_label_only_with_its_own_output(svm):
    rows = planted_rows(30, 8)
    rows[1]["wide"] = 0
    run = labelprobe.audit(corpus={"path": write_csv("c.csv", rows), "labels": ANIMALS}, judge=svm)
    assert [value(run, "disputed", labels=name) for name in BOTH] == [0, 1]


def test_shift_follows_the_output_that_learnt_the_sources_labels(svm, fresh):
    target = {"corpus": fresh, "labels": "label", "aligned": "wide"}
    source = {"corpus": fresh | {"path": write_csv("more.csv", planted_rows(30, 9))}, "labels": "wide"}
    run = labelprobe.shift(judge=svm, source=source, target=target, rows="all")
    assert value(run, "labels_effect", of="accuracy") == pytest.approx(1 / 3)
    assert value(run, "texts_effect", of="accuracy") == pytest.approx(0)


def test_a_study_sets_each_output_beside_a_model_of_its_own(gappy, fresh):
    run = labelprobe.train(
        models=["svm"],
        baselines=[],
        corpora={"gappy": gappy, "fresh": fresh},
        mixes={"both": {"corpus": "gappy", "labels": BOTH}, "alone": {"corpus": "gappy", "labels": "label"}},
        test="fresh",
        rows="all",
        shift={
            "source": {"corpus": "gappy", "labels": "wide"},
            "target": {"corpus": "fresh", "labels": "label", "aligned": "wide"},
        },
    )
    gaps = [value(run, "difference", of="accuracy", corpus="fresh", labels=name) for name in BOTH]
    assert gaps == pytest.approx([0, 1 / 3])
    assert set(run.metrics.query("metric == 'label_difference'")["judge"]) == {"svm/alone"}
    assert value(run, "labels_effect", of="accuracy") == pytest.approx(1 / 3)
    assert json.loads((run.path / "cells/svm/both/0/model/labelprobe.json").read_text())["outputs"] == BOTH


def test_class_weights_may_name_an_output(gappy):
    keys = {"model": "svm", "train": {"corpus": gappy, "labels": BOTH}}
    plain, weighted = (
        labelprobe.train(**keys, class_weights=weights).predict(["a river"]).iloc[0]
        for weights in (None, {"wide": 0.01})
    )
    assert weighted["probability.label"] == plain["probability.label"]
    assert weighted["probability.wide"] < plain["probability.wide"]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([["label", "animal"]], r"each output is binary.*labels\.animal\.positive=VALUE"),
        ([["label", "label"]], "names a label set twice"),
        ([BOTH, "none"], r"none of the model's outputs.*train\.1\.labels=\[none\]"),
        ([["label", "none"]], r"\(labels: none\) have only one class, negative"),
    ],
)
def test_label_sets_that_make_no_outputs_are_refused(parts, message):
    path = write_csv("c.csv", [row | {"none": 0} for row in planted_rows(60)])
    corpus = {"path": path, "labels": ANIMALS | {"animal": {"column": "animal"}, "none": {"column": "none"}}}
    with pytest.raises(UserError, match=message):
        labelprobe.train(model="svm", train=[{"corpus": corpus, "labels": labels} for labels in parts])
