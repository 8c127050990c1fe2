from contextlib import suppress
from pathlib import Path

import liwc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import planted_rows, value, write_csv

import labelprobe
from labelprobe import UserError
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.lexicon.dic import parse_dic
from labelprobe.lexicon.dimensions import load_dimensions
from labelprobe.lexicon.entries import Origin, WordList
from labelprobe.lexicon.features import Lexicon, coverage_in
from labelprobe.lexicon.keys import load_lexicon
from labelprobe.lexicon.storage import open_saved_lexicon, save_lexicon

DIC = "%\n1\tpet\n2\twild\n3\thedge\n%\ncat*\t1\ncatfish\t2\nsea lion\t2\nlion\t1\nkind\t<of>3/1\n"
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def lexicon_of(content, name="mine.dic", encoding="utf-8"):
    Path(name).write_bytes(content.encode(encoding))
    return load_lexicon(name)


def scores(lexicon, text, *cues):
    return lexicon.features([text]).loc[0, list(cues)].tolist()


@pytest.mark.parametrize(
    "content",
    [
        DIC,
        "\ufeff" + DIC.replace("\n", "\r\n"),
        DIC.replace("\t", "\t\t"),
        DIC.replace("\t", "  "),
        DIC.replace("1", "001").replace("\n%\n", "\n\n%\t\n"),
        DIC.upper(),
    ],
)
def test_a_dic_as_people_save_it_counts_phrases_first_and_exact_words_before_wildcards(content):
    text = "Cats, a catfish and a sea lion: kind of a kind lion!"  # Twelve words.
    found = scores(lexicon_of(content), text, "wc", "pet", "wild", "hedge", "dic", "comma", "exclam")
    assert found == pytest.approx([12, *(100 * count / 12 for count in (3, 3, 1, 7, 1, 1))])


@pytest.mark.parametrize(
    "content", ['Word,Pet,Wild\ncat*,X,\n"sea lion",0.5,2\n', "Wild;DicTerm;Pet\n;cat*;x\n2;sea lion;0,5\n"]
)
def test_a_dicx_has_weights(content):
    lexicon = lexicon_of(content, "mine.dicx")
    assert scores(lexicon, "cats and sea lion", "pet", "wild") == [50, 100]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (DIC + "dog\t9\n", "a.dic", "line 11: '9' is not the number of a category"),
        (DIC + "dog\n", "a.dic", "has no category"),
        ("cat\t1\n", "a.dic", "between two lines"),
        ("DicTerm,pet\ncat,maybe\n", "a.dicx", "'maybe' under 'pet'"),
        (DIC + "x" * 20_000 + "\t1\n", "a.dic", "over the limit"),
        ("", "a.csv", "not LIWC-22's output"),
        ('id,WC,Dic\na,"1,250",80\n', "a.csv", "'1,250' in column 'wc'"),
    ],
    ids=range(7),
)
def test_a_faulty_dictionary_is_named(content, name, message):
    with pytest.raises(UserError, match=message):
        lexicon_of(content, name)


def test_another_encoding_is_asked_for_and_then_read():
    with pytest.raises(UserError, match=r"lexicons\.encoding=cp1255"):
        lexicon_of("%\n1\tpet\n%\nחתול\t1\n", encoding="cp1255")
    assert scores(load_lexicon({"path": "mine.dic", "encoding": "cp1255"}), "החתול", "pet") == [100]


@SEEDED
@given(st.text("%\n\t 12ab*<>()/,", max_size=60))
def test_any_dic_is_read_or_refused(tail):
    with suppress(UserError):
        lexicon = Lexicon([WordList(Origin("x"), *parse_dic(f"%\n1\tone\n2\ttwo\n%\n{tail}", "x"))])
        assert 0 <= scores(lexicon, "a ab b 1", "dic")[0] <= 100


WORD = st.text("abc", min_size=1, max_size=4)


