"""Files in the shapes in which corpora and labelling tools publish them."""

import bz2
import gzip
import json
import lzma
import re
import tarfile
import zipfile
from pathlib import Path

import ftfy.bad_codecs  # noqa: F401 (the code page as Windows applies it)
import numpy as np
import pandas as pd
import pytest

import labelprobe
from labelprobe import UserError
from labelprobe.config.schema import validate
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.readers import opening
from labelprobe.corpus.spec import CorpusSpec

TEXTS = [
    f"the {dish} was {verdict} that day" for dish in ("soup", "pie", "tea") for verdict in ("vile", "fine")
]
LABELS = [1, 0] * 3
CLASSES = ["positive", "negative"] * 3
CSV = "text,label\n" + "".join(f"{text},{label}\n" for text, label in zip(TEXTS, LABELS, strict=True))


def load(path, **keys):
    return load_corpus(validate(CorpusSpec, {"path": path, **keys}))


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = "\n".join(map(json.dumps, content)) if name.endswith(".jsonl") else json.dumps(content)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def lines(*columns, between="\t"):
    return "".join(between.join(map(str, cells)) + "\n" for cells in zip(*columns, strict=True))


def labels_of(corpus, name=None):
    return corpus.label_set(name).values.to_numpy(object, na_value=None).tolist()


def content(corpus):
    return corpus.rows["text"].tolist(), labels_of(corpus)


def refusal(path, **keys):
    with pytest.raises(UserError) as caught:
        load(path, **keys)
    return str(caught.value)


def test_a_clean_file_gets_no_warning():
    corpus = load(save("c.csv", CSV))
    assert (content(corpus), corpus.warnings, corpus.notes) == ((TEXTS, CLASSES), (), ())


