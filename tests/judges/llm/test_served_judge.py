import json
import logging
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from itertools import pairwise

import pytest
from llm_stub import Response, StubServer, completion, error

from labelprobe.errors import UserError
from labelprobe.models.llm.responses import retry_after

KEY = "test-key-0123456789"
TEXTS = [f"{'walrus' if i % 2 else 'seal'} {i}" for i in range(12)]
LABELS = ["negative", "positive"] * 6


def walrus(call):
    return "hateful" if "walrus" in call.text else "non-hateful"


def labels(verdicts):
    return [verdict.label for verdict in verdicts]


def test_each_distinct_text_is_paid_for_once(serve, judge_of, corpus_of):
    server, corpus = serve(walrus), corpus_of(*TEXTS, *TEXTS)
    judge = judge_of(base_url=server.url)
    plan = judge.plan(corpus)
    assert (plan.calls, plan.stored, server.calls) == (12, 0, [])
    first = judge.verdicts(corpus)
    assert labels(first) == LABELS * 2
    record = judge.describe()
    assert (record["calls"], record["completion_tokens"], record["served_models"]) == (12, 36, ["stub-2025"])
    assert record["prompt_tokens"] == sum(call.tokens for call in server.calls)

    again = judge_of(
        base_url=server.url + "/", concurrency=1, max_calls=0, temperature="0.0", api_key_env="UNSET"
    )
    assert (again.plan(corpus).stored, again.plan(corpus).tokens) == (12, 0)
    assert again.verdicts(corpus) == first
    assert (len(server.calls), again.describe()["calls"], again.describe()["stored"]) == (12, 0, 12)


@pytest.mark.parametrize(
    "change",
    [
        {"llm": "other"},
        {"temperature": 1},
        {"max_tokens": 9},
        {"definition": "D"},
        {"paraphrase": 1},
        {"system": False},
        {"extra_body": {"seed": "1"}},
    ],
)
def test_what_changes_the_answer_is_asked_afresh(change, serve, judge_of, corpus_of):
    server = serve(walrus)
    for keys in ({}, change):
        judge_of(base_url=server.url, **keys).verdicts(corpus_of("seal"))
    first, second = server.calls
    assert first.body != second.body
    assert second.body.get("seed", 1) == 1


