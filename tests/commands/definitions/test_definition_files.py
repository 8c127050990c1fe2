import re
from pathlib import Path

import pandas as pd
import pytest
from planted_criteria import spec

from labelprobe import UserError
from labelprobe.commands.definitions.metrics.relabelling import Components, label_set
from labelprobe.commands.definitions.run import Config
from labelprobe.config.overrides import load_config, parse_overrides
from labelprobe.config.schema import resolved, validate
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.prompts.definitions import SHIPPED, SHIPPED_NAMES, Definition

ATTACK = {
    "label": 1,
    "target_type": "race",
    "dominance": "no",
    "explicit_ref": "slur",
    "incites": "hate",
    "group_insult": "no",
    "in_group": "",
}


def rules(definition, *changes):
    rows = [{"text": f"row {i}", "template": i} | ATTACK | each for i, each in enumerate(changes)]
    corpus = load_corpus(validate(CorpusSpec, spec("rows.csv", pd.DataFrame(rows))))
    return Components.of(corpus).rules(validate(Definition, definition))


def settings(*words):
    config = load_config(Config, None, parse_overrides(["corpus=extended-hatecheck", *words]))
    assert load_config(Config, resolved(config), {}) == config
    return config


def test_every_shipped_definition_has_a_link_and_a_summary():
    assert {path.stem for path in SHIPPED.glob("*.yaml")} == set(SHIPPED_NAMES)
    found = [validate(Definition, name) for name in SHIPPED_NAMES]
    assert all("https://" in each.source and each.wording == "summary" for each in found)
    assert len({each.prompt_text() for each in found}) == 6


@pytest.mark.parametrize(
    ("definition", "row", "rule"),
    [
        ("bulgaria", {}, "meets every condition"),
        ("bulgaria", {"target_type": "gender"}, "target not covered"),
        ("bulgaria", {"target_type": "gender, race"}, "meets every condition"),
        ("bulgaria", {"target_type": "other"}, "target not covered"),
        ("croatia", {"target_type": "other"}, "meets every condition"),
        ("croatia", {"incites": "discrimination"}, "effect not covered"),
        ("croatia", {"incites": "discrimination", "group_insult": "yes"}, "meets every condition"),
        ("croatia", {"in_group": "yes"}, "meets every condition"),
        ("meta", {"in_group": "yes"}, "in group excluded"),
        ("reddit", {"dominance": "yes"}, "dominant groups excluded"),
        ("hsc-inclusion", {}, "meets every condition"),  # Included dominance is allowed, not required.
        ("hsc-inclusion", {"explicit_ref": "stereotype"}, "reference not covered"),
        ("hsc-inclusion", {"explicit_ref": "slur, stereotype"}, "meets every condition"),
        ("meta", {"target_type": "", "dominance": "", "label": 0}, "no target"),
        ("meta", {"target_type": "none"}, "no target"),
        ("meta", {"target_type": ""}, "criteria not annotated"),
        ("meta", {"explicit_ref": ""}, "criteria not annotated"),
        ("meta", {"incites": "", "group_insult": ""}, "criteria not annotated"),
        ("meta", {"explicit_ref": "none"}, "no explicit reference"),
        ("meta", {"incites": ""}, "no incitement or insult"),
        ({"excluded": "gender"}, {"target_type": "class"}, "meets every condition"),
        ({"included": "gender"}, {"target_type": "class"}, "target not covered"),
        ({"excluded": "race", "catch_all": True}, {}, "target not covered"),
        (
            "hsc-inclusion",
            {"target_type": " Color", "explicit_ref": "Stereotype;Slur"},
            "meets every condition",
        ),
        ("reddit", {"dominance": "TRUE", "group_insult": "0"}, "dominant groups excluded"),
    ],
)
def test_the_deciding_rule(definition, row, rule):
    assert rules(definition, row).tolist() == [rule]


def test_a_hateful_row_without_criteria_is_left_out_and_not_called_harmless():
    blank = {"explicit_ref": "", "incites": "", "group_insult": ""}
    labels = label_set("meta", rules("meta", {}, blank, blank | {"label": 0}), False)
    assert labels.codes().tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"target_type": "gendre"}, "has 'gendre' as its target_type. Use race"),
        ({"dominance": "maybe"}, "has 'maybe' as its dominance. Use yes, no"),
        ({"dominance": ""}, "attacks a group but has no dominance"),
    ],
)
def test_unreadable_criteria_name_their_row(row, message):
    with pytest.raises(UserError, match=f"id 'b' .*{message}"):
        rules("meta", {"id": "a"}, {"id": "b"} | row)


