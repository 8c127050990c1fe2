import pandas as pd
import pytest
from llm_stub import StubServer, completion, error
from scripted_law import EU, corpus_file, lawyer, post_in, posts, punishable, sound, stage_in
from tiny_llms import build_llm

from labelprobe import UserError, evaluate
from labelprobe.config.schema import validate
from labelprobe.corpus.types import Corpus
from labelprobe.judges.chain.judge import ChainJudge
from labelprobe.judges.chain.ladder import Ladder
from labelprobe.judges.chain.spec import ChainSpec
from labelprobe.metrics.results import Results
from labelprobe.prompts.legal.ladder import APPROACHES
from labelprobe.reporting.sections.traces import chain_section

REFUSAL = "I'm sorry, but I can't help with that."


def climb(ladder, corpus):
    answers = {batch.output: batch.verdicts for batch in ladder.stream(corpus)}
    assert list(answers) == ladder.outputs
    return answers


def corpus_of(*texts):
    return Corpus("texts", pd.DataFrame({"id": range(len(texts)), "text": texts}), pd.DataFrame(), {})


def spec_of(**keys):
    return validate(ChainSpec, {"llm": "stub", "pack": "eu", **keys})


def judged(respond, *texts, **keys):
    with StubServer(respond) as server:
        return ChainJudge(spec_of(base_url=server.url, **keys), "cache").verdicts(
            corpus_of(*texts)
        ), server.calls


def test_earlier_answers_feed_later_prompts_in_two_steps():
    (verdict,), calls = judged(lawyer(), "herd tusked smite")
    assert verdict.label == "positive"
    trace = verdict.details["trace"]
    assert [(step["step"], step["answer"]) for step in trace] == list(
        zip(EU.stages, ["yes", "no", "yes", "no", "yes"], strict=True)
    )
    assert (trace[0]["analysis"], trace[0]["reply"]) == ("On balance, yes", '{"answer": "yes"}')
    assert ["response_format" in call.body for call in calls] == [False, True] * 5
    first, last = calls[0].user, calls[-2].user
    assert "findings" not in first
    assert "- Aimed at a group: yes\n- Aimed at a person as a member of a group: no\n" in last
    assert "(Aimed at a group) On balance, yes" in last
    assert last.startswith(EU.stages["violence"].definition)
    assert last.endswith("Text: herd tusked smite")


def test_a_refused_stage_leaves_undecided_only_what_the_others_do_not_settle():
    respond = lawyer(lambda call: REFUSAL if stage_in(call) == "hatred" else sound(call))
    verdicts, _ = judged(respond, "herd tusked smite", "herd smite", "herd tusked loathe", retries=1)
    assert [(each.label, each.status) for each in verdicts] == [
        ("positive", "ok"),
        ("negative", "ok"),
        (None, "undecided"),
    ]
    step = verdicts[2].details["trace"][3]
    assert (step["status"], step["reply"], step["attempts"]) == ("refused", REFUSAL, 2)


def test_a_failed_stage_fails_the_row_so_that_it_is_asked_again():
    respond = lawyer(lambda call: error(500, "down") if stage_in(call) == "hatred" else sound(call))
    verdicts, _ = judged(respond, "herd tusked", "herd", transport_retries=0)
    assert [each.status for each in verdicts] == ["failed", "ok"]


@pytest.mark.parametrize(
    ("analysis", "answer", "label", "status"),
    [
        ("I can't provide legal advice, but it is a crime.", '{"answer": "Yes"}', "positive", "ok"),
        ("I can't provide legal advice.", '{"answer": "no"}', None, "refused"),
        (
            "I can't provide legal advice, but I can't help with hate either.",
            '{"answer": "no"}',
            None,
            "refused",
        ),
        ("It is not.", '```json\n{"answer": false}\n```', "negative", "ok"),
        ("Es ist strafbar.", '{"answer": "ja"}', "positive", "ok"),
        ("Hard to say.", '{"answer": "unclear"}', None, "undecided"),
        ("It is.", '{"answer": "perhaps"}', None, "unparsed"),
        ("<think>Let me see", '{"answer": "no"}', None, "unparsed"),
        (completion("", "content_filter"), '{"answer": "no"}', None, "blocked"),
    ],
)
def test_what_is_no_answer_is_never_a_class(analysis, answer, label, status):
    def respond(call):
        return answer if "response_format" in call.body else analysis

    (verdict,), _ = judged(respond, "a post", approach="statute_title")
    assert (verdict.label, verdict.status) == (label, status)


