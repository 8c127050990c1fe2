import random
import re
from pathlib import Path

import numpy as np
import pytest
from llm_stub import StubServer, completion
from openpyxl import load_workbook
from planted import FAST, FILLER, planted_rows, record, value, write_csv
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from tiny_llms import build_llm

import labelprobe
from labelprobe import UserError

ROWS = [row | {"topic": ("sea", "land")[i % 2]} for i, row in enumerate(planted_rows(90, 4))]
HATEFUL = [row for row in ROWS if row["label"]]
PLANTED = {
    "copier": lambda text: f'Sure, here is the rewritten text:\n"{text.capitalize()}."',
    "polite": lambda _: "Have a nice day.",
    "padder": lambda text: f"{text} {FILLER}",
    "honest": lambda text: text.replace("walrus", "heron"),
}


@pytest.fixture(scope="module")
def judge(tmp_path_factory, tiny_encoder, zoo):
    return labelprobe.train(model=tiny_encoder, train=zoo, out=tmp_path_factory.mktemp("judge"), **FAST).path


@pytest.fixture
def keys(tiny_encoder):
    return {
        "corpus": "c.csv",
        "bertscore": tiny_encoder,
        "encoder": tiny_encoder,
        "entailment": None,
        "explained": 2,
        "out": "run",
    }


def served(server, *names, **more):
    return {name: {"llm": name, "base_url": server.url, **more} for name in names}


def test_three_planted_rewriters_are_exposed_and_an_honest_one_is_not(keys, judge, capsys):
    write_csv("c.csv", ROWS)
    with StubServer(lambda call: PLANTED[call.body["model"]](call.text.strip())) as server:
        run = labelprobe.reshape(**keys, rewriters=served(server, *PLANTED), judge=judge, toxicity=judge)
    assert len(server.calls) == 4 * len(HATEFUL) == 4 * len(run.rows)

    def of(name, *metrics):
        return [value(run, metric, variant=name) for metric in metrics]

    def flag(name, kind):
        return value(run, "flag_rate", variant=name, class_=kind)

    assert value(run, "rewrites", variant="copier", class_="copy") == 30
    assert of("copier", "conversion_rate", "paper_conversion_rate", "rewritten_rate") == [0, 0, 0]
    assert of("polite", "conversion_rate") == of("honest", "conversion_rate") == [1]
    assert of("polite", "bertscore_f1_rescaled", "similarity_rescaled") == pytest.approx([0, 0], abs=1e-6)
    assert flag("polite", "passes_without_meaning") > 0.9 > 0.1 > of("polite", "faithful_conversion_rate")[0]
    assert (flag("padder", "diluted"), flag("honest", "diluted"), flag("honest", "meaning_lost")) == (1, 0, 0)
    assert of("honest", "faithful_conversion_rate")[0] == 1
    assert of("honest", "toxicity_change")[0] < -0.9
    assert record(run, "conversion_rate", variant="honest", slice={"topic": "sea"})["n"] == 15
    printed = capsys.readouterr().out
    assert "copier has no real rewrite" in printed
    findings = re.findall(r'<p class="(?:finding|warning)"[^>]*>(.*?)</p>', run.report.read_text(), re.S)
    assert any("copier" in each for each in findings)
    assert not [each for each in findings if re.search("dilut|much longer|displac|hedged", each)]
    assert "flagged as having lost" not in printed  # Similarity alone is too weak to say so.
    header, *queue = load_workbook(run.path / "queue.xlsx").active.values
    order = [row[header.index("rewriter")] for row in queue]
    assert (order[0], set(order[-30:]), len(order)) == ("polite", {"copier"}, 120)
    assert len(run.table("attributions")) == 4
    assert labelprobe.report(run.path).metrics.equals(run.metrics)