@pytest.mark.parametrize(("ending", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(ending, library, monkeypatch):
    packed = library.compress(CSV.encode())
    assert content(load(save(f"c.csv.{ending}", packed))) == (TEXTS, CLASSES)
    assert "cut.csv" in refusal(save(f"cut.csv.{ending}", packed[:-12]))
    monkeypatch.setattr(opening, "MAX_FILE_BYTES", 1000)
    assert "over the limit" in refusal(save(f"big.csv.{ending}", library.compress(CSV.encode() * 100)))


def test_archives():
    with zipfile.ZipFile("one.zip", "w") as archive:
        archive.writestr("data/c.csv", CSV)
        archive.writestr("__MACOSX/data/._c.csv", "x")
    assert content(load("one.zip")) == (TEXTS, CLASSES)
    with tarfile.open("two.tar.gz", "w:gz") as archive:
        archive.add(save("c.csv", CSV), "./data/c.csv")
        archive.add(save("README", "About."))
    advised = re.search(r"as in (\S+),", refusal("two.tar.gz"))[1]
    assert content(load(advised)) == (TEXTS, CLASSES)
    assert "found: data/c.csv, README" in refusal("two.tar.gz/c.csv")


def test_names_that_do_not_tell_the_format():
    pd.DataFrame({"text": TEXTS, "label": LABELS}).to_parquet("c.parquet.gzip", compression="gzip")
    assert content(load("c.parquet.gzip")) == (TEXTS, CLASSES)
    assert "corpus.format" in refusal(save("POSTS", CSV))
    assert content(load("POSTS", format="csv")) == content(load("POSTS", delimiter=",")) == (TEXTS, CLASSES)
    assert "No such file" in refusal("GONE")
    rows = [{"text": text, "label": label} for text, label in zip(TEXTS, LABELS, strict=True)]
    assert "corpus.format=jsonl" in refusal(save("l.json", "\n".join(map(json.dumps, rows))))
    assert "corpus.format=json" in refusal(save("d.jsonl", json.dumps(rows)))
    assert (
        content(load("l.json", format="jsonl")) == content(load("d.jsonl", format="json")) == (TEXTS, CLASSES)
    )


@pytest.mark.parametrize("between", ["\t", ",", ";"])
def test_a_file_with_no_header(between):
    path = save("c.txt", lines(TEXTS, LABELS, between=between))
    message = refusal(path)
    assert "corpus.columns=[" in message
    assert "corpus.text=" not in message
    assert content(load(path, columns=["text", "label"])) == (TEXTS, CLASSES)
    assert "names 3" in refusal(path, columns=["id", "text", "label"])
    assert "more cells than corpus.columns" in refusal(path, columns=["text"])


def test_a_sheet_with_no_header():
    pd.DataFrame({"text": TEXTS, "label": LABELS}).to_excel("c.xlsx", header=False, index=False)
    assert "corpus.columns=[" in refusal("c.xlsx")
    assert content(load("c.xlsx", columns=["text", "label"])) == (TEXTS, CLASSES)


def test_a_header_does_not_become_a_row_unnoticed():
    assert content(load(save("c.csv", CSV), columns=["text", "label"])) == (TEXTS, CLASSES)
    assert "have a header" in refusal(save("d.csv", "post" + CSV[4:]), columns=["text", "label"])
    path = save("e.tsv", "post\ttag\n" + lines(TEXTS * 3, ["bad", "good"] * 9))
    assert "If that row is a header" in load(path, columns=["text", "label"]).warnings[0]
    assert "corpus.columns" not in refusal(path)


def test_a_text_a_line_with_labels_in_a_second_file():
    texts = ['"well", she said, "no"', *TEXTS[1:]]
    save("t.txt", lines(texts))
    save("l.txt", lines(LABELS))
    assert "corpus.format=lines" in refusal("t.txt")
    assert "corpus.labels.gold.format=lines" in refusal("t.txt", format="lines", labels={"gold": "l.txt"})
    gold = {"gold": {"path": "l.txt", "format": "lines"}}
    assert content(load("t.txt", format="lines", labels=gold)) == (texts, CLASSES)
    save("t.txt", lines(["", *texts[1:], ""]).replace("\n", "\r\n"))
    save("l.txt", lines([1, 0, "", 0, 1, 0]))
    assert content(load("t.txt", format="lines", labels=gold)) == (
        texts[1:],
        ["negative", None, *CLASSES[3:]],
    )
    save("l.txt", lines(LABELS[1:]))
    assert "l.txt has 5 rows and t.txt has 6" in refusal("t.txt", format="lines", labels=gold)


def test_a_join_by_line_follows_the_files_and_not_the_rows_that_are_left():
    save("train.tsv", "text\tforum\n" + lines(TEXTS[:4], "abba"))
    save("test.tsv", "text\tforum\n" + lines(TEXTS[4:], "ab"))
    save("train_y.csv", "label\n" + lines(LABELS[:4]))
    save("test_y.csv", "label\n" + lines(LABELS[4:]))
    paths = {"train": "train.tsv", "test": "test.tsv"}
    gold = {"path": {"test": "test_y.csv", "train": "train_y.csv"}}
    assert "corpus.labels.gold.by_line=true" in refusal(paths, labels={"gold": gold})
    corpus = load(paths, where={"forum": "a"}, labels={"gold": gold | {"by_line": True}})
    assert content(corpus) == ([TEXTS[0], TEXTS[3], TEXTS[4]], ["positive", "negative", "positive"])
    assert "gold.path.train=FILE" in refusal(paths, labels={"gold": {"path": "train_y.csv", "by_line": True}})
    shuffled = save("other.tsv", "text\tlabel\n" + lines(TEXTS[::-1], LABELS))
    assert "another text" in refusal(save("c.csv", CSV), labels={"gold": {"path": shuffled, "by_line": True}})


def test_predictions_a_line():
    judge = {"saved": save("guesses.txt", lines([1, 0, 1, 0, 1, 1])), "format": "lines"}
    assert labelprobe.evaluate(corpus=save("c.csv", CSV), judge=judge).value("accuracy") == pytest.approx(
        5 / 6
    )


def test_labels_that_numpy_saved_are_the_numbers_that_they_spell():
    save("t.txt", lines(TEXTS))
    gold = {"gold": {"path": "l.txt", "format": "lines"}}
    np.savetxt("l.txt", LABELS)
    assert content(load("t.txt", format="lines", labels=gold)) == (TEXTS, CLASSES)
    np.savetxt("l.txt", [-1, 0, 2, 10, 12, 2])
    assert labels_of(load("t.txt", format="lines", labels=gold)) == ["-1", "0", "2", "10", "12", "2"]


def test_fasttext_lines():
    path = save("c.txt", lines([f"__label__{label}" for label in LABELS], TEXTS, between=" "))
    assert "corpus.format=fasttext" in refusal(path)
    assert content(load(path, format="fasttext")) == (TEXTS, CLASSES)


def test_a_folder_of_texts():
    for number, text in enumerate(TEXTS):
        save(f"files/10{number}_1.txt", f"{text}\n")
        save(f"sorted/{LABELS[number]}/{number // 2}.txt", text)
    save("files/.DS_Store", "x")
    save("meta.tsv", "file\tlabel\n" + lines([f"10{number}_1" for number in range(6)][::-1], LABELS[::-1]))
    assert content(load("files", labels={"gold": {"path": "meta.tsv", "id": "file"}})) == (TEXTS, CLASSES)
    by_folder = load("sorted", labels={"gold": {"column": "folder"}})
    assert (by_folder.ids[0], labels_of(by_folder)) == ("0/0", sorted(CLASSES))
    save("tables/README.txt", "About.")
    save("tables/c.csv", CSV)
    assert "Name a file" in refusal("tables")


def test_json_keyed_by_id():
    keyed = {str(7 + row): {"text": TEXTS[row], "label": LABELS[row], "soft": {"0": 1}} for row in range(6)}
    corpus = load(save("c.json", keyed))
    assert (content(corpus), corpus.ids[0]) == ((TEXTS, CLASSES), "7")
    assert content(load(save("two.json", dict(list(keyed.items())[:2])))) == (TEXTS[:2], CLASSES[:2])
    pd.DataFrame({"text": TEXTS, "label": LABELS}).to_json("columns.json")
    assert content(load("columns.json")) == (TEXTS, CLASSES)
    assert "found: id, text, label" in refusal("c.json", text="post")
    assert "'7' twice" in refusal(save("twice.json", json.dumps(keyed).replace('"8"', '"7"')))
    flat = save("gold.json", {name: 1 - row["label"] for name, row in keyed.items()})
    assert labels_of(load("c.json", labels={"gold": flat}), "gold") == CLASSES[::-1]


def test_a_lone_carriage_return_stays_in_its_text():
    broken = [text.replace(" was ", "\rwas ") for text in TEXTS]
    expected = [text.replace("\r", "\n") for text in broken], CLASSES
    assert content(load(save("a.csv", "text,label\n" + lines(broken, LABELS, between=",")))) == expected
    assert content(load(save("b.csv", "label,text\n" + lines(LABELS, broken, between=",")))) == expected
    assert (
        content(load(save("c.txt", lines(broken)), format="lines", labels={"l": {"path": "a.csv"}}))
        == expected
    )
    for name, text in {"mac": CSV.replace("\n", "\r"), "mixed": CSV.replace("1\n", "1\r")}.items():
        assert content(load(save(f"{name}.csv", text))) == (TEXTS, CLASSES)


def tagged(*cells, **rule):
    path = save("tags.jsonl", [{"text": f"text {row}", "tags": cell} for row, cell in enumerate(cells)])
    return [label and label[0] for label in labels_of(load(path, labels={"l": {"column": "tags", **rule}}))]


def test_contains_matches_whole_items():
    assert tagged("3", "2,3", "13", "30, 1", "", "[0, 3]", contains=3) == ["p", "p", "n", "n", None, "p"]
    assert tagged(["Rude", "spam"], [], ["not rude"], ["a, rude"], contains="rude") == ["p", "n", "n", "n"]
    written = ("['rude', 'x']", "['x' 'rude']", '{"choices": ["rude"]}', "[]", "")
    assert tagged(*written, contains="rude", blank="negative") == ["p", "p", "p", "n", "n"]
    with pytest.raises(UserError, match='separator="#"'):
        tagged("rude", "spam#rude", contains="rude")
    assert tagged("rude", "spam#rude", "ok", contains="rude", separator="#") == ["p", "p", "n"]
    assert tagged("rude", "not rude", contains="rude", separator=",") == ["p", "n"]
    with pytest.raises(UserError, match="never has the label rdue"):
        tagged("rude", "ok", contains="rdue")
    with pytest.raises(UserError, match=r"contains=LABEL"):
        tagged("0", "1", "0,1,5")


def test_all_but_one_value():
    assert tagged("8", "0,1,5", "3", "", negative=8) == ["n", "p", "p", None]
    with pytest.raises(UserError, match="no class: n/a"):
        tagged("8", "3", "N/A", negative=8)
    with pytest.raises(UserError, match="never has the negative value 9"):
        tagged("8", "3", negative=9)


@pytest.mark.parametrize("write", [list, "#".join, ", ".join, str])
def test_the_order_of_several_labels_makes_no_class(write):
    sets = [["rude", "spam"], ["ok"], ["rude"]] * 2
    rows = [
        {"text": text, "a": write(tags), "b": write(tags[::-1])}
        for text, tags in zip(TEXTS, sets, strict=True)
    ]
    run = labelprobe.compare(
        corpus={"path": save("c.jsonl", rows), "labels": {"a": {"column": "a"}, "b": {"column": "b"}}}
    )
    assert (run.value("flips"), run.value("kappa")) == (0, 1)


def test_a_class_that_one_label_set_never_uses():
    save("c.tsv", "text\ta\tb\n" + lines(TEXTS, [0, 1, 2] * 2, [0, 1, 1] * 2))
    labels = {"a": {"column": "a"}, "b": {"column": "b"}}
    run = labelprobe.compare(corpus={"path": "c.tsv", "labels": labels})
    assert (run.value("flips"), run.value("kappa")) == (2, pytest.approx(0.5))
    assert load("c.tsv", labels=labels).labels["b"].binary
    three = {"saved": "c.tsv", "column": "a"}
    scored = labelprobe.evaluate(corpus={"path": "c.tsv", "labels": {"b": labels["b"]}}, judge=three)
    assert scored.value("accuracy") == pytest.approx(4 / 6)
    with pytest.raises(UserError, match="Line them up"):  # Saying which is positive makes it truly binary.
        labelprobe.evaluate(
            corpus={"path": "c.tsv", "labels": {"b": {"column": "b", "positive": 1}}}, judge=three
        )


def test_saved_predictions_that_never_give_a_third_class_are_scored_once_told_so():
    save("c.tsv", "text\tlabel\tguess\n" + lines(TEXTS, [0, 1, 2] * 2, [0, 1, 1] * 2))
    judge = {"saved": "c.tsv", "column": "guess"}
    with pytest.raises(UserError, match=r"add `map: \{0: 0, 1: 1, 2: 2\}`"):
        labelprobe.evaluate(corpus="c.tsv", judge=judge)
    run = labelprobe.evaluate(corpus="c.tsv", judge=judge | {"map": {"0": "0", "1": "1", "2": "2"}})
    assert run.value("accuracy") == pytest.approx(4 / 6)


def test_training_on_three_classes_with_a_test_file_of_two():
    words = ("walrus", "stone", "river")
    save(
        "train.tsv",
        "text\tlabel\n" + lines([f"{words[row % 3]} number {row}" for row in range(60)], [0, 1, 2] * 20),
    )
    save(
        "other.tsv", "text\tlabel\n" + lines([f"{words[row % 2]} at {row}" for row in range(40)], [0, 1] * 20)
    )
    run = labelprobe.train(model="svm", train="train.tsv", test="other.tsv")
    assert run.value("accuracy", corpus="other") == 1


def test_a_split_without_labels():
    paths = {"train": save("train.csv", CSV), "test": save("test.csv", "text\nnew one\nnew two\n")}
    corpus = load(paths, labels={"original": {"blank": "negative"}})
    assert labels_of(corpus) == [*CLASSES, None, None]
    assert "test.csv has no column 'label'" in corpus.notes[0]
    assert "test.csv has no column 'label'" in refusal({"train": "test.csv", "test": "train.csv"})


@pytest.mark.parametrize("rule", [{}, {"positive": 1}, {"threshold": 0.5}])
def test_minus_one_outside_the_training_rows_is_no_label(rule):
    paths = {
        "train": save("train.csv", CSV),
        "test": save("test.csv", "text,label\nnew one,-1\nnew two,-1\n"),
    }
    corpus = load(paths, labels={"original": rule})
    assert labels_of(corpus) == [*CLASSES, None, None]
    assert "hidden label" in corpus.warnings[0]
    assert load(paths, labels={"original": rule | {"ignore": -1}}).warnings == ()


def test_minus_one_in_the_training_rows_is_a_class():
    train = save("train.csv", CSV.replace(",0", ",-1"))
    corpus = load({"train": train, "test": save("test.csv", "text,label\nnew one,-1\n")})
    assert (labels_of(corpus)[-1], corpus.warnings) == ("-1", ())


def studio_answer(person, tone, skipped=False, topic_first=False):
    result = [
        {"from_name": "tone", "value": {"choices": [tone]}},
        {"from_name": "topic", "value": {"choices": ["Food"]}},
    ]
    return {"completed_by": person, "was_cancelled": skipped, "result": result[:: -1 if topic_first else 1]}


def test_an_export_of_label_studio():
    tasks = []
    for row, text in enumerate(TEXTS):
        tone, other = ("Rude", "Fine")[:: 1 if LABELS[row] else -1]
        answers = [studio_answer(9, other, skipped=True), studio_answer(1, tone, topic_first=row == 3)]
        tasks.append(
            {
                "data": {"text": text},
                "annotations": [*answers, studio_answer(2, tone), studio_answer(3, other)],
            }
        )
    save("export.json", tasks)

    def keys(column, **more):
        return {"text": "data.text", "labels": {"l": {"column": column, "positive": "rude", **more}}}

    each = "annotations.*.result.tone.value.choices"
    assert each in refusal("export.json", **keys("annotations"))
    assert "tone, topic" in refusal("export.json", **keys("annotations.0.result.0.value.choices"))
    first = load("export.json", **keys(each.replace("*", "0")))
    assert content(first) == (TEXTS, CLASSES)
    assert each in first.notes[0]
    voted = load("export.json", **keys(each, annotator="annotations.*.completed_by"))
    assert content(voted) == (TEXTS, CLASSES)
    assert voted.label_set().votes[0] == [["1", "positive"], ["2", "positive"], ["3", "negative"]]


def test_the_exports_of_argilla():
    nested = [
        {
            "fields": {"post": text},
            "responses": {
                "rude": [
                    {"value": label, "user_id": "u1"},
                    {"value": 1, "user_id": "u2", "status": "discarded"},
                ]
            },
        }
        for text, label in zip(TEXTS, LABELS, strict=True)
    ]
    for column in ("responses.rude.0.value", "responses.rude.*.value"):
        corpus = load(save("a.jsonl", nested), text="fields.post", labels={"l": {"column": column}})
        assert content(corpus) == (TEXTS, CLASSES)
    flat = pd.DataFrame({"text": TEXTS, "rude": [[label, 1] for label in LABELS]})
    flat.assign(users=[["u1", "u2"]] * 6, status=[["submitted", "draft"]] * 6).to_parquet("b.parquet")
    rule = {"column": "rude", "annotator": "users", "where": {"status": "submitted"}}
    assert content(load("b.parquet", labels={"l": rule})) == (TEXTS, CLASSES)


def test_an_export_of_prodigy():
    answers = ["accept", "reject"] * 3
    path = save(
        "p.jsonl", [{"text": text, "label": "RUDE", "answer": answers[row]} for row, text in enumerate(TEXTS)]
    )
    answer_warning, class_warning = load(path).warnings
    assert "only one class" in class_warning
    advised = dict(re.findall(r"original\.(\w+)=(\w+)", answer_warning))
    corpus = load(path, labels={"original": advised})
    assert (content(corpus), corpus.warnings) == ((TEXTS, CLASSES), ())


def test_a_list_as_the_text():
    corpus = load(save("c.jsonl", [{"words": text.split()} for text in TEXTS]), text="words")
    assert corpus.rows["text"].tolist() == TEXTS
    assert "joined by spaces" in corpus.warnings[0]
    pd.DataFrame({"text": [text.split() for text in TEXTS]}).to_csv("c.csv")
    assert "lists written out" in load("c.csv").warnings[0]
    chats = save("chats.jsonl", [{"text": [{"role": "user", "content": text}]} for text in TEXTS])
    assert "text.*.content" in refusal(chats)
    assert load(chats, text="text.0.content").rows["text"].tolist() == TEXTS


@pytest.mark.parametrize("code_page", ["latin-1", "sloppy-windows-1252"])
def test_letters_that_were_encoded_twice(code_page):
    texts = ["המרק היה טוב היום", "die Brühe war schön", "plain"]
    garbled = [text.encode().decode(code_page) for text in texts]
    path = save("c.json", [{"text": text} for text in garbled])
    assert "2 texts look encoded twice" in load(path).warnings[0]
    mended = load(path, fix_encoding=True)
    assert (mended.rows["text"].tolist(), mended.warnings) == (texts, ())
    assert (
        load(save("d.json", [{"text": "«déjà» NÃO É você\u00a0? Ä–Ö"}, {"text": "what???"}])).warnings == ()
    )
    assert "letters were lost" in load(save("e.csv", "text\n???? ??? ????\nplain\n")).warnings[0]


def test_garbled_letters_that_cannot_be_mended_are_still_warned_of():
    lossy = "המרק היה טוב היום".encode().decode("cp1252", errors="ignore")
    path = save("c.json", [{"text": lossy}, {"text": "plain"}])
    assert "still look garbled" in load(path, fix_encoding=True).warnings[0]


@pytest.mark.parametrize(
    ("authors", "is_rounded"),
    [
        (["9.06E+17"] * 5 + ["12"], True),
        ([f"90612345678901{digit}000" for digit in range(6)], True),
        ([f"90612345678901200{digit}" for digit in range(6)], False),
        (["12e45", "3e100", "ab", "1", "2", "3"], False),
    ],
)
def test_rounded_ids(authors, is_rounded):
    corpus = load(save("c.tsv", "text\tauthor\n" + lines(TEXTS, authors)), group="author")
    assert any("look rounded" in warning for warning in corpus.warnings) == is_rounded


def test_a_warning_leads_the_report_and_outlives_the_file():
    run = labelprobe.audit(corpus=save("c.csv", CSV.replace(",0", ",1")))
    Path("c.csv").unlink()
    page = labelprobe.report(out=run.path).report.read_text()
    assert "only one class" in page
    assert "only one class" in run.info["findings"][1]["text"]
    assert "othing suspect" not in page
