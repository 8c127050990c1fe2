"""The types in the commands' signatures."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, TypeAlias

from pandas import DataFrame

from labelprobe.judges.public import Judge


class HasPredictProba(Protocol):
    """A `Judge`, or a scikit-learn model that takes texts."""

    def predict_proba(self, texts: Any, /) -> Any: ...


class DatasetLike(Protocol):
    """A `datasets.Dataset`. A `DatasetDict` is a mapping."""

    @property
    def column_names(self) -> Any: ...


StrPath: TypeAlias = str | PathLike[str]
"""A path, a Hub id or a shipped name. A `Run` is its folder's path."""
Keys: TypeAlias = Mapping[str, Any]
CorpusLike: TypeAlias = StrPath | Keys | DataFrame | DatasetLike
Texts: TypeAlias = Sequence[str]
JudgeLike: TypeAlias = StrPath | Keys | HasPredictProba | type[Judge] | Callable[[list[str]], Any]
