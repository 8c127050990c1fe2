"""Find out which definition of hateful a corpus, a classifier or an LLM follows.

Each command is a function here. It takes a YAML file or a mapping, then any keys as keyword arguments.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from labelprobe.errors import UserError

if TYPE_CHECKING:
    from labelprobe.commands.annotate.run import annotate
    from labelprobe.commands.audit.run import audit
    from labelprobe.commands.compare.run import compare
    from labelprobe.commands.corpora.run import corpora
    from labelprobe.commands.criteria.run import criteria
    from labelprobe.commands.cues.run import cues
    from labelprobe.commands.definitions.run import definitions
    from labelprobe.commands.evaluate.run import evaluate
    from labelprobe.commands.explain.run import explain
    from labelprobe.commands.legal.run import legal
    from labelprobe.commands.report.run import report
    from labelprobe.commands.reshape.run import reshape
    from labelprobe.commands.review.run import review
    from labelprobe.commands.shift.run import shift
    from labelprobe.commands.train.run import train
    from labelprobe.store.run import Run

__all__ = [
    "Run",
    "UserError",
    "annotate",
    "audit",
    "compare",
    "corpora",
    "criteria",
    "cues",
    "definitions",
    "evaluate",
    "explain",
    "legal",
    "report",
    "reshape",
    "review",
    "shift",
    "train",
]


def __getattr__(name: str) -> Any:
    """Import a command only when it is used."""
    if name not in __all__:
        raise AttributeError(f"module 'labelprobe' has no attribute '{name}'")
    return getattr(
        import_module("labelprobe.store.run" if name == "Run" else f"labelprobe.commands.{name}.run"), name
    )


def __dir__() -> list[str]:
    return __all__
