"""Each sentence of an answer has a planted case where it must stand, and one where it must not."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from every_command import EVERY
from reviewing import changed_corpus, reviewed

import labelprobe
from labelprobe.cli import main
from labelprobe.cli.next_step import next_step
from labelprobe.commands import part_of
from labelprobe.config.overrides import load_config, parse_overrides
from labelprobe.reporting.page import with_interval
from labelprobe.reporting.terms import terms
from labelprobe.terminal import show_table


def answer(run):
    return run.info["findings"][0]["text"]


def judged(rows=400, positives=0.5, by=(), **judges):
    """Each judge is a function of the labels, the slices and a generator."""
    rng = np.random.default_rng(0)
    label = (rng.random(rows) < positives).astype(int)
    kind = np.array(list("abcd"))[np.arange(rows) % 4]
    frame = pd.DataFrame({"text": [f"text {i}" for i in range(rows)], "label": label, "kind": kind})
    frame.assign(**{name: make(label, kind, rng) for name, make in judges.items()}).to_csv(
        "c.csv", index=False
    )
    saved = {name: {"saved": "c.csv", "column": name} for name in judges}
    return labelprobe.evaluate(corpus="c.csv", judges=saved, by=by)


def wrong_on(share):
    return lambda label, _, rng: label ^ (rng.random(len(label)) < share)


@pytest.mark.parametrize(
    ("judge", "positives", "said"),
    [
        (wrong_on(0.1), 0.5, "That is better than guessing"),
        (wrong_on(0.5), 0.5, "can't be told from guessing"),
        (wrong_on(0.9), 0.5, "That is worse than guessing"),
        (lambda label, *_: 0 * label, 0.02, "can't be told from guessing"),
        (wrong_on(0.1), 0, "can't tell: macro-F1 needs more than one class"),
    ],
    ids=["good", "coin", "contrary", "constant", "one class"],
)
def test_only_a_judge_with_skill_is_called_better_than_guessing(judge, positives, said):
    text = answer(judged(positives=positives, judge=judge))
    assert said in text
    assert ("better than" in text) == ("better than" in said)


def test_a_lead_is_called_clear_only_if_it_is():
    assert "a has the highest macro-F1 of the 2" in (text := answer(judged(b=wrong_on(0.3), a=wrong_on(0.1))))
    assert re.search(r"clearly ahead of the next, b, by 0\.\d+ \(0\.\d+ to 0\.\d+\)", text)
    Path("checkpoints").rename("first")
    text = answer(judged(b=wrong_on(0.2), a=wrong_on(0.2)))
    assert "don't show that it is better" in text and "clearly" not in text


def test_a_judge_does_not_come_first_by_skipping_the_hard_rows():
    def honest(label, kind, _):
        return label ^ (kind == "a")

    def skipping(label, kind, rng):
        return np.where(kind == "a", "", wrong_on(0.15)(label, kind, rng).astype(str))

    run = judged(skipping=skipping, honest=honest)
    assert "On 300 rows of c under original, honest has the highest" in answer(run)
    assert any(
        "cover different rows" in each["text"] for each in run.info["findings"] if each.get("is_warning")
    )


def test_ties_and_coins_have_no_winner():
    text = answer(judged(a=wrong_on(0), b=wrong_on(0)))
    assert "as b does" in text and "highest" not in text
    text = answer(judged(coin=wrong_on(0.5), constant=lambda label, *_: 0 * label))
    assert "can't be told from guessing" in text and "ahead" not in text


def test_a_gap_on_other_rows_than_the_ranking_says_so():
    is_first = np.arange(400) < 30

    def few(label, *_):
        return np.where(is_first, (label ^ (np.arange(400) % 3 == 0)).astype(str), "")

    def weak(label, kind, rng):
        return np.where(is_first, label, wrong_on(0.3)(label, kind, rng))

    text = answer(judged(few=few, weak=weak, strong=lambda label, *_: label ^ (np.arange(400) == 0)))
    assert "On the 400 rows that it shares with the next, strong, it is clearly behind" in text


def test_skipped_rows_are_warned_of_and_stand_in_the_methods():
    run = judged(judge=lambda label, kind, _: np.where(kind == "a", "", label.astype(str)))
    assert "no verdict from judge on 100 of 400 rows" in run.info["findings"][1]["text"]
    assert "no verdict on up to 100" in (run.path / "paper/methods.txt").read_text()
    whole = judged(other=wrong_on(0.1))
    assert "no verdict" not in whole.report.read_text()


def test_an_annotator_among_the_judges_does_not_hide_the_others():
    votes = {"saved": "sample-votes", "column": "voter_1"}
    run = labelprobe.evaluate(
        corpus="sample-votes", judges={"person": votes, "model": lambda texts: [0.1] * len(texts)}
    )
    assert "model has a macro-F1" in answer(run) and "annotator test at epsilon 0.15" in answer(run)


def test_each_output_of_a_model_is_in_its_answer(zoo):
    corpus = {"path": zoo, "labels": {"walrus": {"column": "label"}, "wide": {"column": "wide"}}}
    run = labelprobe.train(model="svm", train={"corpus": corpus, "labels": ["walrus", "wide"]})
    assert "zoo under walrus" in answer(run) and "zoo under wide" in answer(run)


def test_every_term_has_a_whole_sentence():
    assert [term.name for term in terms() if not term.means.endswith(".")] == []


def test_a_hebrew_name_keeps_to_itself_in_a_sentence():
    run = judged(**{"שופט 2": wrong_on(0.1)})
    assert "How well does <bdi>שופט 2</bdi> match" in run.report.read_text()
    corpus = {"path": "c.csv", "labels": {"ישן": {"column": "label"}, "חדש": {"column": "שופט 2"}}}
    assert '"><bdi>ישן</bdi> to <bdi>חדש</bdi></th>' in labelprobe.review(corpus=corpus).report.read_text()


def test_a_drawn_sample_is_followed_by_reading_its_answers():
    assert next_step(labelprobe.review(corpus="sample", budget=20, out="asked"))[1][:2] == [
        "review",
        "out=asked",
    ]


def test_the_worst_slice_is_named_unless_all_are_alike():
    run = judged(by="kind", judge=lambda label, kind, _: label ^ (kind == "c"))
    assert "least often right on kind = c: 0.0%" in answer(run) and "luck" not in answer(run)
    assert "partly bad luck" in answer(judged(by="kind", even=wrong_on(0.2)))
    opening = run.report.read_text().partition("</header>")[0]
    assert "figures/worst-slices.pdf" in opening
    assert "most confident" not in opening
    assert opening.count("labelled positive, predicted negative") == 2
    assert "least often" not in answer(judged(rows=200, by="kind", perfect=wrong_on(0)))


def test_rows_without_labels_get_predictions_and_no_verdict_on_the_judge():
    run = labelprobe.evaluate(
        corpus=["a!", "b", "c", "d"], judge=lambda texts: [float("!" in t) for t in texts]
    )
    assert "no labels, so they can't tell" in answer(run) and "calls 25.0%" in answer(run)


def test_flips_are_told_in_the_right_direction():
    corpus, truth = changed_corpus(".", 90)
    frame = pd.read_csv(corpus["path"]).assign(new=lambda rows: rows["text"].map(truth))
    keys = {"data": frame, "labels": {"old": {"column": "old"}, "new": {"column": "new"}}}
    text = answer(labelprobe.compare(corpus=keys))
    assert "differ on 33.3%" in text and "chance" not in text
    assert "30 rows flip from positive under old to negative under new, and 0 the other way" in text
    assert "can't be told yet" in answer(labelprobe.review(corpus=keys, out="waiting"))
    frame.to_csv("both.csv", index=False)
    on_disk = {"path": "both.csv", "labels": keys["labels"]}
    assert "So that is new on most flips" in answer(reviewed(on_disk, truth, "decided"))
    coin = {text: number % 2 for number, text in enumerate(truth)}
    assert "does not show either" in answer(reviewed(on_disk, coin, "undecided"))
    keys["data"] = frame.assign(new=np.random.default_rng(1).integers(2, size=90))
    assert "can't be told from chance" in answer(labelprobe.compare(corpus=keys))


def test_a_study_names_a_difference_only_where_there_is_one(zoo, tiny_encoder):
    corpus = {"path": zoo, "labels": {"narrow": {"column": "label"}, "wide": {"column": "wide"}}}
    keys = {"corpora": {"zoo": corpus}, "models": ["svm"], "baselines": [], "labels": "narrow"}
    mixes = {name: {"corpus": "zoo", "labels": name} for name in ("wide", "narrow")}
    text = answer(labelprobe.train(mixes=mixes, **keys))
    assert "The highest macro-F1 is 1.00" in text and "svm/narrow ahead of svm/wide" in text
    alike = {"all": mixes["narrow"], "most": mixes["narrow"] | {"limit": 200}}
    assert "ahead" not in answer(labelprobe.train(mixes=alike, **keys))
    text = answer(labelprobe.train(mixes=mixes, **keys | {"models": [tiny_encoder], "epochs": 1}))
    assert "With one seed" in text


def test_an_end_that_would_round_to_the_value_beside_it_gets_more_places():
    record = {"value": 0.53, "low": 0.5023, "high": 0.56}
    assert with_interval(record) == "0.53 (0.50 to 0.56)"
    assert with_interval(record, beside=0.5) == "0.530 (0.502 to 0.560)"


@pytest.mark.parametrize("command", EVERY)
def test_every_report_opens_on_its_answer_and_all_its_warnings(command, unbroken, capsys, real_width):
    _, run, _ = unbroken(command)
    capsys.readouterr()
    assert main(["report", f"out={run.path}"]) == 0
    printed = capsys.readouterr().out
    first, *others = labelprobe.Run(run).info["findings"]
    assert first["question"].endswith("?")
    assert first["text"] in " ".join(printed.split())
    assert all(len(line) <= 100 or str(run.path) in line for line in printed.splitlines())
    assert printed.rstrip().rpartition("\n\n")[2].startswith("Next, ")
    opening, _, rest = run.report.read_text().partition("</header>")
    assert opening.count("<img") == 1
    assert opening.count('class="warning"') == sum(bool(each.get("is_warning")) for each in others)
    assert 'class="warning"' not in rest
    explained = re.findall("<div><dt>(.*?)</dt>", opening + rest)
    assert len(explained) == len(set(explained)) > 0

    name, *words = shlex.split(" ".join(next_step(run)[1]))
    schema = part_of(name, "config").Config
    assert load_config(schema, None, parse_overrides(words, schema.verbatim))


def test_the_next_command_runs_as_printed_whatever_the_names(capsys):
    corpus, _ = changed_corpus(".", 60)
    Path(corpus["path"]).rename("it's $(here).csv")
    keys = [
        "corpus=it's $(here).csv",
        "corpus.labels={v1.0: {column: old}, b: {column: animal, contains: walrus}}",
    ]
    assert main(["compare", *keys]) == 0
    program, *words = shlex.split(capsys.readouterr().out.rpartition(":\n")[2].replace("\\\n", ""))
    assert (program, words[0], main([*words, "out=next"])) == ("labelprobe", "review", 0)
    assert labelprobe.Run("next").value("flips") == 20


def test_a_wide_table_is_printed_in_parts_with_its_figures_whole(capsys, real_width):
    figures = [f"0.{number:03}\n0.100 to 0.900" for number in range(12)]
    show_table("Wide", ["judge", *map(str, range(12))], [["a rather long name", *figures]])
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= 100
    assert (printed.count("0.100 to 0.900"), printed.count("a rather long name")) == (12, 3)
