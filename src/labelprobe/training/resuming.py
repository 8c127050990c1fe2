"""Finding the checkpoint from which an interrupted training can go on."""

from pathlib import Path
from typing import Any

from transformers import TrainerState

from labelprobe.errors import UserError, listing
from labelprobe.files import read_json, remove, write_json
from labelprobe.models.hardware import sharded
from labelprobe.store.ownership import TRAINING_SETUP, checkpoint_files, remove_files
from labelprobe.store.record import RECORD

STATE_FILE = "trainer_state.json"


def checkpoint_to_resume(
    checkpoints: Path, hardware: dict[str, Any], base_revision: str, may_restart: bool
) -> Path | None:
    """The checkpoint to go on from, provided that going on gives what an unbroken run would.

    Checkpoints of another setup are an error or, if it `may_restart`, removed. This setup is then recorded.
    """
    setup = {
        "precision": hardware["precision"],
        "processes": hardware["processes"],
        "model": base_revision,
        "fsdp": sharded(),
    }
    path = checkpoints / TRAINING_SETUP
    try:
        earlier = read_json(path)
    except (FileNotFoundError, ValueError):
        orphans = _newest_first(checkpoints)
        if orphans:
            raise UserError(f"{orphans[0]} can't be resumed without a whole {path}. Move it away.") from None
        earlier = setup
    checkpoint = _last_whole_checkpoint(checkpoints, earlier["processes"])
    if checkpoint and earlier != setup:
        if not may_restart:
            differences = listing(
                f"{key} {earlier[key]}, not {setup[key]}" for key in setup if earlier[key] != setup[key]
            )
            raise UserError(
                f"{checkpoints.parent} began with {differences}. Resume it as it began, or set overwrite=true"
            )
        remove_files(checkpoints.parent, checkpoint_files(checkpoints.parent))
        checkpoint = None
    write_json(path, setup)
    return checkpoint


def _last_whole_checkpoint(folder: Path, processes: int) -> Path | None:
    """The newest checkpoint that was written to its end. Those that were cut short are removed."""
    for checkpoint in _newest_first(folder):
        try:
            TrainerState.load_from_json(str(checkpoint / STATE_FILE))  # Trainer writes this last.
            if len(list(checkpoint.glob("rng_state*.pth"))) == processes:
                return checkpoint
        except (OSError, ValueError):
            pass
        remove(checkpoint)
    return None


def remove_old_checkpoints(folder: Path, best_step: int | None) -> None:
    """Keep the best and the newest two, as another process may still be writing its part of the last."""
    for checkpoint in _newest_first(folder)[2:]:
        if checkpoint.name != f"checkpoint-{best_step}":
            remove(checkpoint)


def _newest_first(folder: Path) -> list[Path]:
    steps = {path: path.name.removeprefix("checkpoint-") for path in folder.glob("checkpoint-*")}
    # A folder with a run's record is another run, whatever it is called.
    checkpoints = [path for path, step in steps.items() if step.isdecimal() and not (path / RECORD).exists()]
    return sorted(checkpoints, key=lambda path: -int(steps[path]))
