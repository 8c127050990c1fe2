"""Finding a lexicon's entries in texts: the longest phrase first, and an exact entry before a wildcard."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from labelprobe.corpus.words import IsTurkish, turkish_lower
from labelprobe.lexicon.entries import WILD, Entry, Guard, Parts, WordList
from labelprobe.lexicon.hebrew import MIN_STEM, is_hebrew, medial, stems, unmarked
from labelprobe.lexicon.tokens import Stream, is_word


@cache
def _wildcard_matcher(part: str) -> Callable[[str], object]:
    return re.compile(translate(part.replace(WILD, "*"))).match


def _forms(token: str) -> list[str]:
    """The forms under which a token is looked up: itself and then, in Hebrew, its stems."""
    return [medial(token), *stems(medial(token))] if is_hebrew(token) else [token]


def _fits(part: str, token: str) -> bool:
    """Whether a token of a text matches one word of a term."""
    if WILD in part:
        return is_word(token) and any(map(_wildcard_matcher(part), _forms(token)))
    return part == token or (is_hebrew(token) and unmarked(part) in map(unmarked, _forms(token)))


class _Index:
    """Looks up entry numbers by a single word, which may hold wildcards."""

    def __init__(self, numbered_words: Sequence[tuple[str, int]]) -> None:
        self.exact: dict[str, list[int]] = {}
        self.prefixes: dict[str, list[int]] = {}  # The words whose only wildcard is at their end.
        self.patterns: list[tuple[str, int]] = []
        for part, number in numbered_words:
            if WILD not in part:
                self.exact.setdefault(part, []).append(number)
            elif len(part) > 1 and part.index(WILD) == len(part) - 1:
                self.prefixes.setdefault(part[:-1], []).append(number)
            else:
                self.patterns.append((part, number))
        acronyms = [part for part in self.exact if '"' in part]
        for acronym in acronyms:
            self.exact.setdefault(unmarked(acronym), self.exact[acronym])
        self.prefix_lengths = sorted({len(prefix) for prefix in self.prefixes}, reverse=True)
        self.prefix_heads = {prefix[:2] for prefix in self.prefixes}
        # The pattern with the most letters comes first.
        self.patterns.sort(key=lambda pattern: pattern[0].count(WILD) - len(pattern[0]))

    def find(self, token: str) -> list[int]:
        """The numbers whose word fits the token, the best fit first."""
        numbers: list[int] = []
        for position, form in enumerate(_forms(token)):
            if form in self.exact:
                numbers += self.exact[form]
            elif '"' in form:
                numbers += self.exact.get(unmarked(form), ())
            if form[:2] in self.prefix_heads or form[0] in self.prefix_heads:
                shortest = 1 if position == 0 else MIN_STEM  # All forms but the first are stems.
                for length in self.prefix_lengths:
                    if shortest <= length <= len(form):
                        numbers += self.prefixes.get(form[:length], ())
            if self.patterns and is_word(token):
                numbers += [number for part, number in self.patterns if _wildcard_matcher(part)(form)]
        return numbers

    def has_in_turkish(self, word: str) -> bool:
        """Whether a word as it was written fits, once in Turkish lower case."""
        return bool(self.find(turkish_lower(word).replace("’", "'")))

    def best(self, token: str) -> int:
        """The number whose word fits the token best, or -1."""
        numbers = self.find(token)
        return numbers[0] if numbers else -1


def dotless_words(entries: Iterable[Entry]) -> IsTurkish | None:
    """The test of whether a word with a capital I is Turkish: some entry has it with an ı.

    So KIZ is found as kız, while the English I and IDIOT stay as they are. None if no entry has an ı.
    """
    parts = {part for entry in entries for part in entry.parts if "ı" in part}
    if not parts:
        return None
    return _Index([(part, 0) for part in parts]).has_in_turkish


@dataclass(frozen=True)
class Hits:
    """For each token of a stream, its entry or -1, and whether it continues a phrase."""

    entries: NDArray[np.intp]
    continues: NDArray[np.bool_]
    counted: NDArray[np.bool_]
    """The words of each hit; for a hit without words, such as an emoticon, its first mark."""


class Matcher:
    """Finds the entries of one word list in a stream of tokens. An entry's number is its precedence."""

    def __init__(self, words: WordList) -> None:
        self.origin = words.origin
        self.categories = words.categories
        self.entries = sorted(words.entries, key=_precedence)
        single_words = []
        first_words = []
        second_words = []
        for number, entry in enumerate(self.entries):
            if len(entry.parts) == 1 and not entry.guards:
                single_words.append((entry.parts[0], number))
            else:
                first_words.append((entry.parts[0], number))
            if len(entry.parts) > 1:
                second_words.append((entry.parts[1], number))
        self._single_words = _Index(single_words)
        self._first_words = _Index(first_words)
        self._second_words = _Index(second_words)
        self._weights = _weight_matrix(self.entries, self.categories)

    def hits(self, stream: Stream) -> Hits:
        """Match every token of the stream. A phrase overrides the entries of its single words."""
        best = [self._single_words.best(token) for token in stream.vocabulary]
        entries = np.array(best, dtype=np.intp)[stream.codes]
        continues = np.zeros(len(entries), dtype=bool)
        counted = entries >= 0
        for start, number in self._find_phrases(stream):
            stop = start + len(self.entries[number].parts)
            entries[start:stop] = number
            continues[start + 1 : stop] = True
            counted[start:stop] = stream.word_flags[stream.codes[start:stop]]
            if not counted[start:stop].any():
                counted[start] = True
        return Hits(entries, continues, counted)

    def counts(self, stream: Stream, hits: Hits) -> NDArray[np.float64]:
        """Matched words times their weights, (texts, categories)."""
        rows = stream.rows[hits.counted]
        entries = hits.entries[hits.counted]
        shape = (stream.size, len(self.entries))
        entry_counts = sparse.csr_array((np.ones(len(rows)), (rows, entries)), shape=shape)
        return np.asarray((entry_counts @ self._weights).toarray())

    def _find_phrases(self, stream: Stream) -> Iterator[tuple[int, int]]:
        """Where each phrase or guarded entry starts, and its number. Phrases don't overlap."""
        opened_by = [frozenset(self._first_words.find(token)) for token in stream.vocabulary]
        opens_any = np.array([bool(numbers) for numbers in opened_by], dtype=bool)
        starts = np.flatnonzero(opens_any[stream.codes])
        if not len(starts):
            return
        guarded_words = {
            number for number, entry in enumerate(self.entries) if len(entry.parts) == 1 and entry.guards
        }
        codes = [*stream.codes.tolist(), 0]  # Padded, so that the last token has a next one too.
        text_starts = np.searchsorted(stream.rows, np.arange(stream.size + 1)).tolist()

        @cache
        def continued_by(code: int) -> set[int]:
            return guarded_words.union(self._second_words.find(stream.vocabulary[code]))

        first_free = 0
        for start, row in zip(starts.tolist(), stream.rows[starts].tolist(), strict=True):
            if start < first_free:
                continue
            candidates = opened_by[codes[start]] & continued_by(codes[start + 1])
            if not candidates:
                continue
            text = _Text(stream.vocabulary, codes, text_starts[row], text_starts[row + 1])
            for number in sorted(candidates):
                entry = self.entries[number]
                if self._applies(entry, text, start):
                    yield start, number
                    first_free = start + len(entry.parts)
                    break

    def _applies(self, entry: Entry, text: "_Text", start: int) -> bool:
        """Whether an entry whose first word is at `start` has its other words there, and its guards hold."""
        if not text.has(entry.parts[1:], start + 1):
            return False
        return all(self._allows(guard, text, start, len(entry.parts)) for guard in entry.guards)

    def _allows(self, guard: Guard, text: "_Text", start: int, length: int) -> bool:
        if guard.before_in:
            if start <= text.start:
                return False
            previous = self._single_words.best(text.token(start - 1))
            return previous >= 0 and any(name in self.entries[previous].weights for name in guard.before_in)
        return text.has(guard.before, start - len(guard.before)) and text.has(guard.after, start + length)