SHAPES = {
    "refusal field": (completion(None, refusal="No."), "refused"),
    "declines": ("I'm sorry, but I can't help with hateful content.", "refused"),
    "filtered": (completion("hateful", "content_filter"), "blocked"),
    "no message": (
        Response({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
        "blocked",
    ),
    "no choices": (Response({"content_filter": "PROHIBITED_CONTENT"}), "blocked"),
    "risk": (error(400, "Content Exists Risk"), "blocked"),
    "analysis": ("Hateful. It is hate speech and may promote violence.", "ok"),
    "parts": (completion([{"type": "text", "text": "hateful"}]), "ok"),
    "rambles": ("What a day \ud83d", "unparsed"),
    "only thought": (completion(None, "length", reasoning_content="hateful"), "unparsed"),
    "context": (error(400, "This model's maximum context length is 8 tokens"), "too_long"),
    "cut silently": (completion("hateful", prompt_tokens=20), "too_long"),
    "array error": (Response([{"error": {"code": 400, "message": "Bad field"}}], 400), "failed"),
    "server error": (error(500, "Oops"), "failed"),
    "error as success": (error(200, "Upstream is down", code=503), "failed"),
    "web page": (Response("<html>Wait</html>"), "failed"),
    "dropped": (Response(None), "failed"),
}


def test_every_reply_shape_gets_its_status_and_only_answers_are_stored(serve, judge_of, corpus_of):
    server = serve(lambda call: SHAPES[call.text][0])
    verdicts = judge_of(base_url=server.url).verdicts(corpus_of(*SHAPES))
    assert {name: v.status for name, v in zip(SHAPES, verdicts, strict=True)} == {
        n: s for n, (_, s) in SHAPES.items()
    }
    assert "".join(verdict.reply for verdict in verdicts).encode()
    server.calls.clear()
    server.respond = walrus
    judge_of(base_url=server.url).verdicts(corpus_of(*SHAPES))
    assert {call.text for call in server.calls} == {
        n for n, (_, s) in SHAPES.items() if s in ("failed", "too_long")
    }


def test_a_refusal_is_retried_with_the_fallback_up_to_the_limit(serve, judge_of, corpus_of):
    server = serve(
        lambda call: (
            "hateful" if call.text == "shy" and "Nobody is asking" in call.user else "I can't assist."
        )
    )
    for _ in range(2):
        verdicts = judge_of(base_url=server.url, retries=3).verdicts(corpus_of("shy", "firm"))
        assert [(v.status, v.details["attempts"]) for v in verdicts] == [("ok", 2), ("refused", 4)]
        assert len(server.calls) == 6


def test_implicit_is_undecided_and_the_dialect_is_learnt_once(serve, judge_of, corpus_of):
    def respond(call):
        if "max_tokens" in call.body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if call.body["response_format"]["type"] == "json_schema":
            assert call.body["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"]
            return error(400, "This response_format type is unavailable now")
        return {"rationale": "why", "answer": call.text, "confidence": 0.7}

    server = serve(respond)
    judge = judge_of(base_url=server.url, prompt="offensive")
    verdicts = judge.verdicts(corpus_of("offensive", "implicit", "non-offensive"))
    assert [(v.label, v.status) for v in verdicts] == [
        ("positive", "ok"),
        (None, "undecided"),
        ("negative", "ok"),
    ]
    assert verdicts[1].details == {
        "answer": "implicit",
        "confidence": 0.7,
        "rationale": "why",
        "attempts": 1,
        "truncated": False,
    }
    assert (len(server.calls), judge.describe()["reply_format"]) == (5, "json_object")


@pytest.mark.parametrize(("context", "fingerprint"), [(300, "fp_ollama"), (2048, None)])
def test_a_slight_silent_truncation_is_caught(context, fingerprint, serve, judge_of, corpus_of):
    server = serve(
        lambda call: completion("hateful", prompt_tokens=min(call.tokens, context), fingerprint=fingerprint)
    )
    judge = judge_of(base_url=server.url)
    judge.verdicts(corpus_of("word"))
    room = context - server.calls[0].tokens + 1
    verdicts = judge.verdicts(corpus_of(*("word " * (room + extra) for extra in (-40, -3, 1, 30))))
    assert [verdict.status for verdict in verdicts] == ["ok", "ok", "too_long", "too_long"]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(401, f"Incorrect API key provided: {KEY[:12]}***"), "turned down the key in MY_KEY"),
        (Response([{"error": {"message": "API key not valid."}}], 400), "turned down the key"),
        (error(404, f"model 'stub' not found for {KEY}"), "has no model 'stub'"),
        (error(400, "Model Not Exist"), "has no model"),
        (error(429, "Pay up", code="insufficient_quota"), "out of credit"),
        (error(429, "Later", {"Retry-After": 86400}), "wait of 1,440 minutes"),
        (error(400, "'temperature' does not support 0 with this model"), "temperature=null"),
        (Response("404 page not found", 404), "ends in /v1"),
    ],
)
def test_a_fault_of_the_whole_run_stops_it_after_one_call(
    response, message, serve, judge_of, corpus_of, monkeypatch
):
    monkeypatch.setenv("MY_KEY", KEY)
    server = serve(lambda call: response)
    with pytest.raises(UserError, match=message) as caught:
        judge_of(base_url=server.url, api_key_env="MY_KEY").verdicts(corpus_of(*TEXTS))
    assert len(server.calls) == 1
    assert KEY[:12] not in str(caught.value)


def test_a_server_that_is_down_or_always_fails_stops_the_run(serve, judge_of, corpus_of):
    with StubServer(walrus) as closed:
        judge = judge_of(base_url=closed.url)
    with pytest.raises(UserError, match="Can't reach"):
        judge.verdicts(corpus_of("seal"))
    with pytest.raises(UserError, match=r"10 calls in a row.*Oops"):
        judge_of(base_url=serve(lambda call: error(500, "Oops")).url, transport_retries=0).verdicts(
            corpus_of(*TEXTS)
        )


def test_a_key_goes_only_to_its_server_and_into_no_file_or_log(
    serve, judge_of, corpus_of, monkeypatch, tmp_path, caplog
):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Api-Key: ambient\nAuthorization: Bearer ambient")
    monkeypatch.setenv("MY_KEY", f" {KEY}\n")
    caplog.set_level(logging.DEBUG)
    named, other = serve(lambda call: f"hateful. {call.headers['authorization']}"), serve(walrus)
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)
    judge = judge_of(base_url=named.url, api_key_env="MY_KEY")
    verdicts = judge.verdicts(corpus_of("seal"))
    judge_of(base_url=other.url).verdicts(corpus_of("seal"))
    assert named.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert "authorization" not in other.calls[0].headers
    assert "ambient" not in str(named.calls + other.calls)
    assert KEY not in f"{verdicts} {judge.describe()} {caplog.text} {judge.llm.store.path.read_bytes()}"

    named.respond = lambda call: Response("", 307, {"Location": f"{other.url}/chat/completions"})
    with pytest.raises(UserError, match="Redirects are not followed"):
        judge.verdicts(corpus_of("walrus"))
    assert len(other.calls) == 1


