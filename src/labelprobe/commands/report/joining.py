"""Lining up finished runs on the rows that they share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labelprobe.corpus.label_set import LabelSet
from labelprobe.corpus.storage import json_lines
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.metrics.checks import Checked
from labelprobe.metrics.records import unused_name
from labelprobe.metrics.results import Judged, Results
from labelprobe.models.baselines import BASELINES
from labelprobe.runner.rows import Selection
from labelprobe.store.run import Run

COMPARABLE = ("train", "evaluate", "shift", "annotate", "explain", "export", "report")
"""The commands whose verdicts are a judge's plain answers on the rows' own texts."""


@dataclass
class Joined:
    """What a run of `report` stores."""

    selections: list[Selection] = field(default_factory=list)
    judges: dict[str, dict[str, Any]] = field(default_factory=dict)
    runs: dict[str, dict[str, Any]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    judged: list[Judged] = field(default_factory=list)

    def verdicts(self) -> Iterator[dict[str, Any]]:
        """The lines of `verdicts.jsonl`, without replies and other details."""
        for judged in self.judged:
            keys = {"corpus": judged.corpus.name, "judge": judged.judge, "task": judged.task, "variant": None}
            lines = json_lines(judged.verdicts[["label", "status"]].assign(id=judged.corpus.rows["id"]))
            for line, shares in zip(lines, judged.probabilities(judged.classes).tolist(), strict=True):
                scores = {name: p for name, p in zip(judged.classes, shares, strict=True) if not np.isnan(p)}
                if line["status"] is not None:
                    yield keys | line | ({"scores": scores} if scores else {})


def named_runs(given: Mapping[str, str] | Sequence[str], out: Path) -> dict[str, Run]:
    """The runs by name. Without names, each is called by as much of its path as tells it from the others."""
    runs = [Run(folder).finished() for folder in (given.values() if isinstance(given, Mapping) else given)]
    paths = [run.path.resolve() for run in runs]
    for run, path in zip(runs, paths, strict=True):
        if paths.count(path) > 1:
            raise UserError(f"runs: {run.path} is named twice.")
        if path.is_relative_to(out.resolve()):
            raise UserError(f"out: {out} is or holds one of the runs. Choose a new folder for their report.")
        if run.info["command"] not in COMPARABLE:
            raise UserError(
                f"runs: {run.path} is a run of {run.info['command']}, and only those of "
                f"{listing(COMPARABLE)} have verdicts to set side by side. To compare label sets, use "
                "compare corpus.labels.NAME=RUN"
            )
    if isinstance(given, Mapping):
        return dict(zip(given, runs, strict=True))
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    return {"/".join(path.parts[-depth:]): run for path, run in zip(paths, runs, strict=True)}


def join(runs: Mapping[str, Run]) -> Joined:
    """Keep the corpora that every run has, and of those the rows with the same id and text in all."""
    results = {name: Checked.of(Results.of(run)).main for name, run in runs.items()}
    joined = Joined(runs={name: _about(run) for name, run in runs.items()})
    names = _judge_names(results, joined)
    first, *_ = results.values()
    used = set()
    for corpus in first.corpora.values():
        copies = {name: _counterpart(corpus, each) for name, each in results.items()}
        found = {name: copy for name, copy in copies.items() if copy is not None}
        if len(found) == len(runs) and len(shared := _shared_rows(list(found.values()))):
            used |= {(name, copy.name) for name, copy in found.items()}
            _add_corpus(joined, results, found, shared, names)
    if not joined.selections:
        covered = "; ".join(f"{name}: {_covered(each)}" for name, each in results.items())
        raise UserError(
            f"runs: no row is in all of these runs with the same id and text ({covered}). Score the models "
            "on one corpus: evaluate corpus=FILE judges.a=A judges.b=B"
        )
    for name, each in results.items():
        if others := [corpus for corpus in each.corpora if (name, corpus) not in used]:
            joined.warnings.append(f"Left out of {name}, as not every run has rows of it: {listing(others)}.")
        if statuses := each.run.config.get("count_as_negative"):
            joined.warnings.append(
                f"As in {name} itself, its rows that are {listing(statuses)} count as negative."
            )
    return joined


def _about(run: Run) -> dict[str, Any]:
    return {
        "command": run.info["command"],
        "id": run.info.get("id"),
        "negative": run.config.get("count_as_negative", []),
    }


def _covered(results: Results) -> str:
    return listing(f"{results.rows_of(name)} rows of {name}" for name in results.corpora)


def _judge_names(results: Mapping[str, Results], joined: Joined) -> dict[tuple[str, str], str]:
    """Describe each run's judges under new names, and return those by run and old name.

    A run's only judge takes the run's name. A study's added baselines stay out, as each would bring its own.
    """
    names = {}
    for run, each in results.items():
        judges = {name: info for name, info in each.judges.items() if not each.is_added_baseline(name)}
        is_alone = len({info.get("arm", name) for name, info in judges.items()}) == 1
        for name, info in judges.items():
            new = unused_name(run if len(judges) == 1 else f"{run}: {name}", "again", joined.judges)
            about = {key: value for key, value in info.items() if key not in ("arm", "variants")}
            if "arm" in info and len(judges) > 1:
                about["arm"] = run if is_alone else f"{run}: {info['arm']}"
            if each.run.info["command"] == "train":
                about["is_fine_tuned"] = info["model"] not in BASELINES
            joined.judges[new] = about
            names[run, name] = new
    return names


def _counterpart(corpus: Corpus, results: Results) -> Corpus | None:
    """The run's corpus with this one's rows: that of its name, or else the one with the most of them."""
    overlaps = {name: len(_shared_rows([corpus, other])) for name, other in results.corpora.items()}
    name = corpus.name if overlaps.get(corpus.name) else max(overlaps, key=overlaps.__getitem__)
    return results.corpora[name] if overlaps[name] else None


def _index(corpus: Corpus) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(corpus.rows[["id", "text"]])


def _shared_rows(corpora: Sequence[Corpus]) -> pd.MultiIndex:
    """The ids and texts that all have, in the first one's order."""
    shared = _index(corpora[0])
    for other in corpora[1:]:
        shared = shared[shared.isin(_index(other))]
    return shared


