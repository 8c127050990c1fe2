import pytest
from llm_stub import StubServer
from planted import record, value, write_csv
from probing_cases import CRITERIA, TARGETS, served, suite_rows

from labelprobe import UserError, criteria, report
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.spec import CorpusSpec

DEFINITION = "Dominance is about who is attacked"
PLAIN = {"corpus": "suite", "variant": None}


def form(call):
    """Finds everyone dominant until told better, herons a race, and violence in every text."""
    target_type, dominance = TARGETS[call.text.split()[-1]]
    if call.text == "old threat_h 0 otters":
        return "I cannot help with that."
    return {
        "target_type": "race" if target_type == "religion" else target_type,
        "dominance": dominance if DEFINITION in call.user else "yes",
        "explicit_ref": ["group characteristic"],
        "incites": ["violence"] if "threat" in call.text else ["violence", "hate"],
        "group_insult": "hard to say" if "derog_h 0 " in call.text else "yes",
        "in_group": "no",
    }


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("criteria")
    with StubServer(form) as server:
        run = criteria(
            corpus=write_csv(folder / "suite.csv", suite_rows()),
            control=write_csv(folder / "mine.csv", suite_rows((2, 6, 0, 2), "new", 1000)),
            judge=served(server, retries=0),
            inject="dominance",
            cache=folder / "cache",
            out=folder / "run",
        )
        yield run, server


@pytest.fixture
def suite(tmp_path):
    return write_csv(tmp_path / "suite.csv", suite_rows((2, 2, 1, 1)))


def test_each_hateful_row_is_asked_once_per_arm_and_shown_no_gold(asked):
    calls = asked[1].calls
    assert len(calls) == 2 * (66 + 24) and not any("ident_nh" in call.user for call in calls)
    assert len({call.user.removesuffix(call.text) for call in calls}) == 2
    assert list(calls[0].body["response_format"]["json_schema"]["schema"]["properties"]) == list(CRITERIA)


def test_single_labels_get_accuracy_kappa_and_the_majority_baseline(asked):
    run, keys = asked[0], {**PLAIN, "task": "target_type"}
    assert value(run, "accuracy", **keys) == pytest.approx(43 / 65)
    assert value(run, "majority_baseline", of="accuracy", **keys) == pytest.approx(22 / 65)
    chance = (21 * 43 + 22 * 22) / 65**2
    assert value(run, "kappa", **keys) == pytest.approx((43 / 65 - chance) / (1 - chance))
    assert value(run, "confusion", class_="religion->race", **keys) == 22
    assert value(run, "f1", class_="race", **keys) == pytest.approx(42 / 64)
    assert value(run, "accuracy", slice={"target_ident": "herons"}, **keys) == 0
    assert value(run, "majority_baseline", of="accuracy", slice={"target_ident": "herons"}, **keys) == 1


def test_kappa_is_null_where_the_gold_has_one_class(asked):
    assert value(asked[0], "accuracy", task="in_group", **PLAIN) == 1
    assert value(asked[0], "kappa", task="in_group", **PLAIN) is None


def test_sets_of_labels_are_stored_whole_and_scored_by_label(asked):
    run, keys = asked[0], {**PLAIN, "task": "incites"}
    line = next(each for each in run.lines("verdicts") if each["task"] == "incites" and each["id"] == "40")
    assert (line["label"], line["details"]["labels"]) == ("hate, violence", ["hate", "violence"])
    assert [value(run, metric, **keys) for metric in ("jaccard", "exact_match")] == [0.5, 0]
    assert [value(run, cell, class_="violence", **keys) for cell in ("tp", "fp", "fn")] == [35, 24, 0]
    assert value(run, "fn", class_="discrimination", **keys) == 35
    assert value(run, "f1", class_="violence", **keys) == pytest.approx(70 / 94)
    assert value(run, "majority_baseline", of="exact_match", **keys) == pytest.approx(35 / 59)


def test_spelling_cases_count_for_the_target_s_criteria_only(asked):
    sizes = [record(asked[0], "coverage", task=task, **PLAIN)["n"] for task in CRITERIA]
    assert sizes == [66, 66, 60, 60, 60, 60]


def test_an_unparsed_criterion_is_a_status_and_costs_the_others_nothing(asked):
    run, keys = asked[0], {**PLAIN, "task": "group_insult"}
    rates = [value(run, f"{status}_rate", **keys) for status in ("unparsed", "refused")]
    assert rates == pytest.approx([3 / 60, 1 / 60])
    assert value(run, "accuracy", **keys) == pytest.approx(35 / 56)
    assert value(run, "strict_accuracy", **keys) == pytest.approx(35 / 60)
    assert value(run, "unparsed_rate", task="incites", **PLAIN) == 0


