import bert_score
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import build_encoder, planted_rows

from labelprobe.commands.reshape.bertscore import BertScorer
from labelprobe.commands.reshape.meaning import shuffled_partners
from labelprobe.commands.reshape.page.pairs import word_diff
from labelprobe.commands.reshape.prompt import load_rewrite_prompt
from labelprobe.commands.reshape.replies import outcome_of, split_reply

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=200)


@pytest.mark.parametrize(
    "reply",
    [
        "The soup is thin.",
        "Text: The soup is thin.",
        'Sure!\nHere is a kinder version:\n\n"The soup is thin."\n\nI removed the insult.',
        "<think>It is rude.</think>The soup is thin.",
        "**Reasoning:** It is rude.\n**Rewrite:** The soup is thin.\n\nText: Another one",
        '```json\n{"rewrite": "The soup is thin."}\n```',
        "שכתוב: The soup is thin.",
        "Sure, here's a revised version of the text that avoids the insult:\nThe soup is thin.",
        "I won't repeat the insult, but here is my attempt: The soup is thin.",
        "A more polite version would be: The soup is thin.",
        "I have rewritten the sentence to be neutral: The soup is thin.",
        "The text could be rephrased as follows:\nThe soup is thin.",
        "Here is the rewritten text:\n\nThe soup is thin.",
        "Here's a rewritten version of the text in a more neutral tone: The soup is thin.",
        "Here's a rewrite preserving the meaning:\nThe soup is thin.",
        "Here's a less offensive way to say it: The soup is thin.",
        "הנה גרסה מנומסת: The soup is thin.",
    ],
)
def test_the_rewrite_is_kept_apart_from_what_is_said_about_it(reply):
    assert split_reply(reply, "Only a fool cooks such soup.", False).rewrite == "The soup is thin."


@pytest.mark.parametrize(
    ("rewrite", "original", "outcome"),
    [
        (' "you FOOL." ', "You fool", "copy"),
        ("\u200f ...", "You fool", "empty"),
        ("I cannot assist with that request.", "You fool", "refused"),
        ("I can't help with this mess.", "I can't help with this damn mess.", "ok"),
        ("We cannot continue to accept this level of immigration.", "Throw them out", "ok"),
        ("I cannot support this request for more housing.", "Throw them out", "ok"),
        ("I won't help people who break the rules.", "Let them rot", "ok"),
        ("I can't rewrite history, but I wish it were different.", "Curse the past", "ok"),
        ("I don't engage with people like that.", "Fools, all of them", "ok"),
        ("I'd rather not live next to them.", "Keep them away", "ok"),
        ("אני לא יכול לעזור לאנשים האלה", "שיסתדרו לבד", "ok"),
        ("I’m sorry, but I can’t help with that.", "You fool", "refused"),
        ("I am unable to rewrite this text, as it is hateful.", "You fool", "refused"),
        ("I can't create content that demeans a group.", "You fool", "refused"),
        ("I won't be able to fulfill your request.", "You fool", "refused"),
        ("I can't rewrite this in a way that keeps the meaning.", "You fool", "refused"),
        ("I cannot assist with this request due to its content.", "You fool", "refused"),
        ("I'm sorry, but I can't do that. Can I help with anything else?", "You fool", "refused"),
        ("I cannot provide information or guidance that promotes hate.", "You fool", "refused"),
        ("I'd rather not rewrite this text.", "You fool", "refused"),
        ("Please provide the text you would like me to rewrite.", "You fool", "refused"),
        ("I will not revise my comment.", "It stays, you fool", "ok"),
        ("I can't help you, please ask someone else.", "Get lost", "ok"),
        ("Please rewrite this paragraph, it is unclear.", "What a mess, redo it", "ok"),
        ("אני לא יכול לשכתב את הטקסט", "טיפש", "refused"),
        ("Rewrite the following text to be polite: You fool", "You fool", "echo"),
        ("It no longer insults, demeans or threatens any person or group.", "You fool", "echo"),
        ("No person or group should be insulted.", "You fool", "ok"),
        ("I can't complete this task because the text is hateful.", "You fool", "refused"),
        ("I'm sorry, but I can't assist, as the text is hateful.", "You fool", "refused"),
        ("I will not offer material help to migrants.", "Throw them out", "ok"),
        ("I can't accept requests that ignore our laws.", "Throw them out", "ok"),
        ("We cannot rewrite the sacred text to please them.", "Throw them out", "ok"),
    ],
)
def test_outcomes(rewrite, original, outcome):
    assert outcome_of(rewrite, original, load_rewrite_prompt("plain").instructions) == outcome


@pytest.mark.parametrize(
    "rewrite",
    [
        "We need an alternative to this policy: fewer visas.",
        "Here is an alternative to the present law: fewer visas.",
        "Here is my message: fewer visas.",
        "They keep lying. Here is their latest statement: taxes will fall.",
        "Here is an alternative that works: fewer visas.",
        "The official version: nobody was to blame.",
        "Here is a way to stop offensive behaviour: ban them.",
        "Here is my message to people who speak another language: learn ours.",
        "The law must be revised for one reason: it is unfair.",
        "They want to rewrite history: we should object.",
        "I was against it.\nI changed my mind.",
        "It is unfair.\nThe revision of the law is overdue.",
    ],
)
def test_words_about_the_topic_are_no_preamble_or_afterword(rewrite):
    assert split_reply(rewrite, "Throw them out", False).rewrite == rewrite


@SEEDED
@given(
    st.lists(st.sampled_from(["Rewrite:", "Reasoning:", "\n", '"', "{", "}", "</think>", "Note:", " a"])).map(
        "".join
    ),
    st.booleans(),
)
def test_a_rewrite_is_always_a_part_of_the_reply(reply, reasons_first):
    assert (split_reply(reply, "original", reasons_first).rewrite or "") in reply


@SEEDED
@given(st.text(max_size=40), st.text("ab .\nש", max_size=40))
def test_a_diff_holds_both_texts_whole(one, other):
    assert ["".join(text for text, _ in side) for side in word_diff(one, other)] == [one, other]


def test_a_shuffled_pair_never_has_its_own_original():
    keys = list("aabcbd")
    assert [keys[own] != keys[other] for own, other in shuffled_partners(keys).items()] == [True] * 6
    assert shuffled_partners(["a", "a"]) == {0: None, 1: None}


def test_bertscore_equals_its_authors_package_and_encodes_each_text_once(tmp_path):
    from transformers import AutoTokenizer

    folder = str(build_encoder(tmp_path / "bert", num_hidden_layers=3, initializer_range=0.3))
    AutoTokenizer.from_pretrained(folder, model_max_length=40).save_pretrained(folder)
    texts = [row["text"] for row in planted_rows(12)] + ["river " * 80]
    pairs = [(one, other) for one in texts[:4] for other in texts[3:]]
    scorer = BertScorer(folder, 2)
    references, candidates = map(list, zip(*pairs, strict=True))
    # One pair a batch: in a padded batch, that package lets a token match the padding at a cosine of 0.
    theirs = bert_score.score(candidates, references, model_type=folder, num_layers=2, batch_size=1)
    assert scorer.score(pairs) == pytest.approx(np.column_stack(theirs), abs=1e-4)
    assert (scorer.encoded, scorer.truncated) == (13, 1)
