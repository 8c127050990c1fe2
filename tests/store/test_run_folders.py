import errno
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from openpyxl import load_workbook
from planted import planted_rows, record, value, write_csv

import labelprobe
from labelprobe import UserError
from labelprobe.runner import running
from labelprobe.store.folder import RunFolder

ROWS = [
    row | {"guess": row["wide"], "p": 0.25 + 0.25 * row["wide"] + 0.25 * row["label"]}
    for row in planted_rows(90)
]
KEYS = {"corpus": "c.csv", "judge": {"saved": "c.csv", "column": "guess", "score": "p"}, "out": "run"}


@pytest.fixture
def run():
    write_csv("c.csv", ROWS)
    return labelprobe.evaluate(**KEYS, by="animal")


def test_saved_predictions_get_every_score_overall_and_by_slice(run):
    expected = {
        "accuracy": 2 / 3,
        "precision": 0.5,
        "recall": 1,
        "f1": 2 / 3,
        "macro_f1": 2 / 3,
        "fpr": 0.5,
        "auc": 1,
        "kappa": 0.4,
    }
    assert {metric: value(run, metric) for metric in expected} == pytest.approx(expected)
    assert value(run, "confusion", class_="negative->positive") == 30
    otters = {"slice": {"animal": "otter"}}
    assert [value(run, metric, **otters) for metric in ("accuracy", "macro_f1", "auc")] == [0, None, None]
    intervals = run.metrics.dropna(subset="low")
    assert set(intervals["metric"]) >= {*expected, "calibration_error", "confusion"}
    assert (intervals["low"] < intervals["high"]).all()


def test_a_row_without_a_prediction_is_a_status_and_never_a_class():
    write_csv("c.csv", ROWS)
    write_csv("some.csv", [{"text": row["text"], "label": row["label"]} for row in ROWS[:60]])
    keys = {"corpus": "c.csv", "judge": {"saved": "some.csv"}}
    run = labelprobe.evaluate(**keys)
    assert [value(run, metric) for metric in ("accuracy", "coverage", "undecided_rate")] == pytest.approx(
        [1, 2 / 3, 1 / 3]
    )
    assert value(labelprobe.evaluate(**keys, count_as_negative="undecided"), "recall") == pytest.approx(2 / 3)


def test_a_runs_verdicts_are_saved_predictions(run):
    again = labelprobe.evaluate(corpus="c.csv", judge={"saved": "run"})
    assert [value(again, metric) for metric in ("f1", "auc")] == [
        value(run, metric) for metric in ("f1", "auc")
    ]


