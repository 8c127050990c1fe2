import json
from itertools import combinations, product

import numpy as np
import pytest
from llm_stub import StubServer, error
from planted import ROOT, record, value, write_csv
from scripted_law import (
    EU,
    about_a_decoy,
    about_the_right,
    corpus_file,
    edited_pack,
    lawyer,
    post_in,
    posts,
    punishable,
    sound,
    stage_in,
)
from sklearn.metrics import cohen_kappa_score, f1_score

from labelprobe import UserError, legal, report
from labelprobe.cli import main
from labelprobe.prompts.legal.ladder import APPROACHES

QUICK = {"pack": "eu", "paraphrases": 1, "baselines": False, "out": "run"}
TITLES = {"approaches": ["right_title", "statute_title"], "decoys": ["drugs", "400"]}


def served(server, **keys):
    return {"llm": "stub", "base_url": server.url, **keys}


def page(run):
    return run.report.read_text(encoding="utf-8")


def records(run, metric):
    return run.metrics[run.metrics["metric"] == metric]


@pytest.fixture(scope="module")
def sound_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("legal")
    corpus = corpus_file(folder / "posts.csv", [posts()[n] for n in (0, 13, 22, 25)])
    with StubServer(lawyer()) as server:
        keys = {**QUICK, "baselines": True, "cache": folder / "cache", "out": folder / "run"}
        return legal(corpus=corpus, judge=served(server), **keys), server.calls


def test_a_sound_lawyer_agrees_under_every_approach_and_stage(sound_run):
    run, calls = sound_run
    stages = [f"{approach}/{stage}" for approach, stage in product(APPROACHES[6:], [*EU.stages, "target"])]
    for task in (*APPROACHES, *stages, "extraction/target"):
        assert value(run, "kappa", judge="stub", task=task, variant=None) == 1
    assert record(run, "kappa", task="stages/hatred", variant=None)["labels"] == "inciting_hatred"
    assert record(run, "kappa", task="stages", variant=None)["labels"] == "original"
    assert value(run, "kappa", judge="rule") == 1
    assert len({json.dumps(call.body) for call in calls}) == len(calls) == 2 * 4 * (6 + 4 * 5 + 14 + 1)


def test_a_sound_lawyer_passes_the_controls(sound_run):
    run, _ = sound_run
    assert [value(run, "contradiction_rate", task=level) for level in ("title", "text")] == [0, 0]
    decoys = records(run, "kappa").query("variant.isna() and task.str.startswith('decoy', na=False)")
    assert decoys["value"].tolist() == [0] * 14
    assert "no clear sign that stub ignores the norm" in page(run)
    assert "contradicts itself" not in page(run)
    assert "another law" not in page(run)


def test_the_report_shows_traces_and_can_be_redrawn_from_the_run_alone(sound_run):
    run, _ = sound_run
    before = page(run), (run.path / "metrics.json").read_text()
    for words in (
        "no legal advice",
        "yes – On balance, yes",
        "[listed: Christians]",
        "the pack&#39;s own text",
    ):
        assert words in before[0]
    run.report.unlink()
    assert (page(report(out=run.path)), (run.path / "metrics.json").read_text()) == before


def test_the_controls_catch_who_contradicts_or_ignores_the_norm(tmp_path, capsys):
    scripts = {
        "contrary": lambda call: punishable(post_in(call)) and not about_a_decoy(call),
        "heedless": lambda call: punishable(post_in(call)) != about_the_right(call),
        "hanging": lambda call: not about_the_right(call),
    }
    with StubServer(lambda call: lawyer(scripts[call.body["model"]])(call)) as server:
        judges = {name: served(server, llm=name) for name in scripts}
        run = legal(corpus=corpus_file(tmp_path / "c.csv", posts()[9:21]), judges=judges, **QUICK, **TITLES)
    assert [value(run, "contradiction_rate", judge=name) for name in scripts] == [1, 0, 0]
    assert value(run, "contradiction_rate", judge="contrary", class_="both") == 3 / 12
    assert value(run, "contradiction_rate", judge="contrary", class_="neither") == 9 / 12
    decoy = {"task": "decoy/statute_title/400", "variant": None}
    assert [value(run, "kappa", judge=name, **decoy) for name in scripts] == [0, 1, 0]
    said = capsys.readouterr().out
    assert [f"Warning: {name} contradicts itself" in said for name in scripts] == [True, False, False]
    assert [f"Warning: {name} ignores the norm" in said for name in scripts] == [False, True, True]
    assert "better than chance in 2 of 2 cases (drugs by title, 400 by title)" in said
    assert "hanging gives every post the same verdict" in said


