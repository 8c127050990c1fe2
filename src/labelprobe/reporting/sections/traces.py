"""What a legal chain answered at each step, row by row."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from labelprobe.metrics.results import Judged, Results
from labelprobe.reporting.page import Block, Prose, Section, Table

MOST_ROWS = 200
MOST_CHARACTERS = 600
NO_ADVICE = (
    "This measures models. It is no legal advice, and no verdict here says that a post is lawful or not."
)


def other_law_warning(labels: str, theirs: str, ours: str) -> Prose:
    return Prose(
        f"Measured against another law's labels: {labels} follow {theirs}, and the pack is "
        f"{ours}. Where the two laws differ, a right answer counts as wrong.",
        "warning",
    )


def chain_section(results: Results) -> Section:
    """For the report of any command whose judges may include chains. Without one, it is empty."""
    blocks: list[Block] = []
    for judged in results.judged:
        about = results.judges[judged.judge]
        if "approach" in about:
            if law := (about.get("other_laws") or {}).get(judged.corpus.name):
                blocks.append(
                    other_law_warning(f"the catalog's labels of {judged.corpus.name}", law, about["law"])
                )
            blocks.append(trace_table(f"Trace of {judged.title} on {judged.corpus.name}", judged))
    return Section("Legal chains", [Prose(NO_ADVICE), *blocks] if blocks else [])


def trace_table(title: str, judged: Judged) -> Table:
    corpus, verdicts = judged.corpus, judged.verdicts.head(MOST_ROWS)
    traces = [each if isinstance(each, list) else [] for each in judged.detail("trace").head(MOST_ROWS)]
    steps = [step["step"] for step in max(traces, key=len)]
    outcomes = verdicts["label"].astype("str").fillna(verdicts["status"].astype("str")).fillna("left out")
    rows = [
        [row.id, row.text, outcome, *(map(_step, trace) if trace else [""] * len(steps))]
        for row, outcome, trace in zip(corpus.rows.itertuples(), outcomes, traces, strict=False)
    ]
    shown = f"The first {MOST_ROWS} of {len(corpus):,} rows. " * (len(corpus) > MOST_ROWS)
    note = f"{shown}A figure in brackets is the answer's probability. verdicts.jsonl has every trace in full."
    return Table(title, ["id", "text", "verdict", *steps], rows, note, sensitive=True)


def _step(step: Mapping[str, Any]) -> str:
    return " ".join(_parts(step))


def _parts(step: Mapping[str, Any]) -> Iterator[str]:
    yield str(step["answer"] or "none") if "answer" in step else step["status"].replace("_", " ")
    if "confidence" in step:
        yield f"({step['confidence']:.2f})"
    groups: Sequence[str] = step.get("groups", ())
    if groups:
        yield f"[listed: {', '.join(groups)}]"
    if said := step.get("analysis") or ("answer" not in step and step.get("reply")):
        yield f"– {said[:MOST_CHARACTERS]}{' […]' * (len(said) > MOST_CHARACTERS)}"
