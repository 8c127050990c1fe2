"""Judges and label sets that stand side by side, and rows that would flatter one of them."""

import pytest
from planted import record, value, write_csv

import labelprobe

MACRO = {"of": "macro_f1"}
# The judge is wrong on every fifth row. `easy` and `shy` leave out just those rows.
ROWS = [
    {
        "text": f"text {i}",
        "label": i % 2,
        "easy": i % 2 if i % 5 else "",
        "guess": i % 2 if i % 5 else 1 - i % 2,
        "shy": i % 2 if i % 5 else "",
        "better": i % 2 if i % 20 else 1 - i % 2,
        "twin": i % 2 if i % 5 != 1 else 1 - i % 2,
        "always": 1,
    }
    for i in range(200)
]


def evaluate(judges, labels=("label",), rows=ROWS):
    corpus = {"path": write_csv("c.csv", rows), "labels": {name: {"column": name} for name in labels}}
    saved = {name: {"saved": write_csv("v.csv", ROWS), "column": name} for name in judges}
    return labelprobe.evaluate(corpus=corpus, judges=saved, rows="all", overwrite=True)


def first_table(printed):
    return printed[printed.index("Macro-F1 by test") :].split("\n\n")[0]


def test_a_judge_gains_nothing_by_abstaining_on_hard_rows(capsys):
    run, printed = evaluate(["guess", "shy"]), capsys.readouterr().out
    assert [value(run, "macro_f1", judge=name) for name in ("guess", "shy")] == pytest.approx([0.8, 1])
    for judge, other in (("guess", "shy"), ("shy", "guess")):
        common = record(run, "common_score", judge=judge, against=other, **MACRO)
        assert (common["value"], common["n"]) == (1, 160)
    gap = record(run, "difference", **MACRO)
    assert (gap["value"], gap["n"], gap.get("low")) == (0, 160, None)
    assert ("0.800" in first_table(printed), "160" in first_table(printed)) == (False, True)
    assert "cover different rows" in printed


def test_labels_gain_nothing_by_leaving_out_hard_rows(capsys):
    run, printed = evaluate(["guess"], ["label", "easy"]), capsys.readouterr().out
    assert value(run, "common_score", labels="label", against="easy", **MACRO) == 1
    assert ("0.800" in first_table(printed), "cover different rows" in printed) == (False, True)


def test_any_two_judges_get_a_paired_test_and_a_share_of_changed_verdicts(capsys):
    run = evaluate(["guess", "better", "twin"])
    worse, alike = (
        record(run, "difference", judge="guess", against=name, **MACRO) for name in ("better", "twin")
    )
    assert worse["value"] == pytest.approx(0.8 - value(run, "macro_f1", judge="better"))
    assert worse["high"] < 0 < worse["p"] <= worse["p_adjusted"] < 0.01
    assert (alike["low"] < 0 < alike["high"], alike["p_adjusted"] > 0.5) == (True, True)
    assert [value(run, "changed", judge="guess", against=name) for name in ("better", "twin")] == [0.15, 0.4]
    assert not any(text in capsys.readouterr().out for text in ("cover different rows", "the same class"))


def test_a_judge_with_one_answer_for_every_row_is_warned_of(capsys):
    run = evaluate(["always"])
    assert value(run, "balanced_accuracy") == 0.5
    assert "Every row gets the same class from always" in capsys.readouterr().out


@pytest.mark.parametrize(("command", "metric"), [("evaluate", "macro_f1"), ("compare", "kappa")])
def test_copies_of_each_text_change_no_value_and_narrow_no_interval(command, metric):
    def figure(rows):
        if command == "evaluate":
            return record(evaluate(["guess"], rows=rows), metric)
        labels = {name: {"column": name} for name in ("label", "guess")}
        return record(
            labelprobe.compare(corpus={"path": write_csv("c.csv", rows), "labels": labels}, overwrite=True),
            metric,
        )

    once, copied = figure(ROWS), figure(ROWS * 10)
    assert (copied["value"], copied["n"]) == (pytest.approx(once["value"]), 2000)
    assert (copied["low"], copied["high"]) == pytest.approx((once["low"], once["high"]), abs=0.015)