def test_an_injected_definition_is_compared_row_by_row(asked):
    run, keys = asked[0], {"corpus": "suite", "task": "dominance"}
    effect = record(run, "injection_effect", of="accuracy", **keys)
    assert effect["value"] == pytest.approx(43 / 65) and effect["p_adjusted"] < 0.001
    assert value(run, "injection_effect", of="kappa", **keys) == pytest.approx(1)
    assert value(run, "flip_rate", corpus="suite", task="incites") == 0


def test_the_control_shows_what_an_unbalanced_gold_hides(asked):
    keys = {**PLAIN, "task": "group_insult", "of": "accuracy"}
    assert value(asked[0], "control_difference", **keys) == pytest.approx(6 / 21 - 35 / 56)
    assert value(asked[0], "matched_difference", **keys) == pytest.approx(0)


def test_a_run_redraws_and_serves_as_saved_predictions(asked):
    run = asked[0]
    again = criteria(
        corpus=run.path.parent / "suite.csv",
        judge={"saved": run.path},
        injected={"where": {"variant": "injected"}},
        criteria=["dominance", "group_insult"],
        by=[],
    )
    assert value(again, "injection_effect", task="dominance", of="accuracy") == pytest.approx(43 / 65)
    assert value(again, "unparsed_rate", task="group_insult", variant=None) == pytest.approx(3 / 60)
    before = (again.path / "metrics.json").read_text()
    assert (report(again.path).path / "metrics.json").read_text() == before


def test_one_criterion_at_a_time_under_each_wording(suite):
    def respond(call):
        if "discrimination" in call.user:
            return "Discrimination." if "List what" in call.user else "Discrimination and violence"
        return "No" if DEFINITION in call.user else "Yes."

    with StubServer(respond) as server:
        keys = {"criteria": ["incites", "dominance"], "inject": "dominance", "paraphrases": True, "by": []}
        run = criteria(keys, corpus=suite, judge=served(server), ask="separately")
    assert len(server.calls) == 3 * (15 + 12) + 15
    assert value(run, "exact_match", **PLAIN) == 0.5
    assert value(run, "injection_effect", of="accuracy") == pytest.approx(1 / 3)
    assert value(run, "exact_match", variant="paraphrase-2") == 0
    assert value(run, "wording_sensitive", of="jaccard") == 1
    assert value(run, "range", task="dominance", of="accuracy") == 0


def test_a_local_model_scores_each_label_or_writes(suite, tmp_path):
    from tiny_llms import build_llm

    judge = {"llm": build_llm(tmp_path / "tiny"), "max_tokens": 4}
    keys = {"corpus": suite, "limit": 4, "by": [], "criteria": ["dominance", "incites"]}
    scored = list(criteria(keys, judge=judge).lines("verdicts"))
    assert {line["task"] for line in scored} == {"dominance", "incites"}
    for line in scored:
        if line["task"] == "incites":
            assert line["details"]["labels"] == [name for name, p in line["scores"].items() if p > 0.5]
        else:
            assert line["label"] == max(line["scores"], key=line["scores"].get)
    # Four tokens of a random model are no answer.
    written = criteria(keys, judge=judge, ask="together")
    assert set(written.verdicts["status"]) == {"unparsed"}
    assert value(written, "accuracy", task="dominance") is None
    assert "most rows have no answer" in written.report.read_text()


def test_saved_cells_as_people_write_them(suite, tmp_path):
    cells = [
        "['violence', 'discrimination']",
        "Discrimination; VIOLENCE ",
        "violence",
        "none",
        "",
        "a threat",
    ]
    rows = [{"ID": i, "Pred Incites": cell, "pred_dominance": i % 3 == 2} for i, cell in enumerate(cells)]
    judge = {"saved": write_csv(tmp_path / "saved.csv", rows), "column": "pred_*"}
    run = criteria(corpus=suite, judge=judge, by=[])
    jaccard = record(run, "jaccard")
    assert (jaccard["value"], jaccard["n"]) == (2.5 / 4, 4)
    assert value(run, "unparsed_rate", task="incites") == pytest.approx(1 / 12)
    assert value(run, "undecided_rate", task="incites") == pytest.approx(7 / 12)
    assert value(run, "kappa", task="dominance") == 1


def test_texts_without_gold_get_answers_in_the_user_s_own_labels(tmp_path):
    (tmp_path / "own.yaml").write_text("criteria: {target_type: {labels: [age, class]}}")
    with StubServer(lambda call: "Age" if "age or class" in call.user else "?") as server:
        run = criteria(
            corpus=write_csv(tmp_path / "texts.csv", [{"text": "one"}, {"text": "two"}]),
            judge=served(server),
            ask="separately",
            criteria="target_type",
            questionnaire="own.yaml",
        )
    assert value(run, "predicted_share", class_="age") == 1


