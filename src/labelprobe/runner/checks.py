"""The paraphrase check and the contamination control, which `evaluate` and `criteria` share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from glob import escape
from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag

from labelprobe.config.schema import Location, Many, Schema
from labelprobe.corpus.suites import FUNCTIONALITY, even_sample, suite_slices
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.judges.building import title_of
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.judges.saved import TableJudge, check_statuses
from labelprobe.judges.spec import JudgeSpec, SavedSpec
from labelprobe.metrics.checks import NO_SYSTEM, wording
from labelprobe.runner.asking import Asking, JudgeKeys, ask, print_plans
from labelprobe.runner.control import ControlKeys
from labelprobe.runner.rows import Selection, choose, store_rows
from labelprobe.runner.running import note
from labelprobe.store.run import RunWriter
from labelprobe.terminal import say

Asker = Callable[[str, LLMSpec | SavedSpec, str, Corpus], list[Asking]]
"""From a judge's name, its settings, their config key and a corpus to what must be asked."""
_SAMPLE = " (paraphrase sample)"


class SavedVariant(Schema):
    """More predictions of a saved judge, read as its own are."""

    saved: Location | None = Field(None, description="The file; by default the judge's own.")
    column: str | None = Field(None, description="The column; by default the judge's own.")
    where: dict[str, Many[str]] | None = Field(None, description="Keep only the rows with these values.")

    @classmethod
    def expand(cls, shorthand: str) -> dict[str, Any]:
        return {"saved": shorthand}


def _is_switch(value: Any) -> str:
    words = ("true", "false", "yes", "no", "on", "off")
    return "(switch)" if isinstance(value, bool) or str(value).lower() in words else "(saved)"


_Switch = Annotated[bool, Tag("(switch)")]
SwitchOrFile = Annotated[_Switch | Annotated[SavedVariant, Tag("(saved)")], Discriminator(_is_switch)]
SwitchOrFiles = Annotated[_Switch | Annotated[Many[SavedVariant], Tag("(saved)")], Discriminator(_is_switch)]


class CheckKeys(ControlKeys, JudgeKeys):
    paraphrases: SwitchOrFiles = Field(
        False,
        description="true asks each LLM under every wording of its prompt, and gives each score's range. "
        "For a saved judge, list the files of the other wordings.",
    )
    paraphrase_rows: int = Field(20, gt=0, description="Rows of each functionality in that check.")

    @property
    def inputs(self) -> list[str]:
        values = [item for _, value in self for item in (value if isinstance(value, tuple) else [value])]
        return [*super().inputs, *(v.saved for v in values if isinstance(v, SavedVariant) and v.saved)]

    def named_specs(self) -> dict[str, JudgeSpec]:
        if not self.specs:
            raise UserError("Name a judge: judge.llm=MODEL or judge.saved=FILE")
        return {title_of(self.judge): self.judge} if self.judge else dict(self.judges)

    def key_of(self, name: str) -> str:
        return "judge" if self.judge else f"judges.{name}"

    def slices_of(self, corpus: Corpus, by: Sequence[str] | None, default: bool) -> tuple[str, ...]:
        """`by`, or by `default` a suite's own slices. A control is matched on those, so it adds them."""
        wanted = self.control or (default and by is None)
        return tuple(dict.fromkeys((*(by or ()), *(suite_slices(corpus) if wanted else ()))))

    def saved_variant(self, variant: SavedVariant, key: str) -> SavedSpec:
        """The settings of the one saved judge, turned to other predictions."""
        saved = [spec for spec in self.specs if isinstance(spec, SavedSpec)]
        if len(saved) != 1:
            raise UserError(f"{key} names predictions of a saved judge, so it needs one, not {len(saved)}.")
        spec = saved[0].model_copy(update=variant.model_dump(exclude_none=True))
        if spec == saved[0]:
            raise UserError(f"{key} names the judge's own predictions. Give another file, column or where.")
        check_statuses({"judge": saved[0], key: spec})
        # The judge's probabilities belong to its own column.
        return spec.model_copy(update={"score": None})


@dataclass
class Work:
    """All that a run stores and asks."""

    selections: list[Selection]
    askings: list[Asking]
    control: str | None = None
    samples: list[str] = field(default_factory=list)

    @property
    def slices(self) -> list[str]:
        return list(dict.fromkeys(name for selection in self.selections for name in selection.by))

    def fingerprints(self) -> dict[str, str]:
        """For `open_run`."""
        return {f"judge {_title(each)}": each[1].fingerprint() for each in self.askings}

    def print_plans(self) -> None:
        shown = set()
        for each in self.askings:
            _, judge, corpus = each
            # The judges of one form share its calls.
            if (calls := (id(getattr(judge, "outcomes", judge)), corpus.name)) not in shown:
                shown.add(calls)
                print_plans({_title(each): judge}, [corpus])

    def check_ids(self, corpora: Sequence[Corpus]) -> None:
        """Match each saved file to all of its corpora, whole: `limit` may hide that their ids collide."""
        whole = {corpus.name: corpus for corpus in corpora}
        first: dict[tuple[str, str | None], TableJudge] = {}
        for _, judge, part in self.askings:
            if isinstance(judge, TableJudge) and len(whole) > 1:
                corpus = whole.get(part.name) or whole[part.name.removesuffix(_SAMPLE)]
                first.setdefault((judge.key, judge.task), judge).match(corpus)

    def do(self, writer: RunWriter, about: Mapping[str, Any] | None = None) -> None:
        store_rows(writer, self.selections)
        note(writer, checks={"control": self.control, "samples": self.samples})
        ask(writer, self.askings, about)


