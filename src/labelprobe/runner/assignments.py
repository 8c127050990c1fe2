"""What a run is to ask: which judge, under which name, about which rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from labelprobe.corpus.types import Corpus
from labelprobe.judges.base import Judge
from labelprobe.metrics.variants import Variant
from labelprobe.models.llm.base import Plan
from labelprobe.terminal import show


@dataclass(frozen=True)
class Assignment:
    """A judge and the rows to ask it about. Several may share a name, if their variants or corpora differ."""

    name: str
    judge: Judge
    corpus: Corpus
    variant: Variant | None = None

    def title(self, task: str | None = None) -> str:
        return " / ".join(filter(None, (self.name, task, self.variant)))


def assign(judges: Mapping[str, Judge], corpora: Sequence[Corpus]) -> list[Assignment]:
    """Every judge on every corpus."""
    return [Assignment(name, judge, corpus) for name, judge in judges.items() for corpus in corpora]


def fingerprints(assignments: Iterable[Assignment]) -> dict[str, str]:
    """The judges' part of a run's `data`, by which a resumed run sees that one has changed."""
    distinct = {(assignment.name, assignment.variant): assignment for assignment in assignments}
    return {
        f"judge {assignment.title(task)}": fingerprint
        for assignment in distinct.values()
        for task, fingerprint in assignment.judge.fingerprints().items()
    }


def print_plans(assignments: Iterable[Assignment]) -> None:
    """For a dry run."""
    for assignment in assignments:
        for task, plan in assignment.judge.plans(assignment.corpus).items():
            print_plan(assignment.title(task), assignment.corpus, plan)


def print_plan(name: str, corpus: Corpus, plan: Plan | None) -> None:
    """Say what asking one judge about one corpus would cost."""
    if plan is None:
        show(f"{name} on {corpus.name}: {len(corpus):,} rows, no LLM calls.")
        return
    tokens = f"about {plan.tokens:,}" if plan.estimated else f"{plan.tokens:,}"
    line = (
        f"{name} on {corpus.name}: {plan.calls:,} calls, of which {plan.stored:,} are stored; "
        f"{tokens} prompt tokens to send."
    )
    if plan.truncated or plan.too_long:
        line += f" {plan.truncated:,} texts would be cut short and {plan.too_long:,} can't fit."
    show(line)
    show(f"First prompt:\n{plan.prompt}\n")
