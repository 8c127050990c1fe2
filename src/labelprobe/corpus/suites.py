"""What the HateCheck suites, and files in their schema, have in common."""

import numpy as np

from labelprobe.corpus.cells import fold
from labelprobe.corpus.splits import sample
from labelprobe.corpus.types import Corpus

OF_THE_TARGET = ("target_type", "dominance")
"""The criteria that follow from who is attacked, and so hold for HateCheck's spelling cases too."""

FUNCTIONALITY, TARGET = SLICES = ("functionality", "target_ident")


def suite_slices(corpus: Corpus) -> tuple[str, ...]:
    """Functionality and target, as far as the corpus is in the suites' schema."""
    return tuple(name for name in SLICES if name in corpus.columns) if FUNCTIONALITY in corpus.columns else ()


def spelling_cases(corpus: Corpus) -> np.ndarray:
    if FUNCTIONALITY not in corpus.columns:
        return np.zeros(len(corpus), dtype=bool)
    return np.asarray(corpus.columns[FUNCTIONALITY].map(fold).str.startswith("spell_"))


def rows_with_criterion(corpus: Corpus, criterion: str | None) -> np.ndarray:
    """The rows for which one of the Hate Speech Criteria counts."""
    return np.ones(len(corpus), dtype=bool) if criterion in OF_THE_TARGET else ~spelling_cases(corpus)


def even_sample(corpus: Corpus, size: int) -> Corpus:
    """A seeded sample of `size` rows of each functionality, or all of one that has fewer."""
    kinds = corpus.columns[FUNCTIONALITY].map(fold)
    ids = [row for kind in kinds.unique() for row in sample(corpus.take(kinds == kind), size).rows["id"]]
    return corpus.take(corpus.rows["id"].isin(ids))