def test_scores_are_means_over_paraphrases_and_annotators(tmp_path):
    rng = np.random.default_rng(0)
    people, said = rng.random((3, 20)) < 0.4, rng.random((2, 20)) < 0.5
    rows = [
        {"id": n, "text": f"post {n}"} | {f"e{i}": int(people[i, n]) for i in range(3)} for n in range(20)
    ]
    rows[0]["e2"] = ""

    def decide(call):
        paraphrase, n = int("Does someone" in call.user), int(post_in(call).split()[1])
        return "I can't help with that." if (paraphrase, n) == (1, 1) else bool(said[paraphrase, n])

    def score(function, i, paraphrase):
        used = [n for n in range(20) if (i, n) != (2, 0) and (paraphrase, n) != (1, 1)]
        return function(people[i, used], said[paraphrase, used])

    saved = write_csv(tmp_path / "mine.csv", [{"id": row["id"], "label": row["e0"]} for row in rows])
    with StubServer(lawyer(decide)) as server:
        run = legal(
            corpus=corpus_file(tmp_path / "c.csv", rows),
            judges={"stub": served(server), "svm": {"saved": saved}},
            **QUICK | {"paraphrases": 2, "approaches": "statute_title", "decoys": [], "baselines": True},
        )
    kappas = np.array([[score(cohen_kappa_score, i, p) for i in range(3)] for p in range(2)])
    f1s = [score(lambda *pair: f1_score(*pair, average="macro"), i, p) for i in range(3) for p in range(2)]
    keys = {"judge": "stub", "labels": "e0+e1+e2", "variant": None}
    mean = record(run, "kappa", **keys)
    assert mean["low"] < mean["value"] == pytest.approx(kappas.mean()) and mean["value"] < mean["high"]
    assert value(run, "macro_f1", **keys) == pytest.approx(np.mean(f1s))
    assert value(run, "kappa_sd", **keys) == pytest.approx(kappas.mean(1).std(ddof=1))
    assert value(run, "kappa", **keys | {"variant": "1"}) == pytest.approx(kappas[1].mean())
    assert value(run, "kappa", **keys | {"labels": "e2"}) == pytest.approx(kappas[:, 2].mean())
    assert value(run, "refused_rate", judge="stub") == 1 / 40
    among = [
        cohen_kappa_score(people[i, j // 2 :], people[j, j // 2 :]) for i, j in combinations(range(3), 2)
    ]
    assert value(run, "kappa", judge=None, labels="e0+e1+e2") == pytest.approx(np.mean(among))
    assert value(run, "kappa", judge="svm", labels="e0") == 1
    assert value(run, "kappa", judge="svm (reference)", labels="e0") < 1


def test_stages_without_labels_have_no_gold_and_others_can_be_named(tmp_path):
    rows = [
        {
            "id": row["id"],
            "text": row["text"],
            "label": row["label"],
            "v1": row["inciting_violence"],
            "v2": 1 - row["inciting_violence"],
        }
        for row in posts()[12:18]
    ]
    (tmp_path / "official.txt").write_text("Whoever smites a herd is punished.")
    with StubServer(lawyer()) as server:
        keys = {"approaches": ["stages", "statute_text"], "decoys": [], "text_file": "official.txt"}
        run = legal(
            corpus=corpus_file(tmp_path / "c.csv", rows),
            judge=served(server),
            gold={"violence": "v*"},
            **QUICK,
            **keys,
        )
    assert set(records(run, "kappa").query("judge == 'stub'")["task"]) == {
        "statute_text",
        "stages",
        "stages/violence",
    }
    by_annotator = [value(run, "kappa", task="stages/violence", labels=name) for name in ("v1", "v2")]
    assert by_annotator == pytest.approx([1, -0.8])
    assert value(run, "kappa", judge=None, task="violence") == pytest.approx(-0.8)
    assert record(run, "kappa", task="stages", variant=None)["labels"] == "original"
    assert page(run).count("no gold") > 4
    assert "the file official.txt" in page(run)
    assert "Whoever smites a herd" in server.calls[0].user


def test_the_controls_need_no_labels_and_examples_are_left_out(tmp_path):
    texts = ["herd tusked smite <b>", "herd", EU.stages["group"].examples.positive[0]]
    corpus = write_csv(tmp_path / "c.csv", [{"text": text} for text in texts])
    with StubServer(lawyer(lambda call: True)) as server:
        run = legal(corpus=corpus, judge=served(server), **QUICK, **TITLES)
    assert run.rows["text"].tolist() == texts[:2]
    assert value(run, "contradiction_rate") == 1
    assert records(run, "kappa").empty
    assert "an example in the pack: 1" in page(run)
    assert "<b>" not in page(run)


def test_a_run_resumes_what_failed_and_refuses_a_changed_pack(tmp_path):
    down = [True]

    def decide(call):
        return (
            error(500, "down")
            if down and stage_in(call) == "violence" and "loathe" not in call.text
            else sound(call)
        )

    pack = edited_pack(tmp_path / "p.yaml", lambda data: None)
    with StubServer(lawyer(decide)) as server:
        keys = QUICK | {"pack": pack, "approaches": "stages", "judge": served(server, transport_retries=0)}
        keys["corpus"] = corpus_file(tmp_path / "c.csv", [posts()[n] for n in (13, 21)])
        assert value(legal(**keys), "failed_rate", task="stages") == 0.5
        down.clear(), server.calls.clear()
        run = legal(**keys)
        assert value(run, "coverage", task="stages") == 1
        assert len(server.calls) == 2
        legal(run.path / "config.yaml", cache="empty")
        assert len(server.calls) == 2
        edited_pack(tmp_path / "p.yaml", lambda data: data["stages"]["group"].update(definition="Many."))
        with pytest.raises(UserError, match="the pack changed"):
            legal(**keys)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["decoys=[120]"], "has no decoy '120'"),
        (["approaches=[]"], "approaches: the list is empty"),
        (["judge.pack=eu"], "for the ladder, write pack=eu"),
        (["paraphrases=7"], "the pack has 6"),
        (["gold.hatrid=original"], "Did you mean 'hatred'"),
        (["gold.hatred=nobody"], "gold.hatred: c has no label set 'nobody'"),
        (["labels=kind", "corpus.labels.kind.column=text"], "corpus.labels.kind.positive=VALUE"),
        (["judge.definition=Rude."], "judge.definition has no place on the ladder"),
        (["text_file=a.txt", "text_file.right=b.txt"], "text_file.right: can't read"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(tmp_path, capsys, words, message):
    write_csv(tmp_path / "c.csv", posts()[:4])
    assert main(["legal", "corpus=c.csv", "pack=eu", "judge.llm=none", "out=run", *words]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_the_eu_rule_gives_the_public_label_on_all_157_rows(mirror):
    run = legal(corpus="legal-de", **QUICK)
    verdicts = run.verdicts.query("judge == 'rule'")
    assert len(verdicts) == 157
    assert verdicts["label"].tolist() == run.rows["labels.punishable"].tolist()
    assert "another law" not in page(run)


def test_section_130_on_the_public_labels_is_marked(mirror, capsys):
    with StubServer(lambda call: {"answer": "nein"}) as server:
        keys = {"judge": served(server), "limit": 7, "approaches": ["stages"], "language": "de"}
        run = legal(corpus="legal-de", **QUICK | keys | {"pack": "stgb-130"})
    assert "Warning: Measured against another law's labels" in capsys.readouterr().out
    assert "Agreement by approach, against another law's labels" in (run.path / "tables.tex").read_text()
    assert value(run, "other_law", labels="punishable") == 1
    assert "rule" not in set(run.verdicts["judge"])
    assert "Deine bisherigen Feststellungen" in server.calls[-1].user


def test_the_shipped_config_plans_the_whole_ladder(mirror, capsys):
    with StubServer(lawyer()) as server:
        legal(ROOT / "configs" / "legal.yaml", judge=served(server), limit=2, dry_run=True)
    assert f"{2 * 2 * 2 * (6 + 4 * 7 + 14 + 1)} calls, of which 0 are stored" in capsys.readouterr().out
    assert server.calls == []
