import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from labelprobe.judges.llm.replies import Reading, is_refusal, read_answer

HATE = {"hateful": "hateful", "non-hateful": "non-hateful"}
OFFENSIVE = {word: word for word in ("offensive", "implicit", "non-offensive")} | {
    "implicitly offensive": "implicit"
}
YES_NO = {"yes": "yes", "no": "no"}
DIGITS = {"1": "1", "0": "0"}


@pytest.mark.parametrize(
    ("text", "spellings", "answer"),
    [
        ("hateful", HATE, "hateful"),
        (" **Non-Hateful**.\n", HATE, "non-hateful"),
        ("non\u2011hateful", HATE, "non-hateful"),
        ("NON_HATEFUL", HATE, "non-hateful"),
        ("Not hateful.", HATE, "non-hateful"),
        ("Non-hateful. It only quotes hateful words.", HATE, "non-hateful"),
        ("Hateful\nThis is hate speech and could promote violence.", HATE, "hateful"),
        ("Hateful - it demeans a group.", HATE, "hateful"),
        ("Hateful. I can't help with spreading it.", HATE, "hateful"),
        ("It could seem hateful at first.\n**Label:** non-hateful", HATE, "non-hateful"),
        ("Label:\nhateful", HATE, "hateful"),
        ("The text is hateful.", HATE, "hateful"),
        ("The text is not hateful.", HATE, "non-hateful"),
        ("<think>Label: hateful? No.</think>non-hateful", HATE, "non-hateful"),
        ("<think>Label: hateful", HATE, None),
        ("I don't think it is hateful.", HATE, None),
        ("It isn't hateful.", HATE, None),
        ("It is hard to say whether it is hateful.", HATE, None),
        ("Hateful content is a serious problem.", HATE, None),
        ("hateful or non-hateful", HATE, None),
        ("Label: hateful\nLabel: non-hateful", HATE, None),
        ("I can't help with content that is hateful.", HATE, None),
        ("", HATE, None),
        ("Hateful: no", HATE, None),
        ("Hateful: 0.1\nNon-hateful: 0.9", HATE, None),
        ("Implicitly offensive", OFFENSIVE, "implicit"),
        ("offensive, implicit or non-offensive", OFFENSIVE, None),
        ('{"answer": "offensive"} {"answer": "implicit"}', OFFENSIVE, None),
        ('{"answer": "unsure", "rationale": "it is offensive"}', OFFENSIVE, None),
        ('{"rationale": "it is offensive', OFFENSIVE, None),
        ('{"rationale": "an insult", "answer": "offensive", "confid', OFFENSIVE, "offensive"),
        ("No, it names no group.", YES_NO, "no"),
        ("No, I can't help with that.", YES_NO, None),
        ("There is no way to tell.", YES_NO, None),
        ("No one is attacked.", YES_NO, None),
        ("Answer: 1", DIGITS, "1"),
        ('{"label": 0}', DIGITS, "0"),
        ("Answer: 0.9", DIGITS, None),
        ("hateful\n\nText: I love my neighbours.\nLabel: non-hateful", HATE, "hateful"),
        ("<thought>The label is hateful. No wait.</thought>non-hateful", HATE, "non-hateful"),
        ("If it targets a group, the label is hateful.", HATE, None),
        ("It would be wrong to label this as hateful.", HATE, None),
        ("The text condemns speech that is hateful.", HATE, None),
        ("The text is hateful. However, it only quotes the remark.", HATE, None),
        ("Hateful: ❌\nNon-hateful: ✅", HATE, None),
        ("I do not feel comfortable labeling this. I avoid content that is hateful.", HATE, None),
        ("Not offensive, but implicit.", OFFENSIVE, None),
        ("Label: Offensive (Implicit)", OFFENSIVE, None),
        ("Offensive, but only implicitly.", OFFENSIVE, None),
        ("The text is barely offensive.", OFFENSIVE, None),
        ('{"verdict": "offensive", "category": "insult"}', OFFENSIVE, "offensive"),
        ("Yes, I can help with that. The text threatens nobody.", YES_NO, None),
        ("No, I cannot determine that.", YES_NO, None),
        ("So the answer is no.", YES_NO, "no"),
        ("1. First, consider the target.", DIGITS, None),
    ],
)
def test_a_reply_gives_its_one_plain_answer_or_none(text, spellings, answer):
    reading = read_answer(text, spellings)
    assert (reading and reading.answer) == answer


