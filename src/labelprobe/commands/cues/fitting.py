"""Cross-validating every model of a `cues` run, and storing what each said of the rows that it did not
see."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from labelprobe.attribution.cue_model import TREES
from labelprobe.commands.cues.artefacts import Artefacts
from labelprobe.commands.cues.config import Config
from labelprobe.commands.cues.cross_validation import RESAMPLES, Problem, side_by_side
from labelprobe.corpus.splits import folds
from labelprobe.corpus.types import BINARY, Corpus
from labelprobe.errors import UserError
from labelprobe.files import write_text
from labelprobe.metrics.variants import WITHOUT_BLOCK, WITHOUT_CUES, Ablation
from labelprobe.metrics.verdicts import Verdict
from labelprobe.runner.asking import verdict_line
from labelprobe.runner.writer import RunWriter

TREE_MODEL = "xgboost"


@dataclass(frozen=True)
class Arm:
    """The rows and features that some models learn from."""

    rows: np.ndarray
    cues: list[str]
    problem: Problem
    models: tuple[str, ...]
    task: str | None = None
    """The features, unless they are the lexicon's."""
    variant: Ablation | None = None

    @property
    def explained(self) -> bool:
        return self.task is None


def folds_of(corpus: Corpus, settings: Config) -> np.ndarray | None:
    """None unless every fold has both classes."""
    if not len(corpus):
        return None
    found, target = folds(corpus, settings.folds, f"cues:{settings.seed}"), corpus.label_set().codes()
    return found if len(set(zip(found, target, strict=True))) == 2 * settings.folds else None


def check_size(corpus: Corpus, title: str, settings: Config) -> None:
    if folds_of(corpus, settings) is None:
        positives = int(corpus.label_set().codes().sum())
        raise UserError(
            f"{positives:,} of {len(corpus):,} rows are {title}: too few distinct texts on one side for each "
            f"of {settings.folds} folds to have both. Use more rows, or folds=3"
        )


def arms_of(
    corpus: Corpus, features: pd.DataFrame, vectors: Any, artefacts: Artefacts, settings: Config
) -> Iterator[Arm]:
    every, cues = np.ones(len(corpus), dtype=bool), list(features)

    def arm(rows: np.ndarray, x: Any, own: list[str], models: tuple[str, ...], **keys: Any) -> Iterator[Arm]:
        part = corpus.take(rows)
        if np.shape(x)[1] and (numbers := folds_of(part, settings)) is not None:
            table, target = np.asarray(x, dtype=np.float32)[rows], part.label_set().codes()
            problem = Problem(table, target, numbers, part.units, settings.search, settings.seed)
            yield Arm(rows, own, problem, models, **keys)

    models = tuple(dict.fromkeys(settings.models))
    on_lexicon = models if "lexicon" in settings.features else ()
    yield from arm(every, features, cues, tuple(dict.fromkeys([*on_lexicon, TREE_MODEL])))
    if "embeddings" in settings.features:
        yield from arm(every, vectors, [], models, task="embeddings")
    if "both" in settings.features:
        yield from arm(every, np.hstack([features, vectors]), [], models, task="both")
    if artefacts.reasons:
        clean = [cue for cue in cues if cue not in artefacts.left_out]
        yield from arm(every, features[clean], clean, (TREE_MODEL,), variant=WITHOUT_CUES)
        if artefacts.block.any():
            yield from arm(~artefacts.block, features[clean], clean, (TREE_MODEL,), variant=WITHOUT_BLOCK)


def fit_and_store(
    writer: RunWriter, corpus: Corpus, features: pd.DataFrame, arms: list[Arm], stamp: str
) -> None:
    jobs: dict[tuple[Any, ...], Callable[[], Any]] = {}
    explained = [arm for arm in arms if arm.explained]
    jobs["final",] = explained[-1].problem.final
    for arm in arms:
        for model in arm.models:
            for fold in np.unique(arm.problem.folds).tolist():
                jobs[arm.task, arm.variant, model, fold] = (
                    partial(arm.problem.trees, fold, arm.explained)
                    if model == TREE_MODEL
                    else partial(arm.problem.learner, model, fold)
                )
    for arm in explained:
        jobs |= {(arm.variant, number): partial(arm.problem.resample, number) for number in range(RESAMPLES)}
    done = side_by_side({key: partial(writer.checkpoint, [stamp, *key], job) for key, job in jobs.items()})

    def held_out(arm: Arm, model: str, part: str) -> np.ndarray:
        numbers = arm.problem.folds
        stacked = np.concatenate(
            [done[arm.task, arm.variant, model, int(k)][part] for k in np.unique(numbers)]
        )
        return np.asarray(stacked[np.argsort(np.argsort(numbers, kind="stable"))])

    def verdicts() -> Iterator[dict[str, Any]]:
        for arm in arms:
            for model in arm.models:
                for row, score in zip(ids[arm.rows], held_out(arm, model, "scores").tolist(), strict=True):
                    verdict = Verdict.likeliest(BINARY, [1 - score, score])
                    yield verdict_line(corpus.name, row, model, verdict, arm.task, arm.variant)

    def attributions() -> Iterator[dict[str, Any]]:
        for arm in explained:
            values = pd.DataFrame(held_out(arm, TREE_MODEL, "values"), columns=arm.cues)
            wide = values.reindex(columns=features.columns, fill_value=0.0).to_numpy().tolist()
            for row, own, base in zip(ids[arm.rows], wide, held_out(arm, TREE_MODEL, "base"), strict=True):
                yield {"id": row, "variant": arm.variant, "base": float(base), "values": own}

    def searched(arm: Arm) -> dict[str, Any]:
        choices = [
            done[None, arm.variant, TREE_MODEL, int(k)]["choice"] for k in np.unique(arm.problem.folds)
        ]
        ranks = np.array([done[arm.variant, number] for number in range(RESAMPLES)]).T.tolist()
        by_fold = [
            {
                "filtered": len(each["filtered"]),
                "cues": [arm.cues[i] for i in each["cues"]],
                **each["settings"],
            }
            for each in choices
        ]
        return {"variant": arm.variant, "folds": by_fold, "ranks": dict(zip(arm.cues, ranks, strict=True))}

    ids, last = corpus.rows["id"].to_numpy(), explained[-1]
    writer.write_lines("verdicts", verdicts())
    writer.write_lines("attributions", attributions())
    writer.write_lines("searches", map(searched, explained))
    numbers = zip(ids, arms[0].problem.folds.tolist(), features.round(4).to_numpy().tolist(), strict=True)
    writer.write_lines("features", ({"id": row, "fold": fold, "values": own} for row, fold, own in numbers))
    writer.write(lambda scratch: write_text(scratch / TREES, done["final",]["trees"]))
    writer.update(
        judges={model: {"classes": BINARY} for arm in arms for model in arm.models},
        cues=list(features),
        trees={"variant": last.variant, "cues": [last.cues[i] for i in done["final",]["cues"]]},
        fitted=stamp,
    )