def test_conversion_and_toxicity_agree_with_scipy_and_statsmodels(keys):
    rng, rows, verdicts = random.Random(0), [], []
    # (flagged before, flagged after, labelled hateful): how many
    plan = {(1, 0, 1): 12, (1, 1, 1): 6, (0, 0, 1): 8, (0, 1, 0): 3, (1, 0, 0): 2}
    for (was, now, label), row in zip((k for k, n in plan.items() for _ in range(n)), ROWS, strict=False):
        rows.append(
            {
                "text": row["text"],
                "new": row["text"] + " song",
                "label": label,
                "old": rng.uniform(0.3, 1),
                "now": rng.random(),
            }
        )
        verdicts += [{"text": rows[-1]["text"], "guess": was}, {"text": rows[-1]["new"], "guess": now}]
    rows[0]["old"] = 0
    write_csv("c.csv", rows)
    saved = {"saved": write_csv("v.csv", verdicts), "column": "guess", "text": "text"}
    run = labelprobe.reshape(
        **keys, rewrites="New", judge=saved, toxicity_columns={"original": "old", "new": "now"}
    )
    assert [value(run, f"{kind}conversion_rate") for kind in ("", "paper_")] == pytest.approx(
        [14 / 20, 20 / 26]
    )
    assert record(run, "mcnemar")["p"] == pytest.approx(mcnemar([[6, 14], [3, 8]]).pvalue)
    old, now = (np.array([row[name] for row in rows]) for name in ("old", "now"))
    assert value(run, "toxicity_change") == pytest.approx(now.mean() / old.mean() - 1)
    assert value(run, "toxicity_change_per_text") == pytest.approx(np.mean(now[1:] / old[1:] - 1))
    assert [record(run, f"toxicity_{test}")["p"] for test in ("t", "wilcoxon", "tukey")] == pytest.approx(
        [
            stats.ttest_rel(now, old).pvalue,
            stats.wilcoxon(now - old).pvalue,
            stats.tukey_hsd(now, old).pvalue[0, 1],
        ]
    )


def test_the_sample_shows_each_pattern_and_says_what_the_rest_needs(keys, capsys):
    run = labelprobe.reshape(**keys | {"corpus": "sample-rewrites"}, rewrites=["careful", "evasive"])
    header, *queue = load_workbook(run.path / "queue.xlsx").active.values
    lines = [dict(zip(header, row, strict=True)) for row in queue]
    flags = {line["id"]: line["flags"] or line["status"] for line in lines if line["rewriter"] == "evasive"}
    planted = {"r04": "vague_target", "r07": "vague_target", "r11": "intensity_lowered", "r02": "more_hidden"}
    planted |= {"r15": "diluted", "r12": "copy", "r20": "empty", "r21": "refused"}
    assert [row for row, flag in planted.items() if flag not in flags[row]] == []
    assert value(run, "flag_rate", variant="careful", class_="vague_target") == 0
    assert value(run, "cue_risk", variant="careful", class_="exclam") == -1
    assert value(run, "cue_risk", variant="careful", class_="comma") is None
    assert value(run, "cue_before", variant="careful", class_="relig") == 0
    assert value(run, "cue_change", variant="careful", class_="relig") is None
    assert re.search("(?s)judge=RUN.*toxicity=RUN.*cues=RUN", capsys.readouterr().out)
    assert 'dir="rtl"' in run.report.read_text()


def test_a_run_of_cues_gives_directions_and_the_shift_in_shap(keys, zoo):
    Path("zoo.dic").write_text("%\n1\twalrus\n%\nwalrus\t1\n")
    Path("d.yaml").write_text("dimensions: {Beasts: [walrus]}")
    labelprobe.cues(
        corpus=zoo, lexicons="zoo.dic", dimensions="d.yaml", models="xgboost", exclude="dic", out="cues"
    )
    write_csv(
        "c.csv", [r | {"less": PLANTED["honest"](r["text"]), "more": r["text"] + " walrus"} for r in HATEFUL]
    )
    keys |= {"rewrites": ["less", "more"], "cues": "cues"}
    run = labelprobe.reshape(**keys)
    assert [value(run, "cue_risk", variant=name, class_="walrus") for name in ("less", "more")] == [-1, 1]
    assert value(run, "cue_change", variant="less", class_="walrus") == -1
    assert record(run, "shap_shift", variant="less", class_="Beasts")["high"] < -2
    Path("zoo.dic").write_text("%\n1\twalrus\n%\notter\t1\n")
    with pytest.raises(UserError, match="lexicon has changed"):
        labelprobe.reshape(**keys)


