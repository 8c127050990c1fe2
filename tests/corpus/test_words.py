import json
from pathlib import Path

import pytest
from planted import value, write_csv

import labelprobe
from labelprobe import UserError
from labelprobe.corpus.spacing import unsegmented
from labelprobe.corpus.words import prose_words, word_key, word_spans
from labelprobe.lexicon.keys import load_lexicon
from labelprobe.lexicon.storage import open_saved_lexicon, save_lexicon

SPELLINGS = {
    "Arabic vowels": ("كتاب", "كِتَابٌ"),
    "tatweel": ("كتاب", "كتـــاب"),
    "Arabic shapes": ("كتاب", "\ufedb\ufe98\ufe8e\ufe8f"),
    "a pointed term": ("كِتَاب", "كتاب"),
    "Persian kaf": ("کتاب", "كتاب"),
    "half space": ("کتاب\u200cها", "کتاب\u200cها"),
    "half space left out": ("کتاب\u200cها", "کتابها"),
    "dotted capital": ("inek", "İNEK"),
    "dotless capital": ("ılık", "ILIK"),
    "English capital": ("igloo", "IGLOO"),
    "niqqud": ("ספר", "סֵ\u034fפֶר"),
    "Hindi": ("किताब", "किताब"),
    "full width": ("otter", "ｏｔｔｅｒ"),
    "joiners": ("otter", "o\u200dt\u00adt\u2060er"),
}
CLAUSES = ["今天的天气非常暖和", "猫が庭で寝ています", "แมวนอนอยู่ในสวน"]
SEGMENTED = ["今天 的 天气 非常 暖和", "猫 が 庭 で 寝て います", "แมว นอน อยู่ ใน สวน"]


def dictionary(*terms):
    lines = "".join(f"{term}\t1\n" for term in terms)
    Path("mine.dic").write_text(f"%\n1\tthing\n%\n{lines}", encoding="utf-8")
    return "mine.dic"


def counts(lexicon, text):
    return lexicon.features([text]).loc[0, ["wc", "thing"]].tolist()


@pytest.mark.parametrize(("term", "written"), SPELLINGS.values(), ids=SPELLINGS)
def test_a_word_is_one_word_and_is_found_however_it_is_written(term, written):
    assert counts(load_lexicon(dictionary(term, "ırmak")), f"x {written}") == [2, 50]
    assert word_spans(f"x {written}") == [(0, 1), (2, 2 + len(written))]
    assert len(prose_words(f"x {written} @someone")) == 2


@pytest.mark.parametrize(("one", "other"), [("سأل", "سال"), ("कम", "काम"), ("sık", "sik"), ("año", "ano")])
def test_marks_that_are_spelling_keep_words_apart(one, other):
    assert word_key(one) != word_key(other)
    assert counts(load_lexicon(dictionary(one)), other) == [1, 0]


def test_the_language_says_what_a_capital_i_is():
    assert [word_key("ILIK", language) for language in ("tr", "en")] == ["ılık", "ilik"]


def test_a_stored_model_keeps_the_word_rules_that_it_was_trained_with():
    path = Path("lexicon.json")
    text = "كِتَاب a\u200cb"
    save_lexicon(load_lexicon(dictionary("كتاب")), path)
    assert counts(open_saved_lexicon(path), text) == [2, 50]
    (saved,) = json.loads(path.read_text(encoding="utf-8"))
    del saved["word_rules"]  # As the first release wrote it.
    path.write_text(json.dumps([saved]))
    assert counts(open_saved_lexicon(path), text) == [3, 0]
    first_rules = load_lexicon(dictionary("كِتَاب"), word_rules=1)
    assert [counts(first_rules, word)[1] for word in ("كِتَاب", "كتاب")] == [100, 0]


def test_only_clauses_without_spaces_count_as_unsegmented():
    assert unsegmented(CLAUSES).all()
    assert not unsegmented([*SEGMENTED, "we flew from 北京 to 上海 last week", "שלום", "😀"]).any()
    assert counts(load_lexicon(dictionary("天气")), SEGMENTED[0]) == [5, 20]


def test_commands_refuse_or_leave_out_text_without_spaces():
    rows = [{"text": f"{text}{i}", "label": i % 2} for i in range(4) for text in CLAUSES]
    corpus = write_csv("c.csv", rows)
    with pytest.raises(UserError, match=r"12 of the 12 texts have no spaces.*Segment them"):
        labelprobe.cues(corpus=corpus, lexicons=dictionary("天气"))
    with pytest.raises(UserError, match="Segment them"):
        labelprobe.explain(corpus=corpus, judge=lambda texts: [0.5] * len(texts))
    run = labelprobe.audit(corpus=write_csv("d.csv", [*rows, {"text": "one two three", "label": 0}]))
    assert (value(run, "unsegmented"), value(run, "median_length", of="words")) == (12, 3)
