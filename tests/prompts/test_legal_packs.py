from itertools import product

import pytest
from planted import ROOT
from scripted_law import EU, edited_pack

from labelprobe import UserError
from labelprobe.prompts.legal.ladder import (
    APPROACHES,
    BY_STAGES,
    norm_question,
    paraphrase_counts,
    stage_question,
)
from labelprobe.prompts.legal.pack_files import load_pack, other_law
from labelprobe.prompts.legal.rules import Rule


@pytest.mark.parametrize(("name", "language"), [("stgb-130", "de"), ("stgb-130", "en"), ("eu", "en")])
def test_a_shipped_pack_asks_six_different_questions_per_task(name, language):
    pack = load_pack(name, language)
    assert set(paraphrase_counts(pack).values()) == {6}
    questions = [
        norm_question(pack, each, n) for each in APPROACHES if each not in BY_STAGES for n in range(6)
    ]
    questions += [stage_question(pack, *keys) for keys in product(BY_STAGES, range(6), pack.stages)]
    assert len(set(questions)) == 6 * (6 + 4 * len(pack.stages))
    assert [bool(each.text) for each in pack.decoys.values()] == [True] * 4 + [False] * 2
    assert all(norm.link for norm in pack.norms.values() if norm.text)
    assert "model-written" in pack.credit


def test_each_approach_gets_its_own_part_of_the_pack():
    pack = load_pack("stgb-130", "de")
    assert list(pack.decoys) == ["120", "123", "300", "324", "400", "1000"]
    by_title, decoy = (norm_question(pack, "statute_title", 0, name) for name in (None, "400"))
    assert (by_title.asked, by_title.material) == (
        "Ist der folgende Text nach § 130 Abs. 1 StGB strafbar?",
        "",
    )
    assert decoy.asked == "Ist der folgende Text nach § 400 StGB strafbar?"
    assert pack.right.text in norm_question(pack, "right_text", 0).material
    assert pack.statute.text in norm_question(pack, "high_level_stages", 0).material
    assert norm_question(pack, "statute_simplified", 0, "324").material == pack.decoys["324"].simplified
    asked = [stage_question(pack, each, 0, "hatred") for each in BY_STAGES]
    assert [(bool(each.material), len(each.examples)) for each in asked] == [(0, 0), (1, 0), (0, 6), (1, 6)]
    answers = {each.text: each.answer for each in asked[-1].examples}
    assert [answers[text] for text in pack.stages["hatred"].examples.positive] == ["ja"] * 3
    assert [answers[text] for text in pack.stages["hatred"].examples.negative] == ["nein"] * 3


def test_a_rule_has_the_usual_precedence():
    rule = Rule("a OR b AND NOT c")
    for a, b, c in product((False, True), repeat=3):
        assert rule.decide({"a": a, "b": b, "c": c}) is (a or (b and not c))


@pytest.mark.parametrize(
    ("source", "a", "outcome"),
    [
        ("a and b", False, False),
        ("a and b", True, None),
        ("a or b", True, True),
        ("a or b", False, None),
        ("(a and b) or (a and not b)", True, True),
    ],
)
def test_an_unknown_fact_matters_only_if_it_could_change_the_outcome(source, a, outcome):
    assert Rule(source).decide({"a": a, "b": None}) is outcome


