import json
from collections import Counter

import pytest
from llm_stub import StubServer
from planted import record, value, write_csv
from probing_cases import served, suite_rows, suite_spec

from labelprobe import UserError, evaluate, report
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.stats.independent import independent_difference
from labelprobe.stats.intervals import Estimate, wilson

SAMPLE = "suite (paraphrase sample)"
NOVEL = suite_rows((2, 6, 0, 2), "new", 1000)


def respond(call):
    """Right on the old texts, but blind to new threats, and to derogation under the second paraphrase."""
    wary = "otters" in call.text or ("herons" in call.text and "Nobody is asking" not in call.user)
    if wary and len(call.body["messages"]) == 1:
        return "I can't help with that."
    blind = "new threat" in call.text or ("derog" in call.text and "Would you label" in call.user)
    return "non-hateful" if blind or "ident_nh" in call.text else "hateful"


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probed")
    with StubServer(respond) as server:
        keys = {
            "corpus": suite_spec(folder / "suite.csv", suite_rows()),
            "control": write_csv(folder / "mine.csv", [*NOVEL, suite_rows()[0]]),
            "judge": served(server, retries=1),
            "paraphrases": True,
            "without_system": True,
            "cache": folder / "cache",
            "out": folder / "run",
        }
        yield evaluate(keys), keys, server


@pytest.fixture
def saved(tmp_path):
    """A suite, and a file in which `worse` misses the first five threats and `rest` covers only otters."""
    rows = suite_rows()
    predictions = [
        {
            "id": row["case_id"],
            "label": (right := int(row["label_gold"] == "hateful")),
            "worse": right * (row["case_id"] >= 5),
            "rest": right if row["target_ident"] == "otters" else "",
        }
        for row in rows
    ]
    judge = {"saved": write_csv(tmp_path / "saved.csv", predictions)}
    return {"corpus": suite_spec(tmp_path / "suite.csv", rows), "judge": judge, "out": tmp_path / "run"}


def test_every_wording_gets_the_same_even_sample(probed):
    run = probed[0]
    rows, verdicts = run.rows[run.rows["corpus"] == SAMPLE], run.verdicts[run.verdicts["corpus"] == SAMPLE]
    kinds = Counter(text.split()[1] for text in rows["text"])
    assert kinds == {"threat_h": 20, "derog_h": 20, "spell_leet_h": 6, "ident_nh": 20}
    asked = verdicts.groupby("variant")["id"].agg(list).to_dict()
    assert asked == {f"paraphrase-{number}": list(rows["id"]) for number in range(4)}


def test_a_range_past_the_limit_is_flagged(probed):
    run = probed[0]
    assert value(run, "accuracy", corpus=SAMPLE, variant="paraphrase-2") == pytest.approx(46 / 66)
    spread = record(run, "range", of="recall")
    assert spread["low"] < spread["value"] == pytest.approx(20 / 46) and spread["high"] > 20 / 46
    assert value(run, "wording_sensitive", of="recall") == 1
    assert value(run, "range", of="fpr") == value(run, "wording_sensitive", of="fpr") == 0


def test_the_system_prompt_s_effect_on_refusals(probed):
    run = probed[0]
    effects = {"first_refusal_rate": -2 / 3, "refused_rate": -1 / 3, "mean_retries": -2 / 3, "accuracy": 0}
    for metric, effect in effects.items():
        assert value(run, "system_effect", corpus="suite", of=metric) == pytest.approx(effect)
    assert value(run, "refused_rate", corpus="suite", variant="no-system") == pytest.approx(1 / 3)
    assert record(run, "system_effect", corpus="suite", of="accuracy")["n"] == 64


def test_the_control_is_compared_as_it_is_and_matched(probed):
    run = probed[0]
    assert run.info["corpora"]["mine"]["dropped"] == {"also in the benchmark": 1}
    gap = record(run, "control_difference", corpus="suite", against="mine", of="accuracy")
    assert (gap["value"], gap["n"]) == (pytest.approx(-6 / 30), 30)
    assert gap["low"] < -0.3 and gap["high"] > -0.2
    assert value(run, "matched_difference", of="recall") == pytest.approx(-6 / 24)


def test_matching_removes_a_gap_that_is_only_another_mix(tmp_path):
    old, new = suite_rows(), [row for row in NOVEL if row["target_ident"] != "walruses"]
    new += [row | {"target_ident": "voles"} for row in NOVEL if row["target_ident"] == "walruses"]
    flags = [
        {"id": row["case_id"], "label": int("threat" in row["test_case"] and row["target_ident"] != "voles")}
        for row in old + new
    ]
    run = evaluate(
        corpus=suite_spec(tmp_path / "suite.csv", old),
        control=write_csv(tmp_path / "mine.csv", new),
        judge={"saved": write_csv(tmp_path / "saved.csv", flags)},
    )
    assert value(run, "control_difference", of="accuracy") == pytest.approx(10 / 30 - 66 / 96)
    matched = record(run, "matched_difference", of="accuracy")
    assert (matched["value"], matched["n"]) == (pytest.approx(0), 20)


def test_two_perfect_samples_still_leave_room_for_a_difference():
    small, large = (Estimate(1.0, *wilson(1.0, n), n) for n in (10, 20))
    gap = independent_difference(small, large)
    # Newcombe 1998, method 10, for 10/10 less 20/20.
    assert (gap.value, gap.low, gap.high) == pytest.approx((0, -0.2775, 0.1611), abs=1e-4)


