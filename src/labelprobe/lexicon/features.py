"""Lexicon features: for each text, the percentage of its words in each category."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.lexicon.entries import Origin, WordList
from labelprobe.lexicon.liwc22 import LiwcScores
from labelprobe.lexicon.matching import Matcher, dotless_words
from labelprobe.lexicon.tokens import (
    MARKS,
    WORD_RULES,
    Stream,
    common_spelling,
    mark_cues,
    tokenize,
    tokenize_as_first_release,
)

COUNTING = 1
"""Part of every fingerprint. Raising it parts every stored run from its lexicon."""
BATCH = 50_000
TEXT_CUES = ("wc", "dic", *MARKS)
"""The cues that come with any lexicon and have no words behind them. `tone` has none of its own either."""
NOT_LIWC = "These are not LIWC's scores: labelprobe counted the words itself, with {names}."
LIWC_OWN = "These are LIWC-22's own scores, read from {name}."

_VALENCES = (
    ("tone_pos", "tone_neg"),
    ("posemo", "negemo"),
    ("positive_emotion", "negative_emotion"),
    ("valence_positive", "valence_negative"),
)


class Match(NamedTuple):
    """A word or phrase of a text that a lexicon has, with its categories."""

    text: str
    """The word or phrase as the text has it, but cleaned and in lower case."""
    categories: tuple[str, ...]
    """As `features` names its columns."""


class Lexicon:
    """One or several lexicons as one set of cues.

    The first keeps its category names, and each later one's are `NAME:category`. LIWC-22's scores are
    always the first.
    """

    def __init__(
        self, lists: Sequence[WordList], scores: LiwcScores | None = None, word_rules: int = WORD_RULES
    ) -> None:
        self._matchers = [Matcher(words) for words in lists]
        self._scores = scores
        self.word_rules = word_rules
        self._is_turkish = dotless_words(entry for words in lists for entry in words.entries)

    @property
    def counts_words(self) -> bool:
        """Whether any cue is counted here, as against read from LIWC-22's scores."""
        return bool(self._matchers)

    @property
    def lists(self) -> list[WordList]:
        """The word lists, which are all that there is to a lexicon that can count any text."""
        self.need_words()
        return [WordList(matcher.origin, matcher.categories, matcher.entries) for matcher in self._matchers]

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of the cues, in the order of the features."""
        names: list[str] = []
        if self._scores:
            names += self._scores.columns
        if self._matchers:
            names += self._counted_columns()
        return tuple(dict.fromkeys(names))

    def features(self, texts: Iterable[str]) -> pd.DataFrame:
        """One row per text and one float column per cue. A text without words is divided by 1."""
        self.need_words()
        return self._count(texts)

    def features_of(self, corpus: Corpus, ids: Iterable[str]) -> pd.DataFrame:
        """The features of the corpus's rows that have these ids, in the corpus's order."""
        wanted = corpus.rows["id"].isin(ids).to_numpy()
        texts = corpus.rows["text"][wanted]
        if self._scores is None:
            return self._count(texts)
        liwc_scores = self._scores.of(corpus, wanted)
        if not self._matchers:
            return liwc_scores
        other_cues = self._count(texts).drop(columns=liwc_scores.columns, errors="ignore")
        return liwc_scores.join(other_cues)

    def matches_in(self, texts: Iterable[str]) -> list[list[Match]]:
        """The words and phrases of each text that are in some category, in order."""
        written = Stream.of(texts, self._tokenize).without_hyphens()
        tokens = [written.vocabulary[code] for code in written.codes.tolist()]
        stream = self._for_lookup(written)
        rows = stream.rows.tolist()
        spans: dict[tuple[int, int], tuple[str, ...]] = {}
        for matcher, names in zip(self._matchers, self._column_names, strict=True):
            hits = matcher.hits(stream)
            starts = np.flatnonzero((hits.entries >= 0) & ~hits.continues)
            for start, number in zip(starts.tolist(), hits.entries[starts].tolist(), strict=True):
                entry = matcher.entries[number]
                span = (start, start + len(entry.parts))
                columns = tuple(names[category] for category in entry.weights)
                spans[span] = spans.get(span, ()) + columns
        matches: list[list[Match]] = [[] for _ in range(stream.size)]
        for (start, stop), categories in sorted(spans.items()):
            if categories:
                matches[rows[start]].append(Match(" ".join(tokens[start:stop]), categories))
        return matches

    def counts_as_first_release(self, texts: Iterable[str]) -> bool:
        """Whether the first release found the same words in these texts, so that its fits still hold."""
        return not self.counts_words or all(
            list(map(common_spelling, self._tokenize(text))) == tokenize_as_first_release(text)
            for text in texts
        )

    def counts_like(self, other: "Lexicon") -> bool:
        """Whether the two give the same features for any text."""
        return self.word_rules == other.word_rules and self.fingerprint() == other.fingerprint()

    def fingerprint(self) -> str:
        """A digest of the entries and cues, which stays when a file is moved or saved another way."""
        lists = [
            sorted((entry.parts, entry.guards, sorted(entry.weights.items())) for entry in matcher.entries)
            for matcher in self._matchers
        ]
        scores = self._scores.fingerprint() if self._scores else None
        return digest([COUNTING, self.columns, lists, scores])

    def describe(self, features: pd.DataFrame) -> dict[str, Any]:
        """The lexicon's entry in `run.json`.

        Every report that rests on these features shows its `notice` and `coverage`.
        """
        lexicons: list[dict[str, Any]] = [
            asdict(matcher.origin) | {"entries": len(matcher.entries), "categories": len(matcher.categories)}
            for matcher in self._matchers
        ]
        if self._scores:
            size = {"entries": None, "categories": len(self._scores.columns)}
            lexicons.insert(0, asdict(self._scores.origin) | size)
        return {
            "lexicons": lexicons,
            "coverage": coverage_in(features),
            "words": int(features["wc"].sum()),
            "notice": self._notice(),
            "fingerprint": self.fingerprint(),
            "word_rules": self.word_rules,
        }

    def need_words(self) -> None:
        """Raise a UserError for LIWC-22's scores, which exist only for the rows that LIWC-22 was given."""
        if self._scores:
            raise UserError(
                f"lexicons: {self._scores.origin.name} holds LIWC-22's scores of a corpus's rows, and other "
                "texts must be counted here. Name a dictionary instead: a .dic or .dicx file, or open-en"
            )

    def _tokenize(self, text: str) -> list[str]:
        if self.word_rules == 1:
            return tokenize_as_first_release(text)
        return tokenize(text, self._is_turkish)

    def _for_lookup(self, stream: Stream) -> Stream:
        return stream if self.word_rules == 1 else stream.respelt()

    def _notice(self) -> str:
        """The sentences that say whether LIWC-22 or labelprobe made the numbers."""
        names = ", ".join(_shown_name(matcher.origin) for matcher in self._matchers)
        if not self._scores:
            return NOT_LIWC.format(names=names)
        notice = LIWC_OWN.format(name=self._scores.origin.name)
        if names:
            notice += f" The cues that it lacks are not LIWC's: labelprobe counted them with {names}."
        return notice

    @cached_property
    def _column_names(self) -> list[dict[str, str]]:
        """For each word list, the column of each of its categories and of its tone."""
        names_by_list = []
        for position, matcher in enumerate(self._matchers):
            cues = list(matcher.categories)
            if _valence_columns(matcher):
                cues.insert(0, "tone")
            is_first = position == 0 and self._scores is None
            names = {}
            for cue in cues:
                keeps_name = is_first and cue not in TEXT_CUES
                names[cue] = cue if keeps_name else f"{matcher.origin.name}:{cue}"
            names_by_list.append(names)
        return names_by_list

    def _counted_columns(self) -> list[str]:
        """The columns that are counted here, as against read from LIWC-22's scores."""
        columns = list(TEXT_CUES)
        for names in self._column_names:
            columns += names.values()
        return columns

    def _count(self, texts: Iterable[str]) -> pd.DataFrame:
        columns = self._counted_columns()
        remaining = iter(texts)
        blocks = [np.empty((0, len(columns)))]
        while batch := list(islice(remaining, BATCH)):
            blocks.append(self._count_batch(self._for_lookup(Stream.of(batch, self._tokenize))))
        return pd.DataFrame(np.vstack(blocks), columns=columns, copy=False)

    def _count_batch(self, with_hyphens: Stream) -> NDArray[np.float64]:
        """The features of a stream's texts, (texts, counted columns)."""
        stream = with_hyphens.without_hyphens()
        is_word = stream.word_flags[stream.codes]
        word_counts = stream.per_text(is_word)
        divisor = np.maximum(word_counts, 1)[:, None]
        is_known = np.zeros_like(is_word)
        blocks = []
        for matcher in self._matchers:
            hits = matcher.hits(stream)
            counts = matcher.counts(stream, hits)
            # The last item is for -1, which marks a token without an entry.
            has_category = np.array([*(bool(entry.weights) for entry in matcher.entries), False])
            is_known |= has_category[hits.entries]
            valence = _valence_columns(matcher)
            if valence:
                positive, negative = counts[:, valence].T
                blocks.append(_tone(positive, negative))
            blocks.append(100 * counts / divisor)
        text_counts = np.column_stack([stream.per_text(is_known & is_word), _mark_counts(with_hyphens)])
        return np.column_stack([word_counts, 100 * text_counts / divisor, *blocks])