@SEEDED
@given(st.dictionaries(WORD, st.sampled_from("12"), min_size=1), st.sets(WORD), st.lists(WORD, min_size=1))
def test_counts_equal_the_liwc_packages(exact, stems, words):
    # That package takes the shortest wildcard even over an exact word, so no entry here starts another.
    stems = [s for s in stems if not any(t.startswith(s) for t in [*exact, *stems - {s}])]
    lines = [*(f"{word}\t{number}" for word, number in exact.items()), *(f"{stem}*\t2" for stem in stems)]
    ours = lexicon_of("\n".join(["%", "1\tone", "2\ttwo", "%", *lines]))
    parse, _ = liwc.load_token_parser("mine.dic")
    theirs = [100 * sum(name in set(parse(word)) for word in words) / len(words) for name in ("one", "two")]
    assert scores(ours, " ".join(words), "one", "two") == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("word", "cue", "expected"),
    [
        ("וכשהממשלה", "politic", 100),
        ("מֶמְשָׁלָה", "politic", 100),
        ("בצה״ל", "power", 100),
        ("לצהל", "power", 100),
        ("טיפשים", "insult", 100),
        ("מלא", "negate", 0),  # Not מ + לא: that stem has two letters.
    ],
)
def test_hebrew_prefixes_niqqud_and_gershayim(word, cue, expected):
    assert scores(load_lexicon("open-he"), word, cue, "wc") == [expected, 1]


@pytest.mark.parametrize(
    ("name", "texts"), [("open-en", ("lovely", "table", "awful")), ("open-he", ("נהדר", "שולחן", "נורא"))]
)
def test_the_open_lexicons_have_the_papers_cues_and_a_tone(name, texts):
    lexicon = load_lexicon(name)
    assert {row.cue for row in load_dimensions().paper} <= set(lexicon.columns)
    assert len(load_dimensions().paper) == 25
    (words,) = lexicon.lists
    assert len(words.entries) >= 1500
    assert {cue for entry in words.entries for cue in entry.weights} == set(words.categories)
    assert lexicon.features([*texts, ""])["tone"].tolist() == [75, 50, 25, 50]


@pytest.mark.parametrize(
    ("corpus", "name", "least"), [("latent-hatred", "open-en", 0.7), ("hebrew-facebook", "open-he", 0.5)]
)
def test_coverage_of_the_public_corpora(mirror, corpus, name, least):
    assert (
        coverage_in(load_lexicon(name).features(load_corpus(CorpusSpec(name=corpus)).rows["text"])) >= least
    )


def test_the_catalogs_lexicons_and_a_published_dic_combine(mirror):
    (dic,) = (mirror / "medianeuroscience").rglob("*.dic")
    lexicon = load_lexicon("open-en", "empath", "hebrew-abusive", "hebrew-psychological", dic)
    assert [len(words.categories) for words in lexicon.lists[1:]] == [194, 9, 73, 10]
    assert scores(lexicon, "hate", "emo_anger", "empath:hate") == [100, 100]


def test_a_saved_copy_counts_the_same():
    lexicon = lexicon_of(DIC)
    save_lexicon(lexicon, Path("copy.json"))
    assert open_saved_lexicon(Path("copy.json")).fingerprint() == lexicon.fingerprint()


def test_liwc_22s_output_is_joined_by_id_and_the_users_columns_are_no_features():
    rows = planted_rows(60)
    write_csv("c.csv", rows)
    scored = [
        {
            "id": r["id"],
            "label": r["label"],
            "Segment": 1,
            "WC": 9,
            "Tone": "",
            "Dic": 80,
            "Sea": f"{r['label']},5",
        }
        for r in reversed(rows)
    ]
    keys = {
        "corpus": "c.csv",
        "lexicons": write_csv("liwc.csv", scored),
        "models": "xgboost",
        "search": "none",
    }
    run = labelprobe.cues(**keys)
    assert (run.info["cues"], run.table("cues")["cue"].tolist()) == (["wc", "tone", "dic", "sea"], ["sea"])
    assert (value(run, "auc"), value(run, "lexicon_coverage")) == (1, pytest.approx(0.8))
    write_csv("liwc.csv", scored[1:])
    with pytest.raises(UserError, match="no scores for 1 of"):
        labelprobe.cues(**keys, overwrite=True)