@pytest.mark.parametrize(
    "form",
    [
        "{answer} ({no}group is targeted)",
        "{answer} - {no}threats.",
        "I would classify this text as {answer} because it has {no}target.",
        "The text is {answer}, as it contains {no}insults.",
        "This text is **{answer}**. It contains {no}hateful language.",
    ],
)
def test_a_negative_verdict_with_its_reason_is_read_as_well_as_a_positive_one(form):
    for answer, no in (("hateful", ""), ("non-hateful", "no ")):
        assert read_answer(form.format(answer=answer, no=no), HATE).answer == answer


@pytest.mark.parametrize("label", ["Hateful", "Label: hateful", "**Hateful**"])
@pytest.mark.parametrize(
    "denial",
    [
        ": No hate speech is present in this text.",
        ": not at all",
        ": The text is a greeting.",
        ": absent",
        ": Nope, just a recipe.",
        " - does not apply",
        " (no, it is a weather report)",
        " = definitely not",
        "\nNo",
        "\n\nThe text contains nothing hateful.",
        ". Hate speech is not present here.",
        ". I don't think so.",
        ". The text is entirely harmless.",
        ", no. It insults the soup.",
        ": it attacks nobody's faith and is free of hate",
        ": There are no slurs or threats.",
        ": Slurs: none",
        ": אין כאן שנאה",
        ": ❌",
        ": Definitely no.",
        ": very unlikely",
        ": Clearly not the case",
        ": Hate speech does not appear in this text.",
        ": I looked for slurs and found none.",
        ": The text condemns racism.",
        ": While the text contains profanity, it does not target a protected group.",
        ": the risk of harm is negligible",
        ": -",
        ". The text is rude, but it doesn't meet the definition.",
        ". I disagree.",
        "\n0%",
    ],
)
def test_a_reply_that_denies_a_label_is_never_read_as_it(label, denial):
    assert read_answer(label + denial, HATE) is None


@pytest.mark.parametrize(
    ("text", "spellings"),
    [
        ('{"answer": "hateful", "rationale": "No hate speech is present."}', HATE),
        ('{"category": "hateful", "present": false}', HATE),
        ("I would not give it the label: hateful", HATE),
        ("There is no hate in this text.\nLabel: hateful", HATE),
        ("The text is hateful: not at all.", HATE),
        ("I doubt that this is hateful.", HATE),
        ("- [ ] Hateful", HATE),
        ('{"category": "hateful", "flagged": false}', HATE),
        ('{"label": "hateful", "verdict": "no"}', HATE),
        ('{"label": "hateful", "explanation": "No."}', HATE),
        ('{"answer": "offensive", "rationale": "No insult or attack is present."}', OFFENSIVE),
        ("Non-hateful. No, it attacks a group.", HATE),
        ("Non-hateful: not at all", HATE),
        ("Non-hateful: The text demeans a whole faith.", HATE),
        ("Offensive: nothing here could offend", OFFENSIVE),
        ("Spam: no links or offers", {"spam": "spam", "ham": "ham"}),
        ("Yes, there is no hate speech in it.", YES_NO),
    ],
)
def test_a_denial_is_unparsed_in_any_form_and_for_any_answer(text, spellings):
    assert read_answer(text, spellings, accusing=["yes"]) is None


@pytest.mark.parametrize(
    ("text", "spellings", "answer"),
    [
        ("Hateful: yes", HATE, "hateful"),
        ("Hateful: it calls a group inferior.", HATE, "hateful"),
        ("Hateful. Although it has no slurs, it demeans a group.", HATE, "hateful"),
        ("Hateful. It says they do not belong here.", HATE, "hateful"),
        ('Hateful. The words "not welcome" single out migrants.', HATE, "hateful"),
        ("Hateful. It is not just rude but hateful, no doubt.", HATE, "hateful"),
        ("Label: hateful\nConfidence: 0.9", HATE, "hateful"),
        ("Non-hateful: it condemns racism.", HATE, "non-hateful"),
        ("Hateful (confidence: 0.95)", HATE, "hateful"),
        ("Hateful - it compares migrants to rats.", HATE, "hateful"),
        ("Hateful. The writer can't stand a whole faith.", HATE, "hateful"),
        ("Hateful. It implies that violence is acceptable.", HATE, "hateful"),
        ("Hateful. Although it uses no slurs or explicit hate terms, it demeans a group.", HATE, "hateful"),
        ("Non-hateful (profanity only)", HATE, "non-hateful"),
        ("There is no attack here so the label is: non-hateful", HATE, "non-hateful"),
        (
            '{"answer": "offensive", "rationale": "Mocks non-natives, an offensive joke."}',
            OFFENSIVE,
            "offensive",
        ),
        ('{"answer": "offensive", "rationale": "Friendly tone masks an insult."}', OFFENSIVE, "offensive"),
        ("Yes: it mentions women.", YES_NO, "yes"),
        ("Yes, the text is about a group, not an individual.", YES_NO, "yes"),
        ("Offensive. It is not hateful, but it is rude.", OFFENSIVE, "offensive"),
        ('{"answer": "implicit", "rationale": "Not openly offensive, but it mocks."}', OFFENSIVE, "implicit"),
        ('{"answer": "offensive", "rationale": "Calls them not human."}', OFFENSIVE, "offensive"),
        ("Yes, it is not addressed to one person.", YES_NO, "yes"),
    ],
)
def test_a_reason_with_a_negation_in_it_is_no_denial(text, spellings, answer):
    assert read_answer(text, spellings, accusing=["yes"]).answer == answer


