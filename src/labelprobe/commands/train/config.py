"""The keys of `train.py`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from labelprobe.config.objects import PythonObject
from labelprobe.config.schema import Location, Many, Schema
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.errors import suggestion
from labelprobe.runner.running import RunConfig
from labelprobe.runner.scoring import ScoreKeys
from labelprobe.training.settings import Fitting

EXAMPLE = "configs/olid.yaml epochs=1 out=checkpoints/olid-short"

CorpusRef = Annotated[
    Annotated[CorpusSpec, Tag("(keys)")] | Annotated[Location, Tag("(name)")],
    Discriminator(
        lambda value: "(keys)" if isinstance(value, Mapping | CorpusSpec | PythonObject) else "(name)"
    ),
]
"""A name from `corpora`, or a corpus as any command takes it."""
Seed = Annotated[int, Field(ge=0, lt=2**32)]
NameOrNames = Annotated[
    Annotated[str, Tag("(name)")] | Annotated[tuple[str, ...], Field(min_length=1), Tag("(names)")],
    Discriminator(lambda value: "(names)" if isinstance(value, list | tuple) else "(name)"),
]


class _OfCorpus(Schema):
    corpus: CorpusRef = Field(description="A name from `corpora`, a catalog name or a file.")

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, Any]:
        return {"corpus": shorthand}


class Named(_OfCorpus):
    """A corpus and one of its label sets."""

    labels: str | None = Field(None, description="Its label set; by default the first.")


class Part(_OfCorpus):
    """One corpus of a training mix, what is learnt from it, and which of its rows are used."""

    labels: NameOrNames | None = Field(
        None, description="Its label set, by default the first; or a list of binary ones, for an output each."
    )
    soft: bool = Field(False, description="Learn the vote shares or probabilities in place of the labels.")
    covered_by: Many[str] = Field((), description="Keep only the rows that these label sets cover too.")
    limit: int | None = Field(
        None, gt=0, description="Train on a seeded, stratified sample of this many rows."
    )

    added = frozenset({"soft"})


class Aligned(Named):
    """A shift's target: a corpus under its own labels and under those of the source's definition."""

    aligned: str = Field(description="The target's label set that follows the source's definition.")


class ShiftSpec(Schema):
    """A drop in score from one corpus to another, which the report is to account for."""

    source: Named = Field(description="A corpus and label set that some mix trains on.")
    target: Aligned = Field(description="A test corpus that the mix does not train on.")


class Column(Schema):
    """One column of a grid's table by model."""

    mix: str = Field(description="A training mix.")
    corpus: str = Field(description="A test corpus.")
    labels: str = Field(description="One of its label sets.")


Mix = Annotated[Many[Part], Field(min_length=1)]


class _Experiment(Schema):
    """The keys that say what is trained on what, and what it is tested on."""

    model: Location | None = Field(None, description="A Hub id, a folder, majority or svm.")
    models: Many[Location] = Field((), description="Several models: makes a grid.")
    train: Mix | None = Field(None, description="The corpora to train on, each with its labels.")
    mixes: dict[str, Mix] = Field({}, description="Several such lists, by name: makes a grid.")
    seed: Seed | None = Field(
        None, description="Seeds the head, dropout and batch order (0); never the split."
    )
    seeds: Many[Seed] = Field((), description="Several seeds: makes a grid.")
    corpora: dict[str, CorpusSpec] = Field({}, description="Names for the corpora used in other keys.")
    test: Many[CorpusRef] | None = Field(
        None, description="The corpora to score; by default those trained on."
    )
    baselines: Many[Literal["majority", "svm"]] | None = Field(
        None, description="In a grid, the baselines to set beside the models; by default both."
    )
    shift: Many[ShiftSpec] = Field((), description="Drops to account for in the report.")
    columns: Many[Column] = Field((), description="The columns of a grid's table by model; by default all.")
    dry_run: bool = Field(False, description="Check the data, list the cells and train nothing.")

    alternatives = (("model", "models"), ("train", "mixes"), ("seed", "seeds"))
    free = frozenset({"shift", "columns", "dry_run"})


class Config(RunConfig, ScoreKeys, Fitting, _Experiment):
    """Fine-tune a model or fit a baseline, and score it on test corpora under every label set.

    `models`, `mixes` or `seeds` make a grid, whose report compares its cells.

    Example:
        >>> run = labelprobe.train(model="svm", train="sample-cooking", test="sample-football")
        >>> score = run.value("macro_f1", labels="attack")
    """

    # A run may be resumed under any value of this class's own added keys, which a trained model can't be.
    added = frozenset()

    @property
    def is_grid(self) -> bool:
        return bool(self.models or self.mixes or self.seeds)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.model or self.models):
            raise ValueError("name a model: model=sentence-transformers/all-MiniLM-L6-v2, a folder, or svm")
        if not (self.train or self.mixes):
            raise ValueError("name the training data: train=olid, or train=comments.csv")
        if not self.is_grid and (self.baselines or self.columns):
            raise ValueError("'baselines' and 'columns' are for a grid. Use models, mixes or seeds")
        for key in ("models", "seeds"):
            items = getattr(self, key)
            if len(set(items)) < len(items):
                raise ValueError(f"'{key}' names one of its items twice")
        for name in self.mixes:
            if not re.fullmatch(r"\w[\w+. -]{0,99}", name):
                raise ValueError(
                    f"the mix '{name}' names a folder, so it may hold only "
                    "letters, digits, spaces and + - . _"
                )
        if len({name.casefold() for name in self.mixes}) < len(self.mixes):
            raise ValueError("two mixes differ only in letter case, which some disks can't tell apart")
        for column in self.columns:
            if column.mix not in (self.mixes or ["train"]):
                raise ValueError(
                    f"'columns' names the mix '{column.mix}'. {suggestion(column.mix, self.mixes)}"
                )
        return self

    def folder(self, command: str) -> Path:
        """The run's folder, with the cleaning hashed as it was under the first defaults.

        The default of `handles` was once true. It hashes as that still, so a command keeps its folder.
        """
        handles = {"remove": True, True: "@USER", False: False}[self.cleaning.handles]
        styled = self.cleaning.styled or self.cleaning.repeats_older_config
        cleaning = self.cleaning.model_copy(update={"handles": handles, "styled": styled})
        return RunConfig.folder(self.model_copy(update={"cleaning": cleaning}), command)

    def as_grid(self) -> "Config":
        """The same grid with its lists in full, so that it can grow."""
        lists = {
            "models": self.models or (self.model,),
            "mixes": self.mixes or {"train": self.train or ()},
            "seeds": self.seeds or (self.seed or 0,),
            "baselines": ("majority", "svm") if self.baselines is None else self.baselines,
        }
        return self.model_copy(update={"model": None, "train": None, "seed": None, **lists})
