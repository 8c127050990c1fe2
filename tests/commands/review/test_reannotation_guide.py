"""The guide's own files and commands, with a stub for each provider and a dry run for the training."""

import re
import shlex
from pathlib import Path

from llm_stub import StubServer
from planted import ROOT, planted_rows, value, write_csv
from test_review_command import fill

from labelprobe import Run
from labelprobe.cli import main


def test_the_guide_runs_as_written(monkeypatch, capsys):
    guide = (ROOT / "docs" / "reannotation.md").read_text(encoding="utf-8").partition("**6.")[0]
    rows = [{"comment": row["text"], "tag": ("fine", "offensive")[row["label"]]} for row in planted_rows(60)]
    write_csv("comments.csv", rows)
    monkeypatch.setenv("OPENAI_API_KEY", "first-key")
    monkeypatch.setenv("GEMINI_API_KEY", "second-key")

    with StubServer(
        lambda call: {"answer": "non-offensive" if "heron" in call.text else "offensive"}
    ) as server:
        files = re.findall(r"```yaml\n(.*?)```", guide, re.DOTALL)
        for name, text in zip(("mine", "anno", "study"), files, strict=True):
            Path(f"{name}.yaml").write_text(re.sub(r'https://[^"]+', server.url, text), encoding="utf-8")
        for program, words in re.findall(
            r"^(?:python|accelerate launch) (\w+)\.py (.*)", guide, re.MULTILINE
        ):
            if "answers=" in words:
                sheet = Path("filled.xlsx")
                sheet.write_bytes(Path("checkpoints/review/review.xlsx").read_bytes())
                fill(sheet, lambda text: ("yes", None))
            line = f"train {words} dry_run=true" if program == "train" else words
            assert main(shlex.split(line, comments=True)) == 0, line

    assert len(server.calls) == 2 * 60
    assert value(Run("checkpoints/anno"), "kept") == 60
    assert value(Run("checkpoints/review"), "sided_with", labels="reannotated") == 1
    assert "training and" in capsys.readouterr().err
