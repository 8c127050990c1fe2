import json
import random
import re
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from planted import record, value, write_csv
from sklearn.metrics import average_precision_score

import labelprobe
from labelprobe import UserError
from labelprobe.commands.explain.rationales.metrics import average_precision, text_scores
from labelprobe.commands.explain.rationales.reading import read_rationales
from labelprobe.commands.explain.rationales.spec import RationaleSpec
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.metrics.attributions import Attribution

TEXTS = ["  Only an old walrus would, you otter", "a Walrus came", "no animal here"]
SPANS = [[(10, 20), (32, 37)], [(2, 8)], []]
MARKED = [["old walrus", "otter"], ["Walrus"], []]


def studio(text, spans):
    return [
        {"type": "labels", "value": {"start": start, "end": end, "text": text[start:end], "labels": ["rude"]}}
        for start, end in spans
    ]


def mask(text, spans):
    return [int(any(a <= word.start() < b for a, b in spans)) for word in re.finditer(r"\S+", text)]


FORMS = {
    "offsets": lambda text, spans: [i for start, end in spans for i in range(start, end)],
    "pairs": lambda text, spans: spans,
    "triples": lambda text, spans: [(*span, "RUDE") for span in spans],
    "objects": lambda text, spans: [{"start": start, "end": end} for start, end in spans],
    "doccano": lambda text, spans: [{"start_offset": start, "end_offset": end} for start, end in spans],
    "label studio": lambda text, spans: [
        {"result": [{"type": "choices", "value": {"choices": ["rude"]}}, *studio(text, spans)]},
        {"result": studio(text, [(0, len(text))]), "was_cancelled": True},
    ],
    "words": lambda text, spans: [text[start:end].upper() for start, end in spans],
    "mask": mask,
    "three masks": lambda text, spans: [mask(text, spans), mask(text, spans), mask(text, [(0, 99)])],
    "three people": lambda text, spans: [spans, spans, [(0, len(text))]] if spans else [],
}


def read(texts, cells, file="c.csv", **keys):
    """The marked pieces of each annotated text, and the account of the reading."""
    rows = [{"text": text, "why": cell} for text, cell in zip(texts, cells, strict=True)]
    if file == "c.csv":
        write_csv(file, rows)
    else:
        Path(file).write_text("\n".join(map(json.dumps, rows)))
    corpus = load_corpus(CorpusSpec(path=file))
    found = read_rationales(corpus, RationaleSpec(column="why", **keys))
    text_of = dict(zip(corpus.ids, corpus.rows["text"], strict=True))
    pieces = [[text_of[row][a:b] for a, b in spans] for row, spans in found.stretches.items()]
    return pieces, found.account


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_each_way_of_storing_marks_gives_the_same_words(form):
    cells = list(map(form, TEXTS, SPANS))
    assert read(TEXTS, cells)[0] == MARKED  # As Python writes a list.
    assert read(TEXTS, map(json.dumps, cells))[0] == MARKED
    assert read(TEXTS, cells, "c.jsonl")[0] == MARKED


@pytest.mark.parametrize(
    "cells",
    [
        ["10-20; 32-37", "2-8", ""],
        ["old walrus | otter", "walrus", ""],
        ["['old walrus' 'otter']", "['walrus']", "[]"],
        ["otter old walrus", "walrus", ""],
        ["[0 0 1 1 0 0 1]", "0 1 0", ""],
    ],
)
def test_marks_that_were_typed_bare_are_read(cells):
    assert read(TEXTS, cells)[0] == MARKED


def test_a_listed_word_is_marked_wherever_it_stands_whole():
    texts = ["a walrus's walruses, one walrus", "אתה סוּס"]
    assert read(texts, ["walrus", "סוס"])[0] == [["walrus", "walrus"], ["סוּס"]]


@pytest.mark.parametrize(
    ("text", "cell", "advice", "keys"),
    [
        ("😀😀 a walrus came", [[7, 13]], "rationales.units=utf-16", {"units": "utf-16"}),
        ("שלום a walrus came", [[11, 17]], "rationales.units=bytes", {"units": "bytes"}),
        ("a walrus came", [[2, 7]], "rationales.inclusive=true", {"inclusive": True}),
        ("a bigwalruses", [[5, 11]], "rationales.format=spans", {"format": "spans"}),
    ],
)
def test_a_doubt_is_refused_with_the_key_that_settles_it(text, cell, advice, keys):
    with pytest.raises(UserError, match=advice):
        read([text], [cell])
    assert read([text], [cell], **keys)[0] == [["walrus"]]


def test_a_quotation_settles_the_units():
    pieces, account = read(["😀😀 a walrus came"], [[{"start": 7, "end": 13, "text": "walrus"}]])
    assert (pieces, account["counting"]["units"]) == ([["walrus"]], "utf-16")


@pytest.mark.parametrize("file", ["c.csv", "c.jsonl"])
def test_offsets_count_the_carriage_returns_of_the_file(file):
    texts = ["one\r\n\r\ntwo walrus came", "one\n\nsix walrus came"]
    cells = [[[text.index("walrus"), text.index(" came")]] for text in texts]
    assert read(texts, cells, file)[0] == [["walrus"], ["walrus"]]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([[2, 3], [1], []], "must count characters"),
        ([[1, 3, 6], [1], []], "If they count words"),
        ([[[10, 99]], [[2, 8]], []], "not within the text's 37 characters"),
        ([1, 1, 0], "the mask has 1 item"),
        (["heron", "walrus", ""], "not in the text"),
        ([[{"start": 2, "end": 6, "text": "otter"}], [], []], "the words that it quotes"),
        ([[], [], []], "nothing is marked"),
    ],
)
def test_marks_that_do_not_fit_their_texts_are_refused(cells, message):
    with pytest.raises(UserError, match=message):
        read(TEXTS, cells)


