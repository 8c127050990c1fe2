"""`evaluate`: judges against label sets, on any corpora."""

from typing import Any

from labelprobe.commands.evaluate.config import Config
from labelprobe.commands.evaluate.page import present
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.corpus.types import Corpus
from labelprobe.judges.base import Judge
from labelprobe.judges.llm.judge import LLMJudge
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.judges.saved import SavedJudge
from labelprobe.judges.spec import SavedSpec
from labelprobe.runner.asking import (
    Asking,
    check_classes,
    default_rows,
)
from labelprobe.runner.checks import (
    Work,
    add_paraphrases,
    add_without_system,
    pool_of,
)
from labelprobe.runner.control import check_shared_labels, open_control
from labelprobe.runner.rows import Selection, check_names, choose, hashes
from labelprobe.runner.running import finish, open_run
from labelprobe.runner.scoring import load_metrics, store_extra_metrics
from labelprobe.store.run import Run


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
