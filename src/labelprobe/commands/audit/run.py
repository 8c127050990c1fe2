"""`audit`: what is in a corpus, and what is wrong with it."""

from labelprobe.commands.audit.config import Config
from labelprobe.commands.audit.page import present
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.judges.base import Judge
from labelprobe.judges.baselines.folds import CrossValidatedJudge
from labelprobe.judges.spec import is_bare_name
from labelprobe.runner.asking import ask
from labelprobe.runner.assignments import assign, fingerprints, print_plans
from labelprobe.runner.judge_keys import check_scorable
from labelprobe.runner.rows import check_names, choose, hashes, store_rows
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.store.run import Run


def run(settings: Config) -> Run:
    """Store the corpora's rows and any judges' verdicts on them, and report what is wrong with them."""
    corpora = settings.load()
    check_names(corpora, (), settings.labels)
    selections = [
        choose(corpus, settings.rows or "all", settings.limit, labels=settings.labels) for corpus in corpora
    ]
    chosen = [selection.corpus for selection in selections]
    assignments = assign(_judges(settings, chosen), chosen)
    if settings.dry_run:
        print_plans(assignments)
        return Run(settings.folder("audit"))
    data = hashes(corpora, settings.columns) | fingerprints(assignments)
    with open_run(RunRequest("audit", settings, data, settings.inputs)) as writer:
        store_rows(writer, selections)
        if assignments:
            ask(writer, assignments)
        return finish(writer, present)


def _judges(settings: Config, corpora: list[Corpus]) -> dict[str, Judge]:
    """The judges that look for wrong labels, by name. A bare `svm` is cross-validated on each label set."""
    if not settings.specs:
        return {}
    for corpus in corpora:
        corpus.label_set()  # Refuses a corpus without labels.
    if is_bare_name(settings.judge, "svm"):
        if len(corpora) > 1:
            raise UserError("judge=svm cross-validates one corpus. Give corpus= in place of corpora=")
        label_sets = list(corpora[0].labels.values())
        if len(label_sets) == 1:
            return {"svm": CrossValidatedJudge(label_sets[0])}
        return {f"svm-{labels.name}": CrossValidatedJudge(labels) for labels in label_sets}
    judges = settings.build_with_outputs(corpora[0])
    for name, judge in judges.items():
        for corpus in corpora:
            check_scorable(name, judge, corpus)
    return judges