def test_an_extra_metric_loads_from_a_folder_and_is_not_run_again_by_report(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    Path("flagged").mkdir()
    Path("flagged/flagged.py").write_text(
        "import datasets\nimport evaluate\n\n\nclass Flagged(evaluate.Metric):\n"
        "    def _info(self):\n"
        "        columns = dict.fromkeys(['predictions', 'references'], datasets.Value('int32'))\n"
        "        return evaluate.MetricInfo('', '', datasets.Features(columns))\n\n"
        "    def _compute(self, predictions, references):\n"
        "        return {'excess': sum(predictions) - sum(references), 'accuracy': -1}\n"
    )
    write_csv("c.csv", ROWS)
    labelprobe.evaluate(**KEYS, metrics=tmp_path / "flagged")
    shutil.rmtree("flagged")
    run = labelprobe.report(out="run")
    assert [value(run, metric) for metric in ("excess", "flagged.accuracy", "accuracy")] == pytest.approx(
        [30, -1, 2 / 3]
    )


def test_the_stored_config_resumes_and_a_changed_one_is_refused_by_name(run):
    assert labelprobe.evaluate("run/config.yaml", cache="elsewhere").metrics.equals(run.metrics)
    with pytest.raises(UserError, match=r"limit was unset and is now 30.*overwrite=true"):
        labelprobe.evaluate("run/config.yaml", limit=30)
    with pytest.raises(UserError, match="it is a run of evaluate"):
        labelprobe.audit(corpus="c.csv", out="run")
    write_csv("c.csv", [ROWS[0] | {"label": 0}, *ROWS[1:]])
    with pytest.raises(UserError, match="the labels original of c changed"):
        labelprobe.evaluate("run/config.yaml")


def test_overwriting_spares_what_is_not_labelprobes(run):
    Path("run/notes.txt").write_text("mine")
    assert record(labelprobe.evaluate(**KEYS, limit=30, overwrite=True), "accuracy")["n"] == 30
    assert Path("run/notes.txt").read_text() == "mine"
    with pytest.raises(UserError, match="holds other files"):
        labelprobe.evaluate(**KEYS | {"out": "."}, overwrite=True)
    with pytest.raises(UserError, match="would remove run, which this run reads"):
        labelprobe.evaluate(**KEYS | {"judge": {"saved": "run"}}, overwrite=True)


def test_two_runs_cannot_share_a_folder(run):
    other = RunFolder(Path("run"))
    other.claim()
    with pytest.raises(UserError, match="Another run is writing"):
        labelprobe.evaluate("run/config.yaml")


def test_a_full_disk_is_a_message_and_the_run_does_not_read_as_done(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_csv("c.csv", ROWS)
    with monkeypatch.context() as patch, pytest.raises(UserError, match="No space left"):
        patch.setattr(running, "publish", full)
        labelprobe.evaluate(**KEYS)
    with pytest.raises(UserError, match="has not finished"):
        labelprobe.report(out="run")
    assert labelprobe.evaluate(**KEYS).info["status"] == "done"


def test_a_run_of_a_newer_format_is_not_misread(run):
    Path("run/run.json").write_text(json.dumps(run.info | {"format_version": 99}))
    with pytest.raises(UserError, match="newer labelprobe"):
        labelprobe.report(out="run")


class Outline(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.open, self.texts = set(), [], {}
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open += [] if tag in ("meta", "img") else [(tag, dict(attributes))]

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, text):
        self.texts[text] = list(self.open)


def test_texts_and_names_stay_text_everywhere(capsys, written_workbooks):
    hostile = [
        "<script>alert(1)</script>",
        "=1+1",
        "{=1+1}",
        "{{ 7*7 }}",
        r"\input{x}",
        r"$\frac$",
        "<r>x</r>",
        "[bold]\x1b[2J",
    ]
    hebrew = "@someone שלום לכולם"
    write_csv(
        "c.csv",
        [
            {"text": text, "kind": text, "label": i % 2, "guess": 1 - i % 2}
            for i, text in enumerate([*hostile, hebrew])
        ],
    )
    judges = {name: {"saved": "c.csv", "column": "guess"} for name in (hostile[0], hostile[5])}
    run = labelprobe.evaluate(corpus="c.csv", judges=judges, by="kind")
    page = Outline(run.report.read_text())
    assert run.report.read_text().count("<script") == 1
    assert set(hostile[:-1]) <= set(page.texts)
    assert f'<p dir="rtl">{hebrew}</p>' in run.report.read_text()
    book = load_workbook(run.path / "tables.xlsx")
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    assert set(hostile[:-1]) <= {cell.value for row in book["predictions"] for cell in row}
    latex = (run.path / "tables.tex").read_text()
    assert r"\textbackslash{}input\{x\}" in latex
    assert r"\input" not in latex
    printed = capsys.readouterr().out
    assert r"[bold]\x1b[2J" in printed
    assert "\x1b" not in printed + latex


def test_saved_predictions_are_not_joined_to_another_corpus_with_the_same_ids(run):
    write_csv(
        "other.csv", [row | {"id": old["id"]} for row, old in zip(planted_rows(90, 7), ROWS, strict=True)]
    )
    with pytest.raises(UserError, match="another text"):
        labelprobe.evaluate(corpus="other.csv", judge={"saved": "run"})
    write_csv("ids.csv", [{"id": row["id"], "label": row["guess"]} for row in ROWS])
    with pytest.raises(UserError, match="fit two corpora"):
        labelprobe.evaluate(corpora=["c.csv", "other.csv"], judge={"saved": "ids.csv"})


def test_gold_labels_are_not_taken_for_predictions(run, zoo):
    with pytest.raises(UserError, match=r"judge\.column=guess"):
        labelprobe.evaluate(corpus="c.csv", judge={"saved": "c.csv"})
    with pytest.raises(UserError, match="scored against itself"):
        labelprobe.evaluate(corpus=zoo, judge={"saved": zoo})


def test_a_judge_that_never_gives_one_class_is_scored_and_slices_ignore_case():
    rows = [
        row | {"guess": row["animal"].replace("otter", "heron"), "topic": ("News", "news ")[i % 2]}
        for i, row in enumerate(ROWS)
    ]
    corpus = {"path": write_csv("c.csv", rows), "labels": {"original": {"column": "animal"}}}
    run = labelprobe.evaluate(corpus=corpus, judge={"saved": "c.csv", "column": "guess"}, by="topic")
    assert value(run, "macro_f1", slice={"topic": "News"}) == pytest.approx((1 + 2 / 3 + 0) / 3)


def test_overwriting_spares_a_label_file_that_the_run_reads(run):
    with pytest.raises(UserError, match=r"would remove run/verdicts\.jsonl"):
        labelprobe.compare(
            corpus={"path": "c.csv", "labels": {"new": "run/verdicts.jsonl"}}, out="run", overwrite=True
        )
