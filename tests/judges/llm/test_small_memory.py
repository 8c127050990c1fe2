import pytest
import torch
from planted import planted_rows, write_csv
from tiny_llms import build_llm

import labelprobe
from labelprobe.models.llm.local import LocalLLM


@pytest.mark.parametrize("mode", ["score", "generate"])
def test_running_out_of_memory_halves_the_batch(mode, tmp_path, monkeypatch):
    judge = {"llm": build_llm(tmp_path / "llm"), "mode": mode} | (
        {"max_tokens": 3} if mode == "generate" else {}
    )
    keys, usual = (
        {"corpus": write_csv("c.csv", planted_rows(11)), "judge": judge},
        getattr(LocalLLM, f"_{mode}"),
    )
    roomy = labelprobe.evaluate(**keys, cache="roomy", out="a").verdicts

    def cramped(self, calls, *rest):
        if len(calls) > 2:
            raise torch.OutOfMemoryError
        return usual(self, calls, *rest)

    monkeypatch.setattr(LocalLLM, f"_{mode}", cramped)
    found, column = labelprobe.evaluate(**keys, cache="cramped", out="b").verdicts, "scores.positive"
    if mode == "score":
        assert found[column].tolist() == pytest.approx(roomy[column].tolist(), abs=1e-5)
    else:
        assert found["reply"].tolist() == roomy["reply"].tolist()
