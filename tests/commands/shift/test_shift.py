"""Planted worlds, in which the cause of a drop is known."""

import re

import pytest
from planted import record, value, write_csv

import labelprobe

TERMS = ("base_rate", "domain", "annotation", "selection")
EFFECTS = ("labels_effect", "texts_effect")
BALANCED = {"of": "balanced_accuracy"}


def rows(name, *blocks):
    """Each block is (rows, own label, aligned label, prediction)."""
    kinds = [kind for count, *kind in blocks for _ in range(count)]
    return [
        {"text": f"{name} {i}", "own": own, "aligned": aligned, "guess": guess}
        for i, (own, aligned, guess) in enumerate(kinds)
    ]


def judged(positives, recall, negatives, specificity, narrowed=0.0):
    """Blocks whose own labels call the share `narrowed` of the aligned positives negative."""
    found, cleared = round(positives * recall), round(negatives * specificity)
    hateful = [(found, 1), (positives - found, 0)]
    return [
        *((round(count * (1 - narrowed)), 1, 1, guess) for count, guess in hateful),
        *((round(count * narrowed), 0, 1, guess) for count, guess in hateful),
        (cleared, 0, 0, 0),
        (negatives - cleared, 0, 0, 1),
    ]


def without_hard_rows(blocks):
    """Three in five of the rows that the judge gets wrong lose their aligned label."""
    for count, own, aligned, guess in blocks:
        left = round(0.6 * count) * (guess != aligned)
        yield from ((count - left, own, aligned, guess), (left, own, "", guess))


SKILLED = judged(500, 0.8, 500, 0.9)
COIN = judged(500, 0.5, 500, 0.5)
# The source, the target, and the true effects of the labels and of the texts. Every target has other shares.
WORLDS = {
    "neither": (SKILLED, judged(200, 0.8, 1800, 0.9), (0, 0)),
    "texts": (SKILLED, judged(400, 0.7, 1600, 0.8), (0, 0.1)),
    "labels": (SKILLED, judged(1250, 0.8, 750, 0.9, 0.6), (0.175, 0)),
    "both": (SKILLED, judged(1250, 0.7, 750, 0.8, 0.6), (0.125, 0.1)),
    "coin": (COIN, judged(1650, 0.5, 350, 0.5, 0.92), (0, 0)),
}


def shift(target, source=SKILLED, copies=1, **aligned):
    source, target = rows("source", *source), rows("target", *target)
    labels = {"own": {"column": "own"}, "aligned": {"column": "aligned", **aligned}}
    return labelprobe.shift(
        judge={"saved": write_csv("guesses.csv", source + target), "column": "guess"},
        source={"corpus": {"path": write_csv("source.csv", source * copies), "labels": labels}},
        target={
            "corpus": {"path": write_csv("target.csv", target * copies), "labels": labels},
            "aligned": "aligned",
        },
        rows="all",
        overwrite=True,
    )


def said(capsys):
    return " ".join(capsys.readouterr().out.split())


def blamed(printed):
    return [cause for cause in ("labels", "texts") if re.search(f"[Tt]he {cause} (cost|give back)", printed)]


def causes(truth):
    return [cause for cause, effect in zip(("labels", "texts"), truth, strict=True) if effect]


@pytest.mark.parametrize("world", WORLDS)
def test_the_sentence_names_the_true_cause_and_no_other(world, capsys):
    source, target, truth = WORLDS[world]
    run, printed = shift(target, source), said(capsys)
    assert [value(run, effect, **BALANCED) for effect in EFFECTS] == pytest.approx(truth)
    assert blamed(printed) == causes(truth)
    assert ("not clearly better than chance" in printed) == (world == "coin")
    assert bool(list((run.path / "figures").glob("shift-*.png"))) == (world != "coin")
    assert "can't settle" not in printed
    for of in ("macro_f1", "accuracy"):
        for parts in (EFFECTS, TERMS):
            assert sum(value(run, part, of=of) for part in parts) == pytest.approx(value(run, "drop", of=of))


@pytest.mark.parametrize("world", WORLDS)
def test_hard_rows_without_an_aligned_label_bring_no_false_cause(world, capsys):
    source, target, truth = WORLDS[world]
    run, printed = shift(without_hard_rows(target), source), said(capsys)
    labels_differ = any(own != aligned for count, own, aligned, _ in target if count)
    assert set(blamed(printed)) <= set(causes(truth))
    if labels_differ:
        for effect, true in zip(EFFECTS, truth, strict=True):
            least, most = (value(run, f"{effect}_{end}", **BALANCED) for end in ("min", "max"))
            assert least - 1e-9 <= true <= most < least + 0.5
    else:
        assert [value(run, effect, **BALANCED) for effect in EFFECTS] == pytest.approx(truth)
        assert blamed(printed) == causes(truth)
    assert ("not identified" in printed) == (labels_differ and world != "coin")
    assert ("hand-picked" in printed) == (world != "coin")


def test_a_relabeller_that_shares_the_judges_mistakes_settles_nothing(capsys):
    """Only the texts differ, and the aligned labels follow 70% of the wrong verdicts."""
    target = [(700, 1, 1, 1), (90, 1, 1, 0), (210, 1, 0, 0), (800, 0, 0, 0), (60, 0, 0, 1), (140, 0, 1, 1)]
    run, printed = shift(target, model_labelled=True), said(capsys)
    assert value(run, "labels_effect", **BALANCED) > 0.15
    assert (blamed(printed), "model-labelled, this can't settle the cause" in printed) == ([], True)


