import csv
import io
import json
import zipfile

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from labelprobe import UserError
from labelprobe.config.schema import validate
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.readers import spreadsheet
from labelprobe.corpus.spec import CorpusSpec

ROWS = [
    ("1234567890123456781", "NA", "1"),
    ("1234567890123456782", 'she said "no", twice; really', "0"),
    ("1234567890123456783", "שלום\nעולם", "1"),
    ("1234567890123456784", "null", ""),
    ("1234567890123456785", "None", "0"),
]
HEADER = ("id", "text", "label")
EXPECTED = [(i, text, {"1": "positive", "0": "negative", "": None}[label]) for i, text, label in ROWS]


def load(path, **keys):
    return load_corpus(validate(CorpusSpec, {"path": path, **keys}))


def content(corpus):
    labels = corpus.label_set().values.to_numpy(object, na_value=None)
    return list(zip(corpus.rows["id"], corpus.rows["text"], labels, strict=True))


def delimited(rows=ROWS, header=HEADER, mark=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=mark, lineterminator="\n").writerows([header, *rows])
    return text.getvalue().replace("\n", end)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="c.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        delimited(),
        delimited(mark=";"),
        delimited(mark="\t"),
        "\ufeff" + delimited(end="\r\n"),
        delimited(end="\r"),
        "sep=;\n" + delimited(mark=";"),
        'Comments, "March\n\n' + delimited(),
        "Text\n" + delimited(mark=";"),
        delimited([ROWS[0], (), ("", " ", ""), *ROWS[1:], ()]),
        delimited([*ROWS[:2], HEADER, *ROWS[2:]]),
        delimited(header=(" ID", "Text ", "\u200fLABEL")),
        delimited([(f" {i}", text, label and f" {label}.0 ") for i, text, label in ROWS]),
        delimited([(i, text, {"1": "TRUE", "0": "False", "": ""}[label]) for i, text, label in ROWS]),
        delimited([(*row, "") for row in ROWS], (*HEADER, "")),
        delimited([(n, *row) for n, row in enumerate(ROWS)], ("", *HEADER)),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved, text):
    assert content(load(saved(text))) == EXPECTED


def test_every_format_gives_the_same_rows(tmp_path):
    frame = pd.DataFrame(
        [(int(i), text, float(label) if label else None) for i, text, label in ROWS], columns=HEADER
    )
    frame.to_parquet("c.parquet")
    frame.to_json("c.jsonl", orient="records", lines=True)
    frame.to_json("records.json", orient="records")
    frame.to_json("columns.json")
    (tmp_path / "wrapped.json").write_text(f'{{"version": 1, "data": {frame.to_json(orient="records")}}}')
    frame.to_csv("c.tsv", sep="\t", index=False)
    frame.astype({"id": str}).to_excel("c.xlsx", index=False, startrow=2, startcol=1)
    for name in ("c.parquet", "c.jsonl", "records.json", "columns.json", "wrapped.json", "c.tsv", "c.xlsx"):
        assert content(load(name)) == EXPECTED, name


def test_saved_and_hub_data_sets_keep_their_splits_and_class_names(tmp_path):
    from datasets import ClassLabel, Dataset, DatasetDict

    def part(*texts):
        rows = Dataset.from_dict({"text": list(texts), "label": [0, 1]})
        return rows.cast_column("label", ClassLabel(names=["calm", "angry"]))

    data = DatasetDict(train=part("a", "b"), test=part("c", "d"))
    data.save_to_disk("saved")
    for split, rows in data.items():
        rows.to_parquet(tmp_path / "repo" / f"{split}.parquet")
    for source in ({"path": "saved"}, {"hub": str(tmp_path / "repo")}):
        corpus = load_corpus(validate(CorpusSpec, {**source, "labels": {"mood": {"positive": "angry"}}}))
        assert corpus.rows["split"].tolist() == ["train", "train", "test", "test"]
        assert corpus.labels["mood"].values.tolist() == ["negative", "positive"] * 2


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.text('ab ,;\t"\nש=', max_size=12).map("x{}".format), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_a_csv_file(saved, texts, mark):
    rows = [(str(i), text, "1") for i, text in enumerate(texts)]
    assert load(saved(delimited(rows, mark=mark)), quotes=True).rows["text"].tolist() == texts


