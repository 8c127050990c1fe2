import random

import pandas as pd
import pytest
from planted import planted_rows, write_csv

import labelprobe
from labelprobe.metrics.marks import find_marks, first_of_each, lopsided_marks, name_of_mark

ROWS = planted_rows(300)
NAMES = {
    "\u200b": "the zero width space (U+200B)",
    "\u00a0": "the no-break space (U+00A0)",
    "\u3164": "the hangul filler (U+3164)",
    "\ufe0f": "the variation selector-16 (U+FE0F)",
    "\U000e0041": "the tag latin capital letter a (U+E0041)",
    "\ue000": "the private-use character (U+E000)",
    "\r": "the carriage return (U+000D)",
    "\x01": "the control character (U+0001)",
    "\ufffd": "the replacement character (U+FFFD)",
    "\u043e": "the cyrillic small letter o (U+043E)",
    "\u0301": "the combining acute accent (U+0301)",
    "\u0663": "the arabic-indic digit three (U+0663)",
    "😀": "the grinning face (U+1F600)",
}


def with_mark(mark, is_marked):
    return [row | {"text": row["text"].replace(" ", f" {mark}", int(is_marked(row)))} for row in ROWS]


def give_aways(rows):
    frame = pd.DataFrame(rows)
    texts = frame["text"]
    codes = frame["label"].to_numpy()
    marks = lopsided_marks(find_marks(texts), codes, ("no", "yes"), first_of_each(texts, codes))
    return [(name_of_mark(mark.mark), mark.class_name) for mark in marks if mark.gives_away]


@pytest.mark.parametrize(("mark", "name"), NAMES.items(), ids=NAMES.values())
def test_any_character_gives_a_class_away_unless_it_is_spread_over_both(mark, name):
    rng = random.Random(0)
    assert give_aways(with_mark(mark, lambda row: row["label"])) == [(name, "yes")]
    assert give_aways(with_mark(mark, lambda row: rng.random() < 0.3)) == []


@pytest.mark.parametrize("mark", ["4", "é", "❤\ufe0f", "👩\u200d🍳"])
def test_a_rare_letter_digit_or_emoji_is_a_cue_like_any_word(mark):
    rows = [{"text": f"row 0{'x' * i}", "label": i % 2} for i in range(1000)]
    for row in rows[:80:2]:
        row["text"] += mark
    assert give_aways(rows) == []
    assert give_aways([row | {"text": row["text"].replace(mark, "\u200b")} for row in rows]) != []


def test_spaces_at_the_ends_raise_one_alarm():
    def padded(positive, negative):
        forms = [positive[i % 2] if row["label"] else negative for i, row in enumerate(ROWS)]
        return [row | {"text": form.format(row["text"])} for row, form in zip(ROWS, forms, strict=True)]

    assert give_aways(padded([" {}", "{} "], "{}")) == [("a space at either end", "yes")]
    assert give_aways(padded([" {} ", " {} "], "{} ")) == [("a space at the start", "yes")]


@pytest.mark.parametrize("is_planted", [True, False])
def test_the_report_names_an_invisible_character_only_where_it_goes_with_the_label(is_planted):
    rows = with_mark("\u2060", lambda row: row["label"] or not is_planted)
    page = labelprobe.audit(corpus=write_csv("c.csv", rows)).report.read_text(encoding="utf-8")
    sentence = "the word joiner (U+2060) nearly gives the class away: it stands in 100.0% of the positive"
    assert (sentence in page, "gives the class away" in page) == (is_planted, is_planted)
