"""Storing the verdicts of the ladders, of the other judges, and of the references that need no model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from labelprobe.corpus.types import BINARY, Corpus, LabelSet
from labelprobe.judges.base import Judge
from labelprobe.judges.baselines.leave_one_out import COMPONENTS, held_out_sets, held_out_verdicts
from labelprobe.judges.chain.judge import Answers, Ladder
from labelprobe.metrics.verdicts import Verdict
from labelprobe.models.processes import on_main
from labelprobe.prompts.legal.ladder import EXTRACTION, stage_task
from labelprobe.prompts.legal.packs import TARGET, Pack
from labelprobe.runner.asking import Line, ask_judges, stored_verdicts, verdict_line
from labelprobe.store.run import Run, RunWriter
from labelprobe.terminal import say


@dataclass(frozen=True)
class Source:
    """Gives the verdicts of all its tasks and variants at once, as a chain must."""

    answers: Callable[[], Answers]
    describe: Callable[[], dict[str, Any]]
    release: Callable[[], None] = lambda: None

    @classmethod
    def of(cls, ladder: Ladder, corpus: Corpus) -> "Source":
        return cls(partial(ladder.climb, corpus), ladder.describe, ladder.release)


def baselines(corpus: Corpus, label_sets: Sequence[LabelSet]) -> Iterator[tuple[str, Source]]:
    """Each is fitted once per annotator."""
    models = {"majority": "the majority class", "svm": f"word TF-IDF, PCA to {COMPONENTS}, linear SVM"}
    for kind, model in models.items() if label_sets else ():
        about = {"model": f"{model}; {held_out_sets(corpus)[1]}", "baseline": kind}
        predict = partial(held_out_verdicts, corpus, kind=kind)
        yield kind, Source(partial(_per_label_set, label_sets, predict), about.copy)


def rule_reference(label_sets: Sequence[LabelSet]) -> Source:
    def repeat(labels: LabelSet) -> list[Verdict]:
        return [
            Verdict(BINARY[code]) if code >= 0 else Verdict(None, status="undecided")
            for code in labels.codes()
        ]

    about = {"model": "the pack's rule, on the labels of the stages", "baseline": "rule"}
    return Source(partial(_per_label_set, label_sets, repeat), about.copy)


def list_reference(corpus: Corpus, pack: Pack) -> Source:
    """What extraction would score if the model only repeated the text."""

    def answers() -> Answers:
        verdicts = [Verdict(BINARY[bool(pack.groups_in(text))]) for text in corpus.rows["text"]]
        return {(stage_task(EXTRACTION, TARGET), None): verdicts}

    return Source(
        answers, {"model": "the pack's list of groups, on the text itself", "baseline": "list"}.copy
    )


def _per_label_set(label_sets: Sequence[LabelSet], predict: Callable[[LabelSet], list[Verdict]]) -> Answers:
    return {(None, each.name if len(label_sets) > 1 else None): predict(each) for each in label_sets}


def ask_all(
    writer: RunWriter, corpus: Corpus, judges: Mapping[str, Judge], sources: Mapping[str, Source]
) -> None:
    """A source whose verdicts the folder holds is not asked again, unless some of them failed."""
    lines, described = on_main(lambda: _stored(writer))
    if judges:
        ask_judges(writer, judges, [corpus])
        new_lines, new_described = on_main(lambda: _stored(writer))
        lines, described = lines | new_lines, described | new_described

    def store() -> None:
        names = [name for name in (*sources, *judges) if name in lines and name in described]
        writer.write_lines("verdicts", (line for name in names for line in lines[name]))
        writer.update(judges={name: described[name] for name in names})

    for name, source in sources.items():
        if (
            name not in described
            or name not in lines
            or any(line["status"] == "failed" for line in lines[name])
        ):
            say(f"{name} judges {len(corpus):,} rows of {corpus.name}")
            lines[name] = [
                verdict_line(corpus.name, row, name, verdict, task, variant)
                for (task, variant), verdicts in source.answers().items()
                for row, verdict in zip(corpus.rows["id"].tolist(), verdicts, strict=True)
            ]
            described[name] = {"classes": BINARY, **source.describe()}
            on_main(store)
        source.release()
    on_main(store)


def _stored(writer: RunWriter) -> tuple[dict[str, list[Line]], dict[str, Any]]:
    lines: dict[str, list[Line]] = {}
    for (name, *_), found in stored_verdicts(Run(writer.path)).items():
        lines.setdefault(name, []).extend(found)
    return lines, dict(writer.info.get("judges", {}))
