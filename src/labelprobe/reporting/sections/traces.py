"""What a legal chain answered at each step, row by row."""

from collections.abc import Mapping
from typing import Any

from labelprobe.metrics.results import Judged, Results
from labelprobe.reporting.page import Block, Prose, Section, Table

MAX_TRACED_ROWS = 200
MAX_QUOTED_CHARACTERS = 600
NO_ADVICE = (
    "This measures models. It is no legal advice, and no verdict here says that a post is lawful or not."
)


def other_law_warning(labels: str, theirs: str, ours: str) -> Prose:
    """A warning that the labels follow one law, `theirs`, and the judge's pack another, `ours`."""
    return Prose(
        f"Measured against another law's labels: {labels} follow {theirs}, and the pack is "
        f"{ours}. Where the two laws differ, a right answer counts as wrong.",
        "warning",
    )


def chain_section(results: Results) -> Section:
    """The traces of the judges that are legal chains, for any command's report. Without one, it is empty."""
    blocks: list[Block] = []
    for judged in results.judged:
        judge_info = results.judges[judged.judge]
        if "approach" not in judge_info:
            continue
        corpus = judged.corpus.name
        other_laws = judge_info.get("other_laws") or {}
        if law := other_laws.get(corpus):
            blocks.append(other_law_warning(f"the catalog's labels of {corpus}", law, judge_info["law"]))
        blocks.append(trace_table(f"Trace of {judged.title} on {corpus}", judged))
    if blocks:
        blocks.insert(0, Prose(NO_ADVICE))
    return Section("Legal chains", blocks)


def trace_table(title: str, judged: Judged) -> Table:
    """The first rows of the corpus, each with the chain's verdict and its answer at every step."""
    corpus = judged.corpus
    verdicts = judged.verdicts.head(MAX_TRACED_ROWS)
    stored_traces = judged.detail("trace").head(MAX_TRACED_ROWS)
    traces = [trace if isinstance(trace, list) else [] for trace in stored_traces]
    steps = [step["step"] for step in max(traces, key=len)]
    outcomes = verdicts["label"].astype("str").fillna(verdicts["status"].astype("str")).fillna("left out")
    rows = []
    for row, outcome, trace in zip(corpus.rows.itertuples(), outcomes, traces, strict=False):
        answers = [_step_text(step) for step in trace] if trace else [""] * len(steps)
        rows.append([row.id, row.text, outcome, *answers])
    note = "A figure in brackets is the answer's probability. verdicts.jsonl has every trace in full."
    if len(corpus) > MAX_TRACED_ROWS:
        note = f"The first {MAX_TRACED_ROWS} of {len(corpus):,} rows. {note}"
    return Table(title, ["id", "text", "verdict", *steps], rows, note, sensitive=True)


def _step_text(step: Mapping[str, Any]) -> str:
    """A step's answer or status, with its probability, the groups it listed and the model's own words."""
    answered = "answer" in step
    parts = [str(step["answer"] or "none") if answered else step["status"].replace("_", " ")]
    if "confidence" in step:
        parts.append(f"({step['confidence']:.2f})")
    if step.get("groups"):
        parts.append(f"[listed: {', '.join(step['groups'])}]")
    quoted = step.get("analysis")
    if not quoted and not answered:
        quoted = step.get("reply")
    if quoted:
        parts.append(f"– {quoted[:MAX_QUOTED_CHARACTERS]}")
        if len(quoted) > MAX_QUOTED_CHARACTERS:
            parts.append("[…]")
    return " ".join(parts)
