"""Asking judges about rows, and storing their verdicts."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from labelprobe.config.schema import Location, Schema
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.judges.base import Judge
from labelprobe.judges.building import build_judges, location
from labelprobe.judges.llm.judge import LLMJudge
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.judges.spec import JudgeSpec
from labelprobe.metrics.results import fits
from labelprobe.metrics.verdicts import Verdict
from labelprobe.models.llm.base import Plan
from labelprobe.models.llm.store import NOT_ANSWERS
from labelprobe.models.processes import on_main
from labelprobe.store.run import Run, RunWriter
from labelprobe.terminal import say, show

Line = dict[str, Any]
Asking = tuple[str, Judge, Corpus]
"""A judge, the name that its verdicts go under, and the rows to ask it about."""


class CallKeys(Schema):
    cache: Location | None = Field(
        None, description="The folder of stored LLM replies; by default the user's cache folder."
    )
    dry_run: bool = Field(
        False, description="Print each LLM's first prompt, calls and tokens, and ask nothing."
    )

    free = frozenset({"cache", "dry_run"})

    @property
    @abstractmethod
    def specs(self) -> list[JudgeSpec]: ...

    @property
    def inputs(self) -> list[str]:
        """The files and folders that the judges read."""
        return [location(spec) for spec in self.specs]

    @property
    def columns(self) -> list[str]:
        """The corpus columns that the judges read."""
        return [spec.context for spec in self.specs if isinstance(spec, LLMSpec) and spec.context]


class JudgeKeys(CallKeys):
    judge: JudgeSpec | None = Field(
        None, description="A run folder, or a mapping with classifier, llm (and perhaps pack) or saved."
    )
    judges: dict[str, JudgeSpec] = Field({}, description="Several judges, by name.")

    alternatives = (("judge", "judges"),)

    @property
    def specs(self) -> list[JudgeSpec]:
        return [self.judge] if self.judge else list(self.judges.values())

    def build(self, default_prompt: str = "hate") -> dict[str, Judge]:
        if not self.specs:
            raise UserError(
                "Name a judge: judge=RUN, judge.classifier=MODEL, judge.llm=MODEL or judge.saved=FILE"
            )
        return build_judges(self.judge, self.judges, self.cache, default_prompt)


def fingerprints(judges: Mapping[str, Judge]) -> dict[str, str]:
    """For `open_run`."""
    return {f"judge {name}": judge.fingerprint() for name, judge in judges.items()}


def was_trained_on(judges: Iterable[Judge], corpus: Corpus) -> bool:
    return any(corpus.source in judge.trained_sources for judge in judges)


def default_rows(judges: Iterable[Judge], corpus: Corpus) -> str:
    return "test" if corpus.labels and was_trained_on(judges, corpus) else "all"


def check_classes(name: str, classes: Sequence[str], corpus: Corpus) -> None:
    """A labelled corpus must have a label set that the judge can be scored under."""
    if corpus.labels and not any(fits(classes, labels) for labels in corpus.labels.values()):
        labels = corpus.label_set()
        raise UserError(
            f"{name} has the classes {listing(classes)}, but the label set {labels.name} of "
            f"{corpus.file or corpus.name} has {listing(labels.classes)}. Line them up with `positive` or "
            f"`map` on either, such as labels.{labels.name}.positive=VALUE in the corpus's settings."
        )


def print_plans(judges: Mapping[str, Judge], corpora: Sequence[Corpus]) -> None:
    for name, judge in judges.items():
        for corpus in corpora:
            print_plan(name, corpus, judge.plan(corpus))


def print_plan(name: str, corpus: Corpus, plan: Plan | None) -> None:
    if plan is None:
        show(f"{name} on {corpus.name}: {len(corpus):,} rows, no LLM calls.")
        return
    tokens = f"{'about ' * plan.estimated}{plan.tokens:,} prompt tokens to send"
    lost = f" {plan.truncated:,} texts would be cut short and {plan.too_long:,} can't fit." * bool(
        plan.truncated or plan.too_long
    )
    show(
        f"{name} on {corpus.name}: {plan.calls:,} calls, of which {plan.stored:,} are stored; {tokens}.{lost}"
    )
    show(f"First prompt:\n{plan.prompt}\n")


def verdict_line(
    corpus: str, row: str, name: str, verdict: Verdict, task: str | None = None, variant: str | None = None
) -> Line:
    line = {
        "corpus": corpus,
        "id": row,
        "judge": name,
        "task": task,
        "variant": variant,
        "label": verdict.label,
    }
    line |= {"status": verdict.status}
    return line | {
        key: value for key in ("scores", "reply", "details") if (value := getattr(verdict, key)) is not None
    }


def stored_verdicts(run: Run) -> dict[tuple[Any, ...], list[Line]]:
    """By judge, corpus, task and variant."""
    found: dict[tuple[Any, ...], list[Line]] = {}
    for line in run.lines("verdicts"):
        found.setdefault((line["judge"], line["corpus"], line["task"], line["variant"]), []).append(line)
    return found


def ask_judges(
    writer: RunWriter,
    judges: Mapping[str, Judge],
    corpora: Sequence[Corpus],
    about: Mapping[str, Any] | None = None,
) -> None:
    """Ask every judge about every corpus."""
    ask(writer, [(name, judge, corpus) for name, judge in judges.items() for corpus in corpora], about)


def ask(writer: RunWriter, askings: Sequence[Asking], about: Mapping[str, Any] | None = None) -> None:
    """Write `verdicts.jsonl`, and each name's description, with `about`, into `run.json`.

    Judges may share a name if their tasks or variants differ; the first describes them all, but for the
    variants that come from another model or file. A labelled row that a judge was trained on gets no verdict
    from it. Verdicts that the folder holds already are kept, unless some of them failed or were too long.
    """
    kept, described = on_main(
        lambda: (stored_verdicts(Run(writer.path)), dict(writer.info.get("judges", {})))
    )
    wanted = [(name, corpus.name, judge.task, judge.variant) for name, judge, corpus in askings]
    names = list(dict.fromkeys(name for name, _, _ in askings))

    def store() -> None:
        writer.update(judges={name: described[name] for name in names if name in described})
        writer.write_lines("verdicts", (line for key in wanted for line in kept.get(key, ())))

    _share_usage(askings)
    for name in names[1:]:
        _try_server(*next((judge, corpus) for each, judge, corpus in askings if each == name))
    for name in names:
        own = [(judge, corpus) for each, judge, corpus in askings if each == name]
        asked = [_ask_missing(kept, name, judge, corpus) for judge, corpus in own]
        if any(asked) or name not in described:
            described[name] = _description([judge for judge, _ in own]) | dict(about or {})
            on_main(store)
        for judge, _ in own:
            judge.release()
    on_main(store)


def _share_usage(askings: Sequence[Asking]) -> None:
    """The run records one total of calls and tokens for each name and model."""
    first: dict[tuple[Any, ...], LLMJudge] = {}
    for name, judge, _ in askings:
        if isinstance(judge, LLMJudge):
            model = (name, id(judge.llm), judge.spec.scoring, judge.spec.calibration)
            judge.usage = first.setdefault(model, judge).usage


def _description(judges: Sequence[Judge]) -> dict[str, Any]:
    first, *others = judges
    facts = first.describe()
    variants = {each.variant: own for each in others if each.variant and (own := each.describe()) != facts}
    extras = {"arm": first.arm, "variants": variants}
    return {"classes": first.classes, **facts, **{key: value for key, value in extras.items() if value}}


def _try_server(judge: Judge, corpus: Corpus) -> None:
    """Ask a served judge about one row now, lest its bad key show only when the others have been paid for."""
    row = corpus.take(corpus.rows.index == len(corpus) - 1)
    if judge.served and (plan := judge.plan(row)) and plan.stored < plan.calls:
        judge.verdicts(row)


def _ask_missing(kept: dict[tuple[Any, ...], list[Line]], name: str, judge: Judge, corpus: Corpus) -> bool:
    """Returns whether the judge had to be asked."""
    unseen = corpus.take(~corpus.rows["key"].isin(judge.trained_keys)) if corpus.labels else corpus
    ids, key = unseen.rows["id"].tolist(), (name, corpus.name, judge.task, judge.variant)
    if [line["id"] for line in kept.get(key, ()) if line["status"] not in NOT_ANSWERS] == ids:
        return False
    seen, title = len(corpus) - len(unseen), " / ".join(filter(None, (name, judge.task, judge.variant)))
    say(
        f"{title} judges {len(unseen):,} rows of {corpus.name}"
        + f"; {seen:,} that it was trained on are left out" * bool(seen)
    )
    verdicts = judge.verdicts(unseen) if ids else []
    kept[key] = [
        verdict_line(
            corpus.name, row, name, _marked(each, text in judge.trained_keys), judge.task, judge.variant
        )
        for row, text, each in zip(ids, unseen.rows["key"].tolist(), verdicts, strict=True)
    ]
    return True


def _marked(verdict: Verdict, trained_on: bool) -> Verdict:
    """An unlabelled row that was trained on is predicted too, but must not be scored if labels come later."""
    return (
        replace(verdict, details={**(verdict.details or {}), "trained_on": True}) if trained_on else verdict
    )