def _title(asking: Asking) -> str:
    return " / ".join(filter(None, (asking[0], asking[1].task, asking[1].variant)))


def as_variant(askings: Iterable[Asking], variant: str) -> list[Asking]:
    askings = list(askings)
    for _, judge, _ in askings:
        judge.variant = variant
    return askings


def pool_of(corpus: Corpus, chosen: Selection) -> Selection:
    """The rows that the paraphrase check draws on: a suite's before any `limit`, else the chosen ones."""
    if FUNCTIONALITY not in corpus.columns:
        return replace(chosen, by=())
    return choose(corpus, chosen.rows, labels=[escape(name) for name in chosen.corpus.labels])


def add_paraphrases(
    work: Work,
    settings: CheckKeys,
    specs: Mapping[str, JudgeSpec],
    pools: Sequence[Selection],
    count: Callable[[str], int],
    asker: Asker,
) -> None:
    """Add a sample of each pool, to be asked about under every wording. `count` gives an LLM's wordings."""
    versions = _wordings(settings, specs, count)
    for pool in pools:
        if not pool.corpus.labels:
            raise UserError(f"paraphrases compares scores, and {pool.corpus.name} has no labels to score by.")
        rows = pool.corpus
        # Predictions that were saved for a subset leave only that subset to sample from.
        for name, key, _, spec in versions:
            if isinstance(spec, SavedSpec):
                rows = _answered(asker(name, spec, key, rows), rows)
        if FUNCTIONALITY in rows.columns:
            rows = even_sample(rows, settings.paraphrase_rows)
        sampled = replace(rows, name=rows.name + _SAMPLE)
        work.selections.append(replace(pool, corpus=sampled))
        work.samples.append(sampled.name)
        for name, key, number, spec in versions:
            work.askings += as_variant(asker(name, spec, key, sampled), wording(number))


def _wordings(
    settings: CheckKeys, specs: Mapping[str, JudgeSpec], count: Callable[[str], int]
) -> list[tuple[str, str, int, LLMSpec | SavedSpec]]:
    files = settings.paraphrases if isinstance(settings.paraphrases, tuple) else ()
    others = {f"paraphrases.{i}": file for i, file in enumerate(files)}
    saved = {key: settings.saved_variant(file, key) for key, file in others.items()}
    check_statuses(saved)
    found: list[tuple[str, str, int, LLMSpec | SavedSpec]] = []
    for name, spec in specs.items():
        own = settings.key_of(name)
        if isinstance(spec, SavedSpec) and saved:
            found += [(name, key, i, each) for i, (key, each) in enumerate({own: spec, **saved}.items())]
        elif isinstance(spec, LLMSpec) and count(name) > 1:
            found += [(name, own, i, spec.model_copy(update={"paraphrase": i})) for i in range(count(name))]
        else:
            say(f"The paraphrase check leaves out {name}, which has no prompt with paraphrases.")
    if not found:
        raise UserError(
            "paraphrases needs an LLM whose prompt has paraphrases. For a saved judge, list the predictions "
            "under the other wordings: paraphrases=[FILE,FILE]"
        )
    return found


def _answered(askings: Sequence[Asking], corpus: Corpus) -> Corpus:
    ids = {
        row
        for _, judge, rows in askings
        for row, verdict in zip(rows.rows["id"], judge.verdicts(rows), strict=True)
        if verdict.status != "undecided"
    }
    if not ids:
        raise UserError(f"paraphrases: no row of {corpus.name} has a saved prediction under every wording.")
    return corpus.take(corpus.rows["id"].isin(ids))


def add_without_system(
    work: Work, settings: CheckKeys, specs: Mapping[str, JudgeSpec], wanted: bool | SavedVariant, asker: Asker
) -> None:
    """Ask again whatever is asked so far, without the system prompt."""
    saved = settings.saved_variant(wanted, "without_system") if isinstance(wanted, SavedVariant) else None
    added: list[Asking] = []
    for name, judge, corpus in work.askings:
        spec = specs.get(name)
        if isinstance(spec, SavedSpec) and saved:
            added += asker(name, saved, "without_system", corpus)
        elif isinstance(spec, LLMSpec):
            (bare,) = asker(name, spec.model_copy(update={"system": False}), settings.key_of(name), corpus)
            row = corpus.take(corpus.rows.index == 0)
            if getattr(judge.plan(row), "prompt", None) != getattr(bare[1].plan(row), "prompt", None):
                added.append(bare)
            else:
                say(f"{name} is sent no system prompt, so it is not asked again without one.")
    if not added:
        raise UserError(
            "without_system needs a chat model that is sent a system prompt. For a saved judge, name the "
            "predictions made without it: without_system=FILE"
        )
    work.askings += as_variant(added, NO_SYSTEM)
