"""The methods paragraph's sentences on training."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from labelprobe.metrics.results import Results
from labelprobe.reporting.methods import joined
from labelprobe.reporting.references import cited_for
from labelprobe.reporting.sections.about import name_of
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
    trained = joined([_BASELINES.get(name, name) for name in models])
    data = "; and separately on ".join(_training_rows(parts) for parts in mixes.values())
    sentences = [f"We trained {trained} on {data}."]
    config = results.run.config
    if set(models) - set(_BASELINES):
        sentences += _fine_tuning(config, info["precision"])
        if held_out := [
            f"{part['validation']:,}" for parts in mixes.values() for part in parts if part["validation"]
        ]:
            sizes = joined(list(dict.fromkeys(held_out)))
            sentences.append(
                f"Fine-tuning held out {sizes} of those rows for validation, and kept the best epoch on them."
            )
    if weights := config.get("class_weights"):
        by_class = (
            weights
            if isinstance(weights, str)
            else joined([f"{each} for {name}" for name, each in weights.items()])
        )
        sentences.append(f"Class weights were {by_class}.")
    if threshold := config.get("threshold"):
        sentences.append(_threshold(threshold))
    return sentences


def _training_rows(parts: Sequence[Mapping[str, Any]]) -> str:
    """Each part has its own count, as two outputs may learn from the same rows."""
    return " together with ".join(
        f"{part['corpus']}{cited_for(part['credit'])} under {learnt_from(part)} "
        f"({part['train'] + part['validation']:,} rows)"
        for part in parts
    )


def _threshold(setting: str | Mapping[str, str]) -> str:
    if isinstance(setting, Mapping):
        score = next(name for name in ("precision", "recall", "fpr") if name in setting)
        goal = f"a {name_of(score)} of at {'most' if score == 'fpr' else 'least'} {setting[score]}"
    elif setting == "macro_f1":
        goal = "the best macro-F1"
    else:
        return f"Texts were flagged from a probability of {setting} up."
    return f"The threshold was chosen without the test rows, aiming at {goal}."


def _fine_tuning(config: Mapping[str, Any], precision: str) -> Iterator[str]:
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
    if len(seeds := config.get("seeds", ())) > 1:
        yield (
            f"Scores of fine-tuned models are means over {len(seeds)} seeds, whose spread widens the "
            "intervals."
        )
