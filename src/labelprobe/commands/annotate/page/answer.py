"""What `annotate` opens on: the rows kept, what changed, and whether people have checked it."""

from collections.abc import Iterator

from labelprobe.commands.annotate.metrics import Annotation
from labelprobe.commands.annotate.page.kept import rows_kept
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.reporting.page import Answer, Figure, Section, as_percent, is_defined


def annotate_answer(results: Results, records: Records, annotation: Annotation, kept: Section) -> Answer:
    records = annotation.view_of(records)
    sentences = [
        rows_kept(results, records, annotation),
        *_change(records, annotation),
        _check(records, annotation),
    ]
    funnel = next(block for block in kept.blocks if isinstance(block, Figure))
    return Answer(
        f"Which rows of {annotation.corpus.name} got a new label, and is it right?", sentences, funnel
    )


def _change(records: Records, annotation: Annotation) -> Iterator[str]:
    """The flips from the first old label set, or else the new one's class share."""
    new = annotation.consensus.labels
    for old in annotation.originals:
        if is_defined(rate := records.get("flip_rate", labels=old.name, against=new.name)):
            yield (
                f"The new label differs from {old.name} on {as_percent(rate)} of the {rate['n']:,} rows "
                "with both."
            )
            return
    if is_defined(share := records.get("label_share", labels=new.name, class_=new.classes[-1])):
        yield f"{as_percent(share)} of them are {new.classes[-1]}."


def _check(records: Records, annotation: Annotation) -> str:
    human = annotation.human
    accuracy = (
        records.get("accuracy", labels=human.name, against=annotation.consensus.labels.name)
        if human
        else None
    )
    if human is None or not is_defined(accuracy):
        return "No labels by people were given to check them, so this can't tell how often they are right."
    if human.is_sample:
        return (
            f"By {accuracy['n']:,} answers in {human.name}, an estimated {as_percent(accuracy)} of them "
            "are right."
        )
    return f"They agree with {human.name} on {as_percent(accuracy)} of the {accuracy['n']:,} rows with both."
