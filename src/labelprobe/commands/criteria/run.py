"""`criteria`: ask how hateful texts are hateful, by the six Hate Speech Criteria."""

from typing import Any

from labelprobe.commands.criteria.config import Config
from labelprobe.commands.criteria.interview import Interview
from labelprobe.commands.criteria.page import (
    present,
)
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.prompts.criteria import OF_THE_TARGET, load_questionnaire
from labelprobe.runner.checks import Work, add_paraphrases, pool_of
from labelprobe.runner.control import in_suite_schema, open_control
from labelprobe.runner.rows import (
    Selection,
    check_names,
    choose,
    hashes,
)
from labelprobe.runner.running import finish, note, open_run
from labelprobe.store.run import Run


def criteria(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Ask for the six Hate Speech Criteria of the hateful rows, with or without their definitions."""
    settings = load_config(Config, config, keys)
    interview = Interview(settings, load_questionnaire(settings.questionnaire))
    interview.check(settings.named_specs())
    corpora = _load(settings)
    check_names(corpora, settings.by or ())
    control = open_control(settings.control, corpora) if settings.control else None
    work = _plan(settings, interview, corpora, control)
    if settings.dry_run:
        work.print_plans()
        return Run(settings.folder("criteria"))
    data = hashes([each.corpus for each in work.selections], [*work.slices, *settings.columns])
    inputs = [*settings.inputs, *filter(None, [settings.questionnaire])]
    with open_run("criteria", settings, data | work.fingerprints(), inputs=inputs) as writer:
        note(writer, criteria=interview.describe())
        work.do(writer, {"classes_by_task": {name: each.labels for name, each in interview.asked.items()}})
        return finish(writer, present)


def _plan(settings: Config, interview: Interview, whole: list[Corpus], control: Corpus | None) -> Work:
    def select(corpus: Corpus, rows: str) -> Selection:
        return choose(corpus, rows, settings.limit, settings.slices_of(corpus, settings.by, True), ["*"])

    corpora, specs = [interview.hateful_rows(each, settings.labels) for each in whole], settings.named_specs()
    work = Work([select(corpus, settings.rows or "all") for corpus in corpora], [])
    pools = [pool_of(corpus, each) for corpus, each in zip(corpora, work.selections, strict=True)]
    with_gold = {name for corpus in corpora for name in corpus.labels if name in interview.asked}
    columns = f"in a column named {listing(interview.asked)}"
    if control:
        novel = interview.hateful_rows(
            control, settings.labels if settings.labels in control.labels else None
        )
        if with_gold.isdisjoint(novel.labels):
            raise UserError(f"control: it and the benchmark need gold for the same criterion, {columns}.")
        work.selections.append(select(novel, "all"))
        work.control = novel.name
    for name, spec in specs.items():
        for chosen in work.selections:
            work.askings += interview.both(name, spec, chosen.corpus)
    if settings.paraphrases:
        if not with_gold:
            raise UserError(f"paraphrases compares scores, which need gold {columns}.")
        wordings = interview.questionnaire.wordings
        add_paraphrases(work, settings, specs, pools, lambda _: wordings, interview.plain)
    if not work.askings:
        raise UserError(f"The rows are all spelling cases, which count only for {listing(OF_THE_TARGET)}.")
    work.check_ids([*whole, control] if control else whole)
    return work


def _load(settings: Config) -> list[Corpus]:
    named = {name: in_suite_schema(spec, f"corpora.{name}") for name, spec in settings.corpora.items()}
    one = settings.corpus and in_suite_schema(settings.corpus, "corpus")
    return settings.model_copy(update={"corpus": one, "corpora": named}).load()
