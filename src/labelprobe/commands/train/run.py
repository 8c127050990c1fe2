"""`train.py`: one run, or a grid of models, training mixes and seeds with its study report."""

from labelprobe.commands.train.config import Config
from labelprobe.commands.train.first_defaults import as_begun
from labelprobe.commands.train.grid import list_cells, run_grid
from labelprobe.commands.train.plan import make_plan
from labelprobe.commands.train.single import run_single
from labelprobe.store.run import Run
from labelprobe.terminal import say, show


def run(settings: Config) -> Run:
    """Train and score one model or a grid of them. A dry run only says what would be trained."""
    if settings.is_grid:
        settings = settings.as_grid()
    plan = make_plan(settings)
    # Spelled out, the default test corpora can't be replaced unnoticed when the run is resumed.
    settings = settings.model_copy(update={"test": plan.test_refs})
    if begun := as_begun(settings):
        say(
            f"{begun.out} was begun under an earlier default cleaning, and goes on under it. To train afresh "
            "under today's, choose another folder: out=DIR"
        )
        settings = begun
        plan = make_plan(settings)
    if not settings.dry_run:
        return run_grid(settings, plan) if settings.is_grid else run_single(settings, plan)
    if settings.is_grid:
        list_cells(settings, plan)
    else:
        show(f"One run of {settings.model}, in {settings.folder('train')}")
    return Run(settings.folder("train"))
