"""The faster layers give what torch's and transformers' own do."""

from copy import deepcopy

import pytest
import torch
from planted import build_encoder
from torch import nn

from labelprobe.models import kernels
from labelprobe.models.classifier import load_config, load_weights
from labelprobe.models.loading import load_body

ARCHITECTURES = ["bert", "roberta", "xlm-roberta", "camembert", "electra"]
IDS = torch.tensor([[2, 7, 8, 9, 3], [2, 11, 3, 0, 0], [2, 12, 3, 0, 0], [2, 9, 8, 7, 3], [2, 0, 0, 0, 0]])
NO_DROPOUT = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}


def with_biases(model):
    """They start at zero, which would hide a lost one."""
    with torch.no_grad():
        for weight in model.parameters():
            weight.add_(torch.randn_like(weight) * 0.2)
    return model


def classifier(tmp_path, architecture="bert", **options):
    folder = str(build_encoder(tmp_path / "base", architecture, num_hidden_layers=3, **options))
    return with_biases(load_weights(folder, load_config(folder, False), "fp32", False)[0])


def plain_copy(model):
    plain = type(model)(model.config)
    plain.load_state_dict(model.state_dict())
    return plain.train(model.training)


def assert_same_logits_and_gradients(ours, plain, ids):
    logits = [model(ids, attention_mask=ids > 0).logits for model in (ours, plain)]
    torch.testing.assert_close(*logits, atol=1e-5, rtol=1e-4)
    for each in logits:
        each[:, 0].square().sum().backward()
    for one, other in zip(ours.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(one.grad, other.grad, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_skipping_unread_work_changes_no_logit_or_gradient(architecture, training, tmp_path):
    ours = classifier(tmp_path, architecture, **NO_DROPOUT).train(training)
    assert ours.base_model(IDS, attention_mask=IDS > 0).last_hidden_state.shape[1] == 1
    assert_same_logits_and_gradients(ours, plain_copy(ours), IDS)


def test_a_batch_without_padding_needs_no_mask(tmp_path):
    ours = classifier(tmp_path)
    assert_same_logits_and_gradients(ours, plain_copy(ours), IDS[[0, 3]])


def test_a_config_that_hides_later_tokens_is_obeyed(tmp_path):
    ours = classifier(tmp_path, is_causal=True)
    assert_same_logits_and_gradients(ours, plain_copy(ours), IDS)


def test_the_way_of_a_gpu_gives_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr("labelprobe.models.bert.runs_on_cpu", lambda _: False)
    ours = classifier(tmp_path)
    assert_same_logits_and_gradients(ours, plain_copy(ours), IDS)


def test_adapters_on_the_last_keys_and_values_count(tmp_path):
    from peft import LoraConfig, get_peft_model

    ours = classifier(tmp_path)
    plain = plain_copy(ours)
    config = LoraConfig(target_modules=["key", "value"], init_lora_weights=False)
    ours, plain = (get_peft_model(model, deepcopy(config)) for model in (ours, plain))
    plain.load_state_dict(ours.state_dict())
    assert_same_logits_and_gradients(ours, plain, IDS)


OWN_CODE = """
import torch
from transformers import BertModel, BertPreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput

class Pooling(BertPreTrainedModel):
    def __init__(self, config):
        super().__init__(config)
        self.bert, self.classifier = BertModel(config), torch.nn.Linear(config.hidden_size, 2)
        self.post_init()

    def forward(self, input_ids, attention_mask):
        states = self.bert(input_ids, attention_mask).last_hidden_state * attention_mask[..., None]
        return SequenceClassifierOutput(logits=self.classifier(states.sum(1)))
"""


def test_an_authors_own_head_still_gets_every_token(tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.syspath_prepend(tmp_path / "modules")
    folder = build_encoder(tmp_path / "base", auto_map={"AutoModelForSequenceClassification": "own.Pooling"})
    (folder / "own.py").write_text(OWN_CODE)
    ours, _ = load_weights(str(folder), load_config(str(folder), True), "fp32", False, trust_remote_code=True)
    assert type(ours).__name__ == "Pooling"
    plain = plain_copy(with_biases(ours))
    torch.testing.assert_close(ours(IDS, IDS > 0).logits, plain(IDS, IDS > 0).logits)


def test_a_body_gives_every_real_token_its_state(tmp_path):
    folder = str(build_encoder(tmp_path / "base", num_hidden_layers=2))
    ours = with_biases(load_body(folder, load_config(folder, False), False))
    states = [model(IDS, attention_mask=IDS > 0).last_hidden_state for model in (ours, plain_copy(ours))]
    torch.testing.assert_close(states[0][IDS > 0], states[1][IDS > 0], atol=1e-5, rtol=1e-4)


def test_attention_is_dropped_out_in_training_as_often_as_in_transformers(tmp_path):
    ours = kernels.speed_up(
        classifier(tmp_path, **NO_DROPOUT | {"attention_probs_dropout_prob": 0.3})
    ).train()
    ids = IDS[:2].repeat(2000, 1)
    torch.manual_seed(0)
    with torch.no_grad():
        one, other = (model(ids, attention_mask=ids > 0).logits[::2] for model in (ours, plain_copy(ours)))
    assert other.std(0).min() > 0.01
    torch.testing.assert_close(one.std(0), other.std(0), rtol=0.1, atol=0)
    torch.testing.assert_close(one.mean(0), other.mean(0), rtol=0, atol=0.15 * other.std(0).max().item())


def test_checkpointing_draws_the_same_masks_again(tmp_path):
    one = kernels.speed_up(classifier(tmp_path)).train()
    other = deepcopy(one)
    other.gradient_checkpointing_enable({"use_reentrant": False})
    for model in (one, other):
        torch.manual_seed(0)
        model(IDS, attention_mask=IDS > 0).logits.sum().backward()
    for weight, recomputed in zip(one.parameters(), other.parameters(), strict=True):
        torch.testing.assert_close(weight.grad, recomputed.grad)


@pytest.mark.parametrize("share", [0.05, 0.1, 0.5])
def test_dropout_drops_its_share_independently_and_keeps_the_mean(share):
    dropout = kernels.speed_up(nn.Dropout(share))
    torch.manual_seed(0)
    ones = torch.ones(250_001, 4, requires_grad=True)
    kept = dropout(ones)
    # A column is one of the four parts of the random numbers.
    torch.testing.assert_close((kept == 0).float().mean(0), torch.full((4,), share), atol=0.003, rtol=0)
    assert (torch.corrcoef(kept.T) - torch.eye(4)).abs().max() < 0.01
    assert kept.mean().item() == pytest.approx(1, abs=0.004)
    kept.sum().backward()
    assert torch.equal(ones.grad, kept)
    assert not torch.equal(dropout(ones), kept)
    assert dropout(torch.ones(3, dtype=torch.bfloat16)).dtype == torch.bfloat16
    assert torch.equal(dropout.eval()(ones), ones)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this build of torch has no oneDNN")
@pytest.mark.parametrize("bias", [True, False])
def test_onednn_gives_the_same_products_and_gradients(bias, monkeypatch):
    monkeypatch.setattr(kernels, "prefers_onednn", lambda: True)
    torch.manual_seed(0)
    plain = nn.Linear(200, 300, bias)
    ours = kernels.speed_up(deepcopy(plain))
    found = []
    for layer in (ours, plain):
        states = torch.randn(40, 6, 200, generator=torch.Generator().manual_seed(0), requires_grad=True)
        output = layer(states[:, ::2])
        output.transpose(0, 2).sin().sum().backward()
        found.append([output, states.grad, *(weight.grad for weight in layer.parameters())])
    assert type(found[0][0].grad_fn.next_functions[0][0]).__name__ == "_ProductBackward"
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
    with torch.no_grad():
        torch.testing.assert_close(ours(states), plain(states), atol=1e-5, rtol=1e-4)
        expected = nn.functional.gelu(plain(states))
        torch.testing.assert_close(kernels.linear_and_gelu(ours, states), expected, atol=1e-5, rtol=1e-4)
        with torch.autocast("cpu"):
            assert ours(states).dtype == torch.bfloat16
