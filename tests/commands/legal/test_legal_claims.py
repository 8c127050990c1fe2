"""Judges that must not be called better than chance, and references that must be called perfect."""

import re

from llm_stub import StubServer
from planted import value, write_csv
from scripted_law import COLUMNS, corpus_file, lawyer, posts

from labelprobe import legal

KEYS = {"pack": "eu", "paraphrases": 1, "decoys": []}


def test_a_coin_that_spares_only_lawful_posts_by_luck_is_not_better_than_chance(tmp_path, capsys):
    """It flags 95% of 157 posts. That its 8 others miss all 23 punishable ones happens in 27% of draws."""
    rows = [{"id": n, "text": f"post {n}", "label": int(n < 23)} for n in range(157)]
    corpus = corpus_file(tmp_path / "c.csv", rows)
    for spared, better in ((8, False), (100, True)):

        def decide(call, spared=spared):
            return int(call.text.split()[1]) < 157 - spared

        with StubServer(lawyer(decide)) as server:
            judge = {"llm": f"spares-{spared}", "base_url": server.url}
            run = legal(corpus=corpus, judge=judge, approaches="statute_title", baselines=False, **KEYS)
        kappa = run.metrics.query("metric == 'kappa' and variant.isna()").iloc[0]
        assert (kappa["value"] > 0, kappa["low"] > 0, kappa["p_adjusted"] < 0.05) == (True, better, better)
        assert ("agrees with the labels better than chance" in capsys.readouterr().out) == better


def test_each_annotators_rule_is_scored_against_that_annotator(tmp_path):
    """Both follow the rule exactly, but the second finds hatred in no post."""
    rows = []
    for post in posts():
        first = {stage: post[column] for stage, column in COLUMNS.items()}
        row = {"id": post["id"], "text": post["text"]}
        for name, facts in (("1", first), ("2", first | {"hatred": 0})):
            target = (facts["group"] or facts["member"]) and facts["characteristic"]
            row[f"final_{name}"] = int(target and (facts["hatred"] or facts["violence"]))
            row |= {f"{stage}_{name}": met for stage, met in facts.items()}
        rows.append(row)
    gold = {stage: f"{stage}_*" for stage in COLUMNS}
    run = legal(corpus=corpus_file(tmp_path / "c.csv", rows), labels="final_*", gold=gold, **KEYS)
    pooled = {"labels": "final_1+final_2", "variant": None, "task": None}
    assert value(run, "kappa", judge="rule", **pooled) == 1
    assert 0.5 < value(run, "kappa", judge=None, **pooled) < 0.9


def test_other_judges_are_compared_on_the_rows_that_all_of_them_answer(tmp_path, capsys):
    rows = [{"id": n, "text": f"post {n}", "label": n % 2, "full": (n + (n < 20)) % 2} for n in range(100)]
    rows = [row | {"shy": "" if row["id"] < 20 else row["full"]} for row in rows]
    corpus = {"path": write_csv(tmp_path / "c.csv", rows), "id": "id"}
    for names, uneven in ((["full"], False), (["full", "shy"], True)):
        judges = {name: {"saved": tmp_path / "c.csv", "column": name} for name in names}
        run = legal(corpus=corpus, judges=judges, baselines=False, pack="eu")
        assert ("on the rows that all of them answer" in capsys.readouterr().out) == uneven
    assert [value(run, "common_score", of="kappa", judge=name) for name in names] == [1, 1]


def test_annotators_who_labelled_different_rows_do_not_make_the_judges_uneven(tmp_path, capsys):
    rows = [{"id": n, "text": f"post {n}", "one": (n + (n % 7 == 0)) % 2, "two": n % 2} for n in range(99)]
    rows = [row | {f"a{k}": "" if row["id"] % 3 == k else row["two"] for k in range(3)} for row in rows]
    corpus = {"path": write_csv("c.csv", rows), "labels": {f"a{k}": {"column": f"a{k}"} for k in range(3)}}
    judges = {name: {"saved": "c.csv", "column": name} for name in ("one", "two")}
    legal(corpus=corpus, judges=judges, baselines=False, pack="eu")
    assert "on the rows that all of them answer" not in capsys.readouterr().out


def test_a_ladder_of_coins_is_not_better_than_chance(tmp_path, capsys):
    """On every rung it spares 8 lawful posts by luck."""
    rows = [{"id": n, "text": f"post {n}", "label": int(n < 23)} for n in range(157)]
    rungs = ["statute_title", "statute_text"]

    def decide(call):
        return int(re.search(r"post (\d+)", call.user)[1]) < 149

    with StubServer(lawyer(decide)) as server:
        judge = {"llm": "coin", "base_url": server.url}
        corpus = corpus_file(tmp_path / "c.csv", rows)
        run = legal(corpus=corpus, judge=judge, approaches=rungs, baselines=False, **KEYS)
    kappas = run.metrics.query("metric == 'kappa' and variant.isna()")
    assert (len(kappas), (kappas["value"] > 0).all(), (kappas["p_adjusted"] > 0.05).all()) == (2, True, True)
    assert "agrees with the labels better than chance" not in capsys.readouterr().out
