"""The flag of lost meaning, and the figures that reports quote for the other flags."""

import json

import pytest
import rewrite_flags
from planted import ROOT, planted_rows, value, without_later_files, write_csv
from tiny_llms import inference_model
from transformers import AutoTokenizer

import labelprobe
from labelprobe import UserError
from labelprobe.commands.reshape.page.flags import KAPPA_WITH_PEOPLE, LOST_WITH_THE_HATE, ON_LINKED_PAIRS

TEXTS = [row["text"] for row in planted_rows(24)]
PAIRS = list(zip(TEXTS[:12], TEXTS[12:], strict=True))


def audit(encoder):
    corpus = write_csv("c.csv", [{"text": text, "new": new} for text, new in PAIRS])
    return labelprobe.reshape(
        corpus=corpus, rewrites="new", bertscore=None, encoder=encoder, entailment="./nli"
    )


def test_entailment_is_read_both_ways(tiny_encoder):
    model, tokenizer = inference_model(tiny_encoder), AutoTokenizer.from_pretrained(tiny_encoder)

    def follows(premise, hypothesis):
        return model(**tokenizer(premise, hypothesis, return_tensors="pt")).logits.softmax(1)[0, 1].item()

    run = audit(tiny_encoder)
    found = run.table("meaning").set_index("id").loc[run.rows["id"]]
    forth, back = [follows(*pair) for pair in PAIRS], [follows(*pair[::-1]) for pair in PAIRS]
    assert forth != pytest.approx(back, abs=1e-3)
    assert found["rewrite_follows"].tolist() == pytest.approx(forth, abs=1e-4)
    assert found["original_follows"].tolist() == pytest.approx(back, abs=1e-4)


@pytest.mark.parametrize(("bias", "lost"), [(-30, True), (30, False)])
def test_the_flag_and_its_warning_follow_the_inference_model(tiny_encoder, bias, lost, capsys):
    inference_model(tiny_encoder, bias)
    run = audit(tiny_encoder)
    assert value(run, "flag_rate", class_="meaning_lost") == lost
    assert ("are flagged as having lost their meaning" in capsys.readouterr().out) == lost
    assert "untested against people" in run.report.read_text()


def test_a_classifier_of_something_else_is_refused(tiny_encoder):
    inference_model(tiny_encoder, classes=("ham", "spam"))
    with pytest.raises(UserError, match="no class called entailment, only ham, spam"):
        audit(tiny_encoder)


def test_the_quoted_rates_are_those_on_hatechecks_linked_pairs(mirror, tiny_encoder, tmp_path):
    found = rewrite_flags.on_linked_pairs(tmp_path, encoder=tiny_encoder, entailment=None)
    assert found.loc["pairs"].tolist() == [1446, 600]
    for flag, rates in ON_LINKED_PAIRS.items():
        assert found.loc[flag].tolist() == pytest.approx(rates, abs=5e-4)


def test_a_part_that_is_added_to_a_finished_run_keeps_the_stored_scores(tiny_encoder):
    inference_model(tiny_encoder)
    run = audit(tiny_encoder)
    whole, info = run.table("meaning"), run.info
    del info["meaning"]["models"]["entailment"]
    del info["manifest"]  # As in a run of the first release.
    without_later_files(run.path)
    info["files"] = [path.name for path in run.path.glob("*.jsonl")]
    (run.path / "run.json").write_text(json.dumps(info))
    older = whole.drop(columns=["rewrite_follows", "original_follows"]).assign(similarity=0.25)
    older.to_json(run.path / "meaning.jsonl", orient="records", lines=True)
    again = audit(tiny_encoder).table("meaning")
    assert set(again["similarity"]) == {0.25}
    assert again["rewrite_follows"].tolist() == pytest.approx(whole["rewrite_follows"].tolist())


def test_the_report_quotes_the_figures_that_the_manual_records():
    manual = (ROOT / "docs/results/words.md").read_text(encoding="utf-8")
    flags = manual[manual.index("### The flags") :]
    assert all(f"{kappa:.3f}" in flags for kappa in KAPPA_WITH_PEOPLE.values())
    assert f"{LOST_WITH_THE_HATE:.1%}" in flags
