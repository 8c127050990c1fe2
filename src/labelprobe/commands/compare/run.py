"""`compare`: label set against label set."""

from labelprobe.commands.compare.config import Config
from labelprobe.commands.compare.page import present
from labelprobe.errors import UserError, listing
from labelprobe.runner.rows import (
    check_names,
    choose,
    hashes,
    open_corpus,
    store_rows,
)
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.store.run import Run


def run(settings: Config) -> Run:
    corpus = open_corpus(settings.corpus)
    check_names([corpus], settings.by, settings.labels)
    # A corpus with one main label set has only its single annotators to compare.
    patterns = settings.labels or (None if len(corpus.label_sets()) > 1 else ["*"])
    selection = choose(corpus, settings.rows or "all", settings.limit, settings.by, patterns)
    if len(selection.corpus.labels) < 2:
        raise UserError(
            f"compare needs two label sets, and has {listing(selection.corpus.labels)} of "
            f"{corpus.file or corpus.name} (columns: {listing(corpus.columns)}). Add one with "
            "corpus.labels.NAME.column=COLUMN or corpus.labels.NAME=FILE"
        )
    with open_run(RunRequest("compare", settings, hashes([corpus], settings.by))) as writer:
        store_rows(writer, [selection])
        return finish(writer, present)