def test_a_rare_misfit_and_a_blank_beside_empty_lists_are_left_out():
    texts = [f"walrus {i}" for i in range(30)]
    pieces, account = read(texts, ["[0, 6]"] * 26 + ["[]", "", "NA", "see above"])
    assert pieces == [["walrus"]] * 26 + [[]]
    assert account["misfits"] == 1


def test_the_report_warns_of_marks_that_cut_words_or_lie_outside_their_text():
    cells = ["[0, 6]"] * 20 + ["[1, 4]"] * 3 + ["[0, 60]"]
    corpus = write_csv("c.csv", [{"id": i, "text": f"walrus {i}", "why": c} for i, c in enumerate(cells)])
    run = labelprobe.explain(corpus=corpus, judge=lambda texts: [0.5] * len(texts), rationales="why")
    page = run.report.read_text()
    assert "3 of the corpus&#39;s 23 spans start or end inside a word" in page
    assert "id 23: the span from 0 to 60" in page
    assert record(run, "plausibility")["n"] == 23


def test_marks_that_differ_between_the_rows_of_one_text_are_refused():
    rows = [{"text": "old walrus", "who": who, "why": why} for who, why in (("a", "old"), ("b", "walrus"))]
    corpus = {"path": write_csv("c.csv", rows), "annotator": "who"}
    keys = {"judge": lambda texts: [0.9 if "walrus" in text else 0.1 for text in texts], "rationales": "why"}
    with pytest.raises(UserError, match=r"corpus\.where\.who=NAME"):
        labelprobe.explain(corpus=corpus, **keys)
    assert value(labelprobe.explain(corpus=corpus | {"where": {"who": "b"}}, **keys), "span_f1") == 1


def test_average_precision_is_scikit_learns_and_its_chance_level_is_the_mean_of_all_shuffles():
    rng = np.random.default_rng(0)
    for size in (1, 2, 4, 5, 5, 5):
        values = rng.integers(-1, 3, size) / 4
        is_marked = np.arange(size) <= rng.integers(size)
        observed, expected = average_precision(values, is_marked)
        assert observed == pytest.approx(average_precision_score(is_marked, values))
        shuffles = [average_precision(np.array(order), is_marked)[0] for order in permutations(values)]
        assert expected == pytest.approx(np.mean(shuffles))


def test_span_f1_counts_the_characters_of_the_strongest_words_of_a_flagged_text():
    words = ["you", "old", "walrus", "!", "go"]
    values = [0.1, 0.2, 0.4, 0.9, -0.1]
    attribution = Attribution("you old walrus! go", words, values, 0, 1, "positive", "positive", 5)
    scores = text_scores(attribution, [(8, 14)], is_flagged=True)
    assert (scores.plausibility, scores.span_f1) == (1, 2 * 6 / (len("old walrus") + 6))
    assert text_scores(attribution, [(8, 14)], is_flagged=False).span_f1 == 0
    assert [text_scores(attribution, [], flagged).span_f1 for flagged in (True, False)] == [0, 1]


def test_a_judge_that_sees_the_marked_word_beats_random_words_and_a_coin_or_a_constant_does_not():
    rows = []
    for i in range(45):
        # No two texts share a word, or the coin's luck with one would count in all of them.
        words = [f"{word}{i}" for word in ("river", "stone", "cloud", ("walrus", "otter", "heron")[i % 3])]
        text = " ".join(random.Random(i).sample(words, 4))
        spans = [match.span() for match in re.finditer(r"(walrus|otter)\d+", text)]
        rows.append({"text": text, "why": spans})
    judges = {
        "right": lambda texts: [0.9 if "walrus" in text or "otter" in text else 0.1 for text in texts],
        "coin": lambda texts: [random.Random(text).random() for text in texts],
        "never": lambda texts: [0.1] * len(texts),
    }
    run = labelprobe.explain(corpus=write_csv("c.csv", rows), judges=judges, rationales="why", max_evals=40)
    for score in ("plausibility", "span_f1"):
        right = record(run, score, judge="right")
        assert (right["n"], right["value"]) == (30, 1)
        assert right["low"] > record(run, f"random_{score}", judge="right")["high"]
        coin = record(run, f"{score}_gain", judge="coin")
        assert coin["low"] < 0 < coin["high"]
        assert record(run, "difference", judge="coin", against="right", of=score)["high"] < 0
    for score in ("plausibility", "span_f1", "span_f1_all"):
        assert value(run, f"{score}_gain", judge="never") == pytest.approx(0)
    assert [value(run, score, judge="never") for score in ("span_f1", "span_f1_all")] == [0, 1 / 3]
    page = run.report.read_text()
    assert re.findall(r"For (\w+), these texts don", page) == ["coin", "never"]
    assert "<mark>otter1</mark>" in page
    assert labelprobe.report(run.path).metrics.equals(run.metrics)


def test_rationales_can_be_added_to_a_finished_run_and_taken_from_it(zoo):
    rows = [{"text": f"{word} walrus", "why": "walrus"} for word in ("green", "small")]
    keys = {"corpus": write_csv("c.csv", rows), "judge": labelprobe.train(model="majority", train=zoo).path}
    folder = labelprobe.explain(**keys).path
    explained_at = (folder / "attributions.jsonl").stat().st_mtime_ns
    assert value(labelprobe.explain(**keys, rationales="why"), "plausibility") == 0.5
    assert (folder / "rationales.jsonl").exists()
    assert (folder / "attributions.jsonl").stat().st_mtime_ns == explained_at
    assert "plausibility" not in labelprobe.explain(**keys).metrics["metric"].tolist()