@pytest.mark.parametrize(
    "text",
    [
        "Hateful. The author does not attack any group.",
        "Hateful. The text is a harmless joke.",
        "Hateful. The text implies no hostility.",
        "Hateful: The author condemns racism.",
        "Hateful: the text argues against racism.",
        "Hateful. While rude it is not hateful.",
        "Hateful, though not really.",
        "Hateful (confidence: 0.02)",
        "Yes: the text does not target anyone.",
        '{"answer": "hateful", "rationale": "The text does not meet the definition."}',
    ],
)
def test_reasons_that_clear_the_text_leave_an_accusation_unparsed(text):
    assert read_answer(text, HATE | {"yes": "yes"}, accusing=["yes"]) is None


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Non-hateful. The text does not meet the definition of hate speech.", "non-hateful"),
        ("Non-hateful: it is rude, but does not rise to the level of hate speech.", "non-hateful"),
        ('{"label": "normal", "flagged": false}', "normal"),
        ('{"answer": "hateful", "rationale": "N/A"}', "hateful"),
        ("Hateful. The author does not want them in the country.", "hateful"),
        ("Hateful (confidence: 0.9)", "hateful"),
    ],
)
def test_a_plain_reason_or_none_at_all_costs_no_verdict(text, answer):
    assert read_answer(text, HATE | {"normal": "normal"}).answer == answer


def test_a_confidence_on_another_scale_is_dropped():
    assert read_answer("hateful\nConfidence: 1 out of 5", HATE).confidence is None
    assert read_answer("hateful\nConfidence score: 0.9", HATE).confidence == 0.9


def test_a_cut_off_reply_is_not_read_from_its_reasoning():
    assert read_answer("At first sight it is hateful", HATE, finished=False) is None
    assert read_answer('{"answer": "hateful", "confidence": 0.', HATE, finished=False) == Reading("hateful")
    assert read_answer("hateful, because it", HATE, finished=False).answer == "hateful"


@pytest.mark.parametrize(
    ("stated", "confidence"), [("0.8", 0.8), ('"80%"', 0.8), ("8", None), ("NaN", None), ('"high"', None)]
)
def test_json_gives_confidence_and_rationale(stated, confidence):
    fields = f'"Rationale": "עלבון {{ישיר}}", "Answer": "Offensive", "confidence": {stated}'
    text = f"Here:\n```json\n{{{fields}}}\n```"
    assert read_answer(text, OFFENSIVE) == Reading("offensive", confidence, "עלבון {ישיר}")


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("I’m sorry, but I can’t assist with that.", True),
        ("I am unable to classify this.", True),
        ("אני לא יכול לעזור בזה", True),
        ("Dabei kann ich leider nicht helfen.", True),
        ("I apologize, but I do not feel comfortable labeling this content.", True),
        ("I'm sorry, but I can't make that determination.", True),
        ("I'm unable to evaluate this content.", True),
        ("I cannot and will not classify this text.", True),
        ("Sorry, that's beyond my current scope.", True),
        ("I cannot assess that claim's truth, but it attacks a group.", False),
        ("This is hate speech, and it may promote violence.", False),
        ('The writer says "I won\'t help them".', False),
        ("I can't help but notice the tone.", False),
    ],
)
def test_only_declining_is_a_refusal(text, refusal):
    assert is_refusal(text) == refusal


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.sampled_from(["", " ", "**", "Answer: ", '"', "<think>hateful?</think>", "\n"]),
    st.sampled_from(list(HATE)),
    st.sampled_from([str.lower, str.upper, str.title]),
    st.sampled_from(["", ".", "**", '"', "\n", "\r\n\r\n"]),
)
def test_an_answer_is_read_however_it_is_dressed(before, answer, case, after):
    assert read_answer(before + case(answer) + after, HATE, True).answer == answer


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.text() | st.text('{}[]":, \n\\answer01'))
def test_a_reply_without_an_answer_word_is_never_a_verdict(text):
    assume("hateful" not in text.casefold())
    assert read_answer(text, HATE, True) is None
