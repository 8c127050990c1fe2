"""The layers of a BERT-like encoder, run without the work that nothing reads.

On a CPU the texts of a batch are laid end to end, so that padding costs nothing. A classifier reads only the
first token, so its last layer computes no other.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from torch.utils.checkpoint import checkpoint
from transformers.activations import GELUActivation
from transformers.modeling_outputs import BaseModelOutputWithPastAndCrossAttentions

from labelprobe.models.kernels import is_plain_linear, linear_and_gelu, runs_on_cpu

_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert", "electra")


def skip_unread_work(model: Any, first_token_only: bool) -> None:
    """Give a BERT-like model the leaner encoder, in place. An author's own code is left alone."""
    config = model.config
    if not (type(model).__module__.startswith("transformers.") and config.model_type in _ARCHITECTURES):
        return
    body = model.base_model
    looks_both_ways = not (config.is_decoder or getattr(config, "is_causal", False))
    if config._attn_implementation == "sdpa" and looks_both_ways and body.encoder.layer:
        body.encoder = _Encoder(body.encoder.layer, first_token_only).train(body.training)


class _Encoder(nn.Module):
    """Stands in for transformers' encoder, with the same layers under the same names."""

    def __init__(self, layers: nn.ModuleList, first_token_only: bool) -> None:
        super().__init__()
        self.layer: Any = layers
        self.first_token_only = first_token_only

    def forward(self, states: Tensor, attention_mask: Tensor | None = None, **_: Any) -> Any:
        """`attention_mask` is true at real tokens, as (texts, 1, tokens, tokens). None means no padding."""
        *layers, last = self.layer
        # Sharding gathers a layer's weights in a hook on its own call, which the shortcuts go around.
        is_hooked = any(each._forward_pre_hooks for each in self.layer)
        skips_tokens = self.first_token_only and not is_hooked
        if not skips_tokens:
            layers.append(last)
        if runs_on_cpu(states) and not is_hooked:
            states = _without_padding(layers, states, attention_mask)
        elif torch.compiler.is_exporting():
            states = _in_few_operations(layers, states, attention_mask)
        else:
            for layer in layers:
                states = layer(states, attention_mask)
        if skips_tokens:
            states = _first_token(last, states, attention_mask)
        return BaseModelOutputWithPastAndCrossAttentions(last_hidden_state=states)


def _without_padding(layers: list[Any], states: Tensor, mask: Tensor | None) -> Tensor:
    """Run the layers on the real tokens alone. Neighbouring texts of one length share an attention call."""
    texts, width, _ = states.shape
    real = torch.ones(texts, width, dtype=torch.bool) if mask is None else mask[:, 0, 0]
    lengths, counts = real.sum(1).unique_consecutive(return_counts=True)
    sizes = (lengths * counts).tolist()
    places = real.flatten().nonzero()[:, 0]
    tokens = states.flatten(0, 1).index_select(0, places)
    groups = counts.tolist()

    def run(layer: Any, tokens: Tensor) -> Tensor:
        attention = layer.attention.self
        parts = [each(tokens).split(sizes) for each in (attention.query, attention.key, attention.value)]
        contexts = [
            _attend(attention, *(part.unflatten(0, (count, -1)) for part in of_group)).flatten(0, 1)
            for count, *of_group in zip(groups, *parts, strict=True)
        ]
        context = torch.cat(contexts) if contexts[1:] else contexts[0]
        return _after_attention(layer, context, tokens)

    for layer in layers:
        if layer.gradient_checkpointing and layer.training:
            tokens = checkpoint(run, layer, tokens, use_reentrant=False)
        else:
            tokens = run(layer, tokens)
    return tokens.new_zeros(texts * width, tokens.shape[1]).index_copy(0, places, tokens).view_as(states)


def _in_few_operations(layers: list[Any], states: Tensor, mask: Tensor | None) -> Tensor:
    """Run the layers for an export. torch's own attention becomes a graph with twice the steps."""
    penalty = 0.0 if mask is None else torch.where(mask[:, :, :1], 0.0, torch.finfo(states.dtype).min)
    for layer in layers:
        attention = layer.attention.self
        query, key, value = (
            _by_head(attention, each(states)) for each in (attention.query, attention.key, attention.value)
        )
        context = (query @ key.mT * attention.scaling + penalty).softmax(3) @ value
        states = _after_attention(layer, context.transpose(1, 2).flatten(2), states)
    return states


def _attend(attention: Any, *inputs: Tensor) -> Tensor:
    """Self-attention among texts of one length. Queries, keys and values are (texts, tokens, width)."""
    query, key, value = (_by_head(attention, each) for each in inputs)
    if attention.training:
        # torch's fused kernel has no dropout on a CPU, and what it falls back on is slower than this.
        scores = (query @ key.contiguous().mT).float() * attention.scaling
        context: Tensor = attention.dropout(scores.softmax(-1)) @ value
    else:
        context = scaled_dot_product_attention(query, key, value, scale=attention.scaling)
    return context.transpose(1, 2).flatten(2)


def _first_token(layer: Any, states: Tensor, mask: Tensor | None) -> Tensor:
    """A layer's output for each text's first token, as (texts, 1, width)."""
    attention = layer.attention.self
    first = states[:, :1]
    query = _by_head(attention, attention.query(first))
    is_plain = is_plain_linear(attention.key) and is_plain_linear(attention.value)
    if is_plain:
        # With a single query it is cheaper to take that through the keys' weights than every token.
        weight, bias = _weights_by_head(attention, attention.key)
        scores = ((query[:, :, 0].transpose(0, 1) @ weight).transpose(0, 1) @ states.mT)[:, :, None]
        scores = scores + (query * bias).sum(3, keepdim=True)
    else:
        scores = query @ _by_head(attention, attention.key(states)).mT
    scores = scores.float() * attention.scaling
    if mask is not None:
        scores = scores.masked_fill(~mask[:, :, :1], torch.finfo(scores.dtype).min)
    shares = attention.dropout(scores.softmax(3)).to(states.dtype)  # (texts, heads, 1, tokens)
    if is_plain:
        weight, bias = _weights_by_head(attention, attention.value)
        context = ((shares[:, :, 0] @ states).transpose(0, 1) @ weight.mT).transpose(0, 1)[:, :, None]
        context = context + shares.sum(3, keepdim=True) * bias
    else:
        context = shares @ _by_head(attention, attention.value(states))
    return _after_attention(layer, context.transpose(1, 2).flatten(2), first)


def _after_attention(layer: Any, context: Tensor, states: Tensor) -> Tensor:
    """The rest of a layer, from its input `states` and what its attention made of them."""
    attended = layer.attention.output(context, states)
    widen = layer.intermediate
    is_gelu = type(widen.intermediate_act_fn) is GELUActivation
    wide = linear_and_gelu(widen.dense, attended) if is_gelu else widen(attended)
    output: Tensor = layer.output(wide, attended)
    return output


def _weights_by_head(attention: Any, linear: Any) -> tuple[Tensor, Tensor]:
    """A layer's weight as (heads, a head's width, width), and its bias as (heads, 1, a head's width)."""
    heads = attention.num_attention_heads
    return linear.weight.unflatten(0, (heads, -1)), linear.bias.view(heads, 1, -1)


def _by_head(attention: Any, states: Tensor) -> Tensor:
    """(texts, tokens, width) as (texts, heads, tokens, a head's width)."""
    heads: Tensor = states.unflatten(2, (attention.num_attention_heads, attention.attention_head_size))
    return heads.transpose(1, 2)
