"""From a config's lexicons to one `Lexicon`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from labelprobe.corpus.spec import LabelRule
from labelprobe.errors import UserError
from labelprobe.lexicon.dic import read_dictionary
from labelprobe.lexicon.entries import WordList
from labelprobe.lexicon.features import Lexicon
from labelprobe.lexicon.liwc22 import LiwcScores
from labelprobe.lexicon.public import public_words
from labelprobe.lexicon.shipped import open_words
from labelprobe.lexicon.spec import OPEN, SCORES, LexiconSpec


def combine(specs: Sequence[LexiconSpec], word_rules: int) -> Lexicon:
    """Read the lexicons as one set of cues. The open ones count as one, in the place of the first."""
    lists: list[WordList] = []
    scores: list[LiwcScores] = []
    shipped = [spec for spec in specs if spec.path is None and spec.name in OPEN.values()]
    for spec in specs:
        path = Path(spec.path or "").expanduser()
        if spec in shipped:
            if spec is shipped[0]:
                names = {str(open_spec.name) for open_spec in shipped}
                lists.append(open_words(list(names)))
        elif spec.path is None:
            lists.append(public_words(str(spec.name)))
        elif path.suffix.lower() in SCORES:
            rule = LabelRule(**spec.options().model_dump(), column="wc", id=spec.id, text=spec.text)
            scores.append(LiwcScores(path, rule, "lexicons"))
        else:
            lists.append(read_dictionary(path, spec.options(), "lexicons", spec.name, word_rules))
    if len(scores) > 1:
        raise UserError("lexicons: there are two files of LIWC-22's scores. Put their rows into one.")
    for name, times in Counter(words.origin.name for words in lists).items():
        if times > 1:
            raise UserError(
                f"lexicons: two are called '{name}'. Remove one, or name it: {{path: FILE, name: NAME}}"
            )
    return Lexicon(lists, scores[0] if scores else None, word_rules)
