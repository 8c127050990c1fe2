"""From training rows to a model folder, for a transformer or a baseline."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from labelprobe.models.baselines import BASELINES, fit_baseline, save_baseline
from labelprobe.models.trained import CARD, TrainedModel
from labelprobe.runner.writer import RunWriter
from labelprobe.store.ownership import CHECKPOINTS
from labelprobe.training.card import model_card
from labelprobe.training.data import TrainingData
from labelprobe.training.settings import Fitting


@contextmanager
def _failed_writes_as_os_errors(out: Path) -> Iterator[None]:
    """safetensors, tokenizers and torch each report a full disk as an error of their own."""
    try:
        yield
    except Exception as error:
        if found := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(found[1]), os.strerror(int(found[1])), str(out)) from error
        if re.search("PytorchStreamWriter failed|unexpected pos", str(error)):
            raise OSError(errno.ENOSPC, "a checkpoint was cut short, as on a full disk", str(out)) from error
        raise


def fit(name: str, data: TrainingData, settings: Fitting, seed: int, writer: RunWriter) -> dict[str, Any]:
    """Write the run's `model`, whole or not at all, and return an account of the training."""
    out = writer.path
    about: dict[str, Any] = {"classes": data.classes, "cleaning": settings.cleaning, "sources": data.sources}
    if name in BASELINES:
        # A baseline has no epoch to choose, so it learns from the validation rows too.
        counts = [
            {**each, "train": each["train"] + each["validation"], "validation": 0} for each in data.counts
        ]
        account: dict[str, Any] = {"data": counts, "device": "cpu", "precision": "fp64", "processes": 1}
        about |= {"kind": name}

        def save(folder: Path) -> None:
            texts, targets = data.rows["text"].tolist(), data.rows["target"].to_numpy()
            save_baseline(fit_baseline(name, texts, targets, data.weights), folder)

    else:
        from labelprobe.training.finetune import finetune, save_classifier

        with _failed_writes_as_os_errors(out):
            classifier, account = finetune(
                name, data, settings, seed, out / CHECKPOINTS, "overwriting" in writer.info
            )
        account["data"] = data.counts
        about |= {
            "kind": "lora" if settings.lora else "headed" if settings.has_custom_head else "full",
            "head": settings.head,
            "lexicons": [each["name"] for each in account.get("lexicon", {}).get("lexicons", ())],
            "base": str(Path(name).resolve()) if Path(name).is_dir() else name,
            "base_revision": account["revision"],
            "base_precision": classifier.precision,
            "load_in_4bit": settings.load_in_4bit,
        }

        def save(folder: Path) -> None:
            save_classifier(classifier, folder)

    def write_model(scratch: Path) -> None:
        folder = scratch / "model"
        folder.mkdir()
        with _failed_writes_as_os_errors(out):
            save(folder)
        trained = TrainedModel(**about)
        trained.save(folder, frozenset(data.rows["key"]))
        (folder / CARD).write_text(model_card(trained, account, settings, seed), encoding="utf-8")

    writer.write(write_model, "model")
    return account
