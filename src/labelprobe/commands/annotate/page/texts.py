"""The texts with what each judge said of them: the report's examples, and the sheet of labels."""

from collections.abc import Iterator

import pandas as pd

from labelprobe.commands.annotate.consensus import STAGES, confidences, outcomes
from labelprobe.commands.annotate.metrics import Annotation
from labelprobe.corpus.splits import sample
from labelprobe.metrics.results import Judged
from labelprobe.reporting.page import Block, Texts
from labelprobe.reporting.sections.scores import EXAMPLES


def _opinions(judged: Judged) -> pd.DataFrame:
    """Per row, the judge's class or why it gave none, with its confidence and rationale."""
    answer = judged.verdicts["label"].astype("str").fillna(outcomes(judged))
    return pd.DataFrame(
        {"answer": answer, "confidence": confidences(judged), "rationale": judged.detail("rationale")}
    )


def example_blocks(annotation: Annotation) -> Iterator[Block]:
    """A few texts of each class that was kept, and of each reason for setting a row aside."""
    corpus = annotation.corpus
    consensus = annotation.consensus
    opinions = {judged.title: _opinions(judged).set_index(corpus.rows["id"]) for judged in annotation.judges}

    def caption(row: str) -> str:
        parts = [f"id {row}"]
        for judge, frame in opinions.items():
            answer, confidence, rationale = frame.loc[row]
            opinion = f"{judge}: {answer}"
            if pd.notna(confidence):
                opinion += f" ({confidence:.2f})"
            if pd.notna(rationale):
                opinion += f", “{rationale}”"
            parts.append(opinion)
        return "; ".join(parts)

    kinds = {f"Kept as {name}": consensus.labels.values == name for name in consensus.labels.classes}
    for stage_reasons in STAGES.values():
        kinds |= {f"Set aside: {reason}": consensus.reasons == reason for reason in stage_reasons}
    for title, mask in kinds.items():
        if mask.any():
            shown = sample(corpus.take(mask), EXAMPLES).rows
            yield Texts(title, [(row.text, caption(row.id)) for row in shown.itertuples()])


def label_sheet(annotation: Annotation) -> pd.DataFrame:
    """Each row with its old and new labels, and what every judge said of it."""
    corpus = annotation.corpus
    consensus = annotation.consensus
    sheet = corpus.rows[["id", "text"]].assign(label=consensus.labels.values, reason=consensus.reasons)
    old = [labels.values.rename(f"labels.{name}") for name, labels in corpus.labels.items()]
    opinions = [_opinions(judged).add_prefix(f"{judged.title}.") for judged in annotation.judges]
    return pd.concat([sheet, *old, *opinions], axis=1)
