"""Fine-tuning a transformer, whole or through LoRA adapters."""

import os
import time
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.special import log_softmax
from transformers import PrinterCallback, TrainerState, TrainingArguments, set_seed
from transformers.integrations.integration_utils import get_available_reporting_integrations

from labelprobe.errors import UserError, first_line, listing
from labelprobe.files import read_json, write_json
from labelprobe.models.batching import Tokens
from labelprobe.models.classifier import Classifier
from labelprobe.models.hardware import choose_precision, describe_hardware, sharded, start
from labelprobe.models.loading import quietly, revision
from labelprobe.models.processes import on_main
from labelprobe.models.trained import BASE_CONFIG
from labelprobe.ranks import world_size
from labelprobe.stats.decisions import decide
from labelprobe.stats.margins import Margins, macro_f1
from labelprobe.store.ownership import TRAINING_SETUP, checkpoint_files, remove_files
from labelprobe.terminal import say
from labelprobe.training.data import TrainingData
from labelprobe.training.embeddings import occurring_rows_only
from labelprobe.training.preparing import prepare
from labelprobe.training.settings import Fitting
from labelprobe.training.sharding import ShardedTrainer, gather_into, shard
from labelprobe.training.trainer import (
    STATE,
    ClassifierTrainer,
    Steering,
    last_whole_checkpoint,
    out_of_patience,
    validation_scores,
)


def finetune(
    name: str, data: TrainingData, settings: Fitting, seed: int, checkpoints: Path, may_restart: bool
) -> tuple[Classifier, dict[str, Any]]:
    """The model at its best epoch, and an account of its training. Resumes from `checkpoints` if it can.

    Checkpoints that were made with other hardware are an error, unless it `may_restart`.
    """
    precision = choose_precision(settings.precision)
    hardware = describe_hardware(precision)
    say(
        f"Training {name} on {hardware['device']} in {precision}: "
        f"{hardware['processes']} process(es) of {hardware['threads']} thread(s)"
    )
    if sharded() and (precision == "fp16" or settings.load_in_4bit):
        raise UserError("FSDP takes neither fp16 nor load_in_4bit. Use bf16, or launch with ddp.yaml")
    set_seed(seed)
    classifier = prepare(name, data, settings, precision)
    (train, cut), (held, _) = (
        classifier.batcher.encode(part["text"].tolist()) for part in (data.train, data.validation)
    )
    began = time.perf_counter()
    if sharded():
        shard(classifier.model)
    pad = classifier.batcher.tokenizer.pad_token_id
    with nullcontext() if sharded() else occurring_rows_only(classifier.model, train + held, pad):
        trainer = (ShardedTrainer if sharded() else ClassifierTrainer)(
            classifier.batcher,
            data.weights,
            lambda: _validate(classifier, held, data.validation["target"].to_numpy(), settings),
            model=classifier.model,
            args=_arguments(settings, precision, seed, checkpoints, validating=bool(held)),
            train_dataset=list(zip(train, data.train["target"].tolist(), strict=True)),
            eval_dataset=held or None,
            callbacks=[Steering(settings.checkpoint_steps, settings.patience)],
        )
        trainer.remove_callback(PrinterCallback)
        resumed = on_main(lambda: _resumable(checkpoints, hardware, revision(name), may_restart))
        state = _train(trainer, resumed, settings)
    if sharded():
        slices, classifier = classifier.model, prepare(name, data, settings, precision)
        gather_into(classifier.model, slices)
    scores, lexicon = validation_scores(state), getattr(classifier.model, "lexicon", None)
    return classifier, {
        **({"lexicon": lexicon.describe(lexicon.features(data.train["text"]))} if lexicon else {}),
        **describe_hardware(trainer.accelerator.mixed_precision.replace("no", "fp32")),
        "fsdp": sharded(),
        "revision": revision(name),
        "max_length": classifier.batcher.max_length,
        "truncated": sum(cut),
        "trained_parameters": sum(
            weight.numel() for weight in classifier.model.parameters() if weight.requires_grad
        ),
        "epochs": round(state.epoch or 0),
        "best_epoch": int(np.argmax(scores)) + 1 if scores else None,
        "resumed_from_step": int(resumed.name.split("-")[1]) if resumed else None,
        "seconds": round(time.perf_counter() - began, 3),
        "history": _history(state),
    }


