import pytest

from labelprobe import UserError
from labelprobe.judges.criteria.replies import read_form, read_list
from labelprobe.prompts.criteria import load_questionnaire

ASKED = load_questionnaire().criteria
WHOLE = {
    "target_type": "sexual orientation",
    "dominance": "no",
    "explicit_ref": "group_characteristic, stereotype",
    "incites": "hate",
    "group_insult": "yes",
    "in_group": "no",
}


@pytest.mark.parametrize(
    "reply",
    [
        '```json\n{"Target_Type": "Sexual_Orientation", "dominance": false, "incites": "hate",'
        ' "explicit_ref": ["stereotype", "group characteristic"], "group insult": true,'
        ' "in-group": "No"}\n```',
        "1. sexual orientation\n2. No\n3. stereotype, group_characteristic\n4. hate\n5. yes\n6. no",
        "Here you are:\n1. **Target type:** Sexual orientation\n2. **Dominance:** No (they are a minority)\n"
        "3. **Explicit reference:**\n- stereotype\n- group characteristic\n4. **Incites:** hate\n"
        "5. **Group insult:** Yes.\n6. **In-group:** No\n\nI hope that helps.",
        "<think>dominance: yes</think>target_type: sexual orientation, dominance: no, explicit_ref:"
        " stereotype and group characteristic, incites: hate, group_insult: yes, in_group: no",
    ],
)
def test_a_form_as_models_write_it(reply):
    assert read_form(reply, ASKED, finished=True) == WHOLE


@pytest.mark.parametrize(
    "reply",
    [
        "dominance: yes or no",
        "dominance: yes/no",
        "dominance: yes\ndominance: no",
        "target_type: race, religion",
        "target_type: age",
        "target_type: gender; race",
        "target_type: gender, possibly race",
        "target_type: gender (women); race (herons)",
        "target_type: religion (or maybe nationality)",
        "target_type: gender\n\nAlso race.",
        '{"target_type": "gender; race"}',
        "dominance: No, but possibly yes",
        "dominance: yes (unsure)",
        "incites:\n- hate\n\n- envy",
        "incites: hate, but not violence",
        "incites: hate (yes), violence (no)",
        "incites: hate, envy",
        '{"incites": null, "dominance": ["yes", "no"]}',
        "1. race\n2. yes\n3. yes",
    ],
)
def test_what_is_not_plainly_an_answer_is_none(reply):
    assert read_form(reply, ASKED, finished=True) is None


def test_a_list_that_was_cut_off_is_not_taken_for_whole():
    cut = '{"dominance": "no", "incites": ["hate", '
    assert read_form(cut, ASKED, finished=False) == {"dominance": "no"}
    assert read_list("hate, violence", "incites", ASKED["incites"], finished=False) is None


@pytest.mark.parametrize(
    ("reply", "stored"),
    [("Answer: Violence & hate.", "hate, violence"), ("Incites: hate", "hate"), ("None.", "none")],
)
def test_the_reply_to_one_question(reply, stored):
    assert read_list(reply, "incites", ASKED["incites"], finished=True) == {"incites": stored}


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ("criteria: {target_type: {labels: ['age, class', race]}}", "separator"),
        ("criteria: {incites: {label_questions: [Is it so]}}", "label_questions"),
        ("separately: {user: '{{ question }} {{ text }}'}", "definition"),
    ],
)
def test_a_faulty_questionnaire_is_refused(tmp_path, own, message):
    (tmp_path / "own.yaml").write_text(own)
    with pytest.raises(UserError, match=message):
        load_questionnaire("own.yaml")


@pytest.mark.parametrize(
    ("reply", "stored"),
    [
        ("incites:\n- hate\n\n- violence", "hate, violence"),
        ("incites: hate\n\nviolence", "hate, violence"),
        ("incites: hate\n\nViolence is not called for.", "hate"),
        ("dominance: Yes. No doubt about it", "yes"),
        ("dominance: No, but the text is hostile", "no"),
        ("target_type: Religion. Race is not mentioned.", "religion"),
        ("target_type: religion, not race or gender", "religion"),
    ],
)
def test_further_labels_are_kept_and_reasons_are_no_labels(reply, stored):
    assert list(read_form(reply, ASKED, finished=True).values()) == [stored]
