"""The keys with which a command names its lexicons."""

from pathlib import Path

from pydantic import Field

from labelprobe.config.schema import Location, Many, Schema, validate
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.lexicon.features import Lexicon
from labelprobe.lexicon.loading import combine
from labelprobe.lexicon.spec import LexiconSpec, default_lexicons
from labelprobe.lexicon.tokens import WORD_RULES


class LexiconKeys(Schema):
    """The settings of a command that counts words with lexicons."""

    lexicons: Many[LexiconSpec] = Field(
        (),
        description="open-en, open-he, a catalog lexicon, a .dic or .dicx file or LIWC-22's output; or "
        "several. By default, the open lexicon of the corpus's language.",
    )

    def open_lexicon(self, corpus: Corpus, word_rules: int = WORD_RULES) -> Lexicon:
        """The lexicons that the config names, or else the open ones that fit the corpus."""
        lexicons = self.lexicons or default_lexicons(corpus.language, corpus.rows["text"])
        return load_lexicon(*lexicons, word_rules=word_rules)

    def lexicon_if_any(self, corpus: Corpus, word_rules: int = WORD_RULES) -> Lexicon | None:
        """The lexicon for a command that can do without: None if none is named and no open one fits."""
        try:
            return self.open_lexicon(corpus, word_rules)
        except UserError:
            if self.lexicons:
                raise
            return None


class DimensionKeys(LexiconKeys):
    """The settings of a command that also groups the lexicons' cues into dimensions."""

    dimensions: Location | None = Field(
        None, description="A YAML file that groups cues into dimensions; by default Huang et al.'s four."
    )

    free = frozenset({"dimensions"})


def load_lexicon(*lexicons: LexiconSpec | str | Path, word_rules: int = WORD_RULES) -> Lexicon:
    """Open lexicons by name, path or settings, as one set of cues."""
    return combine([validate(LexiconSpec, lexicon, "lexicons") for lexicon in lexicons], word_rules)
