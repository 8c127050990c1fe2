"""`evaluate`: judges against label sets, on any corpora."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from labelprobe.analysis.checks import Checked
from labelprobe.analysis.records import Records
from labelprobe.analysis.results import Results
from labelprobe.analysis.scores import class_scores
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.config.schema import Many
from labelprobe.corpus.types import Corpus
from labelprobe.errors import listing
from labelprobe.judges.base import Judge
from labelprobe.judges.llm import LLMJudge
from labelprobe.judges.llm_spec import LLMSpec
from labelprobe.judges.saved import SavedJudge
from labelprobe.judges.spec import SavedSpec
from labelprobe.reporting.page import Page, Prose, Section
from labelprobe.reporting.pages.about import about_section
from labelprobe.reporting.pages.checks import check_sections
from labelprobe.reporting.pages.scores import prediction_sheet
from labelprobe.reporting.pages.traces import chain_section
from labelprobe.runs import Run
from labelprobe.workflows.checks import (
    CheckKeys,
    SwitchOrFile,
    Work,
    add_paraphrases,
    add_without_system,
    pool_of,
)
from labelprobe.workflows.control import check_shared_labels, open_control
from labelprobe.workflows.judging import (
    Asking,
    check_classes,
    default_rows,
)
from labelprobe.workflows.rows import CorporaKeys, Selection, check_names, choose, hashes
from labelprobe.workflows.running import RunConfig, finish, open_run
from labelprobe.workflows.scoring import ScoreKeys, load_metrics, scored, store_extra_metrics

EXAMPLE = "corpus=hatecheck judge=checkpoints/olid by=[functionality]"


class Config(RunConfig, ScoreKeys, CheckKeys, CorporaKeys):
    by: Many[str] | None = Field(  # type: ignore[assignment]
        None,
        description="Columns to slice the figures by; on a suite, by default functionality and target_ident.",
    )
    without_system: SwitchOrFile = Field(
        False,
        description="true asks each LLM again without its system prompt, and compares refusals and scores. "
        "For a saved judge, name the file of those predictions.",
    )
    count_as_negative: Many[Literal["refused", "blocked", "unparsed", "undecided", "too_long"]] = Field(
        (),
        description="Statuses that are scored as negative, as some papers do; by default they are left out.",
    )


def evaluate(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Score judges under every label set of one or more corpora; where there are no labels, only predict."""
    settings = load_config(Config, config, keys)
    corpora = settings.load()
    check_names(corpora, settings.by or (), settings.labels)
    control = open_control(settings.control, corpora) if settings.control else None
    work = _plan(settings, settings.build(), corpora, control)
    if settings.dry_run:
        work.print_plans()
        return Run(settings.folder("evaluate"))
    metrics = load_metrics(settings.metrics)
    data = hashes([*corpora, control] if control else corpora, [*work.slices, *settings.columns])
    with open_run("evaluate", settings, data | work.fingerprints(), inputs=settings.inputs) as writer:
        work.do(writer)
        store_extra_metrics(writer, metrics, settings.count_as_negative)
        return finish(writer, present)


def _plan(settings: Config, judges: dict[str, Judge], corpora: list[Corpus], control: Corpus | None) -> Work:
    def select(corpus: Corpus, rows: str | None) -> Selection:
        rows = rows or default_rows(judges.values(), corpus)
        by = settings.slices_of(corpus, settings.by, corpus.suite)
        return choose(corpus, rows, settings.limit, by, settings.labels)

    def asker(name: str, spec: LLMSpec | SavedSpec, key: str, corpus: Corpus) -> list[Asking]:
        judge = SavedJudge(spec, key) if isinstance(spec, SavedSpec) else LLMJudge(spec, settings.cache)
        check_classes(name, judge.classes, corpus)
        return [(name, judge, corpus)]

    def wordings(name: str) -> int:
        judge = judges[name]
        return len(judge.prompt.questions) if isinstance(judge, LLMJudge) else 1

    work, specs = Work([select(corpus, settings.rows) for corpus in corpora], []), settings.named_specs()
    pools = [pool_of(corpus, chosen) for corpus, chosen in zip(corpora, work.selections, strict=True)]
    if control:
        novel = select(control, "all")
        check_shared_labels(novel.corpus, [chosen.corpus for chosen in work.selections])
        work.selections.append(novel)
        work.control = control.name
    work.askings = [
        (name, judge, chosen.corpus) for name, judge in judges.items() for chosen in work.selections
    ]
    for name, judge, corpus in work.askings:
        check_classes(name, judge.classes, corpus)
    if settings.without_system:
        add_without_system(work, settings, specs, settings.without_system, asker)
    if settings.paraphrases:
        add_paraphrases(work, settings, specs, pools, wordings, asker)
    work.check_ids([*corpora, control] if control else corpora)
    return work


def present(results: Results, records: Records) -> Page:
    statuses = results.run.config.get("count_as_negative", ())
    checked = Checked.of(
        replace(results, judged=[each.counting_as_negative(statuses) for each in results.judged])
    )
    first, *others = scored(checked.main, records)
    if statuses:
        first = Section(
            first.title,
            [
                Prose(f"Rows with the status {listing(statuses)} are scored as negative.", "warning"),
                *first.blocks,
            ],
        )
    title = f"{listing(results.judges, 3)} on {listing(checked.main.corpora, 4)}"
    sections = [first, *check_sections(checked, records, class_scores), *others]
    sections += [chain_section(checked.main), about_section(results)]
    return Page(title, sections, {"predictions": prediction_sheet(results)})
