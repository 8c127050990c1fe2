"""`compare`: label set against label set."""

from collections.abc import Sequence

from labelprobe.commands.compare.config import Config
from labelprobe.commands.compare.page import present
from labelprobe.errors import UserError, listing
from labelprobe.runner.rows import check_names, choose, hashes, open_corpus, store_rows
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.store.run import Run


def run(settings: Config) -> Run:
    """Store a corpus's rows under two or more label sets, and report how far those agree."""
    corpus = open_corpus(settings.corpus)
    check_names([corpus], settings.by, settings.labels)
    patterns: Sequence[str] | None = settings.labels or None
    if patterns is None and len(corpus.label_sets()) <= 1:
        # A corpus with one main label set has only its single annotators to compare.
        patterns = ["*"]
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
