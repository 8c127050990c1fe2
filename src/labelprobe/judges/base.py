"""What every kind of judge can do."""

from abc import ABC, abstractmethod
from typing import Any

from labelprobe.corpus.types import Corpus
from labelprobe.metrics.verdicts import Verdict
from labelprobe.models.llm.base import Plan


class Judge(ABC):
    """Making a judge checks its settings and is cheap. Weights load when the first verdict is asked for."""

    classes: tuple[str, ...]
    task: str | None = None
    variant: str | None = None
    arm: str | None = None
    """The name that it shares with the judges that differ from it only in their training seed."""
    served: bool = False
    """It calls a server, whose replies are stored."""
    trained_keys: frozenset[str] = frozenset()
    """The keys of the texts that it was trained on, where those are known."""
    trained_sources: frozenset[str] = frozenset()
    """The sources of the corpora that it was trained on."""

    @abstractmethod
    def verdicts(self, corpus: Corpus) -> list[Verdict]:
        """One verdict per row, in order. Under several processes, all call this and all get every verdict."""

    @abstractmethod
    def fingerprint(self) -> str:
        """A hash of what decides the verdicts and is not in the config: weights, prompt files, saved rows."""

    def plan(self, corpus: Corpus) -> Plan | None:
        """What `verdicts` would ask of an LLM, for a dry run; None for a judge that asks none."""
        return None

    def describe(self) -> dict[str, Any]:
        """For the run's record, after judging: the model, its revision, the hardware, tokens used."""
        return {}

    def release(self) -> None:  # noqa: B027
        """Free the weights; they load again if needed."""
