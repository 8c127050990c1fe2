"""One model on one mix with one seed: a whole run, or a cell of a grid."""

import shutil
from pathlib import Path
from typing import Any

from labelprobe.commands.train.config import Config
from labelprobe.commands.train.page import present_single
from labelprobe.commands.train.plan import Plan
from labelprobe.files import folder_digest, remove, replacing
from labelprobe.judges.classifier import classifier_judge
from labelprobe.judges.spec import ClassifierSpec
from labelprobe.models.baselines import BASELINES
from labelprobe.models.processes import on_main
from labelprobe.runner.asking import ask_judges
from labelprobe.runner.rows import store_rows
from labelprobe.runner.running import finish, note, open_run
from labelprobe.runner.scoring import store_extra_metrics
from labelprobe.store.run import Run, RunWriter
from labelprobe.training.fit import fit

GROWING = ("test", "corpora", "corpora.*.labels")
HARDWARE = ("device", "precision", "processes")


def short_name(model: str) -> str:
    return Path(model).expanduser().resolve().name


def _expanded(model: str) -> str:
    return str(Path(model).expanduser()) if model.startswith("~") else model


def base_hash(model: str) -> dict[str, str]:
    """For `open_run`. A Hub model is not asked for here, so that a finished run resumes without the Hub."""
    folder = Path(model).expanduser()
    return {f"model in {model}": folder_digest(folder)} if model not in BASELINES and folder.is_dir() else {}


def run_single(
    config: Config, plan: Plan, mix: str = "", cell: dict[str, Any] | None = None, twin: Path | None = None
) -> Run:
    """`cell` describes a grid's cell, and `twin` is a finished cell that has the very same model."""
    model, data = str(config.model), plan.mixes[mix]
    # A cell's grid has checked its keys, and may have changed which rows of a suite are scored.
    ignored = ("rows", "test") if cell else ()
    with open_run(
        "train", config, plan.hashes | base_hash(model), GROWING, ignored, inputs=[model]
    ) as writer:
        out = writer.path
        # A cell stays its grid's when its own config is run again.
        about = dict(cell or on_main(lambda: writer.info.get("place_in_grid", {})))
        place = {"cell": about["name"], "place_in_grid": dict(about)} if about else {}
        name = about.pop("name", short_name(model))
        if not on_main(lambda: "training" in writer.info and (out / "model").is_dir()):
            if twin:
                on_main(lambda: _copy(Run(twin), writer, name))
            else:
                account = fit(_expanded(model), data, config, config.seed or 0, out)
                note(
                    writer,
                    training=account,
                    **{key: account[key] for key in HARDWARE},
                )
        on_main(lambda: _remove_checkpoints(out / "checkpoints"))
        note(writer, shifts=[] if cell else plan.shifts, warnings=plan.warnings[mix], **place)
        store_rows(writer, plan.tests)
        options = {"batch_size": config.predict_batch_size, "trust_remote_code": config.trust_remote_code}
        judge = classifier_judge(
            ClassifierSpec.model_validate({"classifier": out / "model", **options}), "model"
        )
        ask_judges(writer, {name: judge}, [test.corpus for test in plan.tests], about)
        store_extra_metrics(writer, plan.metrics)
        return finish(writer, present_single, quiet=cell is not None)


def _remove_checkpoints(folder: Path) -> None:
    """Trackers such as TensorBoard log in the same folder, and their files stay."""
    for path in (*folder.glob("checkpoint-*"), folder / "setup.json"):
        remove(path)
    if not any(folder.glob("*")):
        remove(folder)


def _copy(twin: Run, writer: RunWriter, name: str) -> None:
    with replacing(writer.path / "model") as folder:
        shutil.copytree(twin.path / "model", folder)
    writer.write_lines("verdicts", ({**line, "judge": name} for line in twin.lines("verdicts")))
    writer.update(
        **{key: twin.info[key] for key in ("training", *HARDWARE)},
        same_as=twin.info["cell"],
    )