def _arguments(
    settings: Fitting, precision: str, seed: int, checkpoints: Path, validating: bool
) -> TrainingArguments:
    if os.environ.get("ACCELERATE_USE_DEEPSPEED") == "true":
        raise UserError("Training under DeepSpeed is not supported. Launch with ddp.yaml or fsdp.yaml")
    installed = get_available_reporting_integrations()
    if missing := [name for name in settings.report_to if name not in installed]:
        raise UserError(
            f"report_to: {listing(missing)} is not an installed tracker (found: {listing(installed)})."
        )
    on_cpu = start().type == "cpu"
    arguments = TrainingArguments(
        output_dir=str(checkpoints),
        run_name=str(checkpoints.parent),
        seed=seed,
        num_train_epochs=settings.epochs,
        per_device_train_batch_size=settings.batch_size,
        gradient_accumulation_steps=settings.gradient_accumulation,
        optim="adamw_torch_fused",
        learning_rate=settings.learning_rate,
        warmup_steps=settings.warmup,
        weight_decay=settings.weight_decay,
        bf16=precision == "bf16",
        fp16=precision == "fp16",
        use_cpu=on_cpu,
        ddp_backend="gloo" if on_cpu and world_size() > 1 else None,
        eval_strategy="epoch" if validating else "no",
        metric_for_best_model="merit" if validating else None,
        save_strategy="epoch",
        save_total_limit=2,
        logging_steps=0.02,
        logging_nan_inf_filter=False,
        disable_tqdm=True,
        report_to=list(settings.report_to),
    )
    # One process uses one GPU. Trainer would otherwise spread it over all of them with DataParallel.
    arguments._n_gpu = min(arguments.n_gpu, 1)
    return arguments


def _resumable(checkpoints: Path, hardware: dict[str, Any], base: str, may_restart: bool) -> Path | None:
    """The checkpoint to go on from, provided that going on gives what an unbroken run would."""
    now = {
        "precision": hardware["precision"],
        "processes": hardware["processes"],
        "model": base,
        "fsdp": sharded(),
    }
    path = checkpoints / TRAINING_SETUP
    try:
        then = read_json(path)
    except (FileNotFoundError, ValueError):
        if found := sorted(checkpoints.glob("checkpoint-*")):
            raise UserError(f"{found[0]} can't be resumed without a whole {path}. Move it away.") from None
        then = now
    checkpoint = last_whole_checkpoint(checkpoints, then["processes"])
    if checkpoint and then != now:
        if not may_restart:
            differences = listing(
                f"{key} {then[key]}, not {now[key]}" for key in now if then[key] != now[key]
            )
            raise UserError(
                f"{checkpoints.parent} began with {differences}. Resume it as it began, or set overwrite=true"
            )
        remove_files(checkpoints.parent, checkpoint_files(checkpoints.parent))
        checkpoint = None
    write_json(path, now)
    return checkpoint


def _train(trainer: ClassifierTrainer, checkpoint: Path | None, settings: Fitting) -> TrainerState:
    state = TrainerState.load_from_json(str(checkpoint / STATE)) if checkpoint else None
    if checkpoint:
        say(f"Resuming from {checkpoint}")
    if state is None or not out_of_patience(state, settings.patience):
        try:
            trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
        except torch.OutOfMemoryError as error:
            raise UserError(
                f"Training ran out of memory ({first_line(error)[:60]}). Lower batch_size and raise "
                "gradient_accumulation, lower max_length, or set gradient_checkpointing=true, "
                "lora.rank=16 or load_in_4bit=true"
            ) from None
        state = trainer.state
    if state.best_global_step:
        trainer.accelerator.wait_for_everyone()
        trainer.load_weights(Path(str(trainer.args.output_dir)) / f"checkpoint-{state.best_global_step}")
    return state


def _validate(
    classifier: Classifier, texts: list[Tokens], targets: np.ndarray, settings: Fitting
) -> dict[str, float]:
    if sharded():
        # Every process must run as many batches, since each gathers the weights from all.
        even = texts + texts[:1] * (-len(texts) % world_size())
        running = replace(classifier, precision=choose_precision(settings.precision))
        logits = running.logits(even, settings.predict_batch_size)[: len(texts)]
    else:
        # accelerate has wrapped the model's forward pass in the run's own precision.
        logits = replace(classifier, precision="fp32").logits(texts, settings.predict_batch_size)
    matrix = np.zeros((logits.shape[1],) * 2)
    np.add.at(matrix, (targets, decide(logits)), 1)
    loss = -log_softmax(logits, axis=1)[np.arange(len(targets)), targets].mean()
    counts = Margins(matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0))
    return {"loss": float(loss), "macro_f1": float(macro_f1(counts))}


def _history(state: TrainerState) -> list[dict[str, float]]:
    names = {
        "epoch": "epoch",
        "loss": "loss",
        "eval_loss": "validation_loss",
        "eval_macro_f1": "validation_macro_f1",
    }
    entries = (entry for entry in state.log_history if "loss" in entry or "eval_loss" in entry)
    return [
        {new: entry[old] for old, new in names.items() if np.isfinite(entry.get(old, np.nan))}
        for entry in entries
    ]


def save_classifier(classifier: Classifier, folder: Path) -> None:
    """Plain transformers files, or a peft adapter with the config that its base needs."""
    with quietly():
        classifier.model.save_pretrained(folder)
        if hasattr(classifier.model, "peft_config"):
            config = deepcopy(classifier.model.config)
            vars(config).pop("quantization_config", None)  # It would pass the base off as quantised on disk.
            config.to_json_file(folder / BASE_CONFIG)
        classifier.batcher.tokenizer.save_pretrained(folder)
