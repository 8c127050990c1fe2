"""The model card in a trained model's folder."""

from html import escape
from pathlib import Path
from typing import Any

import yaml

from labelprobe.models.trained import TrainedModel
from labelprobe.training.settings import Fitting

_LOADING = {
    "full": """from transformers import pipeline

classify = pipeline("text-classification", FOLDER)
print(classify("A cleaned text", truncation=True))""",
    "lora": """from peft import PeftConfig, PeftModel
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

base = AutoModelForSequenceClassification.from_pretrained(
    PeftConfig.from_pretrained(FOLDER).base_model_name_or_path,
    config=AutoConfig.from_pretrained(f"{FOLDER}/base_config.json"),  # The classes and the padding token.
    dtype="float32",
    ignore_mismatched_sizes=True,
)
model = PeftModel.from_pretrained(base, FOLDER).eval()
tokenizer = AutoTokenizer.from_pretrained(FOLDER)
print(model(**tokenizer(["A cleaned text"], truncation=True, return_tensors="pt")).logits)""",
    "headed": """import labelprobe  # transformers alone would load the encoder without its head.

print(labelprobe.evaluate(corpus="comments.csv", judge={"classifier": FOLDER}).verdicts)""",
    "svm": """import skops.io

print(skops.io.load(f"{FOLDER}/model.skops").predict(["A cleaned text"]))  # Class numbers.""",
    "majority": """import skops.io

print(skops.io.load(f"{FOLDER}/model.skops").class_prior_)""",
}


def _text(value: object) -> str:
    return escape(" ".join(str(value).split()), quote=False).replace("|", "\\|").replace("[", "\\[")


def model_card(about: TrainedModel, account: dict[str, Any], settings: Fitting, seed: int) -> str:
    library = {"full": "transformers", "lora": "peft", "headed": "labelprobe"}.get(about.kind, "sklearn")
    front: dict[str, Any] = {
        "library_name": library,
        "pipeline_tag": "text-classification",
        "tags": ["labelprobe"],
    }
    base = about.base and (Path(about.base).name if Path(about.base).is_absolute() else about.base)
    if base and base == about.base:
        front["base_model"] = base
    data = [
        f"| {_text(part['corpus'])} | "
        f"{_text(part['labels'])}{' (model-labelled)' * part['model_labelled']} | {part['train']:,} | "
        f"{_text(part['mapping'])} | {_text(part['credit'])} |"
        for part in account["data"]
    ]
    steps = [f"- {step}" for step in about.cleaning.steps()]
    training = (
        f"Seed {seed}, {account['epochs']} epoch(s) at a peak rate of {settings.learning_rate:g}, batches of "
        f"{settings.batch_size}, {account['max_length']} tokens at most, {account['precision']} on "
        f"{account['device']}. "
        + f"The head is {about.head}. "
        * (about.kind == "headed")
        + f"It also reads {_text(', '.join(about.lexicons))}, of which `lexicon.json` is a copy: mind its "
        "licence before you share this folder. "
        * bool(about.lexicons)
        + (
            f"Epoch {account['best_epoch']} had the best validation macro-F1 and is the one kept."
            if account["best_epoch"]
            else ""
        )
        if base
        else f"A `{about.kind}` baseline."
    )
    return "\n".join(
        [
            f"---\n{yaml.safe_dump(front)}---\n",
            f"# {_text(base or about.kind)}, trained with labelprobe\n",
            f"Classes, in order: {_text(', '.join(about.classes))}. They mean what the labels below mean: "
            "under another definition, or on other kinds of text, the scores can differ widely. The run's "
            "`report.html` has the test scores. Do not act against a person on this model's verdict alone.\n",
            "## Training\n",
            "| corpus | label set | rows | raw values and their classes | credit |\n|---|---|---|---|---|",
            *data,
            f"\n{training}\n",
            "## Use\n",
            "`labelprobe evaluate corpus=FILE judge=RUN` cleans the texts and predicts. Without "
            "labelprobe, clean them first: normalise to NFC, strip the ends, and apply these steps.\n",
            *(steps or ["- None."]),
            f"\n```python\n{_LOADING[about.kind]}\n```\n",
        ]
    )