def coverage_in(features: pd.DataFrame) -> float:
    """The share of words matched, from features that are already counted."""
    return float((features["dic"] * features["wc"]).sum() / 100 / max(features["wc"].sum(), 1))


def _shown_name(origin: Origin) -> str:
    return f"{origin.name} (model-written)" if origin.model_written else origin.name


def _valence_columns(matcher: Matcher) -> list[int]:
    """Where the positive and the negative category stand, if there are such and no `tone` beside them."""
    categories = matcher.categories
    if "tone" in categories:
        return []
    for positive, negative in _VALENCES:
        if positive in categories and negative in categories:
            return [categories.index(positive), categories.index(negative)]
    return []


def _tone(positive: NDArray[np.float64], negative: NDArray[np.float64]) -> NDArray[np.float64]:
    """The emotional tone, from 0 to 100, and 50 when neutral.

    The added 1 keeps a single word from reaching either end.
    """
    return np.asarray(50 + 50 * (positive - negative) / (np.abs(positive) + np.abs(negative) + 1))


def _mark_counts(stream: Stream) -> NDArray[np.float64]:
    """How often each of `MARKS` occurs, (texts, marks)."""
    marks_of_token = np.zeros((len(stream.vocabulary), len(MARKS)))
    for code, token in enumerate(stream.vocabulary):
        if not token.isalnum():
            for name in mark_cues(token):
                marks_of_token[code, MARKS.index(name)] = 1
    is_marked = (marks_of_token.sum(axis=1) > 0)[stream.codes]
    rows = stream.rows[is_marked]
    codes = stream.codes[is_marked]
    shape = (stream.size, len(stream.vocabulary))
    token_counts = sparse.csr_array((np.ones(len(rows)), (rows, codes)), shape=shape)
    return np.asarray(token_counts @ marks_of_token)