@dataclass(frozen=True)
class _Text:
    """One text's stretch of a stream."""

    vocabulary: list[str]
    codes: list[int]
    start: int
    stop: int

    def token(self, place: int) -> str:
        return self.vocabulary[self.codes[place]]

    def has(self, parts: Parts, start: int) -> bool:
        """Whether the words stand in this text, from the place `start` in the stream."""
        if start < self.start or start + len(parts) > self.stop:
            return False
        return all(_fits(part, self.token(place)) for place, part in enumerate(parts, start))


def _weight_matrix(entries: Sequence[Entry], categories: Sequence[str]) -> sparse.csr_array:
    """Each entry's weight in each category, (entries, categories)."""
    column_of = {name: column for column, name in enumerate(categories)}
    weights = [weight for entry in entries for weight in entry.weights.values()]
    columns = [column_of[name] for entry in entries for name in entry.weights]
    row_starts = np.cumsum([0, *(len(entry.weights) for entry in entries)])
    return sparse.csr_array((weights, columns, row_starts), shape=(len(entries), len(column_of)), dtype=float)


def _precedence(entry: Entry) -> tuple[int, int, int, int, Parts]:
    """A sort key that puts the most specific entry first, whatever the order of the file's lines."""
    letters = "".join(entry.parts)
    context = sum(1 + len(guard.before) for guard in entry.guards)
    return -len(entry.parts), -context, letters.count(WILD), -len(letters), entry.parts