def _add_corpus(
    joined: Joined,
    results: Mapping[str, Results],
    copies: Mapping[str, Corpus],
    shared: pd.MultiIndex,
    names: Mapping[tuple[str, str], str],
) -> None:
    places = {run: _index(copy).get_indexer(shared) for run, copy in copies.items()}
    first_run, first = next(iter(copies.items()))
    columns = pd.concat([_at(copy.columns, places[run]) for run, copy in copies.items()], axis=1)
    corpus = replace(
        first,
        rows=_at(first.rows, places[first_run]),
        columns=columns.loc[:, ~columns.columns.duplicated()],
        labels=_label_sets(copies, places, joined.warnings),
        warnings=tuple(dict.fromkeys(text for copy in copies.values() for text in copy.warnings)),
    )
    parts = {results[run].rows_of(copy.name) for run, copy in copies.items()} - {"all"}
    joined.selections.append(Selection(corpus, min(parts, default="all"), len(corpus), tuple(corpus.columns)))
    if any(len(copy) > len(corpus) for copy in copies.values()):
        sizes = listing(f"{run} has {len(copy):,}" for run, copy in copies.items())
        joined.warnings.append(
            f"Only {len(corpus):,} rows of {corpus.name} are in every run ({sizes}), so these scores may "
            "differ from those in the runs' own reports."
        )
    for run, copy in copies.items():
        statuses = results[run].run.config.get("count_as_negative", ())
        for judged in results[run].judged:
            if judged.corpus.name == copy.name and (run, judged.judge) in names and judged.variant is None:
                verdicts = _at(judged.counting_as_negative(statuses).verdicts, places[run])
                joined.judged.append(
                    replace(judged, judge=names[run, judged.judge], corpus=corpus, verdicts=verdicts)
                )


def _at(table: Any, places: np.ndarray) -> Any:
    return table.iloc[places].reset_index(drop=True)


def _label_sets(
    copies: Mapping[str, Corpus], places: Mapping[str, np.ndarray], warnings: list[str]
) -> dict[str, LabelSet]:
    """Every run's label sets. Two that have one name and different labels are both kept."""
    kept: dict[str, LabelSet] = {}
    by_old_name: dict[str, list[LabelSet]] = {}
    for run, copy in copies.items():
        for name, whole in copy.labels.items():
            labels = replace(
                whole, **{key: _at(column, places[run]) for key, column in whole.by_row().items()}
            )
            if any(_are_same(labels, other) for other in by_old_name.setdefault(name, [])):
                continue
            labels = replace(labels, name=unused_name(name, run, kept))
            if labels.name != name:
                warnings.append(
                    f"In {run}, the label set {name} of {copy.name} is not the same as in an earlier run. "
                    f"Here it is called {labels.name}, and every judge is scored under both."
                )
            by_old_name[name].append(labels)
            kept[labels.name] = labels
    return kept


def _are_same(one: LabelSet, other: LabelSet) -> bool:
    return one.values.equals(other.values) and one.is_sample == other.is_sample