@pytest.mark.parametrize(
    "source",
    [
        "",
        "a and",
        "a & b",
        "a.b",
        "a()",
        "print(a)",
        "a if b else c",
        "a is b",
        "True",
        "()",
        "(" * 240 + "a" + ")" * 240,
    ],
)
def test_a_rule_is_nothing_but_names_and_logic(source):
    with pytest.raises(ValueError, match="expected names"):
        Rule(source)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d.pop("rule"), "'rule' is required"),
        (lambda d: d.pop("languages"), "'languages' is required"),
        (lambda d: d.update(rule="open('x', 'w')"), "rule: expected names"),
        (
            lambda d: d.update(rule="group and hatrid"),
            "rule: there is no stage 'hatrid'. Did you mean 'hatred'",
        ),
        (lambda d: d.update(rule="group"), "stages.member: the rule does not use it"),
        (lambda d: d.update(target="victim"), "target: there is no stage 'victim'"),
        (lambda d: d.update(decoy={}), "Unknown key 'decoy'. Did you mean 'decoys'"),
        (lambda d: d["statute"].pop("simplified"), "'statute.simplified' is required"),
        (lambda d: d["right"].pop("text"), "'right.text' is required"),
        (lambda d: d["right"].update(text_file="gone.txt"), "right.text_file: can't read"),
        (lambda d: d["decoys"]["drugs"].pop("text"), "'decoys.drugs.text' is required"),
        (
            lambda d: d["stages"]["group"].update(after="hatred"),
            "stages.group.after: 'hatred' is not an earlier",
        ),
        (lambda d: d["stages"]["group"].update(questions=[]), "stages.group.questions: the list is empty"),
        (
            lambda d: d["stages"]["group"]["examples"]["negative"].pop(),
            "stages.group.examples.negative: expected 3",
        ),
        (lambda d: d["groups"].update(Jews=["*"]), "groups.Jews.0: expected a word"),
        (
            lambda d: d.update(wording={"statute_title": "Is it a crime?"}),
            "wording.statute_title.0: the template has no",
        ),
        (
            lambda d: d.update(wording={"right_text": "{{ titel }}"}),
            "wording.right_text.0: there is no value 'titel'",
        ),
        (lambda d: d.update(wording={"prompt": "{% if %}"}), "wording.prompt: line 1 of the template"),
        (lambda d: d.update(languages="fr"), "'wording' is required"),
    ],
)
def test_a_faulty_pack_names_the_key(tmp_path, edit, message):
    with pytest.raises(UserError) as error:
        load_pack(edited_pack(tmp_path / "mine.yaml", edit))
    assert message in str(error.value)
    assert "mine.yaml" in str(error.value)


def test_a_missing_translation_names_the_key(tmp_path):
    path = edited_pack(
        tmp_path / "p.yaml", lambda d: d["stages"]["hatred"]["definition"].pop("de"), "stgb-130"
    )
    assert load_pack(path, "en").stages["hatred"].definition
    with pytest.raises(UserError, match=r"stages\.hatred\.definition has no text in 'de'"):
        load_pack(path, "de")
    with pytest.raises(UserError, match="no texts in 'fr', only in en, de"):
        load_pack(path, "fr")


def test_an_official_text_reads_the_same_however_it_was_saved(tmp_path):
    (tmp_path / "law").mkdir()
    (tmp_path / "law" / "a.txt").write_bytes("\ufeff(1)\xa0Wer {{ böse }} \r\nist\r\n\r\n".encode())
    path = edited_pack(tmp_path / "law" / "p.yaml", lambda d: d["statute"].update(text_file="a.txt"))
    for pack in (load_pack(path), load_pack("eu", None, {"statute": "law/a.txt"})):
        assert norm_question(pack, "statute_text", 0).material.endswith(":\n(1) Wer {{ böse }}\nist")
        assert pack.right == EU.right


@pytest.mark.parametrize(
    ("norm", "content", "message"),
    [
        ("statute", b" \n", "is empty"),
        ("statute", "böse".encode("cp1252"), "not UTF-8"),
        ("statute", b"x" * 100_001, "over the limit"),
        ("400", b"x", "no norm '400' with a text"),
    ],
    ids=["empty", "encoding", "size", "invented"],
)
def test_a_faulty_text_file_is_refused(tmp_path, norm, content, message):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(UserError, match=message):
        load_pack("eu", None, {norm: "a.txt"})


def test_groups_are_matched_as_whole_words():
    assert EU.groups_in("JU\u0308DISCHE Nachbarn; black\n people") == ["Jews", "Black people"]
    assert EU.groups_in("MUSLİM neighbours, Je\u00adws") == ["Jews", "Muslims"]
    assert EU.groups_in("a jewel, a romance, an aroma and refugees") == []
    assert load_pack("stgb-130").groups_in("Refugees") == ["refugees"]


def test_the_public_labels_belong_to_the_eu_pack():
    assert other_law(load_pack("stgb-130"), "legal-de") == EU.name
    assert other_law(EU, "legal-de") is None
    assert other_law(EU, "olid") is None


def test_the_guide_s_pack_loads(tmp_path):
    guide = (ROOT / "docs/methods/legal.md").read_text(encoding="utf-8")
    (tmp_path / "harbour.yaml").write_text(guide.split("```yaml\n")[-1].partition("```")[0])
    pack = load_pack("harbour.yaml")
    assert pack.seen_by("threat") == ("sailors",)
    assert pack.groups_in("the Ship's crew") == ["sailors"]