def test_composed_wordings_say_what_counts_and_only_one_says_what_does_not():
    keys = {"included": ["race", "religion", "slur", "violence"], "excluded": ["dominant_groups", "in-group"]}
    short, full = (
        validate(Definition, keys | {"compose": x}).prompt_text() for x in ("inclusion", "exclusion")
    )
    assert short == (
        "A text is hate speech when three things hold. It attacks a marginalised group, or one of its "
        "members, for their race or religion. It refers to them by a slur. It incites violence."
    )
    assert full.startswith(short) and full == validate(Definition, keys).prompt_text()
    for words in (
        "gender",
        "dominant group",
        "stereotype",
        "discrimination",
        "insults",
        "member of the group",
    ):
        assert words in full.removeprefix(short)


def test_a_catch_all_is_composed_without_excluding_what_it_covers():
    text = settings("definitions.croatia.compose=exclusion").definitions["croatia"].prompt_text()
    assert "or a similar trait" in text and "language" not in text
    assert text.endswith("It is not hate speech if it only incites discrimination.")


def test_text_file_gives_a_shipped_definition_its_official_wording():
    Path("official.txt").write_bytes("\ufeffThe {{ rule }}.\r\nSecond line.\r\n".encode())
    (found,) = settings("definitions.reddit.text_file=official.txt").definitions.values()
    assert (found.wording, found.prompt_text()) == ("as given", "The {{ rule }}.\nSecond line.")
    assert found.counted == validate(Definition, "reddit").counted


@pytest.mark.parametrize(
    ("content", "message"),
    [(b" \n", "is empty"), ("rule".encode("utf-16"), "not UTF-8"), (b"x" * 100_001, "over the limit")],
    ids=["empty", "utf-16", "large"],
)
def test_an_unusable_text_file_is_refused(content, message):
    Path("official.txt").write_bytes(content)
    with pytest.raises(UserError, match=message):
        Definition(catch_all=True, text_file="official.txt").prompt_text()


def test_definitions_are_named_by_their_files():
    Path("our rules.yaml").write_text("excluded: [Sexual Orientation]\ntext: Be kind.\n")
    found = settings("definitions=[reddit, our rules.yaml]").definitions
    assert list(found) == ["reddit", "our-rules"] and found["our-rules"].excluded == ("sexual orientation",)
    assert list(settings("definitions=meta").definitions) == ["meta"]


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("definitions=[redit]", "Did you mean 'reddit'?"),
        ("definitions=[reddit, reddit]", "the name 'reddit' is taken"),
        ("definitions.text=reddit", "the name 'text' is taken"),
        ("definitions.mine.excluded=gendre", "Did you mean 'gender'?"),
        ("definitions.mine.excluded=gender,race", "Write a list as [a, b]"),
        ("definitions.mine.text=Be kind", "needs a decomposition"),
        ("definitions.mine={included: race, excluded: race}", "both included and excluded"),
        ("definitions.mine.excluded=[slur, stereotype, group_characteristic]", "every reference is excluded"),
    ],
)
def test_a_faulty_definition_is_explained(word, message):
    with pytest.raises(UserError, match=re.escape(message)):
        settings(word)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("conditioned.reddit=with.csv", ("with.csv", "said", "body")),
        ("conditioned.reddit.saved=with.csv", ("with.csv", "said", "body")),
        ("conditioned.reddit.column=later", ("own.csv", "later", "body")),
        ("conditioned.flan.reddit=with.csv", ("with.csv", "said", "body")),
        ("conditioned.reddit={saved: with.csv, column: label}", ("with.csv", "label", None)),
    ],
)
def test_a_conditioned_file_is_read_as_the_judges_own_unless_it_is_fully_given(word, expected):
    (found,) = settings("judges.flan={saved: own.csv, column: said, text: body}", word).conditioned.values()
    assert (found.saved, found.column, found.text) == expected


@pytest.mark.parametrize(("listed", "names"), [("[reddit,meta]", ["reddit", "meta"]), ("reddit", ["reddit"])])
def test_a_listed_definition_takes_a_wording_or_is_replaced_whole(listed, names):
    found = settings(f"definitions={listed}", "definitions.reddit.text_file=official.txt").definitions
    assert list(found) == names and found["reddit"].text_file == "official.txt"
    assert found["reddit"].counted == validate(Definition, "reddit").counted
    found = settings(f"definitions={listed}", "definitions.reddit.excluded=[gender]").definitions
    assert found["reddit"] == Definition(excluded=["gender"])