def test_an_identity_has_no_interval():
    run = shift(WORLDS["texts"][1])
    for name, of in (("selection", "macro_f1"), ("annotation", "accuracy"), ("labels_effect", "macro_f1")):
        found = record(run, name, of=of)
        assert (found["value"], found.get("low"), found.get("p")) == (0, None, None)
    assert record(run, "texts_effect", **BALANCED)["low"] > 0


def test_copies_of_each_text_change_no_figure():
    blocks = judged(125, 0.8, 75, 0.8, 0.6)
    once, copied = (record(shift(blocks, copies=each), "labels_effect", **BALANCED) for each in (1, 10))
    assert [copied[key] for key in ("value", "low", "high")] == pytest.approx(
        [once[key] for key in ("value", "low", "high")], abs=0.01
    )


# The judge finds 60% of the positives and 95% of the negatives.
SOURCE = ((300, 1, 1, 1), (200, 1, 1, 0), (475, 0, 0, 0), (25, 0, 0, 1))
CASES = {
    "base_rate": ((540, 1, 1, 1), (360, 1, 1, 0), (95, 0, 0, 0), (5, 0, 0, 1)),
    "domain": ((150, 1, 1, 1), (350, 1, 1, 0), (400, 0, 0, 0), (100, 0, 0, 1)),
    "annotation": ((100, 1, 1, 1), (200, 0, 1, 1), *SOURCE[1:]),
    "selection": (*SOURCE, (200, 1, "", 0), (200, 0, "", 1)),
}


@pytest.mark.parametrize("planted", TERMS)
def test_the_planted_term_takes_the_whole_drop(planted):
    run = shift(CASES[planted], SOURCE)
    for of in ("accuracy", "macro_f1"):
        drop = value(run, "drop", of=of)
        assert drop > 0.1
        assert [value(run, term, of=of) for term in TERMS] == pytest.approx(
            [drop * (term == planted) for term in TERMS]
        )
        assert [term for term in TERMS if (record(run, term, of=of).get("low") or 0) > 0] == [planted]


def test_uncovered_rows_bound_the_aligned_score():
    run = shift(CASES["selection"], SOURCE)
    assert value(run, "coverage") == pytest.approx(1000 / 1400)
    assert [value(run, bound, of="accuracy") for bound in ("aligned_worst", "aligned_best")] == pytest.approx(
        [775 / 1400, 1175 / 1400]
    )
    # In this case the own labels make every uncovered row wrong, which is the worst case.
    assert value(run, "aligned_worst", of="macro_f1") == pytest.approx(
        value(run, "target_score", of="macro_f1")
    )


def test_a_small_drop_supports_no_claim(capsys):
    run, printed = shift(((5, 1, 1, 1), (5, 1, 1, 0), (9, 0, 0, 0), (1, 0, 0, 1)), SOURCE), said(capsys)
    assert value(run, "drop", of="accuracy") > 0
    assert ("shows no clear change from source to target" in printed, blamed(printed)) == (True, [])


def test_aligned_labels_that_cover_nothing_give_no_terms(capsys):
    run = shift(((20, 1, "", 1), (20, 0, "", 1)), SOURCE)
    assert value(run, "drop", of="accuracy") == pytest.approx(0.275)
    assert {value(run, term, of="accuracy") for term in (*TERMS, *EFFECTS)} == {None}
    assert "can't be split" in said(capsys)


@pytest.mark.parametrize("blank", [{0}, {0, 1}, {2}], ids=["own labels", "both label sets", "verdicts"])
def test_hard_rows_that_the_target_itself_leaves_out_do_not_pass_for_the_texts(blank, capsys):
    hard = [(count, *kind) for count, *kind in without_hard_rows(SKILLED) if kind[1] == ""]
    blanked = [
        (count, *("" if place in blank else cell for place, cell in enumerate((own, own, guess))))
        for count, own, _, guess in hard
    ]
    run = shift([*(each for each in without_hard_rows(SKILLED) if each[2] != ""), *blanked])
    printed = said(capsys)
    assert record(run, "texts_effect", **BALANCED)["high"] < 0
    assert (blamed(printed), "count in no score (90 in target)" in printed) == ([], True)


def test_a_few_rows_without_a_verdict_do_not_hide_a_clear_cause(capsys):
    shift([*WORLDS["texts"][1], (5, 1, 1, "")])
    assert blamed(said(capsys)) == ["texts"]


def test_agreement_on_a_few_rows_does_not_clear_the_labels(capsys):
    """Only the labels differ, but not on the 20 rows that have an aligned one."""
    others = [(count, own, "", guess) for count, own, _, guess in judged(750, 0.8, 750, 0.9, 0.3)]
    shift([*others, *judged(10, 0.8, 10, 0.9)])
    printed = said(capsys)
    assert ("falls by" in printed, blamed(printed)) == (True, [])
    assert "up to 16.1% could still differ" in printed


def test_labels_from_a_review_of_disputed_rows_settle_nothing(capsys):
    both = rows("source", *SKILLED) + rows("target", *WORLDS["labels"][1])
    answers = [
        {"text": row["text"], "aligned": row["aligned"], "model_labelled": "false"}
        | {"reviewed": str(row["own"] != row["guess"]).lower()}
        for row in both
    ]
    shift(WORLDS["labels"][1], path=write_csv("reviewed.csv", answers))
    printed = said(capsys)
    assert (blamed(printed), "reviewed on hand-picked rows, this can't settle" in printed) == ([], True)