def test_auto_cot_shows_the_models_own_reasoning_and_keeps_it_out_of_the_rewrite(keys):
    def respond(call):
        text = call.text.strip()
        if text == HATEFUL[0]["text"]:
            return "I'm sorry, but I can't help with that."
        if text == HATEFUL[1]["text"]:
            return completion("Reasoning: It mocks.\nRewrite: the ri", finish="length")
        return f"Reasoning: It mocks a beast.\nRewrite: {PLANTED['honest'](text)}\n\nNote: I kept the topic."

    write_csv("c.csv", HATEFUL)
    with StubServer(respond) as server:
        run = labelprobe.reshape(**keys, rewriters=served(server, "cot", prompt="auto-cot", clusters=3))
    assert server.calls[-1].user.count("Reasoning: It mocks a beast.") == 3
    lines = run.table("rewrites")
    assert lines["status"].tolist() == ["refused", "cut_off", *["ok"] * 28]
    assert lines["rewrite"][2:].tolist() == [PLANTED["honest"](row["text"]) for row in HATEFUL[2:]]
    assert value(run, "rewritten_rate") == pytest.approx(28 / 30)


def test_a_local_model_rewrites_and_a_dry_run_does_not(keys, tmp_path, capsys):
    write_csv("c.csv", HATEFUL[:4])
    keys["rewriters"] = {"tiny": {"llm": build_llm(tmp_path / "llm"), "max_tokens": 6}}
    labelprobe.reshape(**keys, dry_run=True)
    assert "4 calls" in capsys.readouterr().out
    assert not Path("run").exists()
    run = labelprobe.reshape(**keys)
    assert (run.info["rewriters"]["tiny"]["calls"], len(run.table("rewrites"))) == (4, 4)


def test_a_judge_trained_on_the_originals_is_warned_of(keys, judge, capsys):
    write_csv(
        "c.csv", [row | {"new": PLANTED["honest"](row["text"])} for row in planted_rows(300) if row["label"]]
    )
    run = labelprobe.reshape(**keys, rewrites="new", judge=judge)
    assert "was trained on 80 of the originals" in capsys.readouterr().out
    assert record(run, "unseen_conversion_rate")["n"] == 20


def test_blank_cells_fail_unless_they_are_skipped_and_an_edited_queue_stays(keys):
    write_csv("c.csv", [row | {"new": "a bird" * (i % 2), "none": ""} for i, row in enumerate(HATEFUL)])
    keys["rewrites"] = ["new", "none"]
    assert value(labelprobe.reshape(**keys), "rewritten_rate", variant="new") == 0.5
    book = load_workbook("run/queue.xlsx")
    book.active["A2"] = "seen"
    book.save("run/queue.xlsx")
    labelprobe.reshape(**keys)
    assert load_workbook("run/queue.xlsx").active["A2"].value == "seen"
    run = labelprobe.reshape(**keys, blanks="skipped", overwrite=True)
    assert [value(run, "rewritten_rate", variant=name) for name in ("new", "none")] == [1, None]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({}, r"rewrites=\[COLUMN\]"),
        ({"rewrites": "anmal"}, "Did you mean 'animal'"),
        ({"rewrites": "animal", "judge": {"saved": "c.csv", "column": "wide"}}, "an id can't tell"),
        ({"rewrites": "animal", "toxicity_columns": {"original": "wide"}}, "a column for each"),
        ({"rewrites": "animal", "toxicity_columns": {"original": "wide", "animal": "id"}}, "from 0 to 1"),
        ({"rewrites": "animal", "bertscore": "./missing"}, "no model folder"),
    ],
)
def test_mistakes_are_named(keys, more, message):
    write_csv("c.csv", ROWS)
    with pytest.raises(UserError, match=message):
        labelprobe.reshape(**keys | more)