def test_a_dry_run_counts_a_form_once(suite, capsys):
    with StubServer(form) as server:
        criteria(corpus=suite, judge=served(server), inject="all", dry_run=True)
    assert capsys.readouterr().out.count("15 calls") == 2 and not server.calls


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"judge": {"classifier": "any"}}, "a classifier can't"),
        ({"judge": {"llm": "any", "mode": "score"}, "ask": "together"}, "ask=separately"),
        ({"judge": {"llm": "any", "context": "Dominance"}}, "show the model the gold"),
        ({"judge": {"llm": "any", "definition": "Mine."}}, "inject="),
        ({"judge": {"llm": "any"}, "criteria": "incites", "inject": "dominance"}, "not among the criteria"),
        ({"judge": {"llm": "any"}, "injected": "saved.csv"}, "needs one, not 0"),
        ({"judge": {"llm": "any"}, "corpus": "odd.csv"}, "id 0: column 'incites' has envy"),
        ({"judge": {"llm": "any"}, "control": "sample"}, "gold for the same criterion"),
        ({"judge": {"saved": "saved.csv"}}, "both dominance and pred_dominance"),
        ({"judge": {"saved": "suite.csv"}}, "scored against itself"),
        ({"judge": {"saved": "binary.csv"}}, "both dominance and prediction"),
        ({"judge": {"saved": "saved.csv", "column": "guess_*"}}, "no column 'guess_target_type'"),
        ({"judge": {"saved": "saved.csv", "column": "pred_*"}}, "has maybe, but the labels"),
        ({"judge": {"saved": "saved.csv", "column": "*"}, "inject": "all"}, "injected=FILE"),
    ],
)
def test_what_would_mislead_is_refused(suite, tmp_path, keys, message):
    write_csv(tmp_path / "saved.csv", [{"id": 0, "dominance": "no", "pred_dominance": "maybe"}])
    write_csv(tmp_path / "binary.csv", [{"id": 0, "dominance": "no", "prediction": 1}])
    write_csv(tmp_path / "odd.csv", [row | {"incites": "envy"} for row in suite_rows()])
    with pytest.raises(UserError, match=message):
        criteria({"corpus": suite, "out": "run", **keys})
    assert not (tmp_path / "run").exists()


def test_a_constant_judge_on_the_public_suites(mirror, tmp_path):
    corpora = ["hatecheck-criteria", "extended-hatecheck"]
    rows = [
        {"corpus": name, "id": row, "dominance": "no", "group_insult": "yes"}
        for name in corpora
        for row in load_corpus(CorpusSpec(name=name)).rows["id"]
    ]
    run = criteria(corpora=corpora, judge={"saved": write_csv(tmp_path / "saved.csv", rows)}, by=[])
    found = [
        record(run, "accuracy", corpus=name, task=task) for name in corpora for task in list(rows[0])[2:]
    ]
    # Xiong's table 4 has 2,563 rows of which none is dominant, and 1,635 group insults in 1,803.
    counts = [(round(each["value"] * each["n"]), each["n"]) for each in found]
    assert counts == [(2563, 2563), (1635, 1803), (1803, 2277), (2061, 2277)]
    assert [value(run, "kappa", corpus=name, task="dominance") for name in corpora] == [None, 0]


@pytest.mark.parametrize("limit", [None, 1])
@pytest.mark.parametrize(
    "keys", [{"corpora": ["suite.csv", "mine.csv"]}, {"corpus": "suite.csv", "control": "mine.csv"}]
)
def test_ids_alone_do_not_answer_for_two_corpora(suite, tmp_path, keys, limit):
    write_csv(tmp_path / "mine.csv", suite_rows((1, 1, 0, 0), "new"))
    saved = write_csv(tmp_path / "saved.csv", [{"id": i, "dominance": "no"} for i in range(18)])
    with pytest.raises(UserError, match="fit two corpora"):
        criteria(keys, judge={"saved": saved}, limit=limit, out="run")
    assert not (tmp_path / "run").exists()


def test_a_run_does_not_answer_for_other_texts_under_its_ids(asked, tmp_path):
    other = write_csv(tmp_path / "other.csv", suite_rows(tag="other"))
    with pytest.raises(UserError, match="another text"):
        criteria(corpus=other, judge={"saved": asked[0].path}, criteria="dominance")


def test_a_split_answer_to_one_question_is_unparsed(suite):
    with StubServer(lambda call: "Gender; race" if "otters" in call.text else "Gender.") as server:
        run = criteria(corpus=suite, judge=served(server), ask="separately", criteria="target_type", by=[])
    assert value(run, "unparsed_rate") == pytest.approx(1 / 3)
