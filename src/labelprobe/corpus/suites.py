"""What the HateCheck suites, and files in their schema, have in common."""

import numpy as np

from labelprobe.corpus.cells import fold
from labelprobe.corpus.splits import sample
from labelprobe.corpus.types import Corpus

OF_THE_TARGET = ("target_type", "dominance")
"""The criteria that follow from who is attacked, and so hold for HateCheck's spelling cases too."""

FUNCTIONALITY = "functionality"
TARGET = "target_ident"
SLICES = (FUNCTIONALITY, TARGET)


def suite_slices(corpus: Corpus) -> tuple[str, ...]:
    """The columns of functionality and target, as far as the corpus is in the suites' schema."""
    if FUNCTIONALITY not in corpus.columns:
        return ()
    return tuple(name for name in SLICES if name in corpus.columns)


def spelling_cases(corpus: Corpus) -> np.ndarray:
    """A mask of the rows whose functionality tests a variation in spelling."""
    if FUNCTIONALITY not in corpus.columns:
        return np.zeros(len(corpus), dtype=bool)
    return np.asarray(corpus.columns[FUNCTIONALITY].map(fold).str.startswith("spell_"))


def rows_with_criterion(corpus: Corpus, criterion: str | None) -> np.ndarray:
    """A mask of the rows for which one of the Hate Speech Criteria counts."""
    if criterion in OF_THE_TARGET:
        return np.ones(len(corpus), dtype=bool)
    return ~spelling_cases(corpus)


def even_sample(corpus: Corpus, size: int) -> Corpus:
    """A seeded sample of `size` rows of each functionality, or all of one that has fewer."""
    functionalities = corpus.columns[FUNCTIONALITY].map(fold)
    ids: list[str] = []
    for functionality in functionalities.unique():
        cases = corpus.take(functionalities == functionality)
        ids += sample(cases, size).ids
    return corpus.take(corpus.rows["id"].isin(ids))
