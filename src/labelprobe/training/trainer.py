"""transformers' Trainer with length-sorted batches, class weights, and checkpoints that resume exactly."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.utils.data import DataLoader
from transformers import Trainer, TrainerCallback, TrainerState

from labelprobe.errors import UserError
from labelprobe.files import remove
from labelprobe.models.batching import BatchTokenizer, Tokens, by_length
from labelprobe.store.record import RECORD
from labelprobe.terminal import bar, say

WEIGHTS = "model.safetensors"
STATE = "trainer_state.json"
Example = tuple[Tokens, int]


class _Batches:
    """This process's batches. They depend on the seed and the epoch alone, so a resumed run repeats them."""

    def __init__(self, trainer: Any) -> None:
        self.trainer = trainer
        self.lengths = [tokens.shape[1] for tokens, _ in trainer.train_dataset]
        self.size: int = trainer.args.per_device_train_batch_size * trainer.args.world_size

    def __len__(self) -> int:
        return -(-len(self.lengths) // self.size)

    def __iter__(self) -> Iterator[list[int]]:
        args = self.trainer.args
        rng = np.random.default_rng([args.seed, int(self.trainer.state.epoch or 0)])
        for rows in by_length(self.lengths, self.size, rng):
            yield rows[args.process_index :: args.world_size]


class ClassifierTrainer(Trainer):
    def __init__(
        self,
        batcher: BatchTokenizer,
        weights: np.ndarray | None,
        validate: Callable[[], dict[str, float]],
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.batcher, self.validate = batcher, validate
        self.class_weights = None if weights is None else torch.tensor(weights).float().to(self.args.device)
        self.model_accepts_loss_kwargs = False  # The loss is a batch mean, which accumulation must average.

    def get_train_dataloader(self) -> DataLoader[Any]:
        def collate(batch: Sequence[Example]) -> dict[str, torch.Tensor]:
            # A process that gets no row of the last batch still takes its step, on one that has no loss.
            tokens, targets = zip(*(batch or [(examples[0][0], -100)]), strict=True)
            return {**self.batcher.pad(tokens), "labels": torch.tensor(targets)}

        examples: Any = self.train_dataset
        return DataLoader(
            examples, batch_sampler=_Batches(self), collate_fn=collate, generator=torch.Generator()
        )

    def compute_loss(self, model: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> torch.Tensor:
        logits = model(**{name: value for name, value in inputs.items() if name != "labels"}).logits
        losses = torch.nn.functional.cross_entropy(
            logits.float(), inputs["labels"], self.class_weights, reduction="none"
        )
        # Over a full batch's size, lest the few rows of the last batch count for more than the others.
        examples: Any = self.train_dataset
        return losses.sum() / int(min(self.args.per_device_train_batch_size, len(examples)))

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        metrics = {f"eval_{name}": value for name, value in self.validate().items()}
        # Macro-F1 is flat until a model leaves the majority class, so the loss breaks its ties.
        metrics["eval_merit"] = metrics["eval_macro_f1"] - 1e-9 * metrics["eval_loss"]
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def _trained(self) -> dict[str, torch.Tensor]:
        model: Any = self.model
        return {name: weight.data for name, weight in model.named_parameters() if weight.requires_grad}

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        """Only what is trained, under the names that it has in memory.

        `save_pretrained` writes some models' weights under legacy names, which Trainer skips on loading.
        """
        if self.args.should_save:
            Path(str(output_dir)).mkdir(parents=True, exist_ok=True)
            save_file(
                {name: weight.contiguous() for name, weight in self._trained().items()},
                f"{output_dir}/{WEIGHTS}",
            )

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        self.load_weights(Path(resume_from_checkpoint))

    def load_weights(self, checkpoint: Path) -> None:
        saved = load_file(checkpoint / WEIGHTS)
        for name, weight in self._trained().items():
            weight.copy_(saved[name])


def validation_scores(state: TrainerState) -> list[float]:
    return [entry["eval_merit"] for entry in state.log_history if "eval_merit" in entry]


def out_of_patience(state: TrainerState, patience: int | None) -> bool:
    """Read from the history in the checkpoint, so that a resumed run stops where an unbroken one does."""
    scores = validation_scores(state)
    return bool(patience and scores and len(scores) - 1 - int(np.argmax(scores)) >= patience)


class Steering(TrainerCallback):
    """The progress bar, checkpoints within an epoch, and stopping early."""

    def __init__(self, checkpoint_steps: int, patience: int | None) -> None:
        self.checkpoint_steps, self.patience = checkpoint_steps, patience

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar = bar("Training", state.max_steps, state.global_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.update()
        # An epoch's last step is saved after its validation; saved before, a resumed run would skip that.
        if state.global_step % self.checkpoint_steps == 0 and state.epoch % 1:
            control.should_save = True

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if "loss" in logs:
            if not np.isfinite(logs["loss"]) and not args.fp16:  # fp16's scaler skips such steps by itself.
                raise UserError("The training loss is not finite. Lower learning_rate.")
            self.bar.set_postfix(loss=f"{logs['loss']:.3f}", refresh=False)

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: Any = None, **_: Any) -> None:
        self.bar.clear()
        say(
            f"Epoch {state.epoch:.0f}: validation loss "
            f"{metrics['eval_loss']:.3f}, macro-F1 {metrics['eval_macro_f1']:.3f}"
        )
        control.should_training_stop |= out_of_patience(state, self.patience)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.close()


def last_whole_checkpoint(folder: Path, processes: int) -> Path | None:
    """The newest checkpoint that was written to its end. Those that were cut short are removed."""
    steps = {path: path.name.removeprefix("checkpoint-") for path in folder.glob("checkpoint-*")}
    own = [path for path, step in steps.items() if step.isdecimal() and not (path / RECORD).exists()]
    for checkpoint in sorted(own, key=lambda path: -int(steps[path])):
        try:
            TrainerState.load_from_json(str(checkpoint / STATE))  # Trainer writes this last.
            if len(list(checkpoint.glob("rng_state*.pth"))) == processes:
                return checkpoint
        except (OSError, ValueError):
            pass
        remove(checkpoint)
    return None
