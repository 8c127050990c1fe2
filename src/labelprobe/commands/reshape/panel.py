"""The judge and the toxicity scorer, asked about the originals and about each rewriter's texts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from labelprobe.attribution.scoring import (
    BATCH_CALIBRATED,
    Item,
    contexts_of,
    is_batch_calibrated,
    why_not_explainable,
)
from labelprobe.attribution.words import WordExplainer
from labelprobe.commands.reshape.config import Config
from labelprobe.commands.reshape.metrics.displacement import review_queue
from labelprobe.commands.reshape.metrics.pairs import pairs_of
from labelprobe.commands.reshape.rewriting import Rewrites
from labelprobe.corpus.cleaning import text_key
from labelprobe.corpus.types import BINARY, Corpus
from labelprobe.errors import UserError, listing
from labelprobe.judges.base import Judge
from labelprobe.judges.building import build_judges
from labelprobe.judges.classifier import ProbabilityJudge
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.judges.spec import SavedSpec
from labelprobe.metrics.results import Results
from labelprobe.metrics.verdicts import Verdict
from labelprobe.models.processes import on_main
from labelprobe.runner.asking import ask
from labelprobe.runner.checkpoints import Pieces
from labelprobe.runner.running import note
from labelprobe.store.run import Run, RunWriter


@dataclass(frozen=True)
class Panel:
    judges: dict[str, Judge]
    roles: dict[str, str]
    """The names of the `judge` and of the `toxicity` scorer, which may be one."""


def build_panel(settings: Config) -> Panel:
    panel = Panel({}, {})
    for role, spec in (("judge", settings.judge), ("toxicity", settings.toxicity)):
        if spec is None:
            continue
        if isinstance(spec, SavedSpec) and (spec.id or not spec.text):
            raise UserError(
                f"{role}: an id can't tell a rewrite from its original. Save a row for each text, "
                f"original or "
                f"rewritten, and join on it with {role}.text=COLUMN"
            )
        (name, judge), *others = build_judges(spec, {}, settings.cache, one_key=role).items()
        if others or judge.classes != BINARY:
            found = "several cells" if others else f"the classes {listing(judge.classes)}"
            raise UserError(f"{role} must be one binary judge, and {name} has {found}.")
        if is_batch_calibrated(judge):
            raise UserError(f"{role}: {name} {BATCH_CALIBRATED}")
        gives_scores = spec.score if isinstance(spec, SavedSpec) else isinstance(judge, ProbabilityJudge)
        if role == "toxicity" and not (gives_scores or (isinstance(spec, LLMSpec) and spec.scoring)):
            raise UserError(f"toxicity: {name} gives no probabilities. Name a classifier, or a local LLM.")
        if name in panel.judges and spec != settings.judge:
            name = f"{name} (toxicity)"
        panel.roles[role] = name
        panel.judges.setdefault(name, judge)
    return panel


class _OnRewrites(Judge):
    """The same judge, whose verdicts are stored under a rewriter's name."""

    def __init__(self, judge: Judge, rewriter: str) -> None:
        self.judge, self.variant = judge, rewriter
        self.classes, self.task = judge.classes, judge.task

    def verdicts(self, corpus: Corpus) -> list[Verdict]:
        return self.judge.verdicts(corpus)

    def fingerprint(self) -> str:
        return self.judge.fingerprint()

    def describe(self) -> dict[str, Any]:
        return self.judge.describe()


def ask_panel(writer: RunWriter, panel: Panel, corpus: Corpus, rewrites: Rewrites) -> None:
    """Without labels, so that the rows that a judge was trained on are marked, and not left out."""
    originals, versions = replace(corpus, labels={}), {}
    for rewriter, own in rewrites.items():
        texts = pd.Series([each.rewrite or "" for each in own], dtype="str")
        rows = corpus.rows.assign(text=texts, key=texts.map(text_key))
        versions[rewriter] = replace(originals, rows=rows).take(texts != "")
    askings = []
    for name, judge in panel.judges.items():
        askings.append((name, judge, originals))
        askings += [(name, _OnRewrites(judge, rewriter), own) for rewriter, own in versions.items()]
    ask(writer, askings)


def explain_top(writer: RunWriter, panel: Panel, corpus: Corpus, count: int) -> None:
    """Word-level SHAP for both texts of the first pairs in the queue, from the first judge that allows it."""
    usable: Mapping[str, Judge] = {
        n: each for n, each in panel.judges.items() if not why_not_explainable(each)
    }
    lines = []
    if usable and count:
        name, judge = next(iter(usable.items()))
        queue = on_main(lambda: review_queue(pairs_of(Results.of(Run(writer.path)))))
        top, contexts, wanted = queue[queue["status"] == "ok"].head(count), contexts_of(judge, corpus), {}
        for pair in top.itertuples():
            wanted[pair.id, None] = Item(pair.original, contexts[pair.row])
            wanted[pair.id, pair.rewriter] = Item(pair.rewrite, contexts[pair.row])
        stored = on_main(
            lambda: {(line["id"], line["rewriter"]): line for line in Run(writer.path).lines("attributions")}
        )
        missing = dict.fromkeys(item for key, item in wanted.items() if key not in stored)
        found = WordExplainer(judge).explain(missing, Pieces(writer.path).together)
        judge.release()
        lines = [
            stored.get(key) or {"id": key[0], "rewriter": key[1], "judge": name, **found[item].line()}
            for key, item in wanted.items()
        ]
    on_main(lambda: writer.write_lines("attributions", lines))
    note(writer, explained_by=lines[0]["judge"] if lines else None)