def test_dropped_rows_are_counted(saved):
    corpus = load(saved("text,label\na,1\n\n \u200f,0\ntext,label\nb,0\n"))
    assert len(corpus) == 2
    assert corpus.dropped == {"blank row": 1, "blank text": 1, "repeat of the header": 1}


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("id,body,tag\n1,a,b\n", {}, r"c.csv has no column 'text' \(found: id, body, tag\).*corpus.text="),
        (
            "text,tag\na,1\n",
            {"labels": {"x": {"column": "y"}}},
            r"c.csv has no column 'y'.*corpus.labels.x.column=",
        ),
        ("text,label\na,1\nb,0\nc,?\n", {}, r"c.csv, row 4.*no class: \?.*corpus.labels.original.ignore"),
        (
            "text,label\na,x\nb,y\nc,z\n",
            {"labels": {"o": {"positive": "x"}}},
            r"no class: y, z.*labels.o.negative",
        ),
        (
            "text,label\na,x\nb,x\n",
            {"labels": {"o": {"positive": "hate"}}},
            "never has the positive value hate",
        ),
        ("k,text\n7,a\n8,b\n7.0,c\n", {"id": "k"}, r"c.csv, row 4 repeats the id '7' of row 2.*corpus.id"),
        ("k,text\n7,a\n,b\n", {"id": "k"}, "row 3 has no id"),
        ("text,label\nhello, you,1\n", {}, "row 2 has more cells"),
        ('text,label\n"open,1\nb,0\n', {}, r"row 2: a quotation mark.*corpus.quotes=false"),
        ('text,label\n"open,1\nb,0\nclosed",1\n', {}, "row 2: a quoted cell runs over"),
        ("text,Text\na,b\n", {}, "two columns called 'text'"),
        (
            "text,part\na,train\nb,held\n",
            {"split": "part"},
            "row 3: a split is train, validation or test, not 'held'",
        ),
        (
            'text,s\na,"1,234"\n',
            {"labels": {"o": {"column": "s", "threshold": 1}}},
            'no class: "1,234". corp',
        ),
        ("text,label\n", {}, "no row with a text"),
        ("", {}, "no column 'text'"),
        (f"text\n{'a' * 100_001}\n", {}, "row 2: the text is over the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_names_the_file_the_cause_and_the_key(saved, text, keys, message):
    with pytest.raises(UserError, match=message):
        load(saved(text), **keys)


@pytest.mark.parametrize("encoding", ["cp1255", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_not_guessed(saved, encoding):
    path = saved(delimited(), encoding=encoding)
    with pytest.raises(UserError, match=r"c.csv is not utf-8.*corpus.encoding="):
        load(path)
    assert content(load(path, encoding=encoding)) == EXPECTED


def test_quotation_marks_can_be_ordinary_characters(saved):
    corpus = load(saved('text\tlabel\n"well\t1\nyes" he said\t0\n', "c.tsv"), quotes=False)
    assert corpus.rows["text"].tolist() == ['"well', 'yes" he said']


def test_half_an_emoji_in_json_does_not_lose_the_row(saved):
    assert load(saved(json.dumps({"text": "cut \ud83d"}), "c.jsonl")).rows["text"].tolist() == ["cut ?"]


def test_a_workbook_with_two_fitting_sheets_asks_which():
    book = Workbook()
    book.active.append(["notes"])
    for name in ("March", "April"):
        sheet = book.create_sheet(name)
        sheet.append(["text"])
        sheet.append([name])
    book.save("c.xlsx")
    with pytest.raises(UserError, match=r"several sheets \(March, April\).*corpus.sheet"):
        load("c.xlsx")
    assert load("c.xlsx", sheet="april").rows["text"].tolist() == ["April"]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    with zipfile.ZipFile("c.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sheet.xml", "a" * 5000)
    monkeypatch.setattr(spreadsheet, "MAX_XLSX_BYTES", 4000)
    with pytest.raises(UserError, match="unpacks to over the limit"):
        load("c.xlsx")


def test_label_rules(saved):
    path = saved('text,tag,share\na,Hate,"0,5"\nb, ok ,20%\nc,?,0.49\nd,abusive,1\n')
    rules = {
        "binary": {"column": "tag", "positive": ["hate", "abusive"], "ignore": "?"},
        "crowd": {"column": "share", "threshold": 0.5},
        "kind": {"column": "tag", "ignore": "?"},
        "mapped": {"column": "tag", "map": {"hate": "bad", "abusive": "bad", "ok": "fine", "?": "fine"}},
    }
    labels = load(path, labels=rules).labels
    assert {name: each.values.fillna("-").tolist() for name, each in labels.items()} == {
        "binary": ["positive", "negative", "-", "positive"],
        "crowd": ["positive", "negative", "negative", "positive"],
        "kind": ["hate", "ok", "-", "abusive"],
        "mapped": ["bad", "fine", "fine", "bad"],
    }
    assert labels["binary"].describe_mapping() == "abusive, hate -> positive; ok -> negative; ? -> left out"


def test_labels_from_a_file_join_on_id_and_may_leave_rows_out(saved):
    path = saved("id,text\n1,a\n2,b\n3,c\n")
    corpus = load(path, labels={"new": saved("ID;Label\n3.0;1\n9;1\n1;0\n", "new.csv")})
    assert corpus.labels["new"].values.fillna("-").tolist() == ["negative", "-", "positive"]
    assert "1 rows of" in corpus.notes[0]


def test_renumbered_ids_are_caught_by_their_texts(saved):
    path, labels = saved("id,text\n1,a\n2,b\n"), saved("id,text,label\n1,b ,1\n2,a,0\n", "new.csv")
    with pytest.raises(UserError, match=r"another text.*labels.new.text=text"):
        load(path, labels={"new": labels})
    joined = load(path, labels={"new": {"path": labels, "text": "text"}})
    assert joined.labels["new"].values.tolist() == ["negative", "positive"]


def test_a_repeated_text_with_two_labels_is_not_joined_by_guessing(saved):
    with pytest.raises(UserError, match="several times with different values"):
        load(saved("text\na\nb\n"), labels={"new": saved("text,label\na,1\na,0\n", "new.csv")})


def test_hashed_ids_tell_repeats_apart_and_survive_reordering(saved):
    ids = load(saved("text\na\nb\na\n")).rows["id"].tolist()
    assert len(set(ids)) == 3
    assert load(saved("text\nb \na\na\n")).rows["id"].tolist() == [ids[1], ids[0], ids[2]]


def test_files_by_split(saved):
    corpus = load(
        {"train": [saved("text\na\n", "a.csv"), saved("Text\nb\n", "b.tsv")], "test": saved("text\nc\n")}
    )
    assert corpus.rows[["text", "split"]].to_numpy().tolist() == [
        ["a", "train"],
        ["b", "train"],
        ["c", "test"],
    ]


def test_a_label_file_is_joined_on_the_corpuss_own_id_column(saved):
    labels = saved("id,comment,label\n1,2,1\n2,1,0\n", "new.csv")
    corpus = load(saved("comment,text\n1,a\n2,b\n"), id="comment", labels={"new": labels})
    assert corpus.labels["new"].values.tolist() == ["negative", "positive"]


def test_a_question_mark_is_not_taken_for_the_negative_class(saved):
    with pytest.raises(UserError, match=r"no class: \?"):
        load(saved("text,label\na,hate\nb,?\nc,\n"), labels={"original": {"positive": "hate"}})


def test_a_label_files_ids_are_checked_against_the_corpuss_own_text_column(saved):
    path, labels = saved("id,case\n1,a\n2,b\n"), saved("id,case,label\n1,b,1\n2,a,0\n", "new.csv")
    with pytest.raises(UserError, match=r"another text.*labels.new.text=case"):
        load(path, text="case", labels={"new": labels})
