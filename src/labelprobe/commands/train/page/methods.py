"""The methods paragraph's sentences on training."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from labelprobe.metrics.results import Results
from labelprobe.reporting.methods import joined
from labelprobe.reporting.references import cited_for
from labelprobe.training.account import learnt_from

_BASELINES = {
    "svm": "a linear SVM on TF-IDF features [@pedregosa2011scikit]",
    "majority": "a majority-class baseline",
}


def training_methods(results: Results) -> list[str]:
    """What was trained, on which rows, and how."""
    info = results.run.info
    mixes = info["mixes"] if "cells" in info else {"": info["training"]["data"]}
    models = list(dict.fromkeys(str(judge["model"]) for judge in results.judges.values()))
    data = joined([_training_rows(parts) for parts in mixes.values()])
    separately = "separately " if len(mixes) > 1 else ""
    sentences = [
        f"We trained {joined([_BASELINES.get(name, name) for name in models])} {separately}on {data}."
    ]
    if set(models) - set(_BASELINES):
        has_validation = all(any(part["validation"] for part in parts) for parts in mixes.values())
        sentences += _fine_tuning(results.run.config, info["precision"], has_validation)
    return sentences


def _training_rows(parts: Sequence[Mapping[str, Any]]) -> str:
    return " plus ".join(
        f"{part['train']:,} rows of {part['corpus']}{cited_for(part['credit'])} under {learnt_from(part)}"
        for part in parts
    )


def _fine_tuning(config: Mapping[str, Any], precision: str, has_validation: bool) -> Iterator[str]:
    lora = f"LoRA adapters [@hu2022lora] of rank {config['lora']['rank']}, " if config.get("lora") else ""
    steps = int(config["gradient_accumulation"])
    accumulated = f", accumulated over {steps} steps" if steps > 1 else ""
    yield (
        f"Fine-tuning used Transformers [@wolf2020transformers], {lora}AdamW [@loshchilov2019adamw] with a "
        f"peak learning rate of {float(config['learning_rate']):g}, batches of {config['batch_size']} "
        "texts per "
        f"process{accumulated}, at most {config['max_length']} tokens a text and at most {config['epochs']} "
        f"epoch(s), in {precision}."
    )
    if config.get("head", "linear") != "linear":
        yield f"The classification head was {config['head']}."
    if config.get("class_weights"):
        yield "The loss was weighted by class."
    if has_validation and int(config["epochs"]) > 1:
        yield "The best epoch on validation rows was kept."
    if len(seeds := config.get("seeds", ())) > 1:
        yield (
            f"Scores of fine-tuned models are means over {len(seeds)} seeds, whose spread widens the "
            "intervals."
        )