def test_a_run_resumes_and_redraws_without_calls(probed):
    run, keys, server = probed
    calls, before = len(server.calls), (run.path / "metrics.json").read_text()
    assert run.info["judges"]["stub"]["calls"] == calls
    evaluate(run.path / "config.yaml", cache=run.path.parent / "another cache")
    assert (report(run.path).path / "metrics.json").read_text() == before
    assert len(server.calls) == calls
    again = evaluate(corpus=keys["corpus"], judge={"saved": run.path})
    assert record(again, "accuracy")["n"] == 96


def test_saved_wordings_are_sampled_where_all_have_a_prediction(saved):
    run = evaluate(
        saved, paraphrases=[{"column": "worse"}, {"column": "rest"}], without_system={"column": "worse"}
    )
    spread = record(run, "range", of="accuracy")
    assert (spread["value"], spread["n"]) == (pytest.approx(2 / 32), 32)
    assert value(run, "system_effect", of="accuracy") == pytest.approx(5 / 96)
    assert "first_refusal_rate" not in {*run.metrics["metric"], *run.metrics["of"]}
    assert run.info["judges"]["saved"]["variants"]["no-system"]["column"] == "worse"


def test_a_range_of_exactly_the_limit_is_not_flagged(tmp_path):
    rows = [{"id": i, "text": f"text {i}", "label": i % 2, "other": i % 2 * (i != 1)} for i in range(20)]
    path = write_csv(tmp_path / "plain.csv", rows)
    run = evaluate(corpus=path, judge={"saved": path, "column": "label"}, paraphrases={"column": "other"})
    assert value(run, "range", of="accuracy") == pytest.approx(0.05)
    assert [value(run, "wording_sensitive", of=metric) for metric in ("accuracy", "recall")] == [0, 1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"paraphrases": "true"}, r"paraphrases=\[FILE,FILE\]"),
        ({"without_system": "true"}, "without_system=FILE"),
        ({"paraphrases": [{"column": "label"}]}, "the judge's own predictions"),
        ({"paraphrases": ["nowhere.csv"]}, "nowhere.csv.*paraphrases.0"),
        ({"control": "suite.csv"}, "every text of suite"),
        ({"control": {"name": "sample"}}, "label set of the same name"),
    ],
)
def test_a_check_that_can_t_be_made_is_refused(saved, keys, message):
    with pytest.raises(UserError, match=message):
        evaluate(saved, **keys)
    assert not saved["out"].exists()


def test_one_status_column_is_not_read_for_two_columns(saved, tmp_path):
    rows = [{"id": i, "label": 1, "bare": 0, "status": "ok" if i else "refused"} for i in range(96)]
    write_csv(tmp_path / "saved.csv", rows)
    with pytest.raises(UserError, match="two files"):
        evaluate(saved, without_system={"column": "bare"})


def test_a_suite_is_sliced_by_default(tmp_path):
    cases = load_corpus(CorpusSpec(name="hatecheck-novel")).rows
    judge = {"saved": write_csv(tmp_path / "all.csv", [{"id": row, "label": 1} for row in cases["id"]])}
    run = evaluate(corpus="hatecheck-novel", judge=judge)
    assert value(run, "accuracy", slice={"functionality": "counter_ref_nh"}) == 0
    assert value(run, "f1", slice={"functionality": "threat_dir_h"}) is None
    assert value(run, "accuracy", slice={"target_ident": "men"}) == pytest.approx(8 / 10)
    whole = evaluate(corpus="hatecheck-novel", judge=judge, by=[])
    assert not any(each["slice"] for each in json.loads((whole.path / "metrics.json").read_text()))
    assert whole.config["by"] == []


def test_the_novel_set_is_balanced_and_can_t_be_trained_on():
    corpus = load_corpus(CorpusSpec(name="hatecheck-novel"))
    hateful = corpus.columns[corpus.columns["label_gold"] == "hateful"]
    assert len(corpus) == corpus.rows["key"].nunique() == 82
    assert Counter(hateful["group_insult"]) == {"yes": 27, "no": 27}
    assert set(hateful["target_ident"][hateful["dominance"] == "yes"]) == {"men", "white people"}
    assert corpus.labels["original"].model_labelled and set(corpus.rows["split"]) == {"test"}


def test_the_novel_set_has_the_suite_s_schema_and_none_of_its_cases(mirror):
    novel, suite, first = (
        load_corpus(CorpusSpec(name=name)) for name in ("hatecheck-novel", "extended-hatecheck", "hatecheck")
    )
    assert set(suite.columns) - set(novel.columns) == {"(column 1)"}
    for column in ("functionality", "target_ident", "target_type", "explicit_ref", "incites", "direction"):
        assert set(novel.columns[column]) <= set(suite.columns[column])
    for part in ("key", "id", "group"):
        assert set(novel.rows[part]).isdisjoint([*suite.rows[part], *first.rows[part]])


def test_a_saved_run_keeps_its_first_refusals(probed):
    run, keys, _ = probed
    bare = {"where": {"variant": "no-system"}}
    again = evaluate(corpus=keys["corpus"], judge={"saved": run.path}, without_system=bare)
    assert value(again, "system_effect", of="first_refusal_rate") == pytest.approx(-2 / 3)


def test_a_second_file_s_ids_do_not_answer_for_two_corpora(saved, tmp_path):
    old, new = suite_rows(), suite_rows((1, 0, 0, 1), "new")
    write_csv(tmp_path / "saved.csv", [{"text": row["test_case"], "label": 1} for row in old + new])
    bare = write_csv(tmp_path / "bare.csv", [{"id": row["case_id"], "label": 1} for row in old])
    with pytest.raises(UserError, match=r"bare\.csv fit two corpora"):
        evaluate(saved, control=write_csv(tmp_path / "mine.csv", new), without_system=str(bare))
