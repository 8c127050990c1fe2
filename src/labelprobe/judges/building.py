"""From judges' settings to judges."""

from collections.abc import Mapping
from pathlib import Path

from labelprobe.errors import UserError
from labelprobe.judges.base import Judge
from labelprobe.judges.chain.judge import ChainJudge
from labelprobe.judges.chain.spec import ChainSpec
from labelprobe.judges.classifier import classifier_judge
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.judges.saved import SavedJudge
from labelprobe.judges.spec import ClassifierSpec, JudgeSpec, RunSpec, SavedSpec
from labelprobe.store.run import Run


def location(spec: JudgeSpec) -> str:
    """The folder, file or model id that the judge stands on."""
    return str(
        next(getattr(spec, key) for key in ("run", "classifier", "saved", "llm") if hasattr(spec, key))
    )


def title_of(spec: JudgeSpec) -> str:
    """The name of a judge that was given none."""
    path = Path(location(spec)).expanduser().absolute()
    return path.stem if isinstance(spec, SavedSpec) else path.name


def build_judges(
    one: JudgeSpec | None,
    named: Mapping[str, JudgeSpec],
    cache: str | None = None,
    default_prompt: str = "hate",
    key: str = "judges",
    one_key: str = "judge",
) -> dict[str, Judge]:
    """The judges under a config's `one_key` or, by name, under its `key`. A grid gives one per cell."""
    judges: dict[str, Judge] = {}
    for name, spec in ({"": one} if one else named).items():
        where, title = f"{key}.{name}" if name else one_key, name or title_of(spec)
        if isinstance(spec, RunSpec):
            judges |= _trained(spec, name, title, where)
        elif isinstance(spec, ClassifierSpec):
            judges[title] = classifier_judge(spec, where)
        elif isinstance(spec, SavedSpec):
            judges[title] = SavedJudge(spec, where)
        elif isinstance(spec, ChainSpec):
            judges[title] = ChainJudge(spec, cache)
        else:
            judges[title] = _prompted(spec, cache, default_prompt)
    return judges


def _prompted(spec: LLMSpec, cache: str | None, default_prompt: str) -> Judge:
    from labelprobe.judges.llm.judge import LLMJudge

    return LLMJudge(spec, cache, default_prompt)


def _trained(spec: RunSpec, name: str, title: str, key: str) -> dict[str, Judge]:
    path = Path(spec.run).expanduser()
    if not (path / "run.json").exists():
        raise UserError(
            f"{key}: {spec.run} is not a run folder. For a model use {key}.classifier=NAME or "
            f"{key}.llm=NAME, and for a file of predictions {key}.saved=FILE"
        )
    run = Run(path).finished()
    if run.info["command"] != "train":
        raise UserError(f"{key}: {spec.run} holds no model. To use its verdicts, try {key}.saved={spec.run}")

    def judge(folder: Path) -> Judge:
        options = {"batch_size": spec.batch_size, "trust_remote_code": spec.trust_remote_code}
        return classifier_judge(
            ClassifierSpec.model_validate({"classifier": folder / "model", **options}), key
        )

    if "cells" not in run.info:
        return {name or run.info.get("cell", title): judge(path)}
    judges, prefix = {}, f"{name}/" if name else ""
    for cell, about in run.info["cells"].items():
        if about["folder"].startswith("cells/"):
            judges[prefix + cell] = judge(path / about["folder"])
            judges[prefix + cell].arm = prefix + cell.rpartition("/")[0]
    return judges
