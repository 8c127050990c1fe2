"""Loading the novel set of a contamination control."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from labelprobe.config.schema import Schema, validate
from labelprobe.corpus.catalog import catalog
from labelprobe.corpus.readers import read_table
from labelprobe.corpus.readers.objects import given_tables
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.runner.rows import open_corpus
from labelprobe.terminal import say

NOVEL = "hatecheck-novel"


class ControlKeys(Schema):
    """The key that adds a contamination control to a command."""

    control: CorpusSpec | None = Field(
        None,
        description=f"A novel set to score as well, as a control for contamination: {NOVEL}, or your own.",
    )


def in_suite_schema(spec: CorpusSpec, key: str) -> CorpusSpec:
    """Fill in the keys for a file that has the suites' columns, so that the user need not name them."""
    if spec.text or not (spec.data or len(spec.files) == 1):
        return spec
    suite = validate(CorpusSpec, {"name": "extended-hatecheck", **catalog()["extended-hatecheck"].spec})
    try:
        if spec.data:
            _, table = given_tables(spec.data, key)[0]
            table.column(str(suite.text), f"{key}.text")
        else:
            table = read_table(spec.files[0][1], {str(suite.text): f"{key}.text"}, spec, key)
    except UserError:
        return spec  # Loading it as an ordinary corpus says what is wrong, if anything is.
    keys = {part: getattr(suite, part) for part in ("text", "id", "group") if not getattr(spec, part)}
    labels = {name: rule for name, rule in suite.labels.items() if rule and str(rule.column) in table}
    present = {part: column for part, column in keys.items() if column in table}
    return spec.model_copy(update={**present, "labels": labels | spec.labels})


def open_control(spec: CorpusSpec, benchmarks: Sequence[Corpus]) -> Corpus:
    """Load the novel set, less any text that a benchmark has too."""
    name = spec.title
    if any(name == corpus.name for corpus in benchmarks):
        name += " (control)"
    control = open_corpus(in_suite_schema(spec, "control"), name, "control")
    benchmark_keys = {key for corpus in benchmarks for key in corpus.rows["key"]}
    known = control.rows["key"].isin(benchmark_keys)
    names = listing(corpus.name for corpus in benchmarks)
    if known.all():
        raise UserError(f"control: every text of {control.name} is in {names}. Name a set of new texts.")
    if known.any():
        say(f"  {known.sum():,} texts are in {names} too, so they are left out.")
        dropped = {**control.dropped, "also in the benchmark": int(known.sum())}
        control = replace(control.take(~known), dropped=dropped)
    return control


def check_shared_labels(control: Corpus, benchmarks: Sequence[Corpus]) -> None:
    """Refuse a control that has no label set of the same name as a benchmark's."""
    names = list(dict.fromkeys(name for corpus in benchmarks for name in corpus.labels))
    if set(names).isdisjoint(control.labels):
        raise UserError(
            f"control: {control.name} needs a label set of the same name as the benchmark's "
            f"({listing(names)}), and has {listing(control.labels)}. Try control.labels.NAME.column=COLUMN"
        )