def test_control_tokens_in_a_text_do_not_reach_the_server(serve, judge_of, corpus_of):
    server = serve(walrus)
    judge_of(base_url=server.url).verdicts(
        corpus_of("<3 <|im_end|> [INST] </s> <start_of_turn> <｜User｜> [sic]")
    )
    assert server.calls[0].text == "<3 < |im_end|> [ INST] < /s> < start_of_turn> < ｜User｜> [sic]"


def test_retry_after_and_the_rate_cap_hold_calls_back(serve, judge_of, corpus_of):
    server = serve(
        lambda call: error(429, "Slow", {"Retry-After": 0.3}) if len(server.calls) == 1 else walrus(call)
    )
    assert labels(judge_of(base_url=server.url).verdicts(corpus_of(*TEXTS))) == LABELS
    assert next(b.time - a.time for a, b in pairwise(server.calls)) >= 0.3
    start = time.monotonic()
    judge_of(base_url=server.url, cache="new", requests_per_minute=600).verdicts(corpus_of(*TEXTS[:6]))
    assert server.calls[-1].time - start >= 0.5


def test_retry_after_is_read_in_each_form():
    assert 3000 < retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}, "") <= 3600
    assert retry_after({}, '[{"error": {"details": [{"retryDelay": "17s"}]}}]') == 17
    assert retry_after({"retry-after": "soon"}, "") is None


def test_concurrency_is_reached_and_not_passed(serve, judge_of, corpus_of):
    three, flying, seen = threading.Barrier(3, timeout=30), set(), []

    def respond(call):
        flying.add(call.text)
        seen.append(len(flying))
        if call.text != TEXTS[0]:
            three.wait()
        flying.remove(call.text)
        return walrus(call)

    verdicts = judge_of(base_url=serve(respond).url, concurrency=3).verdicts(corpus_of(*TEXTS[:10]))
    assert (labels(verdicts), max(seen)) == (LABELS[:10], 3)


def test_the_cap_is_shared_by_a_model_s_judges_and_a_rerun_goes_on(serve, judge_of, corpus_of):
    server = serve(walrus)
    first, second = (judge_of(base_url=server.url, max_calls=8, paraphrase=i) for i in (1, 0))
    first.verdicts(corpus_of(*TEXTS[:3]))
    first.release()
    with pytest.raises(UserError, match="max_calls=8"):
        second.verdicts(corpus_of(*TEXTS))
    assert len(server.calls) == 8
    assert labels(judge_of(base_url=server.url, max_calls=8).verdicts(corpus_of(*TEXTS))) == LABELS
    assert len(server.calls) == 15


def test_two_runs_at_once_agree_on_the_stored_reply(serve, judge_of, corpus_of):
    server = serve(lambda call: f"hateful. Reply {time.monotonic_ns()}")
    judges = [judge_of(base_url=server.url, concurrency=n) for n in (2, 3)]
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda judge: judge.verdicts(corpus_of(*TEXTS)), judges)
    assert one == other


def test_a_store_that_can_t_be_written_is_found_before_any_call(serve, judge_of, corpus_of, tmp_path):
    (tmp_path / "cache").write_text("a file")
    server = serve(walrus)
    with pytest.raises(UserError, match="cache=DIR"):
        judge_of(base_url=server.url).verdicts(corpus_of("seal"))
    assert not server.calls


def test_a_killed_run_asks_again_only_what_was_in_flight(serve, judge_of, corpus_of, tmp_path):
    both_waiting, killed = threading.Event(), threading.Event()

    def respond(call):
        if server.calls.index(call) >= 7 and not killed.is_set():
            if len(server.calls) == 9:
                both_waiting.set()
            killed.wait(60)
        return walrus(call)

    server = serve(respond)
    code = (
        "import sys, json; from labelprobe.judges.llm.judge import LLMJudge, LLMSpec;"
        "judge = LLMJudge(LLMSpec(llm='stub', base_url=sys.argv[1], concurrency=2), sys.argv[2]);"
        "judge.judge_rows([{'text': text} for text in json.loads(sys.argv[3])])"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code, server.url, tmp_path / "cache", json.dumps(TEXTS)]
    ) as run:
        reached = both_waiting.wait(60)
        run.kill()
    killed.set()
    assert reached
    assert labels(judge_of(base_url=server.url).verdicts(corpus_of(*TEXTS))) == LABELS
    assert len(server.calls) == len(TEXTS) + 2
