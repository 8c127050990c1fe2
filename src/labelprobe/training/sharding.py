"""Training under FSDP: each process holds a slice of every weight, gradient and optimiser state.

labelprobe shards the model itself. accelerate would do so only on GPUs, and this way the same code runs, and
is tested, on a CPU.
"""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard

from labelprobe.models.hardware import DTYPES, start
from labelprobe.ranks import world_size
from labelprobe.training.trainer import ClassifierTrainer

_MOMENTS = ("exp_avg", "exp_avg_sq")


def shard(model: Any) -> None:
    """Split the model's weights among the processes, in place.

    A block is whole on a device only while it computes.
    """
    mesh = init_device_mesh(start().type, (world_size(),))
    block_classes: set[str] = set()
    for module in model.modules():
        block_classes.update(getattr(module, "_no_split_modules", None) or ())
    blocks = [module for module in model.modules() if type(module).__name__ in block_classes]
    for block in reversed(blocks):
        fully_shard(block, mesh=mesh)
    fully_shard(model, mesh=mesh, reshard_after_forward=True)


def gather_into(whole: Any, sharded: Any) -> None:
    """Copy the trained weights to a model that was never sharded. Every process must call this."""
    targets = dict(whole.named_parameters())
    with torch.no_grad():
        for name, weight in sharded.named_parameters():
            if weight.requires_grad:
                targets[name].copy_(weight.full_tensor())


class _Autocast(nn.Module):
    """A model whose forward pass runs in the given precision."""

    def __init__(self, model: nn.Module, precision: str) -> None:
        super().__init__()
        self.module = model
        self.precision = precision

    def forward(self, **inputs: Any) -> Any:
        with torch.autocast(start().type, DTYPES[self.precision], self.precision != "fp32"):
            return self.module(**inputs)


class ShardedTrainer(ClassifierTrainer):
    """The trainer of a sharded model.

    A checkpoint holds one file of weights and one of optimiser state per process.
    """

    def _wrap_model(self, model: nn.Module, *_: Any, **__: Any) -> nn.Module:
        # Trainer hands a model to DDP only if this leaves it unwrapped.
        return _Autocast(model, "bf16" if self.args.bf16 else "fp32")

    def _file_of_process(self, folder: str | Path, part: str) -> Path:
        return Path(folder, f"{part}-{self.args.process_index}.safetensors")

    def _sharded_weights(self) -> dict[str, Any]:
        model: Any = self.model
        return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        Path(str(output_dir)).mkdir(parents=True, exist_ok=True)
        slices = {
            name: weight.detach().to_local().clone() for name, weight in self._sharded_weights().items()
        }
        save_file(slices, self._file_of_process(str(output_dir), "model"))

    def load_weights(self, checkpoint: Path) -> None:
        saved = load_file(self._file_of_process(checkpoint, "model"))
        for name, weight in self._sharded_weights().items():
            weight.detach().to_local().copy_(saved[name])

    def _save_optimizer_and_scheduler(self, output_dir: str) -> None:
        optimizer: Any = self.optimizer
        schedule: Any = self.lr_scheduler
        tensors = {"schedule": torch.tensor(schedule.last_epoch)}
        for name, weight in self._sharded_weights().items():
            for part, value in optimizer.state.get(weight, {}).items():
                tensors[f"{name}/{part}"] = (value.to_local() if part in _MOMENTS else value).clone()
        save_file(tensors, self._file_of_process(output_dir, "optimizer"))
        self.accelerator.wait_for_everyone()  # The main process then marks the checkpoint as whole.

    def _load_optimizer_and_scheduler(self, checkpoint: str | None) -> None:
        if checkpoint is None:
            return
        optimizer: Any = self.optimizer
        schedule: Any = self.lr_scheduler
        saved = load_file(self._file_of_process(checkpoint, "optimizer"))
        for name, weight in self._sharded_weights().items():
            if f"{name}/step" in saved:
                state = {"step": saved[f"{name}/step"].to(weight.device)}
                for part in _MOMENTS:
                    moment = torch.zeros_like(weight)
                    moment.to_local().copy_(saved[f"{name}/{part}"])  # type: ignore[attr-defined]
                    state[part] = moment
                optimizer.state[weight] = state
        schedule.last_epoch = int(saved["schedule"])
        for group, rate in zip(optimizer.param_groups, schedule.base_lrs, strict=True):
            group["lr"] = rate * schedule.lr_lambdas[0](schedule.last_epoch)
