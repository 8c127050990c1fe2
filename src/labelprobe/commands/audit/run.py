"""`audit`: what is in a corpus, and what is wrong with it."""

from typing import Any

from labelprobe.commands.audit.config import Config
from labelprobe.commands.audit.page import present
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.judges.base import Judge
from labelprobe.judges.baselines.folds import CrossValidatedJudge
from labelprobe.judges.spec import RunSpec
from labelprobe.runner.asking import (
    ask_judges,
    check_classes,
    fingerprints,
    print_plans,
)
from labelprobe.runner.rows import (
    check_names,
    choose,
    hashes,
    store_rows,
)
from labelprobe.runner.running import finish, open_run
from labelprobe.store.run import Run


def audit(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Count a corpus's rows, duplicates and conflicts, and look for labels that can't be trusted.

    With a judge, also rank the labels most likely to be wrong. `judge=svm` cross-validates the baseline.
    """
    settings = load_config(Config, config, keys)
    corpora = settings.load()
    check_names(corpora, (), settings.labels)
    selections = [
        choose(corpus, settings.rows or "all", settings.limit, labels=settings.labels) for corpus in corpora
    ]
    chosen = [selection.corpus for selection in selections]
    judges = _judges(settings, chosen)
    if settings.dry_run:
        print_plans(judges, chosen)
        return Run(settings.folder("audit"))
    with open_run(
        "audit", settings, hashes(corpora, settings.columns) | fingerprints(judges), inputs=settings.inputs
    ) as writer:
        store_rows(writer, selections)
        if judges:
            ask_judges(writer, judges, chosen)
        return finish(writer, present)


def _judges(settings: Config, corpora: list[Corpus]) -> dict[str, Judge]:
    if not settings.specs:
        return {}
    for corpus in corpora:
        corpus.label_set()
    if isinstance(settings.judge, RunSpec) and settings.judge.run == "svm":
        if len(corpora) > 1:
            raise UserError("judge=svm cross-validates one corpus. Give corpus= in place of corpora=")
        label_sets = corpora[0].labels.values()
        return {
            "svm" if len(label_sets) == 1 else f"svm-{labels.name}": CrossValidatedJudge(labels)
            for labels in label_sets
        }
    judges = settings.build()
    for name, judge in judges.items():
        for corpus in corpora:
            check_classes(name, judge.classes, corpus)
    return judges
