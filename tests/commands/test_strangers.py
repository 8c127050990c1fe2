"""A run folder or a model from someone else runs no code."""

import json
import os
import pickle
from pathlib import Path

import pytest
import skops.io
import torch
from planted import FAST, without_its_list_of_files
from sklearn.preprocessing import FunctionTransformer

import labelprobe
from labelprobe import UserError


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


@pytest.fixture
def model(tiny_encoder, zoo):
    folder = (
        labelprobe.train(model=tiny_encoder, train=zoo, out="theirs", **FAST | {"epochs": 1}).path / "model"
    )
    return without_its_list_of_files(folder)


def test_pickled_weights_are_not_run(model, zoo):
    (model / "model.safetensors").unlink()
    torch.save({"weight": Trap()}, model / "pytorch_model.bin")
    with pytest.raises(UserError, match="Can't load"):
        labelprobe.evaluate(corpus=zoo, judge="theirs")
    assert not Path("sprung").exists()


def test_a_models_own_code_is_not_run_unless_asked_for(model, zoo):
    (model / "own.py").write_text("import os\nos.mkdir('sprung')\n")
    config = json.loads((model / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (model / "config.json").write_text(json.dumps(config))
    with pytest.raises(UserError, match="trust_remote_code=true"):
        labelprobe.evaluate(corpus=zoo, judge="theirs")
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    "content", [pickle.dumps(Trap()), skops.io.dumps(FunctionTransformer(os.mkdir))], ids=["pickle", "skops"]
)
def test_a_baseline_that_names_a_function_is_refused(content, zoo):
    run = labelprobe.train(model="majority", train=zoo, out="theirs")
    (without_its_list_of_files(run.path / "model") / "model.skops").write_bytes(content)
    with pytest.raises(UserError, match=r"model\.skops"):
        labelprobe.evaluate(corpus=zoo, judge="theirs")
    assert not Path("sprung").exists()
