"""`evaluate`: judges against label sets, on any corpora."""

from labelprobe.commands.evaluate.config import Config
from labelprobe.commands.evaluate.page import present
from labelprobe.corpus.types import Corpus
from labelprobe.judges.base import Judge
from labelprobe.runner.assignments import assign, fingerprints, print_plans
from labelprobe.runner.checks import Work, add_paraphrases, add_without_system, pool_of
from labelprobe.runner.control import check_shared_labels, open_control
from labelprobe.runner.judge_keys import check_scorable, default_rows
from labelprobe.runner.rows import Selection, check_names, choose, hashes
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.runner.scoring import load_metrics, store_extra_metrics
from labelprobe.store.run import Run


def run(settings: Config) -> Run:
    """Ask every judge about every corpus, make the checks that were asked for, and report the scores."""
    corpora = settings.load()
    check_names(corpora, settings.by or (), settings.labels)
    control = open_control(settings.control, corpora) if settings.control else None
    work = _plan(settings, settings.build_with_outputs(corpora[0]), corpora, control)
    if settings.dry_run:
        print_plans(work.assignments)
        return Run(settings.folder("evaluate"))
    metrics = load_metrics(settings.metrics)
    all_corpora = [*corpora, control] if control else corpora
    data = hashes(all_corpora, [*work.slices, *settings.columns]) | fingerprints(work.assignments)
    with open_run(RunRequest("evaluate", settings, data, settings.inputs)) as writer:
        work.do(writer)
        store_extra_metrics(writer, metrics, settings.count_as_negative)
        return finish(writer, present)


def _plan(settings: Config, judges: dict[str, Judge], corpora: list[Corpus], control: Corpus | None) -> Work:
    """Choose the rows, and list what each judge is to be asked, the checks included."""

    def select(corpus: Corpus, rows: str | None) -> Selection:
        rows = rows or default_rows(judges.values(), corpus)
        by = settings.slices_of(corpus, settings.by, corpus.suite)
        return choose(corpus, rows, settings.limit, by, settings.labels)

    work = Work([select(corpus, settings.rows) for corpus in corpora])
    pools = [pool_of(corpus, chosen) for corpus, chosen in zip(corpora, work.selections, strict=True)]
    if control:
        novel = select(control, "all")
        check_shared_labels(novel.corpus, [chosen.corpus for chosen in work.selections])
        work.selections.append(novel)
        work.control = control.name
    work.assignments = assign(judges, [chosen.corpus for chosen in work.selections])
    if settings.without_system:
        add_without_system(work, judges, settings.without_system)
    if settings.paraphrases:
        add_paraphrases(work, settings, judges, pools)
    for assignment in work.assignments:
        check_scorable(assignment.name, assignment.judge, assignment.corpus)
    work.check_ids([*corpora, control] if control else corpora)
    return work
