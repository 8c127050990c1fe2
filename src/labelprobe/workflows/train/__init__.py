"""`train.py`: one run, or a grid of models, training mixes and seeds with its study report."""

from typing import Any

from labelprobe.analysis.records import Records
from labelprobe.analysis.results import Results
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.models.processes import on_main
from labelprobe.reporting.page import Page
from labelprobe.runs import Run
from labelprobe.terminal import say, show
from labelprobe.workflows.train.config import Config
from labelprobe.workflows.train.first_defaults import as_begun
from labelprobe.workflows.train.grid import list_cells, present_grid, run_grid
from labelprobe.workflows.train.plan import make_plan
from labelprobe.workflows.train.single import present_single, run_single

EXAMPLE = "configs/olid.yaml epochs=1 out=checkpoints/olid-short"


def train(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Fine-tune a model or fit a baseline, and score it on test corpora under every label set.

    `models`, `mixes` or `seeds` make a grid, whose report compares its cells.
    """
    settings = load_config(Config, config, keys)
    settings = settings.as_grid() if settings.is_grid else settings
    plan = make_plan(settings)
    # Spelled out, the default test corpora can't be replaced unnoticed when the run is resumed.
    settings = settings.model_copy(update={"test": plan.test_refs})
    if begun := on_main(lambda: as_begun(settings)):
        say(
            f"{begun.out} was begun under an earlier default cleaning, and goes on under it. To train afresh "
            "under today's, choose another folder: out=DIR"
        )
        settings, plan = begun, make_plan(begun)
    if not settings.dry_run:
        return run_grid(settings, plan) if settings.is_grid else run_single(settings, plan)
    if settings.is_grid:
        list_cells(settings, plan)
    else:
        show(f"One run of {settings.model}, in {settings.folder('train')}")
    return Run(settings.folder("train"))


def present(results: Results, records: Records) -> Page:
    return (present_grid if "cells" in results.run.info else present_single)(results, records)