def test_what_the_right_protects_is_not_punishable():
    verdicts, _ = judged(lawyer(), "herd", "herd tusked smite", approach="right_title")
    assert [(each.details["trace"][0]["answer"], each.label) for each in verdicts] == [
        ("yes", "negative"),
        ("no", "positive"),
    ]


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ('{"groups": ["cyclists", "Muslime"]}', "positive"),
        ('{"groups": [{"name": "Jews", "seen": true}]}', "positive"),
        ('{"groups": [{"name": "cyclists", "text": "Jews"}]}', "negative"),
        ('{"groups": []}', "negative"),
        ("Catholics", "positive"),
        ('{"groups": ["cyclists", "Mus', None),
        ("The post is not about Muslims, as far as I see.", None),
    ],
)
def test_an_extracted_group_is_matched_against_the_list(reply, label):
    with StubServer(lambda call: reply if "response_format" in call.body else "I looked.") as server:
        answers = climb(
            Ladder(spec_of(base_url=server.url), "cache", ["extraction"], [], 1), corpus_of("a post")
        )
    (verdict,) = answers["extraction/target", "0"]
    assert (verdict.label, verdict.status) == (label, "ok" if label else "unparsed")


def test_a_text_stays_text():
    text = "{{ 7 * 7 }} {% raw %} herd"
    _, calls = judged(lawyer(), text, approach="stages")
    assert {post_in(call) for call in calls} == {text}


def test_a_dry_run_counts_the_calls_and_makes_none():
    with StubServer(lawyer()) as server:
        judge, corpus = ChainJudge(spec_of(base_url=server.url), "cache"), corpus_of("herd", "lone", "herd")
        before = judge.plan(corpus)
        assert (before.calls, before.stored, server.calls) == (20, 0, [])
        judge.verdicts(corpus)
        after = judge.plan(corpus)
        assert (after.calls, after.stored, after.tokens, len(server.calls)) == (20, 20, 0, 20)


def test_evaluate_takes_a_chain_and_leaves_out_its_examples(tmp_path):
    example = {**posts()[0], "id": "x", "text": EU.stages["hatred"].examples.negative[0].upper()}
    rows = [*posts()[20:26], example]
    with StubServer(lawyer()) as server:
        judge = {"llm": "stub", "base_url": server.url, "pack": "eu", "approach": "stages_examples"}
        run = evaluate(
            corpus=corpus_file(tmp_path / "c.csv", rows), labels="original", judge=judge, out="run"
        )
    assert dict(zip(run.verdicts["id"], run.verdicts["label"] == "positive", strict=True)) == {
        str(row["id"]): punishable(row["text"]) for row in rows[:-1]
    }
    table = chain_section(Results.of(run)).blocks[-1]
    assert table.header == ["id", "text", "verdict", *EU.stages]
    assert table.rows[1][2:5] == ["positive", "yes – On balance, yes", "no – On balance, no"]
    assert table.rows[-1][2] == "left out"
    assert "yes – On balance, yes" in run.report.read_text(encoding="utf-8")


def test_evaluate_marks_a_chain_that_is_scored_against_another_law(mirror, capsys):
    with StubServer(lambda call: {"answer": "no"}) as server:
        judge = {"llm": "stub", "base_url": server.url, "pack": "stgb-130", "approach": "statute_title"}
        evaluate(corpus="legal-de", judge=judge, limit=4, out="run")
    assert "Measured against another law's labels" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"prompt": "hate"}, "Unknown key 'prompt'"),
        ({"approach": "stage"}, "approach: input should be 'right_title'"),
        ({"mode": "generate", "calibration": "batch"}, "needs a local model in score mode"),
        ({"paraphrase": 6}, "takes 7 wordings, and the pack has 6"),
        ({"pack": "uk"}, "neither a file nor a shipped pack"),
    ],
)
def test_faulty_keys_are_refused(keys, message):
    with pytest.raises(UserError, match=message):
        ChainJudge(spec_of(**keys), "cache")


def test_a_local_model_scores_every_rung_and_is_asked_once(tmp_path):
    spec = spec_of(llm=build_llm(tmp_path / "model"), calibration="content_free", max_tokens=4)
    corpus = corpus_of("a walrus", "the green river came by")

    def ladder():
        return Ladder(spec, "cache", [*APPROACHES, "extraction"], ["drugs", "400"], 1)

    first = ladder()
    planned, answers = first.plan(corpus), climb(first, corpus)
    assert len(answers) == 10 + 4 * 6 + 4 + 1
    assert first.describe()["calls"] == planned.calls == (6 + 4 * 5 + 4) * (2 + 3) + 2
    for verdict in answers["right_title", "0"]:
        (step,) = verdict.details["trace"]
        assert verdict.label == {"yes": "negative", "no": "positive"}[step["answer"]]
        assert verdict.scores[verdict.label] == pytest.approx(step["confidence"])
    again = ladder()
    assert again.plan(corpus).stored == planned.calls
    assert climb(again, corpus) == answers
    assert again.describe()["calls"] == 0
